package mpeg

import (
	"errors"
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/codec/mpeg1"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format/video"
)

// frames decodes only what a frame depends on, so a seek passes over all B pictures.
type frames struct {
	*index
	// older and newer are the last two anchors. newest is the number of the latter, or -1.
	older, newer, between *image.YCbCr
	newest                int
	hasOlder              bool
	newerErr              error
	buffer                []byte

	canvas *image.NRGBA
	drawn  int // the frame that the canvas stands for
}

func (f *frames) Frame(n int) (image.Image, error) {
	if n < 0 || n >= len(f.shown) {
		return nil, fmt.Errorf("no frame %d in a movie of %d", n, len(f.shown))
	}
	if f.canvas == nil {
		f.canvas = image.NewNRGBA(image.Rect(0, 0, f.width, f.height))
	}
	p, err := f.decode(n)
	if err != nil {
		err = fmt.Errorf("frame %d: %w", n, err)
		if !errors.Is(err, fault.ErrDamaged) {
			return nil, err
		}
		p = f.standIn(n, p)
	}
	f.drawn = n
	if p != nil {
		if p.Rect != f.canvas.Rect {
			mpeg1.Draw(f.canvas, mpeg1.NewPicture(f.width, f.height))
		}
		mpeg1.Draw(f.canvas, p)
	}
	return f.canvas, err
}

// standIn returns the last whole picture before a damaged frame, or nil if the canvas has it.
// Where there is none nearby, what is left of the frame is better than nothing.
func (f *frames) standIn(n int, damaged *image.YCbCr) *image.YCbCr {
	const nearby = 8
	for before := n - 1; before >= max(n-nearby, 0); before-- {
		if before == f.drawn {
			return nil
		}
		if p, err := f.decode(before); err == nil {
			return p
		}
	}
	if n > 0 {
		damaged, _ = f.decode(n)
	}
	return damaged
}

// decode returns a frame, which stays valid until the next call.
func (f *frames) decode(frame int) (*image.YCbCr, error) {
	n := f.shown[frame]
	anchor := f.pictures[n].anchor
	needed := anchor
	if anchor != n {
		needed = f.pictures[max(anchor-1, 0)].anchor
	}
	if f.newest != anchor || needed != anchor && !f.hasOlder {
		for !f.pictures[needed].Key && needed != f.newest {
			needed = f.pictures[needed-1].anchor
		}
		if needed != f.newest {
			f.addAnchor(needed)
		}
		for next := needed + 1; next <= anchor; next++ {
			if f.pictures[next].isAnchor {
				f.addAnchor(next)
			}
		}
	}
	if anchor == n {
		return f.newer, f.newerErr
	}
	err := f.read(n, &f.between, &f.older, &f.newer)
	return f.between, err
}

func (f *frames) addAnchor(n int) {
	f.hasOlder = n > 0 && f.newest == f.pictures[n-1].anchor
	f.older, f.newer, f.newest = f.newer, f.older, n
	f.newerErr = f.read(n, &f.newer, &f.older, &f.older)
}

// read first replaces any of the three pictures that is missing or of another size.
func (f *frames) read(n int, out, past, future **image.YCbCr) (err error) {
	p := &f.pictures[n]
	for _, held := range []**image.YCbCr{out, past, future} {
		if *held == nil || (*held).Rect.Max != image.Pt(p.sequence.Width, p.sequence.Height) {
			*held = mpeg1.NewPicture(p.sequence.Width, p.sequence.Height)
		}
	}
	if f.buffer, err = p.Read(f.data, f.buffer); err == nil {
		err = mpeg1.Decode(p.sequence, f.buffer, *out, *past, *future)
	}
	if err != nil {
		err = video.Packet{Offset: f.stream.pieces.FileOffset(p.Offset)}.Blame(err)
	}
	return err
}
