package datastream

import (
	"math"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/format/video"
)

// A sampleTrack is SNDS chunks: a header, and runs of samples that join into one.
type sampleTrack struct {
	header  sampleHeader
	countAt int64 // where its count of samples lies, or 0
	changed bool  // in films that are read as one
	restart bool  // a header came after the last run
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

func readSampleHeader(r *binio.Reader) sampleHeader {
	r.Skip("version, buffers, volume and pan", 20)
	h := sampleHeader{bits: int(r.U32("bits")), rate: int(r.U32("rate"))}
	r.Check(h.rate > 0 && h.rate <= audio.MaxRate, "%d Hz is no sample rate", h.rate)
	h.channels = int(r.U32("channels"))
	r.Check(h.channels > 0 && h.channels <= audio.MaxChannels, "there are %d", h.channels)
	// The count of samples that follows is wrong in early retail streams.
	h.tag = r.Tag("codec")
	return h
}

func (t *sampleTrack) changedBy(header *binio.Reader) bool {
	return readSampleHeader(header) != t.header && header.Err() == nil && t.header.rate != 0
}

func (t *sampleTrack) sequel() track { return &sampleTrack{header: t.header} }

func (t *sampleTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "SHDR":
		switch h := readSampleHeader(r); {
		case r.Err() != nil:
		case t.header.rate == 0 || len(t.runs) == 0:
			t.header, t.countAt = h, r.Offset()+4
		case h != t.header:
			t.changed = true
		default:
			t.restart = !c.joined
		}
	case "SSMP":
		size := int64(r.Fits(int64(r.U32("valid bytes")), 1))
		run := sampleRun{audio.Span{Offset: r.Offset(), Size: size, Fresh: t.restart}, c.time, c.afterGap}
		r.Skip("samples", size)
		if r.Err() == nil && !t.changed {
			t.runs, t.restart = append(t.runs, run), false
		}
	}
}

// spans returns the runs with silence for lost chunks and for pauses before a header, so that the picture stays in step.
func (t *sampleTrack) spans(codec audio.Codec, fileSize int64) (spans []audio.Span) {
	bytesASecond := t.header.bytesASecond(codec)
	var held int64
	for _, run := range t.runs {
		lost := int64(math.Round((run.time-t.runs[0].time).Seconds()*bytesASecond)) - held
		isDamage := run.afterGap && held+lost < 2*fileSize
		isPause := run.Fresh && float64(lost) < bytesASecond*video.LongestGap.Seconds()
		if (isDamage || isPause) && float64(lost) > bytesASecond/50 { // less is only the rounding of the stamps
			lost -= lost % int64(t.header.channels*max(codec.Bits/8, 1))
			spans, held = append(spans, audio.Span{Offset: audio.Lost, Size: lost}), held+lost
		}
		spans, held = append(spans, run.Span), held+run.Size
	}
	return spans
}

func (h sampleHeader) bytesASecond(codec audio.Codec) float64 {
	return float64(h.rate*h.channels*codec.Bits) / 8
}

func (t *sampleTrack) sound(src *format.Source) (*video.Sound, error) {
	h := t.header
	if len(t.runs) == 0 {
		return nil, nil
	}
	if h.rate == 0 {
		return nil, fault.Damaged("its samples have no SHDR chunk")
	}
	codec, err := audio.Tagged(h.tag, h.bits)
	if err != nil {
		return nil, err
	}
	if t.changed {
		err = fault.Unsupported("the sound changes its format midway, and only the first part is read")
	}
	first, last := t.runs[0], t.runs[len(t.runs)-1]
	sound := codec.Sound(src, h.rate, h.channels, t.spans(codec, src.Size())...)
	pace := clockPace(last.time-first.time, (sound.Duration() - h.duration(last.Size)).Seconds())
	return &video.Sound{Sound: sound, Start: first.time, Pace: pace}, err
}
