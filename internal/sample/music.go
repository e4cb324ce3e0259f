package sample

import (
	"math"

	"github.com/trowel/trowel/media"
)

const rate = 22050

// A track is samples from -1 to 1. What rings past its end goes on at its start, so that it loops.
type track []float64

func newTrack(seconds float64) track { return make(track, int(seconds*rate)) }

// pluck adds a MIDI note that dies away in about ring seconds.
func (t track) pluck(at float64, note int, loudness, ring float64) {
	turn := 2 * math.Pi * 440 * math.Exp2(float64(note-69)/12)
	for i := range int(ring * rate) {
		s := float64(i) / rate
		fade := math.Exp(-6 * s / ring)
		t[(int(at*rate)+i)%len(t)] += loudness * unit(s*400) * fade * math.Sin(turn*s+1.4*fade*math.Sin(2*turn*s))
	}
}

func (t track) sound() *media.Sound {
	samples := make([]int16, len(t))
	for i, level := range t {
		samples[i] = int16(math.Tanh(level) * 30000)
	}
	return media.NewSound(rate, 1, samples)
}

func theme() *media.Sound {
	const beat = 0.25
	melody := []int{74, 0, 75, 78, 79, 0, 78, 75, 74, 0, 72, 75, 74, 0, 0, 0, 81, 0, 82, 81, 79, 78, 79, 0, 78, 75, 72, 75, 74, 0, 0, 0}
	t := newTrack(beat * float64(len(melody)))
	for n, note := range melody {
		if note != 0 {
			t.pluck(beat*float64(n), note, 0.35, 1.4)
		}
		t.pluck(beat*float64(n), []int{50, 48, 55, 50}[n/8]+[]int{0, 7, 12, 7}[n%4], 0.2, 0.8)
	}
	sound := t.sound()
	sound.Loops = []media.Loop{{End: sound.Length}}
	return sound
}

func chime() *media.Sound {
	t := newTrack(0.8)
	t.pluck(0, 83, 0.5, 0.3)
	t.pluck(0.08, 88, 0.6, 0.7)
	return t.sound()
}
