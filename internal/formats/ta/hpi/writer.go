package hpi

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

var (
	compressionOption = format.Option{Key: "compression", Help: "how new files are stored; the unpatched game may lack zlib",
		Default: "lz77", Choices: methodNames, ForWriting: true}
	keyOption = format.Option{Key: "key", Help: "the key of the cipher that pack uses, or 0 for none",
		Default: "191", Max: 254, ForWriting: true}
)

// trailer is what the game looks for before it mounts an archive.
const trailer = "Copyright 1997 Cavedog Entertainment"

// A sink enciphers what it writes, and knows where it is.
type sink struct {
	*format.Writing
	key byte
	at  int64
}

func (s *sink) Write(data []byte) (int, error) {
	if s.at+int64(len(data)) > math.MaxInt32 {
		return 0, fault.DoesNotFit("the archive passes 2 GiB, the most that the game reads; split it in two")
	}
	if s.key != 0 {
		data = slices.Clone(data)
		cipher(data, s.at, s.key)
	}
	s.at += int64(len(data))
	return s.Writing.Write(data)
}

func (s *sink) put(data []byte) error {
	_, err := s.Write(data)
	return cmp.Or(err, s.Context.Err())
}

// patch writes over what stands at an offset, and comes back.
func (s *sink) patch(at int64, data []byte) error {
	end := s.at
	_, err := s.Seek(at, io.SeekStart)
	s.at = at
	err = cmp.Or(err, s.put(data))
	s.at = end
	_, back := s.Seek(end, io.SeekStart)
	return cmp.Or(err, back)
}

// file writes a member's data, and its offset and size into its record.
func (s *sink) file(m format.Member, method byte, record []byte) error {
	if m.Size > math.MaxInt32 {
		return fault.DoesNotFit("%s has %d bytes, and the limit is 2 GiB", strings.Join(m.Path, "/"), m.Size)
	}
	setWords(record, s.at, m.Size)
	if method == methodStored {
		return m.CopyTo(s)
	}
	tableAt, c := s.at, &chunker{sink: s, method: method, left: m.Size}
	return cmp.Or(s.put(make([]byte, 4*chunkCount(m.Size))), m.CopyTo(c), s.patch(tableAt, c.table))
}

func setWords(record []byte, values ...int64) {
	for i, v := range values {
		binary.LittleEndian.PutUint32(record[4*i:], uint32(v))
	}
}

// A chunker packs a file chunk by chunk as it is written.
type chunker struct {
	sink           *sink
	method         byte
	left           int64
	pending, table []byte
}

func (c *chunker) Write(data []byte) (int, error) {
	c.pending = append(c.pending, data...)
	c.left -= int64(len(data))
	for len(c.pending) >= chunkSize || c.left == 0 && len(c.pending) > 0 {
		size := min(len(c.pending), chunkSize)
		chunk := packChunk(c.pending[:size], c.method)
		c.pending = c.pending[size:]
		c.table = binary.LittleEndian.AppendUint32(c.table, uint32(len(chunk)))
		if err := c.sink.put(chunk); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
