package model

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A look is a texture's name in lower case or, if that is empty, a palette index.
type look struct {
	texture string
	color   uint8
}

func (l look) String() string { return fmt.Sprintf("%q %d", l.texture, l.color) }

// lookOf also reports whether the face shows at all. Spring prefers the texture where the game prefers the colour.
func lookOf(f *Face, spring bool) (look, bool) {
	name, colored := f.textureName(), f.isColored()
	if name != "" && (spring || !colored) {
		return look{texture: strings.ToLower(name)}, true
	}
	return look{color: uint8(f.Color)}, colored || f.Color != 0
}

// toModel mirrors a point into the right-handed space of media.Model.
func toModel(p Point) media.Vec3 {
	return media.Vec3{float32(p[0]) / one, float32(p[1]) / one, float32(-int64(p[2])) / one}
}

// reversed turns a face's winding round, as the mirror demands. Corner 0 stays first.
func reversed[T any](corners []T) []T {
	corners = slices.Clone(corners)
	slices.Reverse(corners[1:])
	return corners
}

// cornerUVs follow a corner's place in its face.
var cornerUVs = [4][2]float32{{0, 0}, {1, 0}, {1, 1}, {0, 1}}

// polygon returns a face's corners counter-clockwise, and where each lies in a texture.
func (p *Piece) polygon(f *Face) (points []media.Vec3, uvs [][2]float32) {
	points, uvs = make([]media.Vec3, len(f.Corners)), make([][2]float32, len(f.Corners))
	for i, corner := range f.Corners {
		points[i] = toModel(p.Vertices[corner])
		if len(uvs) <= len(cornerUVs) { // larger faces take the first texel
			uvs[i] = cornerUVs[i]
		}
	}
	return reversed(points), reversed(uvs)
}

func (p *Piece) hasSelection() bool { return p.Selection >= 0 && int(p.Selection) < len(p.Faces) }

// hasStraySelection passes over pieces without faces, to which exporters give a 0.
func (p *Piece) hasStraySelection() bool {
	return len(p.Faces) > 0 && p.Selection != -1 && !p.hasSelection()
}

func (p *Piece) complete(f *Face) bool {
	return !slices.ContainsFunc(f.Corners, func(corner uint16) bool { return int(corner) >= len(p.Vertices) })
}

// order returns the indices of the faces as the game draws them: the selection first, and all after the first from the bottom up.
func (p *Piece) order() []int {
	order, heights := make([]int, len(p.Faces)), make([]int32, len(p.Faces))
	for i := range p.Faces {
		order[i] = i
		if len(p.Faces[i].Corners) > 0 && p.complete(&p.Faces[i]) {
			for _, corner := range p.Faces[i].Corners {
				heights[i] += p.Vertices[corner][1]
			}
			heights[i] /= int32(len(p.Faces[i].Corners))
		}
	}
	if p.hasSelection() {
		order[0], order[p.Selection] = order[p.Selection], order[0]
	}
	slices.SortStableFunc(order[min(len(order), 1):], func(a, b int) int { return cmp.Compare(heights[a], heights[b]) })
	return order
}

// A setting is what decides, beside a piece's own faces, which of them show.
type setting struct {
	root, spring bool
	height       float32 // of the piece's origin
	warn         func(format string, args ...any)
}

// drawn returns the indices of the faces that show, in order. Covered are those that a later face with the same corners hides.
func (p *Piece) drawn(in setting) (drawn, covered []int) {
	taken := map[string]bool{}
	for _, i := range slices.Backward(p.order()) {
		f := &p.Faces[i]
		if _, shows := lookOf(f, in.spring); !shows || len(f.Corners) < 3 || in.root && i == int(p.Selection) {
			continue
		}
		if !p.complete(f) {
			in.warn("a face of piece %q names a vertex that is not there, and is left out", p.Name)
		} else if key := p.outline(f); taken[key] {
			covered = append(covered, i)
		} else if !in.spring || !p.isPlate(f, in.height) {
			taken[key] = true
			drawn = append(drawn, i)
		}
	}
	slices.Reverse(drawn)
	return drawn, covered
}

// outline is the same for faces that have the same corners in the same winding.
func (p *Piece) outline(f *Face) string {
	key, start := make([]byte, 0, 4*vertexSize), 0
	for i, corner := range f.Corners {
		if slices.Compare(p.Vertices[corner][:], p.Vertices[f.Corners[start]][:]) < 0 {
			start = i
		}
	}
	for i := range f.Corners {
		for _, v := range p.Vertices[f.Corners[(start+i)%len(f.Corners)]] {
			key = binary.LittleEndian.AppendUint32(key, uint32(v))
		}
	}
	return string(key)
}

// isPlate applies Spring's test for a selection face that is not declared: large, on the ground and facing down.
func (p *Piece) isPlate(f *Face, height float32) bool {
	const large = 30
	if len(f.Corners) != 4 || slices.ContainsFunc(f.Corners, func(c uint16) bool { return toModel(p.Vertices[c])[1]+height > 0 }) {
		return false
	}
	points, _ := p.polygon(f)
	normal := geom.Normal(points)
	facesDown := normal[geom.Y] < -0.99*geom.Length(normal)
	width, depth := geom.Length(geom.Sub(points[0], points[3])), geom.Length(geom.Sub(points[3], points[2]))
	return facesDown && width >= large && depth >= large
}
