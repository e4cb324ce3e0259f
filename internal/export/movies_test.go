package export

import (
	"bytes"
	"image"
	"io"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

type cardFrames struct{}

func (cardFrames) Frame(int) (image.Image, error) { return testkit.Card(1), nil }

// fileSizes is an Output that keeps only the size of each file.
type fileSizes map[string]int64

func (fileSizes) Link(suffix string) string { return suffix }

func (f fileSizes) File(suffix string, write func(io.WriteSeeker) error) error {
	return spool.Through(write, func(content *io.SectionReader) error {
		f[suffix] = content.Size()
		return nil
	})
}

func TestAnAVISaysThatItRoundsDeepSound(t *testing.T) {
	size := testkit.Card(1).Rect.Size()
	movie := &media.Movie{Width: size.X, Height: size.Y, Times: []time.Duration{0}, End: time.Second / 10}
	movie.Open = func() media.FrameReader { return cardFrames{} }
	movie.Sound = media.NewSound(8000, 1, make([]int16, 800))
	write := func(target *Target) error {
		out := fileSizes{}
		err := Job{Context: t.Context(), Out: out, Limits: fault.DefaultLimits()}.Write(target, movie)
		if out["."+target.ID] < 2*800 {
			t.Errorf("the %s is not written whole: %v", target.ID, err)
		}
		return err
	}
	if err := write(aviTarget); err != nil {
		t.Errorf("sound of 16 bits gives %v", err)
	}
	movie.Sound.Deep = &media.DeepSamples{Bits: 24, Open: func() io.Reader { return bytes.NewReader(make([]byte, 3*800)) }}
	testkit.WantError(t, write(aviTarget), fault.ErrUnsupported, "its sound of 24 bits has only 16", "--to wav")
	if err := write(wavTarget); err != nil {
		t.Errorf("the way out that it names gives %v", err)
	}
}
