package text

import (
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// windows1252 reads the five codes that have no character as Windows does, as the controls of those numbers.
// The library would lose them.
type windows1252 struct{}

func isUnassigned(r rune) bool {
	return r <= 0xFF && charmap.Windows1252.DecodeByte(byte(r)) == utf8.RuneError
}

func (windows1252) NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: byCharacter(func(dst, src []byte) ([]byte, int, error) {
		r := rune(src[0])
		if !isUnassigned(r) {
			r = charmap.Windows1252.DecodeByte(src[0])
		}
		return utf8.AppendRune(dst, r), 1, nil
	})}
}

func (windows1252) NewEncoder() *encoding.Encoder {
	return &encoding.Encoder{Transformer: byCharacter(func(dst, src []byte) ([]byte, int, error) {
		if !utf8.FullRune(src) {
			return nil, 0, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src)
		if isUnassigned(r) {
			return append(dst, byte(r)), size, nil
		} else if b, ok := charmap.Windows1252.EncodeRune(r); ok && r != utf8.RuneError {
			return append(dst, b), size, nil
		}
		return nil, 0, errLacking
	})}
}
