package edit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

// warnOfMod passes on what verify would find in the files that are being packed.
func warnOfMod(w *format.Writing, f *format.Format, folder *tree.Node) {
	if f.Verify.Mod == nil {
		return
	}
	v := &format.Verifying{Context: w.Context, Packing: true}
	f.Verify.Mod(v, folder.Place())
	for _, found := range v.Findings {
		if found.Verdict != format.Good {
			w.Warn("%s", strings.Join(append(found.Files, found.Text), ": "))
		}
	}
}

// warnOfModEdits passes on what the edits newly break in any mod.
func (s Set) warnOfModEdits(ctx context.Context, report *format.Report) {
	var changed []string
	for _, change := range s.changes {
		if below, isBelow := strings.CutPrefix(change.Path, s.edited.Path()+"/"); isBelow {
			changed = append(changed, below)
		}
	}
	for _, f := range s.edited.Tree().Config().Formats {
		if f.Verify.ModEdit != nil && changed != nil {
			if err := checkEditsIn(ctx, f, s.original, s.edited, changed, report); err != nil {
				report.Warn("%s: the edits could not be checked: %v", s.edited.Path(), err)
			}
		}
	}
}

// checkEditsIn asks a format about a folder or container, and about each one below it that holds a change.
func checkEditsIn(ctx context.Context, f *format.Format, before, after *tree.Node, changed []string, report *format.Report) (err error) {
	defer fault.Guard(&err)
	v := &format.Verifying{Context: ctx}
	f.Verify.ModEdit(v, before.Place(), after.Place(), changed)
	for _, found := range v.Findings {
		report.Warn("%s: %s", strings.Join(append([]string{after.Path()}, found.Files...), "/"), found.Text)
	}
	deeper := map[string][]string{}
	for _, at := range changed {
		if name, rest, isDeeper := strings.Cut(at, "/"); isDeeper {
			deeper[name] = append(deeper[name], rest)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(deeper)) {
		if then, now := before.Child(name), after.Child(name); then != nil && now != nil {
			err = fault.Join(err, checkEditsIn(ctx, f, then, now, deeper[name], report))
		}
	}
	return err
}
