package export

import (
	"image"
	"slices"
	"time"

	"github.com/trowel/trowel/media"
)

// A reelFrame gives a frame of an animation, on a canvas that all share, and how long it shows.
type reelFrame = func(n int) (image.Image, time.Duration, error)

// slideTime is how long each of a set of pictures shows.
const slideTime = time.Second

func (j *Job) reel(m media.Media) (count int, frame reelFrame, err error) {
	if model, ok := m.(*media.Model); ok {
		return j.turntable(model)
	}
	if movie, ok := m.(*media.Movie); ok {
		frames := movie.Open()
		return len(movie.Times), func(n int) (image.Image, time.Duration, error) {
			end := movie.End
			if n+1 < len(movie.Times) {
				end = movie.Times[n+1]
			}
			img, err := frames.Frame(n)
			return img, end - movie.Times[n], err
		}, nil
	}
	picture := m.(*media.Picture)
	shown := slices.DeleteFunc(slices.Clone(picture.Frames), func(f media.Frame) bool { return f.Duration == 0 })
	if len(shown) == 0 {
		shown = slices.Clone(picture.Frames)
		for n := 0; n < len(shown) && len(shown) > 1; n++ {
			shown[n].Duration = slideTime
		}
	}
	bounds := (&media.Picture{Frames: shown}).Bounds()
	if err := j.checkCanvas(bounds.Size(), len(shown)); err != nil {
		return 0, nil, err
	}
	gaps := slices.ContainsFunc(shown, func(f media.Frame) bool { return f.Image.Bounds().Size() != bounds.Size() })
	canvas := newCanvas(bounds.Size(), shown, gaps)
	return len(shown), func(n int) (image.Image, time.Duration, error) {
		canvas.clear()
		canvas.put(shown[n].Image, shown[n].Offset.Sub(bounds.Min))
		return canvas.Image, shown[n].Duration, j.Context.Err()
	}, nil
}
