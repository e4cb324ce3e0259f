package described

import (
	"bytes"
	"embed"
	"sync"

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

// builtIn reads only the first line, which calls format. The rest is compiled when a file has the magic or the name,
// so that the program starts no slower for it.
func builtIn(name string, evidence format.Evidence) *format.Format {
	text, _ := builtinFiles.ReadFile("builtin/" + name)
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	d := &description{file: name}
	if _, _, err := d.runTopLevel(firstLine); err != nil {
		panic(err) // any test would show it
	}
	d.finish = sync.OnceFunc(func() {
		whole := &description{file: name}
		if _, err := whole.define(text); err != nil {
			panic(err)
		}
		d.read, d.fits = whole.read, whole.fits
	})
	f := d.descriptor(func(function string) bool { return bytes.Contains(text, []byte(" "+function+"(")) })
	f.Evidence, f.Revision = evidence, revisionOf(text)
	return f
}
