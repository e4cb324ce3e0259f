package archive

import (
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/formats/aitd/floor"
	"github.com/trowel/trowel/internal/formats/aitd/font"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/music"
	"github.com/trowel/trowel/internal/formats/aitd/pak"
	"github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/formats/aitd/texts"
	"github.com/trowel/trowel/internal/formats/standard/voc"
)

// A content is a sort of entry, and so of archive.
type content struct {
	name, ending string
	format       *format.Format // nil leaves it to the probes
	is           func(*format.Source) bool
	// weak marks a test that only a majority makes safe.
	weak bool
	// archives holds pieces of the names of such archives, for when the entries tell nothing.
	archives []string
}

var (
	unknown   = &content{name: "various", ending: ".bin"}
	backdrops = &content{name: "backdrops", ending: game.BackdropEnding, format: backdrop.Format}
	rooms     = &content{name: "floor", ending: ".rooms", format: floor.Rooms}
	cameras   = &content{name: "floor", ending: ".cameras", format: floor.Cameras}
	masks     = &content{name: "masks", ending: floor.MasksEnding, format: floor.Masks, is: floor.AreMasks, weak: true}
	books     = &content{name: "texts", ending: texts.Ending, format: texts.Format, is: texts.Is}
	palettes  = &content{name: "palettes", ending: game.PaletteEnding, format: backdrop.Palette}
	// doubtfulMasks have only the archive's name for them.
	doubtfulMasks = &content{name: "masks", ending: ".table", format: tables.Table, archives: []string{"MASK"}}
	film          = &content{name: "film", ending: ".frame", format: tables.Change, weak: true, is: func(src *format.Source) bool {
		data, _ := src.Bytes()
		return backdrop.IsChange(data)
	}}
)

// sorts holds those that an entry is tested for, with the surest tests first.
var sorts = []*content{
	{name: "sounds", ending: ".voc", is: func(src *format.Source) bool { return voc.Format.Probe(src).Score > 0 }},
	{name: "sounds", ending: ".aiff", is: func(src *format.Source) bool { return src.Has(0, "FORM") && src.Has(8, "AIF") }},
	{name: "music", ending: ".music", format: music.Format, is: music.Is},
	{name: "animations", ending: game.AnimEnding, format: body.Anim, is: body.IsAnim, archives: []string{"STANI"}},
	{name: "bodies", ending: body.Ending, format: body.Format, is: body.Is, archives: []string{"STBOD"}},
	{name: "fonts", ending: ".font", format: font.Format, is: font.Is},
	{name: "sprites", ending: ".sprites", format: tables.Sprites, is: tables.AreSprites},
	books,
	masks,
	doubtfulMasks,
	{name: "scripts", ending: script.Ending, format: script.Format, is: endsIn("\x0C\x00"), weak: true, archives: []string{"LIFE"}},
	{name: "tracks", ending: script.TrackEnding, format: script.Track, is: endsIn("\x02\x00"), weak: true, archives: []string{"TRAK"}},
	film,
	{name: "room animations", ending: ".room-anim", format: tables.RoomAnimation, archives: []string{"ANIM0", "ANIM1"}},
	{name: "tables", ending: ".table", format: tables.Table, archives: []string{"STMAT", "STHYB"}},
}

// endsIn tests for a program of 16-bit words by its last.
func endsIn(word string) func(*format.Source) bool {
	return func(src *format.Source) bool {
		data, _ := src.Bytes()
		return len(data)%2 == 0 && strings.HasSuffix(string(data[max(len(data)-2, 0):]), word)
	}
}

const (
	sampled      = 31       // entries, which vote on what an archive holds
	largestTried = 1 << 20  // bytes, of an entry that is decoded to tell what it is
	mostTried    = 32 << 20 // bytes, of an archive whose entries must be told one by one
)

// open decodes an entry to tell what it is, or returns nil.
func open(e *pak.Entry) *format.Source {
	if e.Size > largestTried {
		return nil
	}
	src, _ := e.Source() // whoever reads the member learns of damage
	return src
}

// isBlank reports whether an entry only keeps its number taken.
func isBlank(e *pak.Entry) bool { return e.Size <= int64(len(floor.Nothing)) }

// tell goes by size where it can, as pictures are the bulk of a game and have no other mark.
func tell(e *pak.Entry, weakToo bool) *content {
	if backdrop.IsDOS(e.Size) {
		return backdrops
	}
	src := open(e)
	if src == nil {
		return unknown
	}
	for _, c := range sorts {
		if c.is != nil && (weakToo || !c.weak) && c.is(src) {
			return c
		}
	}
	return unknown
}

// isFloor trusts the name too, so that ruined rooms give an error and do not pass for unknown data.
func isFloor(src *format.Source, entries []pak.Entry) bool {
	if len(entries) != 2 {
		return false
	}
	first := open(&entries[0])
	return first != nil && floor.AreRooms(first) || strings.HasPrefix(strings.ToUpper(src.Name()), "ETAGE")
}

// classify returns what most entries are. One entry proves nothing, as odd data may pass any test.
func classify(src *format.Source, entries []pak.Entry) *content {
	if isFloor(src, entries) {
		return rooms
	}
	var filled []*pak.Entry
	for i := range entries {
		if !isBlank(&entries[i]) {
			filled = append(filled, &entries[i])
		}
	}
	votes, count := make(map[*content]int), min(len(filled), sampled)
	for i := range count {
		votes[tell(filled[i*len(filled)/count], true)]++
	}
	if len(entries) > 0 && backdrop.StartsFilm(entries[0].Size) && votes[film] > 0 && 2*(votes[film]+votes[backdrops]) > count {
		return film // whose frames may be whole pictures too
	}
	for c, n := range votes {
		if 2*n > count && c != unknown && c != film {
			return c
		}
	}
	name := strings.ToUpper(src.Name())
	for _, c := range sorts {
		if slices.ContainsFunc(c.archives, func(piece string) bool { return strings.Contains(name, piece) }) {
			return c
		}
	}
	return unknown
}

func tellMasks(src *format.Source, e *pak.Entry, number int) *content {
	entry := open(e)
	if entry == nil {
		return masks
	}
	if _, err := floor.Masks.Describe(entry); err != nil {
		src.Warn("entry %d is only identified, as it is not laid out as masks are: %v", number, err)
		return doubtfulMasks
	}
	return masks
}

// contents tells each entry. Pictures come with palettes, fonts and more, so their majority speaks for no other entry.
func contents(src *format.Source, entries []pak.Entry) []*content {
	class := classify(src, entries)
	if class == rooms {
		return []*content{rooms, cameras}
	}
	all, tried := make([]*content, len(entries)), int64(0)
	for i := range entries {
		switch e := &entries[i]; {
		case e.Err != nil:
			all[i] = class
		case isBlank(e) && !class.weak && class != books: // a text may be that short
			all[i] = unknown
		case class == film && i == 0:
			all[i] = backdrops
		case class == doubtfulMasks && tried <= mostTried:
			all[i] = tellMasks(src, e, i)
			tried += min(e.Size, largestTried)
		case class != unknown && class != backdrops:
			all[i] = class
		case backdrop.IsDOS(e.Size):
			all[i] = backdrops
		case tried > mostTried:
			all[i] = unknown
		default:
			all[i] = tell(e, false)
			tried += min(e.Size, largestTried)
			if all[i] == unknown && e.Size == game.PaletteSize {
				all[i] = palettes
			}
		}
	}
	return all
}
