// Package cadence fits a movie's frames to the constant rate that AVI and video encoders need.
package cadence

import (
	"math"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// Scale is the denominator of every rate.
const Scale = 100_000

const maxSlots = 1 << 24

// A Grid is a row of equal slots in time.
type Grid struct {
	Rate int // slots in Scale seconds
	// Slots holds the slot in which each frame appears, and last the number of slots.
	Slots []int
}

// Fit takes the movie's own mean rate if no frame is then far off, and otherwise a finer one.
func Fit(movie *media.Movie) (Grid, error) {
	const tolerance = 9 * time.Millisecond
	mean := float64(len(movie.Times)) / max(movie.End-movie.Times[0], time.Millisecond).Seconds()
	var grid Grid
	for _, rate := range []float64{min(max(mean, 0.1), 1000), 30, 60, 120, max(mean, 240)} {
		var worst time.Duration
		grid, worst = gridAt(movie, min(rate, 1000))
		if worst <= tolerance {
			break
		}
	}
	if grid.Count() > maxSlots {
		return Grid{}, fault.Unsupported("a movie of %v is too long for a file of constant frame rate", movie.End.Round(time.Second))
	}
	return grid, nil
}

func gridAt(movie *media.Movie, rate float64) (grid Grid, worst time.Duration) {
	grid.Rate = int(math.Round(rate * Scale))
	// A first frame just off its slot, as after sound that starts a little sooner, need not cost an even rate.
	const unnoticed = 21 * time.Millisecond
	early := movie.Times[0] - grid.Time(int(math.Round(movie.Times[0].Seconds()*rate)))
	if early.Abs() > unnoticed {
		early = 0
	}
	last := -1
	for n := range len(movie.Times) + 1 {
		t := movie.End
		if n < len(movie.Times) {
			t = movie.Times[n]
		}
		t -= early
		last = max(int(math.Round(t.Seconds()*float64(grid.Rate)/Scale)), last+1)
		grid.Slots, worst = append(grid.Slots, last), max(worst, (grid.Time(last)-t).Abs())
	}
	grid.Slots[0] = 0 // the first frame also covers any wait before it
	return grid, worst
}

// Count returns the number of slots.
func (g Grid) Count() int { return g.Slots[len(g.Slots)-1] }

// Time returns when a slot starts.
func (g Grid) Time(slot int) time.Duration {
	return time.Duration(float64(slot) * Scale / float64(g.Rate) * float64(time.Second))
}

// Sound returns the movie's sound with silence before its start, or nil if there is none.
func Sound(movie *media.Movie) *media.Sound {
	sound := movie.Sound
	if sound == nil {
		return nil
	}
	wait := int64(math.Round(movie.SoundStart.Seconds() * float64(sound.Rate)))
	return &media.Sound{Rate: sound.Rate, Channels: sound.Channels, Length: wait + sound.Length, Open: func() media.SampleReader {
		return &delayed{wait * int64(sound.Channels), sound.Open()}
	}}
}

type delayed struct {
	silence int64
	rest    media.SampleReader
}

func (d *delayed) ReadSamples(dst []int16) (int, error) {
	if d.silence == 0 {
		return d.rest.ReadSamples(dst)
	}
	dst = dst[:min(int64(len(dst)), d.silence)]
	clear(dst)
	d.silence -= int64(len(dst))
	return len(dst), nil
}
