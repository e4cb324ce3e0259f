package mod

import (
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/internal/formats/ta/palette"
)

// checkedFolders start the names of those in which an edit can break what Verify checks.
var checkedFolders = []string{"units", "objects3d", "scripts", "textures", "weapon", "features", palette.UnitPictures}

// An edit spares a check the models, scripts and pictures that are as they were. A nil one touches everything.
type edit struct {
	changed       map[string]bool // the lower-case paths of files and folders
	losesTextures bool
}

func (e *edit) touches(files ...file) bool {
	return e == nil || slices.ContainsFunc(files, func(f file) bool {
		for at := strings.ToLower(f.path); at != "." && at != "/"; at = path.Dir(at) {
			if e.changed[at] {
				return true
			}
		}
		return false
	})
}

func (e *edit) touchesModel(f file) bool { return e.touches(f) || e.losesTextures }

// VerifyEdit finds what Verify does after an edit and did not before, and sources that were edited to no effect.
func VerifyEdit(v *format.Verifying, before, after format.Place, changed []string) {
	e, matters := &edit{changed: map[string]bool{}}, false
	for _, at := range changed {
		at = strings.ToLower(at)
		e.changed[at] = true
		matters = matters || slices.ContainsFunc(checkedFolders, func(start string) bool { return strings.HasPrefix(at, start) })
	}
	e.findUncompiled(v, after, changed)
	if !matters || !isMod(after) || isForSpring(after) {
		return
	}
	e.losesTextures = e.findLostTextures(before, after)
	then, now := newChecking(&format.Verifying{Context: v.Context}, before), newChecking(v, after)
	then.edit, now.edit, now.old = e, e, then.met
	then.run(before)
	now.run(after)
}

func (e *edit) findLostTextures(before, after format.Place) bool {
	touched := func(mod format.Place) map[string]bool {
		return texturesOf(slices.DeleteFunc(gafsIn(mod), func(f file) bool { return !e.touches(f) }))
	}
	left := touched(after)
	for name := range touched(before) {
		if !left[name] {
			return true
		}
	}
	return false
}

// findUncompiled looks at the files that lie directly in a folder. Many mods ship their sources beside what the game runs.
func (e *edit) findUncompiled(v *format.Verifying, folder format.Place, changed []string) {
	var headers []string
	compiled := false
	for _, name := range changed {
		switch ending := strings.ToLower(path.Ext(name)); {
		case strings.Contains(name, "/") || folder.Entry(name) == nil:
		case ending == ".cob":
			compiled = true
		case ending == ".h":
			headers = append(headers, name)
		case ending == ".bos":
			stem := overlay.Stem(name)
			if script := folder.Entry(stem + ".cob"); script != nil && !e.changed[stem+".cob"] {
				v.FindIn([]string{name}, format.Warning, check, "the game runs %s and not this source, so the unit has not changed; "+
					"edit the %[1]s.bos that convert --editable writes, or give `trowel replace` that COB and your source", script.Name())
			}
		}
	}
	if len(headers) > 0 && !compiled && len(overlay.Files(folder, ".cob", 0)) > 0 {
		v.FindIn(headers[:1], format.Warning, check, "the game runs only the COB files, and none has changed; "+
			"give `trowel replace` each COB and its source to compile them anew")
	}
}
