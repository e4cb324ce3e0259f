package datastream

import (
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/format/video"
)

// A sampleTrack is SNDS chunks: a header, and runs of samples that join into one.
type sampleTrack struct {
	header  sampleHeader
	countAt int64 // where its count of samples lies
	changed bool
	runs    []sampleRun
}

type sampleHeader struct {
	tag                  string
	bits, rate, channels int
}

type sampleRun struct {
	audio.Span
	time     time.Duration
	afterGap bool
}

func (t *sampleTrack) codec() string { return t.header.tag }

func (t *sampleTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "SHDR":
		r.Skip("version, buffers, volume and pan", 20)
		h := sampleHeader{bits: int(r.U32("bits")), rate: int(r.U32("rate"))}
		r.Check(h.rate > 0 && h.rate <= audio.MaxRate, "%d Hz is no sample rate", h.rate)
		h.channels = int(r.U32("channels"))
		r.Check(h.channels > 0 && h.channels <= audio.MaxChannels, "there are %d", h.channels)
		// The count of samples that follows is wrong in early retail streams.
		h.tag = r.Tag("codec")
		if r.Err() == nil && t.header.rate == 0 {
			t.header, t.countAt = h, r.Offset()+4
		} else if r.Err() == nil && h != t.header {
			t.changed = true
		}
	case "SSMP":
		size := int64(r.Fits(int64(r.U32("valid bytes")), 1))
		run := sampleRun{audio.Span{Offset: r.Offset(), Size: size}, c.time, c.afterGap}
		r.Skip("samples", size)
		if r.Err() == nil && !t.changed {
			t.runs = append(t.runs, run)
		}
	}
}

func (t *sampleTrack) sound(src *format.Source) (*video.Sound, error) {
	h := t.header
	if len(t.runs) == 0 {
		return nil, nil
	} else if h.rate == 0 {
		return nil, fault.Damaged("its samples have no SHDR chunk")
	}
	codec, err := audio.Tagged(h.tag, h.bits)
	if err != nil {
		return nil, err
	}
	first, bytesASecond := t.runs[0].time, float64(h.rate*h.channels*codec.Bits)/8
	var spans []audio.Span
	var held, beforeLast int64
	for _, run := range t.runs {
		// Silence stands in for lost chunks, so that the picture stays in step.
		lost := int64((run.time-first).Seconds()*bytesASecond) - held
		if run.afterGap && float64(lost) > bytesASecond/50 && held+lost < 2*src.Size() {
			lost -= lost % int64(h.channels*max(codec.Bits/8, 1))
			spans, held = append(spans, audio.Span{Offset: audio.Lost, Size: lost}), held+lost
		}
		spans, beforeLast, held = append(spans, run.Span), held, held+run.Size
	}
	if t.changed {
		err = fault.Unsupported("the sound changes its format midway, and only the first part is read")
	}
	pace := clockPace(t.runs[len(t.runs)-1].time-first, float64(beforeLast)/bytesASecond)
	return &video.Sound{Sound: codec.Sound(src, h.rate, h.channels, spans...), Start: first, Pace: pace}, err
}
