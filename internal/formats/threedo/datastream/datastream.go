// Package datastream reads DataStreamer files, in which 3DO and M2 games weave movies, sound and data.
package datastream

import (
	"fmt"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a woven stream, or one of the chunk files that it is woven from.
var Format = &format.Format{
	ID:       "datastream",
	Title:    "3DO or M2 DataStreamer movie or sound",
	Kind:     media.KindMovie,
	Evidence: format.Verified,
	Probe:    probe,
	Describe: describe,
	Parts: func(src *format.Source) ([]format.Part, error) {
		s := scan(src)
		var parts []format.Part
		for _, p := range s.programmes() {
			parts = append(parts, format.Part{Name: p.name, Kind: p.media.Kind(), Decode: func() (media.Media, error) { return p.media, nil }})
		}
		return parts, s.losses.Err()
	},
	KindOf: func(facts format.Facts) media.Kind {
		switch {
		case facts["frames"] != nil:
			return media.KindMovie
		case facts["rate"] != nil:
			return media.KindSound
		}
		return media.KindOther
	},
}

func describe(src *format.Source) (format.Facts, error) {
	s := scan(src)
	var tracks []string
	for _, t := range s.tracks {
		tracks = append(tracks, strings.TrimSpace(fmt.Sprintf("%s %d %s", t.tag, t.channel, t.codec())))
	}
	facts := format.Facts{"tracks": tracks}
	if all := s.programmes(); len(all) > 0 {
		switch first := all[0].media.(type) {
		case *media.Movie:
			facts.AddMovie(first)
		case *media.Sound:
			facts.AddSound(first)
		}
	}
	return facts, s.losses.Err()
}

// A programme is something to play: a picture track with one sound track, or either alone.
type programme struct {
	name  string
	media media.Media
}

// maxPairs keeps a file of many channels from multiplying the work.
const maxPairs = 16

// programmes gives each picture track with each sound track, since those are languages as a rule.
// Names say only what tells them apart, so the usual stream has one part with no name.
func (s *stream) programmes() (all []programme) {
	pictures, sounds := s.playable()
	pairs := len(pictures) * len(sounds)
	for _, picture := range pictures {
		var name string
		if len(pictures) > 1 {
			name = fmt.Sprintf("channel%d", picture.channel)
		}
		if pairs == 0 || pairs > maxPairs {
			all = append(all, programme{name, picture.with(nil, s.src)})
			continue
		}
		for _, sound := range sounds {
			name := name
			if len(sounds) > 1 {
				name = strings.TrimPrefix(fmt.Sprintf("%s-sound%d", name, sound.channel), "-")
			}
			all = append(all, programme{name, picture.with(sound, s.src)})
		}
	}
	if pairs == 0 || pairs > maxPairs {
		for _, sound := range sounds {
			var name string
			if len(sounds)+len(pictures) > 1 {
				name = fmt.Sprintf("sound%d", sound.channel)
			}
			all = append(all, programme{name, sound.Sound})
		}
	}
	return all
}

func (s *stream) playable() (pictures []*timedPicture, sounds []*timedSound) {
	for _, t := range s.tracks {
		var err error
		switch track := t.track.(type) {
		case pictureTrack:
			var picture *timedPicture
			if picture, err = track.picture(s.src); picture != nil {
				picture.channel, pictures = t.channel, append(pictures, picture)
			}
		case soundTrack:
			var sound *timedSound
			if sound, err = track.sound(s.src); sound != nil {
				sound.channel, sounds = t.channel, append(sounds, sound)
			}
		default:
			err = fault.Unsupported("tracks of this type are not decoded")
		}
		if err != nil {
			s.losses.Add(fmt.Errorf("%s channel %d: %w", t.tag, t.channel, err))
		}
	}
	return pictures, sounds
}
