package render

import (
	"image"
	"image/color"
	"math"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// oversampling is the samples along a pixel's side, which smooth the edges.
const oversampling = 2

// A sample is empty while it is all zeros.
type sample struct {
	color color.NRGBA // premultiplied
	depth float32     // above 0, and larger towards the eye
}

type raster struct {
	side    int
	samples []sample
}

var rasters = sync.Pool{New: func() any { return new(raster) }}

func newRaster(side int) *raster {
	r := rasters.Get().(*raster)
	r.side, r.samples = side, slices.Grow(r.samples[:0], side*side)[:side*side]
	clear(r.samples)
	return r
}

func (r *raster) release() { rasters.Put(r) }

// tie lets the later of two shapes in one plane win, whatever the rounding. It is in samples.
const tie = 0.02

func (r *raster) put(to *sample, depth float32, c color.NRGBA, mode media.AlphaMode) {
	switch {
	case mode == media.Blend:
		rest := 255 - c.A
		under := geom.Tint(to.color, color.NRGBA{rest, rest, rest, rest})
		over := geom.Tint(c, color.NRGBA{c.A, c.A, c.A, 255})
		to.color = color.NRGBA{under.R + over.R, under.G + over.G, under.B + over.B, under.A + over.A}
	case mode == media.Opaque || c.A >= 128:
		c.A = 255
		*to = sample{c, depth}
	}
}

func (r *raster) draw(s *shape) {
	switch s.corners {
	case 3:
		r.triangle(s)
	case 2:
		r.line(s)
	default:
		r.dot(s.at[0].Vec3, s.at[0].color, s.alpha)
	}
}

// dot fills a pixel's worth of samples. It is drawn a little nearer than it is, so that a line on a face shows.
func (r *raster) dot(at media.Vec3, c color.NRGBA, mode media.AlphaMode) {
	left, top, depth := int(at[0]-0.5), int(at[1]-0.5), at[2]+float32(r.side)+2*oversampling
	for y := max(top, 0); y < min(top+oversampling, r.side); y++ {
		for x := max(left, 0); x < min(left+oversampling, r.side); x++ {
			if to := &r.samples[y*r.side+x]; depth >= to.depth {
				r.put(to, depth, c, mode)
			}
		}
	}
}

func (r *raster) line(s *shape) {
	from, to := s.at[0].Vec3, s.at[1].Vec3
	steps := min(int(math.Hypot(float64(to[0]-from[0]), float64(to[1]-from[1]))), 2*r.side) + 1
	for step := range steps + 1 {
		r.dot(geom.Lerp(from, to, float32(step)/float32(steps)), s.at[2*step/(steps+1)].color, s.alpha)
	}
}

// A slope is a value that changes evenly across a triangle.
type slope struct{ first, perX, perY float32 }

func (s slope) at(dx, dy float32) float32 { return s.first + s.perX*dx + s.perY*dy }

func (r *raster) triangle(s *shape) {
	a, b, c := &s.at[0], &s.at[1], &s.at[2]
	ab, ac := geom.Sub(b.Vec3, a.Vec3), geom.Sub(c.Vec3, a.Vec3)
	area := ab[0]*ac[1] - ab[1]*ac[0] // Y runs down, so a front face gives a negative one
	if !(area < 0 || area > 0 && s.doubleSided) {
		return
	}
	across := func(atA, atB, atC float32) slope {
		return slope{atA, ((atB-atA)*ac[1] - (atC-atA)*ab[1]) / area, ((atC-atA)*ab[0] - (atB-atA)*ac[0]) / area}
	}
	depth := across(a.Vec3[2], b.Vec3[2], c.Vec3[2])
	u := across(a.uv[0], b.uv[0], c.uv[0])
	v := across(a.uv[1], b.uv[1], c.uv[1])
	depth.first += float32(r.side)
	graded, tinted := a.color != b.color || a.color != c.color, a.color != geom.White
	towardsB, towardsC := across(0, 1, 0), across(0, 0, 1)

	top, middle, bottom := sorted(a.Vec3, b.Vec3, c.Vec3)
	for y := r.first(top[1]); y < r.first(bottom[1]); y++ {
		level := float32(y) + 0.5
		long, short := crossing(top, bottom, level), crossing(middle, bottom, level)
		if level < middle[1] {
			short = crossing(top, middle, level)
		}
		left, dy := r.first(min(long, short)), level-a.Vec3[1]
		row := r.samples[y*r.side+left : y*r.side+max(r.first(max(long, short)), left)]
		for x := range row {
			dx := float32(left+x) + 0.5 - a.Vec3[0]
			z := depth.at(dx, dy)
			if z+tie < row[x].depth {
				continue
			}
			paint := a.color
			if graded {
				paint = mix(a.color, b.color, c.color, towardsB.at(dx, dy), towardsC.at(dx, dy))
			}
			if s.texels != nil {
				if texel := s.texels.at(u.at(dx, dy), v.at(dx, dy)); tinted || graded {
					paint = geom.Tint(paint, texel)
				} else {
					paint = texel
				}
			}
			if s.alpha == media.Opaque {
				paint.A = 255
				row[x] = sample{paint, z}
			} else {
				r.put(&row[x], z, paint, s.alpha)
			}
		}
	}
}

// first returns the first sample whose centre lies at or past an edge. So triangles that share the edge neither overlap nor gape.
func (r *raster) first(edge float32) int {
	return min(max(int(math.Ceil(float64(edge)-0.5)), 0), r.side)
}

func crossing(from, to media.Vec3, y float32) float32 {
	return from[0] + (to[0]-from[0])*(y-from[1])/(to[1]-from[1])
}

func sorted(a, b, c media.Vec3) (top, middle, bottom media.Vec3) {
	if b[1] < a[1] {
		a, b = b, a
	}
	if c[1] < b[1] {
		b, c = c, b
	}
	if b[1] < a[1] {
		a, b = b, a
	}
	return a, b, c
}

func mix(a, b, c color.NRGBA, towardsB, towardsC float32) color.NRGBA {
	channel := func(a, b, c uint8) uint8 {
		return uint8(min(max(float32(a)*(1-towardsB-towardsC)+float32(b)*towardsB+float32(c)*towardsC+0.5, 0), 255))
	}
	return color.NRGBA{channel(a.R, b.R, c.R), channel(a.G, b.G, c.G), channel(a.B, b.B, c.B), channel(a.A, b.A, c.A)}
}

// resolve averages the samples of each pixel.
func (r *raster) resolve() *image.NRGBA {
	size := r.side / oversampling
	img := image.NewNRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		upper, lower := r.samples[2*y*r.side:][:r.side], r.samples[(2*y+1)*r.side:][:r.side]
		for x := range size {
			a, b, c, d := upper[2*x].color, upper[2*x+1].color, lower[2*x].color, lower[2*x+1].color
			alpha := uint32(a.A) + uint32(b.A) + uint32(c.A) + uint32(d.A)
			if alpha == 0 {
				continue
			}
			mean := func(a, b, c, d uint8) uint8 {
				return uint8(min(((uint32(a)+uint32(b)+uint32(c)+uint32(d))*255+alpha/2)/alpha, 255))
			}
			pixel := img.Pix[y*img.Stride+4*x:][:4]
			pixel[0] = mean(a.R, b.R, c.R, d.R)
			pixel[1] = mean(a.G, b.G, c.G, d.G)
			pixel[2] = mean(a.B, b.B, c.B, d.B)
			pixel[3] = uint8((alpha + 2) / 4)
		}
	}
	return img
}
