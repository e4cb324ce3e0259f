package vcdiff

import (
	"context"
	"crypto/sha1"
	"encoding/binary"
	"io"
	"math/bits"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

const (
	// An anchor is a few bytes of the source by which a match is found, wherever it has moved.
	anchorSize  = 32
	mostAnchors = 1 << 20
	readSize    = 256 << 10
)

// A Source is the file that a patch applies to.
type Source struct {
	SHA1 [sha1.Size]byte

	data    *io.SectionReader
	windows []binio.Adler // the checksum of each
	anchors []anchor      // by the top bits of their hash
	shift   int
}

type anchor struct {
	check uint32 // more bits of the hash; never 0
	at    uint32
}

// NewSource reads all of data.
func NewSource(ctx context.Context, data *io.SectionReader) (*Source, error) {
	if data.Size() > MaxSource {
		return nil, fault.DoesNotFit("it has %d bytes, and a patch applies to a file of at most %d", data.Size(), int64(MaxSource))
	}
	spacing := int64(anchorSize / 2)
	for data.Size()/spacing > mostAnchors {
		spacing *= 2
	}
	tableBits := bits.Len64(uint64(data.Size()/spacing)) + 1
	s := &Source{data: data, anchors: make([]anchor, 1<<tableBits), shift: 64 - tableBits}
	return s, s.read(ctx, spacing)
}

// read indexes the source while its SHA-1, which takes as long as all the rest, is worked out beside that.
func (s *Source) read(ctx context.Context, spacing int64) error {
	const buffers = 4
	unhashed := make(chan []byte, buffers-2) // one more is being read, and one hashed
	var hashing sync.WaitGroup
	hashing.Go(func() {
		sum := sha1.New()
		for data := range unhashed {
			sum.Write(data)
		}
		sum.Sum(s.SHA1[:0])
	})
	defer hashing.Wait()
	defer close(unhashed)
	ring := make([]byte, min(buffers*readSize, s.data.Size()))
	for start := int64(0); start < s.data.Size(); start += readSize {
		data := ring[start%(buffers*readSize):][:min(readSize, s.data.Size()-start)]
		if err := fault.Join(ctx.Err(), binio.ReadFull(s.data, data, start)); err != nil {
			return err
		}
		unhashed <- data
		if start%windowSize == 0 {
			s.windows = append(s.windows, binio.NewAdler())
		}
		s.windows[start/windowSize].Add(data)
		for at := int64(0); at+anchorSize <= int64(len(data)); at += spacing {
			if slot, check := s.slot(data[at:]); slot.check == 0 {
				*slot = anchor{check, uint32(start + at)}
			}
		}
	}
	return nil
}

// slot returns the place in the index of the anchor that data starts with.
func (s *Source) slot(data []byte) (slot *anchor, check uint32) {
	var mixed uint64
	for at := 0; at < anchorSize; at += 8 {
		high, low := bits.Mul64(mixed^binary.LittleEndian.Uint64(data[at:]), 0x9E3779B97F4A7C15)
		mixed = high ^ low
	}
	return &s.anchors[mixed>>s.shift], uint32(mixed) | 1
}

// find returns where the source may have the bytes that data starts with.
func (s *Source) find(data []byte) (at int64, found bool) {
	if len(data) < anchorSize {
		return 0, false
	}
	slot, check := s.slot(data)
	return int64(slot.at), slot.check == check
}
