package model

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/image/bmp"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/textures"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

var sideOption = format.Option{Key: "side", Min: 1, Max: 2048, ForWriting: true,
	Help: "when writing, scale baked pictures down to so many pixels a side; without it, one of over 256 is refused"}

const (
	usualSide = 256
	// digestSize is how many bytes of its hash a picture's name has.
	digestSize = 6
)

func mostBakedPixels(limits fault.Limits) int64 { return limits.MemberBytes / 64 }

// An oven bakes pictures for the faces that show none of the game's textures whole.
type oven struct {
	w       *format.Writing
	colors  color.Palette
	library *textures.Library
	prefix  string // of the pictures' names, which end in a digest

	pixels   int64 // planned so far
	sizes    map[recipe]image.Point
	blanks   map[recipe]*Face // for what has been baked
	pictures map[string]image.Image
}

// A recipe is the same for quads that bake alike.
type recipe struct {
	look    string
	corners [4]remesh.Corner
}

func recipeOf(quad remesh.Face) recipe {
	r := recipe{look: quad.Look}
	for i, c := range quad.Corners {
		r.corners[i] = remesh.Corner{UV: c.UV, Color: c.Color}
	}
	return r
}

var notInNames = regexp.MustCompile(`[^a-z0-9_]`)

func newOven(w *format.Writing, colors color.Palette, library *textures.Library) *oven {
	prefix := fmt.Sprintf("%.18s_", notInNames.ReplaceAllString(strings.ToLower(stemOf(w)), "_"))
	return &oven{w: w, colors: colors, library: library, prefix: prefix,
		sizes: map[recipe]image.Point{}, blanks: map[recipe]*Face{}, pictures: map[string]image.Image{}}
}

func stemOf(w *format.Writing) string { return strings.TrimSuffix(w.Name, path.Ext(w.Name)) }

// plan sizes the pictures of quads. A whole model is planned before any of it is baked, so that too much is refused at once.
func (o *oven) plan(quads []remesh.Face) (err error) {
	for _, quad := range quads {
		shown := o.extent(quad)
		r := recipeOf(shown)
		if _, planned := o.sizes[r]; planned {
			continue
		}
		if o.sizes[r], err = o.reserve(shown); err != nil {
			return err
		}
	}
	return nil
}

// bake returns the faces for quads that have been planned.
func (o *oven) bake(quads []remesh.Face) (faces []painted, err error) {
	for _, quad := range quads {
		shown := o.extent(quad)
		r := recipeOf(shown)
		if o.blanks[r] == nil {
			if o.blanks[r], err = o.blank(shown, o.sizes[r]); err != nil {
				return nil, fmt.Errorf("%s: %w", materialOf(quad), err)
			}
		}
		f := painted{*o.blanks[r], quad.Points()}
		if isTriangle(quad) && (f.Texture == nil || o.library.Spring) {
			f.points = slices.Delete(f.points, 1, 2)
		}
		faces = append(faces, f)
	}
	return faces, nil
}

func materialOf(f remesh.Face) string {
	if f.Material == nil {
		return "its vertex colours"
	}
	return fmt.Sprintf("material %q", f.Material.Name)
}

func isTriangle(quad remesh.Face) bool { return quad.Corners[1] == quad.Corners[2] }

// extent returns the quad that a picture covers. Spring draws a triangle, as the upper right half of its picture.
func (o *oven) extent(quad remesh.Face) remesh.Face {
	if !o.library.Spring || !isTriangle(quad) {
		return quad
	}
	c := slices.Clone(quad.Corners)
	for axis := range c[1].UV {
		c[1].UV[axis] += c[0].UV[axis] - c[3].UV[axis]
	}
	return quad.With(c...)
}

