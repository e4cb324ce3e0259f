package floor

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

var screen = image.Rect(0, 0, backdrop.Width, backdrop.Height)

// nearest is the least distance, in metres, at which anything is seen.
const nearest = 0.05

// A stage is what a camera shows, in the camera's space: its backdrop, and before that objects and the masks that hide them.
type stage struct {
	*camera
	number   int
	material *media.Material
	actors   []actor
	// reach is the distance of the farthest point of any actor.
	reach float32
}

// An actor is an object that a camera may see.
type actor struct {
	object
	translation media.Vec3
	rotation    media.Quat
	front       float32 // its least depth
	// hidden is the parts of the backdrop that are drawn over it.
	hidden []image.Rectangle
}

// eye returns where a camera stands in the model, and how it is turned.
func (c *camera) eye() (media.Vec3, media.Quat) {
	rotation := geom.Inverse(game.Rotation(c.angles.Vec()))
	behind := geom.Rotate(rotation, game.Point(game.Triple{0, 0, -c.distance}.Vec()))
	return geom.Add(game.Point(c.centre.Vec()), behind), rotation
}

// spread returns the tangents of half the field of view.
func (c *camera) spread() (across, down float32) {
	return backdrop.Width / 2 / float32(max(c.focalX, 1)), backdrop.Height / 2 / float32(max(c.focalY, 1))
}

// behind returns the point at a depth that a place in the picture shows.
func (c *camera) behind(x, y int, depth float32) media.Vec3 {
	across, down := c.spread()
	return media.Vec3{depth * across * (2*float32(x)/backdrop.Width - 1), depth * down * (1 - 2*float32(y)/backdrop.Height), -depth}
}

func (c *camera) viewOf(room int) *view {
	if i := slices.IndexFunc(c.views, func(v view) bool { return v.room == room }); i >= 0 {
		return &c.views[i]
	}
	return nil
}

// shows takes only the objects of the camera's rooms, as the game does.
// It passes over one right at the eye, such as the closed door through which a camera looks into a room.
func (f *Floor) shows(c *camera, o object) bool {
	const tooClose = 0.3
	if c.viewOf(o.Room) == nil || o.Mesh == nil {
		return false
	}
	eye, _ := c.eye()
	place, turn := f.placeOf(o)
	eye = geom.Rotate(geom.Inverse(turn), geom.Sub(eye, place))
	var box bounds
	for _, p := range o.Mesh.Primitives {
		for _, position := range p.Positions {
			box.add(geom.Sub(position, eye))
		}
	}
	return box.gap() > tooClose
}

func (f *Floor) stageOf(number int, picture *image.Paletted, objects []object) *stage {
	name := fmt.Sprintf("camera %d backdrop", number)
	s := &stage{camera: f.cameras[number], number: number, reach: 1}
	s.material = &media.Material{Name: name, Texture: &media.Texture{Name: name, Image: picture}}
	eye, rotation := s.eye()
	toEye, stencil := geom.Inverse(rotation), newStencil()
	for _, o := range objects {
		if !f.shows(s.camera, o) {
			continue
		}
		place, turn := f.placeOf(o)
		a := actor{object: o, translation: geom.Rotate(toEye, geom.Sub(place, eye)), rotation: geom.Product(toEye, turn)}
		area, reach := s.measure(&a)
		if area.Empty() {
			continue
		}
		if s.viewOf(o.Room).drawMasksOver(o, stencil) {
			a.hidden = patches(stencil, area)
			clear(stencil.Pix)
		}
		s.actors = append(s.actors, a)
		s.reach = max(s.reach, reach)
	}
	return s
}

// drawMasksOver draws the masks in whose zones an object stands, and reports whether there are any.
func (v *view) drawMasksOver(o object, stencil *image.Paletted) (drawn bool) {
	footprint := o.footprint()
	for i := range v.masks {
		if m := &v.masks[i]; m.hides(footprint) {
			m.draw(stencil)
			drawn = true
		}
	}
	return drawn
}

// measure sets an actor's front, and returns the part of the picture that it may cover and how far it reaches.
func (s *stage) measure(a *actor) (area image.Rectangle, reach float32) {
	var all bounds
	for _, p := range a.Mesh.Primitives {
		for _, position := range p.Positions {
			at := geom.Add(geom.Rotate(a.rotation, position), a.translation)
			depth := max(-at[geom.Z], nearest)
			x := backdrop.Width/2 + at[geom.X]*float32(s.focalX)/depth
			y := backdrop.Height/2 - at[geom.Y]*float32(s.focalY)/depth
			all.add(media.Vec3{x, y, -at[geom.Z]})
			reach = max(reach, geom.Length(at))
		}
	}
	if all.high[geom.Z] <= nearest {
		return image.Rectangle{}, 0
	}
	a.front = max(all.low[geom.Z], nearest)
	pixel := func(v float32) int { return int(math.Floor(float64(min(max(v, -1e6), 1e6)))) }
	const margin = 2 // for the width of lines
	area = image.Rect(pixel(all.low[geom.X]), pixel(all.low[geom.Y]), pixel(all.high[geom.X]), pixel(all.high[geom.Y]))
	return area.Inset(-margin).Intersect(screen), reach
}

// patches covers what a stencil does within an area. Runs that repeat from row to row make one rectangle.
func patches(stencil *image.Paletted, area image.Rectangle) (all []image.Rectangle) {
	type run struct{ start, end int }
	latest := make(map[run]int) // an index in all
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			start := x
			for x < area.Max.X && stencil.ColorIndexAt(x, y) != 0 {
				x++
			}
			if x == start {
				continue
			}
			if i, met := latest[run{start, x}]; met && all[i].Max.Y == y {
				all[i].Max.Y++
			} else {
				latest[run{start, x}] = len(all)
				all = append(all, image.Rect(start, y, x, y+1))
			}
		}
	}
	return all
}

// card returns parts of the backdrop, at a depth at which they line up with it.
func (s *stage) card(parts []image.Rectangle, depth float32) *media.Mesh {
	shape := media.Primitive{Material: s.material}
	for _, part := range parts {
		first := uint32(len(shape.Positions))
		for _, p := range [...]image.Point{part.Min, {part.Min.X, part.Max.Y}, part.Max, {part.Max.X, part.Min.Y}} {
			shape.Positions = append(shape.Positions, s.behind(p.X, p.Y, depth))
			shape.UVs = append(shape.UVs, [2]float32{float32(p.X) / backdrop.Width, float32(p.Y) / backdrop.Height})
		}
		shape.Indices = append(shape.Indices, first, first+1, first+2, first, first+2, first+3)
	}
	return &media.Mesh{Primitives: []media.Primitive{shape}}
}

// maskLead puts a mask before its object, and still behind the camera's near plane.
const maskLead = 0.98

// addCards hangs the backdrop at a depth below a node in the camera's space, and each mask just before its object.
func (b *builder) addCards(s *stage, parent int, depth float32) {
	b.Nodes[b.Add(s.material.Name, parent)].Mesh = s.card([]image.Rectangle{screen}, depth)
	for _, a := range s.actors {
		if len(a.hidden) > 0 {
			node := b.Add(fmt.Sprintf("camera %d mask over %d", s.number, a.number), parent)
			b.Nodes[node].Mesh = s.card(a.hidden, maskLead*a.front)
		}
	}
}

// near returns a depth before which the stage has nothing to show.
func (s *stage) near() float32 {
	depth := s.reach
	for _, a := range s.actors {
		depth = min(depth, a.front)
	}
	return depth * maskLead * maskLead
}
