package hpi

import (
	"bytes"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/mod"
)

func verify(v *format.Verifying, src *format.Source) {
	a, _ := open(src) // listing it reports any damage
	if a == nil {
		return
	}
	stored := 0
	for _, e := range a.entries {
		if !e.folder && e.method == methodStored && e.size > 0 {
			stored++
		}
	}
	if stored > 0 {
		v.Find(format.Unchecked, "members", "there is no checksum for the %s that it stores unpacked", format.Counted(stored, "file"))
	}
	if a.version == original && !hasTrailer(src) {
		v.Find(format.Warning, "length", "it does not end in Cavedog's copyright line, without which the game does not load it")
	}
}

// isOfKingdoms tells the archives whose units need other files.
func isOfKingdoms(place format.Place) bool { return place.Source().Has(0, "HAPI\x00\x00\x02\x00") }

func verifyMod(v *format.Verifying, place format.Place) {
	if isOfKingdoms(place) {
		return
	}
	mod.Verify(v, place)
	if v.Packing || place.Source().Has(0, "HAPI") { // a mere folder or a zip may well have mods in it
		mod.VerifyTop(v, place)
	}
}

func verifyModEdit(v *format.Verifying, before, after format.Place, changed []string) {
	if !isOfKingdoms(after) {
		mod.VerifyEdit(v, before, after, changed)
	}
}

// hasTrailer takes any four bytes for the year, as the game does.
func hasTrailer(src *format.Source) bool {
	const yearAt, yearEnd = len("Copyright "), len("Copyright 1997")
	end := src.Slice(max(src.Size()-int64(len(trailer)), 0), int64(len(trailer))).Head()
	return bytes.HasPrefix(end, []byte(trailer[:yearAt])) && bytes.HasSuffix(end, []byte(trailer[yearEnd:]))
}