// reserve returns the size of a quad's picture, and counts its pixels.
func (o *oven) reserve(quad remesh.Face) (image.Point, error) {
	size, aligned := quad.Detail()
	side := usualSide
	if o.w.IsSet(sideOption) {
		side = o.w.Int(sideOption)
	}
	if max(size.X, size.Y) > side {
		if !o.w.IsSet(sideOption) {
			return size, fault.DoesNotFit("%s: a face shows %d x %d pixels of its texture; "+
				"--set side=%d scales such pictures down, and a larger side keeps more", materialOf(quad), size.X, size.Y, side)
		}
		o.w.Lose("baked pictures were scaled down to %d pixels a side", side)
	}
	if !aligned { // or texels would shift by up to half their size
		size = size.Mul(2)
	}
	size = image.Pt(min(size.X, side), min(size.Y, side))
	o.pixels += int64(size.X * size.Y)
	if most := mostBakedPixels(o.w.Limits); o.pixels > most {
		return size, fault.OverLimit("baking takes more than %d pixels; a small --set side= needs fewer", most)
	}
	return size, nil
}

// blank bakes a quad, and returns a face without corners that shows the picture, or its colour if it has only one.
func (o *oven) blank(quad remesh.Face, size image.Point) (*Face, error) {
	baked := quad.Bake(size)
	if err := o.makeOpaque(baked, quad); err != nil {
		return nil, err
	}
	picture, err := o.fitted(baked)
	if err != nil {
		return nil, err
	}
	if indexed, ok := picture.(*image.Paletted); ok && slices.Min(indexed.Pix) == slices.Max(indexed.Pix) {
		return &Face{Color: uint32(indexed.Pix[0]), Flags: coloredFlag}, nil
	}
	digest := sha256.Sum256(fmt.Appendf(fit.Pixels(picture).Pix, "%v", picture.Bounds()))
	name := fmt.Sprintf("%s%x", o.prefix, digest[:digestSize])
	o.pictures[name] = picture
	return &Face{Texture: &name}, o.w.Context.Err()
}

// makeOpaque shows each pixel in its own colour, as an editor does when its material is set to opaque.
func (o *oven) makeOpaque(baked *image.NRGBA, quad remesh.Face) error {
	if baked.Opaque() {
		return nil
	}
	if !fit.Allowed(o.w) {
		return fault.DoesNotFit("it is partly transparent, and all faces are opaque in the game; --set reduce=nearest makes it opaque")
	}
	o.w.Lose("%s became opaque, as all faces are in the game", materialOf(quad))
	for pixel := range slices.Chunk(baked.Pix, 4) {
		pixel[3] = 0xFF
	}
	return nil
}

// fitted returns an opaque picture in the colours that the game has. Spring has them all.
func (o *oven) fitted(baked *image.NRGBA) (image.Image, error) {
	if o.library.Spring {
		return baked, nil
	}
	indexed, err := gaf.Fit(o.w, baked, o.colors)
	if err == nil && !fit.Same(indexed, baked) {
		o.w.Lose("baked pictures took the nearest colours of the palette")
	}
	return indexed, err
}

// deliver asks for the files that hold the baked pictures.
func (o *oven) deliver(roots []*Piece) {
	if len(o.pictures) == 0 {
		return
	}
	const home = "objects3d"
	o.w.Note("%d pictures were baked", len(o.pictures))
	if o.library.Spring {
		for _, name := range slices.Sorted(maps.Keys(o.pictures)) {
			o.w.Extras = append(o.w.Extras, format.Extra{Path: palette.SpringTextures + "/" + name + "00.bmp", Home: home,
				Content: func(*format.Source) ([]byte, error) {
					var file bytes.Buffer
					err := bmp.Encode(&file, o.pictures[name])
					return file.Bytes(), err
				}})
		}
		return
	}
	o.keepEarlier(roots)
	o.w.Extras = append(o.w.Extras, format.Extra{Path: "textures/" + stemOf(o.w) + ".gaf", Home: home,
		Content: func(old *format.Source) ([]byte, error) { return gaf.WithTextures(o.w, old, o.pictures, o.colors) }})
}

// keepEarlier adds the pictures that an earlier edit baked for this model, as the new GAF may take the place of theirs.
func (o *oven) keepEarlier(roots []*Piece) {
	for _, piece := range flatten(nil, roots, media.NoParent) {
		for _, f := range piece.Faces {
			name := strings.ToLower(f.textureName())
			if digest, ours := strings.CutPrefix(name, o.prefix); ours && len(digest) == 2*digestSize && o.pictures[name] == nil {
				if found, _ := o.library.Find(name, 0); found != nil {
					o.pictures[name] = found.Image
				}
			}
		}
	}
}
