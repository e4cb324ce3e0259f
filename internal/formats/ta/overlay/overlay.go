// Package overlay finds files as Total Annihilation does, which sees its folder and all the archives in it as one tree.
package overlay

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/format"
)

// A Game is the files around one folder of assets.
type Game struct {
	Tiers  []*Tier // the first wins
	around []format.Place
}

// A Tier is one folder or archive, or the archives of one ending in a folder. Games share tiers and all that is worked out
// from them, or a folder of a thousand mods would be searched a thousand times.
type Tier struct {
	// Layers could each be the top of a game's tree. The first wins.
	Layers []format.Place
	kept   sync.Map
}

// archiveEndings are in the game's order.
var archiveEndings = []string{".gp3", ".ccx", ".ufo", ".hpi"}

// Ending returns the lower-case ending of a file's name.
func Ending(file format.Place) string { return strings.ToLower(path.Ext(file.Name())) }

// Stem returns a name in lower case, without its ending.
func Stem(name string) string { return strings.ToLower(strings.TrimSuffix(name, path.Ext(name))) }

// rank returns the index of an archive's ending in archiveEndings, or -1 for anything else.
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
			g.Tiers = append(g.Tiers, alone(place))
			for r, tier := range archivesIn(place) {
				// Its own archive comes first among equals, since a folder may be no game but a heap of unrelated mods.
				if i > 0 && rank(around[i-1]) == r && holds(place, around[i-1]) {
					g.Tiers = append(g.Tiers, alone(around[i-1]))
				}
				g.Tiers = append(g.Tiers, tier)
			}
		}
		return g
	})
}

// holds reports whether an archive lies directly in a folder.
func holds(folder, file format.Place) bool {
	found := folder.Entry(file.Name())
	return found != nil && rank(file) >= 0 && rank(found) >= 0 && found.Source().Size() == file.Source().Size()
}

func alone(place format.Place) *Tier {
	return Once(place, func() *Tier { return &Tier{Layers: []format.Place{place}} })
}

// archivesIn returns a tier for each of archiveEndings.
func archivesIn(folder format.Place) []*Tier {
	return Once(folder, func() (tiers []*Tier) {
		for r := range archiveEndings {
			archives := slices.DeleteFunc(folder.Entries(), func(p format.Place) bool { return rank(p) != r })
			slices.SortFunc(archives, byName)
			tiers = append(tiers, &Tier{Layers: archives})
		}
		return tiers
	})
}

func byName(a, b format.Place) int {
	return cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
}

type key[T any] struct{}

// Once returns the one T that is kept with a place.
func Once[T any](place format.Place, build func() T) T {
	return place.Memo(key[T]{}, func() any { return build() }).(T)
}

// Share returns the one T that is kept with a tier.
func Share[T any](t *Tier, build func(layers []format.Place) T) T {
	get, _ := t.kept.LoadOrStore(key[T]{}, sync.OnceValue(func() T { return build(t.Layers) }))
	return get.(func() T)()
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
		place = place.Entry(name)
		if place == nil || !place.IsFolder() {
			return nil
		}
	}
	return place
}

// Around returns the folders and archives that hold the asset, nearest first, and then what --with names.
func (g *Game) Around() []format.Place { return g.around }

// Files returns the files with an ending in a place and so many levels of folders below it, or the place if it is one.
func Files(place format.Place, ending string, depth int) (found []format.Place) {
	if !place.IsFolder() && Ending(place) == ending {
		return []format.Place{place}
	}
	for _, entry := range place.Entries() {
		if strings.HasPrefix(entry.Name(), "._") { // macOS keeps a file's attributes under its name and ending
			continue
		}
		if !entry.IsFolder() && Ending(entry) == ending {
			found = append(found, entry)
		} else if entry.IsFolder() && depth > 0 {
			found = append(found, Files(entry, ending, depth-1)...)
		}
	}
	return found
}

// Loose finds a file that lies around the asset, outside the game's folders, or that --with names, or returns nil.
func (g *Game) Loose(name string) format.Place {
	for _, place := range g.around {
		if file := place.Entry(name); file != nil && !file.IsFolder() {
			return file
		}
		if !place.IsFolder() && strings.EqualFold(place.Name(), name) {
			return place
		}
	}
	return nil
}
