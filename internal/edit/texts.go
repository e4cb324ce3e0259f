package edit

import (
	"unicode/utf8"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

func isText(n *tree.Node) bool {
	f := n.Identify().Format
	return f != nil && f.Kind == media.KindText
}

func contentOf(text *tree.Node) string {
	data, _ := text.Source().Bytes() // writing it reports the error
	return string(data)
}

func hasByteOrderMark(text *tree.Node) bool {
	src := text.Source()
	return src.HasUTF16Mark() || src.Has(0, "\uFEFF")
}

// isStoredAlike reports whether a text's bytes could be those that the game keeps in the place of another.
func isStoredAlike(original, with *tree.Node) bool {
	old, given := contentOf(original), contentOf(with)
	isUnicode := utf8.ValidString(given) && utf8.RuneCountInString(given) < len(given)
	return !isUnicode && !hasByteOrderMark(with) && !hasByteOrderMark(original) && format.IsRichText(given) == format.IsRichText(old)
}

// keepLineEnds gives a text that goes in without being encoded the line ends of its original, if an editor has changed them.
func (r *Request) keepLineEnds() {
	if !isText(r.File) || !isText(r.Raw) {
		return
	}
	old, given := contentOf(r.File), contentOf(r.Raw)
	mixesThem := format.WithLineEnds(old, old) != old
	if mixesThem && format.LineEnd(given) == format.LineEnd(old) {
		return
	}
	if kept := format.WithLineEnds(given, old); kept != given {
		r.amended = []byte(kept)
		r.Notes = append(r.Notes, "it gets the original's line ends")
	}
}
