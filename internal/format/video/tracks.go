package video

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// A Picture is a track of frames, timed by its file's clock.
type Picture struct {
	*media.Movie
	Channel int
	Noun    string // what to call it, if not "channel"
}

// A Sound is a track of samples.
type Sound struct {
	*media.Sound
	Channel int
	Start   time.Duration
	// Pace is how fast the file's clock runs while this sound drives it. 0 stands for 1.
	Pace float64
	// ReadOnly says that its codec cannot be written.
	ReadOnly bool
}

var (
	channelOption = format.Option{Key: "channel", Max: 1<<16 - 1,
		Help: "read only this channel of the pictures, and of the sounds, where they have it"}
	languageOption = format.Option{Key: "language", Help: "read only this channel of the sounds", Max: 1<<16 - 1}
)

// Options are those that Programmes obeys.
var Options = []format.Option{channelOption, languageOption}

// A Programme is something to play: a picture track with one sound track, or either alone.
type Programme struct {
	Name    string
	Media   media.Media
	Picture *Picture // or nil
	Sound   *Sound   // or nil
}

// maxPairs keeps a file of many channels from multiplying the work.
const maxPairs = 16

// Programmes gives each picture track with each sound track, since those are languages as a rule.
// Names say only what tells them apart, so the usual file has one programme with no name.
func Programmes(src *format.Source, pictures []*Picture, sounds []*Sound) (all []Programme) {
	pictures, sounds = choose(src, pictures, sounds)
	pairs := len(pictures) * len(sounds)
	for _, picture := range pictures {
		var name string
		if len(pictures) > 1 {
			name = fmt.Sprint(cmp.Or(picture.Noun, "channel"), picture.Channel)
		}
		if pairs == 0 || pairs > maxPairs {
			all = append(all, Programme{name, picture.With(nil), picture, nil})
			continue
		}
		for _, sound := range sounds {
			name := name
			if len(sounds) > 1 {
				name = strings.TrimPrefix(fmt.Sprintf("%s-sound%d", name, sound.Channel), "-")
			}
			all = append(all, Programme{name, picture.With(sound), picture, sound})
		}
	}
	if pairs == 0 || pairs > maxPairs {
		for _, sound := range sounds {
			var name string
			if len(sounds)+len(pictures) > 1 {
				name = fmt.Sprintf("sound%d", sound.Channel)
			}
			all = append(all, Programme{name, sound.Sound, nil, sound})
		}
	}
	return all
}

// choose keeps all that has no such channel, as one setting serves a whole disc.
func choose(src *format.Source, pictures []*Picture, sounds []*Sound) ([]*Picture, []*Sound) {
	channel, language := src.Option(channelOption), src.Option(languageOption)
	pictures, hasPicture := only(pictures, channel, func(p *Picture) int { return p.Channel })
	sounds, hasSound := only(sounds, cmp.Or(language, channel), func(s *Sound) int { return s.Channel })
	if language != "" && !hasSound && len(sounds) > 0 {
		src.Warn("there is no sound on channel %s, so the other sounds are read", language)
	} else if language == "" && channel != "" && !hasPicture && !hasSound {
		src.Warn("there is no channel %s, so the others are read", channel)
	}
	return pictures, sounds
}

func only[T any](tracks []T, setting string, channelOf func(T) int) (kept []T, found bool) {
	channel, err := strconv.Atoi(setting)
	kept = slices.DeleteFunc(slices.Clone(tracks), func(t T) bool { return channelOf(t) != channel })
	if err != nil || len(kept) == 0 {
		return tracks, false
	}
	return kept, true
}

// With returns the movie with a sound track, which may be nil, and with the earlier of the two starting at 0.
func (p *Picture) With(sound *Sound) *media.Movie {
	movie := *p.Movie
	origin, pace := p.Times[0], 1.0
	played := func(t time.Duration) time.Duration { return time.Duration(float64(t-origin) / pace) }
	if sound != nil {
		start := sound.Start
		if apart := (start - origin).Abs(); apart <= tick || apart > LongestGap { // tools count from 0 or from 1
			start = origin
		}
		origin, pace = min(origin, start), cmp.Or(sound.Pace, 1)
		movie.Sound, movie.SoundStart = sound.Sound, played(start)
	}
	movie.Times, movie.End = make([]time.Duration, len(p.Times)), played(p.End)
	for n, t := range p.Times {
		movie.Times[n] = played(t)
	}
	return &movie
}

// Parts lists programmes as parts.
func Parts(all []Programme) (parts []format.Part) {
	for _, p := range all {
		part := format.Part{Name: p.Name, Kind: p.Media.Kind(), Decode: func() (media.Media, error) { return p.Media, nil }}
		part.ReadOnly = p.Sound != nil && p.Sound.ReadOnly
		parts = append(parts, part)
	}
	return parts
}

// Facts returns those of the first programme.
func Facts(all []Programme) format.Facts {
	facts := format.Facts{}
	if len(all) > 0 {
		switch first := all[0].Media.(type) {
		case *media.Movie:
			facts.AddMovie(first)
		case *media.Sound:
			facts.AddSound(first)
		}
	}
	return facts
}

// KindOf tells a movie from a sound by its Facts.
func KindOf(facts format.Facts) media.Kind {
	switch {
	case facts["frames"] != nil:
		return media.KindMovie
	case facts["rate"] != nil:
		return media.KindSound
	}
	return media.KindOther
}
