package gltf

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// A surface is a material, and how it wants a mesh's UVs.
type surface struct {
	*media.Material
	uvSet     int
	transform *uvTransform
}

func (r *reader) material(from *inputMaterial) (s surface, err error) {
	s.Material = &media.Material{Name: from.Name, DoubleSided: from.DoubleSided}
	s.Alpha = media.AlphaMode(max(slices.Index(alphaModes[:], from.AlphaMode), 0))
	factor, use := from.paint()
	if use == nil || factor != white {
		s.Color = fromLinear(factor)
	}
	if use == nil {
		return s, nil
	}
	s.uvSet, s.transform = use.TexCoord, use.Extensions.Transform
	if s.transform != nil {
		s.uvSet = orElse(s.transform.TexCoord, s.uvSet)
	}
	s.Texture, err = shared(r.textures, r.Textures, use.Index, "texture", r.texture)
	return s, err
}

var white = [4]float32{1, 1, 1, 1}

// paint returns the colour and the texture that a material shows. One that only glows shows its glow.
func (m *inputMaterial) paint() ([4]float32, *textureUse) {
	factor, use := orElse(m.Surface.BaseColorFactor, white), m.Surface.BaseColorTexture
	if glossy := m.Extensions.Glossy; glossy != nil && use == nil {
		factor, use = orElse(glossy.DiffuseFactor, factor), glossy.DiffuseTexture
	}
	if black := ([3]float32{}); [3]float32(factor[:]) == black && m.EmissiveFactor != black {
		copy(factor[:], m.EmissiveFactor[:])
		use = m.EmissiveTexture
	}
	return factor, use
}

func (r *reader) texture(from *struct{ Sampler, Source *int }) (*media.Texture, error) {
	if from.Source == nil {
		return nil, fault.Unsupported("it has no PNG or JPEG picture")
	}
	img, err := shared(r.images, r.Images, *from.Source, "image", r.image)
	if err != nil {
		return nil, err
	}
	t := &media.Texture{Name: r.Images[*from.Source].name(), Image: img, Wrap: [2]media.Wrap{media.Repeat, media.Repeat}}
	if from.Sampler == nil {
		return t, nil
	}
	sampler, err := item(r.Samplers, *from.Sampler, "sampler")
	if err != nil {
		return nil, err
	}
	for axis, given := range [2]int{sampler.WrapS, sampler.WrapT} {
		if wrap := slices.Index(wraps[:], given); wrap >= 0 {
			t.Wrap[axis] = media.Wrap(wrap)
		}
	}
	return t, nil
}

func (i *inputImage) isFile() bool { return i.BufferView == nil && !strings.HasPrefix(i.URI, "data:") }

func (i *inputImage) name() string {
	if i.isFile() {
		file := path.Base(pathOf(i.URI))
		return cmp.Or(i.Name, strings.TrimSuffix(file, path.Ext(file)))
	}
	return i.Name
}

func (r *reader) image(from *inputImage) (img image.Image, err error) {
	if from.isFile() && r.pictures[pathOf(from.URI)] != nil {
		return r.pictures[pathOf(from.URI)], nil
	}
	var data []byte
	if from.BufferView != nil {
		data, _, err = r.view(*from.BufferView)
	} else {
		data, err = r.content(from.URI)
	}
	if err != nil {
		return nil, err
	}
	budget := r.pixels
	if from.isFile() { // it pays for its own pixels
		budget = r.limits.PixelBudget(int64(len(data)) + freeBytes)
	}
	if img, err = r.Picture(from.URI, data, budget); err != nil {
		return nil, fmt.Errorf("%q: %w", from.name(), err)
	}
	if from.isFile() {
		r.pictures[pathOf(from.URI)] = img
	}
	return img, nil
}

// apply scales, turns and moves UVs. The transform may be nil.
func (t *uvTransform) apply(uvs table) {
	if t == nil {
		return
	}
	scale := orElse(t.Scale, [2]float64{1, 1})
	sin, cos := math.Sincos(t.Rotation)
	for uv := range slices.Chunk(uvs.numbers, 2) {
		u, v := uv[0]*scale[0], uv[1]*scale[1]
		uv[0], uv[1] = t.Offset[0]+cos*u+sin*v, t.Offset[1]-sin*u+cos*v
	}
}
