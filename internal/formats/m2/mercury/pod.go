package mercury

import (
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/media"
)

// A pod is a mesh of one material and one page of textures.
type pod struct {
	id, surface, flags uint32
	mode               uint16
	page, material     int
	vertices           []vertex
	ownVertices        int // those before the shared ones
	uvs                [][2]float32
	triangles          []triangle
	statedTriangles    int
}

// A vertex has a colour in place of its normal if the pod is prelit.
type vertex struct{ position, normal media.Vec3 }

// A corner is one index. UVs belong to indices, not to vertices.
type corner struct{ vertex, uv int }

type triangle struct {
	corners [3]corner
	texture int
}

const twoSidedFlag, reflectingFlag = 8, 0x400

// inMode tests the drawing mode, which numbers one of the library's routines. Each does some of the things below.
func (p *pod) inMode(modes ...uint16) bool { return slices.Contains(modes, p.mode) }

func (p *pod) textured() bool    { return p.inMode(1, 3, 5, 8, 10, 12) || p.reflects() }
func (p *pod) translucent() bool { return p.inMode(2, 3, 6, 11, 12, 13, 15) }
func (p *pod) prelit() bool      { return p.inMode(9, 10, 11, 12) }

func (p *pod) reflects() bool {
	return p.inMode(14, 15, 16) || p.flags&reflectingFlag != 0 && len(p.uvs) == 0
}

func readPod(r *binio.Reader) *pod {
	p := &pod{id: r.U32("id"), surface: r.U32("surface id"), flags: r.U32("flags")}
	p.mode, p.page = r.U16("drawing mode"), int(r.U16("texture page"))
	p.material = int(r.U32("material"))
	r.U32("reserved")
	shared, own := int64(r.U16("shared vertices")), int64(r.U16("vertices"))
	words, pairs := int64(r.U32("index words")), int64(r.U32("UV pairs"))
	p.statedTriangles = int(r.U32("triangles"))
	r.Skip("least corner and extent", 24)
	p.readVertices(r.Section("vertices", 24*own))
	p.readShared(r.Section("shared vertices", 4*shared))
	indices, uvs := r.Section("indices", 2*words), r.Section("UVs", 8*pairs)
	for uvs.Remaining() > 0 {
		p.uvs = append(p.uvs, [2]float32{readNumber(uvs, "u"), readNumber(uvs, "v")})
	}
	p.readStrips(indices)
	return p
}

func (p *pod) readVertices(r *binio.Reader) {
	for r.Remaining() > 0 {
		v := vertex{position: readVector(r, "position")}
		r.Group("normal", func() { v.normal = media.Vec3{r.F32("x"), r.F32("y"), r.F32("z")} })
		p.vertices = append(p.vertices, v)
	}
	p.ownVertices = len(p.vertices)
}

func (p *pod) readShared(r *binio.Reader) {
	for r.Remaining() > 0 {
		position, normal := int(r.U16("vertex for the position")), int(r.U16("vertex for the normal"))
		if r.Check(max(position, normal) < len(p.vertices), "there are only %d vertices", len(p.vertices)) {
			p.vertices = append(p.vertices, vertex{p.vertices[position].position, p.vertices[normal].normal})
		}
	}
}

// readStrips cuts the strips and fans into triangles.
func (p *pod) readStrips(r *binio.Reader) {
	const vertexMask, textureFollows, newStrip, fanStep, endOfPod = 0x07FF, 0x0800, 0x1000, 0x2000, 0xFFFF
	var last [3]corner
	var texture, length int
	var reversed bool
	needsUVs := p.textured() && !p.reflects()
	for k := 0; r.Remaining() > 0; k++ {
		word := r.U16("index")
		if k == 0 { // some pods have these flags cleared, and the library does not look at them
			word |= textureFollows | newStrip
		}
		if word&textureFollows != 0 {
			if texture = int(r.U16("texture")); texture == endOfPod {
				return
			}
		}
		next := corner{int(word & vertexMask), k}
		if next.vertex >= len(p.vertices) || needsUVs && k >= len(p.uvs) {
			r.Check(false, "index %d names vertex %d, and there are %d vertices and %d UVs", k, next.vertex, len(p.vertices), len(p.uvs))
			return
		}
		if word&newStrip != 0 {
			length, reversed = 0, false
		}
		switch {
		case length < 3:
			last[length] = next
		case word&fanStep != 0:
			last = [3]corner{last[0], last[2], next}
		default:
			last, reversed = [3]corner{last[1], last[2], next}, !reversed
		}
		length++
		if length < 3 {
			continue
		}
		t := triangle{last, texture}
		if reversed {
			t.corners[1], t.corners[2] = last[2], last[1]
		}
		p.triangles = append(p.triangles, t)
	}
}
