// Package audio turns the samples that AIFF files, streams and headerless files store into a media.Sound, and back.
package audio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/adpcm"
	"github.com/trowel/trowel/internal/codec/beam"
	"github.com/trowel/trowel/internal/codec/g711"
	"github.com/trowel/trowel/internal/codec/sdx2"
	"github.com/trowel/trowel/internal/codec/xa"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/media"
)

// The limits of a sound that makes sense.
const (
	MaxChannels = 8
	MaxRate     = 768_000
)

// A Codec is a way of storing samples.
type Codec struct {
	Name  string
	Bits  int // stored, for one sample
	Float bool
	// New returns a decoder of one run. It takes whole samples, and appends them.
	New func(channels int) func(dst []int16, data []byte) []int16

	store  func(dst []byte, sample int16) []byte // for those that store each sample alone
	search func(*channel) beam.Expander          // for the others that can be written
	frames func(size int64, channels int) int64  // for those that store more than samples
}

// Codecs lists them all. PCM is big-endian and signed unless its name says otherwise.
var Codecs = []Codec{
	pcm("s8", 1, 0, 0), pcm("u8", 1, 0, 0x8000),
	pcm("s16", 2, 0, 0), pcm("s16le", 2, 1, 0), pcm("u16", 2, 0, 0x8000), pcm("u16le", 2, 1, 0x8000),
	pcm("s24", 3, 0, 0), pcm("s24le", 3, 2, 0), pcm("s32", 4, 0, 0), pcm("s32le", 4, 3, 0), float("f32", 4), float("f64", 8),
	oneByte("sdx2", sdx2.SDX2), oneByte("sqs2", sdx2.SQS2), oneByte("cbd2", sdx2.CBD2),
	{Name: "adp4", Bits: 4, New: func(channels int) func([]int16, []byte) []int16 { return adpcm.NewDecoder(channels).Decode },
		search: func(c *channel) beam.Expander { return adpcm.Expander(c.samples, c.console) }},
	companded("ulaw", g711.Mu), companded("alaw", g711.A),
	{Name: "ima4", Bits: 4, New: func(channels int) func([]int16, []byte) []int16 { return adpcm.NewIMA4Decoder(channels).Decode },
		frames: func(size int64, channels int) int64 {
			return size / int64(adpcm.PacketSize*channels) * adpcm.PacketSamples
		}},
	{Name: "xa", Bits: 4, New: func(channels int) func([]int16, []byte) []int16 { return xa.NewDecoder(channels).Decode },
		frames: func(size int64, channels int) int64 { return xa.Samples(size) / int64(channels) }},
}

func companded(name string, law *g711.Law) Codec {
	return Codec{Name: name, Bits: 8, New: func(int) func([]int16, []byte) []int16 { return law.Decode }, store: law.Append}
}

func oneByte(name string, codec *sdx2.Codec) Codec {
	return Codec{Name: name, Bits: 8, New: func(channels int) func([]int16, []byte) []int16 { return codec.NewDecoder(channels).Decode },
		search: func(c *channel) beam.Expander { return codec.Expander(c.samples, c.entries) }}
}

// pcm keeps the top 16 bits of samples of size bytes, whose highest byte is at high. flip turns unsigned ones into signed.
func pcm(name string, size, high int, flip uint16) Codec {
	low := max(high-1, 1-high)
	decode := func(dst []int16, data []byte) []int16 {
		for ; len(data) >= size; data = data[size:] {
			sample := uint16(data[high]) << 8
			if size > 1 {
				sample |= uint16(data[low])
			}
			dst = append(dst, int16(sample^flip))
		}
		return dst
	}
	store := func(dst []byte, sample int16) []byte {
		var stored [4]byte
		if size == 1 {
			sample = int16(min(int(sample)+0x80, math.MaxInt16))
		}
		stored[high], stored[low] = byte((uint16(sample)^flip)>>8), byte(sample)
		return append(dst, stored[:size]...)
	}
	return Codec{Name: name, Bits: 8 * size, New: func(int) func([]int16, []byte) []int16 { return decode }, store: store}
}

