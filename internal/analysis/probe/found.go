package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

var paletteOption = format.Option{Key: "palette",
	Help: "the colours of found cels: grey, the offset of a palette in the file, or a cel or a file of 16-bit colours nearby"}

// Found returns the format that opens any file as the cels and the known files that digging finds in it.
func Found(k Knowledge) *format.Format { return finder(k.dig).format() }

// A finder returns the finds of a file. With an error it returns what it had found.
type finder func(context.Context, *format.Source) ([]dugUp, error)

func (dig finder) format() *format.Format {
	return &format.Format{
		ID:       format.FoundID,
		Title:    "Any file, as the cels and known files found in it",
		Kind:     media.KindArchive,
		Evidence: format.Verified,
		Options:  []format.Option{paletteOption},
		Holds:    format.TaggedFiles,
		Members: func(src *format.Source) ([]format.Member, error) {
			finds, err := dig(context.Background(), src)
			members := make([]format.Member, len(finds))
			for i := range finds {
				members[i] = finds[i].member(src)
				members[i].Find = finds[i].record()
			}
			return members, err
		},
		Recall: func(records []json.RawMessage) *format.Format { return recalled(records).format() },
		Write:  format.Writers{Container: format.ReplacingOnly(dig.putBack)},
	}
}

// A dugUp is a known file or a cel.
type dugUp struct {
	find
	cel *cels.Cel
	// palette, if chosen, is the one that the user gave. It is empty for greys.
	palette []byte
	chosen  bool
}

// dig returns all that a file holds, in its order. With an error it returns what it had found.
func (k Knowledge) dig(ctx context.Context, src *format.Source) (all []dugUp, err error) {
	if all, err = k.carve(ctx, src); err != nil {
		return all, err
	}
	var files []cels.Range
	for _, f := range all {
		files = append(files, f.asRange())
	}
	result, err := cels.Find(ctx, src, src.Size(), files)
	for _, text := range result.Sampled {
		src.Warn("%s", text)
	}
	var palette []byte
	var chosen bool
	if slices.ContainsFunc(result.Cels, cels.Cel.Coded) {
		palette, chosen = chosenPalette(src)
	}
	all = slices.Grow(all, len(result.Cels))
	for i := range result.Cels {
		c := &result.Cels[i]
		d := dugUp{find: find{offset: c.Offset, size: c.Size}, cel: c}
		if chosen && c.Coded() {
			d.palette, d.chosen = palette, true
			c.Own = 0 // so that no edit writes these colours over the file's
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b dugUp) int { return cmp.Compare(a.offset, b.offset) })
	return all, err
}

func (f find) asRange() cels.Range { return cels.Range{Offset: f.offset, Size: f.size} }

// chosenPalette returns the entries that the option names. A value that names none may be meant for another format.
func chosenPalette(src *format.Source) (entries []byte, chosen bool) {
	const size, largestFile = 64, 4 << 20
	name := src.Option(paletteOption)
	if name == "" || slices.Contains([]string{"grey", "greys", "gray"}, strings.ToLower(name)) {
		return nil, name != ""
	}
	if offset, err := strconv.ParseInt(name, 0, 64); err == nil && offset >= 0 && offset+2 <= src.Size() {
		entries = make([]byte, min(size, src.Size()-offset)&^1)
		return entries, binio.ReadFull(src, entries, offset) == nil
	}
	if place := src.Find(name); place != nil && place.Source().Size() <= largestFile {
		data, _ := place.Source().Bytes()
		if entries = cels.PaletteIn(data); entries == nil && len(data) <= size {
			entries = data[:len(data)&^1]
		}
	}
	if len(entries) == 0 {
		src.Warn("palette=%s is no offset in the file, and no cel or file of 16-bit colours nearby, so it is not used", name)
	}
	return entries, len(entries) > 0
}

func (d *dugUp) member(src *format.Source) format.Member {
	if d.cel == nil {
		return d.stored(src)
	}
	paletteSize := d.cel.Palette.Size
	if d.chosen {
		paletteSize = int64(len(d.palette))
	}
	member := format.Member{Path: []string{fmt.Sprintf("%08X.cel", d.offset)}, Size: d.cel.FileSize(paletteSize), Label: d.doubts()}
	member.Rules = celRules()[celRoom{d.cel.Overlaps, d.cel.Own}]
	member.Open = func() (io.ReaderAt, error) {
		palette, err := d.entries(src)
		if err != nil {
			return nil, err
		}
		file, err := d.cel.File(src, palette)
		return bytes.NewReader(file), err
	}
	return member
}

// A celRoom is what an edit of a found cel has to keep to.
type celRoom struct {
	overlaps   bool
	ownColours int
}

// celRules holds the settings for each celRoom. Finds share them, as a map for each would double their memory.
var celRules = sync.OnceValue(func() map[celRoom]format.Settings {
	all := make(map[celRoom]format.Settings)
	for own := range len(celpix.PLUT{}) + 1 {
		for _, overlaps := range []bool{false, true} {
			all[celRoom{overlaps, own}] = format.Settings{"overlap": strconv.FormatBool(overlaps), "own-colours": strconv.Itoa(own)}
		}
	}
	return all
})

// doubts says what of a cel is a guess.
func (d *dugUp) doubts() string {
	var guessed []string
	if d.cel.Signal == cels.BareRows {
		guessed = append(guessed, "bounds")
	}
	if d.cel.Colours == cels.Guessed && !d.chosen {
		guessed = append(guessed, "colours")
	}
	if guessed == nil {
		return ""
	}
	return strings.Join(guessed, " and ") + " guessed"
}

// entries returns the palette that a cel is shown in.
func (d *dugUp) entries(src *format.Source) ([]byte, error) {
	if d.chosen || d.cel.Palette.Size == 0 {
		return d.palette, nil
	}
	entries := make([]byte, d.cel.Palette.Size)
	return entries, binio.ReadFull(src, entries, d.cel.Palette.Offset)
}
