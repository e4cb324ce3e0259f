// Package textures finds a model's textures by name, in a game's GAF files or in a Spring mod's folder of pictures.
package textures

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/media"
)

// teams is how many frames an entry of the team file has if the player's colour picks one.
const teams = 10

// A Library is the textures of one game. It is safe for concurrent use.
type Library struct {
	// Spring says that the nearest textures are a Spring mod's.
	Spring bool

	shelves []shelf // the first wins
	colors  color.Palette
	found   sync.Map // by request, a function that gives the texture
}

// A shelf gives a texture by its lower-case name, or nil.
type shelf func(name string, team int) (image.Image, error)

type request struct {
	name string
	team int
}

// For returns the library of the game that a model belongs to.
func For(src *format.Source) *Library {
	game, colors := overlay.Of(src), palette.For(src)
	return overlay.Keep(game, func() *Library {
		l := &Library{colors: colors}
		var files []format.Place
		var pictures []shelf
		for _, layer := range game.Layers {
			folder := overlay.Folder(layer, palette.SpringTextures)
			if strings.EqualFold(layer.Name(), "tatex") {
				folder = layer
			}
			if folder != nil {
				l.Spring, pictures = l.Spring || files == nil, append(pictures, springShelf(folder))
			}
			if folder := overlay.Folder(layer, "textures"); folder != nil {
				files = append(files, overlay.Files(folder, ".gaf", 0)...)
			}
		}
		if l.Spring {
			l.shelves = append(pictures, l.gafShelf(files))
		} else {
			l.shelves = append([]shelf{l.gafShelf(files)}, pictures...)
		}
		l.shelves = append(l.shelves, l.gafShelf(game.Loose(".gaf")))
		return l
	})
}

// Find returns a texture in a player's colour, or nil.
func (l *Library) Find(name string, team int) (*media.Texture, error) {
	key := request{strings.ToLower(name), team}
	find, _ := l.found.LoadOrStore(key, sync.OnceValues(func() (*media.Texture, error) {
		for _, look := range l.shelves {
			if img, err := look(key.name, team); err != nil {
				return nil, err
			} else if img != nil {
				return &media.Texture{Name: key.name, Image: img}, nil
			}
		}
		return nil, nil
	}))
	return find.(func() (*media.Texture, error))()
}

type entry struct {
	*gaf.Entry
	file *gaf.File
	from format.Place
}

func isTeamFile(file format.Place) bool { return strings.EqualFold(file.Name(), "logos.gaf") }

// gafShelf reads the files' headers when it is first asked. As in the game, the team file comes last.
func (l *Library) gafShelf(files []format.Place) shelf {
	index := sync.OnceValue(func() map[string]entry {
		entries := map[string]entry{}
		for _, teamFiles := range []bool{false, true} {
			for _, place := range slices.DeleteFunc(slices.Clone(files), func(p format.Place) bool { return isTeamFile(p) != teamFiles }) {
				file := overlay.Once(place, func() *gaf.File { return open(place.Source()) })
				for _, e := range file.Entries {
					if name := strings.ToLower(e.Name); entries[name].Entry == nil && e.Frames() > 0 {
						entries[name] = entry{e, file, place}
					}
				}
			}
		}
		return entries
	})
	return func(name string, team int) (image.Image, error) {
		e, found := index()[name]
		if !found {
			return nil, nil
		}
		if !isTeamFile(e.from) || e.Frames() != teams {
			team = 0
		}
		img, err := e.file.Texture(e.Entry, team, l.colors)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.from.Path(), err)
		}
		return img, nil
	}
}

// open keeps a file of a usual size in memory, since reading here and there in a packed one is slow.
// Damage costs the entries that it hits, and the file's own conversion reports it.
func open(src *format.Source) *gaf.File {
	const usual = 2 << 20
	if src.Size() <= usual {
		if data, err := src.Bytes(); err == nil {
			src = format.FromBytes("", data, format.Env{Limits: src.Limits()})
		}
	}
	file, _ := gaf.Open(src)
	return file
}
