package music

import (
	"io"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/midi"
)

// drumKeys are General MIDI's bass drum, snare, tom, cymbal and hi-hat.
var drumKeys = [...]uint8{36, 38, 45, 49, 42}

// The controllers.
const (
	dataEntry     = 6
	channelVolume = 7
	parameterLow  = 100
	parameterHigh = 101
)

// An arranger follows the voices with the events of General MIDI.
type arranger struct {
	*song
	*midi.Track
	// reach is the semitones of a full bend.
	reach int
	last  [voiceCount]*step
	held  [voiceCount][]uint8 // the event that ends each voice's note
}

func writeMIDI(src *format.Source, out format.Output) error {
	s, lost := readSong(src)
	if s == nil {
		return lost
	}
	const halfASecond, usualReach, widestReach = 500_000, 2, 6
	a := &arranger{song: s, Track: midi.NewTrack(halfASecond), reach: usualReach}
	if slices.ContainsFunc(s.steps, func(s step) bool { return max(s.bend, -s.bend) >= usualReach*bendSteps }) {
		a.reach = widestReach
	}
	for i := range s.steps {
		a.play(&s.steps[i])
	}
	return fault.Join(lost, out.File(".mid", func(w io.WriteSeeker) error {
		_, err := w.Write(a.File(s.ticks, ticksASecond/2))
		return err
	}))
}

func (a *arranger) play(s *step) {
	if (s.struck || s.ends) && a.held[s.voice] != nil {
		a.Put(s.tick, a.held[s.voice]...)
		a.held[s.voice] = nil
	}
	if s.ends {
		return
	}
	const lowestC, usualForce = 12, 100
	channel, key, force := uint8(s.voice), uint8(lowestC+12*s.note.octave()+s.note.semitone()), uint8(usualForce)
	if a.isDrum(s.voice) {
		channel, key, force = midi.Drums, drumKeys[s.voice-bassDrum], uint8(max(fullVolume-s.attenuation, 1))
	} else {
		a.adjust(s, channel)
	}
	if s.struck && s.note&keyOff == 0 {
		a.Put(s.tick, midi.NoteOn|channel, key, force)
		a.held[s.voice] = []uint8{midi.NoteOff | channel, key, 0}
	}
}

func (a *arranger) adjust(s *step, channel uint8) {
	last := a.last[s.voice]
	a.last[s.voice] = s
	if last == nil { // parameter 0 is the reach of a bend
		a.Put(s.tick, midi.Control|channel, parameterHigh, 0)
		a.Put(s.tick, midi.Control|channel, parameterLow, 0)
		a.Put(s.tick, midi.Control|channel, dataEntry, uint8(a.reach))
	}
	if last == nil || last.instrument != s.instrument {
		a.Put(s.tick, midi.ProgramChange|channel, uint8(s.instrument&0x7F))
	}
	if last == nil || last.attenuation != s.attenuation {
		a.Put(s.tick, midi.Control|channel, channelVolume, uint8(max(fullVolume-s.attenuation, 0)))
	}
	if s.bent {
		const centre = 0x2000
		bend := centre + centre*s.bend/(a.reach*bendSteps)
		a.Put(s.tick, midi.PitchBend|channel, uint8(bend&0x7F), uint8(bend>>7))
	}
}
