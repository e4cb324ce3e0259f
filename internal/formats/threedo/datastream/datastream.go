// Package datastream reads and writes DataStreamer files, in which 3DO and M2 games weave movies, sound and data.
package datastream

import (
	"fmt"
	"slices"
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
		track := strings.TrimSpace(fmt.Sprintf("%s %d %s", t.tag, t.channel, t.codec()))
		if len(tracks) < maxTracks && !slices.Contains(tracks, track) {
			tracks = append(tracks, track)
		}
	}
	facts := video.Facts(s.programmes())
	facts["tracks"] = tracks
	if films := len(s.playedFilms()); films > 1 {
		facts["films"] = films
	}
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

// playedFilms leaves out a last film that is only headers.
func (s *stream) playedFilms() []*film {
	if s.lastFilm().playing || len(s.films) == 1 {
		return s.films
	}
	return s.films[:len(s.films)-1]
}

func (s *stream) programmes() (all []video.Programme) {
	films := s.playedFilms()
	for n, f := range films {
		var name string
		if len(films) > 1 {
			name = fmt.Sprint("film", n+1)
		}
		for _, p := range s.programmesOf(f, name) {
			p.Name = strings.Trim(name+"-"+p.Name, "-")
			all = append(all, p)
		}
	}
	return all
}

func (s *stream) programmesOf(f *film, name string) []video.Programme {
	var pictures []*video.Picture
	var sounds []*video.Sound
	for _, t := range f.tracks {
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
				sound.ReadOnly = t.tag != "SNDS"
				s.noteSource(sound, t)
			}
		case undecodedTrack:
			err = fault.Unsupported("%s", track)
		}
		if err != nil {
			s.losses.Add(fmt.Errorf("%s channel %d: %w", strings.TrimSpace(name+" "+t.tag), t.channel, err))
		}
	}
	return video.Programmes(s.src, pictures, sounds)
}

func (s *stream) noteSource(of any, t *channelTrack) {
	if s.sources != nil {
		s.sources[of] = t
	}
}
