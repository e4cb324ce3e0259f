// Package archive gives the PAK files of Alone in the Dark their meaning: what each entry is, and what all of them make together.
package archive

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/floor"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/pak"
	"github.com/trowel/trowel/media"
)

// PAK is any archive. Its members are named by number and content, as in "012.body".
var PAK = &format.Format{
	ID:       "aitd-pak",
	Title:    "Alone in the Dark archive",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Options:  []format.Option{backdrop.FilmRate, pak.CompressionOption},
	Probe:    probe,
	Describe: describe,
	KindOf: func(facts format.Facts) media.Kind {
		if facts["holds"] == film.name {
			return media.KindMovie
		}
		return media.KindArchive
	},
	Members: members,
	Parts:   filmParts,
	Write:   format.Writers{Container: format.PackOrRebuild(pak.Pack, pak.Rebuild), Packs: true},
}

// Floor is an archive of two entries, rooms and cameras.
var Floor = &format.Format{
	ID:       "aitd-floor",
	Title:    "Alone in the Dark floor",
	Kind:     media.KindModel,
	Evidence: format.Verified,
	Options:  []format.Option{floor.CameraOption, pak.CompressionOption},
	Probe:    probeFloor,
	Describe: func(src *format.Source) (format.Facts, error) {
		f, err := readFloor(src)
		if f == nil {
			return nil, err
		}
		return f.Facts(), err
	},
	Members: members,
	Parts:   floorParts,
	Write:   format.Writers{Container: rebuildFloor},
}

// probe lets damaged entries pass, if others or the name speak for the file.
func probe(src *format.Source) format.Match {
	if pak.Slots(src) == 0 {
		return format.Match{}
	}
	const tried = 16
	entries, err := pak.ReadFirst(src, tried)
	filled := 0
	for _, e := range entries {
		err = cmp.Or(err, e.Err)
		if e.Size > 0 {
			filled++
		}
	}
	switch {
	case filled >= 3 || filled > 0 && err == nil:
		return format.Match{Score: format.Likely}
	case src.HasEnding(".pak"):
		return format.Match{Score: format.Guess}
	}
	return format.Match{}
}

func probeFloor(src *format.Source) format.Match {
	if slots := pak.Slots(src); slots != 2 && slots != 3 {
		return format.Match{}
	}
	entries, _ := pak.Read(src)
	return format.MatchIf(isFloor(src, entries), format.Likely)
}

func describe(src *format.Source) (format.Facts, error) {
	entries, err := pak.Read(src)
	if err != nil {
		return nil, err
	}
	facts := format.Facts{"entries": len(entries), "holds": classify(src, entries).name}
	var methods []string
	damaged := 0
	for _, e := range entries {
		if e.Err != nil {
			damaged++
		} else if !slices.Contains(methods, e.Method.String()) {
			methods = append(methods, e.Method.String())
		}
	}
	if len(methods) > 0 {
		facts["methods"] = methods
	}
	if damaged > 0 {
		facts["damaged"] = damaged
	}
	if facts["holds"] == film.name {
		if movie, _ := backdrop.Film(src, entries); movie != nil { // its conversion reports damage
			facts.AddMovie(movie)
		}
	}
	return facts, nil
}

func members(src *format.Source) ([]format.Member, error) {
	entries, err := pak.Read(src)
	if err != nil {
		return nil, err
	}
	pak.CheckEnd(src, entries)
	labels := findLabels(src, len(entries))
	list := make([]format.Member, len(entries))
	for i, c := range contents(src, entries) {
		e := &entries[i]
		list[i] = e.Member(memberName(i, e, c))
		list[i].RawName, list[i].Label = e.Name, labels[i]
		if c.format != nil && e.Size > 0 {
			list[i].Format = c.format.ID
		}
	}
	return list, nil
}

// memberName starts with the number, by which the game and the other files know the entry.
func memberName(number int, e *pak.Entry, c *content) string {
	if e.Name == "" {
		return game.EntryName(number, c.ending)
	}
	stored := path.Base(strings.ReplaceAll(e.Name, "\\", "/"))
	if c == unknown || strings.EqualFold(path.Ext(stored), c.ending) {
		return game.EntryName(number, "-"+stored)
	}
	return game.EntryName(number, "-"+stored+c.ending)
}

func filmParts(src *format.Source) ([]format.Part, error) {
	entries, _ := pak.Read(src) // Members reports the error
	if len(entries) < 2 || !backdrop.StartsFilm(entries[0].Size) || classify(src, entries) != film {
		return nil, nil
	}
	part := format.NewPart("", func() (*media.Movie, error) { return backdrop.Film(src, entries) })
	for i := 1; i < len(entries); i++ { // the first is a picture that can be edited
		part.Covers = append(part.Covers, memberName(i, &entries[i], film))
	}
	return []format.Part{part}, nil
}

func readFloor(src *format.Source) (*floor.Floor, error) {
	entries, err := pak.Read(src)
	if err != nil {
		return nil, err
	}
	if len(entries) != 2 {
		return nil, fault.Unsupported("a floor of the first two games has 2 entries, and this has %d", len(entries))
	}
	rooms, err := entries[0].Source()
	if err != nil {
		return nil, err
	}
	cameras, unseen := entries[1].Source()
	f, err := floor.Read(rooms, cameras)
	return f, fault.Join(err, unseen)
}

func floorParts(src *format.Source) ([]format.Part, error) {
	f, err := readFloor(src)
	if f == nil {
		return nil, err
	}
	parts, tooMany := f.Parts(src)
	entries, _ := pak.Read(src) // readFloor has read them
	parts[0].Covers = []string{memberName(0, &entries[0], rooms), memberName(1, &entries[1], cameras)}
	return parts, fault.Join(err, tooMany)
}

func rebuildFloor(w *format.Writing, list format.List) error {
	if err := list.CheckSameMembers(); err != nil {
		return err
	}
	return pak.Rebuild(w, list)
}
