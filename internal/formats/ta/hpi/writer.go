package hpi

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
	"github.com/trowel/trowel/internal/hostfs/names"
)

var (
	compressionOption = format.Option{Key: "compression", Help: "how pack stores the files; the unpatched game may lack zlib", Default: "lz77", Choices: methodNames, ForWriting: true}
	keyOption         = format.Option{Key: "key", Help: "the key of the cipher that pack uses, or 0 for none", Default: "191", Max: 254, ForWriting: true}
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
	c.pending, c.left = append(c.pending, data...), c.left-int64(len(data))
	for len(c.pending) >= chunkSize || c.left == 0 && len(c.pending) > 0 {
		size := min(len(c.pending), chunkSize)
		chunk := packChunk(c.pending[:size], c.method)
		c.pending, c.table = c.pending[size:], binary.LittleEndian.AppendUint32(c.table, uint32(len(chunk)))
		if err := c.sink.put(chunk); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// A branch is a file or a folder of a new archive.
type branch struct {
	name   string         // as stored
	file   *format.Member // nil for a folder
	below  []*branch
	byName map[string]*branch
	record int
}

func (b *branch) insert(m *format.Member) error {
	for i, name := range m.Path {
		raw, err := stored.Encode(name)
		if err != nil {
			return err
		}
		isFile, next := i == len(m.Path)-1 && !m.Folder, b.byName[names.Fold(name)]
		switch {
		case strings.Contains(raw, `\`):
			return fault.DoesNotFit("the name %q has a backslash, which the game takes for a folder; rename it", name)
		case next == nil:
			next = &branch{name: raw, byName: map[string]*branch{}}
			b.below, b.byName[names.Fold(name)] = append(b.below, next), next
		case isFile || next.file != nil:
			return fault.DoesNotFit("%s differs from another name only in letter case, which the game ignores; rename one", strings.Join(m.Path, "/"))
		}
		if b = next; isFile {
			b.file = m
		}
	}
	return nil
}

// layOut writes a folder's part of the directory, and returns its files in order.
func (b *branch) layOut(w *binio.Writer, method byte) (files []*branch) {
	w.U32(uint32(len(b.below)), uint32(w.Len()+nodeSize))
	entries := w.Len()
	w.Zeros(entrySize * len(b.below))
	for i, next := range b.below {
		at := entries + i*entrySize
		w.SetU32(at, uint32(w.Len()))
		w.String(next.name + "\x00")
		w.SetU32(at+4, uint32(w.Len()))
		if next.file == nil {
			w.Data()[at+8] = 1
			files = append(files, next.layOut(w, method)...)
			continue
		}
		next.record, files = w.Len(), append(files, next)
		w.U32(0, 0)
		w.U8(method)
	}
	return files
}

func pack(w *format.Writing, members []format.Member) error {
	root := &branch{byName: map[string]*branch{}}
	for i := range members {
		if err := root.insert(&members[i]); err != nil {
			return err
		}
	}
	method, out := byte(slices.Index(methodNames, w.Option(compressionOption))), &sink{Writing: w, key: byte(w.Int(keyOption))}
	directory := binio.NewWriter(binio.LittleEndian)
	directory.String("HAPI")
	directory.U32(original, 0, uint32(out.key), headerSize)
	files := root.layOut(directory, method)
	directory.SetU32(8, uint32(directory.Len()))
	if err := out.put(directory.Data()); err != nil {
		return err
	}
	for _, f := range files {
		if err := out.file(*f.file, method, directory.Data()[f.record:]); err != nil {
			return fmt.Errorf("%s: %w", strings.Join(f.file.Path, "/"), err)
		}
	}
	return cmp.Or(out.patch(0, directory.Data()), w.Put([]byte(trailer)))
}
