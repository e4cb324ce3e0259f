// Package aiff reads and writes AIFF and AIFC sounds, with the codecs of the 3DO and M2.
package aiff

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/media"
)

// Format is an AIFF or AIFC file.
var Format = &format.Format{
	ID:       "aiff",
	Title:    "AIFF or AIFC sound",
	Kind:     media.KindSound,
	Evidence: format.Verified,
	Options:  append([]format.Option{codecOption, rateOption, channelsOption}, audio.EncodeOptions...),
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "FORM") && (src.Has(8, "AIFF") || src.Has(8, "AIFC")), format.Certain)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		f, err := read(src)
		if f.sound == nil {
			return nil, err
		}
		return format.Facts{"codec": f.codec.Name}.AddSound(f.sound), err
	},
	Parts: format.OnePart(Decode),
	Write: format.Writers{Encode: format.EncodeOne(encode)},
}

// Decode reads the headers and returns the sound.
func Decode(src *format.Source) (*media.Sound, error) {
	f, err := read(src)
	if f.sound != nil && f.codec.Float {
		wav.WarnOfClipping(io.NewSectionReader(src, f.samples.Offset, f.samples.Size), f.codec.Bits, binary.BigEndian, src.Warn)
	}
	return f.sound, err
}

type file struct {
	sound *media.Sound // nil if it cannot be played
	codec audio.Codec

	tag                  string
	rate, channels, bits int
	frames               int64
	samples              audio.Span
	baseNote             int
	markers              []media.Marker
	markerByID           map[uint16]int64
	loops                [2]struct{ mode, begin, end uint16 }
}

func read(src *format.Source) (f file, err error) {
	cut, err := f.readChunks(src)
	if err != nil {
		return f, err
	}
	if f.channels == 0 {
		return f, fault.Join(cut, fault.Damaged("there is no COMM chunk to say what the samples are"))
	}
	if f.codec, err = audio.Tagged(f.tag, f.bits); err != nil {
		return f, err
	}
	if f.codec.Bits > 16 {
		src.Warn("samples of %d bits are cut to 16", f.bits)
	}
	f.sound = f.codec.Sound(src, f.rate, f.channels, f.samples)
	switch held := f.sound.Length; {
	case f.frames == 0 && held > 0:
		src.Warn("the COMM chunk counts no frames, so the %d that are stored are used", held)
	case held >= f.frames:
		f.sound.Length = f.frames
	case cut != nil || f.samples.Offset == 0:
		err = fault.Join(cut, fault.Damaged("only %d of %d frames are there", held, f.frames))
	default:
		src.Warn("the COMM chunk counts %d frames, and %d are stored", f.frames, held)
	}
	f.addLoops(src)
	return f, err
}

// readChunks goes by the file's size, since writers get the FORM's wrong. cut says that the samples run past the end.
func (f *file) readChunks(src *format.Source) (cut, err error) {
	r := src.BigEndian()
	r.Magic("tag", "FORM")
	end := 8 + int64(r.U32("size"))
	compressed := r.Tag("type") == "AIFC"
	for r.Remaining() >= 8 && (r.Pos() < end || f.channels == 0 || f.samples.Offset == 0) {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		if size == 0 && tag == "SSND" && end == 8 { // a program that writes to a pipe cannot go back
			size = r.Remaining()
		} else if size > r.Remaining() && tag == "SSND" {
			cut = fault.DamagedAt("SSND size", r.Offset()-4, "it is %d, and %d bytes are left", size, r.Remaining())
		}
		chunk := r.Section(tag, min(size, r.Remaining()))
		r.Align(2)
		switch tag {
		case "COMM":
			f.readCommon(chunk, compressed)
		case "SSND":
			offset := int64(chunk.U32("offset"))
			chunk.U32("block size")
			chunk.Skip("unused", offset)
			f.samples = audio.Span{Offset: chunk.Offset(), Size: chunk.Remaining()}
			chunk.Skip("samples", chunk.Remaining())
		case "MARK", "INST":
			if r.Err() == nil {
				f.readLoops(tag, chunk)
				if err := r.Recover(); err != nil {
					src.Warn("markers or loops are left out: %v", err)
				}
			}
		}
	}
	return cut, r.Err()
}

func (f *file) readCommon(r *binio.Reader, compressed bool) {
	f.channels = int(r.U16("channels"))
	r.Check(f.channels > 0 && f.channels <= audio.MaxChannels, "there are %d", f.channels)
	f.frames, f.bits = int64(r.U32("frames")), int(r.U16("bits"))
	exponent := int(r.U16("rate exponent"))
	rate := math.Round(math.Ldexp(float64(r.U64("rate mantissa")), exponent-exponentBias-63))
	if r.Check(rate >= 1 && rate <= audio.MaxRate, "%g Hz is no sample rate", rate) {
		f.rate = int(rate)
	}
	// The codec's name that follows is malformed in the SDK's own files.
	if f.tag = "NONE"; compressed && r.Remaining() >= 4 {
		f.tag = r.Tag("codec")
	}
}

const exponentBias = 16383

func (f *file) readLoops(tag string, r *binio.Reader) {
	if tag == "INST" {
		f.baseNote = int(r.U8("base note") & 0x7F)
		r.Skip("detune, ranges and gain", 7)
		for i := range f.loops {
			f.loops[i].mode, f.loops[i].begin, f.loops[i].end = r.U16("loop mode"), r.U16("begin marker"), r.U16("end marker")
		}
		return
	}
	f.markers, f.markerByID = nil, make(map[uint16]int64)
	for range r.Fits(int64(r.U16("markers")), 7) {
		id, position := r.U16("id"), int64(r.U32("position"))
		name := r.Padded("name", int64(r.U8("name length")))
		if r.Align(2); r.Err() == nil {
			f.markers, f.markerByID[id] = append(f.markers, media.Marker{Name: name, Position: position}), position
		}
	}
}

func (f *file) addLoops(src *format.Source) {
	sound := f.sound
	sound.Markers, sound.BaseNote = f.markers, f.baseNote
	for _, stored := range f.loops {
		begin, hasBegin := f.markerByID[stored.begin]
		end, hasEnd := f.markerByID[stored.end]
		loop := media.Loop{Start: begin, End: min(end, sound.Length), PingPong: stored.mode == 2}
		switch {
		case stored.mode == 0 || !hasBegin || !hasEnd || len(sound.Loops) > 0 && sound.Loops[0] == loop:
		case loop.Start >= loop.End:
			src.Warn("the loop from frame %d to %d is empty, and is left out", begin, end)
		default:
			sound.Loops = append(sound.Loops, loop)
		}
	}
}
