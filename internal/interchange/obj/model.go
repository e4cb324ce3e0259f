package obj

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// Files gives the files that an OBJ names, by slash-separated paths. For one that is not there, each function reports false.
type Files struct {
	Text    func(path string) (text string, found bool, err error)
	Picture func(path string) (picture *media.Texture, found bool, err error)
	Warn    func(format string, args ...any)
}

type modelReader struct {
	Files
	described map[string]Material
	materials map[string]*media.Material
}

// Read makes a flat model, with a node for each object and its polygons as they were authored.
//
// A material of which only a name is known has neither a colour nor a texture. If its picture is missing, it has the picture's name.
func Read(text string, files Files) (*media.Model, error) {
	file, err := Parse(text)
	if err != nil {
		return nil, err
	}
	r := &modelReader{files, map[string]Material{}, map[string]*media.Material{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(file.Libraries))) {
		if err := r.library(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	model := &media.Model{Flat: true}
	for _, object := range file.Objects {
		mesh, err := r.mesh(object.Faces)
		if err != nil {
			return nil, err
		}
		model.Nodes[model.Add(object.Name, media.NoParent)].Mesh = mesh
	}
	if model.Nodes == nil {
		return nil, fault.Damaged("it has no faces")
	}
	return model, nil
}

func (r *modelReader) library(name string) error {
	text, found, err := r.Text(slashed(name))
	if !found {
		r.Warn("%s was not found, so materials go by their names alone", name)
	}
	if err != nil {
		return err
	}
	return ParseLibrary(text, r.described)
}

func (r *modelReader) mesh(faces []Face) (*media.Mesh, error) {
	type kind struct {
		material string
		shape    media.Shape
		mapped   bool
		colored  bool
	}
	mesh, primitiveOf := new(media.Mesh), map[kind]int{}
	for _, f := range faces {
		k := kind{f.Material, f.Shape, f.UVs != nil, f.Colors != nil}
		if _, begun := primitiveOf[k]; !begun {
			material, err := r.material(f.Material)
			if err != nil {
				return nil, err
			}
			if material != nil && material.Texture != nil && !k.mapped {
				material = &media.Material{Name: material.Texture.Name}
			}
			primitiveOf[k] = len(mesh.Primitives)
			mesh.Primitives = append(mesh.Primitives, media.Primitive{Shape: f.Shape, Material: material})
		}
		to := &mesh.Primitives[primitiveOf[k]]
		geom.AddPolygon(to, f.Points, r.described[f.Material].Mapping.apply(f.UVs))
		to.Colors = append(to.Colors, f.Colors...)
	}
	return mesh, nil
}

func (r *modelReader) material(name string) (*media.Material, error) {
	if m := r.materials[name]; m != nil || name == "" {
		return m, nil
	}
	described := r.described[name]
	m := &media.Material{Name: name, Color: described.Color}
	if file := described.Texture; file != "" { // editors ignore the colour beside a picture
		picture, found, err := r.Picture(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if found && described.Clamped {
			picture = &media.Texture{Name: picture.Name, Image: picture.Image, Wrap: [2]media.Wrap{media.Clamp, media.Clamp}}
		}
		m.Color, m.Texture = nil, picture
		if !found {
			m.Name = strings.TrimSuffix(path.Base(file), path.Ext(file))
			r.Warn("%s was not found, so its texture goes by its name alone", file)
		}
	}
	r.materials[name] = m
	return m, nil
}
