package gltf

import (
	"fmt"
	"image/color"
	"math"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// The modes of a primitive.
const (
	modePoints = iota
	modeLines
	modeLineLoop
	modeLineStrip
	modeTriangles
	modeTriangleStrip
	modeTriangleFan
)

func (r *reader) mesh(from *inputMesh) (*media.Mesh, error) {
	m := new(media.Mesh)
	steps := []func(inputPrimitive, *media.Primitive) error{r.readPositions, r.readShapes, r.readSurface, r.readColors, r.readJoints}
	for _, p := range from.Primitives {
		if _, placed := p.Attributes["POSITION"]; !placed {
			continue
		}
		var to media.Primitive
		for _, read := range steps {
			if err := read(p, &to); err != nil {
				return nil, err
			}
		}
		m.Primitives = append(m.Primitives, to)
	}
	return m, nil
}

func (r *reader) readPositions(from inputPrimitive, to *media.Primitive) error {
	index := from.Attributes["POSITION"]
	if r.positions[index] == nil { // some programs give all primitives the same
		t, err := r.table(index, "VEC3")
		if err != nil {
			return err
		}
		r.positions[index] = vectors[media.Vec3](t)
	}
	to.Positions = r.positions[index]
	return nil
}

func (r *reader) readShapes(from inputPrimitive, to *media.Primitive) error {
	order, err := r.order(from.Indices, len(to.Positions))
	if err != nil {
		return err
	}
	switch mode := orElse(from.Mode, modeTriangles); mode {
	case modePoints:
		to.Shape, to.Indices = media.Points, order
	case modeLines:
		to.Shape, to.Indices = media.Lines, order[:len(order)/2*2]
	case modeTriangles:
		to.Indices = order[:len(order)/3*3]
	case modeLineLoop, modeLineStrip:
		to.Shape = media.Lines
		if mode == modeLineLoop && len(order) > 2 {
			order = append(order, order[0])
		}
		for i := 1; i < len(order); i++ {
			to.Indices = append(to.Indices, order[i-1], order[i])
		}
	case modeTriangleStrip:
		for i := 2; i < len(order); i++ {
			to.Indices = append(to.Indices, order[i-2+i%2], order[i-1-i%2], order[i])
		}
	case modeTriangleFan:
		for i := 2; i < len(order); i++ {
			to.Indices = append(to.Indices, order[0], order[i-1], order[i])
		}
	default:
		return fault.Damaged("%d is no mode of a primitive", mode)
	}
	return nil
}

// order returns a primitive's indices or, if it has none, those of all its vertices.
func (r *reader) order(accessor *int, vertices int) ([]uint32, error) {
	if accessor == nil {
		order := make([]uint32, vertices)
		for i := range order {
			order[i] = uint32(i)
		}
		return order, r.spend(vertices, 1)
	}
	t, err := r.table(*accessor, "SCALAR")
	order := make([]uint32, len(t.numbers))
	for i, index := range t.numbers {
		if index < 0 || index >= float64(vertices) {
			return nil, fault.Damaged("it uses vertex %v, and has %d", index, vertices)
		}
		order[i] = uint32(index)
	}
	return order, err
}

// attribute reads a row for each vertex. The table has no numbers if the primitive lacks the attribute.
func (r *reader) attribute(from inputPrimitive, name string, vertices int, types ...string) (table, error) {
	index, has := from.Attributes[name]
	if !has {
		return table{}, nil
	}
	t, err := r.table(index, types...)
	if err == nil && t.rows() != vertices {
		return table{}, fault.Damaged("it has %d vertices, and %d of %s", vertices, t.rows(), name)
	}
	return t, err
}

func (r *reader) readSurface(from inputPrimitive, to *media.Primitive) (err error) {
	var s surface
	if from.Material != nil {
		if s, err = shared(r.materials, r.Materials, *from.Material, "material", r.material); err != nil {
			return err
		}
	}
	to.Material = s.Material
	t, err := r.attribute(from, fmt.Sprint("TEXCOORD_", s.uvSet), len(to.Positions), "VEC2")
	switch {
	case t.numbers != nil:
		s.transform.apply(t)
		to.UVs = vectors[[2]float32](t)
	case err == nil && s.Material != nil && s.Texture != nil:
		return fault.Damaged("the material %q has a texture, and the mesh has no UVs; export it with them", s.Name)
	}
	return err
}

func (r *reader) readColors(from inputPrimitive, to *media.Primitive) error {
	t, err := r.attribute(from, "COLOR_0", len(to.Positions), "VEC3", "VEC4")
	if t.numbers == nil {
		return err
	}
	for _, channels := range vectors[[4]float32](t) {
		if t.width == 3 {
			channels[3] = 1
		}
		to.Colors = append(to.Colors, fromLinear(channels))
	}
	return nil
}

// fromLinear undoes linear.
func fromLinear(channels [4]float32) color.NRGBA {
	var levels [4]uint8
	for i, v := range channels {
		level := min(max(float64(v), 0), 1)
		if i < 3 && level <= 0.0031308 {
			level *= 12.92
		} else if i < 3 {
			level = 1.055*math.Pow(level, 1/2.4) - 0.055
		}
		levels[i] = uint8(255*level + 0.5)
	}
	return color.NRGBA{levels[0], levels[1], levels[2], levels[3]}
}

// readJoints gives each vertex to its strongest joint.
func (r *reader) readJoints(from inputPrimitive, to *media.Primitive) error {
	const slight = 0.01
	var strongest []float64
	for set := 0; ; set++ {
		joints, jointsErr := r.attribute(from, fmt.Sprint("JOINTS_", set), len(to.Positions), "VEC4")
		weights, err := r.attribute(from, fmt.Sprint("WEIGHTS_", set), len(to.Positions), "VEC4")
		if joints.numbers == nil || weights.numbers == nil {
			return fault.Join(jointsErr, err)
		}
		if set == 0 {
			to.Joints, strongest = make([]uint16, len(to.Positions)), make([]float64, len(to.Positions))
		}
		for i, weight := range weights.numbers {
			vertex := i / weights.width
			to.Blended = to.Blended || min(weight, strongest[vertex]) > slight
			if weight > strongest[vertex] {
				to.Joints[vertex], strongest[vertex] = uint16(joints.numbers[i]), weight
			}
		}
	}
}
