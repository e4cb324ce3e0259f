package geom

import (
	"slices"

	"github.com/trowel/trowel/media"
)

// maxClipped bounds ear clipping, whose time grows with the cube of the corners. Larger polygons become fans.
const maxClipped = 256

// Normal returns the Newell normal of a polygon. It points to where the corners run counter-clockwise,
// and is twice as long as the polygon is large.
func Normal(corners []media.Vec3) (normal media.Vec3) {
	for i := 2; i < len(corners); i++ {
		normal = Add(normal, Cross(Sub(corners[i-1], corners[0]), Sub(corners[i], corners[0])))
	}
	return normal
}

// Triangulate cuts a polygon into triangles that keep its winding, given as indices into corners.
// A convex one becomes a fan around corner 0, and so does whatever has no ear to clip.
func Triangulate(corners []media.Vec3) [][3]int {
	if len(corners) < 3 {
		return nil
	}
	triangles := make([][3]int, 0, len(corners)-2)
	left := make([]int, len(corners))
	for i := range left {
		left[i] = i
	}
	normal := Normal(corners)
	for len(left) > 3 && len(corners) <= maxClipped {
		tip := findEar(corners, left, normal)
		if tip < 0 {
			break
		}
		triangles = append(triangles, around(left, tip))
		left = slices.Delete(left, tip, tip+1)
	}
	for i := 2; i < len(left); i++ {
		triangles = append(triangles, [3]int{left[0], left[i-1], left[i]})
	}
	return triangles
}

// AddPolygon adds a polygon with vertices of its own to a primitive; or a line or a point, if that is its shape. uvs may be nil.
func AddPolygon(to *media.Primitive, points []media.Vec3, uvs [][2]float32) {
	polygon := make([]uint32, len(points))
	for i := range polygon {
		polygon[i] = uint32(len(to.Positions) + i)
	}
	to.Positions, to.UVs = append(to.Positions, points...), append(to.UVs, uvs...)
	if to.Shape != media.Triangles {
		to.Indices = append(to.Indices, polygon...)
		return
	}
	for _, triangle := range Triangulate(points) {
		to.Indices = append(to.Indices, polygon[triangle[0]], polygon[triangle[1]], polygon[triangle[2]])
	}
	to.Polygons = append(to.Polygons, polygon)
}

func around(left []int, tip int) [3]int {
	return [3]int{left[(tip+len(left)-1)%len(left)], left[tip], left[(tip+1)%len(left)]}
}

// findEar returns the place in left of a convex corner whose triangle holds no other corner, or -1.
func findEar(corners []media.Vec3, left []int, normal media.Vec3) int {
	side := func(from, to, point media.Vec3) float32 { return Dot(Cross(Sub(to, from), Sub(point, from)), normal) }
	for i := range left {
		tip := (i + 1) % len(left)
		ear := around(left, tip)
		a, b, c := corners[ear[0]], corners[ear[1]], corners[ear[2]]
		inside := func(other int) bool {
			p := corners[other]
			return p != a && p != b && p != c && side(a, b, p) >= 0 && side(b, c, p) >= 0 && side(c, a, p) >= 0
		}
		if side(a, b, c) > 0 && !slices.ContainsFunc(left, inside) {
			return tip
		}
	}
	return -1
}
