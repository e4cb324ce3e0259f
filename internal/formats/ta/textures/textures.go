// Package textures finds a model's textures by name, in a game's GAF files, a Spring mod's folder of pictures or loose PNG files.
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
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// teams is how many frames an entry of the team file has if the player's colour picks one.
const teams = 10

// A Library is the textures of one game. It is safe for concurrent use.
type Library struct {
	// Spring says that the nearest textures are a Spring mod's.
	Spring bool

	shelves []shelf // the first wins
	inGame  []shelf // those of them that the game reads too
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
		var stocks, loose []*stock
		var pictures []shelf
		for _, tier := range game.Tiers {
			s := overlay.Share(tier, stockOf)
			l.Spring = l.Spring || s.spring && stocks == nil
			if s.files != nil {
				stocks = append(stocks, s)
			}
			pictures = append(pictures, s.pictures...)
		}
		for _, place := range game.Around() {
			loose = append(loose, overlay.Once(place, func() *stock { return &stock{files: overlay.Files(place, ".gaf", 0)} }))
		}
		if l.Spring {
			l.inGame = append(pictures, l.gafShelf(stocks))
		} else {
			l.inGame = append([]shelf{l.gafShelf(stocks)}, pictures...)
		}
		l.inGame = append(l.inGame, l.gafShelf(loose))
		l.shelves = slices.Concat([]shelf{looseShelf(src.With(), 0)}, l.inGame, []shelf{looseShelf(src.With(), looseDepth)})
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

// InGame reports whether the game would find a texture, and find it as Find does. It reads no loose PNG files.
func (l *Library) InGame(name string) bool {
	found, _ := l.Find(name, 0)
	for _, look := range l.inGame {
		if img, _ := look(strings.ToLower(name), 0); img != nil {
			return found != nil && fit.Same(img, found.Image)
		}
	}
	return false
}

type entry struct {
	*gaf.Entry
	file *gaf.File
	from format.Place
}

func isTeamFile(file format.Place) bool { return strings.EqualFold(file.Name(), "logos.gaf") }

// A stock is the textures of one tier of a game.
type stock struct {
	files    []format.Place // GAF
	pictures []shelf
	spring   bool // the pictures come before any file

	indexed sync.Once
	entries map[entryKey]entry
}

type entryKey struct {
	name       string
	inTeamFile bool
}

func stockOf(layers []format.Place) *stock {
	s := new(stock)
	for _, layer := range layers {
		folder := overlay.Folder(layer, palette.SpringTextures)
		if strings.EqualFold(layer.Name(), "tatex") {
			folder = layer
		}
		if folder != nil {
			s.spring = s.spring || s.files == nil
			s.pictures = append(s.pictures, springShelf(folder))
		}
		if folder := overlay.Folder(layer, "textures"); folder != nil {
			s.files = append(s.files, overlay.Files(folder, ".gaf", 0)...)
		}
	}
	return s
}

// find reads the files' headers when it is first asked.
func (s *stock) find(wanted entryKey) entry {
	s.indexed.Do(func() {
		s.entries = map[entryKey]entry{}
		for _, place := range s.files {
			file := overlay.Once(place, func() *gaf.File { return open(place.Source()) })
			for _, e := range file.Entries {
				key := entryKey{strings.ToLower(e.Name), isTeamFile(place)}
				if s.entries[key].Entry == nil && e.Frames() > 0 {
					s.entries[key] = entry{e, file, place}
				}
			}
		}
	})
	return s.entries[wanted]
}

// gafShelf looks in the team files last, as the game does.
func (l *Library) gafShelf(stocks []*stock) shelf {
	return func(name string, team int) (image.Image, error) {
		for _, inTeamFile := range []bool{false, true} {
			for _, s := range stocks {
				if e := s.find(entryKey{name, inTeamFile}); e.Entry != nil {
					return e.texture(team, l.colors)
				}
			}
		}
		return nil, nil
	}
}

func (e entry) texture(team int, colors color.Palette) (image.Image, error) {
	if !isTeamFile(e.from) || e.Frames() != teams {
		team = 0
	}
	img, err := e.file.Texture(e.Entry, team, colors)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.from.Path(), err)
	}
	return img, nil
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
