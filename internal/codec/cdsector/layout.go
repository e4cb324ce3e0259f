// Package cdsector knows how 2048 bytes of data sit in the sectors of a CD image, and computes their checks.
package cdsector

import (
	"bytes"
	"io"
	"sync"
)

// Sizes, in bytes.
const (
	DataSize  = 2048
	RawSize   = 2352
	FrameSize = 2448 // a raw sector and its subcode
	// Mode2Size is a mode 2 sector without its sync and header.
	Mode2Size = 2336
)

// Sync opens every raw data sector.
const Sync = "\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00"

// A Layout says where the wanted bytes are in an image.
type Layout struct {
	Stride int64 // from one sector to the next
	Offset int64 // of the wanted bytes in a sector
	Length int64 // of the wanted bytes
}

// The usual layouts. Only Mode1 has a sync to tell it by.
var (
	Mode1 = Layout{RawSize, 16, DataSize}
	Plain = Layout{DataSize, 0, DataSize}
	Mode2 = Layout{Mode2Size, 8, DataSize}
)

// Raw recognises raw data sectors from the start of an image.
func Raw(head []byte) (Layout, bool) {
	if len(head) < 16 || !bytes.HasPrefix(head, []byte(Sync)) || head[15] != 1 && head[15] != 2 {
		return Layout{}, false
	}
	layout := Layout{RawSize, 8 + 8*int64(head[15]), DataSize}
	if len(head) > FrameSize && !bytes.HasPrefix(head[RawSize:], []byte(Sync)) && bytes.HasPrefix(head[FrameSize:], []byte(Sync)) {
		layout.Stride = FrameSize
	}
	return layout, true
}

// Position returns where in the image byte n of the wanted bytes is.
func (l Layout) Position(n int64) int64 { return n/l.Length*l.Stride + l.Offset + n%l.Length }

// Reader returns the wanted bytes of an image of that size as one run.
func (l Layout) Reader(image io.ReaderAt, size int64) *io.SectionReader {
	if l.Stride == l.Length {
		return io.NewSectionReader(image, 0, size)
	}
	wanted := size/l.Stride*l.Length + min(max(size%l.Stride-l.Offset, 0), l.Length)
	return io.NewSectionReader(gatherer{l, image}, 0, wanted)
}

type gatherer struct {
	Layout
	image io.ReaderAt
}

// sectorsARead is large enough that a CHD below can spread one read over all cores.
const sectorsARead = 512

var scratch = sync.Pool{New: func() any { return new([(sectorsARead + 1) * FrameSize]byte) }}

func (g gatherer) ReadAt(p []byte, at int64) (int, error) {
	buffer := scratch.Get().(*[(sectorsARead + 1) * FrameSize]byte)
	defer scratch.Put(buffer)
	done := 0
	for done < len(p) {
		end := at + min(int64(len(p)-done), sectorsARead*g.Length)
		from := g.Position(at)
		raw := buffer[:g.Position(end-1)+1-from]
		got, err := g.image.ReadAt(raw, from)
		for at < end {
			start := g.Position(at) - from
			want := min(g.Length-at%g.Length, end-at)
			n := copy(p[done:], raw[min(start, int64(got)):min(start+want, int64(got))])
			done, at = done+n, at+int64(n)
			if int64(n) < want {
				return done, err
			}
		}
	}
	return done, nil
}
