package s3o

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// An Atlas is all of a model's textures and colours in one picture, whose alpha is how much of the player's colour shows.
type Atlas struct {
	Image *image.NRGBA
	tiles map[*media.Material]*tile
}

type tile struct {
	material *media.Material
	area     image.Rectangle
}

// border is how far a tile's edge is repeated around it, as Spring smooths textures.
const border = 2

// NewAtlas packs the materials of a model. teamMask gives the player's share of a texture's texels, or nil.
func NewAtlas(model *media.Model, teamMask func(*media.Texture) *image.Alpha, budget *fault.PixelBudget) (*Atlas, error) {
	a := &Atlas{tiles: map[*media.Material]*tile{}}
	var tiles []*tile
	for _, node := range model.Nodes {
		for i := 0; node.Mesh != nil && i < len(node.Mesh.Primitives); i++ {
			if m := node.Mesh.Primitives[i].Material; m != nil && a.tiles[m] == nil {
				a.tiles[m] = &tile{m, image.Rect(0, 0, 1, 1)}
				tiles = append(tiles, a.tiles[m])
				if m.Texture != nil {
					a.tiles[m].area = m.Texture.Image.Bounds()
				}
			}
		}
	}
	slices.SortStableFunc(tiles, func(a, b *tile) int { return b.area.Dy() - a.area.Dy() })
	size := image.Pt(8, 8)
	for !pack(tiles, size) {
		if size.X == size.Y {
			size.X *= 2
		} else {
			size.Y *= 2
		}
	}
	if err := budget.Take(size.X, size.Y); err != nil {
		return nil, err
	}
	a.Image = image.NewNRGBA(image.Rectangle{Max: size})
	for _, t := range tiles {
		var mask *image.Alpha
		if t.material.Texture != nil {
			mask = teamMask(t.material.Texture)
		}
		a.paint(t, mask)
	}
	return a, nil
}

// pack lays tiles out in rows, the tallest first, and reports whether they fit.
func pack(tiles []*tile, size image.Point) bool {
	var at image.Point
	bottom := 0
	for _, t := range tiles {
		room := t.area.Inset(-border).Size()
		if at.X+room.X > size.X {
			at = image.Pt(0, bottom)
		}
		bottom = max(bottom, at.Y+room.Y)
		if bottom > size.Y || room.X > size.X {
			return false
		}
		t.area = image.Rectangle{at, at.Add(room)}.Inset(border)
		at.X += room.X
	}
	return true
}

// paint makes the player's texels black, so that Spring's mix of them and the player's colour keeps their shading.
func (a *Atlas) paint(t *tile, mask *image.Alpha) {
	tint, size := geom.ColorOf(t.material), t.area.Size()
	for y := -border; y < size.Y+border; y++ {
		for x := -border; x < size.X+border; x++ {
			c, column, row := tint, min(max(x, 0), size.X-1), min(max(y, 0), size.Y-1)
			if t.material.Texture != nil {
				c = geom.Tint(c, color.NRGBAModel.Convert(t.material.Texture.Image.At(column, row)).(color.NRGBA))
			}
			c.A = 0
			if mask != nil && mask.AlphaAt(column, row).A > 0 {
				c = color.NRGBA{A: mask.AlphaAt(column, row).A}
			}
			a.Image.SetNRGBA(t.area.Min.X+x, t.area.Min.Y+y, c)
		}
	}
}

// uv returns where a vertex lies in the atlas, counted from its top left as Spring does for a PNG.
func (a *Atlas) uv(p *media.Primitive, vertex int) [2]float32 {
	t, within := a.tiles[p.Material], [2]float32{0.5, 0.5}
	if t == nil {
		return [2]float32{}
	}
	if p.Material.Texture != nil {
		within = p.UVs[vertex]
	}
	return [2]float32{
		(float32(t.area.Min.X) + within[0]*float32(t.area.Dx())) / float32(a.Image.Rect.Dx()),
		(float32(t.area.Min.Y) + within[1]*float32(t.area.Dy())) / float32(a.Image.Rect.Dy()),
	}
}
