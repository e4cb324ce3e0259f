package cd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/fit"
)

// SheetEnding is that of the file which stands for a rebuilt disc.
const SheetEnding = ".cue"

// ErrSeveralTracks refuses a patch for edits in more than one file.
var ErrSeveralTracks = fault.Unsupported("a patch changes one file, and the edits lie in the files of several tracks; make a patch for each")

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
	pregaps := 0
	for _, track := range tracks {
		if track.hasSoundInPregap() {
			pregaps++
		}
	}
	files, others := splitList(list, len(tracks)-min(first+1, 1)+pregaps)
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
	for _, pregap := range others {
		if pregap.Fate != format.Kept {
			return nil, fault.Unsupported("%s: a pregap is kept as it is; put new sound into the track itself", pregap.SlashPath())
		}
	}
	for _, member := range list.Added() {
		if first < 0 || trackName.MatchString(member.SlashPath()) {
			return nil, fault.Unsupported("%s: files can be added to a data track, and a new track only to a cue sheet's own text", member.SlashPath())
		}
	}
	if files.Has(format.Replaced, format.Added, format.Removed) {
		volume, _, err := openVolume(w.Original, tracks[first])
		if err != nil {
			return nil, err
		}
		image, err := volume.Rebuild(w, tracks[first].Sectors, tracks[first].Layout, files)
		if err != nil {
			return nil, err
		}
		rebuilt[first] = NewSectors{image.Size(), func(out io.Writer) error { return image.Write(w.Context, out) }}
	}
	return rebuilt, nil
}

var trackName = regexp.MustCompile(`(?i)^Track \d\d( pregap)?\.(wav|iso)$`)

// splitList parts the files of the data track from the other tracks and the pregaps, which end the original's members.
func splitList(list format.List, otherTracks int) (files, others format.List) {
	end := len(list) - len(list.Added())
	return slices.Concat(list[:end-otherTracks], list[end:]), list[end-otherTracks : end]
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
	} else if info.Bits > 16 {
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
	size := binio.RoundUp(4*sound.Length, cdsector.RawSize)
	return NewSectors{size, func(out io.Writer) error {
		for reader, samples := sound.Open(), make([]int16, 32<<10); ; {
			n, err := reader.ReadSamples(samples)
			if errors.Is(err, io.EOF) {
				return binary.Write(out, order, make([]byte, size-4*sound.Length))
			} else if err = fault.Join(err, w.Context.Err(), binary.Write(out, order, samples[:n])); err != nil {
				return err
			}
		}
	}}, nil
}

// Stem returns a name without the ending of a disc image or sheet. Any other dot, as in "Game v1.1", is part of the name.
func Stem(name string) string {
	ending := strings.ToLower(path.Ext(name))
	if ending == SheetEnding || ending == ".chd" || slices.Contains(opera.ImageEndings, ending) {
		return name[:len(name)-len(ending)]
	}
	return name
}

// SheetName returns the name of the sheet for an output.
func SheetName(output string) string {
	if strings.EqualFold(path.Ext(output), SheetEnding) {
		return output
	}
	return Stem(output) + SheetEnding
}

// ImageName returns the name of a new disc's only image: the output's, if that is named like one.
func ImageName(w *format.Writing, ending string) string {
	if slices.Contains(opera.ImageEndings, strings.ToLower(path.Ext(w.Name))) {
		return w.Name
	}
	return Stem(w.Name) + ending
}

// FileLine returns the line of a cue sheet that names a file.
func FileLine(name, kind string) (string, error) {
	if strings.ContainsAny(name, "\"\\\r\n") {
		return "", fault.DoesNotFit("a cue sheet cannot name %q; name the output without quotes and backslashes", name)
	}
	return fmt.Sprintf(`FILE "%s" %s`, name, kind), nil
}

// Time writes a number of sectors as a cue sheet does.
func Time(sectors int64) string {
	return fmt.Sprintf("%02d:%02d:%02d", sectors/75/60, sectors/75%60, sectors%75)
}

// WriteSingle writes a sheet of these lines for one image, and the image beside it.
func WriteSingle(w *format.Writing, lines []string, image func(io.WriteSeeker) error) error {
	name := ImageName(w, ".bin")
	file, err := FileLine(name, "BINARY")
	if err == nil {
		err = w.Put([]byte(file + "\r\n" + strings.Join(lines, "\r\n") + "\r\n"))
	}
	if err != nil {
		return err
	}
	return w.Beside(name, "", image)
}
