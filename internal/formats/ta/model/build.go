package model

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/textures"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// missingColor is what the game paints a face whose texture it cannot find.
const missingColor = 209

// colorPrefix and a palette index name the material of a flat face.
const colorPrefix = "color_"

// A builder makes a media.Model, whose first nodes are the pieces.
type builder struct {
	model    *media.Model
	pieces   []member
	settings []setting // for each piece

	colors       color.Palette
	library      *textures.Library
	team, strips int
	materials    map[look]*media.Material
	missing      []string
	warn         func(format string, args ...any)
	lose         func(error)
}

func decode(src *format.Source) (*media.Model, error) {
	roots, err := read(src)
	if err != nil {
		return nil, err
	}
	return build(src, roots).model, nil
}

// newBuilder returns a builder whose model is still empty.
func newBuilder(src *format.Source, roots []*Piece) *builder {
	return &builder{
		model:     new(media.Model),
		pieces:    flatten(nil, roots, media.NoParent),
		colors:    palette.For(src),
		library:   textures.For(src),
		team:      slices.Index(teamOption.Choices, src.Option(teamOption)),
		strips:    src.Int(subdivideOption),
		materials: map[look]*media.Material{},
		warn:      src.Warn,
		lose:      src.Lose,
	}
}

func build(src *format.Source, roots []*Piece) *builder {
	b := newBuilder(src, roots)
	b.addPieces()
	unit := unitOf(src)
	if unit.label != "" {
		b.model.Nodes[0].Properties = map[string]any{"label": unit.label}
	}
	if src.Bool(scriptOption) {
		b.animate(unit.program(src))
	}
	return b
}

func (b *builder) addPieces() {
	for n, piece := range b.pieces {
		in := setting{root: piece.parent == media.NoParent, spring: b.library.Spring, height: toModel(piece.Origin)[geom.Y], warn: b.warn}
		if !in.root {
			in.height += b.settings[piece.parent].height
		}
		b.settings = append(b.settings, in)
		b.model.Add(piece.Name, piece.parent)
		b.model.Nodes[n].Translation = toModel(piece.Origin)
		b.model.Nodes[n].Mesh = b.mesh(piece.Piece, in)
	}
	if len(b.missing) > 0 {
		slices.SortFunc(b.missing, func(x, y string) int { return cmp.Compare(strings.ToLower(x), strings.ToLower(y)) })
		b.warn("these textures were not found, and show as amber (colour %d); add the game's folder with --with: %s",
			missingColor, strings.Join(b.missing, ", "))
	}
}

// mesh gives each look a primitive, in the order in which the game first draws it.
func (b *builder) mesh(piece *Piece, in setting) *media.Mesh {
	drawn, _ := piece.drawn(in)
	if len(drawn) == 0 {
		return nil
	}
	mesh, primitiveOf := new(media.Mesh), map[look]int{}
	for _, i := range drawn {
		face := &piece.Faces[i]
		l, _ := lookOf(face, in.spring)
		if _, begun := primitiveOf[l]; !begun {
			primitiveOf[l] = len(mesh.Primitives)
			mesh.Primitives = append(mesh.Primitives, media.Primitive{Material: b.material(l, face)})
		}
		b.addFace(&mesh.Primitives[primitiveOf[l]], piece, face, l)
	}
	return mesh
}

func (b *builder) addFace(to *media.Primitive, piece *Piece, face *Face, l look) {
	points, uvs := piece.polygon(face)
	if l.texture == "" {
		uvs = nil
	}
	if to.Material.Texture != nil && b.strips > 1 && skewed(points) {
		addGrid(to, points, b.strips)
	} else {
		geom.AddPolygon(to, points, uvs)
	}
}

func (b *builder) material(l look, face *Face) *media.Material {
	if b.materials[l] != nil {
		return b.materials[l]
	}
	m := &media.Material{Name: fmt.Sprint(colorPrefix, l.color), Color: b.colors[l.color]}
	if l.texture != "" {
		var err error
		m = &media.Material{Name: face.textureName()}
		if m.Texture, err = b.library.Find(m.Name, b.team); err != nil {
			b.lose(fmt.Errorf("the texture %s cannot be read: %w", m.Name, err))
		}
		if m.Texture == nil {
			m.Color = b.colors[missingColor]
			b.missing = append(b.missing, m.Name)
		}
	}
	b.materials[l] = m
	return m
}

// skewed reports whether a face is a convex quad that is more than a tenth off a parallelogram.
func skewed(p []media.Vec3) bool {
	if len(p) != 4 {
		return false
	}
	normal := geom.Normal(p)
	for i := range p {
		if geom.Dot(geom.Cross(geom.Sub(p[(i+1)%4], p[i]), geom.Sub(p[(i+3)%4], p[i])), normal) < 0 {
			return false
		}
	}
	off := geom.Length(geom.Sub(geom.Add(p[0], p[2]), geom.Add(p[1], p[3])))
	return 10*off > max(geom.Length(geom.Sub(p[0], p[2])), geom.Length(geom.Sub(p[1], p[3])))
}

// addGrid stretches the texture evenly over a quad, whose corners are its top left, bottom left, bottom right and top right.
func addGrid(to *media.Primitive, p []media.Vec3, strips int) {
	between := func(a, b media.Vec3, t float32) media.Vec3 { // exact at both ends, so that faces still meet
		return geom.Add(geom.Scaled(a, 1-t), geom.Scaled(b, t))
	}
	first, n := uint32(len(to.Positions)), uint32(strips)
	at := func(column, row uint32) uint32 { return first + row*(n+1) + column }
	for row := range n + 1 {
		for column := range n + 1 {
			u, v := float32(column)/float32(n), float32(row)/float32(n)
			top, bottom := between(p[0], p[3], u), between(p[1], p[2], u)
			to.Positions = append(to.Positions, between(top, bottom, v))
			to.UVs = append(to.UVs, [2]float32{u, v})
			if row < n && column < n {
				to.Indices = append(to.Indices, at(column, row), at(column, row+1), at(column+1, row+1))
				to.Indices = append(to.Indices, at(column, row), at(column+1, row+1), at(column+1, row))
			}
		}
	}
	to.Polygons = append(to.Polygons, []uint32{at(0, 0), at(0, n), at(n, n), at(n, 0)})
}
