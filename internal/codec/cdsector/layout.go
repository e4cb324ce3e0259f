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
	if len(head) <= modeAt || !bytes.HasPrefix(head, []byte(Sync)) || head[modeAt] != 1 && head[modeAt] != 2 {
		return Layout{}, false
	}
	layout := Layout{RawSize, 8 + 8*int64(head[modeAt]), DataSize}
	if len(head) > FrameSize && !bytes.HasPrefix(head[RawSize:], []byte(Sync)) && bytes.HasPrefix(head[FrameSize:], []byte(Sync)) {
		layout.Stride = FrameSize
	}
	return layout, true
}

// Position returns where in the image byte n of the wanted bytes is.
func (l Layout) Position(n int64) int64 { return n/l.Length*l.Stride + l.Offset + n%l.Length }

// Reader returns the wanted bytes of an image of that size as one run. It checks nothing; Open does.
func (l Layout) Reader(image io.ReaderAt, size int64) *io.SectionReader {
	return gatherer{Layout: l, image: image, size: size}.reader()
}

type gatherer struct {
	Layout
	image io.ReaderAt
	size  int64
	check func(sectors []byte, first int64) // may be nil
}

func (g gatherer) reader() *io.SectionReader {
	if g.Stride == g.Length {
		return io.NewSectionReader(g.image, 0, g.size)
	}
	wanted := g.size/g.Stride*g.Length + min(max(g.size%g.Stride-g.Offset, 0), g.Length)
	return io.NewSectionReader(g, 0, wanted)
}

// sectorsARead is large enough that a CHD below can spread one read over all cores.
const sectorsARead = 512

var scratch = sync.Pool{New: func() any { return new([sectorsARead * FrameSize]byte) }}

// ReadAt reads whole sectors, as their checks need.
func (g gatherer) ReadAt(p []byte, at int64) (int, error) {
	buffer := scratch.Get().(*[sectorsARead * FrameSize]byte)
	defer scratch.Put(buffer)
	done := 0
	for done < len(p) {
		first := at / g.Length
		end := min(at+int64(len(p)-done), (first+sectorsARead)*g.Length)
		from, to := first*g.Stride, min(((end-1)/g.Length+1)*g.Stride, g.size)
		got, err := g.image.ReadAt(buffer[:to-from], from)
		raw := buffer[:got]
		if g.check != nil {
			g.check(raw, first)
		}
		for at < end {
			start := min(g.Position(at)-from, int64(got))
			want := min(g.Length-at%g.Length, end-at)
			n := copy(p[done:], raw[start:min(start+want, int64(got))])
			done, at = done+n, at+int64(n)
			if int64(n) < want {
				return done, err
			}
		}
	}
	return done, nil
}
