// Package gltf reads models from glTF 2.0, and writes them as its binary form, GLB.
package gltf

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image/color"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

type writer struct {
	document
	views     map[use]int
	meshes    map[*media.Mesh]int
	skins     map[*media.Skin]int
	materials map[*media.Material]int
	textures  map[*media.Texture]int
	samplers  map[[2]media.Wrap]int
	timelines map[timeline]int
}

// A timeline identifies a slice of times, which tracks often share.
type timeline struct {
	first *time.Duration
	count int
}

// Write writes a GLB file with its textures inside.
//
// A node's layer, its being hidden and its properties go into its "extras", and so does a clip's "loop".
func Write(out io.Writer, model *media.Model) error {
	w := &writer{
		document:  document{Asset: object{"version": "2.0", "generator": "Trowel"}, Scenes: make([]scene, 1)},
		views:     map[use]int{},
		meshes:    map[*media.Mesh]int{},
		skins:     map[*media.Skin]int{},
		materials: map[*media.Material]int{},
		textures:  map[*media.Texture]int{},
		timelines: map[timeline]int{},
		samplers:  map[[2]media.Wrap]int{},
	}
	for i := range model.Nodes {
		w.node(&model.Nodes[i])
	}
	w.freeCameras()
	for i := range model.Clips {
		w.clip(&model.Clips[i])
	}
	if w.Animations != nil {
		w.Animations = slices.Insert(w.Animations, 0, w.rest())
	}
	return w.finish(out)
}

// freeCameras moves the mesh of a camera's node to a child. Blender makes two objects of such a node, and renames the camera.
func (w *writer) freeCameras() {
	for i, n := range w.Nodes {
		if n.Camera != nil && n.Mesh != nil {
			child := push(&w.Nodes, node{Name: n.Name + geom.HolderSuffix, Mesh: n.Mesh, Skin: n.Skin})
			w.Nodes[i].Mesh, w.Nodes[i].Skin = nil, nil
			w.Nodes[i].Children = append(n.Children, child)
		}
	}
}

// rest returns a clip to come first, as programs open a model in its first clip. Its channel has no node, which glTF
// allows: Blender would put back, on export, whatever such a clip has a key for.
func (w *writer) rest() animation {
	var c channel
	c.Target.Path = "scale"
	keys := sampler{Input: w.times([]time.Duration{0}), Output: w.values(floats([]media.Vec3{{1, 1, 1}}))}
	return animation{Name: "rest", Channels: []channel{c}, Samplers: []sampler{keys}}
}

func (w *writer) finish(out io.Writer) error {
	size := 0
	for i := range w.BufferViews {
		view := &w.BufferViews[i]
		view.ByteOffset, view.ByteLength = size, len(view.data)
		size += binio.RoundUp(len(view.data), 4)
	}
	if size > 0 {
		w.Buffers = []object{{"byteLength": size}}
	}
	text, err := json.Marshal(&w.document)
	if err != nil {
		return err
	}
	const headerSize, chunkHeaderSize = 12, 8
	text = pad(text, ' ')
	total := headerSize + chunkHeaderSize + len(text)
	pieces := [][]byte{chunkHeader("JSON", len(text)), text}
	if size > 0 {
		total += chunkHeaderSize + size
		pieces = append(pieces, chunkHeader("BIN\x00", size))
	}
	for _, view := range w.BufferViews {
		pieces = append(pieces, pad(view.data, 0))
	}
	header := binary.LittleEndian.AppendUint32([]byte("glTF\x02\x00\x00\x00"), uint32(total))
	for _, piece := range slices.Insert(pieces, 0, header) {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func chunkHeader(tag string, size int) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(size)), tag...)
}

func (w *writer) uses(extension string) {
	if !slices.Contains(w.ExtensionsUsed, extension) {
		w.ExtensionsUsed = append(w.ExtensionsUsed, extension)
	}
}

func unless[T comparable](value, usual T) *T {
	if value == usual {
		return nil
	}
	return &value
}

func (w *writer) node(from *media.Node) {
	n := node{Name: from.Name, Extras: object{},
		Translation: unless(from.Translation, media.Vec3{}),
		Rotation:    unless(from.Rotation, media.Quat{3: 1}),
		Scale:       unless(from.Scale, media.Vec3{1, 1, 1}),
	}
	maps.Copy(n.Extras, from.Properties)
	if from.Layer != "" {
		n.Extras["layer"] = from.Layer
	}
	if from.Hidden {
		w.uses("KHR_node_visibility")
		n.Extras["hidden"], n.Extensions = true, object{"KHR_node_visibility": object{"visible": false}}
	}
	if from.Mesh != nil {
		n.Mesh = unless(once(w.meshes, from.Mesh, func() int { return w.mesh(from) }), -1)
	}
	if from.Skin != nil && n.Mesh != nil {
		n.Skin = new(once(w.skins, from.Skin, func() int { return w.skin(from.Skin) }))
	}
	if c := from.Camera; c != nil {
		lens := object{"yfov": c.FieldOfView, "aspectRatio": c.Aspect, "znear": c.Near, "zfar": c.Far}
		maps.DeleteFunc(lens, func(_ string, value any) bool { return value == float32(0) })
		n.Camera = new(push(&w.Cameras, object{"name": from.Name, "type": "perspective", "perspective": lens}))
	}
	if index := push(&w.Nodes, n); from.Parent == media.NoParent {
		push(&w.Scenes[0].Nodes, index)
	} else {
		push(&w.Nodes[from.Parent].Children, index)
	}
}

