package media

import (
	"image"
	"sort"
	"time"
)

// A Movie is frames that are decoded on demand, and perhaps a sound track.
type Movie struct {
	Width, Height int
	// Times holds when each frame appears, in rising order. There is at least one.
	Times []time.Duration
	// End is when the last frame stops showing. The sound may end sooner or later.
	End time.Duration
	// Open returns an independent reader of the frames.
	Open func() FrameReader
	// Stored gives the frames still compressed. It is nil unless AVI can hold them so.
	Stored *StoredVideo

	Sound      *Sound        // nil in a silent movie
	SoundStart time.Duration // when the sound begins, on the clock of Times
}

// A FrameReader decodes a movie's frames in any order, and fastest in rising order.
type FrameReader interface {
	// Frame returns frame n, counted from 0, which stays valid until the next call and must not be changed.
	// An error together with an image says that the frame is damaged and the one before it stands in.
	Frame(n int) (image.Image, error)
}

// StoredVideo is a movie's frames in their own codec.
type StoredVideo struct {
	FourCC string // the codec's name in AVI
	// Packet returns the nth frame as AVI stores it, and whether decoding can start there.
	Packet func(n int) (data []byte, key bool, err error)
	// Order, if not nil, holds the number of the frame in each packet, for a codec that stores some frames early.
	Order []int
}

// Kind returns KindMovie.
func (*Movie) Kind() Kind { return KindMovie }

// Duration returns when the longer of picture and sound ends.
func (m *Movie) Duration() time.Duration {
	if m.Sound == nil {
		return m.End
	}
	return max(m.End, m.SoundStart+m.Sound.Duration())
}

// FrameAt returns the number of the frame that shows at time t: the first before the start, and the last after the end.
func (m *Movie) FrameAt(t time.Duration) int {
	return max(sort.Search(len(m.Times), func(n int) bool { return m.Times[n] > t })-1, 0)
}
