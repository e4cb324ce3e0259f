// Package fm plays songs on the OPL2 chip, for the formats that each bring their own driver.
package fm

import (
	"io"

	"github.com/trowel/trowel/internal/codec/opl2"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// CheckLength refuses a song that lasts longer than its file's size allows.
func CheckLength(src *format.Source, sound *media.Sound) error {
	if most := src.Limits().Playable(src.Size()) / 2; sound.Length > most {
		return fault.OverLimit("the song lasts %d seconds, and the limit is %d", sound.Length/opl2.Rate, most/opl2.Rate)
	}
	return nil
}

// A Performance is one playing of a song's events.
type Performance[Event any] struct {
	Chip   *opl2.Chip
	Length int64 // in samples
	Events []Event
	// SampleAt tells when an event is due, and Play has the driver carry it out on the Chip.
	SampleAt func(Event) int64
	Play     func(Event)
	// Shape, if not nil, changes samples that start so many before the end.
	Shape func(samples []int16, left int64)
}

// Reader renders the chip from each event to the next.
func (p Performance[Event]) Reader() media.SampleReader {
	events := p.Events
	buffer, now := make([]int16, 4096), int64(0)
	return format.Stepped(p.Length, func() ([]int16, error) {
		for ; len(events) > 0 && p.SampleAt(events[0]) <= now; events = events[1:] {
			p.Play(events[0])
		}
		until := p.Length
		if len(events) > 0 {
			until = p.SampleAt(events[0])
		}
		if until <= now {
			return nil, io.EOF
		}
		samples := buffer[:min(int64(len(buffer)), until-now)]
		p.Chip.Render(samples)
		if p.Shape != nil {
			p.Shape(samples, p.Length-now)
		}
		now += int64(len(samples))
		return samples, nil
	})
}
