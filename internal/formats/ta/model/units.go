package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/internal/formats/ta/tdf"
)

// A unit is what a game's definitions say of one model.
type unit struct {
	label   string
	scripts []string // the names that its script may have
	claim   claim
}

// A claim is a definition's right to name a model. The higher wins.
type claim int

const (
	ofFeature claim = iota + 1
	ofRemains
	ofBorrower // a decoy has the model of the unit that it mimics
	ofOwner
)

// A catalog holds the units by the lower-case name of their model, without its ending.
type catalog map[string]unit

func modelKey(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".3do") }

func unitOf(src *format.Source) (best unit) {
	for _, tier := range overlay.Of(src).Tiers {
		if u := overlay.Share(tier, readCatalog)[modelKey(src.Name())]; u.claim > best.claim {
			best = u
		}
	}
	return best
}

// program returns the unit's script or else the one named like the model, or nil.
func (u unit) program(src *format.Source) *cob.Program {
	for _, name := range append(slices.Clip(u.scripts), src.Stem()) {
		if file := findScript(overlay.Of(src), strings.TrimSuffix(strings.ToLower(name), ".cob")); file != nil {
			program, err := cob.Read(file.Source())
			if err != nil {
				src.Lose(fmt.Errorf("the model has no clips, as %s cannot be read: %w", file.Path(), err))
			}
			return program
		}
	}
	return nil
}

func findScript(game *overlay.Game, stem string) format.Place {
	for _, tier := range game.Tiers {
		if file := overlay.Share(tier, listScripts)[stem]; file != nil {
			return file
		}
	}
	return game.Loose(stem + ".cob")
}

// scriptFiles are by their lower-case name, without its ending.
type scriptFiles map[string]format.Place

func listScripts(layers []format.Place) scriptFiles {
	files := scriptFiles{}
	for _, layer := range slices.Backward(layers) {
		if folder := overlay.Folder(layer, "scripts"); folder != nil {
			for _, file := range overlay.Files(folder, ".cob", 0) {
				files[overlay.Stem(file.Name())] = file
			}
		}
	}
	return files
}

// definitions is what the catalog needs of one layer's files.
type definitions struct{ units, features []definition }

type definition struct {
	id, file string
	title    string
	model    string
	script   string
	becomes  string // the feature that is left when it is destroyed
}

// folderDepth is how far below a game's top its definitions may lie.
const folderDepth = 4

// definitionsIn is kept with the layer, which may be in two tiers.
func definitionsIn(layer format.Place) definitions {
	return overlay.Once(layer, func() (d definitions) {
		files := overlay.Files(layer, ".fbi", 0)
		isGame := overlay.Folder(layer, "objects3d") != nil || !layer.IsFolder()
		for _, folder := range layer.Entries() { // big mods rename the folder
			if folder.IsFolder() && (isGame || strings.HasPrefix(strings.ToLower(folder.Name()), "units")) {
				files = append(files, overlay.Files(folder, ".fbi", folderDepth)...)
			}
		}
		for _, file := range files {
			content, _ := tdf.Read(file.Source()) // its own conversion reports what is wrong with it
			if s := content.Section("UNITINFO"); s != nil {
				d.units = append(d.units, definition{
					id:      copyInLower(s.Value("UnitName")),
					file:    overlay.Stem(file.Name()),
					title:   strings.Clone(s.Value("Name")),
					model:   copyInLower(modelKey(s.Value("Objectname"))),
					script:  copyInLower(s.Value("Script")),
					becomes: copyInLower(s.Value("Corpse")),
				})
			}
		}
		if folder := overlay.Folder(layer, "features"); folder != nil {
			for _, file := range overlay.Files(folder, ".tdf", folderDepth) {
				content, _ := tdf.Read(file.Source())
				for _, s := range content.Sections {
					d.features = append(d.features, definition{
						id:      copyInLower(s.Name),
						title:   strings.Clone(s.Value("description")),
						model:   copyInLower(modelKey(s.Value("object"))),
						becomes: copyInLower(s.Value("featuredead")),
					})
				}
			}
		}
		return d
	})
}

// copyInLower returns a copy, as the value itself would keep its whole file in memory.
func copyInLower(value string) string { return strings.Clone(strings.ToLower(value)) }

func readCatalog(layers []format.Place) catalog {
	var units, features []definition
	files, byID := map[string]bool{}, map[string]definition{}
	for _, layer := range layers {
		d := definitionsIn(layer)
		for _, u := range d.units {
			if !files[u.file] {
				files[u.file] = true
				units = append(units, u)
			}
		}
		for _, f := range d.features {
			if _, shadowed := byID[f.id]; !shadowed {
				byID[f.id] = f
				features = append(features, f)
			}
		}
	}
	c := catalog{}
	for _, u := range units {
		right := ofBorrower
		if u.id == u.model {
			right = ofOwner
		}
		c.add(u.model, unit{cmp.Or(u.title, u.id), []string{cmp.Or(u.script, u.id), u.file}, right})
	}
	c.addRemains(units, byID)
	for _, f := range features {
		c.add(f.model, unit{label: f.title, claim: ofFeature})
	}
	return c
}

func (c catalog) add(model string, u unit) {
	if u.claim > c[model].claim && model != "" {
		c[model] = u
	}
}

// addRemains names wrecks and heaps after their unit. One that several share goes to the unit that it is named after, or to none.
func (c catalog) addRemains(units []definition, features map[string]definition) {
	labels, shared := map[string]string{}, map[string]bool{}
	for _, u := range units {
		wreck := features[u.becomes]
		for _, remains := range [][2]string{{wreck.model, " (wreck)"}, {features[wreck.becomes].model, " (heap)"}} {
			model, label := remains[0], cmp.Or(u.title, u.id)+remains[1]
			if strings.HasPrefix(model, u.id+"_") {
				c.add(model, unit{label: label, claim: ofRemains})
			}
			shared[model] = shared[model] || labels[model] != "" && labels[model] != label
			labels[model] = label
		}
	}
	for model, label := range labels {
		if !shared[model] {
			c.add(model, unit{label: label, claim: ofRemains})
		}
	}
	for _, u := range units { // planes have wrecks that they never leave
		c.add(u.model+"_dead", unit{label: cmp.Or(u.title, u.id) + " (wreck)", claim: ofRemains})
	}
}
