package datastream

import (
	"math"
	"time"
)

const (
	// ticksASecond is the rate of the console's audio timer, which stamps every chunk.
	ticksASecond = 44100.0 / 184
	usualGap     = 16 * 184 * time.Second / 44100 // 15 frames a second
)

func tickTime(ticks int64) time.Duration {
	return time.Duration(float64(ticks) / ticksASecond * float64(time.Second))
}

// clockPace compares the advance of a sound's stamps with its true length. On the console the sound sets the
// clock, and the tools stamp it a little fast or slow. A short track or a large difference says nothing of that.
func clockPace(stamped time.Duration, seconds float64) float64 {
	if pace := stamped.Seconds() / seconds; seconds > 20 && math.Abs(pace-1) < 0.005 {
		return pace
	}
	return 1
}
