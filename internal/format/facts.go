package format

import (
	"math"

	"github.com/trowel/trowel/media"
)

// Rounded keeps a fact such as a duration or a rate to three decimals.
func Rounded(v float64) float64 { return math.Round(v*1000) / 1000 }

// StillFacts returns the facts of a picture of one frame.
func StillFacts(width, height int) Facts { return Facts{"width": width, "height": height, "frames": 1} }

// AddSound adds the facts of a sound, and returns f.
func (f Facts) AddSound(sound *media.Sound) Facts {
	f["rate"] = sound.Rate
	f["channels"] = sound.Channels
	f["samples"] = sound.Length
	f["seconds"] = Rounded(sound.Duration().Seconds())
	if len(sound.Loops) > 0 {
		f["loops"] = len(sound.Loops)
	}
	return f
}

// AddMovie adds the facts of a movie and its sound, and returns f.
func (f Facts) AddMovie(movie *media.Movie) Facts {
	if movie.Sound != nil {
		f.AddSound(movie.Sound)
	}
	f["width"], f["height"] = movie.Width, movie.Height
	f["frames"] = len(movie.Times)
	f["seconds"] = Rounded(movie.Duration().Seconds())
	if shown := movie.End - movie.Times[0]; shown > 0 {
		f["fps"] = Rounded(float64(len(movie.Times)) / shown.Seconds())
	}
	return f
}
