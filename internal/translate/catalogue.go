// Package translate finds the strings of a game, keeps them in a catalogue, and turns its translations into edits.
package translate

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/interchange/po"
)

// A String is a text at one place, and its translation. The public type of this name explains the fields.
type String struct {
	Path        string
	Offset      int64
	Text        string
	Room        int
	Padded      bool
	Signed      bool
	UsedBy      []string
	Translation string
	Fuzzy       bool
	Obsolete    bool
	Comments    []string
	Line        int
}

func (s String) location() string { return fmt.Sprintf("%s@%#x", s.Path, s.Offset) }

// A Catalogue is the strings of a game.
type Catalogue struct {
	Name    string // of its file, for messages
	Game    string
	Charset string
	Strings []String
	// Head holds the header of the file that it was read from, so that an editor's fields survive.
	Head po.File
}

// The header's fields that are Trowel's.
const (
	versionField = "X-Trowel-Catalogue"
	charsetField = "X-Trowel-Charset"
	gameField    = "Project-Id-Version"

	version = "1"
)

// The notes of an entry. They are for the translator, and writing back works them out anew.
const (
	roomNote   = "room: %d bytes"
	usersNote  = "used by: "
	paddedNote = "a shorter text is filled up with spaces"
	signedNote = "the program is signed, and an edit breaks its signature"
)

// Write writes the catalogue as a PO file.
func (c Catalogue) Write(w io.Writer) error {
	file := po.File{Comments: c.Head.Comments, Header: slices.Clone(c.Head.Header)}
	for _, name := range []string{gameField, "PO-Revision-Date", "Last-Translator", "Language-Team", "Language"} {
		file.Set(name, file.Get(name)) // gettext wants these, even if they are empty
	}
	file.Set(gameField, c.Game)
	file.Set("MIME-Version", "1.0")
	file.Set("Content-Type", "text/plain; charset=UTF-8")
	file.Set("Content-Transfer-Encoding", "8bit")
	file.Set(versionField, version)
	file.Set(charsetField, cmp.Or(c.Charset, ascii))
	for _, s := range c.Strings {
		file.Entries = append(file.Entries, s.entry())
	}
	return file.Write(w)
}

func (s String) entry() po.Entry {
	e := po.Entry{Context: s.location(), ID: s.Text, Translation: s.Translation, Comments: s.Comments, Obsolete: s.Obsolete}
	e.Notes = []string{fmt.Sprintf(roomNote, s.Room)}
	if len(s.UsedBy) > 0 {
		e.Notes = append(e.Notes, usersNote+strings.Join(s.UsedBy, ", "))
	}
	if s.Padded {
		e.Notes = append(e.Notes, paddedNote)
	}
	if s.Signed {
		e.Notes = append(e.Notes, signedNote)
	}
	if s.Fuzzy {
		e.Flags = append(e.Flags, "fuzzy")
	}
	if isFormat(s.Text) {
		e.Flags = append(e.Flags, "c-format")
	}
	return e
}

// Read reads a PO file that Write wrote, and any editor saved.
func Read(name string, data []byte) (Catalogue, error) {
	file, err := po.Read(data)
	if err != nil {
		return Catalogue{}, err
	}
	switch stated := file.Get(versionField); {
	case stated != version && stated != "":
		return Catalogue{}, fault.Unsupported("it is a catalogue of version %.20q, and this Trowel reads version %s", stated, version)
	case stated == "" && len(file.Entries) == 0:
		return Catalogue{}, fault.Damaged("it holds no catalogue")
	}
	c := Catalogue{
		Name:    name,
		Game:    file.Get(gameField),
		Charset: text.UsualName(file.Get(charsetField)),
		Head:    po.File{Comments: file.Comments, Header: file.Header},
	}
	for _, e := range file.Entries {
		s, err := stringOf(e)
		if err != nil {
			return Catalogue{}, err
		}
		c.Strings = append(c.Strings, s)
	}
	return c, nil
}

func stringOf(e po.Entry) (String, error) {
	at := strings.LastIndex(e.Context, "@")
	offset, err := strconv.ParseInt(e.Context[at+1:], 0, 64)
	if at < 0 || err != nil || offset < 0 {
		return String{}, fault.Damaged(
			"line %d: the msgctxt %.60q is no place, such as \"LaunchMe/code@0x1a4\"; `trowel strings` makes a catalogue",
			e.Line, e.Context)
	}
	s := String{
		Path:        e.Context[:at],
		Offset:      offset,
		Text:        e.ID,
		Padded:      slices.Contains(e.Notes, paddedNote),
		Signed:      slices.Contains(e.Notes, signedNote),
		Translation: e.Translation,
		Fuzzy:       slices.Contains(e.Flags, "fuzzy"),
		Obsolete:    e.Obsolete,
		Comments:    e.Comments,
		Line:        e.Line,
	}
	for _, note := range e.Notes {
		if users, found := strings.CutPrefix(note, usersNote); found {
			s.UsedBy = strings.Split(users, ", ")
		} else if strings.HasPrefix(note, "room:") {
			fmt.Sscanf(note, roomNote, &s.Room) // a note that somebody changed costs only itself
		}
	}
	return s, nil
}
