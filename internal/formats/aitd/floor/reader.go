// Package floor reads the rooms, cameras and masks of Alone in the Dark.
package floor

import (
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
)

// A Floor is rooms, and the cameras that see them. One that is damaged is nil, so that the others keep their numbers.
type Floor struct {
	rooms   []*room
	cameras []*camera
}

type room struct {
	origin              game.Triple
	cameras             []int
	colliders, triggers []box
}

type box struct {
	low, high game.Triple
	id, kind  int
}

type camera struct {
	angles, centre game.Triple
	// distance is from the eye to the centre, and the focal lengths are in pixels.
	distance, focalX, focalY int
	views                    []view
}

// A view is what a camera knows of one room. Its zones are in the room's X and Z.
type view struct {
	room  int
	zones [][]image.Point
	masks []mask
}

// A mask is the part of a backdrop that hides an actor who stands in one of its zones.
type mask struct {
	zones []image.Rectangle
	// drawn is false in the second game, which keeps the shapes in another archive.
	drawn    bool
	polygons [][]image.Point
	pixels   []image.Point
}

// coarse is the unit of origins, cameras and zones.
const coarse = 10

// modelMemory bounds an entry at 512 KiB, far past what the games load.
const modelMemory = 2048

// A parser stops records that share their bytes from multiplying the work.
type parser struct {
	left int64 // the bytes of lists that may still be read
}

func newParser(src *format.Source) *parser { return &parser{left: 4 * src.Size()} }

// count reads the length of a list whose items take at least size bytes.
func (p *parser) count(r *binio.Reader, name string, size int64) int {
	n := r.Fits(int64(r.U16(name)), size)
	p.left -= int64(n) * size
	if !r.Check(p.left >= 0, "the lists overlap too often") {
		return 0
	}
	return n
}

// records reads each record of an offset table. The table's spare slots hold junk, so it ends where the offsets stop rising.
func records[T any](src *format.Source, name string, read func(*binio.Reader) *T) ([]*T, error) {
	if err := src.Limits().CheckMemory("a model of this size", modelMemory*src.Size()); err != nil {
		return nil, err
	}
	r := src.LittleEndian()
	first := int64(r.U32(name + " offset"))
	if !r.Check(first >= 4 && first%4 == 0 && first < r.Size(), "a table cannot be %d bytes long", first) {
		return nil, r.Err()
	}
	offsets := []int64{first}
	for r.Pos() < first && len(offsets) <= 0xFFFF {
		offset := int64(r.U32(name + " offset"))
		if offset >= r.Size() || offset <= offsets[len(offsets)-1] {
			break
		}
		offsets = append(offsets, offset)
	}
	var losses fault.Losses
	all := make([]*T, len(offsets))
	for i, offset := range offsets {
		if record := read(r.At(fmt.Sprintf("%s %d", name, i), offset, r.Size()-offset)); r.Err() == nil {
			all[i] = record
		}
		losses.Add(r.Recover())
	}
	return all, losses.Err()
}

// AreRooms reports whether src is a floor's first entry.
func AreRooms(src *format.Source) bool {
	if game.Word(src.Head(), 2) != 0 {
		return false
	}
	rooms, _ := readRooms(src)
	sound := 0
	for _, rm := range rooms {
		if rm != nil && len(rm.colliders)+len(rm.triggers)+len(rm.cameras) > 0 {
			sound++
		}
	}
	return sound > 0 && 2*sound >= len(rooms)
}

// readPlace reads a point in coarse units, whose Y and Z are stored with the other sign.
func readPlace(r *binio.Reader, name string) game.Triple {
	t := game.ReadTriple(r, name)
	return game.Triple{coarse * t[0], -coarse * t[1], -coarse * t[2]}
}

func (p *parser) room(r *binio.Reader) *room {
	collidersAt, triggersAt := int64(r.U16("collider offset")), int64(r.U16("trigger offset"))
	rm := &room{origin: readPlace(r, "origin"), cameras: make([]int, p.count(r, "cameras", 2))}
	header := r.Pos() + 2*int64(len(rm.cameras))
	r.Check(min(collidersAt, triggersAt) >= header, "they reach past the lists of boxes, at %d and %d", collidersAt, triggersAt)
	for i := range rm.cameras {
		rm.cameras[i] = int(r.U16("camera"))
	}
	rm.colliders, rm.triggers = p.boxes(r, "colliders", collidersAt), p.boxes(r, "triggers", triggersAt)
	return rm
}

