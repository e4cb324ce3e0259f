package mpeg

import (
	"fmt"
	"io"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
)

// A Stream is an elementary stream of pictures or sound, gathered from the packets of any container.
type Stream struct {
	Channel int
	pieces  binio.Joined
	stamps  []stamp
	bare    bool // it is a file of its own, so no container pads it
}

// A stamp gives the time of the first picture or sound frame from an offset of the stream on.
type stamp struct {
	offset   int64
	time     time.Duration
	afterGap bool
}

// ClockTime converts from MPEG's clock of 90 kHz.
func ClockTime(ticks int64) time.Duration { return time.Duration(ticks * 100_000 / 9) }

// Stamp gives the time of what is taken next. afterGap says that something may be missing before it.
func (s *Stream) Stamp(at time.Duration, afterGap bool) {
	s.stamps = append(s.stamps, stamp{s.pieces.Size(), at, afterGap})
}

// Take adds what is left of r.
func (s *Stream) Take(r *binio.Reader) {
	s.pieces.Add(r.Offset(), r.Remaining())
	r.Skip("data", r.Remaining())
}

// stampsLeft is read from the front as the stream is.
type stampsLeft []stamp

// take returns the latest stamp at or before an offset that no earlier call took.
func (left *stampsLeft) take(offset int64) (last stamp, found bool) {
	for len(*left) > 0 && (*left)[0].offset <= offset {
		afterGap := last.afterGap
		last, found, *left = (*left)[0], true, (*left)[1:]
		last.afterGap = last.afterGap || afterGap
	}
	return last, found
}

// Streams are all those of a file.
type Streams struct{ Video, Sound []*Stream }

func (all Streams) programmes(src *format.Source) ([]video.Programme, error) {
	var losses fault.Losses
	var pictures []*video.Picture
	var sounds []*video.Sound
	for _, s := range all.Video {
		picture, err := s.Picture(src)
		losses.Add(err)
		if picture != nil {
			pictures = append(pictures, picture)
		}
	}
	for _, s := range all.Sound {
		sound, err := s.Sound(src)
		losses.Add(err)
		if sound != nil {
			sounds = append(sounds, sound)
		}
	}
	return video.Programmes(src, pictures, sounds), losses.Err()
}

// Targets saves the streams that find gives, untouched.
func Targets(find func(*format.Source) (Streams, error)) []format.Target {
	target := func(id, title, noun string, pick func(Streams) []*Stream) format.Target {
		return format.Target{ID: id, Title: title, Write: func(src *format.Source, out format.Output) error {
			all, lost := find(src)
			for _, s := range pick(all) {
				suffix := "." + id
				if len(pick(all)) > 1 {
					suffix = fmt.Sprintf("/%s%d.%s", noun, s.Channel, id)
				}
				lost = fault.Join(lost, out.File(suffix, func(w io.WriteSeeker) error {
					_, err := io.Copy(w, s.pieces.In(src))
					return err
				}))
			}
			return lost
		}}
	}
	return []format.Target{
		target("m1v", "the MPEG video stream, untouched", "channel", func(all Streams) []*Stream { return all.Video }),
		target("mp2", "the MPEG sound stream, untouched", "sound", func(all Streams) []*Stream { return all.Sound }),
	}
}
