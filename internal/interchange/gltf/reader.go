package gltf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// Magic starts a GLB file.
const Magic = "glTF"

// What the smallest file may hold: so many numbers, and the pixels that so many bytes allow.
const freeNumbers, freeBytes = 1 << 20, 64 << 10

// Files is what Read needs from around a file.
type Files struct {
	// Open gives a file that the model names by a slash-separated path.
	Open func(path string) ([]byte, error)
	// Picture decodes an image, which has a name only if it is a file of its own.
	Picture func(name string, data []byte, budget *fault.PixelBudget) (image.Image, error)
	Warn    func(format string, args ...any)
}

type reader struct {
	input
	Files
	limits fault.Limits
	binary []byte // a GLB's own buffer
	// numbers is how many may still be read. Many accessors could otherwise share one large view without end.
	numbers  int64
	pixels   *fault.PixelBudget
	files    map[string][]byte      // that it names, by path
	pictures map[string]image.Image // those of the files that are decoded

	model media.Model
	// What each of the file's indices has become. A node becomes its index in the model.
	nodes     map[int]int
	buffers   map[int][]byte
	positions map[int][]media.Vec3
	meshes    map[int]*media.Mesh
	skins     map[int]*media.Skin
	materials map[int]surface
	textures  map[int]*media.Texture
	images    map[int]image.Image
}

// Read reads the default scene of a GLB or a .gltf file.
//
// It keeps all that a media.Model can hold, so not normals or lights. A material without a texture always has a colour.
func Read(data []byte, limits fault.Limits, files Files) (*media.Model, error) {
	r := &reader{
		Files:     files,
		limits:    limits,
		numbers:   freeNumbers,
		pixels:    limits.PixelBudget(int64(len(data)) + freeBytes),
		files:     map[string][]byte{},
		pictures:  map[string]image.Image{},
		nodes:     map[int]int{},
		buffers:   map[int][]byte{},
		positions: map[int][]media.Vec3{},
		meshes:    map[int]*media.Mesh{},
		skins:     map[int]*media.Skin{},
		materials: map[int]surface{},
		textures:  map[int]*media.Texture{},
		images:    map[int]image.Image{},
	}
	r.earn(data)
	if err := r.parse(data); err != nil {
		return nil, err
	}
	for _, step := range []func() error{r.checkExtensions, r.tree, r.bindSkins, r.clips} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &r.model, nil
}

