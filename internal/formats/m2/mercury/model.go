package mercury

import (
	"fmt"
	"image/color"
	"math"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// What a triangle and a key come to on their way to an output.
const triangleBytes, keyBytes = 512, 128

// A builder makes the model of one tree.
type builder struct {
	*file
	src      *format.Source
	tree     *tree
	model    *media.Model
	textures *textures
	looks    map[look]*media.Material
	meshes   map[placement]*media.Mesh
	room     int64 // in bytes, as many nodes may share one surface or motion
	losses   fault.Losses
}

// A placement is a surface with its materials, around the origin of a node.
type placement struct {
	surface, materials uint32
	origin             media.Vec3
}

func build(src *format.Source, f *file, t *tree) (*media.Model, error) {
	b := &builder{
		file: f, src: src, tree: t, model: new(media.Model), room: src.Limits().Playable(src.Size()) / int64(len(f.trees)),
		looks: make(map[look]*media.Material), meshes: make(map[placement]*media.Mesh),
	}
	b.textures = findTextures(src, f, &b.losses)
	clip := media.Clip{Name: "motion", Loop: t.loops}
	plays, most := b.plays(), b.room
	for _, n := range t.nodes {
		index := b.addNode(n)
		if m, moves := f.motions[n.motion]; moves && plays {
			clip.Tracks = append(clip.Tracks, b.tracks(index, m, b.offset(n))...)
		}
		if b.room < 0 {
			return nil, fault.OverLimit("its nodes add up to more than %d bytes of triangles and keys", most)
		}
	}
	if len(clip.Tracks) > 0 {
		b.model.Clips = []media.Clip{clip}
	}
	if src.Option(upOption) == "z" {
		standUp(b.model)
	}
	return b.model, b.losses.Err()
}

func (b *builder) plays() bool {
	const longest = 24 * 60 * 60 // seconds
	t := b.tree
	if !b.moves(t) {
		return false
	}
	if t.rate <= 0 || (t.last-t.first)/t.rate > longest {
		b.losses.Add(fault.Damaged("the motion has the frames %g to %g at %g a second, and is left out", t.first, t.last, t.rate))
		return false
	}
	return true
}

// origin is the point of a node's stored space that becomes its own origin. A moving node turns about its pivot.
func (b *builder) origin(n node) media.Vec3 {
	if _, moves := b.motions[n.motion]; moves {
		return n.pivot
	}
	return media.Vec3{}
}

// offset is what a node's stored translation lacks. That of a motion counts from the parent's pivot.
func (b *builder) offset(n node) media.Vec3 {
	if n.parent == media.NoParent {
		return media.Vec3{}
	}
	parent := b.tree.nodes[n.parent]
	if _, moves := b.motions[n.motion]; moves {
		return geom.Sub(parent.pivot, b.origin(parent))
	}
	return geom.Sub(media.Vec3{}, b.origin(parent))
}

// addNode rests a moving node at the first frame, since its matrix is no pose at all.
func (b *builder) addNode(n node) int {
	index := b.model.Add(fmt.Sprint("node", len(b.model.Nodes)), n.parent)
	made := &b.model.Nodes[index]
	made.Properties = map[string]any{"id": int(n.object)}
	o, known := b.objects[n.object]
	if !known {
		b.losses.Add(fault.Damaged("node %d is object %d, which is missing", index, n.object))
		o.matrix = geom.Identity
	}
	m, moves := b.motions[n.motion]
	if !moves && n.motion != 0 {
		b.losses.Add(fault.Damaged("node %d has motion %d, which is missing", index, n.motion))
	}
	if moves {
		made.Translation, made.Rotation = m.translationAt(b.tree.first), m.rotationAt(b.tree.first)
	} else if translation, rotation, scale, ok := o.matrix.Decompose(); ok {
		made.Translation, made.Rotation, made.Scale = translation, rotation, scale
	} else {
		made.Translation = o.matrix[3]
		b.losses.Add(fault.Unsupported("the matrix of node %d shears, so only its translation is kept", index))
	}
	made.Translation = geom.Add(made.Translation, b.offset(n))
	if o.surface != 0 {
		made.Mesh = b.mesh(placement{o.surface, o.materials, b.origin(n)})
	}
	return index
}

func (b *builder) tracks(index int, m motion, offset media.Vec3) (list []media.Track) {
	if m.translation.frames != nil {
		frames, times := b.tree.keys(m.translation)
		track := media.Track{Node: index, Times: times}
		for _, frame := range frames {
			track.Translations = append(track.Translations, geom.Add(m.translationAt(frame), offset))
		}
		list = append(list, track)
		b.room -= keyBytes * int64(len(frames)+len(m.translation.frames))
	}
	if m.rotation.frames != nil {
		frames, times := b.tree.keys(m.rotation)
		track := media.Track{Node: index, Times: times}
		for _, frame := range frames {
			track.Rotations = append(track.Rotations, m.rotationAt(frame))
		}
		list = append(list, track)
		b.room -= keyBytes * int64(len(frames)+len(m.rotation.frames))
	}
	return list
}

// mesh returns nil for a surface without triangles.
func (b *builder) mesh(at placement) *media.Mesh {
	pods := b.surfaces[at.surface]
	if len(pods) == 0 {
		b.losses.Add(fault.Damaged("surface %d has no pods", at.surface))
	}
	for _, p := range pods {
		b.room -= triangleBytes * int64(len(p.triangles)+1)
	}
	if mesh, made := b.meshes[at]; made {
		return mesh
	}
	mesh := new(media.Mesh)
	for _, p := range pods {
		mesh.Primitives = append(mesh.Primitives, b.primitives(p, at)...)
	}
	if len(mesh.Primitives) == 0 {
		mesh = nil
	}
	b.meshes[at] = mesh
	return mesh
}

// primitives gives one for each texture of a pod.
func (b *builder) primitives(p *pod, at placement) (list []media.Primitive) {
	type point struct {
		primitive, vertex int
		uv                [2]float32
	}
	byMaterial, indices := make(map[*media.Material]int), make(map[point]uint32)
	if p.reflects() {
		b.src.Warn("a texture that is reflected is fixed as it shows from the front")
	}
	for _, t := range p.triangles {
		m := b.material(at.materials, p, t.texture)
		n, started := byMaterial[m]
		if !started {
			n, byMaterial[m] = len(list), len(list)
			list = append(list, media.Primitive{Material: m})
		}
		to := &list[n]
		for _, c := range t.corners {
			key := point{n, c.vertex, p.uvOf(c)}
			index, known := indices[key]
			if !known {
				index, indices[key] = uint32(len(to.Positions)), uint32(len(to.Positions))
				p.addVertex(to, c, at.origin)
			}
			to.Indices = append(to.Indices, index)
		}
	}
	return list
}

// addVertex keeps the UVs even where the textures are missing, so that an editor can add them.
func (p *pod) addVertex(to *media.Primitive, c corner, origin media.Vec3) {
	v := p.vertices[c.vertex]
	to.Positions = append(to.Positions, geom.Sub(v.position, origin))
	if p.textured() {
		to.UVs = append(to.UVs, p.uvOf(c))
	}
	if p.prelit() {
		to.Colors = append(to.Colors, color.NRGBA{level(v.normal[0]), level(v.normal[1]), level(v.normal[2]), 0xFF})
	}
}

func (p *pod) uvOf(c corner) [2]float32 {
	switch normal := p.vertices[c.vertex].normal; {
	case p.reflects():
		return [2]float32{fraction((1 + normal[0]) / 2), fraction((1 - normal[1]) / 2)}
	case p.textured():
		return p.uvs[c.uv]
	}
	return [2]float32{}
}

// standUp turns the roots, and their tracks, so that what was Z is Y.
func standUp(model *media.Model) {
	turn := geom.Turn(geom.X, -math.Pi/2)
	for i := range model.Nodes {
		if n := &model.Nodes[i]; n.Parent == media.NoParent {
			n.Translation, n.Rotation = geom.Rotate(turn, n.Translation), geom.Product(turn, n.Rotation)
		}
	}
	for _, clip := range model.Clips {
		for _, track := range clip.Tracks {
			if model.Nodes[track.Node].Parent != media.NoParent {
				continue
			}
			for i, v := range track.Translations {
				track.Translations[i] = geom.Rotate(turn, v)
			}
			for i, q := range track.Rotations {
				track.Rotations[i] = geom.Product(turn, q)
			}
		}
	}
}
