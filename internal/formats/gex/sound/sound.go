// Package sound reads and writes the sounds in Gex's bigfile.
package sound

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a header of 16 bytes, and signed 8-bit samples.
var Format = &format.Format{
	ID:       "gex-sound",
	Title:    "Gex sound",
	Kind:     media.KindSound,
	Evidence: format.Documented,
	Options:  []format.Option{rateOption, format.CuesOption},
	Probe: func(src *format.Source) format.Match {
		if head := src.Head(); len(head) <= headerSize || head[0] != 0xFF || head[4] != 0 {
			return format.Match{}
		}
		h, err := readHeader(src)
		fillsFile := h.length > 0 && binio.RoundUp(headerSize+h.length, 4) == src.Size()
		return format.MatchIf(err == nil && fillsFile && h.loopFits(), format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		sound, err := decode(src)
		if sound == nil {
			return nil, err
		}
		return format.Facts{}.AddSound(sound), err
	},
	Parts: format.OnePart(decode),
	Write: format.Writers{Encode: format.EncodeOne(encode)},
}

var rateOption = format.Option{Key: "rate", Help: "samples a second, which the file does not say",
	Default: "22050", Min: 1, Max: audio.MaxRate}

const (
	headerSize = 16
	noLoop     = -1
)

type header struct {
	unknown            int32 // always negative
	length             int64
	loopStart, loopEnd int64
}

func readHeader(src *format.Source) (h header, err error) {
	r := src.BigEndian()
	h.unknown, h.length = r.S32("unknown"), int64(r.U32("length"))
	h.loopStart, h.loopEnd = int64(r.S32("loop start")), int64(r.S32("loop end"))
	r.Skip("samples", h.length)
	return h, r.Err()
}

func (h header) loopFits() bool {
	return min(h.loopStart, h.loopEnd) >= noLoop && max(h.loopStart, h.loopEnd) <= h.length
}

func (h header) loops() []media.Loop {
	loop := media.Loop{Start: h.loopStart, End: h.loopEnd}
	if loop.End == noLoop {
		loop.End = h.length
	}
	if !h.loopFits() || loop.Start == noLoop || loop.Start >= loop.End {
		return nil
	}
	return []media.Loop{loop}
}

func decode(src *format.Source) (*media.Sound, error) {
	h, err := readHeader(src)
	if src.Size() < headerSize {
		return nil, err
	}
	h.length = min(h.length, src.Size()-headerSize)
	src.EndsAt(headerSize + h.length)
	if !h.loopFits() {
		src.Warn("the loop from %d to %d lies outside the %d samples, and is left out", h.loopStart, h.loopEnd, h.length)
	}
	codec, _ := audio.Named("s8")
	sound := codec.Sound(src, src.Int(rateOption), 1, audio.Span{Offset: headerSize, Size: h.length})
	sound.Loops = h.loops()
	return sound, err
}

func encode(w *format.Writing, edit format.Edit) error {
	sound, err := edit.Sound()
	if err == nil {
		sound, err = fit.Sound(w, sound, w.Int(rateOption), 1)
	}
	old := header{unknown: -1, loopStart: noLoop, loopEnd: noLoop}
	if err == nil && w.Original != nil {
		old, err = readHeader(w.Original)
	}
	if err != nil {
		return err
	}
	h, err := old.holding(w, sound)
	if err == nil && format.HasOwnMarkers(sound) {
		err = w.LoseCue("a marker", "a Gex sound has none")
	}
	if err != nil {
		return err
	}
	samples, _ := sound.Samples() // they are in memory
	out := binio.NewWriter(binio.BigEndian)
	out.U32(uint32(h.unknown), uint32(h.length), uint32(h.loopStart), uint32(h.loopEnd))
	for _, sample := range samples {
		out.U8(uint8(min((int(sample)+0x80)>>8, math.MaxInt8)))
	}
	if slices.ContainsFunc(samples, func(sample int16) bool { return sample&0xFF != 0 }) {
		w.Lose("the samples were rounded to 8 bits")
	}
	if w.Original != nil && h.length == old.length {
		if err := w.Put(out.Data()); err != nil {
			return err
		}
		return w.Keep(headerSize+h.length, w.Original.Size()-headerSize-h.length)
	}
	out.Align(4)
	return w.Put(out.Data())
}

// holding returns the header for a new sound. Many editors drop loops, so one without any keeps the old loop.
func (old header) holding(w *format.Writing, sound *media.Sound) (header, error) {
	const longest = 1<<24 - 1 // the console has less memory, and the probe counts on it
	h := old
	h.length = sound.Length
	switch {
	case h.length == 0 || h.length > longest:
		return h, fault.DoesNotFit("it has %d samples, and a sound holds from 1 to %d", h.length, longest)
	case len(sound.Loops) > 0 && !slices.Equal(sound.Loops, h.loops()):
		h.loopStart, h.loopEnd = min(sound.Loops[0].Start, h.length), min(sound.Loops[0].End, h.length)
		if len(sound.Loops) > 1 || sound.Loops[0].PingPong {
			if err := w.LoseCue("a second loop, or a loop's way back,", "a Gex sound has one loop, which plays forwards"); err != nil {
				return h, err
			}
		}
	case h.loopStart > h.length || h.loopStart == h.length && old.loops() != nil:
		return h, fault.DoesNotFit("its %d samples end before the original's loop starts, at %d; give it a loop of its own",
			h.length, h.loopStart)
	case h.loopEnd > h.length || h.loopEnd == old.length && h.length != old.length && len(sound.Loops) == 0:
		h.loopEnd = h.length
		w.Note("the loop now ends with the sound, at %d", h.length)
	}
	return h, nil
}
