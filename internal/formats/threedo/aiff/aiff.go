// Package aiff reads and writes AIFF and AIFC sounds, with the codecs of the 3DO and M2.
package aiff

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/adpcm"
	"github.com/trowel/trowel/internal/codec/xa"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/media"
)

// Format is an AIFF or AIFC file, or several of them end to end.
var Format = &format.Format{
	ID:       "aiff",
	Title:    "AIFF or AIFC sound",
	Kind:     media.KindSound,
	Evidence: format.Verified,
	Options:  append([]format.Option{codecOption, rateOption, channelsOption, format.CuesOption}, audio.EncodeOptions...),
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(opensForm(src.Head()), format.Certain) },
	Describe: describe,
	KindOf: func(facts format.Facts) media.Kind {
		if facts["members"] != nil {
			return media.KindArchive
		}
		return media.KindSound
	},
	HasMembers: isChain,
	Members:    members,
	Holds:      format.TaggedFiles,
	Parts: func(src *format.Source) ([]format.Part, error) {
		if isChain(src) && !src.AsFirstReleased() {
			return nil, nil
		}
		return format.OnePart(Decode)(src)
	},
	Write: format.Writers{Encode: format.EncodeOne(encode), Container: format.ReplacingOnly(rebuild)},
}

func describe(src *format.Source) (format.Facts, error) {
	if isChain(src) {
		list, err := members(src)
		return format.Facts{"members": len(list)}, err
	}
	f, err := read(src)
	if f.sound == nil {
		return nil, err
	}
	return format.Facts{"codec": f.codec.Name}.AddSound(f.sound), err
}

// Decode reads the headers and returns the first sound.
func Decode(src *format.Source) (*media.Sound, error) {
	f, err := read(src)
	if f.sound != nil && src.AsFirstReleased() { // whose WAV had 16 bits
		f.sound.Deep = nil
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
	markerLoop           bool  // no INST chunk gives the sound's loop, but its markers do
	end                  int64 // of the last chunk
	losses               fault.Losses
}

func read(src *format.Source) (f file, err error) {
	cut, err := f.readChunks(src)
	if err != nil {
		return f, err
	}
	if f.channels == 0 {
		return f, fault.Join(cut, fault.Damaged("there is no COMM chunk to say what the samples are"))
	}
	if f.codec, err = f.findCodec(); err != nil {
		return f, err
	}
	if f.codec.Name == "ima4" { // COMM counts its packets
		f.frames *= adpcm.PacketSamples
	}
	f.sound = f.codec.Sound(src, f.rate, f.channels, f.samples)
	switch held := f.sound.Length; {
	case held == f.frames || held > f.frames && f.restIsPadding(src):
		f.sound.Length = f.frames
	case cut != nil || f.samples.Offset == 0:
		err = cut
		if held < f.frames {
			err = fault.Join(cut, fault.Damaged("only %d of %d frames are there", held, f.frames))
		}
	default:
		src.Warn("the COMM chunk counts %d frames, and the %d that are stored are used", f.frames, held)
	}
	f.addLoops(src)
	src.EndsAt(f.end)
	return f, fault.Join(err, f.losses.Err())
}

func (f *file) findCodec() (audio.Codec, error) {
	// Plain samples of 4 bits would take a byte each.
	plainSize := f.frames * int64(f.channels)
	if f.tag != "NONE" || f.bits != 4 || f.samples.Size >= plainSize && f.samples.Size <= plainSize+wordPadding {
		return audio.Tagged(f.tag, f.bits)
	}
	codec, _ := audio.Named("xa")
	if f.channels > 2 {
		return codec, fault.Unsupported("XA ADPCM in %d channels", f.channels)
	}
	return codec, nil
}

const wordPadding = 3

// restIsPadding reports whether the samples that COMM does not count only fill up a word or a block.
func (f *file) restIsPadding(src *format.Source) bool {
	if f.codec.Name == "xa" {
		return f.sound.Length-f.frames < f.codec.Frames(xa.BlockSize, f.channels)
	}
	counted := (f.frames*int64(f.channels*f.codec.Bits) + 7) / 8
	if rest := f.samples.Size - counted; rest <= wordPadding {
		padding := src.BigEndian().Trace(nil).At("padding", f.samples.Offset+counted, rest).Bytes("padding", rest)
		return len(bytes.Trim(padding, "\x00")) == 0
	}
	return false
}

// readChunks goes by the file's size, since writers get the FORM's wrong. cut says that the samples run past the end.
func (f *file) readChunks(src *format.Source) (cut, err error) {
	r := src.BigEndian()
	r.Magic("tag", "FORM")
	end := 8 + int64(r.U32("size"))
	compressed := r.Tag("type") == "AIFC"
	for r.Remaining() >= 8 && !opensForm(r.Peek(formHeaderSize)) {
		if hasAll := f.channels != 0 && f.samples.Offset != 0; hasAll && r.Pos() >= end {
			break
		}
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		if tag == "APCM" { // XA ADPCM's name for it
			tag = "SSND"
		}
		if size == 0 && tag == "SSND" && end == 8 { // a program that writes to a pipe cannot go back
			size = r.Remaining()
		} else if size > r.Remaining() && tag == "SSND" {
			cut = fault.DamagedAt("SSND size", r.Offset()-4, "it is %d, and %d bytes are left", size, r.Remaining())
		}
		if size > r.Remaining() && !slices.Contains([]string{"COMM", "SSND", "MARK", "INST"}, tag) {
			break // no chunk, but samples or junk that a wrong size has left over
		}
		chunk := r.Section(tag, min(size, r.Remaining()))
		r.Align(2)
		f.end = r.Pos()
		switch tag {
		case "COMM":
			f.readCommon(chunk, compressed)
		case "SSND":
			f.readSamples(chunk)
		case "MARK", "INST":
			if r.Err() == nil {
				f.readLoops(tag, chunk)
				if err := r.Recover(); err != nil {
					f.losses.Add(fmt.Errorf("markers or loops are left out: %w", err))
				}
			}
		}
	}
	return cut, r.Err()
}

func (f *file) readSamples(r *binio.Reader) {
	if f.samples.Size > 0 {
		f.losses.Add(fault.Unsupported("a second chunk of samples, at offset %d, is left out", r.Offset()-8))
		return
	}
	offset := int64(r.U32("offset"))
	r.U32("block size")
	r.Skip("unused", offset)
	f.samples = audio.Span{Offset: r.Offset(), Size: r.Remaining()}
	r.Skip("samples", r.Remaining())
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
	f.tag = "NONE"
	if compressed && r.Remaining() >= 4 {
		f.tag = r.Tag("codec")
	}
}

// exponentBias is that of the 80-bit float in which AIFF states a rate.
const exponentBias = 16383
