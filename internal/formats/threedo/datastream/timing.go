package datastream

import (
	"math"
	"time"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const (
	// nominalTicks is the rate of the console's audio timer, which stamps every chunk.
	nominalTicks = 44100.0 / 184
	usualGap     = 16                    // 15 frames a second
	longestGap   = 10 * 60 * 44100 / 184 // ten minutes
)

// A pictureTrack and a soundTrack give nothing and no error if they hold only a header.
type (
	pictureTrack interface {
		picture(*format.Source) (*timedPicture, error)
	}
	soundTrack interface {
		sound(*format.Source) (*timedSound, error)
	}
)

// A timedPicture is a movie whose times are still in ticks.
type timedPicture struct {
	*media.Movie
	channel int
	ticks   []int64
}

type timedSound struct {
	*media.Sound
	channel      int
	start        int64
	ticksASecond float64
}

// tickRate returns the pace at which a sound's stamps advance. On the console the sound sets the clock,
// and the tools stamp it a little fast or slow. A short track or a large difference says nothing of that.
func tickRate(ticks int64, seconds float64) float64 {
	if measured := float64(ticks) / seconds; seconds > 20 && math.Abs(measured/nominalTicks-1) < 0.005 {
		return measured
	}
	return nominalTicks
}

// with returns the movie with a sound track, which may be nil, and with the earlier of the two starting at 0.
func (p *timedPicture) with(sound *timedSound, src *format.Source) *media.Movie {
	movie := *p.Movie
	ticks := rising(p.ticks, src)
	origin, pace := ticks[0], nominalTicks
	seconds := func(tick int64) time.Duration {
		return time.Duration(float64(tick-origin) / pace * float64(time.Second))
	}
	if sound != nil {
		start := sound.start
		if apart := max(start-origin, origin-start); apart <= 1 || apart > longestGap { // tools count from 0 or from 1
			start = origin
		}
		origin, pace = min(origin, start), sound.ticksASecond
		movie.Sound, movie.SoundStart = sound.Sound, seconds(start)
	}
	movie.Times = make([]time.Duration, len(p.ticks))
	for n := range movie.Times {
		movie.Times[n] = seconds(ticks[n])
	}
	movie.End = seconds(ticks[len(p.ticks)])
	return &movie
}

// rising returns the frames' ticks, and one more for the end. Where stamps start
// over, as in movies joined end to end, or make no sense, the pace so far goes on.
func rising(stamps []int64, src *format.Source) []int64 {
	ticks := append(make([]int64, 0, len(stamps)+1), stamps[0])
	gap, shift := int64(usualGap), int64(0)
	for n := 1; n < len(stamps); n++ {
		step := stamps[n] + shift - ticks[n-1]
		lone := n+1 < len(stamps) && stamps[n] > stamps[n+1] && stamps[n+1] > stamps[n-1]
		switch {
		case step > 0 && step <= longestGap && !lone:
			gap = step
		case step == 0 && n+1 < len(stamps) && stamps[n+1] > stamps[n]+1:
			step = 1
		default:
			src.Warn("some time stamps are out of order, so those frames keep the pace of the ones before")
			if step = gap; !lone {
				shift = ticks[n-1] + step - stamps[n]
			}
		}
		ticks = append(ticks, ticks[n-1]+step)
	}
	return append(ticks, ticks[len(ticks)-1]+gap)
}
