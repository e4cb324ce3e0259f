package remesh

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// at blends a quad's corners, which are its top left, bottom left, bottom right and top right.
func (f Face) at(across, down float32) (blend Corner) {
	var levels [4]float32
	shares := [4]float32{(1 - across) * (1 - down), (1 - across) * down, across * down, across * (1 - down)}
	for i, share := range shares {
		c := &f.Corners[i]
		blend.Position = geom.Add(blend.Position, geom.Scaled(c.Position, share))
		blend.UV[0], blend.UV[1] = blend.UV[0]+share*c.UV[0], blend.UV[1]+share*c.UV[1]
		for channel, v := range [4]uint8{c.Color.R, c.Color.G, c.Color.B, c.Color.A} {
			levels[channel] += share * float32(v)
		}
	}
	blend.Color = color.NRGBA{uint8(levels[0] + 0.5), uint8(levels[1] + 0.5), uint8(levels[2] + 0.5), uint8(levels[3] + 0.5)}
	return blend
}

// Graded reports whether a face's corners differ in colour.
func (f Face) Graded() bool {
	return slices.ContainsFunc(f.Corners, func(c Corner) bool { return c.Color != f.Corners[0].Color })
}

// Upright starts a face at the corner that is nearest to its texture's top left, so that equal faces bake alike.
func (f Face) Upright() Face {
	start := 0
	for i, c := range f.Corners {
		if first := f.Corners[start]; c.UV[0]+c.UV[1] < first.UV[0]+first.UV[1] {
			start = i
		}
	}
	return f.From(start)
}

// Detail returns the size of a picture that has a pixel for each texel of a quad, and whether the two grids coincide.
func (f Face) Detail() (size image.Point, aligned bool) {
	const (
		gradient = 16      // pixels a side for graded colours
		most     = 1 << 24 // pixels a side, so that wild UVs cannot overflow
		slack    = 0.02    // texels
	)
	size, aligned = image.Pt(1, 1), true
	if f.Material != nil && f.Material.Texture != nil {
		texels, p := f.Material.Texture.Image.Bounds().Size(), [4]media.Vec3{}
		for i, c := range f.Corners {
			p[i] = media.Vec3{c.UV[0] * float32(texels.X), c.UV[1] * float32(texels.Y)}
			whole := media.Vec3{float32(math.Round(float64(p[i][0]))), float32(math.Round(float64(p[i][1])))}
			aligned = aligned && geom.Near(p[i], whole, slack)
		}
		top := geom.Sub(p[3], p[0])
		bottom := geom.Sub(p[2], p[1])
		left := geom.Sub(p[1], p[0])
		right := geom.Sub(p[2], p[3])
		length := func(a, b media.Vec3) int {
			return min(max(int(min(max(geom.Length(a), geom.Length(b))+1-slack, most)), 1), most)
		}
		straight := func(v media.Vec3) bool { return min(v[0]*v[0], v[1]*v[1]) < slack*slack }
		size = image.Pt(length(top, bottom), length(left, right))
		aligned = aligned && geom.Near(top, bottom, slack) && straight(top) && straight(left)
	}
	if f.Graded() {
		size = image.Pt(max(size.X, gradient), max(size.Y, gradient))
	}
	return size, aligned
}

// Bake paints what a quad shows, with its first corner at the top left. Transparent pixels keep their colour.
func (f Face) Bake(size image.Point) *image.NRGBA {
	material := f.Material
	if material == nil {
		material = new(media.Material)
	}
	out, tint := image.NewNRGBA(image.Rectangle{Max: size}), geom.ColorOf(material)
	for y := range size.Y {
		for x := range size.X {
			point := f.at((float32(x)+0.5)/float32(size.X), (float32(y)+0.5)/float32(size.Y))
			c := geom.Tint(tint, point.Color)
			if material.Texture != nil {
				c = geom.Tint(c, sample(material.Texture, point.UV))
			}
			if material.Alpha == media.Opaque || material.Alpha == media.Cutout && c.A >= 0x80 {
				c.A = 0xFF
			}
			out.SetNRGBA(x, y, c)
		}
	}
	return out
}

func sample(t *media.Texture, uv [2]float32) color.NRGBA {
	bounds := t.Image.Bounds()
	x, y := bounds.Min.X+geom.Texel(uv[0], bounds.Dx(), t.Wrap[0]), bounds.Min.Y+geom.Texel(uv[1], bounds.Dy(), t.Wrap[1])
	if direct, ok := t.Image.(*image.NRGBA); ok {
		return direct.NRGBAAt(x, y)
	}
	return color.NRGBAModel.Convert(t.Image.At(x, y)).(color.NRGBA)
}
