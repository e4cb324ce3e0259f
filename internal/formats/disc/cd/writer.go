package cd

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// ErrSeveralTracks refuses a patch for edits in more than one file.
var ErrSeveralTracks = fault.Unsupported(
	"a patch changes one file, and the edits lie in the files of several tracks; make a patch for each")

// NewSectors are what takes the place of a track's Sectors.
type NewSectors struct {
	Size  int64
	Write func(io.Writer) error
}

// Rebuild returns new sectors, by the index of their track, for the tracks that the list changes.
func Rebuild(w *format.Writing, tracks []Track, list format.List) (map[int]NewSectors, error) {
	for _, track := range tracks {
		if track.Err != nil {
			return nil, track.Err
		}
	}
	first := slices.IndexFunc(tracks, isData)
	files, others, pregaps := splitList(list, tracks)
	if err := checkEdits(list.Added(), pregaps, first >= 0); err != nil {
		return nil, err
	}
	rebuilt := make(map[int]NewSectors)
	for i, track := range tracks {
		if i == first {
			continue
		}
		var err error
		switch others[0].Fate {
		case format.Replaced:
			rebuilt[i], err = track.withSound(w, others[0].Member)
		case format.Removed:
			err = fault.DoesNotFit("it cannot be removed, as the game plays tracks by number; replace it instead")
		}
		if err != nil {
			return nil, fmt.Errorf("track %d: %w", track.Number, err)
		}
		others = others[1:]
	}
	if !files.Has(format.Replaced, format.Added, format.Removed) {
		return rebuilt, nil
	}
	var err error
	rebuilt[first], err = tracks[first].withFiles(w, files)
	return rebuilt, err
}

var trackName = regexp.MustCompile(`(?i)^Track \d\d( pregap)?\.(wav|iso)$`)

// splitList parts a list in the way that Members has put it together. New members count as files of the first data track.
func splitList(list format.List, tracks []Track) (files, otherTracks, pregaps format.List) {
	addedAt := len(list) - len(list.Added())
	pregapsAt := addedAt
	for _, track := range tracks {
		if track.hasSoundInPregap() {
			pregapsAt--
		}
	}
	tracksAt := pregapsAt - len(tracks)
	if slices.ContainsFunc(tracks, isData) { // whose files are listed in its place
		tracksAt++
	}
	return slices.Concat(list[:tracksAt], list[addedAt:]), list[tracksAt:pregapsAt], list[pregapsAt:addedAt]
}

// checkEdits refuses changes to pregaps, and new members that cannot be files of a data track.
func checkEdits(added []format.Member, pregaps format.List, hasData bool) error {
	for _, pregap := range pregaps {
		if pregap.Fate != format.Kept {
			return fault.Unsupported("%s: a pregap is kept as it is; put new sound into the track itself", pregap.SlashPath())
		}
	}
	for _, member := range added {
		if name := member.SlashPath(); !hasData || trackName.MatchString(name) {
			return fault.Unsupported("%s: files can be added to a data track, and a new track only to a cue sheet's own text", name)
		}
	}
	return nil
}

// withFiles makes a data track whose volume has a new list.
func (t Track) withFiles(w *format.Writing, files format.List) (none NewSectors, err error) {
	volume, _, err := openVolume(w.Original, t)
	if err != nil {
		return none, err
	}
	image, err := volume.Rebuild(w, t.Sectors, t.Layout, files)
	if err != nil {
		return none, err
	}
	return NewSectors{image.Size(), func(out io.Writer) error { return image.Write(w.Context, out) }}, nil
}

// withSound makes an audio track of a WAV file, and fills its last sector with silence.
func (t Track) withSound(w *format.Writing, file format.Member) (none NewSectors, err error) {
	if !t.Audio || t.Layout.Stride != cdsector.RawSize {
		return none, fault.Unsupported("only the first data track and plain audio tracks can be written")
	}
	data, err := file.Open()
	if err != nil {
		return none, err
	}
	info, err := wav.ReadInfo(binio.NewReader(data, file.Size, nil, binio.LittleEndian))
	if err != nil {
		return none, fmt.Errorf("an audio track is made from a WAV file: %w", err)
	}
	sound := info.Sound(data)
	if sound.Length == 0 {
		return none, fault.DoesNotFit("the sound is empty, and a track has at least one sector")
	}
	if info.Bits > 16 {
		w.Lose("track %d was rounded from %d to 16 bits", t.Number, info.Bits)
	}
	if sound.Rate != Rate || sound.Channels != 2 {
		if sound, err = fit.Sound(w, sound, Rate, 2); err != nil {
			return none, err
		}
	}
	var order binary.ByteOrder = binary.LittleEndian
	if t.BigEndian {
		order = binary.BigEndian
	}
	size := binio.RoundUp(BytesAFrame*sound.Length, cdsector.RawSize)
	return NewSectors{size, func(out io.Writer) error {
		if err := writeSamples(w.Context, out, order, sound.Open()); err != nil {
			return err
		}
		_, err := out.Write(make([]byte, size-BytesAFrame*sound.Length))
		return err
	}}, nil
}

func writeSamples(ctx context.Context, out io.Writer, order binary.ByteOrder, reader media.SampleReader) error {
	samples := make([]int16, 32<<10)
	for {
		n, err := reader.ReadSamples(samples)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err := fault.Join(err, ctx.Err(), binary.Write(out, order, samples[:n])); err != nil {
			return err
		}
	}
}
