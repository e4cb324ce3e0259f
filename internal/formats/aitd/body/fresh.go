package body

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// bends are the degrees by which a polygon may leave its plane, in the order in which they are tried.
var bends = []float64{2, 10, 25, 50}

// freshShapes makes shapes of new faces. It lets polygons bend more only as far as they need to fit beside those kept.
func (im *importer) freshShapes(faces []remesh.Face, kept []shape) []shape {
	shapes, faces := takeBalls(faces)
	var polygons []shape
	for _, f := range faces {
		p := paintOf(f.Look)
		s := shape{primitive: primitive{kind: polygon, style: p.style, colour: p.colour}}
		for _, c := range slices.Backward(f.Corners) {
			if v := vertexOf(c); !slices.Contains(s.vertices, v) {
				s.vertices = append(s.vertices, v)
			}
		}
		switch {
		case len(f.Corners) < 3:
			s.kind = [...]uint8{1: point, 2: line}[len(s.vertices)]
			isBig := func(old shape) bool { return old.kind == bigPoint && old.colour == s.colour }
			if s.kind == point && slices.ContainsFunc(im.shapes, isBig) { // a model's points have no size
				s.kind = bigPoint
			}
			shapes = append(shapes, s)
		case len(s.vertices) < 3:
			im.w.Note("faces that are narrower than the game's unit, a millimetre, are left out")
		default:
			polygons = append(polygons, s)
			if f.Material != nil && f.Material.DoubleSided {
				im.w.Note("new faces show only from their fronts; for two sides, duplicate one and flip it")
			}
		}
	}
	for i, degrees := range bends {
		if i > 0 && im.checkShapes(slices.Concat(kept, shapes, polygons)) == nil {
			break
		}
		polygons = merge(polygons, degrees)
	}
	for i := range polygons {
		polygons[i].startAtWidestCorner()
	}
	return append(shapes, polygons...)
}

func pointsOf(vertices []vertex) []media.Vec3 {
	points := make([]media.Vec3, len(vertices))
	for i, v := range vertices {
		points[i] = v.at.Vec()
	}
	return points
}

// turnAt returns the normal of the triangle that starts at one of a polygon's corners.
func turnAt(points []media.Vec3, i int) media.Vec3 {
	return geom.Normal([]media.Vec3{points[i], points[(i+1)%len(points)], points[(i+2)%len(points)]})
}

// startAtWidestCorner matters as the game tells a polygon's front by its first three corners alone.
func (s *shape) startAtWidestCorner() {
	points, best := pointsOf(s.vertices), 0
	normal := geom.Normal(points)
	for i := range points {
		if geom.Dot(turnAt(points, i), normal) > geom.Dot(turnAt(points, best), normal) {
			best = i
		}
	}
	s.vertices = slices.Concat(s.vertices[best:], s.vertices[:best])
}

// isConvex lets each corner turn so many degrees out of the polygon's plane.
func isConvex(vertices []vertex, degrees float64) bool {
	points := pointsOf(vertices)
	normal := geom.Normal(points)
	for i := range points {
		turn := turnAt(points, i)
		if geom.Dot(turn, normal) < float32(math.Cos(degrees*math.Pi/180))*geom.Length(turn)*geom.Length(normal) {
			return false
		}
	}
	return geom.Length(normal) > 0
}

// merge joins neighbours of one paint for as long as they stay convex, since the game counts polygons and not their area.
func merge(polygons []shape, degrees float64) []shape {
	type side struct {
		paint
		from, to vertex
	}
	owners := make(map[side]int)
	own := func(i int) {
		p := polygons[i]
		for n, v := range p.vertices {
			owners[side{paint{p.style, p.colour}, v, p.vertices[(n+1)%len(p.vertices)]}] = i
		}
	}
	for i := range polygons {
		own(i)
	}
	for i := range polygons {
		p := &polygons[i]
		for n := 0; n < len(p.vertices); n++ {
			from, to := p.vertices[n], p.vertices[(n+1)%len(p.vertices)]
			other, found := owners[side{paint{p.style, p.colour}, to, from}]
			beyond := polygons[other].vertices
			at := slices.Index(beyond, from)
			if !found || other == i || at < 0 || len(p.vertices)+len(beyond)-2 > mostPolygonCorners {
				continue
			}
			between := slices.Concat(beyond[at:], beyond[:at])[1 : len(beyond)-1]
			joined := slices.Concat(p.vertices[:n+1], between, p.vertices[n+1:])
			touchesItself := slices.ContainsFunc(between, func(v vertex) bool { return slices.Contains(p.vertices, v) })
			if !touchesItself && isConvex(joined, degrees) {
				p.vertices, polygons[other].vertices = joined, nil
				own(i)
				n = -1 // its sides are new, so try them all again
			}
		}
	}
	return slices.DeleteFunc(polygons, func(p shape) bool { return p.vertices == nil })
}
