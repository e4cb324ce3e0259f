package text

import (
	"errors"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// aitd is the character set of Alone in the Dark's font: code page 437, and then nearly Latin-1.
type aitd struct{}

// aitdUpper holds the characters from 0x80 on, as the font draws them. Many stand twice.
var aitdUpper = sync.OnceValue(func() []rune {
	return []rune("ÇüéâäàåçêëèïîìÄÅ" + "ÉæÆôöòûùÿÖÜ¢£¥▮§" + "áíóúñÑªº¿©ª½¼ä®¡" + "°±²³´µ¶·¸¹º»¼½¾¿" +
		"ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ" + "ÐÑÒÓÔÕÖ▮ØÙÚÛÜÝÞß" + "Þßâãäåæçèéêëìíîï" + "ðñòóôõö▮øùúûü²þÿ")
})

var errLacking = errors.New("the set lacks a character")

func (aitd) NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: byCharacter(func(dst, src []byte) ([]byte, int, error) {
		if src[0] < utf8.RuneSelf {
			return append(dst, src[0]), 1, nil
		}
		return utf8.AppendRune(dst, aitdUpper()[src[0]-utf8.RuneSelf]), 1, nil
	})}
}

// NewEncoder writes a character that stands twice as code page 437 does, like the games' own texts.
func (aitd) NewEncoder() *encoding.Encoder {
	return &encoding.Encoder{Transformer: byCharacter(func(dst, src []byte) ([]byte, int, error) {
		switch r, size := utf8.DecodeRune(src); {
		case !utf8.FullRune(src):
			return nil, 0, transform.ErrShortSrc
		case r < utf8.RuneSelf:
			return append(dst, byte(r)), size, nil
		case r == 'ß':
			return append(dst, 0xE1), size, nil
		case slices.Contains(aitdUpper(), r):
			return append(dst, byte(utf8.RuneSelf+slices.Index(aitdUpper(), r))), size, nil
		}
		return nil, 0, errLacking
	})}
}

// byCharacter is a Transformer that appends the first character of src to dst, and says how many bytes it took.
// It must leave ASCII as it is.
type byCharacter func(dst, src []byte) ([]byte, int, error)

func (byCharacter) Reset() {}

func (step byCharacter) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	var room [utf8.UTFMax]byte
	for read < len(src) {
		if src[read] < utf8.RuneSelf && written < len(dst) {
			dst[written] = src[read]
			written, read = written+1, read+1
			continue
		}
		character, size, err := step(room[:0], src[read:])
		if err != nil {
			return written, read, err
		}
		if len(character) > len(dst)-written {
			return written, read, transform.ErrShortDst
		}
		written, read = written+copy(dst[written:], character), read+size
	}
	return written, read, nil
}
