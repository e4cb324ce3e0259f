package floor

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A look names and colours one type of thing.
type look struct {
	name   string
	colour color.NRGBA
}

var (
	colliderLooks = map[int]look{
		0: {"solid", color.NRGBA{0xC8, 0xC4, 0xBC, 0xFF}}, 1: {"solid", color.NRGBA{0xC8, 0xC4, 0xBC, 0xFF}},
		3: {"ground", color.NRGBA{0x9C, 0x80, 0x5C, 0xFF}}, 4: {"passage", color.NRGBA{0x40, 0xB0, 0xB0, 0x30}},
		9: {"furniture", color.NRGBA{0x60, 0x90, 0xE0, 0xFF}},
	}
	triggerLooks = map[int]look{
		0: {"room change", color.NRGBA{0xF0, 0x50, 0x40, 0x30}}, 8: {"floor material", color.NRGBA{0xC0, 0x70, 0xE0, 0x30}},
		9: {"script zone", color.NRGBA{0xFF, 0xA0, 0x20, 0x30}}, 10: {"exit", color.NRGBA{0xF0, 0xE0, 0x30, 0x30}},
	}
	otherLook  = look{"other", color.NRGBA{0x90, 0x90, 0x90, 0xA0}}
	cameraLook = look{"camera", color.NRGBA{0xE0, 0x30, 0xA0, 0xFF}}
	coverLook  = look{"cover zone", color.NRGBA{0x50, 0xC0, 0x60, 0x50}}
	maskLook   = look{"mask zone", color.NRGBA{0x80, 0x50, 0xE0, 0x50}}
)

type builder struct {
	*Floor
	media.Model
	root      int
	materials map[look]*media.Material
}

func (f *Floor) newBuilder(name string) *builder {
	b := &builder{Floor: f, materials: make(map[look]*media.Material)}
	b.root = b.Add(name, media.NoParent)
	return b
}

func (b *builder) layer(name string) int {
	node := b.Add(name, b.root)
	b.Nodes[node].Layer = name
	return node
}

// roomsIn returns a function that gives a room's node in a layer, and makes it when it is first needed.
func (b *builder) roomsIn(layer int) func(room int) int {
	nodes := make(map[int]int)
	return func(room int) int {
		if _, exists := nodes[room]; !exists {
			nodes[room] = b.Add(fmt.Sprintf("room %d %s", room, b.Nodes[layer].Name), layer)
			node := &b.Nodes[nodes[room]]
			node.Translation = game.Point(b.rooms[room].origin.Vec())
			node.Properties = map[string]any{"room": room, "cameras": b.rooms[room].cameras}
		}
		return nodes[room]
	}
}

func (b *builder) addShape(name string, parent int, l look, shape media.Primitive, properties map[string]any) *media.Node {
	if b.materials[l] == nil {
		b.materials[l] = &media.Material{Name: l.name, Color: l.colour, DoubleSided: l == coverLook || l == maskLook}
		if l.colour.A != 0xFF {
			b.materials[l].Alpha = media.Blend
		}
	}
	index := b.Add(name, parent)
	node := &b.Nodes[index]
	node.Properties, shape.Material = properties, b.materials[l]
	if len(shape.Indices) > 0 {
		node.Mesh = &media.Mesh{Primitives: []media.Primitive{shape}}
	}
	return node
}

func (b *builder) addBoxes(name string, looks map[int]look, of func(*room) []box) {
	roomNode := b.roomsIn(b.layer(name + "s"))
	for n, rm := range b.rooms {
		if rm == nil {
			continue
		}
		parent := roomNode(n)
		for i, bx := range of(rm) {
			l, known := looks[bx.kind]
			if !known {
				l = otherLook
			}
			properties := map[string]any{"type": bx.kind, "meaning": l.name, "id": bx.id}
			b.addShape(fmt.Sprintf("room %d %s %d", n, name, i), parent, l, bx.shape(), properties)
		}
	}
}

