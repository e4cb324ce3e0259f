package render

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A Sphere is what a picture frames.
type Sphere struct {
	Center media.Vec3
	Radius float32
}

// Bounds returns a sphere around the vertices that shapes use. Models hold others, such as far-off points to emit smoke from.
func Bounds(scene []geom.Placed) Sphere {
	const huge = math.MaxFloat32
	low, high := media.Vec3{huge, huge, huge}, media.Vec3{-huge, -huge, -huge}
	for _, p := range scene {
		for _, index := range p.Indices {
			for axis, v := range p.Positions[index] {
				low[axis], high[axis] = min(low[axis], v), max(high[axis], v)
			}
		}
	}
	sphere := Sphere{Center: geom.Scaled(geom.Add(low, high), 0.5)}
	for _, p := range scene {
		for _, index := range p.Indices {
			sphere.Radius = max(sphere.Radius, geom.Length(geom.Sub(p.Positions[index], sphere.Center)))
		}
	}
	return sphere
}

// Frame returns the Bounds of what shows from a pitch, at any yaw. It leaves out the faces that always turn their backs,
// such as a plate under a unit, and specks that lie far from all the rest.
func Frame(scene []geom.Placed, pitch float64) Sphere {
	const speck, far = 0.01, 2 // a share of the area, and a multiple of the radius
	var shown, bulk []geom.Placed
	areas, total := map[int]float32{}, float32(0)
	for _, p := range scene {
		p, area := facing(p, pitch)
		shown = append(shown, p)
		areas[p.Node] += area
		total += area
	}
	if total == 0 {
		return Bounds(scene)
	}
	for _, p := range shown {
		if areas[p.Node] >= speck*total || p.Shape != media.Triangles {
			bulk = append(bulk, p)
		}
	}
	core, isNear := Bounds(bulk), map[int]bool{}
	for _, p := range shown {
		near := func(index uint32) bool { return geom.Near(p.Positions[index], core.Center, far*core.Radius) }
		isNear[p.Node] = isNear[p.Node] || slices.ContainsFunc(p.Indices, near)
	}
	var stray float32
	for node, area := range areas {
		if !isNear[node] {
			stray += area
		}
	}
	return Bounds(slices.DeleteFunc(shown, func(p geom.Placed) bool { return !isNear[p.Node] && stray < speck*total }))
}

// facing returns a primitive without the triangles that never show from a pitch, and the area of the others.
func facing(p geom.Placed, pitch float64) (_ geom.Placed, area float32) {
	if p.Shape != media.Triangles {
		return p, 0
	}
	sin, cos := math.Sincos(pitch * math.Pi / 180)
	kept := make([]uint32, 0, len(p.Indices))
	for t := range slices.Chunk(p.Indices, 3) {
		normal := geom.Normal([]media.Vec3{p.Positions[t[0]], p.Positions[t[1]], p.Positions[t[2]]})
		towards := cos*math.Hypot(float64(normal[geom.X]), float64(normal[geom.Z])) + sin*float64(normal[geom.Y])
		if length := geom.Length(normal); towards > 0 || length > 0 && p.Material != nil && p.Material.DoubleSided {
			kept, area = append(kept, t...), area+length/2
		}
	}
	p.Indices = kept
	return p, area
}
