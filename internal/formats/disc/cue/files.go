package cue

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/interchange/wav"
)

func claimed(src *format.Source) []format.Place {
	files, _, err := parse(src)
	if err != nil {
		return nil
	}
	var places []format.Place
	for _, f := range files {
		if place := find(src, f, len(files) == 1); place != nil {
			places = append(places, place)
		}
	}
	return places
}

// find allows for someone's Windows path, the wrong letter case or Unicode form, and a renamed disc.
// It can only go down from the sheet's folder. only says that the sheet names no other file.
func find(src *format.Source, f *file, only bool) format.Place {
	beside := func(name string) format.Place {
		if strings.EqualFold(name, src.Name()) {
			return nil
		}
		return src.Beside(name)
	}
	for _, name := range spellings(src, f.name) {
		if place := beside(name); place != nil {
			return place
		}
	}
	if !only {
		return nil
	}
	for _, ending := range []string{path.Ext(f.name), ".bin", ".iso", ".img"} {
		if place := beside(src.Stem() + ending); place != nil {
			src.Warn("%q is not beside the sheet, so %q is used", f.name, place.Name())
			return place
		}
	}
	return nil
}

// spellings returns the paths that a FILE line may stand for, the likeliest first.
func spellings(src *format.Source, stored string) (paths []string) {
	forms := []string{stored}
	if charset := src.Option(text.NameCharset); charset != "" {
		if decoded, fits := text.InCharset(stored, charset); fits {
			forms = append(forms, decoded)
		}
	}
	for _, name := range forms {
		name = strings.ReplaceAll(name, `\`, "/")
		paths = append(paths, name, path.Base(name))
	}
	// In stored bytes a backslash may be half of a Japanese letter, so each could be where the folders end.
	const mostFolders = 16
	for rest, n := path.Base(stored), 0; n < mostFolders && strings.Contains(rest, `\`); n++ {
		paths = append(paths, rest)
		_, rest, _ = strings.Cut(rest, `\`)
	}
	return paths
}

// openFile returns the sectors that a FILE line stands for.
func openFile(src *format.Source, f *file, only bool) (*format.Source, error) {
	place := find(src, f, only)
	if place == nil && !utf8.ValidString(f.name) && src.Option(text.NameCharset) == "" {
		return nil, fault.Unsupported("the sheet names %q, which is not UTF-8; name its character set with --set charset=NAME", f.name)
	}
	if place == nil {
		return nil, fault.Damaged("the sheet names %q, and no such file is beside it", f.name)
	}
	image := place.Source()
	if err := image.Readable(); err != nil {
		return nil, fmt.Errorf("%q: %w", f.name, err)
	}
	switch {
	case image.Has(0, "RIFF") && image.Has(8, "WAVE"):
		info, err := wav.ReadInfo(image.LittleEndian())
		if err != nil {
			return nil, err
		}
		if info.Rate != cd.Rate || info.Channels != 2 || info.Bits != 16 {
			return nil, fault.Unsupported("%q is not 16-bit stereo at 44100 Hz, as CD audio must be", f.name)
		}
		return image.Slice(info.DataAt, info.DataSize), nil
	case f.kind != "" && f.kind != "BINARY" && f.kind != "MOTOROLA" || image.HasEnding(".mp3", ".ogg", ".flac", ".ape"):
		return nil, fault.Unsupported("%q is compressed sound, not raw sectors or WAV", f.name)
	}
	return image, nil
}