func float(name string, size int) Codec {
	decode := func(dst []int16, data []byte) []int16 {
		for ; len(data) >= size; data = data[size:] {
			dst = append(dst, wav.FromFloat(data[:size], binary.BigEndian))
		}
		return dst
	}
	store := func(dst []byte, sample int16) []byte {
		if size == 8 {
			return binary.BigEndian.AppendUint64(dst, math.Float64bits(float64(sample)/32768))
		}
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(sample)/32768))
	}
	return Codec{Name: name, Bits: 8 * size, Float: true, New: func(int) func([]int16, []byte) []int16 { return decode }, store: store}
}

// Compressed tells the consoles' own codecs from the others.
func (c Codec) Compressed() bool { return c.search != nil }

// Named finds a codec by its Name.
func Named(name string) (Codec, bool) {
	for _, codec := range Codecs {
		if codec.Name == name {
			return codec, true
		}
	}
	return Codec{}, false
}

// Tagged finds a codec by the tag and the sample width in an AIFC or stream header.
func Tagged(tag string, bits int) (Codec, error) {
	name := strings.ToLower(tag)
	switch name {
	case "none", "twos":
		name = fmt.Sprint("s", binio.RoundUp(bits, 8))
	case "sowt":
		name = map[int]string{8: "s8", 16: "s16le", 24: "s24le", 32: "s32le"}[binio.RoundUp(bits, 8)]
	case "in24", "in32", "42ni", "23ni", "fl32", "fl64":
		name = map[string]string{"in24": "s24", "in32": "s32", "42ni": "s24le", "23ni": "s32le", "fl32": "f32", "fl64": "f64"}[name]
	case "raw ":
		name = "u8"
	}
	codec, found := Named(name)
	if !found {
		return codec, fault.Unsupported("the sound codec %q with %d bits a sample", tag, bits)
	}
	return codec, nil
}

// A Span is a run of stored samples in a file. With an Offset of Lost it is that much silence.
type Span struct {
	Offset, Size int64
	Fresh        bool // the decoder starts anew
}

// Lost marks a Span that a damaged file no longer holds.
const Lost = -1

// Frames returns how many whole frames size bytes hold.
func (c Codec) Frames(size int64, channels int) int64 {
	if c.frames != nil {
		return c.frames(size, channels)
	}
	return size * 8 / int64(c.Bits*channels)
}

// Sound returns the sound that the spans make when joined.
func (c Codec) Sound(file io.ReaderAt, rate, channels int, spans ...Span) *media.Sound {
	var size int64
	for _, span := range spans {
		size += span.Size
	}
	sound := &media.Sound{Rate: rate, Channels: channels, Length: c.Frames(size, channels)}
	sound.Open = func() media.SampleReader {
		r := &reader{file: file, codec: c, channels: channels, decode: c.New(channels), spans: spans}
		return format.Stepped(sound.Length*int64(channels), r.step)
	}
	if c.isDeep() {
		sound.Deep = c.deep(file, spans)
	}
	return sound
}

type reader struct {
	file     io.ReaderAt
	codec    Codec
	channels int
	decode   func([]int16, []byte) []int16
	spans    []Span
	done     int64  // of the first span
	data     []byte // starts with what the last step left of a sample
	samples  []int16
}

const stepSize = 24 << 10

func (r *reader) step() (samples []int16, err error) {
	if len(r.spans) == 0 {
		return nil, io.EOF
	}
	if r.spans[0].Fresh && r.done == 0 {
		r.decode = r.codec.New(r.channels)
	}
	span, held := r.spans[0], len(r.data)
	size := min(span.Size-r.done, stepSize)
	r.data = append(r.data, make([]byte, size)...)
	if span.Offset != Lost {
		err = binio.ReadFull(r.file, r.data[held:], span.Offset+r.done)
	}
	if err != nil {
		if err = fmt.Errorf("samples at offset %d: %w", span.Offset+r.done, err); !errors.Is(err, fault.ErrDamaged) {
			return nil, err
		}
	}
	r.done += size
	if r.done == span.Size {
		r.spans, r.done = r.spans[1:], 0
	}
	whole := len(r.data) - len(r.data)%max(r.codec.Bits/8, 1)
	r.samples = r.decode(r.samples[:0], r.data[:whole])
	if err != nil || span.Offset == Lost {
		clear(r.samples)
	}
	r.data = r.data[:copy(r.data, r.data[whole:])]
	return r.samples, err
}
