// Package mod finds what Total Annihilation would miss in a mod: files, definitions, pieces, textures and faces.
package mod

import (
	"fmt"
	"path"
	"slices"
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
	game     game
	surveys  map[string]model.Survey // by the path of the model
	followed map[*tdf.Section]bool
	menus    map[string]bool
	missed   bool // something that the game itself may have
}

// Verify checks the units and the models of a folder or an archive. It finds nothing in one that has neither.
func Verify(v *format.Verifying, mod format.Place) {
	units, ownModels := filesIn(mod, "units", ".fbi", folderDepth), filesIn(mod, "objects3d", ".3do", 0)
	if len(units)+len(ownModels) == 0 {
		return
	}
	if mod.Entry("modinfo.lua") != nil || mod.Entry("modinfo.tdf") != nil || overlay.Folder(mod, "unittextures") != nil {
		v.Find(format.Unchecked, check, "it is a mod for Spring, whose rules are not those of the game")
		return
	}
	before := len(v.Findings)
	c := &checking{Verifying: v, game: gameOf(mod), surveys: map[string]model.Survey{}, followed: map[*tdf.Section]bool{}}
	for _, unit := range units {
		if v.Context.Err() == nil {
			c.unit(unit)
		}
	}
	for _, f := range ownModels {
		if v.Context.Err() == nil && f.Source().Size() > 0 { // mods have empty files as placeholders
			c.survey(f, true, format.Warning) // nothing here uses it, or it has been surveyed
		}
	}
	if c.missed && len(mod.Source().With()) == 0 {
		v.Find(format.Unchecked, check, "the game may have what the mod lacks; name its folder with --with")
	}
	if !slices.ContainsFunc(v.Findings[before:], func(f format.Finding) bool { return f.Verdict == format.Wrong }) {
		v.Find(format.Good, check, "the game would find all that it needs for %s and %s",
			format.Counted(len(units), "unit"), format.Counted(len(ownModels), "model"))
	}
}

func (c *checking) tell(verdict format.Verdict, in file, text string, args ...any) {
	c.FindIn([]string{in.path}, verdict, check, text, args...)
}

func (c *checking) miss(verdict format.Verdict, in file, text string, args ...any) {
	c.missed = true
	c.tell(verdict, in, text, args...)
}

func (c *checking) unit(fbi file) {
	src := fbi.Source()
	content, err := tdf.Read(src)
	c.Fail(check, err, fbi.path)
	for _, warning := range src.Warnings() {
		c.tell(format.Warning, fbi, "%s", warning)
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
	pieces := c.model(fbi, "its model", object)
	if script, there, _ := find(c.game, scripts, name); there {
		c.script(fbi, script, object, pieces)
	} else {
		c.miss(format.Wrong, fbi, "its script scripts/%s.cob is missing", name)
	}
	if _, there, _ := find(c.game, pictures, name); !there && c.mayBeBuilt(name) {
		c.miss(format.Wrong, fbi, "its picture unitpics/%s.pcx is missing", name)
	} else if !there {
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

// model returns the names of its pieces, or nil.
func (c *checking) model(user file, what, name string) []string {
	name = withoutEnding(name)
	f, there, own := find(c.game, models, name)
	if !there {
		c.miss(format.Wrong, user, "%s objects3d/%s.3do is missing", what, name)
		return nil
	}
	return c.survey(f, own, format.Wrong).Pieces
}

func (c *checking) script(fbi, script file, object string, pieces []string) {
	program, err := cob.Read(script.Source())
	if err != nil {
		c.Fail(check, fmt.Errorf("its script %s cannot be read: %w", script.path, err), fbi.path)
		return
	}
	has := map[string]bool{}
	for _, piece := range pieces {
		has[strings.ToLower(piece)] = true
	}
	lacking := slices.DeleteFunc(program.Pieces, func(piece string) bool { return has[strings.ToLower(piece)] })
	if pieces != nil && len(lacking) > 0 {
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
	if absent := slices.DeleteFunc(s.Textures, c.hasTexture); len(absent) > 0 {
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
	if count := len(pieces); count > 0 {
		c.tell(verdict, f, "%s, and it has %d, in %s", fault, count, strings.Join(slices.Compact(pieces), ", "))
	}
}
