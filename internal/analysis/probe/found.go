package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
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
		Members: func(src *format.Source) (members []format.Member, err error) {
			finds, err := dig(context.Background(), src)
			for _, f := range finds {
				member := f.member(src)
				member.Find = f.record()
				members = append(members, member)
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
	for _, c := range result.Cels {
		if chosen && c.Coded() {
			c.Own = 0
		}
		all = append(all, dugUp{find{offset: c.Offset, size: c.Size}, &c, palette, chosen && c.Coded()})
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

func (d dugUp) member(src *format.Source) format.Member {
	if d.cel == nil {
		return d.stored(src)
	}
	paletteSize := d.cel.Palette.Size
	if d.chosen {
		paletteSize = int64(len(d.palette))
	}
	member := format.Member{Path: []string{fmt.Sprintf("%08X.cel", d.offset)}, Size: d.cel.FileSize(paletteSize), Label: d.doubts()}
	member.Rules = format.Settings{"overlap": strconv.FormatBool(d.cel.Overlaps), "own-colours": strconv.Itoa(d.cel.Own)}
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

// doubts says what of a cel is a guess.
func (d dugUp) doubts() string {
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
func (d dugUp) entries(src *format.Source) ([]byte, error) {
	if d.chosen || d.cel.Palette.Size == 0 {
		return d.palette, nil
	}
	entries := make([]byte, d.cel.Palette.Size)
	return entries, binio.ReadFull(src, entries, d.cel.Palette.Offset)
}

// putBack writes new bytes over the old. Nothing moves, as it is not known what points where.
func (dig finder) putBack(w *format.Writing, replaced map[int]format.Member) error {
	finds, err := dig(w.Context, w.Original)
	if err != nil {
		return err
	}
	patches := make(map[int64][]byte)
	var refusals []error
	for _, i := range slices.Sorted(maps.Keys(replaced)) {
		if err := finds[i].patch(w, replaced[i], patches); err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", replaced[i].SlashPath(), err))
		}
		if i > 0 && finds[i-1].offset == finds[i].offset || i+1 < len(finds) && finds[i+1].offset == finds[i].offset {
			w.Warn("%s shares its pixels with a cel in other colours, which changes too", replaced[i].SlashPath())
		}
	}
	splicer, free := format.NewSplicer(w.Original), int64(0)
	for _, at := range slices.Sorted(maps.Keys(patches)) {
		if at < free {
			refusals = append(refusals, fault.DoesNotFit("two edits change the bytes at offset %d; undo one", at))
		}
		free = at + int64(len(patches[at]))
		splicer.Replace(at, free-at, format.MemberOf("", patches[at]))
	}
	if err := fault.Join(refusals...); err != nil {
		return err
	}
	return splicer.Write(w)
}

// patch adds, by their offset, the bytes that put a new member in the find's place.
func (d dugUp) patch(w *format.Writing, member format.Member, patches map[int64][]byte) error {
	if d.cel == nil && member.Size > d.size {
		return fault.DoesNotFit("it has %d bytes, and there is room for %d", member.Size, d.size)
	}
	data, err := w.Bytes(member)
	if err != nil {
		return err
	}
	if d.cel == nil {
		patches[d.offset] = append(data, make([]byte, d.size-member.Size)...)
		if member.Size < d.size {
			w.Warn("%s is %d bytes shorter, and zeros fill its place; the game may keep its old size",
				member.SlashPath(), d.size-member.Size)
		}
		return nil
	}
	palette, err := d.entries(w.Original)
	if err != nil {
		return err
	}
	rows, entries, err := d.cel.Refit(data, palette)
	if err != nil {
		return err
	}
	if other := patches[d.offset]; other != nil && !bytes.Equal(other, rows) {
		return fault.DoesNotFit("it shares its pixels with another edited cel; undo one of the edits")
	}
	patches[d.offset] = rows
	if !bytes.HasPrefix(palette, entries) {
		patches[d.cel.Palette.Offset] = entries
	}
	return nil
}

// cels is the guess that a file holds cels without their chunks.
func (p *prober) cels() {
	const longest = 64 << 20
	size := min(p.src.Size(), longest)
	if size < p.src.Size() {
		p.Sampled = append(p.Sampled, fmt.Sprintf("cels: only the first %d KB", size>>10))
	}
	result, err := cels.Find(p.ctx, p.src, size, p.files)
	p.err, p.Sampled = fault.Join(p.err, err), append(p.Sampled, result.Sampled...)
	if len(result.Cels) == 0 {
		return
	}
	guess := Guess{Kind: KindCels, Confidence: 0.6, Offset: result.Cels[0].Offset, Format: format.FoundID}
	signals, colours := make(map[cels.Signal]int), make(map[cels.Colours]int)
	for i, c := range result.Cels {
		signals[c.Signal]++
		colours[c.Colours]++
		if i == 0 || c.Offset != result.Cels[i-1].Offset {
			guess.Size += c.Size
		}
	}
	if len(result.Cels)-signals[cels.BareRows] >= 3 {
		guess.Confidence = 0.89
	}
	for _, signal := range slices.Sorted(maps.Keys(signals)) {
		guess.Evidence = append(guess.Evidence, fmt.Sprintf("%d found by %s", signals[signal], signal))
	}
	guess.Evidence = append(guess.Evidence, fmt.Sprintf("palettes: %d stated, %d guessed, %d not found, %d not needed",
		colours[cels.Stated], colours[cels.Guessed], colours[cels.NoPalette], colours[cels.Direct]))
	guess.Title = fmt.Sprintf("3DO cels, %.0f%% of the bytes: %d", 100*float64(guess.Size)/float64(size), len(result.Cels))
	p.Guesses = append(p.Guesses, guess)
}