// mesh returns -1 for a mesh with nothing in it, which glTF does not allow.
func (w *writer) mesh(of *media.Node) int {
	m := mesh{Name: of.Name}
	for i := range of.Mesh.Primitives {
		if p := &of.Mesh.Primitives[i]; len(p.Indices) > 0 {
			m.Primitives = append(m.Primitives, w.primitive(p))
		}
	}
	if m.Primitives == nil {
		return -1
	}
	return push(&w.Meshes, m)
}

func (w *writer) primitive(from *media.Primitive) primitive {
	count := len(from.Positions)
	p := primitive{Mode: modes[from.Shape], Indices: w.indices(from.Indices, count)}
	p.Material = once(w.materials, from.Material, func() int { return w.material(from.Material) })
	p.Attributes.Position = *w.attribute(bounded(from.Positions))
	if from.UVs != nil {
		p.Attributes.UV = w.attribute(floats(from.UVs))
	}
	if from.Colors != nil {
		p.Attributes.Color = w.attribute(quads(count, true, func(i int) (wide [4]uint16) {
			for channel, v := range linear(from.Colors[i]) {
				wide[channel] = uint16(v*math.MaxUint16 + 0.5)
			}
			return wide
		}))
	}
	if from.Joints != nil {
		p.Attributes.Joints = w.attribute(quads(count, false, func(i int) [4]uint16 { return [4]uint16{from.Joints[i]} }))
		p.Attributes.Weights = w.attribute(floats(slices.Repeat([][4]float32{{1}}, count)))
	}
	return p
}

// linear undoes the sRGB curve, as glTF asks of every colour outside a texture.
func linear(c color.NRGBA) (channels [4]float32) {
	for i, v := range [3]uint8{c.R, c.G, c.B} {
		if level := float64(v) / 255; level <= 0.04045 {
			channels[i] = float32(level / 12.92)
		} else {
			channels[i] = float32(math.Pow((level+0.055)/1.055, 2.4))
		}
	}
	channels[3] = float32(c.A) / 255
	return channels
}

func (w *writer) material(from *media.Material) int {
	w.uses("KHR_materials_unlit")
	if from == nil {
		return push(&w.Materials, material{})
	}
	m := material{Name: from.Name, AlphaMode: alphaModes[from.Alpha], DoubleSided: from.DoubleSided}
	if from.Color != nil {
		m.Surface.Color = new(linear(color.NRGBAModel.Convert(from.Color).(color.NRGBA)))
	}
	if from.Texture != nil {
		m.Surface.Texture = &reference{once(w.textures, from.Texture, func() int { return w.texture(from.Texture) })}
	}
	return push(&w.Materials, m)
}

func (w *writer) texture(from *media.Texture) int {
	sampler := once(w.samplers, from.Wrap, func() int {
		across, down := wraps[from.Wrap[0]], wraps[from.Wrap[1]]
		return push(&w.Samplers, object{"magFilter": nearest, "minFilter": nearest, "wrapS": across, "wrapT": down})
	})
	var file bytes.Buffer
	png.Write(&file, from.Image) // it fails only if its writer does
	view := push(&w.BufferViews, bufferView{data: file.Bytes()})
	return push(&w.Textures, texture{Sampler: sampler, Source: push(&w.Images, picture{from.Name, "image/png", view})})
}

func (w *writer) skin(from *media.Skin) int {
	matrices := make([][16]float32, len(from.Origins))
	for i, origin := range from.Origins {
		bound := geom.Identity
		bound[3] = origin
		if from.Axes != nil {
			copy(bound[:], from.Axes[i][:])
		}
		for column, v := range bound.Inverse() {
			copy(matrices[i][4*column:], v[:])
		}
		matrices[i][15] = 1
	}
	return push(&w.Skins, skin{from.Joints, w.values(floats(matrices))})
}

func (w *writer) values(a accessor, data []byte) int {
	return w.store(use{matrices: a.Type == "MAT4"}, a, data)
}

func (w *writer) clip(from *media.Clip) {
	a := animation{Name: from.Name}
	if from.Loop {
		a.Extras = object{"loop": true}
	}
	for _, track := range from.Tracks {
		if len(track.Times) == 0 {
			continue
		}
		var c channel
		s := sampler{Input: once(w.timelines, timeline{&track.Times[0], len(track.Times)}, func() int { return w.times(track.Times) })}
		switch {
		case track.Translations != nil:
			c.Target.Path, s.Output = "translation", w.values(floats(track.Translations))
		case track.Rotations != nil:
			c.Target.Path, s.Output = "rotation", w.values(floats(track.Rotations))
		default:
			c.Target.Path, s.Output = "scale", w.values(floats(track.Scales))
		}
		if track.Step {
			s.Interpolation = "STEP"
		}
		c.Target.Node, c.Sampler = &track.Node, push(&a.Samplers, s)
		push(&a.Channels, c)
	}
	if a.Channels != nil {
		push(&w.Animations, a)
	}
}

func (w *writer) times(times []time.Duration) int {
	seconds := make([][1]float32, len(times))
	for i, t := range times {
		seconds[i][0] = float32(t.Seconds())
		if i > 0 { // times that differ may round alike
			seconds[i][0] = max(seconds[i][0], math.Nextafter32(seconds[i-1][0], math.MaxFloat32))
		}
	}
	a, data := floats(seconds)
	a.Min, a.Max = seconds[0][:], seconds[len(seconds)-1][:]
	return w.values(a, data)
}
