package importer

import (
	"path"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/interchange/texture"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

func isModel(src *format.Source) bool {
	return src.Has(0, gltf.Magic) || src.HasEnding(".glb", ".gltf", ".obj")
}

// Model reads a GLB, a glTF or an OBJ file, with the files that it names.
func Model(src *format.Source) (*media.Model, error) { return importModel(src, map[string]bool{}) }

// Linked returns the paths of the files that a .gltf or an OBJ file is read with, and none for any other file.
func Linked(n *tree.Node) map[string]bool {
	paths := map[string]bool{}
	if src := n.Source(); src.HasEnding(".gltf", ".obj") {
		importModel(src, paths) // encoding meets any error again
	}
	return paths
}

func importModel(src *format.Source, paths map[string]bool) (*media.Model, error) {
	if src.HasEnding(".obj") && !src.Has(0, gltf.Magic) {
		return importOBJ(src, paths)
	}
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	open := func(name string) ([]byte, error) {
		file := linked(src, name, paths)
		if file == nil {
			return nil, fault.Damaged("its file %.200q is not beside it; put it there, or export a GLB, which holds everything", name)
		}
		return file.Bytes()
	}
	return gltf.Read(data, src.Limits(), gltf.Files{Open: open, Picture: texture.Read, Warn: src.Warn})
}

func importOBJ(src *format.Source, paths map[string]bool) (*media.Model, error) {
	content, err := importText(src)
	if err != nil {
		return nil, err
	}
	textures := map[string]*media.Texture{}
	return obj.Read(content.Content, obj.Files{
		Warn: src.Warn,
		Text: func(name string) (string, bool, error) {
			file := linked(src, name, paths)
			if file == nil {
				return "", false, nil
			}
			text, err := importText(file)
			if err != nil {
				return "", true, err
			}
			return text.Content, true, nil
		},
		Picture: func(name string) (_ *media.Texture, found bool, err error) {
			file := linked(src, name, paths)
			if file != nil && textures[name] == nil {
				textures[name], err = importTexture(file)
			}
			return textures[name], file != nil, err
		},
	})
}

func importTexture(file *format.Source) (*media.Texture, error) {
	data, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	img, err := texture.Read(file.Name(), data, budgetOf(file))
	return &media.Texture{Name: file.Stem(), Image: img, Wrap: [2]media.Wrap{media.Repeat, media.Repeat}}, err
}

// linked finds a file that a model names, or returns nil. Editors write paths of the machine that they ran on, so ever
// shorter ends of the path are tried, and only among the places that the user gave. It adds what it finds to paths.
func linked(model *format.Source, name string, paths map[string]bool) *format.Source {
	for rest := path.Clean(name); rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		if place := model.Find(rest); place != nil {
			paths[place.Path()] = true
			return place.Source()
		}
	}
	return nil
}
