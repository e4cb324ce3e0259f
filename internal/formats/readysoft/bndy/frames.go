package bndy

import (
	"encoding/binary"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/media"
)

const (
	rate         = 22050
	usualSamples = 1838 // 12 frames a second
)

var viewport = image.Rect(0, 0, 288, 216)

// A chunk is one step in drawing a frame, with its data still unread.
type chunk struct {
	tag          string
	area         image.Rectangle // of a MOVE, only Min counts
	offset, size int64
}

type frame struct {
	passedOver error // unlike err, it leaves the frame playable
	chunks     []chunk
	sound      []audio.Span
	err        error
}

// A reading says whether sizes count the header of 8 bytes, for the FORM and for its chunks. No description settles that.
type reading struct{ form, chunk int64 }

var readings = []reading{{0, 0}, {8, 8}, {0, 8}, {8, 0}}

// fits reports whether the chunks end with the FORM.
func (how reading) fits(body binio.Reader) bool {
	defer body.Recover()
	return how.walk(body.Trace(nil), func(string, *binio.Reader) {}) == nil
}

func (how reading) walk(body *binio.Reader, visit func(tag string, data *binio.Reader)) error {
	body.Magic("tag", "FORM")
	form := body.Section("FORM", int64(body.U32("size"))-how.form)
	for form.Magic("type", "SASQ"); form.Remaining() > 0; form.Align(4) {
		tag := form.Tag("tag")
		form.Check(binio.IsPrintable(tag), "%q is no tag", tag)
		if data := form.Section(tag, int64(form.U32("size"))-how.chunk); form.Err() == nil {
			visit(tag, data)
		}
	}
	return form.Err()
}

// readFrame keeps the sound of a frame whose picture is damaged, as far as the chunks can be followed.
func readFrame(b block, how *reading) (f frame) {
	if f.err = b.err; f.err != nil {
		return f
	}
	if !how.fits(*b.body) {
		if i := slices.IndexFunc(readings, func(other reading) bool { return other.fits(*b.body) }); i >= 0 {
			*how = readings[i]
		}
	}
	how.walk(b.body, func(tag string, r *binio.Reader) {
		c := chunk{tag: tag}
		switch tag {
		case "FSND", "ASND":
			f.sound = append(f.sound, audio.Span{Offset: r.Offset(), Size: r.Size()})
			return
		case "BAC8", "MVB8", "CELL":
			c.area.Min = image.Pt(int(r.S16("x")), int(r.S16("y")))
			c.area.Max = c.area.Min.Add(image.Pt(int(r.U16("width")), int(r.U16("height"))))
			least := int64(c.area.Dx()) * int64(c.area.Dy())
			if tag == "CELL" {
				least = int64(c.area.Dy()) * shortestRow
			}
			r.Check(least <= r.Remaining(), "%d x %d pixels do not fit in %d bytes", c.area.Dx(), c.area.Dy(), r.Remaining())
		case "MOVE":
			c.area.Min = image.Pt(int(r.S16("x")), int(r.S16("y")))
		case "BPAL", "COPY":
		default:
			f.passedOver = fault.Unsupported("chunks of the unknown type %q are passed over", tag)
			return
		}
		c.offset, c.size = r.Offset(), r.Remaining()
		f.chunks, f.err = append(f.chunks, c), fault.Join(f.err, r.Recover())
	})
	f.err = fault.Join(f.err, b.body.Recover())
	return f
}

func readMovie(src *format.Source, blocks []block) (*media.Movie, error) {
	frames, how := make([]frame, len(blocks)), readings[0]
	var bounds image.Rectangle
	var lost fault.Losses
	for n, b := range blocks {
		f := &frames[n]
		*f = readFrame(b, &how)
		lost.Add(f.passedOver)
		grown := bounds
		for _, c := range f.chunks {
			grown = grown.Union(c.area) // that of a MOVE is empty
		}
		if f.err == nil && grown != bounds {
			if err := src.PixelBudget().Take(grown.Dx(), grown.Dy()); err != nil {
				lost.Add(fmt.Errorf("the canvas of frame %d: %w", n, err))
				f.err = fault.Damaged("it lies too far outside the canvas")
			} else {
				bounds = grown
			}
		}
		if f.err != nil && f.sound == nil {
			f.sound = []audio.Span{{Offset: audio.Lost, Size: usualSamples}}
		}
	}
	restore := src.Bool(restoreOption)
	movie := &media.Movie{Width: viewport.Dx(), Height: viewport.Dy(), Open: func() media.FrameReader {
		return format.Seekable(len(frames), func(int) bool { return false }, func() format.FrameStep {
			s := newStage(src, bounds, restore)
			return func(n int) (image.Image, error) { return s.picture, s.play(frames[n]) }
		})
	}}
	pace(src, movie, frames)
	return movie, lost.Err()
}

// pace shows each frame for as long as its sound lasts, so the first waits out the preload. A frame with no sound
// shares that of the one before if more sound follows, and otherwise lasts the usual time.
func pace(src *format.Source, movie *media.Movie, frames []frame) {
	var spans []audio.Span
	var clock float64 // in samples
	at := func() time.Duration { return time.Duration(clock / rate * float64(time.Second)) }
	for n := 0; n < len(frames); {
		samples, sharing := frames[n].samples(), 1
		if samples == 0 {
			samples = usualSamples
		} else {
			if spans == nil {
				movie.SoundStart = at()
			}
			spans = append(spans, frames[n].sound...)
			sharing += max(slices.IndexFunc(frames[n+1:], func(f frame) bool { return f.samples() > 0 }), 0)
		}
		for range sharing {
			movie.Times = append(movie.Times, at())
			clock += float64(samples) / float64(sharing)
		}
		n += sharing
	}
	movie.End = at()
	if spans != nil {
		codec, _ := audio.Named("s8")
		movie.Sound = codec.Sound(src, rate, 1, slices.DeleteFunc(spans, func(s audio.Span) bool { return s.Size == 0 })...)
	}
}

func (f frame) samples() (total int64) {
	for _, span := range f.sound {
		total += span.Size
	}
	return total
}

// shortestRow is the length of a packed row whose first word is 0.
const shortestRow = 8

// preamble returns how many bytes of a CELL come before its rows: the number with which they end with the chunk.
func preamble(data []byte, rows int) (size int, err error) {
	const slack = 3
	for _, size := range []int{0, 4, 8} {
		end, left := size, rows
		for ; left > 0 && end+2 <= len(data); left-- {
			end += shortestRow + 4*int(binary.BigEndian.Uint16(data[end:])&0x3FF)
		}
		if left == 0 && end <= len(data) && len(data)-end <= slack {
			return size, nil
		}
	}
	return 0, fault.Damaged("its %d rows do not end with its %d bytes", rows, len(data))
}
