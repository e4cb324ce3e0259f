package described

import (
	"embed"

	"github.com/trowel/trowel/internal/format"
)

//go:embed builtin/*.star
var builtinFiles embed.FS

// BuiltIn holds the descriptions that come with Trowel.
var BuiltIn = []*format.Format{
	builtIn("loaf.star", format.Verified),
	builtIn("manor-font.star", format.Verified),
	builtIn("star-fighter-cels.star", format.Verified),
	builtIn("wad.star", format.Documented),
}

func builtIn(name string, evidence format.Evidence) *format.Format {
	text, _ := builtinFiles.ReadFile("builtin/" + name)
	f, err := Load(name, text)
	if err != nil {
		panic(err) // any test would show it
	}
	f.Evidence = evidence
	return f
}
