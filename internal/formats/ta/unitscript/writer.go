package unitscript

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/bos"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
)

func encode(w *format.Writing, edit format.Edit) error {
	if len(edit.Files) == 0 {
		return edit.Refuse("BOS source")
	}
	src := edit.Files[0].Source
	switch {
	case cob.Probe(src).Score > 0:
		_, err := cob.Read(src)
		return fault.Join(err, w.Copy(w, src, 0, src.Size()))
	case src.Has(0, "; version ") || strings.HasSuffix(strings.ToLower(src.Name()), ".cob.txt"):
		return fault.Unsupported("%s is a listing, which cannot be compiled; convert --editable writes the script as BOS, which can",
			src.Name())
	}
	p, err := compile(w, src)
	if err != nil {
		return err
	}
	if w.Original != nil {
		if old, err := cob.Read(w.Original); err == nil && old.Version == p.Version && bos.Compare(bos.Stripped(old), p) == nil {
			w.Note("its code is as it was")
			return w.Keep(0, w.Original.Size())
		}
	}
	w.Note("%s, %s", format.Counted(len(p.Scripts), "script"), format.Counted(len(p.Pieces), "piece"))
	return w.Put(p.Bytes())
}

func compile(w *format.Writing, src *format.Source) (*cob.Program, error) {
	o, err := chosen(w.Option, options...)
	if err != nil {
		return nil, err
	}
	o.Limits, o.Warn = w.Limits, w.Warn
	file, err := includer{src, w.Surroundings()}.open(src)
	if err != nil {
		return nil, err
	}
	p, err := bos.Compile(file, o)
	switch {
	case err != nil:
		return nil, err
	case len(p.Scripts) == 0 && len(p.Pieces) == 0:
		return nil, fault.DoesNotFit("%s has no scripts and no pieces", src.Name())
	case len(p.Sounds) > 0 && p.Version == cob.PlainVersion:
		return nil, fault.DoesNotFit("%s plays sounds, for which %s must be %d", src.Name(), bos.VersionKey, cob.SoundVersion)
	}
	return p, nil
}

// An includer opens source files. It searches around the one that is compiled, and then around the script that it replaces.
type includer struct{ main, game *format.Source }

func (in includer) open(src *format.Source) (*bos.File, error) {
	if most := src.Limits().MemberBytes / 32; src.Size() > most {
		return nil, fault.OverLimit("%s has %d bytes, and source may have %d", src.Name(), src.Size(), most)
	}
	data, err := src.Bytes()
	if err == nil {
		// Old sources have comments in any code page. Bytes that are not UTF-8 do no harm there, and are refused elsewhere.
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name(), err)
	}
	return &bos.File{Name: src.Name(), Text: string(data), Include: func(name string) (*bos.File, error) {
		found := in.find(src, path.Clean(name))
		if found == nil {
			return nil, fmt.Errorf("the include %q is not beside %s; name its folder with --with", name, src.Name())
		}
		return in.open(found.Source())
	}}, nil
}

func (in includer) find(from *format.Source, name string) format.Place {
	up := 0
	for ; strings.HasPrefix(name, "../"); up++ {
		name = name[len("../"):]
	}
	var folders []format.Place
	for _, src := range []*format.Source{from, in.main, in.game} {
		if around := src.Around(); up < len(around) {
			folders = append(folders, around[up])
		}
	}
	with := slices.Concat(in.main.With(), in.game.With())
	for _, place := range append(folders, with...) {
		// convert adds .txt to a header, and that is the one which the user may have edited.
		for _, spelling := range []string{name, name + ".txt"} {
			if file := format.Lookup(place, spelling); file != nil {
				return file
			}
		}
		if !place.IsFolder() && strings.EqualFold(place.Name(), path.Base(name)) {
			return place
		}
	}
	if up == 0 {
		name = "scripts/" + name
	}
	for _, tier := range overlay.Of(in.game).Tiers {
		for _, layer := range tier.Layers {
			if file := format.Lookup(layer, name); file != nil {
				return file
			}
		}
	}
	return nil
}
