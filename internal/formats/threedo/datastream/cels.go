package datastream

import (
	"cmp"
	"image"
	"image/draw"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/media"
)

// A celTrack is SCEL chunks: lists of cels, and changes to the latest list. Each of either is a frame.
type celTrack struct {
	frames  []celFrame
	times   []time.Duration
	listEnd time.Duration // when the latest list vanishes

	cels         []listedCel  // the latest list, as changed so far
	loaded       *celpix.PLUT // before that list
	area         image.Rectangle
	listPixels   int64 // of the latest list
	drawnPixels  int64 // in all frames together
	largest      image.Point
	doubleVision bool
	scaled       bool
	unpainted    bool // some cel finds no palette
}

type celFrame struct {
	isList  bool // and not changes
	cels    []listedCel
	loaded  *celpix.PLUT // before the list
	changes []celChange
	chunk   video.Packet
	err     error // of what follows the cels or the changes that could be read
}

func (*celTrack) codec() string { return "cel" }

func (t *celTrack) add(c chunk) {
	r := c.body
	if c.subtype == "HEAD" {
		return
	}
	r.Check(c.subtype == "CLST" || c.subtype == "SETS", "%q is no kind of SCEL chunk", c.subtype)
	// Reading goes on inside a refused chunk, so its data must not be read first: such chunks could overlap.
	if !r.Check(c.subtype == "CLST" || len(t.frames) > 0, "no list of cels comes before it") {
		return
	}
	f := celFrame{chunk: video.Packet{Offset: r.Offset(), Size: int32(r.Remaining())}}
	data := r.Peek(r.Remaining())
	if c.subtype == "CLST" {
		duration, first := tickTime(int64(r.U32("duration"))), int64(r.U32("first CCB"))
		t.doubleVision = r.Tag("list type") == "DBLV" || t.doubleVision
		r.Skip("cels", r.Remaining())
		if r.Err() != nil {
			return
		}
		t.listEnd = c.time + duration
		t.startList(&f, data, first-chunkHeaderSize)
	} else {
		r.Skip("changes", r.Remaining())
		t.change(&f, data)
	}
	t.drawnPixels += t.listPixels
	t.frames, t.times = append(t.frames, f), append(t.times, c.time)
}

func (t *celTrack) startList(f *celFrame, data []byte, first int64) {
	for _, cel := range t.cels {
		if !cel.hidden && cel.plut != nil {
			t.loaded = cel.plut
		}
	}
	f.isList, f.loaded = true, t.loaded
	f.cels, f.err = readCels(data, first)
	t.cels, t.listPixels = slices.Clone(f.cels), 0
	painted := t.loaded != nil
	for _, cel := range t.cels {
		const leastCost = 256 // even a tiny cel takes some time to draw
		t.listPixels += max(int64(cel.layout.Width)*int64(cel.layout.Height), leastCost)
		t.largest = image.Pt(max(t.largest.X, cel.layout.Width), max(t.largest.Y, cel.layout.Height))
		painted = painted || cel.plut != nil
		t.unpainted = t.unpainted || cel.layout.Coded && !painted
		t.show(cel)
	}
}

func (t *celTrack) change(f *celFrame, data []byte) {
	f.changes, f.err = readChanges(data, len(t.cels))
	for _, change := range f.changes {
		change.apply(t.cels)
	}
	for _, change := range f.changes {
		t.show(t.cels[change.cel])
	}
}

func (t *celTrack) show(cel listedCel) {
	t.area, t.scaled = t.area.Union(cel.bounds()), t.scaled || cel.scaled
}

// picture gives a canvas that just covers all frames.
func (t *celTrack) picture(src *format.Source) (*video.Picture, error) {
	if len(t.frames) == 0 {
		return nil, nil
	}
	if t.area.Empty() {
		return nil, t.frames[0].chunk.Blame(t.frames[0].err)
	}
	if err := t.afford(src); err != nil {
		return nil, err
	}
	t.warn(src)
	movie := &media.Movie{Width: t.area.Dx(), Height: t.area.Dy(), Open: func() media.FrameReader {
		isKey := func(n int) bool { return t.frames[n].isList }
		return format.Seekable(len(t.frames), isKey, func() format.FrameStep { return t.player(src) })
	}}
	video.SetTimes(src, movie, t.times, usualGap)
	last := len(t.times) - 1
	if left := t.listEnd - t.times[last]; left > 0 && left <= video.LongestGap {
		movie.End = movie.Times[last] + left
	}
	return &video.Picture{Movie: movie, Noun: "cels"}, nil
}

// afford also counts the cels that lie over each other, as many may share the same few bytes.
func (t *celTrack) afford(src *format.Source) error {
	if t.drawnPixels > src.Limits().Unpacked(src.Size()) {
		return fault.OverLimit("cels of %d pixels in all, in a file of %d bytes", t.drawnPixels, src.Size())
	}
	if err := src.PixelBudget().Take(t.largest.X, t.largest.Y); err != nil {
		return err
	}
	return video.Afford(src, t.area.Dx(), t.area.Dy(), len(t.frames))
}

func (t *celTrack) warn(src *format.Source) {
	if t.doubleVision {
		src.Warn("some lists of cels ask for Double-Vision, which is not documented; they are drawn plainly")
	}
	if t.scaled {
		src.Warn("some cels are scaled or turned on the console; they are shown as they are stored")
	}
	if t.unpainted {
		src.Warn("a cel has no palette, as the game supplies one; indices are shown as greys")
	}
}

func (t *celTrack) player(src *format.Source) format.FrameStep {
	canvas := image.NewNRGBA(t.area.Sub(t.area.Min))
	var start celFrame
	var cels []listedCel
	var data []byte
	var unread error
	return func(n int) (image.Image, error) {
		f := t.frames[n]
		if f.isList {
			start, cels = f, slices.Clone(f.cels)
			data, unread = f.chunk.Read(src, data)
		}
		if unread != nil {
			return canvas, unread
		}
		for _, change := range f.changes {
			change.apply(cels)
		}
		if len(cels) > 0 {
			clear(canvas.Pix)
		}
		t.draw(canvas, cels, data, start.loaded)
		return canvas, f.chunk.Blame(f.err)
	}
}

func (t *celTrack) draw(canvas *image.NRGBA, cels []listedCel, data []byte, loaded *celpix.PLUT) {
	for _, cel := range cels {
		if cel.hidden {
			continue
		}
		loaded = cmp.Or(cel.plut, loaded)
		plut := loaded
		if plut == nil {
			plut = celpix.Greys(cel.layout.Depth)
		}
		draw.Draw(canvas, cel.bounds().Sub(t.area.Min), cel.layout.Decode(data[cel.pixels:], plut), image.Point{}, draw.Over)
	}
}
