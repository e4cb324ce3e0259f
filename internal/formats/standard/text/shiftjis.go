package text

import (
	"cmp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// shiftJIS reads as Windows does. It also writes the code points that macOS and iconv give the same characters.
type shiftJIS struct{}

var asOnWindows = map[rune]rune{
	'\u301C': '\uFF5E', // wave dash
	'\u2212': '\uFF0D', // minus
	'\u2016': '\u2225', // double bar
	'\u2014': '\u2015', // dash
	'\u00A2': '\uFFE0', // cent
	'\u00A3': '\uFFE1', // pound
	'\u00AC': '\uFFE2', // not
	'\u00A5': '\\',     // yen
	'\u203E': '~',      // overline
}

func (shiftJIS) NewDecoder() *encoding.Decoder { return japanese.ShiftJIS.NewDecoder() }

func (shiftJIS) NewEncoder() *encoding.Encoder {
	respell := runes.Map(func(r rune) rune { return cmp.Or(asOnWindows[r], r) })
	return &encoding.Encoder{Transformer: transform.Chain(respell, japanese.ShiftJIS.NewEncoder())}
}
