package datastream

import (
	"cmp"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/media"
)

var (
	codecOption = format.Option{Key: "codec", Help: "when weaving, how the sound is stored; by default as in the original, or sdx2",
		Choices: []string{"s8", "s16", "sdx2", "adp4"}, ForWriting: true, Recodes: true}
	rateOption = format.Option{Key: "rate", Help: "when weaving, the sound's rate; by default the original's, or the nearer to the input's",
		Choices: []string{"22050", "44100"}, ForWriting: true, Recodes: true}
	channelsOption = format.Option{Key: "channels", Help: "when weaving, the sound's channels; by default the original's, or the input's",
		Min: 1, Max: 2, ForWriting: true, Recodes: true}
	blockOption = format.Option{Key: "block",
		Help: "when weaving, the bytes in a block, a multiple of 2048; by default the original's, or 32768 if the frames fit",
		Min:  2 * sectorSize, Max: largestBlock, ForWriting: true, Recodes: true}
	unplayedOption = format.Option{Key: "unplayed", Help: "when dubbing, what becomes of sound at a time when the stream plays none",
		Default: "refuse", Choices: []string{"refuse", "drop"}, ForWriting: true}

	options = slices.Concat(video.Options, video.ImportOptions,
		[]format.Option{codecOption, rateOption, channelsOption, blockOption, unplayedOption, format.CuesOption}, audio.EncodeOptions)
)

// loseSound reports new sound that the console would not play, or refuses it unless the user has allowed that.
func loseSound(w *format.Writing, why string) error {
	if !w.Drops(unplayedOption) {
		return fault.DoesNotFit("%s; --set unplayed=drop writes it all the same", why)
	}
	w.Lose("%s", why)
	return nil
}

// Write weaves a movie as quickly as can be, and without ffmpeg.
func Write(out io.Writer, movie *media.Movie) error {
	return format.Afresh(out, Format, movie, format.Settings{"encoder": "builtin", "beam": "1"})
}

// A change is what the edits ask for. Tracks that it does not name stay as they are.
type change struct {
	original *stream // empty for a new file
	movie    *video.Imported
	replaces *channelTrack // the pictures that movie stands for, or nil
	sounds   []newSound
}

type newSound struct {
	*media.Sound
	replaces *channelTrack // or nil
	ofMovie  bool          // it came with the pictures
}

func encode(w *format.Writing, edits []format.Edit) error {
	c := &change{original: new(stream)}
	var programmes []video.Programme
	if w.Original != nil {
		var err error
		if c.original, err = scanLayout(w.Original); err != nil {
			return err
		}
		programmes = c.original.programmes()
	}
	for _, edit := range edits {
		var then video.Programme
		if edit.Part != format.WholeFile {
			then = programmes[edit.Part]
		} else if len(programmes) > 1 {
			return fault.Unsupported("the stream has %d parts; name one of them, as `trowel ls` shows it", len(programmes))
		} else if len(programmes) == 1 {
			then = programmes[0]
		}
		input, err := video.Import(w, edit, then.Media)
		if err != nil {
			return err
		}
		defer input.Close()
		if err := c.add(w, input, then); err != nil {
			return err
		}
	}
	needsWeaving := func(s newSound) bool { return !s.fitsInPlace(w) }
	if w.Original != nil && c.movie == nil && !slices.ContainsFunc(c.sounds, needsWeaving) {
		return dub(w, c.original, c.sounds)
	}
	if w.Original != nil && len(c.original.playedFilms()) > 1 {
		return fault.Unsupported("a stream of several films cannot be woven anew; " +
			"each film takes only a new sound, stored as its old one is")
	}
	return weave(w, c)
}

func (c *change) add(w *format.Writing, input *video.Imported, then video.Programme) error {
	pictures, sound := c.original.sources[then.Picture], c.original.sources[then.Sound]
	if input.Movie != nil {
		if c.movie != nil {
			return fault.DoesNotFit("a stream takes one new video at a time")
		}
		if pictures != nil && pictures.tag != "FILM" {
			return fault.Unsupported("the pictures of a %s track cannot be written; only Cinepak can", pictures.tag)
		}
		c.movie, c.replaces = input, pictures
	}
	if input.Sound == nil {
		return nil
	}
	if sound != nil && sound.tag != "SNDS" {
		return fault.Unsupported("the sound of an %s track cannot be written; only SNDS can", sound.tag)
	}
	next := newSound{input.Sound, sound, input.Movie != nil}
	// A sound file of its own overrules the sound in a video.
	isRival := func(s newSound) bool { return s.replaces == sound && (sound != nil || s.ofMovie != next.ofMovie) }
	switch n := slices.IndexFunc(c.sounds, isRival); {
	case n < 0:
		c.sounds = append(c.sounds, next)
	case c.sounds[n].ofMovie == next.ofMovie:
		return fault.DoesNotFit("two edited files stand for the sound on channel %d; edit only one", sound.channel)
	default:
		w.Note("the sound file takes the place of the video's own sound")
		if !next.ofMovie {
			c.sounds[n] = next
		}
	}
	return nil
}

// header returns how the sound is to be stored.
func (s newSound) header(w *format.Writing) sampleHeader {
	h := sampleHeader{tag: "SDX2", bits: 16, rate: 22050, channels: min(s.Channels, 2)}
	if s.Rate > 24000 {
		h.rate = 44100
	}
	if s.replaces != nil {
		h = s.replaces.track.(*sampleTrack).header
	}
	h.rate, h.channels = cmp.Or(w.Int(rateOption), h.rate), cmp.Or(w.Int(channelsOption), h.channels)
	if codec := w.Option(codecOption); codec != "" {
		h.tag, h.bits = storedAs[codec].tag, storedAs[codec].bits
	}
	return h
}

// storedAs holds what a header says of each choice of codecOption.
var storedAs = map[string]sampleHeader{
	"s8":   {tag: "NONE", bits: 8},
	"s16":  {tag: "NONE", bits: 16},
	"sdx2": {tag: "SDX2", bits: 16},
	"adp4": {tag: "ADP4", bits: 16},
}

func (s newSound) fitsInPlace(w *format.Writing) bool {
	return s.replaces != nil && s.header(w) == s.replaces.track.(*sampleTrack).header
}
