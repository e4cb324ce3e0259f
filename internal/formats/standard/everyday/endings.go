package everyday

import (
	"bytes"

	"github.com/trowel/trowel/internal/format"
)

// severalEndings holds the formats whose only ending is not their id.
var severalEndings = map[string][]string{
	"png":  {".png", ".apng"},
	"jpeg": {".jpg", ".jpeg", ".jpe", ".jfif"},
	"tiff": {".tif", ".tiff"},
	"ogg":  {".ogg", ".oga", ".ogv", ".opus"},
	"midi": {".mid", ".midi"},
	"mp4":  {".mp4", ".m4a", ".m4v", ".3gp", ".mov", ".qt", ".heic", ".avif"},
	"mkv":  {".mkv", ".mka", ".webm"},
}

// endings returns those under which other programs open a file, the usual one first.
func endings(id string, src *format.Source) []string {
	start := src.Head()[:min(len(src.Head()), 64)]
	switch {
	case id == "mp4" && (!src.Has(4, "ftyp") || src.Has(8, "qt  ")):
		return []string{".mov", ".qt", ".mp4"}
	case id == "mkv" && bytes.Contains(start, []byte("webm")):
		return []string{".webm", ".mkv"}
	case severalEndings[id] != nil:
		return severalEndings[id]
	}
	return []string{"." + id}
}
