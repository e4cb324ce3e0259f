// Package cmf reads Creative Music Files: a MIDI track with instruments for the OPL2 chip.
package cmf

import (
	"github.com/trowel/trowel/internal/codec/opl2"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/fm"
	"github.com/trowel/trowel/media"
)

// Format is a CMF song.
var Format = &format.Format{
	ID:       "cmf",
	Title:    "Creative FM music",
	Kind:     media.KindSound,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, magic) && src.Has(5, "\x01"), format.Certain)
	},
	Describe: describe,
	Parts:    format.OnePart(decode),
	Targets:  []format.Target{{ID: "mid", Title: "Standard MIDI file", Write: writeMIDI}},
}

func describe(src *format.Source) (format.Facts, error) {
	s, err := readSong(src)
	if s == nil {
		return nil, err
	}
	notes, rhythm := 0, false
	for _, e := range s.events {
		if e.startsNote() {
			notes++
		}
		rhythm = rhythm || e.controls(setRhythm) && e.second != 0
	}
	facts := format.Facts{"ticks": s.ticks, "ticks_a_second": s.ticksASecond,
		"notes": notes, "instruments": len(s.instruments), "rhythm": rhythm}
	for key, text := range s.texts {
		facts[key] = text
	}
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
	if len(s.instruments) == 0 {
		src.Warn("the song leaves its instruments to the driver, whose bank Trowel lacks; one plain instrument stands in")
	}
	return sound, err
}

func (s *song) sampleAt(tick int64) int64 {
	perSecond := int64(s.ticksASecond)
	return tick/perSecond*opl2.Rate + tick%perSecond*opl2.Rate/perSecond
}

// sound ends with the last tick, so that it loops in time.
func (s *song) sound() *media.Sound {
	length := s.sampleAt(s.ticks)
	sound := &media.Sound{Rate: opl2.Rate, Channels: 1, Length: length, Open: func() media.SampleReader {
		chip := opl2.New()
		return fm.Performance[event]{
			Chip: chip, Length: length, Events: s.events,
			SampleAt: func(e event) int64 { return s.sampleAt(e.tick) },
			Play:     newDriver(chip.Write, s.instruments).play,
		}.Reader()
	}}
	for _, e := range s.events {
		if e.controls(setMarker) {
			sound.Markers = append(sound.Markers, media.Marker{Name: e.markerName(), Position: s.sampleAt(e.tick)})
		}
	}
	return sound
}
