package export

import (
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/interchange/gif"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/media"
)

var pngTarget = &Target{
	ID: "png", Title: "PNG, a file for each frame at its stored size; a picture of a model",
	Kinds:   []media.Kind{media.KindImage, media.KindMovie, media.KindModel},
	Options: portraitOptions,
	Default: func(m media.Media) bool { return m.Kind() == media.KindImage && !isAnimation(m) },
	Write:   writePNGs,
}

var apngTarget = &Target{
	ID: "apng", Title: "Animated PNG; a model on a turntable",
	Kinds:   []media.Kind{media.KindImage, media.KindModel},
	Options: turntableOptions,
	Default: isAnimation,
	Write: func(j *Job, m media.Media) error {
		return j.animation(m, ".apng", png.WriteAnimation)
	},
}

var gifTarget = &Target{
	ID: "gif", Title: "GIF, with at most 256 colours a frame",
	Kinds:   []media.Kind{media.KindImage, media.KindMovie, media.KindModel},
	Options: turntableOptions,
	Write:   func(j *Job, m media.Media) error { return j.animation(m, ".gif", j.writeGIF) },
}

func (j *Job) writeGIF(w io.Writer, count int, frame reelFrame) error {
	dropped, err := gif.Write(w, count, frame)
	if dropped > 0 && j.Warn != nil {
		j.Warn("GIF shows at most 50 frames a second, so %d of %d are left out to keep the length; apng and png hold all", dropped, count)
	}
	return err
}

// isAnimation tells one from a still, and from a set of pictures, whose frames have no duration.
func isAnimation(m media.Media) bool {
	picture, ok := m.(*media.Picture)
	return ok && len(picture.Frames) > 1 && slices.ContainsFunc(picture.Frames, func(f media.Frame) bool { return f.Duration > 0 })
}

func writePNGs(j *Job, m media.Media) error {
	var count int
	var frame func(int) (image.Image, error)
	switch m := m.(type) {
	case *media.Model:
		count, frame = 1, func(int) (image.Image, error) { return j.portrait(m, sizeOption) }
	case *media.Movie:
		count, frame = len(m.Times), m.Open().Frame
	case *media.Picture:
		count, frame = len(m.Frames), func(n int) (image.Image, error) { return m.Frames[n].Image, nil }
	}
	digits := max(len(strconv.Itoa(count-1)), 4)
	for n := range count {
		suffix := fmt.Sprintf("/%0*d.png", digits, n)
		if count == 1 && m.Kind() != media.KindMovie {
			suffix = ".png"
		}
		img, err := frame(n)
		if err == nil {
			err = j.file(suffix, func(w io.Writer) error { return png.Write(w, img) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) animation(m media.Media, suffix string, write func(io.Writer, int, reelFrame) error) error {
	count, frame, err := j.reel(m)
	if err != nil {
		return err
	}
	return j.file(suffix, func(w io.Writer) error { return write(w, count, frame) })
}
