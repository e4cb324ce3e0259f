// Package txt reads and writes Dr. Riptide's texts, which are made for the PC's text screen.
package txt

import (
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/common/text"
	"github.com/trowel/trowel/media"
)

// Format is a text in the game's archive, or one taken out of it.
var Format = &format.Format{
	ID:       "riptide-text",
	Title:    "Dr. Riptide text",
	Kind:     media.KindText,
	Evidence: format.Documented,
	Options:  []format.Option{charsetOption},
	Probe:    probe,
	Parts:    format.OnePart(decode),
}

const screenCharset = "cp437"

var charsetOption = text.Charset(screenCharset)

// screenSymbols are what the screen shows for the codes under a space. Those that lay text out stay as they are.
var screenSymbols = []rune("\x00☺☻♥♦♣♠•◘\t\n♂\f\r♫☼►◄↕‼¶§▬↨↑↓\x1A\x1B∟↔▲▼")

func toSymbol(c rune) rune {
	if c < ' ' {
		return screenSymbols[c]
	}
	return c
}

// probe takes a loose file only by the game's own names, and only where plain text would misread it.
func probe(src *format.Source) format.Match {
	if !src.HasEnding(".txt") {
		return format.Match{}
	}
	switch strings.ToUpper(src.Stem()) {
	case "T_CAT", "T_EXIT", "T_HELP", "T_INST", "T_ORDER", "T_STORY":
		head := src.Head()
		return format.MatchIf(!(text.Looks(head) && utf8.Valid(head)) && text.Looks([]byte(strings.Map(toSymbol, string(head)))), format.Likely)
	}
	return format.Match{}
}

func decode(src *format.Source) (*media.Text, error) {
	t, err := text.Read(src, charsetOption)
	if t != nil && src.Option(charsetOption) == screenCharset {
		t.Content = strings.Map(toSymbol, t.Content)
	}
	return t, err
}
