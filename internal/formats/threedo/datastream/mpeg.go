package datastream

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/internal/formats/standard/mpeg"
)

// An mpegVideoTrack is MPVD chunks: pictures, some of them split at the end of a block.
type mpegVideoTrack struct{ mpeg.Stream }

func (*mpegVideoTrack) codec() string { return "MPEG-1" }

func (t *mpegVideoTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "FRAM", "FRM[":
		t.Stamp(mpeg.ClockTime(int64(r.U32("presentation time"))), c.afterGap)
		fallthrough
	case "FRM]":
		t.Take(r)
	}
}

func (t *mpegVideoTrack) picture(src *format.Source) (*video.Picture, error) { return t.Picture(src) }

// An mpegSoundTrack is MPAU chunks.
type mpegSoundTrack struct {
	mpeg.Stream
	afterSilence bool
}

func (*mpegSoundTrack) codec() string { return "MP2" }

func (t *mpegSoundTrack) add(c chunk) {
	switch c.subtype {
	case "SLNC":
		t.afterSilence = true
	case "1FRM", "2FRM", "3FRM", "4FRM":
		t.Stamp(c.time, c.afterGap || t.afterSilence)
		t.Take(c.body)
		t.afterSilence = false
	case "MHDR":
	default:
		c.body.Check(false, "%q is no kind of MPEG sound chunk", c.subtype)
	}
}

func (t *mpegSoundTrack) sound(src *format.Source) (*video.Sound, error) { return t.Sound(src) }

func mpegStreams(src *format.Source) (all mpeg.Streams, err error) {
	s := stream{src: src, joined: true}.read() // an elementary stream may hold one sequence after another
	for _, t := range s.tracks {
		switch track := t.track.(type) {
		case *mpegVideoTrack:
			track.Channel, all.Video = t.channel, append(all.Video, &track.Stream)
		case *mpegSoundTrack:
			track.Channel, all.Sound = t.channel, append(all.Sound, &track.Stream)
		}
	}
	if len(all.Video)+len(all.Sound) == 0 {
		return all, nil
	}
	return all, s.losses.Err()
}
