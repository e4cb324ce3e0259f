package game

import (
	"encoding/hex"
	"image/color"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/format"
)

// PaletteSize is the bytes of 256 colours.
const PaletteSize = 768

const usualColours = "" +
	"000000ffffff33333bc3bfff8fb38fab77abab8763ff17ab4b5363c7575f57975757bfffff8b57af57ffffff87ffffff" +
	"d7b393cba787bb977baf8b73a37f6797775f8b6b537f5f4b735343674b3b5b3f334f372b432b2337231b2b1b131f130f" +
	"dfb3a3cf9f8fc38f7bb7836bab735b9f674b8f5b3f834f337747276b3b1f5f33174f2b0f432307371b072b13001f0f00" +
	"cf6f6fc36363b75b5bab534f9f4b4793433f873f377b372f6f2f2b632b2357231f4b1f173f171333130f2b0f0b1f0b07" +
	"737b6b6b7363636f5b5b6b5753674f4f5f4b475b433f573f3b4f3b334b372f47332b4333273b2f23372b1f33271b2f27" +
	"cb3353bf2b4bb32747a71f439b1b3b8f17378313337b0f2f6f0b2763072357071f4b001b3f001733001327000f1f000b" +
	"7fa7ab779f9f6f9797678f8f5f8383577b774f736f4767673f5f5b37574f334b472b433f233b331f2f2b172723131f1b" +
	"f3b767e3ab5fd79f57c7934fb78347ab7b3f9b6f378f632f7f5727734b2363431f573717472f133b230f2b1b0b1f1307" +
	"e3834bd37743c76f3fbb633baf5b339f532f93472b873f277737236b2f1b5f2717532313431b0f37170b2b0f071f0b07" +
	"c38f8fb78383ab7b7ba36f6f9767678f5b5b835353774b4b6f4343633b3b5b33334f2b2b4323233b1f1f2f1717271313" +
	"3b7767336f5f2f6b5b27675723634f1f5f4b1b5b4713573f13533b0f4b370b473307432f073f2b003b2700372300331f" +
	"c3c3b3b7b7a7abab9b9f9f8f93938387877b7b7b6f7373636767575b5b4f4f4f4343433b37372f2b2b271f1f1b000000" +
	"976b6f8b63677f5b5f774f576f434f673b4b5f2f475727434f1f4347173f3f0f3b330b3727072f1b002713001f0b0017" +
	"8f935f838b53777f476f773f636f3357672b4b5f2343571b3b4f172f470f273f0b1f3707172f070f27000b1f00071700" +
	"c3c3b37fa7ab779f9f6f9797779f9f7fa7ab6f9797678f8f5f83834f736f5f8383678f8f3f5f5b37574f2b434333534b" +
	"7b73677b73677b73677b73677b73677b73677b73677b73677b73677b73677b73677b73677b73677b73677b73677b7367"

// UsualPalette returns the palette of the first game. The caller must not change it.
var UsualPalette = sync.OnceValue(func() color.Palette {
	stored, _ := hex.DecodeString(usualColours)
	return Colours(stored, 8)
})

// Depth tells the bits a channel of a palette that may have 6 or 8.
func Depth(stored []byte) int {
	if slices.Max(stored) < 64 {
		return 6
	}
	return 8
}

// Colours widens a stored palette.
func Colours(stored []byte, depth int) color.Palette {
	widen := func(v byte) byte { return v<<(8-depth) | v<<(8-depth)>>depth }
	palette := make(color.Palette, 256)
	for i := range palette {
		palette[i] = color.NRGBA{widen(stored[3*i]), widen(stored[3*i+1]), widen(stored[3*i+2]), 0xFF}
	}
	return palette
}

// ReadPalette returns the colours of a palette file, or nil if the place is nil or no palette.
func ReadPalette(place format.Place) color.Palette {
	if place == nil {
		return nil
	}
	src := place.Source()
	if stored := src.Head(); src.Size() == PaletteSize && len(stored) == PaletteSize {
		return Colours(stored, Depth(stored))
	}
	return nil
}

// Palette returns the palette of the game around src, which a mod may have changed, or else the usual one.
func Palette(src *format.Source) color.Palette {
	if own := ReadPalette(src.Find("ITD_RESS.PAK/" + EntryName(3, PaletteEnding))); own != nil {
		return own
	}
	return UsualPalette()
}
