package datastream

import (
	"image"
	"image/draw"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/media"
)

// A spriteTrack is SANM chunks: a cel's control block, its frames, and moves across the screen.
type spriteTrack struct {
	control *celpix.Control
	plut    *celpix.PLUT
	frames  []spriteFrame
	times   []time.Duration
	warped  bool
}

type spriteFrame struct {
	layout celpix.Layout
	at     image.Point
	plut   *celpix.PLUT
	pixels video.Packet
	err    error
}

func (*spriteTrack) codec() string { return "cel" }

func (t *spriteTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "ACCB":
		if control := celpix.ReadControl(r); r.Err() == nil {
			t.control = &control
		}
	case "FRME":
		if r.Check(t.control != nil, "no ACCB chunk comes before it") {
			r.U32("duration")
			t.show(t.readFrame(r), c.time)
		}
	case "APOS", "AMAP":
		r.U32("duration")
		at := image.Pt(wholePixels(r.S32("x")), wholePixels(r.S32("y")))
		t.warped = t.warped || c.subtype == "AMAP"
		if t.control == nil || r.Err() != nil {
			return
		}
		t.control.X, t.control.Y = at.X, at.Y
		if len(t.frames) > 0 {
			t.show(t.frames[len(t.frames)-1], c.time)
		}
	}
}

// wholePixels takes a coordinate that no screen could hold as 16.16 fixed point, which is how a CCB has it.
func wholePixels(v int32) int {
	if v != int32(int16(v)) {
		v >>= 16
	}
	return int(v)
}

func (t *spriteTrack) readFrame(r *binio.Reader) spriteFrame {
	f := spriteFrame{pixels: video.Packet{Offset: r.Offset()}, err: fault.Damaged("a frame has no PDAT chunk")}
	cut := chunks.Walk(r, func(tag string, body *binio.Reader) bool {
		switch tag {
		case "PDAT":
			f.pixels = video.Packet{Offset: body.Offset(), Size: int32(body.Size())}
			f.layout, f.err = t.control.Layout(body.Peek(min(body.Size(), 8)))
			if f.err == nil && f.layout.Width <= 0 {
				f.err = fault.Damaged("the width is %d", f.layout.Width)
			}
		case "PLUT":
			t.plut = cel.ReadPLUT(body)
		}
		return true
	})
	f.plut = t.plut
	if cut != nil {
		f.err = cut
	}
	return f
}

// show adds a frame at the sprite's position. A move at the time of a frame is that frame.
func (t *spriteTrack) show(f spriteFrame, at time.Duration) {
	f.at = image.Pt(t.control.X, t.control.Y)
	if last := len(t.frames) - 1; last >= 0 && t.times[last] == at {
		isMove := f.pixels == t.frames[last].pixels
		followsMove := last > 0 && t.frames[last].pixels == t.frames[last-1].pixels
		if isMove || followsMove {
			t.frames[last] = f
			return
		}
	}
	t.frames, t.times = append(t.frames, f), append(t.times, at)
}

func (f spriteFrame) bounds() image.Rectangle {
	if f.err != nil {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, f.layout.Width, f.layout.Height).Add(f.at)
}

// picture gives a canvas that holds all of the sprite's path.
func (t *spriteTrack) picture(src *format.Source) (*video.Picture, error) {
	if len(t.frames) == 0 {
		return nil, nil
	}
	var path image.Rectangle
	for _, f := range t.frames {
		path = path.Union(f.bounds())
		if f.layout.Coded && f.plut == nil {
			src.Warn("a sprite has no palette, as the game supplies one; indices are shown as greys")
		}
	}
	if path.Empty() {
		return nil, t.frames[0].pixels.Blame(t.frames[0].err)
	}
	if err := video.Afford(src, path.Dx(), path.Dy(), len(t.frames)); err != nil {
		return nil, err
	}
	var unwarped error
	if t.warped {
		unwarped = fault.Unsupported("a sprite is mapped to four corners; it is shown unwarped at the first")
	}
	movie := &media.Movie{Width: path.Dx(), Height: path.Dy(), Open: func() media.FrameReader {
		isKey := func(n int) bool { return t.frames[n].err == nil }
		return format.Seekable(len(t.frames), isKey, func() format.FrameStep { return t.player(src, path) })
	}}
	video.SetTimes(src, movie, t.times, usualGap)
	return &video.Picture{Movie: movie, Noun: "sprite"}, unwarped
}

func (t *spriteTrack) player(src *format.Source, path image.Rectangle) format.FrameStep {
	canvas := image.NewNRGBA(path.Sub(path.Min))
	var data []byte
	return func(n int) (_ image.Image, err error) {
		f := t.frames[n]
		if f.err != nil {
			return canvas, f.pixels.Blame(f.err)
		}
		if data, err = f.pixels.Read(src, data); err != nil {
			return canvas, err
		}
		if f.layout.Coded && f.plut == nil {
			f.plut = celpix.Greys(f.layout.Depth)
		}
		clear(canvas.Pix)
		draw.Draw(canvas, f.bounds().Sub(path.Min), f.layout.Decode(data, f.plut), image.Point{}, draw.Src)
		return canvas, nil
	}
}
