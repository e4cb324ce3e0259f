package probe

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/analysis/probe/table"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const inferredID = "inferred"

var guessOption = format.Option{Key: "guess", Min: 1, Max: 3,
	Help: "which of the tables and partial leads that probe lists; by default the table"}

// A Loader makes a format of a description.
type Loader func(name string, text []byte) (*format.Format, error)

// An archive is all that it takes to list a file by an inferred table and to write it back, with no search.
// Manifests keep it, so a key never changes its meaning.
type archive struct {
	Description string `json:"description"`
	// Members is left out of a record if the description gives the same. It then also lists the file after an edit.
	Members []archiveMember `json:"members,omitempty"`
}

type archiveMember struct {
	Name    string    `json:"name"`
	Offset  int64     `json:"offset"`
	Size    int64     `json:"size"`
	ModTime time.Time `json:"-"`
}

// A guesser returns the archive that a file is. With an error it may return what it made of the rest.
type guesser func(*format.Source) (archive, error)

// Inferred returns the format that opens an unknown archive by the table that is found in it.
// It writes one back through the table's description.
func Inferred(k Knowledge, load Loader) *format.Format { return guesser(k.inferArchive).format(load) }

func (guess guesser) format(load Loader) *format.Format {
	return &format.Format{
		ID:       inferredID,
		Title:    "Unknown archive, by its inferred table",
		Kind:     media.KindArchive,
		Evidence: format.Verified,
		Options:  []format.Option{guessOption, format.UnknownOption},
		Members: func(src *format.Source) ([]format.Member, error) {
			a, err := guess(src)
			if a.Members == nil && err == nil {
				_, listed, err := a.described(src, load)
				return listed, err
			}
			return a.membersIn(src), err
		},
		Record: func(src *format.Source) []json.RawMessage {
			a, err := guess(src)
			if err != nil {
				return nil
			}
			_, listed, err := a.described(src, load)
			alike := func(a format.Member, b archiveMember) bool { return a.Size == b.Size && slices.Equal(a.Path, b.path()) }
			if err == nil && slices.EqualFunc(listed, a.Members, alike) {
				a.Members = nil
			}
			return []json.RawMessage{marshal(a)}
		},
		Recall: func(records []json.RawMessage) *format.Format {
			return guesser(func(src *format.Source) (archive, error) { return recallArchive(records, src.Size()) }).format(load)
		},
		Write: format.Writers{Container: func(w *format.Writing, list format.List) error {
			a, err := guess(w.Original)
			if err != nil {
				return err
			}
			return a.repack(w, list, load)
		}},
	}
}

func (k Knowledge) inferArchive(src *format.Source) (archive, error) {
	tables, _, unread := k.inferTables(src)
	t, err := chooseTable(tables, src.Int(guessOption))
	if err != nil {
		return archive{}, fault.Join(unread, err)
	}
	a := archive{Description: describeTable("", t)}
	for _, m := range t.Members {
		if strings.Trim(m.Name, `/\`) == "" {
			m.Name = fmt.Sprintf("%03d", m.Slot)
		}
		a.Members = append(a.Members, archiveMember{m.Name, m.Offset, m.Size, m.ModTime})
	}
	return a, unread
}

// chooseTable takes a partial lead only if the user has asked for it by its number, which counts from 1.
func chooseTable(tables []table.Table, number int) (table.Table, error) {
	switch {
	case len(tables) == 0:
		return table.Table{}, fault.Unsupported("no table was found")
	case number > len(tables):
		return table.Table{}, fault.Unsupported("there is no guess %d, as the search found %d", number, len(tables))
	case number > 0:
		return tables[number-1], nil
	case tables[0].Confidence < table.Sure:
		percent := 100 * tables[0].Confidence
		return table.Table{}, fault.Unsupported("no table was found, only a partial lead (%.0f%%); --set guess=1 takes it", percent)
	}
	return tables[0], nil
}

func recallArchive(records []json.RawMessage, fileSize int64) (a archive, err error) {
	if len(records) != 1 {
		return a, fault.Damaged("it has %d records of its table, and should have one", len(records))
	}
	if err := json.Unmarshal(records[0], &a); err != nil {
		return archive{}, fault.Damaged("the record of its table: %w", err)
	}
	for _, m := range a.Members {
		if len(m.path()) == 0 || !inFile(m.Offset, m.Size, fileSize) {
			return archive{}, fault.Damaged("the record of its table has a member that cannot be: %q at offset %d", m.Name, m.Offset)
		}
	}
	return a, nil
}

func (m archiveMember) path() []string {
	return strings.FieldsFunc(m.Name, func(r rune) bool { return r == '/' || r == '\\' })
}

func (a archive) membersIn(src *format.Source) []format.Member {
	members := make([]format.Member, len(a.Members))
	for i, m := range a.Members {
		members[i] = src.Stored(m.path(), m.Offset, m.Size)
		members[i].ModTime = m.ModTime
	}
	return members
}

// described returns the description as a format, and the members that it gives.
func (a archive) described(src *format.Source, load Loader) (*format.Format, []format.Member, error) {
	f, err := load("the inferred description", []byte(a.Description))
	if err != nil {
		return nil, nil, fault.Unsupported("%v", err)
	} else if f.Members == nil {
		return nil, nil, fault.Damaged("the description of its table gives no members")
	}
	listed, err := f.Members(src)
	return f, listed, err
}

func (a archive) repack(w *format.Writing, list format.List, load Loader) error {
	described, listed, err := a.described(w.Original, load)
	if described == nil {
		return fmt.Errorf("this table cannot be written back: %w", err)
	}
	sameSize := func(a format.Member, b archiveMember) bool { return a.Size == b.Size }
	if err != nil || a.Members != nil && !slices.EqualFunc(listed, a.Members, sameSize) {
		return fault.Unsupported("this table is too irregular to be written back; " +
			"correct what `trowel probe --describe` writes, and pass it with --using")
	}
	w.Warn("the table is inferred, so fields that were not understood stay as they are")
	return described.Write.Container(w, list)
}
