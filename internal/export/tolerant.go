package export

import (
	"cmp"
	"errors"
	"image"
	"io"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// tolerant returns media whose readers note damage in the job instead of failing, and
// stop when it is cancelled. So the writers of PNG, WAV and the rest need to know of neither.
func (j *Job) tolerant(m media.Media) media.Media {
	switch m := m.(type) {
	case *media.Sound:
		return j.tolerantSound(m)
	case *media.Movie:
		movie := *m
		movie.Open = func() media.FrameReader { return &tolerantFrames{j, m.Open(), len(m.Times)} }
		if m.Sound != nil {
			movie.Sound = j.tolerantSound(m.Sound)
		}
		if m.Stored != nil {
			movie.Stored = j.checkedPackets(m)
		}
		return &movie
	}
	return m
}

func (j *Job) tolerantSound(s *media.Sound) *media.Sound {
	sound := *s
	sound.Open = func() media.SampleReader { return &tolerantSamples{j, s.Open()} }
	if s.Deep != nil {
		deep := *s.Deep
		deep.Open = func() io.Reader { return &tolerantBytes{job: j, reader: s.Deep.Open()} }
		sound.Deep = &deep
	}
	return &sound
}

// tolerantBytes gives silence from the first damage on.
type tolerantBytes struct {
	job     *Job
	reader  io.Reader
	damaged bool
}

func (t *tolerantBytes) Read(p []byte) (int, error) {
	if t.damaged {
		clear(p)
		return len(p), t.job.Context.Err()
	}
	n, err := t.reader.Read(p)
	if errors.Is(err, fault.ErrDamaged) {
		t.damaged = true
		t.job.damage.Add(err)
		err = nil
	}
	return n, cmp.Or(err, t.job.Context.Err())
}

type tolerantSamples struct {
	job    *Job
	reader media.SampleReader
}

func (t *tolerantSamples) ReadSamples(dst []int16) (int, error) {
	n, err := t.reader.ReadSamples(dst)
	if n == 0 {
		return 0, err
	}
	if !errors.Is(err, io.EOF) {
		t.job.damage.Add(err)
	}
	return n, t.job.Context.Err()
}

type tolerantFrames struct {
	job    *Job
	reader media.FrameReader
	count  int
}

func (t *tolerantFrames) Frame(n int) (image.Image, error) {
	img, _, err := t.read(n)
	return img, err
}

func (t *tolerantFrames) read(n int) (img image.Image, damaged bool, err error) {
	if img, err = t.reader.Frame(n); img == nil {
		return nil, false, err
	}
	t.job.damage.Add(err)
	if t.job.Progress != nil {
		t.job.Progress(float64(n) / float64(t.count))
	}
	return img, err != nil, t.job.Context.Err()
}

// checkedPackets decodes each frame that is copied, since damage would otherwise pass unseen.
// A damaged frame becomes an empty one, which holds the picture.
func (j *Job) checkedPackets(m *media.Movie) *media.StoredVideo {
	frames := &tolerantFrames{j, m.Open(), len(m.Times)}
	stored := *m.Stored
	stored.Packet = func(n int) ([]byte, bool, error) {
		frame := n
		if stored.Order != nil {
			frame = stored.Order[n]
		}
		if _, damaged, err := frames.read(frame); damaged || err != nil {
			return nil, false, err
		}
		data, key, err := m.Stored.Packet(n)
		if errors.Is(err, fault.ErrDamaged) {
			j.damage.Add(err)
			return nil, false, nil
		}
		return data, key, err
	}
	return &stored
}
