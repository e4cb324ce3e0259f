// Package midi writes Standard MIDI Files of one track.
package midi

import "github.com/trowel/trowel/internal/binio"

// The kinds of event. A channel's number is added to all but Meta.
const (
	NoteOff       = 0x80
	NoteOn        = 0x90
	Control       = 0xB0
	ProgramChange = 0xC0
	PitchBend     = 0xE0
	Meta          = 0xFF
)

const (
	metaText  = 0x01
	metaEnd   = 0x2F
	metaTempo = 0x51
)

// Drums is the channel on which General MIDI plays drums.
const Drums = 9

// A Track gathers events, whose ticks must not fall.
type Track struct {
	events *binio.Writer
	tick   int64
}

// NewTrack starts a track in which a quarter note lasts so many microseconds.
func NewTrack(tempo int64) *Track {
	t := &Track{events: binio.NewWriter(binio.BigEndian)}
	t.PutBody(0, []byte{byte(tempo >> 16), byte(tempo >> 8), byte(tempo)}, Meta, metaTempo)
	return t
}

// Put adds an event, from its status on.
func (t *Track) Put(tick int64, event ...uint8) {
	const longestDelay = 1<<28 - 1
	for tick-t.tick > longestDelay {
		t.PutBody(t.tick+longestDelay, nil, Meta, metaText)
	}
	t.number(tick - t.tick)
	t.tick = tick
	t.events.U8(event...)
}

// PutBody adds a meta or system event, which states the length of its body.
func (t *Track) PutBody(tick int64, body []byte, head ...uint8) {
	t.Put(tick, head...)
	t.number(int64(len(body)))
	t.events.Bytes(body)
}

func (t *Track) number(n int64) {
	for shift := 21; shift > 0; shift -= 7 {
		if n>>shift != 0 {
			t.events.U8(uint8(n>>shift) | 0x80)
		}
	}
	t.events.U8(uint8(n & 0x7F))
}

// File ends the track at a tick, and returns it as a file in which a quarter note has division ticks.
func (t *Track) File(end, division int64) []byte {
	t.PutBody(end, nil, Meta, metaEnd)
	file := binio.NewWriter(binio.BigEndian)
	file.Chunk("MThd", func() { file.U16(0, 1, uint16(division)) })
	file.String("MTrk")
	file.U32(uint32(t.events.Len()))
	file.Bytes(t.events.Data())
	return file.Data()
}
