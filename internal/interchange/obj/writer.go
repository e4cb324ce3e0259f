// Package obj reads and writes Wavefront OBJ and MTL.
package obj

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A look is a material in one colour. OBJ has no vertex colours, so each colour of a face becomes a material.
type look struct {
	material *media.Material
	color    color.NRGBA
}

type writer struct {
	obj, mtl      bytes.Buffer
	link          func(*media.Texture) string
	looks         map[look]string
	lookNames     names.Set
	current       string
	points        map[media.Vec3]int // of one object, in which faces share their corners
	pointsWritten int
	uvs           map[[2]float32]int
}

// Encode returns what shows of a model in a pose, as an object for each node, and its materials.
// The OBJ refers to the MTL as library, and link gives the path by which the MTL refers to a texture.
func Encode(model *media.Model, pose []geom.Matrix, library string, link func(*media.Texture) string) (obj, mtl []byte) {
	w := &writer{link: link, looks: map[look]string{}, uvs: map[[2]float32]int{}}
	fmt.Fprintf(&w.obj, "mtllib %s\n", library)
	objects, node := ObjectNames(model), -1
	for _, placed := range geom.Flatten(model, pose) {
		if placed.Node != node {
			node, w.points, w.current = placed.Node, map[media.Vec3]int{}, ""
			fmt.Fprintf(&w.obj, "o %s\n", objects[node])
		}
		faces := placed.Polygons
		if faces == nil {
			faces = slices.Collect(slices.Chunk(placed.Indices, geom.Corners(placed.Shape)))
		}
		for _, face := range faces {
			w.face(&placed.Primitive, face)
		}
	}
	return w.obj.Bytes(), w.mtl.Bytes()
}

// ObjectNames returns what each node that has a mesh is called in an OBJ file.
func ObjectNames(model *media.Model) []string {
	var taken names.Set
	objects := make([]string, len(model.Nodes))
	for i, node := range model.Nodes {
		if node.Mesh != nil {
			objects[i] = taken.Take(Word(cmp.Or(node.Name, "object")))
		}
	}
	return objects
}

// Word makes a name fit to stand in a statement, where spaces, # and \ have meanings of their own.
func Word(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || !unicode.IsPrint(r) || r == '#' || r == '\\' {
			return '_'
		}
		return r
	}, name)
}

func (w *writer) face(p *media.Primitive, corners []uint32) {
	l := look{p.Material, geom.ColorOf(p.Material)}
	if p.Colors != nil {
		l.color = geom.Tint(l.color, p.Colors[corners[0]])
	}
	line := []byte{keywords[p.Shape]}
	for _, corner := range corners {
		line = strconv.AppendInt(append(line, ' '), int64(w.point(p.Positions[corner])), 10)
		if p.UVs != nil && p.Shape == media.Triangles {
			line = strconv.AppendInt(append(line, '/'), int64(w.uv(p.UVs[corner])), 10)
		}
	}
	if name := w.material(l); name != w.current {
		w.current = name
		fmt.Fprintf(&w.obj, "usemtl %s\n", name)
	}
	w.obj.Write(append(line, '\n'))
}

func (w *writer) point(p media.Vec3) int {
	if w.points[p] == 0 {
		w.pointsWritten++
		w.points[p] = w.pointsWritten
		statement(&w.obj, "v", p[:]...)
	}
	return w.points[p]
}

func (w *writer) uv(uv [2]float32) int {
	if w.uvs[uv] == 0 {
		number := len(w.uvs) + 1
		w.uvs[uv] = number
		statement(&w.obj, "vt", uv[0], 1-uv[1]) // OBJ counts from the bottom
	}
	return w.uvs[uv]
}

func (w *writer) material(l look) string {
	if name := w.looks[l]; name != "" {
		return name
	}
	m, c := cmp.Or(l.material, &media.Material{}), l.color
	name := Word(m.Name)
	if name == "" || c != geom.ColorOf(m) {
		name = fmt.Sprintf("%s_%02x%02x%02x", cmp.Or(name, "color"), c.R, c.G, c.B)
	}
	w.looks[l] = w.lookNames.Take(name)
	fmt.Fprintf(&w.mtl, "newmtl %s\nillum 0\n", w.looks[l])
	statement(&w.mtl, "Kd", float32(c.R)/255, float32(c.G)/255, float32(c.B)/255)
	if m.Alpha == media.Blend {
		statement(&w.mtl, "d", float32(c.A)/255)
	}
	if m.Texture != nil {
		fmt.Fprintf(&w.mtl, "map_Kd %s\n", w.link(m.Texture))
	}
	w.mtl.WriteByte('\n')
	return w.looks[l]
}

func statement(to *bytes.Buffer, keyword string, numbers ...float32) {
	line := append(to.AvailableBuffer(), keyword...)
	for _, number := range numbers {
		line = strconv.AppendFloat(append(line, ' '), float64(number), 'f', -1, 32)
	}
	to.Write(append(line, '\n'))
}
