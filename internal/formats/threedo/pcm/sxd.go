package pcm

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// SXD is a sector with a size and a loop, and then mono SDX2.
var SXD = &format.Format{
	ID:       "sxd",
	Title:    "Policenauts music",
	Kind:     media.KindSound,
	Evidence: format.Documented,
	Options:  append([]format.Option{format.CuesOption}, audio.EncodeOptions...),
	Probe:    probeSXD,
	Describe: func(src *format.Source) (format.Facts, error) {
		sound, err := decodeSXD(src)
		if sound == nil {
			return nil, err
		}
		return format.Facts{"codec": "sdx2"}.AddSound(sound), err
	},
	Parts: format.OnePart(decodeSXD),
	Write: format.Writers{Encode: format.EncodeOne(encodeSXD)},
}

const (
	sxdMagic      = "\x13\x02\x00\x00\x08\x00" // the last two bytes are the header's size
	sxdSizeAt     = 6
	sxdLoopAt     = 10
	sxdHeaderSize = 2048
	sxdRate       = 22050
	noLoop        = math.MaxUint32
)

func probeSXD(src *format.Source) format.Match {
	if !src.Has(0, sxdMagic) || src.Size() < sxdHeaderSize {
		return format.Match{}
	}
	if sxdEnd(src) == src.Size() {
		return format.Match{Score: format.Certain}
	}
	return format.MatchIf(src.HasEnding(".sxd"), format.Likely) // cut short or padded, which decoding reports
}

// sxdEnd returns where the samples end, as a whole header states it.
func sxdEnd(src *format.Source) int64 {
	return sxdHeaderSize + int64(src.BigEndian().Trace(nil).At("size", sxdSizeAt, 4).U32("size"))
}

func decodeSXD(src *format.Source) (*media.Sound, error) {
	r := src.BigEndian()
	r.Magic("magic", sxdMagic)
	size, loopStart := int64(r.U32("size")), int64(r.U32("loop start"))
	r.Skip("unused", sxdHeaderSize-r.Pos())
	if r.Err() != nil {
		return nil, r.Err()
	}
	codec, _ := audio.Named("sdx2")
	sound := codec.Sound(src, sxdRate, 1, audio.Span{Offset: sxdHeaderSize, Size: min(size, r.Remaining())})
	if loopStart < sound.Length {
		sound.Loops = []media.Loop{{Start: loopStart, End: sound.Length}}
	} else if loopStart != noLoop {
		src.Warn("the loop from frame %d to %d is empty, and is left out", loopStart, sound.Length)
	}
	r.Skip("samples", size)
	src.EndsAt(sxdHeaderSize + size)
	return sound, r.Err()
}

// encodeSXD keeps the rest of the original's header, what follows its samples, and its loop if the edit has none.
func encodeSXD(w *format.Writing, edit format.Edit) error {
	sound, err := edit.Sound()
	if err == nil {
		sound, err = fit.Sound(w, sound, sxdRate, 1)
	}
	if err != nil {
		return err
	}
	header := append([]byte(sxdMagic), make([]byte, sxdHeaderSize-len(sxdMagic))...)
	if w.Original != nil {
		then, err := decodeSXD(w.Original)
		if then == nil {
			return err
		}
		header = slices.Clone(w.Original.Head()[:sxdHeaderSize])
		if len(sound.Loops) == 0 && len(then.Loops) > 0 {
			sound.Loops = []media.Loop{{Start: then.Loops[0].Start, End: sound.Length}}
			w.Note("the original's loop is kept")
		}
	}
	loopStart, err := sxdLoop(w, sound)
	if err != nil {
		return err
	}
	if format.HasOwnMarkers(sound) {
		if err := w.LoseCue("a marker", "this music has none"); err != nil {
			return err
		}
	}
	if sound.Length >= noLoop {
		return fault.DoesNotFit("it has %d samples, and the header counts in 32 bits", sound.Length)
	}
	codec, _ := audio.Named("sdx2")
	data, err := codec.Encode(w, sound)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(header[sxdSizeAt:], uint32(len(data)))
	binary.BigEndian.PutUint32(header[sxdLoopAt:], loopStart)
	if err := w.Put(append(header, data...)); err != nil || w.Original == nil {
		return err
	}
	end := min(sxdEnd(w.Original), w.Original.Size())
	return w.Keep(end, w.Original.Size()-end) // the game may have a use for it
}

func sxdLoop(w *format.Writing, sound *media.Sound) (start uint32, err error) {
	if len(sound.Loops) == 0 {
		return noLoop, nil
	}
	loop := sound.Loops[0]
	if loop.Start >= sound.Length {
		return noLoop, w.LoseCue(fmt.Sprint("the loop from frame ", loop.Start), "the sound ends before it")
	}
	if len(sound.Loops) > 1 || loop.End < sound.Length || loop.PingPong {
		err = w.LoseCue("a loop's end or direction", "this music has one loop, which runs forwards to its end")
	}
	return uint32(loop.Start), err
}
