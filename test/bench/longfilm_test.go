//go:build linux

package bench

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/formats/threedo/datastream"
	"github.com/trowel/trowel/internal/testkit"
)

func corpusStream(b *testing.B, name string) []byte { return testkit.CorpusFile(b, "3do-movies/"+name) }

// longFilm repeats a stream on one clock. Plain copies end to end would each be a film of their own.
func longFilm(b *testing.B, stream []byte, times int) []byte {
	const ticksASecond = 240
	once := firstMovie(b, datastream.Format, stream)
	period := uint32(math.Ceil(once.Duration().Seconds() * ticksASecond))
	var long []byte
	for n := range uint32(times) {
		long = append(long, delayed(stream, n*period)...)
	}
	if frames := len(firstMovie(b, datastream.Format, long).Times); frames != times*len(once.Times) {
		b.Fatalf("the first film has %d frames, want %d times %d", frames, times, len(once.Times))
	}
	return long
}

// delayed returns a stream's pictures and sound at later times, with filler in the place of its other chunks.
func delayed(stream []byte, ticks uint32) []byte {
	const sizeAt, timeAt, kindAt, mpegTimeAt, mpegTicksATick = 4, 8, 16, 20, 90000 / 240
	add := func(field []byte, n uint32) { binary.BigEndian.PutUint32(field, binary.BigEndian.Uint32(field)+n) }
	stream = slices.Clone(stream)
	for rest := stream; len(rest) > 0; {
		size := (binary.BigEndian.Uint32(rest[sizeAt:]) + 3) &^ 3
		chunk := rest[:size]
		rest = rest[size:]
		if string(chunk[:4]) == "FILL" {
			continue
		}
		switch string(chunk[kindAt:][:4]) {
		case "FRAM", "FRM[":
			add(chunk[timeAt:], ticks)
			add(chunk[mpegTimeAt:], ticks*mpegTicksATick)
		case "FRM]", "FRME", "DFRM", "SSMP", "1FRM":
			add(chunk[timeAt:], ticks)
		default:
			if ticks > 0 || string(chunk[:4]) == "CTRL" {
				copy(chunk, "FILL")
			}
		}
	}
	return stream
}
