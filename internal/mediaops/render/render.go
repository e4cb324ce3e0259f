// Package render draws models in software, with a depth buffer.
package render

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A View says how a model is seen.
type View struct {
	Size int // of the square picture, in pixels
	// Yaw moves the eye from the front, at +Z, towards +X, and Pitch raises it. Both are in degrees.
	Yaw, Pitch float64
	// Shade darkens faces that turn away from the light, which shows the shape of a model of one colour.
	Shade bool
}

// margin is the share of the picture's side that the sphere fills.
const margin = 0.96

// camera returns the transform from the model's space to samples: X to the right, Y down and Z towards the eye.
func (v View) camera(frame Sphere) geom.Matrix {
	half := float32(v.Size*oversampling) / 2
	zoom := margin * half / cmp.Or(frame.Radius, 1)
	turn := geom.Product(geom.Turn(geom.X, v.Pitch*math.Pi/180), geom.Turn(geom.Y, -v.Yaw*math.Pi/180))
	eye := geom.Compose(geom.Rotate(turn, geom.Scaled(frame.Center, -1)), turn, media.Vec3{1, 1, 1})
	screen := geom.Matrix{{zoom, 0, 0}, {0, -zoom, 0}, {0, 0, zoom}, {half, half, 0}}
	return screen.After(eye)
}

// Draw returns a picture of a scene, on a transparent ground.
func Draw(scene []geom.Placed, frame Sphere, view View) *image.NRGBA {
	target := newRaster(view.Size * oversampling)
	defer target.release()
	target.drawScene(scene, view.camera(frame), func(s shape, put func(shape)) {
		if view.Shade && s.corners == 3 {
			s.shade()
		}
		put(s)
	})
	return target.resolve()
}

// drawScene moves each shape by a transform, and lets finish put what it makes of it on the screen. Glass comes last.
func (r *raster) drawScene(scene []geom.Placed, camera geom.Matrix, finish func(s shape, put func(shape))) {
	textures := map[*media.Texture]*texels{}
	var glass []shape
	put := func(s shape) {
		if s.alpha == media.Blend {
			glass = append(glass, s)
		} else {
			r.draw(&s)
		}
	}
	for _, p := range scene {
		look := newSurface(p.Material, textures)
		corners := geom.Corners(p.Shape)
		for indices := range slices.Chunk(p.Indices, corners) {
			s := shape{surface: look, corners: corners}
			for i, index := range indices {
				s.at[i] = project(&p.Primitive, index, &camera, look.color)
			}
			finish(s, put)
		}
	}
	slices.SortStableFunc(glass, func(a, b shape) int { return cmp.Compare(a.depth(), b.depth()) })
	for i := range glass {
		r.draw(&glass[i])
	}
}

type vertex struct {
	media.Vec3
	uv    [2]float32
	color color.NRGBA
}

func project(p *media.Primitive, index uint32, camera *geom.Matrix, tint color.NRGBA) vertex {
	v := vertex{Vec3: camera.Apply(p.Positions[index]), color: tint}
	if p.UVs != nil {
		v.uv = p.UVs[index]
	}
	if p.Colors != nil {
		v.color = geom.Tint(tint, p.Colors[index])
	}
	return v
}

// A shape is a triangle, a line or a point on the screen.
type shape struct {
	*surface
	at      [3]vertex
	corners int
}

func (s *shape) depth() float32 {
	return (s.at[0].Vec3[2] + s.at[1].Vec3[2] + s.at[2].Vec3[2]) / float32(s.corners)
}

func (s *shape) shade() {
	light := media.Vec3{-0.37, -0.56, 0.74} // from the upper left
	normal := geom.Normal([]media.Vec3{s.at[0].Vec3, s.at[1].Vec3, s.at[2].Vec3})
	facing := geom.Dot(normal, light) / cmp.Or(geom.Length(normal), 1)
	if normal[2] < 0 {
		facing = -facing
	}
	level := uint8(110 + 145*min(max(facing, 0), 1))
	for i := range s.at {
		s.at[i].color = geom.Tint(s.at[i].color, color.NRGBA{level, level, level, 255})
	}
}

// A surface is a material made ready for drawing.
type surface struct {
	color       color.NRGBA
	texels      *texels
	alpha       media.AlphaMode
	doubleSided bool
}

type texels struct {
	width, height int
	wrap          [2]media.Wrap
	colors        []color.NRGBA
}

func newSurface(m *media.Material, textures map[*media.Texture]*texels) *surface {
	s := &surface{color: geom.ColorOf(m)}
	if m == nil {
		return s
	}
	if m.Texture != nil && textures[m.Texture] == nil {
		textures[m.Texture] = newTexels(m.Texture)
	}
	s.texels, s.alpha, s.doubleSided = textures[m.Texture], m.Alpha, m.DoubleSided
	return s
}

func newTexels(texture *media.Texture) *texels {
	img, bounds := texture.Image, texture.Image.Bounds()
	t := &texels{bounds.Dx(), bounds.Dy(), texture.Wrap, make([]color.NRGBA, 0, bounds.Dx()*bounds.Dy())}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if direct, ok := img.(*image.NRGBA); ok {
				t.colors = append(t.colors, direct.NRGBAAt(x, y))
			} else {
				t.colors = append(t.colors, color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA))
			}
		}
	}
	return t
}

func (t *texels) at(u, v float32) color.NRGBA {
	return t.colors[geom.Texel(v, t.height, t.wrap[1])*t.width+geom.Texel(u, t.width, t.wrap[0])]
}
