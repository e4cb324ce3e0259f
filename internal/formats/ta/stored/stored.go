// Package stored reads and writes the names in Total Annihilation's binary files, which are in Windows-1252.
package stored

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// longest is the most bytes that a name may have.
const longest = 511

// NameAt reads the bytes at an offset up to a zero.
func NameAt(r *binio.Reader, field string, at int64) string {
	there := *r
	there.Goto(field, at)
	ahead := there.Peek(min(there.Remaining(), longest+1))
	end := bytes.IndexByte(ahead, 0)
	name := there.Padded(field, int64(end+1))
	there.Check(end >= 0, "no zero ends it within %d bytes", len(ahead))
	return name
}

// Decode returns a stored name as text. Bytes that the code page lacks keep their number, so that Encode gives them back.
func Decode(raw string) string {
	var name strings.Builder
	name.Grow(len(raw))
	for _, b := range []byte(raw) {
		if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
			name.WriteRune(r)
		} else {
			name.WriteRune(rune(b))
		}
	}
	return name.String()
}

// Encode is the reverse of Decode.
func Encode(name string) (string, error) {
	var raw []byte
	for _, r := range norm.NFC.String(name) {
		b, known := charmap.Windows1252.EncodeRune(r)
		if !known && r <= 0xFF && charmap.Windows1252.DecodeByte(byte(r)) == utf8.RuneError {
			b, known = byte(r), true
		}
		if !known || b == 0 {
			return "", fault.DoesNotFit("the name %q has %q, and the game's names are in Windows-1252; rename it", name, r)
		}
		raw = append(raw, b)
	}
	if len(raw) > longest {
		return "", fault.DoesNotFit("the name %.20q… has %d bytes, and the limit is %d", name, len(raw), longest)
	}
	return string(raw), nil
}
