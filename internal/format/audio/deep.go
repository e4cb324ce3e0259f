package audio

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/media"
)

func (c Codec) isDeep() bool { return c.Bits > 16 }

func (c Codec) littleEndian() bool { return strings.HasSuffix(c.Name, "le") }

// deep gives the spans' samples as they are stored, but little-endian.
func (c Codec) deep(file io.ReaderAt, spans []Span) *media.DeepSamples {
	return &media.DeepSamples{Bits: c.Bits, Float: c.Float, Open: func() io.Reader {
		return &deepReader{codec: c, file: file, spans: slices.Clone(spans)}
	}}
}

type deepReader struct {
	codec   Codec
	file    io.ReaderAt
	spans   []Span
	ready   []byte
	partial []byte // of a sample that goes on in the next span
}

func (r *deepReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *deepReader) fill() error {
	if len(r.spans) == 0 {
		return io.EOF
	}
	span := &r.spans[0]
	piece := make([]byte, min(span.Size, stepSize))
	if span.Offset != Lost {
		if err := binio.ReadFull(r.file, piece, span.Offset); err != nil {
			return err
		}
		span.Offset += int64(len(piece))
	}
	span.Size -= int64(len(piece))
	if span.Size == 0 {
		r.spans = r.spans[1:]
	}
	data, width := slices.Concat(r.partial, piece), r.codec.Bits/8
	whole := len(data) - len(data)%width
	r.ready, r.partial = data[:whole], data[whole:]
	if !r.codec.littleEndian() {
		for sample := range slices.Chunk(r.ready, width) {
			slices.Reverse(sample)
		}
	}
	return nil
}

// storeDeep stores deep samples in a deep codec, and reports whether none had to be rounded.
func (c Codec) storeDeep(sound *media.Sound) (data []byte, exact bool, err error) {
	next, exact := wav.Levels(sound.Deep), true
	for range sound.Length * int64(sound.Channels) {
		level, err := next()
		if err != nil {
			return nil, false, err
		}
		at, kept := len(data), level
		switch {
		case c.Float && c.Bits == 64:
			data = binary.BigEndian.AppendUint64(data, math.Float64bits(level))
		case c.Float:
			data, kept = binary.BigEndian.AppendUint32(data, math.Float32bits(float32(level))), float64(float32(level))
		default:
			scale := math.Ldexp(1, c.Bits-1)
			whole := min(max(math.Round(level*scale), -scale), scale-1)
			data = binary.BigEndian.AppendUint32(data, uint32(int32(whole)<<(32-c.Bits)))[:at+c.Bits/8]
			kept = whole / scale
		}
		exact = exact && kept == level
		if c.littleEndian() {
			slices.Reverse(data[at:])
		}
	}
	return data, exact, nil
}
