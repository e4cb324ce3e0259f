package cd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/fit"
)

// SheetEnding is that of the file which stands for a rebuilt disc.
const SheetEnding = ".cue"

// NewSectors are what takes the place of a track's Sectors.
type NewSectors struct {
	Size  int64
	Write func(io.Writer) error
}

// Rebuild returns new sectors, by the index of their track, for the tracks that hold changed members.
func Rebuild(w *format.Writing, tracks []Track, changed map[int]format.Member) (map[int]NewSectors, error) {
	for _, track := range tracks {
		if track.Err != nil {
			return nil, track.Err
		}
	}
	members, _ := Members(w.Original, tracks)
	first, files := slices.IndexFunc(tracks, isData), maps.Clone(changed)
	rebuilt := make(map[int]NewSectors)
	for i, member := len(tracks)-1, len(members)-1; i >= 0; i-- {
		if i == first {
			continue
		}
		if edit, edited := changed[member]; edited {
			sectors, err := tracks[i].withSound(w, edit)
			if err != nil {
				return nil, fmt.Errorf("track %d: %w", tracks[i].Number, err)
			}
			rebuilt[i] = sectors
			delete(files, member)
		}
		member--
	}
	if len(files) > 0 {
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

// ImageName returns the name of a new disc's only image: the output's, if that is named like one.
func ImageName(w *format.Writing, ending string) string {
	if slices.Contains([]string{".bin", ".iso", ".img"}, strings.ToLower(path.Ext(w.Name))) {
		return w.Name
	}
	return names.DiscStem(w.Name) + ending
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
