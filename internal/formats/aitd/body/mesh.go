package body

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// The fill styles.
const (
	flat = iota
	noise
	glass
	ramp
	bands
	wideBands
	rampBack
)

var styleNames = [...]string{"flat", "noise", "glass", "ramp", "bands", "wide-bands", "ramp-back"}

// shownColour gives a style one colour, the mean of those that the game spreads across the screen.
func shownColour(style, index uint8, palette color.Palette) color.NRGBA {
	switch style {
	case noise:
		index++
	case ramp, rampBack:
		index += 8
	case bands, wideBands:
		index = index&0xF0 + 8
	}
	return color.NRGBAModel.Convert(palette[index]).(color.NRGBA)
}

func material(style, index uint8, palette color.Palette) *media.Material {
	if int(style) >= len(styleNames) {
		style = flat
	}
	m, shown := &media.Material{Name: fmt.Sprintf("%s-%d", styleNames[style], index)}, shownColour(style, index, palette)
	if style == glass {
		shown.A, m.Alpha = 0x80, media.Blend
	}
	m.Color = shown
	return m
}

// The balls that stand in for shapes that face the viewer. One of few sides nearly does.
const (
	sphereSides  = 12
	squareSides  = 4
	squareRadius = 36
)

func ballCorners(sides int) int { return 2 + (sides/2-1)*sides }

// A mesher sorts a body's primitives into batches of one shape and one material.
type mesher struct {
	*body
	palette   color.Palette
	owners    []uint16 // the group of each vertex; nil in a rigid body
	mesh      media.Mesh
	batches   map[batchKey]int
	materials map[paint]*media.Material
	shared    map[[2]int]uint32 // by batch and vertex
	drawn     map[[4]int]bool   // by batch and a triangle's sorted vertices
}

type batchKey struct {
	shape    media.Shape
	material *media.Material
}

// owners returns the group of each vertex.
func (b *body) owners() []uint16 {
	owners := make([]uint16, len(b.vertices))
	for i, g := range b.groups {
		for v := range g.count {
			owners[g.first+v] = uint16(i)
		}
	}
	return owners
}

func (b *body) meshOf(primitives []primitive, owners []uint16, palette color.Palette) *media.Mesh {
	m := &mesher{body: b, palette: palette, batches: map[batchKey]int{}, materials: map[paint]*media.Material{},
		shared: map[[2]int]uint32{}, drawn: map[[4]int]bool{}}
	if len(b.groups) > 0 {
		m.owners = owners
	}
	for _, p := range primitives {
		switch {
		case p.kind == sphere:
			m.addBall(p, float32(p.radius), sphereSides)
		case p.kind == square:
			m.addBall(p, squareRadius, squareSides)
		case len(p.corners) == 1:
			m.add(media.Points, p, p.corners...)
		case len(p.corners) == 2:
			m.add(media.Lines, p, p.corners...)
		default:
			m.addPolygon(p)
		}
	}
	if len(m.mesh.Primitives) == 0 {
		return nil
	}
	return &m.mesh
}

func (m *mesher) batch(shape media.Shape, p primitive) int {
	paint := paint{p.style, p.colour}
	if m.materials[paint] == nil {
		m.materials[paint] = material(p.style, p.colour, m.palette)
	}
	key := batchKey{shape, m.materials[paint]}
	if _, exists := m.batches[key]; !exists {
		m.batches[key] = len(m.mesh.Primitives)
		m.mesh.Primitives = append(m.mesh.Primitives, media.Primitive{Shape: shape, Material: key.material})
	}
	return m.batches[key]
}

func (m *mesher) position(vertex int) media.Vec3 { return game.Point(m.vertices[vertex].Vec()) }

// place adds a position that moves with a vertex, and returns its index.
func (m *mesher) place(batch *media.Primitive, position media.Vec3, vertex int) uint32 {
	batch.Positions = append(batch.Positions, position)
	if m.owners != nil {
		batch.Joints = append(batch.Joints, m.owners[vertex])
	}
	return uint32(len(batch.Positions) - 1)
}

func (m *mesher) add(shape media.Shape, p primitive, vertices ...int) {
	n := m.batch(shape, p)
	batch := &m.mesh.Primitives[n]
	isDouble := false // as the rear of a two-sided face is. Blender would drop one that shared its vertices.
	if shape == media.Triangles {
		key := [4]int{n, vertices[0], vertices[1], vertices[2]}
		slices.Sort(key[1:])
		isDouble, m.drawn[key] = m.drawn[key], true
	}
	for _, vertex := range vertices {
		index, exists := m.shared[[2]int{n, vertex}]
		if isDouble {
			index = m.place(batch, m.position(vertex), vertex)
		} else if !exists {
			index = m.place(batch, m.position(vertex), vertex)
			m.shared[[2]int{n, vertex}] = index
		}
		batch.Indices = append(batch.Indices, index)
	}
}

// addPolygon reverses the corners, as the game shows the side on which they run clockwise.
func (m *mesher) addPolygon(p primitive) {
	corners := slices.Clone(p.corners)
	slices.Reverse(corners)
	positions := make([]media.Vec3, len(corners))
	for i, vertex := range corners {
		positions[i] = m.position(vertex)
	}
	for _, triangle := range geom.Triangulate(positions) {
		if a, b, c := corners[triangle[0]], corners[triangle[1]], corners[triangle[2]]; a != b && b != c && c != a {
			m.add(media.Triangles, p, a, b, c)
		}
	}
}

// addBall stands in for a disc that always faces the camera.
func (m *mesher) addBall(p primitive, radius float32, sides int) {
	n := m.batch(media.Triangles, p)
	batch, centre, rings := &m.mesh.Primitives[n], p.corners[0], sides/2
	at := func(ring, side int) uint32 {
		width, y := math.Sincos(math.Pi * float64(ring) / float64(rings))
		x, z := math.Sincos(2 * math.Pi * float64(side) / float64(sides))
		out := geom.Scaled(media.Vec3{float32(x * width), float32(y), float32(z * width)}, radius/game.UnitsAMetre)
		return m.place(batch, geom.Add(m.position(centre), out), centre)
	}
	above := slices.Repeat([]uint32{at(0, 0)}, sides)
	for ring := 1; ring <= rings; ring++ {
		below := slices.Repeat([]uint32{at(ring, 0)}, sides)
		for side := 1; side < sides && ring < rings; side++ {
			below[side] = at(ring, side)
		}
		for side := range sides {
			next := (side + 1) % sides
			if ring < rings {
				batch.Indices = append(batch.Indices, above[side], below[side], below[next])
			}
			if ring > 1 {
				batch.Indices = append(batch.Indices, above[side], below[next], above[next])
			}
		}
		above = below
	}
}
