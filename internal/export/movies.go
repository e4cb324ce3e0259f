package export

import (
	"io"
	"sync"

	"github.com/trowel/trowel/internal/interchange/avi"
	"github.com/trowel/trowel/internal/interchange/ffmpeg"
	"github.com/trowel/trowel/internal/interchange/mp4"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/media"
)

var wavTarget = &Target{
	ID: "wav", Title: "WAV of 16 bits, with loops and markers",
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
		return j.file(".wav", func(w io.Writer) error { return wav.Write(w, sound) })
	},
}

// HasFFmpeg decides between the two default targets of a movie.
var HasFFmpeg = sync.OnceValue(func() bool { return ffmpeg.Find() == nil })

var mp4Target = &Target{
	ID: "mp4", Title: "MP4 with H.264 and AAC (needs ffmpeg)",
	Kinds:   []media.Kind{media.KindMovie},
	Default: func(media.Media) bool { return HasFFmpeg() },
	Ready:   ffmpeg.Find,
	Write: func(j *Job, m media.Media) error {
		return j.file(".mp4", func(w io.Writer) error { return mp4.Write(j.Context, w, m.(*media.Movie)) })
	},
}

var aviTarget = &Target{
	ID: "avi", Title: "AVI, without loss",
	Kinds:   []media.Kind{media.KindMovie},
	Default: func(media.Media) bool { return !HasFFmpeg() },
	Write: func(j *Job, m media.Media) error {
		return j.Out.File(".avi", func(w io.WriteSeeker) error { return avi.Write(w, m.(*media.Movie)) })
	},
}
