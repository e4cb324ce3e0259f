// Package datastream reads and writes DataStreamer files, in which 3DO and M2 games weave movies, sound and data.
package datastream

import (
	"fmt"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/internal/formats/standard/mpeg"
	"github.com/trowel/trowel/media"
)

// Format is a woven stream, or one of the chunk files that it is woven from.
var Format = &format.Format{
	ID:       "datastream",
	Title:    "3DO or M2 DataStreamer movie or sound",
	Kind:     media.KindMovie,
	Evidence: format.Verified,
	Options:  options,
	Probe:    probe,
	Describe: describe,
	Members:  members,
	Holds:    format.TaggedFiles,
	Parts: func(src *format.Source) ([]format.Part, error) {
		s := scan(src)
		return video.Parts(s.programmes()), s.losses.Err()
	},
	Write:   format.Writers{Encode: encode, Container: format.ReplacingOnly(rebuild)},
	KindOf:  video.KindOf,
	Targets: mpeg.Targets(mpegStreams),
}

func describe(src *format.Source) (format.Facts, error) {
	s := scan(src)
	var tracks []string
	for _, t := range s.tracks {
		tracks = append(tracks, strings.TrimSpace(fmt.Sprintf("%s %d %s", t.tag, t.channel, t.codec())))
	}
	facts := video.Facts(s.programmes())
	facts["tracks"] = tracks
	if len(s.files()) > 0 {
		facts["members"] = len(s.files())
	}
	return facts, s.losses.Err()
}

// A pictureTrack and a soundTrack give nothing and no error if they hold only a header.
type (
	pictureTrack interface {
		picture(*format.Source) (*video.Picture, error)
	}
	soundTrack interface {
		sound(*format.Source) (*video.Sound, error)
	}
)

func (s *stream) programmes() []video.Programme {
	var pictures []*video.Picture
	var sounds []*video.Sound
	for _, t := range s.tracks {
		var err error
		switch track := t.track.(type) {
		case pictureTrack:
			var picture *video.Picture
			if picture, err = track.picture(s.src); picture != nil {
				picture.Channel, pictures = t.channel, append(pictures, picture)
				s.noteSource(picture, t)
			}
		case soundTrack:
			var sound *video.Sound
			if sound, err = track.sound(s.src); sound != nil {
				sound.Channel, sounds = t.channel, append(sounds, sound)
				s.noteSource(sound, t)
			}
		case undecodedTrack:
			err = fault.Unsupported("%s", track)
		}
		if err != nil {
			s.losses.Add(fmt.Errorf("%s channel %d: %w", t.tag, t.channel, err))
		}
	}
	return video.Programmes(s.src, pictures, sounds)
}

func (s *stream) noteSource(of any, t *channelTrack) {
	if s.sources != nil {
		s.sources[of] = t
	}
}
