// Package mod finds what Total Annihilation would miss in a mod: files, definitions, pieces, textures and faces.
package mod

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/internal/formats/ta/tdf"
)

const check = "mod"

type checking struct {
	*format.Verifying
	units, models []file // the mod's own
	game          game
	surveys       map[string]model.Survey // by the path of the model
	followed      map[*tdf.Section]bool
	menus         map[string]bool
	missed        bool // something that the game itself may have

	// edit is nil if the whole mod is checked.
	edit *edit
	// met holds the faults of this check, and old those from before the edit, which are not told.
	met, old map[flaw]bool
}

func newChecking(v *format.Verifying, mod format.Place) *checking {
	return &checking{Verifying: v, units: unitsIn(mod), models: modelsIn(mod),
		surveys: map[string]model.Survey{}, followed: map[*tdf.Section]bool{}, met: map[flaw]bool{}}
}

func unitsIn(mod format.Place) []file  { return filesIn(mod, "units", ".fbi", folderDepth) }
func modelsIn(mod format.Place) []file { return filesIn(mod, "objects3d", ".3do", 0) }

func isMod(place format.Place) bool { return len(unitsIn(place))+len(modelsIn(place)) > 0 }

func isForSpring(mod format.Place) bool {
	return mod.Entry("modinfo.lua") != nil || mod.Entry("modinfo.tdf") != nil || overlay.Folder(mod, "unittextures") != nil
}

// Verify checks the units and the models of a folder or an archive. It finds nothing in one that has neither.
func Verify(v *format.Verifying, mod format.Place) {
	c, before := newChecking(v, mod), len(v.Findings)
	if len(c.units)+len(c.models) == 0 {
		return
	}
	if isForSpring(mod) {
		v.Find(format.Unchecked, check, "it is a mod for Spring, whose rules are not those of the game")
		return
	}
	c.run(mod)
	if !slices.ContainsFunc(v.Findings[before:], func(f format.Finding) bool { return f.Verdict == format.Wrong }) {
		v.Find(format.Good, check, "the game would find all that it needs for %s and %s",
			format.Counted(len(c.units), "unit"), format.Counted(len(c.models), "model"))
	}
}

// VerifyTop finds the mods that lie in folders of an archive which is none itself.
func VerifyTop(v *format.Verifying, archive format.Place) {
	var search func(folder format.Place, at string, depth int)
	search = func(folder format.Place, at string, depth int) {
		for _, entry := range folder.Entries() {
			switch at := path.Join(at, entry.Name()); {
			case !entry.IsFolder():
			case isMod(entry):
				v.FindIn([]string{at}, format.Wrong, check,
					"the game looks for units and models only at the top of an archive; pack this folder, and not the one that holds it")
			case depth < folderDepth:
				search(entry, at, depth+1)
			}
		}
	}
	if !isMod(archive) {
		search(archive, "", 1)
	}
}

func (c *checking) run(mod format.Place) {
	c.game = gameOf(mod)
	for _, unit := range c.units {
		if c.Context.Err() == nil {
			c.unit(unit)
		}
	}
	for _, f := range c.models {
		if c.Context.Err() == nil && c.edit.touchesModel(f) && f.Source().Size() > 0 { // mods have empty files as placeholders
			c.survey(f, true, format.Warning) // nothing here uses it, or it has been surveyed
		}
	}
	c.weaponIDs()
	c.wideTexts(mod)
	if c.missed && len(mod.Source().With()) == 0 {
		c.Find(format.Unchecked, check, "the game may have what the mod lacks; name its folder with --with")
	}
}

func (c *checking) unit(fbi file) {
	src := fbi.Source()
	content, err := tdf.Read(src)
	c.fail(fbi, err)
	for _, warning := range src.Warnings() {
		if c.edit == nil { // its line may only have moved, and writing it has warned already
			c.tell(format.Warning, fbi, "%s", warning)
		}
	}
	info := content.Section("UNITINFO")
	if info == nil {
		c.tell(format.Wrong, fbi, "it has no section [UNITINFO]")
		return
	}
	name, object := info.Value("UnitName"), withoutEnding(info.Value("Objectname"))
	if name == "" || object == "" {
		c.tell(format.Wrong, fbi, "it needs both a UnitName and an Objectname")
		return
	}
	c.model(fbi, "its model", object)
	if script, there, _ := find(c.game, scripts, name); there {
		c.script(fbi, script, object)
	} else {
		c.miss(format.Wrong, fbi, "its script scripts/%s.cob is missing", name)
	}
	switch picture, there, own := find(c.game, pictures, name); {
	case own && c.edit.touches(fbi, picture):
		c.picture(picture)
	case !there && c.mayBeBuilt(name):
		c.miss(format.Wrong, fbi, "its picture unitpics/%s.pcx is missing", name)
	case !there:
		c.tell(format.Warning, fbi, "its picture unitpics/%s.pcx is missing, but no build menu has the unit", name)
	}
	c.feature(fbi, "its Corpse", info.Value("Corpse"))
	for _, key := range []string{"Weapon1", "Weapon2", "Weapon3"} {
		c.weapon(format.Wrong, fbi, key, info.Value(key))
	}
	for _, key := range []string{"ExplodeAs", "SelfDestructAs"} { // ten of the game's own units name one that is not there
		c.weapon(format.Warning, fbi, key, info.Value(key))
	}
}