func (p *parser) boxes(r *binio.Reader, name string, at int64) []box {
	r.Goto(name, at)
	boxes := make([]box, p.count(r, name, 16))
	for i := range boxes {
		b := &boxes[i]
		for axis := range b.low {
			one, other := int(r.S16("low side")), int(r.S16("high side"))
			b.low[axis], b.high[axis] = min(one, other), max(one, other)
		}
		b.id, b.kind = int(r.S16("id")), int(r.U16("type"))
	}
	return boxes
}

func (p *parser) camera(r *binio.Reader, rooms int) *camera {
	const header, shortView, longView = 20, 12, 16
	c := &camera{angles: game.ReadTriple(r, "angles"), centre: readPlace(r, "position")}
	c.distance = int(r.S16("distance"))
	c.focalX, c.focalY = int(r.S16("horizontal focal length")), int(r.S16("vertical focal length"))
	c.views = make([]view, p.count(r, "views", shortView))
	size := int64(shortView)
	for i := range c.views {
		v := &c.views[i]
		r.Goto("view", header+int64(i)*size)
		v.room = int(r.U16("room"))
		r.Check(v.room < rooms, "it is %d, and the floor has %d", v.room, rooms)
		masksAt, zonesAt := int64(r.U16("mask offset")), int64(r.U16("zone offset"))
		if i == 0 && min(masksAt, zonesAt) >= header+longView*int64(len(c.views)) {
			size = longView // the second game's, which only the room that the views leave tells
		}
		v.masks = p.masks(r, masksAt, size == shortView)
		r.Goto("cover zones", zonesAt)
		v.zones = p.pointLists(r, "cover zones", coarse)
	}
	return c
}

func (p *parser) masks(r *binio.Reader, at int64, drawn bool) []mask {
	r.Goto("masks", at)
	masks := make([]mask, p.count(r, "masks", 2))
	for i := range masks {
		m := &masks[i]
		m.zones, m.drawn = make([]image.Rectangle, p.count(r, "rectangles", 8)), drawn
		if drawn {
			shapeAt, next := at+int64(r.U16("shape offset")), r.Pos()
			r.Goto("shape", shapeAt)
			m.polygons, m.pixels = p.pointLists(r, "polygons", 1), p.points(r, "pixels", 1)
			r.Goto("rectangles", next)
		}
		for z := range m.zones {
			m.zones[z] = image.Rectangle{readPoint(r, coarse), readPoint(r, coarse)}.Canon()
		}
	}
	return masks
}

func (p *parser) pointLists(r *binio.Reader, name string, unit int) [][]image.Point {
	lists := make([][]image.Point, p.count(r, name, 2))
	for i := range lists {
		lists[i] = p.points(r, "corners", unit)
	}
	return lists
}

func (p *parser) points(r *binio.Reader, name string, unit int) []image.Point {
	points := make([]image.Point, p.count(r, name, 4))
	for i := range points {
		points[i] = readPoint(r, unit)
	}
	return points
}

func readPoint(r *binio.Reader, unit int) image.Point {
	return image.Pt(int(r.S16("across")), int(r.S16("along"))).Mul(unit)
}

// Facts counts what the floor holds.
func (f *Floor) Facts() format.Facts {
	var colliders, triggers, masks int
	for _, rm := range f.rooms {
		if rm != nil {
			colliders, triggers = colliders+len(rm.colliders), triggers+len(rm.triggers)
		}
	}
	f.eachView(func(_ int, v *view) { masks += len(v.masks) })
	return format.Facts{"rooms": len(f.rooms), "colliders": colliders, "triggers": triggers, "cameras": len(f.cameras), "masks": masks}
}

func (f *Floor) eachView(visit func(camera int, v *view)) {
	for n, c := range f.cameras {
		if c != nil {
			for i := range c.views {
				visit(n, &c.views[i])
			}
		}
	}
}
