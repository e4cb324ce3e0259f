package model

import (
	"cmp"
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
}

// A catalog holds the units by the lower-case name of their model, without its ending.
type catalog map[string]unit

func modelKey(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".3do") }

func unitOf(src *format.Source) unit {
	game := overlay.Of(src)
	return overlay.Keep(game, func() catalog { return readCatalog(game) })[modelKey(src.Name())]
}

// program returns the unit's script or else the one named like the model, or nil.
func (u unit) program(src *format.Source) *cob.Program {
	game := overlay.Of(src)
	for _, name := range append(slices.Clip(u.scripts), src.Stem()) {
		if file := game.File("scripts", strings.TrimSuffix(name, ".cob")+".cob"); file != nil {
			program, err := cob.Read(file.Source())
			if err != nil {
				src.Warn("the model has no clips, as %s cannot be read: %v", file.Path(), err)
			}
			return program
		}
	}
	return nil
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

// definitionsIn is kept with the layer, as many folders of models may share it.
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
				d.units = append(d.units, define(s.Value("UnitName"), file.Name(), s.Value("Name"), s.Value("Objectname"), s.Value("Script"), s.Value("Corpse")))
			}
		}
		if folder := overlay.Folder(layer, "features"); folder != nil {
			for _, file := range overlay.Files(folder, ".tdf", folderDepth) {
				content, _ := tdf.Read(file.Source())
				for _, s := range content.Sections {
					d.features = append(d.features, define(s.Name, "", s.Value("description"), s.Value("object"), "", s.Value("featuredead")))
				}
			}
		}
		return d
	})
}

// define copies the values, which would otherwise keep their whole file in memory.
func define(id, file, title, model, script, becomes string) definition {
	lower := func(s string) string { return strings.Clone(strings.ToLower(s)) }
	return definition{lower(id), overlay.Stem(file), strings.Clone(title), lower(modelKey(model)), lower(script), lower(becomes)}
}

func readCatalog(game *overlay.Game) catalog {
	var units, features []definition
	files, byID := map[string]bool{}, map[string]definition{}
	for _, layer := range game.Layers {
		d := definitionsIn(layer)
		for _, u := range d.units {
			if !files[u.file] {
				files[u.file], units = true, append(units, u)
			}
		}
		for _, f := range d.features {
			if _, shadowed := byID[f.id]; !shadowed {
				byID[f.id], features = f, append(features, f)
			}
		}
	}
	c := catalog{}
	for _, ownModel := range []bool{true, false} { // a decoy borrows the model of the unit that it mimics
		for _, u := range units {
			if (u.id == u.model) == ownModel {
				c.add(u.model, unit{cmp.Or(u.title, u.id), []string{cmp.Or(u.script, u.id), u.file}})
			}
		}
	}
	c.addRemains(units, byID)
	for _, f := range features {
		c.add(f.model, unit{label: f.title})
	}
	return c
}

func (c catalog) add(model string, u unit) {
	if _, taken := c[model]; !taken && model != "" {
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
				c.add(model, unit{label: label})
			}
			shared[model] = shared[model] || labels[model] != "" && labels[model] != label
			labels[model] = label
		}
	}
	for model, label := range labels {
		if !shared[model] {
			c.add(model, unit{label: label})
		}
	}
	for _, u := range units { // planes have wrecks that they never leave
		c.add(u.model+"_dead", unit{label: cmp.Or(u.title, u.id) + " (wreck)"})
	}
}
