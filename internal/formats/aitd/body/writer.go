package body

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
)

// The sizes of the first game's buffers, which it does not check.
const (
	mostVertices       = 400
	mostWrittenGroups  = 30
	mostPrimitives     = 400
	mostDrawnBytes     = 8000
	mostPolygonCorners = 59
)

// jointedScratch is the bytes in which the game notes how far a body's animation has come.
const jointedScratch = 10

var boxOption = format.Option{Key: "box", Help: "whether an edited body keeps its collision box, or gets one that fits its shape",
	Default: "keep", Choices: []string{"keep", "fit"}, ForWriting: true}

// checkLimit lets a body stay as large as it was, as later games have more room.
func checkLimit(what string, count, limit, had int) error {
	if count > max(limit, had) {
		return fault.DoesNotFit("the body needs %d %s, and the game has room for %d; simplify the model", count, what, max(limit, had))
	}
	return nil
}

func drawnBytes(shapes []shape) (sum int) {
	for _, s := range shapes {
		switch s.kind {
		case polygon:
			sum += 4 + 4*len(s.vertices)
		case line, sphere:
			sum += 10
		default:
			sum += 8
		}
	}
	return sum
}

func (im *importer) checkShapes(shapes []shape) error {
	return fault.Join(checkLimit("polygons, lines and points", len(shapes), mostPrimitives, len(im.shapes)),
		checkLimit("bytes to draw its shapes", drawnBytes(shapes), mostDrawnBytes, drawnBytes(im.shapes)))
}

// layOut numbers the vertices, so that each group has a run of them and hangs from one of its parent's.
func (im *importer) layOut(shapes []shape) (vertices []vertex, numbers map[vertex]int) {
	numbers = make(map[vertex]int)
	add := func(v vertex) {
		if _, has := numbers[v]; !has {
			numbers[v] = 0 // until they are sorted
			vertices = append(vertices, v)
		}
	}
	for _, g := range im.groups {
		add(vertex{max(g.parent, 0), g.origin})
	}
	for _, s := range shapes {
		for _, v := range s.vertices {
			add(v)
		}
	}
	for n, g := range im.groups {
		if !slices.ContainsFunc(vertices, func(v vertex) bool { return v.group == n }) { // the game takes a count of 0 as 65,536
			add(vertex{n, g.origin})
		}
	}
	slices.SortStableFunc(vertices, func(a, b vertex) int { return a.group - b.group })
	for i, v := range slices.Backward(vertices) {
		numbers[v] = i
		if len(im.groups) > 0 {
			im.groups[v.group].first = i
			im.groups[v.group].count++
		}
	}
	return vertices, numbers
}

func (im *importer) write(shapes []shape) error {
	if err := checkLimit("groups", len(im.groups), mostWrittenGroups, len(im.old.groups)); err != nil {
		return err
	}
	if slices.ContainsFunc(shapes, func(s shape) bool { return s.kind >= litPolygon }) {
		return fault.Unsupported("the body has the lit or textured polygons of a later game, which are not written")
	}
	if len(im.groups) > 0 {
		im.groups[0].origin = game.Triple{}
	}
	vertices, numbers := im.layOut(shapes)
	if err := fault.Join(checkLimit("vertices", len(vertices), mostVertices, len(im.old.vertices)), im.checkShapes(shapes)); err != nil {
		return err
	}
	if len(shapes) == 0 {
		return fault.DoesNotFit("the model has no face as large as the game's unit; it is taken to be in metres")
	}
	out := &layout{Writer: binio.NewWriter(binio.LittleEndian)}
	im.writeHeader(out, vertices)
	out.words(len(vertices))
	for _, v := range vertices {
		for axis := range v.at {
			if len(im.groups) > 0 {
				v.at[axis] -= im.groups[v.group].origin[axis]
			}
		}
		out.words(v.at[:]...)
	}
	im.writeGroups(out, numbers)
	out.words(len(shapes))
	for _, s := range shapes {
		out.shape(s, numbers)
	}
	if out.overflowed {
		return fault.DoesNotFit("the model reaches more than 32 metres from its origin; it is taken to be in metres")
	}
	im.w.Note("%d vertices, %d groups and %d shapes", len(vertices), len(im.groups), len(shapes))
	return im.w.Put(out.Data())
}

// A layout is a body being written. It notes a number that does not fit its word.
type layout struct {
	*binio.Writer
	overflowed bool
}

func (l *layout) words(values ...int) {
	for _, v := range values {
		l.overflowed = l.overflowed || v < math.MinInt16 || v > math.MaxInt16
		l.U16(uint16(v))
	}
}

func (im *importer) writeHeader(out *layout, vertices []vertex) {
	flags, scratch := im.old.flags&^hasGroups, im.old.scratch
	if len(im.groups) > 0 {
		flags, scratch = flags|hasGroups, max(scratch, jointedScratch)
	}
	var then, now cloud
	for _, at := range im.old.vertices {
		then.add(at)
	}
	for _, v := range vertices {
		now.add(v.at)
	}
	keepsBox := im.old.box != nil && im.w.Option(boxOption) == "keep"
	var box []int
	for axis := range now.low {
		box = append(box, now.low[axis], now.high[axis])
		const noticeable = 100
		low, high := now.low[axis]-then.low[axis], now.high[axis]-then.high[axis]
		if keepsBox && max(low, -low, high, -high) > noticeable {
			im.w.Warn("the body's size has changed, and its collision box is as it was; --set box=fit makes one that fits")
		}
	}
	if keepsBox {
		box = im.old.box
	}
	out.words(flags)
	out.words(box...)
	out.words(scratch)
	out.Zeros(scratch)
}

func (im *importer) writeGroups(out *layout, numbers map[vertex]int) {
	if len(im.groups) == 0 {
		return
	}
	size := groupSize(im.old.flags)
	out.words(len(im.groups))
	for n := range slices.Backward(im.groups) { // children before parents
		out.words(n * size)
	}
	for n, g := range im.groups {
		out.words(vertexSize*g.first, g.count, vertexSize*numbers[vertex{max(g.parent, 0), g.origin}])
		out.U8(uint8(g.parent), uint8(n))
		out.Zeros(size - 8) // its state
	}
}

func (l *layout) shape(s shape, numbers map[vertex]int) {
	switch s.kind {
	case polygon:
		l.U8(polygon, uint8(len(s.vertices)), s.style, s.colour)
	case sphere:
		l.U8(sphere, s.style, s.colour, 0)
		l.words(s.radius)
	default:
		l.U8(s.kind, s.kind, s.colour, 0)
	}
	for _, v := range s.vertices {
		l.words(vertexSize * numbers[v])
	}
}
