// Package text reads and writes plain text, for itself and for the formats that hold some.
package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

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
	Parts:    format.OnePart(func(src *format.Source) (*media.Text, error) { return Decode(src, charsetOption) }),
	Write: format.Writers{Encode: format.EncodeOne(func(w *format.Writing, edit format.Edit) error {
		return Write(w, edit, charsetOption)
	})},
}

var charsetOption = Charset("utf-8")

// Charsets holds the character sets by the names that users give.
var Charsets = map[string]encoding.Encoding{
	"utf-8": unicode.UTF8, "shift-jis": shiftJIS{}, "mac-roman": charmap.Macintosh, "cp437": charmap.CodePage437,
	"cp850": charmap.CodePage850, "cp866": charmap.CodePage866, "windows-1250": charmap.Windows1250,
	"windows-1251": charmap.Windows1251, "windows-1252": windows1252{}, "aitd": aitd{},
}

var otherNames = map[string]string{
	"utf8":      "utf-8",
	"shift_jis": "shift-jis", "shiftjis": "shift-jis", "sjis": "shift-jis", "cp932": "shift-jis", "windows-31j": "shift-jis",
	"macintosh": "mac-roman", "macroman": "mac-roman", "ibm437": "cp437", "ibm850": "cp850", "ibm866": "cp866",
	"cp1250": "windows-1250", "cp1251": "windows-1251", "cp1252": "windows-1252",
	"latin1": "windows-1252", "latin-1": "windows-1252", "iso-8859-1": "windows-1252", // as browsers have it
}

// UsualName spells a character set as Charsets does, if it is one of those under another name.
func UsualName(typed string) string {
	name := strings.ToLower(typed)
	return cmp.Or(otherNames[name], name)
}

// Charset returns the option that names a text's character set, with a format's own default.
func Charset(usual string) format.Option {
	return format.Option{
		Key: "charset", Help: "the character set, where no byte-order mark gives it", Default: usual,
		Choices: slices.Sorted(maps.Keys(Charsets)), Synonyms: otherNames,
	}
}

// NameCharset is the option for the names of files, in a format that does not say how they are stored.
var NameCharset = format.Option{
	Key: "charset", Help: "the character set of file names that are not UTF-8",
	Choices: slices.Sorted(maps.Keys(Charsets)), Synonyms: otherNames,
}

// InCharset decodes bytes, and reports whether all of them are characters of the named set.
func InCharset(data, charset string) (string, bool) {
	if charset == "utf-8" {
		return data, utf8.ValidString(data)
	}
	return decodeWith(Charsets[charset], data)
}

func decodeWith(charset encoding.Encoding, data string) (string, bool) {
	decoded, err := charset.NewDecoder().String(data)
	if err != nil || strings.ContainsRune(decoded, utf8.RuneError) {
		return data, false
	}
	return decoded, true
}

func withLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// Decode reads a whole file in the character set that the option gives. If it is in another,
// the error is a *format.CharsetError, and the text shows its bytes as escapes such as \xE9.
func Decode(src *format.Source, charset format.Option) (*media.Text, error) {
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	name := src.Option(charset)
	content, err := decode(string(data), name)
	if name == charset.Default && name != "utf-8" && IsUnmarkedUTF8(data) {
		src.Warn("it is read as %s, as the game does, but looks like UTF-8; if letters come out wrong, add --set charset=utf-8", name)
	}
	return &media.Text{Content: withLF(strings.TrimRight(content, endOfFile))}, err
}

// Read is Decode for a parser, to which a stray byte in a comment is no fault.
func Read(src *format.Source, charset format.Option) (*media.Text, error) {
	content, err := Decode(src, charset)
	if misfit, ok := errors.AsType[*format.CharsetError](err); ok {
		src.Warn("%v", misfit)
		return content, nil
	}
	return content, err
}

// endOfFile holds the bytes with which DOS and C end a text.
const endOfFile = "\x1A\x00"

const utf8Mark = "\xEF\xBB\xBF"

func decode(data, charset string) (content string, err error) {
	var fits bool
	if mark := data[:min(len(data), 2)]; marks[mark] != nil {
		charset = "UTF-16"
		content, fits = decodeWith(marks[mark], data)
	} else if rest, marked := strings.CutPrefix(data, utf8Mark); marked {
		charset = "utf-8"
		content, fits = InCharset(rest, charset)
	} else {
		content, fits = InCharset(data, charset)
	}
	if !fits {
		return escaped(content), &format.CharsetError{Charset: charset}
	}
	return content, nil
}

// escaped spells out the bytes that are not UTF-8.
func escaped(data string) string {
	var out strings.Builder
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02X`, data[0])
		} else {
			out.WriteString(data[:size])
		}
		data = data[size:]
	}
	return out.String()
}

// IsUnmarkedUTF8 reports whether data is UTF-8 that goes beyond ASCII and has no byte-order mark.
func IsUnmarkedUTF8(data []byte) bool {
	return utf8.Valid(data) && utf8.RuneCount(data) < len(data) && !bytes.HasPrefix(data, []byte(utf8Mark))
}
