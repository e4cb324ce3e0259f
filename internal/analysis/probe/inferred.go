package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/analysis/probe/table"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const inferredID = "inferred"

var guessOption = format.Option{Key: "guess", Help: "which of the tables and partial leads that probe lists; by default the table", Min: 1, Max: 3}

// A Loader makes a format of a description.
type Loader func(name string, text []byte) (*format.Format, error)

// Inferred returns the format that opens an unknown archive by the table that is found in it.
// It writes one back through the table's description.
func Inferred(k Knowledge, load Loader) *format.Format {
	return &format.Format{
		ID:       inferredID,
		Title:    "Unknown archive, by its inferred table",
		Kind:     media.KindArchive,
		Evidence: format.Verified,
		Options:  []format.Option{guessOption},
		Members: func(src *format.Source) ([]format.Member, error) {
			t, err := k.chosenTable(src)
			return membersOf(src, t), err
		},
		Write: format.Writers{Container: func(w *format.Writing, list format.List) error { return k.repack(w, list, load) }},
	}
}

// chosenTable takes a partial lead only if the user has asked for it by its number.
func (k Knowledge) chosenTable(src *format.Source) (table.Table, error) {
	tables, _ := k.inferTables(src)
	n := src.Int(guessOption)
	switch {
	case len(tables) == 0:
		return table.Table{}, fault.Join(src.Readable(), fault.Unsupported("no table was found"))
	case n > len(tables):
		return table.Table{}, fault.Unsupported("there is no guess %d, as the search found %d", n, len(tables))
	case n > 0:
		return tables[n-1], nil
	case tables[0].Confidence < table.Sure:
		return table.Table{}, fault.Unsupported("no table was found, only a partial lead (%.0f%%); --set guess=1 takes it", 100*tables[0].Confidence)
	}
	return tables[0], nil
}

func membersOf(src *format.Source, t table.Table) (members []format.Member) {
	for _, m := range t.Members {
		path := strings.FieldsFunc(m.Name, func(r rune) bool { return r == '/' || r == '\\' })
		if len(path) == 0 {
			path = []string{fmt.Sprintf("%03d", m.Slot)}
		}
		member := src.Stored(path, m.Offset, m.Size)
		member.ModTime, members = m.ModTime, append(members, member)
	}
	return members
}

func (k Knowledge) repack(w *format.Writing, list format.List, load Loader) error {
	t, err := k.chosenTable(w.Original)
	if err != nil {
		return err
	}
	described, err := load("the inferred description", []byte(describeTable("", t)))
	if err != nil {
		return fault.Unsupported("this table cannot be written back: %v", err)
	}
	listed, err := described.Members(w.Original)
	sameSize := func(a format.Member, b table.Member) bool { return a.Size == b.Size }
	if err != nil || !slices.EqualFunc(listed, t.Members, sameSize) {
		return fault.Unsupported("this table is too irregular to be written back; correct what `trowel probe --describe` writes, and pass it with --using")
	}
	w.Warn("the table is inferred, so fields that were not understood, such as checksums, stay as they are")
	return described.Write.Container(w, list)
}
