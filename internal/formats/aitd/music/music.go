// Package music plays the AdLib scores of Alone in the Dark.
package music

import (
	"io"

	"github.com/trowel/trowel/internal/codec/opl2"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const magic = "ADLM\x00"

// Format is a song for the OPL2 chip.
var Format = &format.Format{
	ID:       "aitd-music",
	Title:    "Alone in the Dark FM music",
	Kind:     media.KindSound,
	Evidence: format.Verified,
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(Is(src), format.Likely) },
	Describe: describe,
	Parts:    format.OnePart(decode),
	Targets:  []format.Target{{ID: "mid", Title: "Standard MIDI file", Write: writeMIDI}},
	Write:    format.Writers{Withheld: true},
}

// Is reports whether src starts as a song does.
func Is(src *format.Source) bool { return src.Has(0, magic) }

func describe(src *format.Source) (format.Facts, error) {
	s, err := readSong(src)
	if s == nil {
		return nil, err
	}
	notes := 0
	for _, step := range s.steps {
		if step.struck && !step.ends && step.note&keyOff == 0 {
			notes++
		}
	}
	facts := format.Facts{"ticks": s.ticks, "ticks_a_second": ticksASecond, "notes": notes, "instruments": len(s.instruments), "rhythm": s.rhythm}
	return facts.AddSound(s.sound()), err
}

func decode(src *format.Source) (*media.Sound, error) {
	s, err := readSong(src)
	if s == nil {
		return nil, err
	}
	sound := s.sound()
	if most := src.Limits().Playable(src.Size()) / 2; sound.Length > most {
		return nil, fault.OverLimit("the song lasts %d seconds, and the limit is %d", sound.Length/opl2.Rate, most/opl2.Rate)
	}
	return sound, err
}

// The game plays a song once, so its last notes ring out. Those that are still heard at the very end fade.
const (
	ringingTicks = 2 * ticksASecond
	fadeSamples  = opl2.Rate / 2
)

func sampleAt(tick int64) int64 { return tick * opl2.Rate / ticksASecond }

func (s *song) sound() *media.Sound {
	length := sampleAt(s.ticks + ringingTicks)
	return &media.Sound{Rate: opl2.Rate, Channels: 1, Length: length, Open: func() media.SampleReader {
		chip := opl2.New()
		d, steps := newDriver(s, chip.Write), s.steps
		buffer, now := make([]int16, 4096), int64(0)
		return format.Stepped(length, func() ([]int16, error) {
			for ; len(steps) > 0 && sampleAt(steps[0].tick) <= now; steps = steps[1:] {
				d.play(steps[0])
			}
			until := length
			if len(steps) > 0 {
				until = sampleAt(steps[0].tick)
			}
			if until <= now {
				return nil, io.EOF
			}
			samples := buffer[:min(int64(len(buffer)), until-now)]
			chip.Render(samples)
			fade(samples, length-now)
			now += int64(len(samples))
			return samples, nil
		})
	}}
}

// fade takes samples that start so many before the end.
func fade(samples []int16, left int64) {
	for i := max(left-fadeSamples, 0); i < int64(len(samples)); i++ {
		samples[i] = int16(int64(samples[i]) * (left - i) / fadeSamples)
	}
}
