package format

import (
	"errors"
	"io"

	"github.com/trowel/trowel/media"
)

// A SampleStep decodes the next run of samples, which stays valid until the next call, and gives
// io.EOF after the last. An error together with samples says that they stand in for damaged ones.
type SampleStep func() ([]int16, error)

// Stepped makes a media.SampleReader that gives exactly total samples: it cuts
// what step gives beyond them, and makes up with silence for what it does not.
func Stepped(total int64, step SampleStep) media.SampleReader {
	return &stepper{left: total, step: step}
}

type stepper struct {
	left    int64
	step    SampleStep
	pending []int16
	ended   bool
}

func (s *stepper) ReadSamples(dst []int16) (n int, err error) {
	if s.left == 0 {
		return 0, io.EOF
	}
	dst = dst[:min(int64(len(dst)), s.left)]
	for len(s.pending) == 0 && !s.ended {
		s.pending, err = s.step()
		if errors.Is(err, io.EOF) {
			s.ended, err = true, nil
		} else if err != nil && len(s.pending) == 0 {
			return 0, err
		}
	}
	if len(s.pending) == 0 {
		clear(dst)
		n = len(dst)
	} else {
		n = copy(dst, s.pending)
		s.pending = s.pending[n:]
	}
	s.left -= int64(n)
	return n, err
}
