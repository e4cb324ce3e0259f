package model

import (
	"cmp"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// shapes are those of a model's nodes.
type shapes struct {
	nodes    []media.Node
	own      []remesh.Shape
	children [][]int
}

func shapesOf(model *media.Model) shapes {
	s := shapes{model.Nodes, make([]remesh.Shape, len(model.Nodes)), make([][]int, len(model.Nodes))}
	for n, node := range model.Nodes {
		s.own[n] = remesh.ShapeOf(remesh.Faces(node.Mesh))
		if node.Parent != media.NoParent {
			s.children[node.Parent] = append(s.children[node.Parent], n)
		}
	}
	return s
}

// of returns the shape of a node's mesh. One without a mesh is known by what lies below it.
func (s shapes) of(n int) (shape remesh.Shape) {
	if len(s.own[n]) > 0 {
		return s.own[n]
	}
	var add func(n int, place geom.Matrix)
	add = func(n int, place geom.Matrix) {
		shape = append(shape, s.own[n].Moved(place)...)
		if len(s.own[n]) > 0 {
			return
		}
		if len(s.children[n]) == 0 {
			shape = append(shape, place[3])
		}
		for _, child := range s.children[n] {
			add(child, place.After(transformOf(&s.nodes[child])))
		}
	}
	add(n, geom.Identity)
	return shape
}

// meshOf returns a node's own mesh or that of its holder, or nil.
func (s shapes) meshOf(n int) *media.Mesh {
	mesh := s.nodes[n].Mesh
	for _, child := range s.children[n] {
		if remesh.IsHolder(s.nodes, child) {
			mesh = cmp.Or(mesh, s.nodes[child].Mesh)
		}
	}
	return mesh
}
