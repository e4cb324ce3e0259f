// Package music plays the AdLib scores of Alone in the Dark.
package music

import (
	"github.com/trowel/trowel/internal/codec/opl2"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/fm"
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
	facts := format.Facts{"ticks": s.ticks, "ticks_a_second": ticksASecond,
		"notes": notes, "instruments": len(s.instruments), "rhythm": s.rhythm}
	return facts.AddSound(s.sound()), err
}

func decode(src *format.Source) (*media.Sound, error) {
	s, err := readSong(src)
	if s == nil {
		return nil, err
	}
	sound := s.sound()
	if err := fm.CheckLength(src, sound); err != nil {
		return nil, err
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
		return fm.Performance[step]{
			Chip: chip, Length: length, Events: s.steps,
			SampleAt: func(e step) int64 { return sampleAt(e.tick) },
			Play:     newDriver(s, chip.Write).play,
			Shape:    fade,
		}.Reader()
	}}
}

// fade takes samples that start so many before the end.
func fade(samples []int16, left int64) {
	for i := max(left-fadeSamples, 0); i < int64(len(samples)); i++ {
		samples[i] = int16(int64(samples[i]) * (left - i) / fadeSamples)
	}
}
