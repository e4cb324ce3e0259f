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
	before, after := s.original, s.edited
	var changed []string
	for _, change := range s.changes {
		if below, isBelow := strings.CutPrefix(change.Path, after.Path()+"/"); isBelow {
			changed = append(changed, below)
		}
	}
	if changed == nil && after.Overlay().HasContent() && len(s.beside) == 0 { // the mod would lack the files beside it
		before, after, changed = foldersOfLoose(s.original, after.Overlay())
	}
	for _, f := range s.edited.Tree().Config().Formats {
		if f.Verify.ModEdit != nil && changed != nil {
			if err := checkEditsIn(ctx, f, before, after, changed, report); err != nil {
				report.Warn("%s: the edits could not be checked: %v", after.Path(), err)
			}
		}
	}
}

// foldersOfLoose returns the folder above a lone file's own, as it is and with the file changed, and the file's path in it.
func foldersOfLoose(file *tree.Node, change *tree.Overlay) (before, after *tree.Node, changed []string) {
	around := file.Above()
	if len(around) < 2 {
		return nil, nil, nil
	}
	folder, top := around[0], around[1]
	inFolder := &tree.Overlay{Below: map[string]*tree.Overlay{file.Name(): change}}
	inTop := &tree.Overlay{Below: map[string]*tree.Overlay{folder.Name(): inFolder}}
	return top, top.Overlaid(inTop), []string{folder.Name() + "/" + file.Name()}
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
