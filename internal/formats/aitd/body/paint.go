package body

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// A paint is a fill style and an index of the palette.
type paint struct{ style, colour uint8 }

// look is the same for paints that the model shows as one material.
func (p paint) look() string {
	if int(p.style) >= len(styleNames) {
		p.style = flat
	}
	return string([]byte{p.style, p.colour})
}

func paintOf(look string) paint { return paint{look[0], look[1]} }

// namedPaint reads a material's name, such as "noise-37".
func namedPaint(name string) (p paint, ok bool) {
	name = strings.ToLower(remesh.Plain(name))
	dash := strings.LastIndex(name, "-")
	style := slices.Index(styleNames[:], name[:max(dash, 0)])
	index, err := strconv.ParseUint(name[dash+1:], 10, 8)
	if style < 0 || err != nil {
		return paint{}, false
	}
	return paint{uint8(style), uint8(index)}, true
}

// A painter finds the paints of an edited model's faces.
type painter struct {
	w       *format.Writing
	palette color.Palette
	found   map[shade]paint
}

type shade struct {
	material *media.Material
	colour   color.NRGBA
}

// label sets each face's Look, and clears what the game ignores.
func (p *painter) label(faces []remesh.Face) {
	for i := range faces {
		f := &faces[i]
		s := shade{f.Material, p.colourOf(*f)}
		if _, known := p.found[s]; !known {
			p.found[s] = p.choose(s)
		}
		chosen := p.found[s]
		if len(f.Corners) < 3 {
			chosen.style = flat
		}
		f.Look = chosen.look()
		for c := range f.Corners {
			f.Corners[c].UV, f.Corners[c].Color = [2]float32{}, geom.White
		}
	}
}

// colourOf returns what a face shows at its middle.
func (p *painter) colourOf(f remesh.Face) color.NRGBA {
	var u, v float32
	var sums [3]int
	for _, c := range f.Corners {
		u, v = u+c.UV[0], v+c.UV[1]
		sums = [3]int{sums[0] + int(c.Color.R), sums[1] + int(c.Color.G), sums[2] + int(c.Color.B)}
	}
	n := len(f.Corners)
	shown := geom.Tint(geom.ColorOf(f.Material), color.NRGBA{uint8(sums[0] / n), uint8(sums[1] / n), uint8(sums[2] / n), 0xFF})
	textured := f.Material != nil && f.Material.Texture != nil
	if textured {
		t, area := f.Material.Texture, f.Material.Texture.Image.Bounds()
		x, y := geom.Texel(u/float32(n), area.Dx(), t.Wrap[0]), geom.Texel(v/float32(n), area.Dy(), t.Wrap[1])
		shown = geom.Tint(shown, color.NRGBAModel.Convert(t.Image.At(area.Min.X+x, area.Min.Y+y)).(color.NRGBA))
	}
	if textured || f.Graded() {
		p.w.Lose("the game gives a face one colour, so those with a texture or graded colours take that of their middle")
	}
	return shown
}

// choose keeps the paint that a material is named after while its colour stands. Otherwise it keeps only the style.
func (p *painter) choose(s shade) paint {
	var named paint
	if m := s.material; m != nil {
		var ok bool
		const rounding = 3
		if named, ok = namedPaint(m.Name); ok && p.distance(named, s.colour) <= rounding {
			return named
		} else if !ok && m.Alpha == media.Blend && s.colour.A < 0xF0 {
			named.style = glass
		}
	}
	best, least := named, math.MaxInt
	for index := range uint8(firstReserved) {
		if other := (paint{named.style, index}); other.isSound() && p.distance(other, s.colour) < least {
			best, least = other, p.distance(other, s.colour)
		}
	}
	if least > 0 {
		p.w.Note("new colours take the nearest of the palette")
	}
	return best
}

// firstReserved starts the palette's last two rows, which only repeat colours.
const firstReserved = 0xE0

// isSound reports whether the indices that a style spreads over stay within one row of shades.
func (p paint) isSound() bool {
	switch row, shade := p.colour/16, p.colour%16; p.style {
	case flat:
		return true
	case noise:
		return row > 0 && shade <= 12
	default:
		return row > 0 && shade == 0
	}
}

func (p *painter) distance(of paint, to color.NRGBA) int {
	c := shownColour(of.style, of.colour, p.palette)
	r, g, b := int(c.R)-int(to.R), int(c.G)-int(to.G), int(c.B)-int(to.B)
	return r*r + g*g + b*b
}
