// Package texts reads and writes the messages and books of Alone in the Dark.
package texts

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/media"
)

// Ending is that of an archive's text entries.
const Ending = ".text"

// Format is a DOS text in the character set of the game's font.
var Format = &format.Format{
	ID:       "aitd-text",
	Title:    "Alone in the Dark text",
	Kind:     media.KindText,
	Evidence: format.Documented,
	Options:  []format.Option{charsetOption},
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf((src.Has(0, "@1:") || src.HasEnding(Ending)) && Is(src), format.Likely)
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Text, error) { return text.Decode(src, charsetOption) }),
	Write: format.Writers{Encode: format.EncodeOne(encode)},
}

var charsetOption = text.Charset("aitd")

const endOfFile = 0x1A

// Is reports whether src is text that ends as DOS ends one.
func Is(src *format.Source) bool {
	var last [1]byte
	if src.Size() > 1 {
		src.ReadAt(last[:], src.Size()-1) // a failure leaves the zero
	}
	isControl := func(b rune) bool { return b < ' ' && !strings.ContainsRune("\t\n\r\x1A", b) }
	return last[0] == endOfFile && !bytes.ContainsFunc(src.Head(), isControl)
}

func encode(w *format.Writing, edit format.Edit) error {
	if w.Original != nil && bytes.Contains(w.Original.Head(), []byte("\n")) {
		return text.Write(w, edit, charsetOption)
	}
	edited, err := edit.Text()
	if err != nil {
		return err
	}
	data, err := text.Encode(w, strings.ReplaceAll(edited.Content, "\n", "\r\n"), charsetOption)
	return cmp.Or(err, w.Put(append(data, endOfFile)))
}
