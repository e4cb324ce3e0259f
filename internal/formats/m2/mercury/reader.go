package mercury

import (
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/m2/utf"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A file holds its chunks by their ids, as they refer to each other.
type file struct {
	pages     int
	slots     map[utf.Slot]bool // the textures that are drawn with
	materials map[uint32][]color.NRGBA
	surfaces  map[uint32][]*pod
	objects   map[uint32]object
	motions   map[uint32]motion
	trees     []*tree
	losses    fault.Losses
}

// An object is a CHAR, which only places its children, or a MODL, which has a surface too.
type object struct {
	matrix             geom.Matrix
	surface, materials uint32
}

type tree struct {
	nodes             []node
	first, last, rate float32 // frames, and frames a second
	loops             bool
}

type node struct {
	parent         int
	pivot          media.Vec3
	object, motion uint32
}

// memoryAByte is what a file can take once it is read: two bytes make a triangle, in a list that grows by copying.
const memoryAByte = 64

// readFile goes on after a damaged chunk. If it finds no tree, it has a loss.
func readFile(src *format.Source) *file {
	f := &file{
		slots: make(map[utf.Slot]bool), materials: make(map[uint32][]color.NRGBA), surfaces: make(map[uint32][]*pod),
		objects: make(map[uint32]object), motions: make(map[uint32]motion),
	}
	r := src.BigEndian()
	r.Magic("tag", "FORM")
	end := 8 + int64(r.U32("size"))
	r.Magic("type", "SDFB")
	if err := fault.Join(r.Err(), src.Limits().CheckMemory("the model", memoryAByte*min(end, src.Size()))); err != nil {
		f.losses.Add(err)
		return f
	}
	for r.Pos()+8 <= end {
		tag, body := readChunk(r)
		if r.Err() != nil {
			f.losses.Add(r.Err())
			break
		}
		f.readBody(src, tag, body)
		f.losses.Add(r.Recover())
	}
	src.EndsAt(max(end, r.Pos()))
	if len(f.trees) == 0 {
		f.losses.Add(fault.Damaged("it has no tree that places its meshes"))
		f.addLooseSurfaces()
	}
	return f
}

func readChunk(r *binio.Reader) (tag string, body *binio.Reader) {
	tag = r.Tag("chunk tag")
	body = r.Section(tag, int64(r.U32("chunk size")))
	r.Align(2)
	return tag, body
}

func (f *file) readBody(src *format.Source, tag string, r *binio.Reader) {
	switch tag {
	case "MHDR":
		r.U32("reserved")
		r.U32("lowest id")
		r.U32("highest id")
		r.U32("trees")
		f.pages = int(r.U32("texture pages"))
		r.U32("pods")
	case "MATA":
		id := r.U32("id")
		f.materials[id] = readMaterials(r)
	case "SURF":
		r.U32("id")
		r.U32("pods")
	case "PODG":
		f.addPod(src, r)
	case "CHAR", "MODL":
		if id, o := readObject(r, tag == "MODL"); r.Err() == nil {
			f.objects[id] = o
		}
	case "ANIM":
		if id, m := readMotion(r); r.Err() == nil {
			f.motions[id] = m
		}
	case "AMD{":
		if t := readTree(r); len(t.nodes) > 0 {
			f.trees = append(f.trees, t)
		}
	default:
		src.Warn("a chunk of the unknown type %q is left out", tag)
	}
}

func (f *file) addPod(src *format.Source, r *binio.Reader) {
	p := readPod(r)
	if r.Err() != nil {
		return
	}
	if len(p.triangles) != p.statedTriangles {
		src.Warn("pod %d counts %d triangles, and its indices make %d", p.id, p.statedTriangles, len(p.triangles))
	}
	f.surfaces[p.surface] = append(f.surfaces[p.surface], p)
	if p.textured() {
		for _, t := range p.triangles {
			f.slots[utf.Slot{Page: p.page, Entry: t.texture}] = true
		}
	}
}

// addLooseSurfaces saves the meshes of a file that was cut before its tree, which comes last.
func (f *file) addLooseSurfaces() {
	var materials uint32
	if len(f.materials) == 1 {
		materials = slices.Collect(maps.Keys(f.materials))[0]
	}
	t := new(tree)
	for _, id := range slices.Sorted(maps.Keys(f.surfaces)) {
		f.objects[id] = object{matrix: geom.Identity, surface: id, materials: materials}
		t.nodes = append(t.nodes, node{parent: media.NoParent, object: id})
	}
	if len(t.nodes) > 0 {
		f.trees = append(f.trees, t)
	}
}

// readNumber reads a float that geometry is made of, and that must stay finite when it is multiplied.
func readNumber(r *binio.Reader, name string) float32 {
	value := r.F32(name)
	if !(math.Abs(float64(value)) < 1e12) {
		r.Check(false, "it is %g", value)
		return 0
	}
	return value
}

func readVector(r *binio.Reader, name string) (v media.Vec3) {
	r.Group(name, func() { v = media.Vec3{readNumber(r, "x"), readNumber(r, "y"), readNumber(r, "z")} })
	return v
}

func readObject(r *binio.Reader, hasSurface bool) (id uint32, o object) {
	const hasMatrix, hasBounds = 1, 8
	id = r.U32("id")
	r.U32("reserved")
	flags := r.U32("flags")
	if flags&hasBounds != 0 {
		r.Skip("bounds", 24)
	}
	o.matrix = geom.Identity
	if flags&hasMatrix != 0 {
		for i, name := range []string{"x axis", "y axis", "z axis", "origin"} {
			o.matrix[i] = readVector(r, name)
			r.F32("w")
		}
	}
	if hasSurface {
		o.surface, o.materials = r.U32("surface id"), r.U32("materials id")
		r.Skip("reserved", min(r.Remaining(), 4))
	}
	return id, o
}

func readTree(r *binio.Reader) *tree {
	t := new(tree)
	for r.Remaining() >= 8 {
		switch tag, body := readChunk(r); tag {
		case "HIER":
			t.readNodes(body)
		case "ANMA":
			t.readTiming(body)
		}
	}
	return t
}

func (t *tree) readNodes(r *binio.Reader) {
	const nodeSize, hasChildren = 20, 0x8000
	count := int64(r.U32("nodes"))
	r.U32("levels")
	r.U32("pods")
	parents := []int{media.NoParent}
	t.nodes = nil
	for i := range r.Fits(count, nodeSize) {
		n := node{parent: parents[len(parents)-1]}
		r.Group(fmt.Sprint("node ", i), func() {
			flags, ends := r.U16("flags"), int(r.U16("levels that end"))
			n.pivot, n.object = readVector(r, "pivot"), r.U32("object id")
			if flags&hasChildren != 0 {
				parents = append(parents, i)
			} else {
				parents = parents[:max(len(parents)-ends, 1)]
			}
		})
		if r.Err() != nil {
			return
		}
		t.nodes = append(t.nodes, n)
	}
}

func (t *tree) readTiming(r *binio.Reader) {
	const loops = 4
	t.loops = r.U32("flags")&loops != 0
	t.first, t.last = readNumber(r, "first frame"), readNumber(r, "last frame")
	t.rate = readNumber(r, "frames a second")
	r.Skip("playing state", 16)
	for i := range t.nodes {
		t.nodes[i].motion = r.U32("motion id")
	}
}
