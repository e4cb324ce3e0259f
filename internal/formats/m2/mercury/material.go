package mercury

import (
	"fmt"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/m2/utf"
	"github.com/trowel/trowel/media"
)

// readMaterials reduces each to the colour that it has under full light.
func readMaterials(r *binio.Reader) (list []color.NRGBA) {
	const size, hasAmbient, hasDiffuse, hasEmissive = 72, 1, 2, 8
	for r.Remaining() >= size {
		r.Group(fmt.Sprint("material ", len(list)), func() {
			flags := r.U32("flags")
			diffuse := readColor(r, "diffuse")
			readColor(r, "specular")
			emissive, ambient := readColor(r, "emissive"), readColor(r, "ambient")
			r.F32("shine")
			shown := diffuse
			if flags&hasDiffuse == 0 && flags&hasEmissive != 0 {
				shown = emissive
			} else if flags&hasDiffuse == 0 && flags&hasAmbient != 0 {
				shown = ambient
			}
			list = append(list, color.NRGBA{level(shown[0]), level(shown[1]), level(shown[2]), level(diffuse[3])})
		})
	}
	return list
}

func readColor(r *binio.Reader, name string) (c [4]float32) {
	r.Group(name, func() { c = [4]float32{r.F32("red"), r.F32("green"), r.F32("blue"), r.F32("alpha")} })
	return c
}

func level(v float32) uint8 { return uint8(fraction(v)*0xFF + 0.5) }

// fraction keeps a value within 0 to 1, and makes NaN 0.
func fraction(v float32) float32 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

// A look is all that tells two of a model's materials apart.
type look struct {
	list                          uint32
	number                        int
	texture                       *media.Texture
	translucent, twoSided, prelit bool
}

// material shows a texture as it is stored. The console would multiply it by the light on the material, and a model here has no lights.
func (b *builder) material(list uint32, p *pod, entry int) *media.Material {
	l := look{list: list, number: p.material, translucent: p.translucent(), twoSided: p.flags&twoSidedFlag != 0, prelit: p.prelit()}
	if p.textured() {
		l.texture = b.textures.at(utf.Slot{Page: p.page, Entry: entry})
	}
	if m := b.looks[l]; m != nil {
		return m
	}
	c := color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}
	if stored := b.materials[list]; p.material < len(stored) {
		c = stored[p.material]
	} else if !l.prelit {
		b.losses.Add(fault.Damaged("pod %d has material %d, and the list %d holds %d; white stands in",
			p.id, p.material, list, len(stored)))
	}
	m := &media.Material{Name: fmt.Sprint("material", p.material), Texture: l.texture, DoubleSided: l.twoSided}
	if l.texture != nil || l.prelit {
		c.R, c.G, c.B = 0xFF, 0xFF, 0xFF
	}
	if l.texture != nil {
		m.Name += "_" + l.texture.Name
		m.Alpha = b.textures.alpha[l.texture]
	}
	if l.translucent {
		m.Alpha = media.Blend
	} else {
		c.A = 0xFF
	}
	m.Color, b.looks[l] = c, m
	return m
}