// mayBeBuilt is false only where the mod has the lists of what can be built, and they lack the unit, as those of a mission do.
func (c *checking) mayBeBuilt(name string) bool {
	if c.menus == nil {
		c.menus = menusOf(c.game[0])
	}
	return len(c.menus) == 0 || c.menus[strings.ToLower(name)]
}

func withoutEnding(model string) string {
	if ending := path.Ext(model); strings.EqualFold(ending, ".3do") {
		return strings.TrimSuffix(model, ending)
	}
	return model
}

func (c *checking) model(user file, what, name string) {
	name = withoutEnding(name)
	if f, there, own := find(c.game, models, name); !there {
		c.miss(format.Wrong, user, "%s objects3d/%s.3do is missing", what, name)
	} else if c.edit.touchesModel(f) || c.edit.touches(user) {
		c.survey(f, own, format.Wrong)
	}
}

func (c *checking) script(fbi, script file, object string) {
	f, hasModel, own := find(c.game, models, object)
	if !c.edit.touches(fbi, script, f) {
		return
	}
	program, err := cob.Read(script.Source())
	if err != nil {
		c.fail(fbi, fmt.Errorf("its script %s cannot be read: %w", script.path, err))
		return
	}
	if !hasModel {
		return
	}
	has := map[string]bool{}
	for _, piece := range c.survey(f, own, format.Wrong).Pieces {
		has[strings.ToLower(piece)] = true
	}
	lacking := slices.DeleteFunc(program.Pieces, func(piece string) bool { return has[strings.ToLower(piece)] })
	if lacking = c.newAmong(fbi, "pieces", lacking); len(has) > 0 && len(lacking) > 0 {
		c.tell(format.Wrong, fbi, "%s names pieces that %s.3do lacks: %s", script.path, object, strings.Join(lacking, ", "))
	}
}

// feature follows a wreck to its heap, as far as the mod defines them.
func (c *checking) feature(user file, what, name string) {
	for name != "" {
		d, there, own := find(c.game, features, name)
		if !there {
			c.miss(format.Wrong, user, "%s, %s, is defined in no file of features/", what, name)
		}
		if !own || c.followed[d.Section] {
			return
		}
		c.followed[d.Section] = true
		if object := d.Value("object"); object != "" {
			c.model(d.in, fmt.Sprintf("for [%s], the model", d.Name), object)
		}
		user, what, name = d.in, fmt.Sprintf("the featuredead of [%s]", d.Name), d.Value("featuredead")
	}
}

func (c *checking) weapon(lack format.Verdict, user file, key, name string) {
	d, there, own := find(c.game, weapons, name)
	if !there && name != "" {
		c.miss(lack, user, "its %s, %s, is defined in no file of weapons/", key, name)
	}
	if own && !c.followed[d.Section] && d.Value("model") != "" {
		c.followed[d.Section] = true
		c.model(d.in, fmt.Sprintf("for [%s], the model", d.Name), d.Value("model"))
	}
}

// wideTexts finds what an editor has saved as UTF-16. Trowel reads that, but the game reads a byte for each letter.
func (c *checking) wideTexts(mod format.Place) {
	for _, f := range slices.Concat(c.units, weaponsIn(mod), featuresIn(mod)) {
		if c.edit.touches(f) && f.Source().HasUTF16Mark() {
			c.tell(format.Wrong, f, "it is in UTF-16; save it as ANSI, which is Windows-1252")
		}
	}
}

// weaponIDs finds the weapons of the mod that have another's number.
func (c *checking) weaponIDs() {
	own, first := weapons(stockOf(c.game[0])), map[int]string{}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		d := own[name]
		id, err := strconv.Atoi(d.Value("ID"))
		switch {
		case err != nil: // some big mods give none
		case first[id] == "":
			first[id] = d.Name
		default:
			c.tell(format.Wrong, d.in, "[%s] has the ID %d, as [%s] does, and each weapon needs its own", d.Name, id, first[id])
		}
	}
}

// survey reads a model once, and tells the faults of one that is the mod's own.
func (c *checking) survey(f file, own bool, lack format.Verdict) model.Survey {
	if s, done := c.surveys[f.Path()]; done {
		return s
	}
	s, err := model.SurveyOf(f.Source())
	c.surveys[f.Path()] = model.Survey{Pieces: s.Pieces}
	if !own {
		return s
	}
	if err != nil {
		c.tell(lack, f, "the model cannot be read: %v", err)
	}
	if absent := c.newAmong(f, "textures", slices.DeleteFunc(s.Textures, c.hasTexture)); len(absent) > 0 {
		c.miss(lack, f, "no GAF in textures/ has these textures, so their faces are amber: %s", strings.Join(absent, ", "))
	}
	c.faces(lack, f, s.Cornerless, "the game stops at loading a face without corners")
	c.faces(format.Warning, f, s.NoQuads, "the game does not draw a textured face unless it has four corners")
	c.faces(format.Warning, f, s.Unpainted, "the game does not draw a face that has no texture and is not marked as coloured")
	return s
}

func (c *checking) hasTexture(name string) bool {
	_, there, _ := find(c.game, textures, name)
	return there
}

func (c *checking) faces(verdict format.Verdict, f file, pieces []string, fault string) {
	if count := len(pieces); count > 0 && c.isNew(flaw{path: f.path, text: fault}) {
		c.tell(verdict, f, "%s, and it has %d, in %s", fault, count, strings.Join(slices.Compact(pieces), ", "))
	}
}
