package edit

import (
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

// warnOfMod passes on what verify would find in the files that are being packed.
func warnOfMod(w *format.Writing, f *format.Format, folder *tree.Node) {
	if f.Verify.Mod == nil {
		return
	}
	v := &format.Verifying{Context: w.Context}
	f.Verify.Mod(v, folder.Place())
	for _, found := range v.Findings {
		if found.Verdict != format.Good {
			w.Warn("%s", strings.Join(append(found.Files, found.Text), ": "))
		}
	}
}
