// Package pcs reads Dr. Riptide's sounds for the PC speaker, which are lists of pitches.
package pcs

import (
	"encoding/binary"
	"io"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a .PCS file.
var Format = &format.Format{
	ID:       "riptide-pcs",
	Title:    "Dr. Riptide PC-speaker sound",
	Kind:     media.KindSound,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		head := src.Head()
		// The game counts tones in a byte, which also keeps out any text.
		fits := len(head) > 2 && head[1] == 0 && src.Size() == 2+2*int64(binary.LittleEndian.Uint16(head))
		return format.MatchIf(fits && src.HasEnding(".pcs"), format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		tones, err := readTones(src)
		if len(tones) == 0 {
			return nil, err
		}
		return format.Facts{"tones": len(tones)}.AddSound(play(tones)), err
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Sound, error) {
		tones, err := readTones(src)
		if len(tones) == 0 {
			return nil, err
		}
		return play(tones), err
	}),
}

const (
	rate      = 44100
	amplitude = 8192

	// A tone lasts one tick of the PC's timer, as the game sets it.
	timerHertz   = 1_193_182
	timerDivisor = 10_947
)

// readTones returns hertz, where 0 is a rest.
func readTones(src *format.Source) (tones []int, err error) {
	r := src.LittleEndian()
	count := int(r.U16("tones"))
	r.Check(count > 0, "there are none")
	for range count {
		if hertz := r.U16("hertz"); r.Err() == nil {
			tones = append(tones, int(hertz))
		}
	}
	if r.Remaining() > 0 {
		return tones, fault.DamagedAt("end", r.Offset(), "%d bytes follow the last of %d tones", r.Remaining(), count)
	}
	return tones, r.Err()
}

func startOf(tone int) int64 { return int64(tone) * timerDivisor * rate / timerHertz }

func play(tones []int) *media.Sound {
	length := startOf(len(tones))
	return &media.Sound{Rate: rate, Channels: 1, Length: length, Open: func() media.SampleReader {
		next, phase := 0, 0
		return format.Stepped(length, func() ([]int16, error) {
			if next == len(tones) {
				return nil, io.EOF
			}
			hertz, samples := tones[next], make([]int16, startOf(next+1)-startOf(next))
			for i := 0; i < len(samples) && hertz > 0; i++ {
				// Each sample is the mean of the wave over its time, which tames the aliasing of a bare square.
				samples[i] = int16(amplitude * (area(phase+hertz) - area(phase)) / hertz)
				phase = (phase + hertz) % rate
			}
			next++
			return samples, nil
		})
	}}
}

// area is the integral of a square wave whose period is rate.
func area(phase int) int { return min(phase%rate, rate-phase%rate) }
