// Package txt reads and writes Dr. Riptide's texts, which are made for the PC's text screen.
package txt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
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
	Write:    format.Writers{Encode: format.EncodeOne(encode)},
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
		isPlain := text.Looks(head) && utf8.Valid(head)
		shown := []byte(strings.Map(toSymbol, string(head)))
		return format.MatchIf(!isPlain && text.Looks(shown), format.Likely)
	}
	return format.Match{}
}

func decode(src *format.Source) (*media.Text, error) {
	t, err := text.Decode(src, charsetOption)
	if t != nil && src.Option(charsetOption) == screenCharset {
		t.Content = strings.Map(toSymbol, t.Content)
	}
	return t, err
}

func fromSymbol(c rune) rune {
	if code := slices.Index(screenSymbols, c); code >= 0 {
		return rune(code)
	}
	return c
}

func encode(w *format.Writing, edit format.Edit) error {
	edited, err := edit.Text()
	if err != nil {
		return err
	}
	content := edited.Content
	if w.Option(charsetOption) == screenCharset {
		content = strings.Map(fromSymbol, content)
	}
	if w.Original != nil {
		warnOfWidth(w, content)
		return text.Write(w, format.EditOf(edit.Part, &media.Text{Content: content}), charsetOption)
	}
	data, err := text.Encode(w, strings.ReplaceAll(content, "\n", "\r\n"), charsetOption)
	if err != nil {
		return err
	}
	return w.Put(data)
}

// warnOfWidth takes the original's longest line as what the game's screen has room for.
func warnOfWidth(w *format.Writing, content string) {
	original, err := decode(w.Original)
	if err != nil {
		return
	}
	_, room := longestLine(original.Content)
	if number, length := longestLine(content); length > room {
		w.Warn("line %d has %d characters, and may not fit the screen: the original's longest has %d", number, length, room)
	}
}

func longestLine(content string) (number, length int) {
	for i, line := range strings.Split(content, "\n") {
		if n := utf8.RuneCountInString(line); n > length {
			number, length = i+1, n
		}
	}
	return number, length
}
