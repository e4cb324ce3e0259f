package tables

import (
	"bytes"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/media"
)

// The formats that are only identified. An archive names those of its entries that have no probe.
var (
	// RoomAnimation holds the sprites that the second game plays over a backdrop.
	RoomAnimation = opaque("aitd-room-anim", "room animation", nil)
	Change        = opaque("aitd-film-frame", "film frame, which its archive plays", nil)
	Sprites       = opaque("aitd-sprites", "sprites", AreSprites)
	Pages         = opaque("aitd-16x", ".16X pages", func(src *format.Source) bool {
		return src.Has(0, "PAGES:") && (src.HasEnding(".16x") || bytes.IndexByte(src.Head(), 0) >= 0)
	})
)

func opaque(id, title string, is func(*format.Source) bool) *format.Format {
	title = "Alone in the Dark " + title + " (identified only)"
	f := &format.Format{ID: id, Title: title, Kind: media.KindOther, Evidence: format.Documented}
	if is != nil {
		f.Probe = func(src *format.Source) format.Match { return format.MatchIf(is(src), format.Likely) }
	}
	return f
}

func isNamed(src *format.Source, name string) bool { return strings.EqualFold(src.Name(), name) }

// AreSprites reports whether src is a table of offsets to pictures that each end where the next starts.
// A picture is X, Y, width and height, and a byte a pixel. The last is empty.
func AreSprites(src *format.Source) bool {
	const header = 8
	head := src.Head()
	first := game.Word(head, 0)
	if first < 4 || first%2 != 0 || src.Size() > 0xFFFF+header || int64(game.Word(head, first-2)+header) != src.Size() {
		return false
	}
	r := src.LittleEndian()
	for slot := 0; slot+2 < first; slot += 2 {
		at := game.Word(head, slot)
		r.Goto("sprite", int64(at)+4)
		if pixels := int(r.U16("width")) * int(r.U16("height")); r.Err() != nil || at+header+pixels != game.Word(head, slot+2) {
			return false
		}
	}
	return true
}
