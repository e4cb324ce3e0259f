package mod

import (
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/tdf"
)

// folderDepth is how far below their folder definitions may lie.
const folderDepth = 4

// A file has its path from the top of its folder or archive.
type file struct {
	format.Place
	path string
}

// filesIn goes by the start of a folder's name, since big mods rename "units" to "unitsE" and "weapons" to "weaponE".
func filesIn(layer format.Place, prefix, ending string, depth int) (files []file) {
	for _, folder := range layer.Entries() {
		if folder.IsFolder() && strings.HasPrefix(strings.ToLower(folder.Name()), prefix) {
			for _, place := range overlay.Files(folder, ending, depth) {
				files = append(files, file{place, folder.Name() + strings.TrimPrefix(place.Path(), folder.Path())})
			}
		}
	}
	return files
}

// A stock is what one folder or archive has, by lower-case name without any ending.
type stock struct {
	models, scripts, pictures map[string]file
	weapons, features         map[string]definition
	textures                  func() map[string]bool // they take long to read, and few edits need them
}

type definition struct {
	*tdf.Section
	in file
}

func stockOf(layer format.Place) *stock {
	return overlay.Once(layer, func() *stock {
		return &stock{
			models:   byStem(filesIn(layer, "objects3d", ".3do", 0)),
			scripts:  byStem(filesIn(layer, "scripts", ".cob", 0)),
			pictures: byStem(filesIn(layer, palette.UnitPictures, ".pcx", 0)),
			weapons:  definitions(weaponsIn(layer)),
			features: definitions(featuresIn(layer)),
			textures: sync.OnceValue(func() map[string]bool { return texturesOf(gafsIn(layer)) }),
		}
	})
}

func weaponsIn(layer format.Place) []file  { return filesIn(layer, "weapon", ".tdf", 0) }
func featuresIn(layer format.Place) []file { return filesIn(layer, "features", ".tdf", folderDepth) }
func gafsIn(layer format.Place) []file     { return filesIn(layer, "textures", ".gaf", 0) }

func texturesOf(gafs []file) map[string]bool {
	names := map[string]bool{}
	for _, f := range gafs {
		addTextures(names, f)
	}
	return names
}

func addTextures(names map[string]bool, f file) {
	data, err := f.Source().Bytes() // reading here and there in a packed file is slow
	if err != nil {
		return
	}
	opened, _ := gaf.Open(format.FromBytes("", data, format.Env{Limits: f.Source().Limits()})) // what damage costs is then missed
	for _, entry := range opened.Entries {
		if entry.Frames() > 0 {
			names[strings.ToLower(entry.Name)] = true
		}
	}
}

func byStem(files []file) map[string]file {
	found := map[string]file{}
	for _, f := range files {
		found[overlay.Stem(f.Name())] = f
	}
	return found
}

func definitions(files []file) map[string]definition {
	found := map[string]definition{}
	for _, f := range slices.Backward(files) { // so that the first wins
		content, _ := tdf.Read(f.Source())
		for _, section := range slices.Backward(content.Sections) {
			found[strings.ToLower(section.Name)] = definition{section, f}
		}
	}
	return found
}

// menusOf returns the lower-case names in the build menus of a whole game, and none for a mod that only adds to one.
func menusOf(layer format.Place) map[string]bool {
	names := map[string]bool{}
	var add func(*tdf.Section)
	add = func(s *tdf.Section) {
		for _, pair := range s.Pairs {
			names[strings.ToLower(pair.Value)] = true
		}
		for _, inner := range s.Sections {
			add(inner)
		}
	}
	if sides, whole := byStem(filesIn(layer, "gamedat", ".tdf", 0))["sidedata"]; whole {
		for _, f := range append(filesIn(layer, "download", ".tdf", 0), sides) {
			content, _ := tdf.Read(f.Source())
			add(content)
		}
	}
	return names
}

// A game is the folders and archives that are loaded together. The first wins.
type game []format.Place

// gameOf takes only the mod and what --with names. Archives that happen to lie beside it would hide what it lacks.
func gameOf(mod format.Place) (g game) {
	around := append([]format.Place{&apart{Place: mod}}, mod.Source().With()...)
	alone := format.FromBytes("", nil, format.Env{Around: func() []format.Place { return around }})
	for _, tier := range overlay.Of(alone).Tiers {
		g = append(g, tier.Layers...)
	}
	return g
}

// apart keeps its own memos, as those of the place are for the game in which it lies.
type apart struct {
	format.Place
	memos sync.Map
}

func (a *apart) Memo(key any, build func() any) any {
	once, _ := a.memos.LoadOrStore(key, sync.OnceValue(build))
	return once.(func() any)()
}

// find also reports whether the mod itself has it.
func find[T any](g game, shelf func(*stock) map[string]T, name string) (found T, there, own bool) {
	for i, layer := range g {
		if found, there = shelf(stockOf(layer))[strings.ToLower(name)]; there {
			return found, true, i == 0
		}
	}
	return found, false, false
}

func models(s *stock) map[string]file         { return s.models }
func scripts(s *stock) map[string]file        { return s.scripts }
func pictures(s *stock) map[string]file       { return s.pictures }
func weapons(s *stock) map[string]definition  { return s.weapons }
func features(s *stock) map[string]definition { return s.features }
func textures(s *stock) map[string]bool       { return s.textures() }
