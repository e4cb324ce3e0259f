package remesh

import (
	"cmp"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// An edge is one side of a triangle, in the direction of its winding.
type edge struct {
	look     string
	from, to Corner
}

type joiner struct {
	faces []Face
	edges map[edge]int
	used  []bool // the face is, or has gone into, a quad
}

// Join makes quads of triangles: of any number that show one whole texture evenly, and then of pairs that lie flat.
// Faces keep their order, and triangles that have collapsed are left out.
func Join(faces []Face) []Face {
	j := &joiner{slices.Clone(faces), map[edge]int{}, make([]bool, len(faces))}
	for i, f := range faces {
		if len(f.Corners) != 3 {
			j.used[i] = true
			continue
		}
		for side := range 3 {
			j.edges[edge{f.Look, f.Corners[side], f.Corners[(side+1)%3]}] = i
		}
	}
	j.joinWholeTextures()
	j.joinPairs()
	return slices.DeleteFunc(j.faces, func(f Face) bool { return f.Corners == nil || f.collapsed() })
}

// across returns the free triangle on the other side of an edge.
func (j *joiner) across(triangle, side int) (int, bool) {
	f := j.faces[triangle]
	other, found := j.edges[edge{f.Look, f.Corners[(side+1)%3], f.Corners[side]}]
	return other, found && other != triangle && !j.used[other]
}

func (j *joiner) replace(triangles []int, quad Face) {
	for _, i := range triangles {
		j.faces[i], j.used[i] = Face{}, true
	}
	j.faces[slices.Min(triangles)] = quad
}

func flatUV(c Corner) media.Vec3 { return media.Vec3{c.UV[0], c.UV[1]} }

// uvArea is the share of its texture that a triangle shows. It is negative if that is mirrored.
func uvArea(f Face) float32 {
	return -geom.Normal([]media.Vec3{flatUV(f.Corners[0]), flatUV(f.Corners[1]), flatUV(f.Corners[2])})[geom.Z] / 2
}

func (j *joiner) joinWholeTextures() {
	seen := slices.Clone(j.used)
	for first := range j.faces {
		if seen[first] {
			continue
		}
		island, area := []int{first}, uvArea(j.faces[first])
		seen[first] = true
		for n := 0; n < len(island); n++ {
			for side := range 3 {
				if other, found := j.across(island[n], side); found && !seen[other] && uvArea(j.faces[other])*area > 0 {
					island = append(island, other)
					area += uvArea(j.faces[other])
					seen[other] = true
				}
			}
		}
		if math.Abs(math.Abs(float64(area))-1) > uvSlack {
			continue
		}
		if quad, even := j.stretched(island); even {
			if area < 0 {
				slices.Reverse(quad.Corners[1:])
			}
			j.replace(island, quad)
		}
	}
}

// wholeUVs are those of a quad that shows all of a texture, counter-clockwise from its top left.
var wholeUVs = [4][2]float32{{0, 0}, {0, 1}, {1, 1}, {1, 0}}

const uvSlack = 0.002

// NearUV reports whether two UVs differ only by rounding.
func NearUV(a, b [2]float32) bool {
	return geom.Near(media.Vec3{a[0], a[1]}, media.Vec3{b[0], b[1]}, uvSlack)
}

// stretched returns the quad between a texture's corners, and whether the triangles are nothing but that quad cut up.
func (j *joiner) stretched(triangles []int) (quad Face, even bool) {
	var corners []Corner
	for _, i := range triangles {
		corners = append(corners, j.faces[i].Corners...)
	}
	quad = j.faces[triangles[0]].With()
	for _, uv := range wholeUVs {
		at := slices.IndexFunc(corners, func(c Corner) bool { return NearUV(c.UV, uv) })
		if at < 0 {
			return quad, false
		}
		quad.Corners = append(quad.Corners, corners[at])
	}
	p := quad.Points()
	slack := uvSlack * (geom.Length(geom.Sub(p[0], p[2])) + geom.Length(geom.Sub(p[1], p[3])))
	return quad, !slices.ContainsFunc(corners, func(c Corner) bool {
		expected := quad.at(c.UV[0], c.UV[1])
		return !geom.Near(expected.Position, c.Position, slack) || len(triangles) > 2 && expected.Color != c.Color
	})
}

func (j *joiner) joinPairs() {
	type pair struct {
		triangles []int
		quad      Face
		skew      float32
	}
	var pairs []pair
	for i, f := range j.faces {
		for side := 0; side < 3 && !j.used[i]; side++ {
			other, found := j.across(i, side)
			if !found || other < i {
				continue
			}
			c, beyond := f.From((side+1)%3).Corners, j.faces[other].Corners
			quad := f.With(c[0], c[1], c[2], beyond[(slices.Index(beyond, c[0])+2)%3])
			fold, kink := 6.0, float32(0.05)
			if other == i+1 { // so it is likely that the author made a quad, which need not be quite flat
				fold, kink = 18, 0.2
			}
			if quad.isFlatAndConvex(fold) && quad.isMappedEvenly(kink) {
				pairs = append(pairs, pair{[]int{i, other}, quad, quad.skew()})
			}
		}
	}
	apart := func(p pair) int { return min(p.triangles[1]-p.triangles[0], 2) } // editors write a quad's halves one after the other
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Or(apart(a)-apart(b), cmp.Compare(a.skew, b.skew)) })
	for _, p := range pairs {
		if !j.used[p.triangles[0]] && !j.used[p.triangles[1]] {
			j.replace(p.triangles, p.quad)
		}
	}
}

func cosine(a, b media.Vec3) float32 { return geom.Dot(a, b) / (geom.Length(a) * geom.Length(b)) }

// isFlatAndConvex allows each corner to turn so many degrees out of the quad's plane.
func (f Face) isFlatAndConvex(degrees float64) bool {
	p, flat := f.Points(), float32(math.Cos(degrees*math.Pi/180))
	normal := geom.Normal(p)
	for i := range p {
		if !(cosine(geom.Normal([]media.Vec3{p[i], p[(i+1)%4], p[(i+2)%4]}), normal) > flat) {
			return false
		}
	}
	return true
}

// isMappedEvenly reports whether a quad shows a rectangle of its texture, or has hardly a kink in it along its diagonal.
// kink is how far its last corner may be off, as a share of that diagonal.
func (f Face) isMappedEvenly(kink float32) bool {
	p, c := f.Points(), f.Corners
	uv := [4]media.Vec3{flatUV(c[0]), flatUV(c[1]), flatUV(c[2]), flatUV(c[3])}
	if geom.Near(geom.Add(uv[0], uv[2]), geom.Add(uv[1], uv[3]), uvSlack) {
		return true
	}
	plane := geom.Matrix{geom.Sub(p[1], p[0]), geom.Sub(p[2], p[0]), geom.Normal(p), p[0]}
	toPlane := plane.Inverse()
	toTexture := geom.Matrix{geom.Sub(uv[1], uv[0]), geom.Sub(uv[2], uv[0]), {}, uv[0]}
	return geom.Near(toTexture.Apply(toPlane.Apply(p[3])), uv[3], kink*geom.Length(geom.Sub(uv[0], uv[2])))
}

// skew is 0 for a rectangle.
func (f Face) skew() (sum float32) {
	p := f.Points()
	for i := range p {
		cos := cosine(geom.Sub(p[(i+1)%4], p[i]), geom.Sub(p[(i+3)%4], p[i]))
		sum += cos * cos
	}
	return sum
}
