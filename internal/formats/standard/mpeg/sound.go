package mpeg

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/trowel/trowel/internal/codec/mp2"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/media"
)

// Sound reads the stream as sound. An empty stream gives nothing and no error.
func (s *Stream) Sound(src *format.Source) (*video.Sound, error) {
	if s.pieces.Size() == 0 {
		return nil, nil
	}
	x := &soundIndex{stream: s, stamps: s.stamps, spare: 4096 + src.Size()/64}
	x.scan(s.pieces.In(src))
	if len(x.frames) == 0 {
		if codec := x.opening.Codec(); codec != "" && !x.opening.Valid() {
			return nil, fault.Unsupported("the sound codec %s, or a free bit rate", codec)
		}
		return nil, fault.Join(x.losses.Err(), fault.Damaged("the MPEG sound has no frames of MPEG-1 layer II"))
	}
	sound := &media.Sound{Rate: x.first.Rate(), Channels: x.channels, Length: int64(len(x.frames)) * mp2.FrameLength}
	sound.Open = func() media.SampleReader {
		return format.Stepped(sound.Length*int64(sound.Channels), x.player(src))
	}
	return &video.Sound{Sound: sound, Channel: s.Channel, Start: x.start}, x.losses.Err()
}

// A soundIndex lists a stream's frames. One of no size is silence that stands in for a lost one.
type soundIndex struct {
	stream         *Stream
	frames         []video.Packet
	opening, first mp2.Header // the stream's first bytes, and its first frame
	channels       int
	start          time.Duration

	stamps  stampsLeft
	stamped bool
	spare   int64 // how many more silent frames the file's size can justify
	losses  fault.Losses
}

func headerOf(data []byte) mp2.Header {
	if len(data) < mp2.HeaderSize {
		return 0
	}
	return mp2.Header(binary.BigEndian.Uint32(data))
}

// follows reports whether data starts with count frames of one rate, as far as it goes.
func follows(data []byte, count int) bool {
	for first := headerOf(data); count > 0 && len(data) >= mp2.HeaderSize; count-- {
		h := headerOf(data)
		if !h.Valid() || h.Rate() != first.Rate() {
			return false
		}
		data = data[min(h.Size(), len(data)):]
	}
	return true
}

func (x *soundIndex) scan(data *io.SectionReader) {
	const threeFrames = 3 * mp2.LongestFrame
	r := bufio.NewReaderSize(data, 64<<10)
	var junk int64 // bytes since the last frame
	blank := true  // they are all zeros
	for at := int64(0); ; {
		ahead, err := r.Peek(int(min(threeFrames, data.Size()-at)))
		if err != nil {
			x.losses.Add(x.blame(at, err))
			return
		}
		h := headerOf(ahead)
		if at == 0 {
			x.opening = h
		}
		if len(ahead) == 0 {
			break
		}
		// A header can occur by chance, so one that no frame leads to must lead to others.
		step := 1
		fits := h.Valid() && h.Size() <= len(ahead) && (x.first == 0 || h.Rate() == x.first.Rate())
		if !fits || junk > 0 && !follows(ahead, 3) {
			junk, blank = junk+1, blank && ahead[0] == 0
		} else {
			if blank || x.first == 0 { // padding, or the rest of a frame that the file was cut from
				junk = 0
			}
			x.add(h, at, junk)
			step, junk, blank = h.Size(), 0, true
		}
		r.Discard(step)
		at += int64(step)
	}
	if len(x.frames) > 0 && !blank && junk > int64(x.first.Size()) { // less is a tag, or a frame that the muxer cut
		x.losses.Add(x.blame(data.Size()-junk, fault.Damaged("the last %d bytes of the MPEG sound are not frames", junk)))
	}
}

func (x *soundIndex) blame(at int64, err error) error {
	return video.Packet{Offset: x.stream.pieces.FileOffset(at)}.Blame(err)
}

// add appends a frame, after silence for what the junk before it or a gap in the container has cost.
func (x *soundIndex) add(h mp2.Header, at, junk int64) {
	if x.first == 0 {
		x.first = h
	}
	x.channels = max(x.channels, h.Channels())
	missing := (junk + int64(h.Size())/2) / int64(h.Size())
	if junk > 0 {
		x.losses.Add(x.blame(at-junk, fault.Damaged("%d bytes of the MPEG sound are not frames", junk)))
	}
	period := mp2.FrameLength * float64(time.Second) / float64(h.Rate())
	held := time.Duration(float64(len(x.frames)) * period)
	stamp, stamped := x.stamps.take(at)
	if late := stamp.time - x.start - held; stamped && !x.stamped {
		x.start, x.stamped = stamp.time-held, true
	} else if stamped && (stamp.afterGap || junk > 0) && late >= 0 && late < video.LongestGap {
		missing = int64(float64(late)/period + 0.5)
	}
	missing = min(missing, x.spare)
	x.spare -= missing
	x.frames = append(x.frames, make([]video.Packet, missing)...)
	x.frames = append(x.frames, video.Packet{Offset: at, Size: int32(h.Size())})
}

func (x *soundIndex) player(src *format.Source) format.SampleStep {
	decoder, left, data := mp2.NewDecoder(x.channels), x.frames, x.stream.pieces.In(src)
	var frame []byte
	var samples []int16
	return func() (_ []int16, err error) {
		if len(left) == 0 {
			return nil, io.EOF
		}
		next := left[0]
		left = left[1:]
		if next.Size == 0 { // the index has told of it
			samples, _ = decoder.Decode(samples[:0], nil)
			return samples, nil
		}
		frame, err = next.Read(data, frame)
		if errors.Is(err, fault.ErrDamaged) {
			frame = frame[:0]
		} else if err != nil {
			return nil, err
		}
		if samples, err = decoder.Decode(samples[:0], frame); err != nil {
			err = x.blame(next.Offset, err)
		}
		return samples, err
	}
}
