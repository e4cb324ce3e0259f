// Package overlay finds files as Total Annihilation does, which sees its folder and all the archives in it as one tree.
package overlay

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
)

// A Game is the files around one folder of assets.
type Game struct {
	// Layers are the folders and archives that could be the top of a game's tree. The first wins.
	Layers []format.Place
	around []format.Place
}

// archiveEndings are in the game's order.
var archiveEndings = []string{".gp3", ".ccx", ".ufo", ".hpi"}

// Ending returns the lower-case ending of a file's name.
func Ending(file format.Place) string { return strings.ToLower(path.Ext(file.Name())) }

// Stem returns a name in lower case, without its ending.
func Stem(name string) string { return strings.ToLower(strings.TrimSuffix(name, path.Ext(name))) }

func rank(file format.Place) int {
	if file.IsFolder() {
		return -1
	}
	return slices.Index(archiveEndings, Ending(file))
}

// Of returns the game that a file belongs to.
func Of(src *format.Source) *Game {
	around := src.Around()
	if len(around) == 0 {
		return new(Game)
	}
	return Once(around[0], func() *Game {
		g := &Game{around: around}
		for i, place := range around {
			if rank(place) >= 0 && i+1 < len(around) && holds(around[i+1], place) {
				continue // it takes its rank among the archives beside it
			}
			var own format.Place
			if i > 0 && holds(place, around[i-1]) {
				own = around[i-1]
			}
			g.Layers = append(append(g.Layers, place), archivesIn(place, own)...)
		}
		return g
	})
}

func holds(folder, file format.Place) bool {
	found := folder.Entry(file.Name())
	return found != nil && rank(file) >= 0 && rank(found) >= 0 && found.Source().Size() == file.Source().Size()
}

// archivesIn puts own first among those of its ending, since a folder may be no game but a heap of unrelated mods.
func archivesIn(folder, own format.Place) []format.Place {
	archives := slices.DeleteFunc(folder.Entries(), func(p format.Place) bool { return rank(p) < 0 || own != nil && p.Name() == own.Name() })
	slices.SortFunc(archives, func(a, b format.Place) int { return cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name())) })
	if own != nil {
		archives = slices.Insert(archives, 0, own)
	}
	slices.SortStableFunc(archives, func(a, b format.Place) int { return rank(a) - rank(b) })
	return archives
}

type key[T any] struct{}

// Once returns the one T that is kept with a place.
func Once[T any](place format.Place, build func() T) T {
	return place.Memo(key[T]{}, func() any { return build() }).(T)
}

// Keep returns the one T that is kept with a game.
func Keep[T any](g *Game, build func() T) T {
	if len(g.around) == 0 {
		return build()
	}
	return Once(g.around[0], build)
}

// Folder follows a slash-separated path down from a place, or returns nil.
func Folder(place format.Place, path string) format.Place {
	for name := range strings.SplitSeq(path, "/") {
		if place = place.Entry(name); place == nil || !place.IsFolder() {
			return nil
		}
	}
	return place
}

// Folders returns the folder at a path in each layer that has it.
func (g *Game) Folders(path string) (found []format.Place) {
	for _, layer := range g.Layers {
		if folder := Folder(layer, path); folder != nil {
			found = append(found, folder)
		}
	}
	return found
}

// Loose returns the files with an ending that lie around the asset, outside the game's folders, or that --with names.
func (g *Game) Loose(ending string) (found []format.Place) {
	for _, place := range g.around {
		found = append(found, Files(place, ending, 0)...)
	}
	return found
}

// Files returns the files with an ending in a place and so many levels of folders below it, or the place if it is one.
func Files(place format.Place, ending string, depth int) (found []format.Place) {
	if !place.IsFolder() && Ending(place) == ending {
		return []format.Place{place}
	}
	for _, entry := range place.Entries() {
		if !entry.IsFolder() && Ending(entry) == ending {
			found = append(found, entry)
		} else if entry.IsFolder() && depth > 0 {
			found = append(found, Files(entry, ending, depth-1)...)
		}
	}
	return found
}

// File finds a file in one of the game's folders, or else loose, or returns nil.
func (g *Game) File(folder, name string) format.Place {
	for _, place := range append(g.Folders(folder), g.around...) {
		if file := place.Entry(name); file != nil && !file.IsFolder() {
			return file
		}
		if !place.IsFolder() && strings.EqualFold(place.Name(), name) {
			return place
		}
	}
	return nil
}
