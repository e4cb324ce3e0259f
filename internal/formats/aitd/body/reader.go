package body

import (
	"fmt"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/media"
)

// The flags of a body.
const (
	depthSorted = 1
	hasGroups   = 2
	wideGroups  = 8 // the second game's layout
	knownFlags  = 15
)

const (
	scratchSizeAt = 14
	scratchAt     = 16
	vertexSize    = 6
	mostGroups    = 128 // a parent is a signed byte
	mostScratch   = 256
	modelMemory   = 4096 // bounds a body at 256 KiB, far past what the games load
	mostSpare     = 256  // the bytes that the probe lets follow a body
)

type body struct {
	flags   int
	scratch int   // the bytes that the game uses while it runs
	box     []int // the collision box, as pairs of X, Y and Z
	// vertices are in the body's space, at rest.
	vertices   []game.Triple
	groups     []group
	primitives []primitive
	// end is the offset at which the body ends in its file.
	end int64
}

// A group is a bone: a run of vertices that hangs from a vertex of its parent.
type group struct {
	first, count, base, parent int
	origin                     game.Triple
}

// The kinds of primitive.
const (
	line          = 0
	polygon       = 1
	point         = 2
	sphere        = 3
	bigPoint      = 6
	square        = 7
	litPolygon    = 8
	normalPolygon = 9
	lastPolygon   = 10
)

type primitive struct {
	kind, style, colour uint8
	radius              int
	corners             []int
}

// Is reports whether all of src parses as a body. There is no magic number.
func Is(src *format.Source) bool {
	head := src.Head()
	flags, scratch := game.Word(head, 0), game.Word(head, scratchSizeAt)
	if flags <= 0 || flags&^knownFlags != 0 || scratch < 0 || scratch > mostScratch {
		return false
	}
	if vertices := game.Word(head, scratchAt+scratch); vertices <= 0 {
		return false
	}
	b, err := read(src)
	return err == nil && len(b.primitives) > 0 && src.Size()-b.end <= mostSpare
}

func read(src *format.Source) (*body, error) {
	if err := src.Limits().CheckMemory("a model of this size", modelMemory*src.Size()); err != nil {
		return nil, err
	}
	r, b := src.LittleEndian(), new(body)
	b.flags = int(r.U16("flags"))
	r.Group("box", func() {
		for _, name := range [...]string{"left", "right", "top", "bottom", "front", "back"} {
			b.box = append(b.box, int(r.S16(name)))
		}
	})
	b.scratch = int(r.U16("scratch size"))
	r.Skip("scratch", int64(b.scratch))
	b.vertices = make([]game.Triple, r.Fits(int64(r.U16("vertex count")), vertexSize))
	r.Group("vertices", func() {
		for i := range b.vertices {
			b.vertices[i] = game.ReadTriple(r, "vertex")
		}
	})
	if b.flags&hasGroups != 0 {
		b.readGroups(r)
	}
	b.primitives = make([]primitive, r.Fits(int64(r.U16("primitive count")), 4))
	for i := range b.primitives {
		r.Group("primitive", func() { b.primitives[i] = b.readPrimitive(r) })
		if r.Err() != nil {
			return nil, fmt.Errorf("primitive %d: %w", i, r.Err())
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	skipUnusedPoints(r)
	b.end = r.Pos()
	b.resolve()
	return b, nil
}

// skipUnusedPoints passes over the records that some of the game's bodies have after their last primitive.
func skipUnusedPoints(r *binio.Reader) {
	const size = 6
	for next := r.Peek(size); next != nil && next[0] == point; next = r.Peek(size) {
		r.Skip("unused point", size)
	}
}

// readVertex reads a reference, which is an offset in bytes.
func (b *body) readVertex(r *binio.Reader, name string) int {
	offset := int(r.U16(name))
	if offset%vertexSize != 0 || offset/vertexSize >= len(b.vertices) {
		r.Check(false, "%d is the offset of none of the %d vertices", offset, len(b.vertices))
	}
	return offset / vertexSize
}

func groupSize(flags int) int {
	if flags&wideGroups != 0 {
		return 24
	}
	return 16
}

func (b *body) readGroups(r *binio.Reader) {
	size := int64(groupSize(b.flags))
	count := r.Fits(int64(r.U16("group count")), size+2)
	if !r.Check(count <= mostGroups, "it is %d, and there can be %d", count, mostGroups) {
		return
	}
	r.Skip("group order", 2*int64(count)) // children before parents, which the tree says as well
	b.groups = make([]group, count)
	for i := range b.groups {
		g, record := &b.groups[i], r.Section(fmt.Sprintf("group %d", i), size)
		offset := int(record.U16("first vertex"))
		record.Check(offset%vertexSize == 0, "%d is no offset of a vertex", offset)
		g.first, g.count = offset/vertexSize, int(record.U16("vertex count"))
		record.Check(g.first+g.count <= len(b.vertices),
			"%d from vertex %d on are more than the body's %d", g.count, g.first, len(b.vertices))
		g.base = b.readVertex(record, "base vertex")
		g.parent = max(int(record.S8("parent")), media.NoParent)
		if i == 0 && g.parent == 0 {
			g.parent = media.NoParent
		}
		record.Check(g.parent < i, "group %d does not come before it, so the groups may form a cycle", g.parent)
		record.U8("number")
		record.Skip("state", record.Remaining())
	}
}

func (b *body) readPrimitive(r *binio.Reader) (p primitive) {
	p.kind = r.U8("type")
	count := 1
	switch p.kind {
	case polygon, litPolygon, normalPolygon, lastPolygon:
		count = int(r.U8("corners"))
		p.style, p.colour = r.U8("style"), r.U8("colour")
	case line, point, sphere, bigPoint, square:
		p.style, p.colour = r.U8("style"), r.U8("colour")
		r.U8("unused")
	default:
		r.Check(false, "no size is known for type %d", p.kind)
	}
	switch p.kind {
	case sphere:
		p.radius = int(r.U16("radius"))
	case line:
		count, p.style = 2, flat
	case point, bigPoint, square:
		p.style = flat
	}
	p.corners = make([]int, count)
	for i := range p.corners {
		p.corners[i] = b.readVertex(r, "vertex")
	}
	if p.kind >= normalPolygon {
		r.Skip("normals", 2*int64(count))
	}
	return p
}

// resolve moves each group's vertices from its own space into the body's. It works in place and
// in stored order, so that a base vertex has been moved by the time that a child hangs from it.
func (b *body) resolve() {
	for i := range b.groups {
		g := &b.groups[i]
		g.origin = b.vertices[g.base]
		for v := g.first; v < g.first+g.count; v++ {
			b.vertices[v] = b.vertices[v].Plus(g.origin)
		}
	}
}
