package cmf

import (
	"io"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/midi"
)

func writeMIDI(src *format.Source, out format.Output) error {
	s, lost := readSong(src)
	if s == nil {
		return lost
	}
	division, tempo := s.timing()
	t := track{midi.NewTrack(tempo)}
	for _, key := range textKeys {
		e := event{status: meta, first: metaText, body: []byte(s.texts[key])}
		if key == "title" {
			e.first = metaTitle
		}
		if len(e.body) > 0 {
			t.put(e)
		}
	}
	s.arrange(t.put, src.Warn)
	return fault.Join(lost, out.File(".mid", func(w io.WriteSeeker) error {
		_, err := w.Write(t.File(s.ticks, division))
		return err
	}))
}

// timing returns the ticks and the microseconds of a quarter note. The driver never
// reads the former, so where MIDI cannot hold it a quarter becomes half a second.
func (s *song) timing() (division, tempo int64) {
	division, perSecond := int64(s.ticksAQuarter), int64(s.ticksASecond)
	if division == 0 || division > 0x7FFF || division > 16*perSecond {
		division = max(perSecond/2, 1)
	}
	return division, (1_000_000*division + perSecond/2) / perSecond
}

// arrange gives the events as a General MIDI player needs them.
func (s *song) arrange(put func(event), warn func(string, ...any)) {
	melodic := s.melodicChannels()
	moved := midi.Drums // where that channel's melody goes
	if melodic[midi.Drums] {
		moved = slices.Index(melodic[:], false)
		if moved < 0 {
			moved = midi.Drums
			warn("all sixteen channels play melody, so a General MIDI player takes the tenth for drums")
		}
	}
	var rhythm bool
	var programs [channelCount]uint8
	for _, e := range s.events {
		c := e.channel()
		switch {
		case e.status >= systemExclusive:
			// The driver ignores a change of tempo, and a MIDI file cannot hold the other system messages.
			if e.status == meta && e.first != metaTempo || e.status == systemExclusive || e.status == systemEscape {
				put(e)
			}
		case e.controls(setMarker):
			put(event{tick: e.tick, status: meta, first: metaMarker, body: []byte(e.markerName())})
		case e.controls(setRhythm):
			rhythm = e.second != 0
			for c, program := range programs {
				if program != 0 {
					put(event{tick: e.tick, status: programChange | uint8(c)})
				}
			}
			clear(programs[:])
		case rhythm && c >= firstDrumChannel:
			if e.kind() == noteOn || e.kind() == noteOff {
				e.status, e.first = e.kind()|midi.Drums, drums[c-firstDrumChannel].midiKey
				put(e)
			}
		case melodic[c]:
			if c == midi.Drums {
				c = moved
			}
			if e.kind() == programChange {
				programs[c] = e.first
			}
			e = e.tuningAsBend()
			e.status = e.kind() | uint8(c)
			put(e)
		}
	}
}

func (s *song) melodicChannels() (melodic [channelCount]bool) {
	rhythm := false
	for _, e := range s.events {
		if e.controls(setRhythm) {
			rhythm = e.second != 0
		} else if e.startsNote() && (!rhythm || e.channel() < firstDrumChannel) {
			melodic[e.channel()] = true
		}
	}
	return melodic
}

// tuningAsBend assumes General MIDI's range of two semitones each way.
func (e event) tuningAsBend() event {
	bend := 32 * int(e.second)
	if e.controls(tuneDown) {
		bend = -bend
	} else if !e.controls(tuneUp) {
		return e
	}
	bend += 0x2000
	return event{tick: e.tick, status: pitchBend, first: uint8(bend & 0x7F), second: uint8(bend >> 7)}
}

type track struct{ *midi.Track }

func (t track) put(e event) {
	switch {
	case e.status < systemExclusive:
		t.Put(e.tick, []uint8{e.status, e.first, e.second}[:1+dataBytes(e.status)]...)
	case e.status == meta:
		t.PutBody(e.tick, e.body, meta, e.first&0x7F)
	default:
		t.PutBody(e.tick, e.body, e.status)
	}
}
