// Package s3o writes the models of the Spring engine, which have one texture for all their pieces.
package s3o

import (
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

const headerSize = 52

type writer struct {
	*binio.Writer
	model    *media.Model
	atlas    *Atlas
	children map[int][]int
}

// Encode returns the tree below a model's first node, whose nodes must be neither rotated nor scaled.
// Spring looks for the two textures in its folder unittextures: the atlas, and the one for glow and reflection.
func Encode(model *media.Model, atlas *Atlas, textures [2]string) []byte {
	w := &writer{binio.NewWriter(binio.LittleEndian), model, atlas, map[int][]int{}}
	for n, node := range model.Nodes {
		w.children[node.Parent] = append(w.children[node.Parent], n)
	}
	low, high := bounds(model)
	middle := geom.Lerp(low, high, 0.5)
	w.String("Spring unit\x00")
	w.U32(0) // the version
	w.floats(geom.Length(geom.Sub(high, middle)), high[geom.Y])
	w.floats(middle[:]...)
	w.U32(headerSize, 0) // the offsets of the root, and of collision data
	textureOffsets := w.Len()
	w.U32(0, 0)
	w.piece(0)
	for i, texture := range textures {
		w.SetU32(textureOffsets+4*i, w.name(texture))
	}
	return w.Data()
}

func bounds(model *media.Model) (low, high media.Vec3) {
	met := false
	for _, p := range geom.Flatten(model, geom.Pose(model, nil, 0)) {
		for i := 0; i < len(p.Positions) && p.Shape == media.Triangles; i++ {
			if !met {
				low, high, met = p.Positions[i], p.Positions[i], true
			}
			for axis, v := range p.Positions[i] {
				low[axis], high[axis] = min(low[axis], v), max(high[axis], v)
			}
		}
	}
	return low, high
}

func (w *writer) floats(values ...float32) {
	for _, v := range values {
		w.U32(math.Float32bits(v))
	}
}

func (w *writer) offset() uint32 { return uint32(w.Len()) }

func (w *writer) name(name string) (at uint32) {
	at = w.offset()
	w.String(name + "\x00")
	w.Align(4)
	return at
}

// piece writes a piece's record, its arrays and then its children.
func (w *writer) piece(n int) {
	const words, vertexType, triangleList, collision = 10, 0, 0, 0
	node, record := &w.model.Nodes[n], w.Len()
	w.Zeros(4 * words)
	w.floats(node.Translation[:]...)
	name := w.name(node.Name)
	verticesAt := w.offset()
	vertices, indices := w.vertices(node.Mesh)
	indicesAt := w.offset()
	w.U32(indices...)
	childrenAt, children := w.offset(), w.children[n]
	w.Zeros(4 * len(children))
	for i, word := range [words]uint32{name, uint32(len(children)), childrenAt, vertices, verticesAt,
		vertexType, triangleList, uint32(len(indices)), indicesAt, collision} {
		w.SetU32(record+4*i, word)
	}
	for i, child := range children {
		w.SetU32(int(childrenAt)+4*i, w.offset())
		w.piece(child)
	}
}

// vertices writes those of a mesh, which may be nil. Points have no indices: Spring emits from the first, towards the second.
func (w *writer) vertices(mesh *media.Mesh) (count uint32, indices []uint32) {
	if mesh == nil {
		return 0, nil
	}
	for _, p := range mesh.Primitives {
		normals := make([]media.Vec3, len(p.Positions))
		for i := 0; i < len(p.Indices) && p.Shape == media.Triangles; i += 3 {
			triangle := p.Indices[i : i+3]
			normal := geom.Normal([]media.Vec3{p.Positions[triangle[0]], p.Positions[triangle[1]], p.Positions[triangle[2]]})
			for _, index := range triangle {
				normals[index] = geom.Add(normals[index], normal)
				indices = append(indices, count+index)
			}
		}
		for i, position := range p.Positions {
			normal, uv := media.Vec3{0, 1, 0}, w.atlas.uv(&p, i)
			if length := geom.Length(normals[i]); length > 0 {
				normal = geom.Scaled(normals[i], 1/length)
			}
			w.floats(position[0], position[1], position[2], normal[0], normal[1], normal[2], uv[0], uv[1])
		}
		count += uint32(len(p.Positions))
	}
	return count, indices
}
