package video

import (
	"time"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// LongestGap is the most that time stamps are believed to lie apart.
const LongestGap = 10 * time.Minute

// tick is a little over one step of the console's clock.
const tick = 4200 * time.Microsecond

// SetTimes gives a movie its frames' time stamps, and an end that repeats the last gap, or else the usual one.
// Where stamps start over, as in movies joined end to end, or make no sense, the pace so far goes on.
func SetTimes(src *format.Source, movie *media.Movie, stamps []time.Duration, gap time.Duration) {
	times := append(make([]time.Duration, 0, len(stamps)), stamps[0])
	var shift time.Duration
	for n := 1; n < len(stamps); n++ {
		step := stamps[n] + shift - times[n-1]
		// A lone bad stamp must not shift those after it, which would part picture and sound.
		lone := n+1 < len(stamps) && stamps[n+1] > stamps[n-1] && (stamps[n] > stamps[n+1] || stamps[n] < stamps[n-1])
		switch {
		case step > 0 && step <= LongestGap && !lone:
			gap = step
		case step == 0 && n+1 < len(stamps) && stamps[n+1] > stamps[n]+tick:
			step = tick
		default:
			src.Warn("some time stamps are out of order, so those frames keep the pace of the ones before")
			step = gap
			if !lone {
				shift = times[n-1] + step - stamps[n]
			} else if room := stamps[n+1] + shift - times[n-1]; room > 1 {
				step = min(gap, room/2)
			}
		}
		times = append(times, times[n-1]+step)
	}
	movie.Times, movie.End = times, times[len(times)-1]+gap
}
