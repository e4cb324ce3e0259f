package voc

import (
	"cmp"
	"io"

	"github.com/trowel/trowel/internal/codec/sbadpcm"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// read lays the blocks out in time, at the highest rate and the most channels among them.
func read(src *format.Source) (*file, *media.Sound, error) {
	f, err := readBlocks(src)
	first := f.first()
	if first.rate == 0 {
		return f, nil, cmp.Or(err, fault.Damaged("no block holds sound"))
	}
	sound := &media.Sound{Rate: first.rate, Channels: first.channels}
	for r := range f.runs {
		if r.codec != nil && (r.rate != first.rate || r.channels != first.channels) {
			src.Warn("the blocks differ in rate or channels, and are all brought to the highest")
			sound.Rate, sound.Channels = max(sound.Rate, r.rate), max(sound.Channels, r.channels)
		}
	}
	mark := func(names []string) {
		for _, name := range names {
			sound.Markers = append(sound.Markers, media.Marker{Name: name, Position: sound.Length})
		}
	}
	most := src.Limits().Playable(src.Size()) / int64(2*sound.Channels)
	for _, p := range f.passages {
		start := sound.Length
		for _, r := range p.runs {
			mark(r.markers)
			sound.Length += r.framesAt(sound.Rate)
		}
		once := sound.Length - start
		if once > (most-start)/int64(p.plays()) {
			return f, nil, fault.OverLimit("with its silences and repeats, the sound is longer than %d samples", most)
		}
		sound.Length = start + once*int64(p.plays())
		if p.repeats == forever && once > 0 {
			sound.Loops = append(sound.Loops, media.Loop{Start: start, End: sound.Length})
		}
	}
	mark(f.markers)
	total := sound.Length * int64(sound.Channels)
	rate, channels := sound.Rate, sound.Channels
	sound.Open = func() media.SampleReader {
		p := &player{rate: rate, channels: channels, passages: f.passages}
		return format.Stepped(total, p.step)
	}
	return f, sound, err
}

// plays counts an endless repeat once, because it becomes a loop.
func (p passage) plays() int {
	if p.repeats == forever {
		return 1
	}
	return p.repeats + 1
}

func (r *run) framesAt(rate int) int64 {
	return (r.frames()*int64(rate) + int64(r.rate)/2) / int64(r.rate)
}

type player struct {
	rate, channels int
	passages       []passage // yet to begin
	state          sbadpcm.State

	takes []take // of the present passage
	turn  int    // counts its runs through all its repeats
	turns int
	at    int64 // in the present run
	out   []int16
}

// A take is a decoded run.
type take struct {
	*run
	samples []int16
	length  int64 // at the player's rate
}

func (p *player) step() ([]int16, error) {
	for p.turn == p.turns {
		if len(p.passages) == 0 {
			return nil, io.EOF
		}
		p.takes = p.takes[:0]
		for _, r := range p.passages[0].runs {
			if t := (take{r, r.decode(&p.state), r.framesAt(p.rate)}); t.length > 0 {
				p.takes = append(p.takes, t)
			}
		}
		p.turn, p.turns = 0, len(p.takes)*p.passages[0].plays()
		p.passages = p.passages[1:]
	}
	t := p.takes[p.turn%len(p.takes)]
	if t.samples != nil && t.rate == p.rate && t.channels == p.channels {
		p.turn++
		return t.samples, nil
	}
	p.out = p.out[:0]
	for end := min(p.at+4096, t.length); p.at < end; p.at++ {
		for channel := range p.channels {
			p.out = append(p.out, t.between(p.at, p.rate, channel))
		}
	}
	if p.at == t.length {
		p.turn, p.at = p.turn+1, 0
	}
	return p.out, nil
}

// between interpolates a frame that is counted at a higher rate.
func (t take) between(frame int64, rate, channel int) int16 {
	if t.samples == nil {
		return 0
	}
	last := len(t.samples)/t.channels - 1
	sample := func(n int) int64 { return int64(t.samples[min(n, last)*t.channels+channel%t.channels]) }
	n, part := int(frame*int64(t.rate)/int64(rate)), frame*int64(t.rate)%int64(rate)
	return int16(sample(n) + (sample(n+1)-sample(n))*part/int64(rate))
}