// shape gives each side its own shade, as nothing is lit.
func (bx box) shape() (shape media.Primitive) {
	one, other := game.Point(bx.low.Vec()), game.Point(bx.high.Vec())
	ends := [2]media.Vec3{{one[0], other[1], other[2]}, {other[0], one[1], one[2]}}
	for axis, shade := range [3]uint8{0xA8, 0xFF, 0xD0} {
		for side := range ends {
			first := uint32(len(shape.Positions))
			for _, corner := range [4][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}} {
				position, u, v := ends[side], (axis+2-side)%3, (axis+1+side)%3
				position[u], position[v] = ends[corner[0]][u], ends[corner[1]][v]
				shape.Positions = append(shape.Positions, position)
				shape.Colors = append(shape.Colors, color.NRGBA{shade, shade, shade, 0xFF})
			}
			shape.Indices = append(shape.Indices, first, first+1, first+2, first, first+2, first+3)
		}
	}
	return shape
}

// addCameras returns the node of each.
func (b *builder) addCameras() []int {
	layer, nodes := b.layer("cameras"), make([]int, len(b.cameras))
	for n, c := range b.cameras {
		if c != nil {
			nodes[n] = b.addCamera(n, layer)
		}
	}
	return nodes
}

func (b *builder) addCamera(n, layer int) int {
	c := b.cameras[n]
	rooms := make([]int, len(c.views))
	for i, v := range c.views {
		rooms[i] = v.room
	}
	properties := map[string]any{"backdrop": n, "rooms": rooms}
	node := b.addShape(fmt.Sprintf("camera %d", n), layer, cameraLook, c.outline(mostRadius), properties)
	node.Translation, node.Rotation = c.eye()
	across, down := c.spread()
	node.Camera = &media.Camera{FieldOfView: 2 * float32(math.Atan(float64(down))), Aspect: across / down, Near: nearest, Far: 200}
	return len(b.Nodes) - 1
}

// outlineLead keeps a camera's outline just out of its own picture.
const outlineLead = 1.03

// outline marks the start of a camera's field of view, with lines of a length.
func (c *camera) outline(length float32) media.Primitive {
	fromEye, around := []uint32{0, 1, 0, 2, 0, 3, 0, 4}, []uint32{1, 2, 2, 3, 3, 4, 4, 1}
	shape := media.Primitive{Shape: media.Lines, Positions: []media.Vec3{{}}, Indices: slices.Concat(fromEye, around)}
	across, down := c.spread()
	across, down = outlineLead*across, outlineLead*down
	for _, corner := range []media.Vec3{{-across, -down, -1}, {across, -down, -1}, {across, down, -1}, {-across, down, -1}} {
		shape.Positions = append(shape.Positions, geom.Scaled(corner, length/geom.Length(corner)))
	}
	return shape
}

func (b *builder) addZones() {
	covers, masks := b.layer("cover zones"), b.layer("mask zones")
	b.Nodes[masks].Hidden = true
	coverRoom, maskRoom := b.roomsIn(covers), b.roomsIn(masks)
	b.eachView(func(camera int, v *view) {
		if b.rooms[v.room] == nil {
			return
		}
		if len(v.zones) > 0 {
			name := fmt.Sprintf("camera %d room %d cover", camera, v.room)
			b.addShape(name, coverRoom(v.room), coverLook, carpet(v.zones), map[string]any{"camera": camera})
		}
		for i, m := range v.masks {
			var outlines [][]image.Point
			for _, z := range m.zones {
				outlines = append(outlines, []image.Point{z.Min, {z.Max.X, z.Min.Y}, z.Max, {z.Min.X, z.Max.Y}})
			}
			properties := map[string]any{"camera": camera, "mask": i}
			b.addShape(maskName(camera, v.room, i), maskRoom(v.room), maskLook, carpet(outlines), properties)
		}
	})
}

// carpet lays polygons face up, just above a room's ground.
func carpet(polygons [][]image.Point) (shape media.Primitive) {
	const lift = 5
	for _, polygon := range polygons {
		corners := make([]media.Vec3, len(polygon))
		for i, p := range polygon {
			corners[i] = game.Point(game.Triple{p.X, -lift, p.Y}.Vec())
		}
		if geom.Normal(corners)[geom.Y] < 0 {
			slices.Reverse(corners)
		}
		first := len(shape.Positions)
		for _, triangle := range geom.Triangulate(corners) {
			shape.Indices = append(shape.Indices, uint32(first+triangle[0]), uint32(first+triangle[1]), uint32(first+triangle[2]))
		}
		shape.Positions = append(shape.Positions, corners...)
	}
	return shape
}
