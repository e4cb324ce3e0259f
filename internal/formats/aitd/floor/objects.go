package floor

import (
	"fmt"
	"image"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// An object is a record of OBJETS.ITD that stands on the floor before any script runs.
type object struct {
	tables.Object
	*body.Figure
	number int
	name   string
}

// cornerMemory is what a corner of a shape takes while it is placed and drawn.
const cornerMemory = 64

// numberOf returns that in a name such as ETAGE03.PAK, or -1.
func numberOf(archive string) int {
	if digits := strings.IndexAny(archive, "0123456789"); digits >= 0 {
		return format.LeadingNumber(archive[digits:])
	}
	return -1
}

// objects returns those of the floor whose archive is src.
func (f *Floor) objects(src *format.Source) (all []object, err error) {
	number, records := numberOf(src.Name()), tables.ObjectsAround(src)
	archive := game.FindArchive(src, game.BodyArchive)
	if number < 0 {
		return nil, nil
	}
	if records == nil || archive == nil {
		src.Warn("the rooms are left empty, as OBJETS.ITD and LISTBODY.PAK are not both near; --with adds their folder")
		return nil, nil
	}
	var losses fault.Losses
	names, memory := script.NamesAround(src), int64(0)
	for n, record := range records {
		if record.Floor != number || record.Body < 0 {
			continue
		}
		if record.Room < 0 || record.Room >= len(f.rooms) || f.rooms[record.Room] == nil {
			losses.Add(fault.Damaged("object %d is left out, as the floor has no room %d", n, record.Room))
			continue
		}
		figure, err := body.FigureOf(archive, body.Stance{Body: record.Body, Animation: record.Animation, Key: record.Key})
		if err != nil {
			losses.Add(fmt.Errorf("object %d: %w", n, err))
		}
		if figure == nil {
			continue
		}
		memory += cornerMemory * cornersOf(figure.Mesh)
		if err := src.Limits().CheckMemory("furnishing the floor", memory); err != nil {
			return nil, err
		}
		all = append(all, object{record, figure, n, names.Object(n)})
	}
	return all, losses.Err()
}

func cornersOf(mesh *media.Mesh) (count int64) {
	for i := 0; mesh != nil && i < len(mesh.Primitives); i++ {
		count += int64(len(mesh.Primitives[i].Indices))
	}
	return count
}

func (b *builder) addObjects(objects []object) {
	if len(objects) == 0 {
		return
	}
	layer := b.layer("objects")
	for _, o := range objects {
		node := &b.Nodes[b.Add(strings.TrimSpace(fmt.Sprintf("object %d %s", o.number, o.name)), layer)]
		node.Translation, node.Rotation = b.placeOf(o)
		node.Mesh = o.Mesh
		node.Properties = map[string]any{"object": o.number, "body": o.Body, "room": o.Room, "script": o.Script}
	}
}

func (f *Floor) placeOf(o object) (media.Vec3, media.Quat) {
	return game.Point(f.rooms[o.Room].origin.Plus(o.Position).Vec()), game.Rotation(o.Angles.Vec())
}

// footprint returns the X and Z that an object's collision box takes in its room.
func (o object) footprint() image.Rectangle {
	box := image.Rect(o.Low[geom.X], o.Low[geom.Z], o.High[geom.X], o.High[geom.Z])
	square := func(half int) image.Rectangle { return image.Rect(-half, -half, half, half) }
	switch o.BoxMode {
	case tables.AnyHeading:
		box = square(max(box.Dx(), box.Dy()) / 2)
	case tables.Squared:
		box = square((box.Max.X + box.Max.Y) / 2)
	case tables.Turned:
		box = o.turnedBox()
	}
	return box.Add(image.Pt(o.Position[geom.X], o.Position[geom.Z]))
}

func (o object) turnedBox() image.Rectangle {
	var all bounds
	ends := [2]game.Triple{o.Low, o.High}
	for corner := range 8 {
		stored := game.Triple{ends[corner&1][geom.X], ends[corner>>1&1][geom.Y], ends[corner>>2][geom.Z]}
		turned := geom.Rotate(game.Rotation(o.Angles.Vec()), game.Point(stored.Vec()))
		all.add(media.Vec3{game.UnitsAMetre * turned[geom.X], -game.UnitsAMetre * turned[geom.Z]})
	}
	return image.Rect(int(all.low[0]), int(all.low[1]), int(all.high[0]), int(all.high[1]))
}

// hides reports whether a footprint lies inside one of the mask's zones. The game compares them in coarse units.
func (m *mask) hides(footprint image.Rectangle) bool {
	low, high := footprint.Min.Div(coarse).Mul(coarse), footprint.Max.Div(coarse).Mul(coarse)
	for _, z := range m.zones {
		if low.X >= z.Min.X && low.Y >= z.Min.Y && high.X <= z.Max.X && high.Y <= z.Max.Y {
			return true
		}
	}
	return false
}

// A bounds grows to hold points.
type bounds struct {
	low, high media.Vec3
	filled    bool
}

func (b *bounds) add(point media.Vec3) {
	if !b.filled {
		*b = bounds{point, point, true}
	}
	for axis, v := range point {
		b.low[axis], b.high[axis] = min(b.low[axis], v), max(b.high[axis], v)
	}
}

// gap returns how far the bounds are from the origin.
func (b *bounds) gap() float32 {
	var gap media.Vec3
	for axis := range gap {
		gap[axis] = max(b.low[axis], -b.high[axis], 0)
	}
	return geom.Length(gap)
}
