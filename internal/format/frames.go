package format

import (
	"errors"
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// A FrameStep decodes frame n on top of frame n-1, or afresh if n is a key frame.
// On an error it returns the picture as it was before.
type FrameStep func(n int) (image.Image, error)

// Seekable makes a media.FrameReader of a codec that can only go forwards.
// start returns a decoder in its first state; isKey tells where one may begin, besides frame 0.
func Seekable(count int, isKey func(n int) bool, start func() FrameStep) media.FrameReader {
	return &seeker{count: count, isKey: isKey, start: start}
}

type seeker struct {
	count int
	isKey func(int) bool
	start func() FrameStep

	step    FrameStep
	next    int
	picture image.Image
	err     error
}

func (s *seeker) Frame(n int) (image.Image, error) {
	if n < 0 || n >= s.count {
		return nil, fmt.Errorf("no frame %d in a movie of %d", n, s.count)
	}
	if s.step == nil || (n != s.next && n != s.next-1) {
		key := n
		for key > 0 && !s.isKey(key) {
			key--
		}
		if s.step == nil || n < s.next || key > s.next {
			s.step, s.next = s.start(), key
		}
	}
	for ; s.next <= n; s.next++ {
		s.picture, s.err = s.step(s.next)
	}
	if s.err == nil {
		return s.picture, nil
	}
	if errors.Is(s.err, fault.ErrDamaged) {
		return s.picture, fmt.Errorf("frame %d: %w", n, s.err)
	}
	return nil, fmt.Errorf("frame %d: %w", n, s.err)
}
