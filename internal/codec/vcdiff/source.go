package vcdiff

import (
	"context"
	"crypto/sha1"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

const (
	// An anchor is a few bytes of the source by which a match is found, wherever it has moved.
	anchorSize  = 32
	mostAnchors = 1 << 20
	// A page that has not moved is known by its hash, which saves unpacking a CHD once more.
	pageSize = 64 << 10
)

// A Source is the file that a patch applies to.
type Source struct {
	SHA1 [sha1.Size]byte

	data    *io.SectionReader
	pages   []xxh3.Uint128
	anchors []anchor // by the top bits of their hash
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
	sum, buffer := sha1.New(), make([]byte, pageSize)
	for start := int64(0); start < data.Size(); start += pageSize {
		page := buffer[:min(pageSize, data.Size()-start)]
		if err := fault.Join(ctx.Err(), binio.ReadFull(data, page, start)); err != nil {
			return nil, err
		}
		sum.Write(page)
		s.pages = append(s.pages, xxh3.Hash128(page))
		for at := int64(0); at+anchorSize <= int64(len(page)); at += spacing {
			if slot, check := s.slot(page[at:]); slot.check == 0 {
				*slot = anchor{check, uint32(start + at)}
			}
		}
	}
	sum.Sum(s.SHA1[:0])
	return s, nil
}

// slot returns the place in the index of the anchor that data starts with.
func (s *Source) slot(data []byte) (slot *anchor, check uint32) {
	var hash uint64
	for at := 0; at < anchorSize; at += 8 {
		high, low := bits.Mul64(hash^binary.LittleEndian.Uint64(data[at:]), 0x9E3779B97F4A7C15)
		hash = high ^ low
	}
	return &s.anchors[hash>>s.shift], uint32(hash) | 1
}

// find returns where the source may have the bytes that data starts with.
func (s *Source) find(data []byte) (at int64, found bool) {
	if len(data) < anchorSize {
		return 0, false
	}
	slot, check := s.slot(data)
	return int64(slot.at), slot.check == check
}

// hasPage reports whether data starts with the very page that the source has at an offset.
func (s *Source) hasPage(data []byte, at int64) bool {
	return at%pageSize == 0 && len(data) >= pageSize && at+pageSize <= s.data.Size() && xxh3.Hash128(data[:pageSize]) == s.pages[at/pageSize]
}
