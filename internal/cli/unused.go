package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

// warnOfUnusedSettings names each --set that neither a format that was met nor one of the targets takes.
func (a *app) warnOfUnusedSettings(targets []string, writing bool) {
	if len(a.set) == 0 {
		return
	}
	unused, _ := a.settings() // the tree was made with them
	take := func(owner string, options []trowel.Option) {
		for _, o := range options {
			if writing || !o.ForWriting {
				delete(unused, o.Key)
				delete(unused, owner+"."+o.Key)
			}
		}
	}
	take("import", trowel.ImportOptions())
	anyModel := false
	for _, f := range a.formats() {
		if a.met[f.ID] {
			take(f.ID, f.Options)
			anyModel = anyModel || f.Kind == media.KindModel
		}
	}
	var known []trowel.Target
	if anyModel { // their options all tell how to draw a model, and listing them runs ffmpeg
		known = trowel.Targets()
	}
	for _, t := range known {
		if slices.ContainsFunc(targets, func(id string) bool { return strings.EqualFold(strings.Trim(id, " ."), t.ID) }) {
			take(t.ID, t.Options)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unused)) {
		a.warn("--set "+key, "it had no effect on these files; `trowel formats ID` lists the options of a format or a target")
	}
}
