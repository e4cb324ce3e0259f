// Package text reads and writes plain text, for itself and for the formats that hold some.
package text

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is any file that has no control bytes but those of layout.
var Format = &format.Format{
	ID:       "text",
	Title:    "Plain text",
	Kind:     media.KindText,
	Evidence: format.Verified,
	Options:  []format.Option{charsetOption},
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(Looks(src.Head()), format.Generic) },
	Parts:    format.OnePart(func(src *format.Source) (*media.Text, error) { return Read(src, charsetOption) }),
	Write:    format.Writers{Encode: format.EncodeOne(func(w *format.Writing, edit format.Edit) error { return Write(w, edit, charsetOption) })},
}

var charsetOption = Charset("utf-8")

// Charsets holds the character sets by the names that users give.
var Charsets = map[string]encoding.Encoding{
	"utf-8": unicode.UTF8, "shift-jis": japanese.ShiftJIS, "mac-roman": charmap.Macintosh, "cp437": charmap.CodePage437,
	"cp850": charmap.CodePage850, "cp866": charmap.CodePage866, "windows-1250": charmap.Windows1250,
	"windows-1251": charmap.Windows1251, "windows-1252": charmap.Windows1252, "aitd": aitd{},
}

// Charset returns the option that names a text's character set, with a format's own default.
func Charset(usual string) format.Option {
	return format.Option{Key: "charset", Help: "the character set, where no byte-order mark gives it", Default: usual, Choices: slices.Sorted(maps.Keys(Charsets))}
}

// Looks reports whether the start of a file could be text.
func Looks(head []byte) bool {
	if len(head) >= 4 && (bytes.HasPrefix(head, []byte("\xFF\xFE")) && head[2] >= '\t' && head[3] == 0 ||
		bytes.HasPrefix(head, []byte("\xFE\xFF")) && head[2] == 0 && head[3] >= '\t') {
		return true
	}
	head = bytes.TrimSuffix(bytes.TrimRight(head, "\x1A"), []byte{0})
	ascii := 0
	for _, b := range head {
		if b < ' ' && !strings.ContainsRune("\t\n\f\r\x1B", rune(b)) {
			return false
		}
		if b < utf8.RuneSelf {
			ascii++
		}
	}
	// Unsigned samples and flat pictures have no control bytes either, but they have no spaces or line ends.
	return len(head) > 0 && (bytes.ContainsAny(head, " \t\n\r") && 20*ascii > len(head) || len(head) < 256 && utf8.Valid(head))
}

func withLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// Read decodes a whole file in the character set that the option gives.
func Read(src *format.Source, charset format.Option) (*media.Text, error) {
	content, err := decode(src, charset)
	if err != nil {
		return nil, err
	}
	return &media.Text{Content: withLF(strings.TrimRight(content, endOfFile))}, nil
}

// endOfFile holds the bytes with which DOS and C end a text.
const endOfFile = "\x1A\x00"

func decode(src *format.Source, charset format.Option) (string, error) {
	data, err := src.Bytes()
	if err != nil {
		return "", err
	}
	name := src.Option(charset)
	decoded, _, err := transform.Bytes(unicode.BOMOverride(Charsets[name].NewDecoder()), data)
	if err != nil {
		return "", err
	}
	const replacement = string(utf8.RuneError)
	if bytes.Count(decoded, []byte(replacement)) > bytes.Count(data, []byte(replacement)) {
		src.Warn("some bytes are not %s and show as %s; name the right character set with --set charset=NAME", name, replacement)
	} else if name == charset.Default && !bytes.Equal(decoded, data) && isUnmarkedUTF8(data) {
		src.Warn("it is read as %s, as the game does, but looks like UTF-8; if letters come out wrong, add --set charset=utf-8", name)
	}
	return string(decoded), nil
}

func isUnmarkedUTF8(data []byte) bool {
	return utf8.Valid(data) && utf8.RuneCount(data) < len(data) && !bytes.HasPrefix(data, []byte("\uFEFF"))
}
