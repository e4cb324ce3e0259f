package duck

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/truemotion"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const rate = 22050

type movie struct {
	header
	data    *format.Source
	records []record
	table   *truemotion.Table // nil if only the sound can be played
}

// open gathers the four files. The sound needs only the .duk.
func open(src *format.Source) (*movie, error) {
	data, err := piece(src, dataFile, "the frames")
	if err != nil {
		return nil, err
	}
	m := &movie{data: data}
	index, lost := piece(src, indexFile, "the list of frames")
	if lost == nil {
		m.records, lost = indexedRecords(data, index)
	} else {
		m.records = searchRecords(data, 0, data.Limits().Members)
	}
	good := slices.IndexFunc(m.records, func(rec record) bool { return rec.soundErr == nil })
	if good < 0 && !slices.ContainsFunc(m.records, func(rec record) bool { return rec.videoErr == nil }) {
		return nil, fault.Join(lost, fault.Damaged("no frame of %s is whole", data.Name()))
	}
	// Silence of the usual length stands in for damaged sound, so the rest stays in step.
	samples := usualSamples
	if good >= 0 {
		samples = m.records[good].samples
	}
	for i := range m.records {
		samples = cmp.Or(m.records[i].samples, samples)
		m.records[i].samples = samples
	}
	return m, fault.Join(lost, m.readTables(src))
}

func (m *movie) readTables(src *format.Source) error {
	head, noHead := piece(src, headerFile, "the picture's size")
	codes, noCodes := piece(src, tableFile, "the picture's codes")
	err := fault.Join(noHead, noCodes)
	if err != nil {
		return err
	}
	m.header, err = readHeader(head)
	largest := slices.MaxFunc(m.records, func(a, b record) int { return a.videoSize - b.videoSize }).videoSize
	if err == nil && m.width*m.height > largest*truemotion.MaxPixelsPerByte {
		err = fault.Damaged("no frame is large enough for a picture of %d x %d", m.width, m.height)
	}
	if err = cmp.Or(err, m.data.PixelBudget().Take(m.width, m.height)); err != nil {
		return fmt.Errorf("%s: %w", head.Name(), err)
	}
	if m.table, err = truemotion.ParseTable(codes.Head()); err != nil {
		return fmt.Errorf("%s: %w", codes.Name(), err)
	}
	return nil
}

// media paces the frames by their sound.
func (m *movie) media() *media.Movie {
	result := &media.Movie{Width: m.width, Height: m.height, Sound: m.sound(), Open: func() media.FrameReader {
		return &frames{movie: m, decoder: truemotion.NewDecoder(m.width, m.height, m.deltas, m.table), shown: -1}
	}}
	var samples float64
	for _, rec := range m.records {
		result.Times = append(result.Times, result.End)
		samples += float64(rec.samples)
		result.End = time.Duration(samples / rate * float64(time.Second))
	}
	return result
}

type frames struct {
	*movie
	decoder *truemotion.Decoder
	packet  []byte
	shown   int // the frame for which the decoder's picture is right
}

func (f *frames) Frame(n int) (image.Image, error) {
	if n < 0 || n >= len(f.records) {
		return nil, fmt.Errorf("no frame %d in a movie of %d", n, len(f.records))
	}
	err := f.decode(n)
	if err != nil && !errors.Is(err, fault.ErrDamaged) {
		return nil, err
	}
	if err != nil {
		// The last whole frame stands in, however the reader got here.
		err = fmt.Errorf("frame %d: %w", n, err)
		before := n - 1
		for before >= 0 && before != f.shown && f.decode(before) != nil {
			before--
		}
		if before < 0 {
			f.decoder.Reset()
		}
	}
	f.shown = n
	return f.decoder.Picture(), err
}

func (f *frames) decode(n int) error {
	rec := f.records[n]
	if rec.videoErr != nil {
		return rec.videoErr
	}
	f.packet = slices.Grow(f.packet[:0], rec.videoSize)[:rec.videoSize]
	if err := binio.ReadFull(f.data, f.packet, rec.videoAt); err != nil {
		return err
	}
	return f.decoder.Decode(f.packet)
}

func (m *movie) sound() *media.Sound {
	sound := &media.Sound{Rate: rate, Channels: 2}
	for _, rec := range m.records {
		sound.Length += int64(rec.samples)
	}
	sound.Open = func() media.SampleReader { return format.Stepped(2*sound.Length, m.soundSteps()) }
	return sound
}

func (m *movie) soundSteps() format.SampleStep {
	var state truemotion.Sound
	var data []byte
	var samples []int16
	n := -1
	return func() ([]int16, error) {
		n++
		if n >= len(m.records) {
			return nil, io.EOF
		}
		rec := m.records[n]
		data = slices.Grow(data[:0], rec.samples)[:rec.samples]
		err := rec.soundErr
		if err == nil {
			err = binio.ReadFull(m.data, data, rec.soundAt)
		}
		if errors.Is(err, fault.ErrDamaged) {
			return make([]int16, 2*rec.samples), fmt.Errorf("the sound of frame %d: %w", n, err)
		} else if err != nil {
			return nil, err
		}
		samples = state.Decode(samples[:0], rec.steps, data)
		return samples, nil
	}
}
