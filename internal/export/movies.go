package export

import (
	"io"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/avi"
	"github.com/trowel/trowel/internal/interchange/ffmpeg"
	"github.com/trowel/trowel/internal/interchange/mp4"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/media"
)

var wavTarget = &Target{
	ID: "wav", Title: "WAV, with loops and markers",
	Kinds:   []media.Kind{media.KindSound, media.KindMovie},
	Default: func(m media.Media) bool { return m.Kind() == media.KindSound },
	Write: func(j *Job, m media.Media) error {
		sound, _ := m.(*media.Sound)
		if movie, ok := m.(*media.Movie); ok {
			sound = movie.Sound
		}
		if sound == nil {
			return nil
		}
		return j.file(".wav", func(w io.Writer) error { return wav.WriteExact(w, sound) })
	},
}

// mp4Ready decides between the two default targets of a movie. It runs ffmpeg, so only a movie asks.
var mp4Ready = sync.OnceValue(mp4.Ready)

// IsOtherMovieDefault reports whether a target is a movie's default only with another ffmpeg than this machine has.
func IsOtherMovieDefault(id string) bool {
	return id == mp4Target.ID && mp4Ready() != nil || id == aviTarget.ID && mp4Ready() == nil
}

// ExplainMovieDefault warns where there is an ffmpeg, and movies become AVI all the same.
func ExplainMovieDefault(warn func(string, ...any)) {
	if ffmpeg.Find() == nil && mp4Ready() != nil {
		warn("it is written as AVI, as %v", mp4Ready())
	}
}

var mp4Target = &Target{
	ID: "mp4", Title: "MP4 with H.264 and AAC (needs ffmpeg)",
	Kinds:   []media.Kind{media.KindMovie},
	Default: func(media.Media) bool { return mp4Ready() == nil },
	Ready:   mp4Ready,
	Write: func(j *Job, m media.Media) error {
		return j.file(".mp4", func(w io.Writer) error { return mp4.Write(j.Context, w, m.(*media.Movie)) })
	},
}

var aviTarget = &Target{
	ID: "avi", Title: "AVI, without loss",
	Kinds:   []media.Kind{media.KindMovie},
	Default: func(media.Media) bool { return mp4Ready() != nil },
	Write: func(j *Job, m media.Media) error {
		if sound := m.(*media.Movie).Sound; sound != nil && sound.Deep != nil {
			j.damage.Add(fault.Unsupported("its sound of %d bits has only 16 in an AVI; --to wav keeps all", sound.Deep.Bits))
		}
		return j.Out.File(".avi", func(w io.WriteSeeker) error { return avi.Write(w, m.(*media.Movie)) })
	},
}