func (r *reader) parse(data []byte) (err error) {
	if bytes.HasPrefix(data, []byte(Magic)) {
		if data, r.binary, err = chunks(data); err != nil {
			return err
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	err = json.Unmarshal(data, &r.input)
	switch version := r.Asset.Version; {
	case version != "" && !strings.HasPrefix(version, "2."):
		return fault.Unsupported("it is glTF %.10q; export it as glTF 2.0", version)
	case err != nil:
		return fault.InJSON(string(data), err)
	case version == "":
		return fault.Damaged("it is no glTF file, as it gives no version")
	}
	return nil
}

func chunks(data []byte) (text, binary []byte, err error) {
	file := binio.FromBytes(data, binio.LittleEndian)
	file.Magic("magic", Magic)
	version, length := file.U32("version"), int64(file.U32("length"))
	if file.Err() == nil && version != 2 {
		return nil, nil, fault.Unsupported("it is a GLB of version %d; export it as glTF 2.0", version)
	}
	file.Check(length == file.Size(), "it is %d, and the file has %d bytes", length, file.Size())
	for file.Remaining() > 0 {
		size, kind := int64(file.U32("chunk size")), string(file.Bytes("chunk type", 4))
		content := file.Bytes("chunk", size)
		if kind == "JSON" && text == nil {
			text = content
		} else if kind == "BIN\x00" && binary == nil {
			binary = content
		}
	}
	return text, binary, file.Err()
}

// unread holds the extensions that exporters offer, by the names under which users know them.
var unread = map[string]string{
	"KHR_draco_mesh_compression": "Draco compression",
	"EXT_meshopt_compression":    "meshopt compression",
	"KHR_texture_basisu":         "Basis Universal textures",
	"EXT_texture_webp":           "WebP textures",
}

// harmless are the extensions that are read, or that only say how light falls.
var harmless = []string{"KHR_texture_transform", "KHR_mesh_quantization", "KHR_node_visibility", "KHR_lights_punctual"}

func (r *reader) checkExtensions() error {
	for _, name := range r.ExtensionsRequired {
		if title := unread[name]; title != "" {
			return fault.Unsupported("it needs %s (%s), which Trowel does not read; export it without", title, name)
		}
		if !slices.Contains(harmless, name) && !strings.HasPrefix(name, "KHR_materials_") {
			return fault.Unsupported("it needs the extension %.60q, which Trowel does not read; export it without", name)
		}
	}
	return nil
}

// item follows one of the file's indices.
func item[T any](list []T, index int, what string) (*T, error) {
	if index < 0 || index >= len(list) {
		return nil, fault.Damaged("there is no %s %d, as the file has %d", what, index, len(list))
	}
	return &list[index], nil
}

// shared makes what an index of the file stands for, once.
func shared[T, V any](made map[int]V, list []T, index int, what string, build func(*T) (V, error)) (value V, err error) {
	if value, met := made[index]; met {
		return value, nil
	}
	from, err := item(list, index, what)
	if err != nil {
		return value, err
	}
	if value, err = build(from); err != nil {
		return value, fmt.Errorf("%s %d: %w", what, index, err)
	}
	made[index] = value
	return value, nil
}

func orElse[T any](given *T, usual T) T {
	if given == nil {
		return usual
	}
	return *given
}

func (r *reader) tree() error {
	if len(r.Scenes) == 0 {
		r.Scenes = []scene{{r.orphans()}}
	}
	scene, err := item(r.Scenes, r.Scene, "scene")
	if err != nil {
		return err
	}
	if len(r.Scenes) > 1 {
		r.Warn("of its %d scenes, only the default one is read", len(r.Scenes))
	}
	return r.branch(scene.Nodes, media.NoParent, 0)
}

// orphans returns the nodes that have no parent.
func (r *reader) orphans() (roots []int) {
	isChild := map[int]bool{}
	for _, n := range r.Nodes {
		for _, child := range n.Children {
			isChild[child] = true
		}
	}
	for index := range r.Nodes {
		if !isChild[index] {
			roots = append(roots, index)
		}
	}
	return roots
}

func (r *reader) branch(nodes []int, parent, depth int) error {
	if deepest := 8 * r.limits.FolderDepth; depth > deepest {
		return fault.OverLimit("nodes are nested more than %d deep", deepest)
	}
	for _, index := range nodes {
		from, err := item(r.Nodes, index, "node")
		if err != nil {
			return err
		}
		if _, met := r.nodes[index]; met {
			return fault.Damaged("node %q has two parents, or is its own ancestor", from.Name)
		}
		if from.Extensions.Light != nil && from.Mesh == nil && len(from.Children) == 0 {
			continue
		}
		added := r.model.Add(from.Name, parent)
		r.nodes[index] = added
		if err := r.node(from, &r.model.Nodes[added]); err != nil {
			return fmt.Errorf("node %q: %w", from.Name, err)
		}
		if err := r.branch(from.Children, added, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) node(from *inputNode, to *media.Node) error {
	to.Translation, to.Scale = orElse(from.Translation, to.Translation), orElse(from.Scale, to.Scale)
	to.Rotation = geom.Unit(orElse(from.Rotation, to.Rotation))
	if from.Matrix != nil {
		var ok bool
		if to.Translation, to.Rotation, to.Scale, ok = affine(*from.Matrix).Decompose(); !ok {
			return fault.Unsupported("its matrix shears it; apply its transform before you export")
		}
	}
	readExtras(from, to)
	if from.Camera != nil {
		camera, err := item(r.Cameras, *from.Camera, "camera")
		if err != nil {
			return err
		}
		if lens := camera.Perspective; lens != nil {
			to.Camera = &media.Camera{FieldOfView: lens.Yfov, Aspect: lens.AspectRatio, Near: lens.Znear, Far: lens.Zfar}
		} else {
			r.Warn("the camera %q has no perspective, and is read as an empty node", from.Name)
		}
	}
	if from.Mesh == nil {
		return nil
	}
	return r.attach(from, to)
}

func affine(m [16]float32) *geom.Matrix {
	return &geom.Matrix{media.Vec3(m[0:]), media.Vec3(m[4:]), media.Vec3(m[8:]), media.Vec3(m[12:])}
}

// readExtras undoes what Write puts there. Blender 3 turns true into 1.
func readExtras(from *inputNode, to *media.Node) {
	extras, _ := from.Extras.(object)
	to.Layer, _ = extras["layer"].(string)
	to.Hidden = isTrue(extras["hidden"]) || !orElse(from.Extensions.Visibility.Visible, true)
	maps.DeleteFunc(extras, func(key string, _ any) bool { return key == "hidden" || key == "layer" && to.Layer != "" })
	if len(extras) > 0 {
		to.Properties = extras
	}
}

func isTrue(value any) bool { return value == true || value == 1.0 }

func (r *reader) attach(from *inputNode, to *media.Node) (err error) {
	if from.Extensions.Instances != nil {
		return fault.Unsupported("it has GPU instances (EXT_mesh_gpu_instancing), which Trowel does not read; export it without")
	}
	if to.Mesh, err = shared(r.meshes, r.Meshes, *from.Mesh, "mesh", r.mesh); err != nil {
		return err
	}
	weights := from.Weights
	if weights == nil {
		weights = r.Meshes[*from.Mesh].Weights
	}
	if slices.ContainsFunc(weights, func(weight float32) bool { return weight != 0 }) {
		return fault.Unsupported("shape keys (morph targets) bend it, which Trowel does not read; apply them before you export")
	}
	return nil
}
