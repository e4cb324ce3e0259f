package gltf

import "github.com/trowel/trowel/media"

// document is the part of glTF 2.0 that Trowel writes.
type document struct {
	Asset          object       `json:"asset"`
	ExtensionsUsed []string     `json:"extensionsUsed,omitempty"`
	Scene          int          `json:"scene"`
	Scenes         []scene      `json:"scenes"`
	Nodes          []node       `json:"nodes,omitempty"`
	Meshes         []mesh       `json:"meshes,omitempty"`
	Skins          []skin       `json:"skins,omitempty"`
	Cameras        []object     `json:"cameras,omitempty"`
	Animations     []animation  `json:"animations,omitempty"`
	Materials      []material   `json:"materials,omitempty"`
	Textures       []texture    `json:"textures,omitempty"`
	Samplers       []object     `json:"samplers,omitempty"`
	Images         []picture    `json:"images,omitempty"`
	Accessors      []accessor   `json:"accessors,omitempty"`
	BufferViews    []bufferView `json:"bufferViews,omitempty"`
	Buffers        []object     `json:"buffers,omitempty"`
}

type object = map[string]any

type scene struct {
	Nodes []int `json:"nodes,omitempty"`
}

type node struct {
	Name        string      `json:"name,omitempty"`
	Children    []int       `json:"children,omitempty"`
	Translation *media.Vec3 `json:"translation,omitempty"`
	Rotation    *media.Quat `json:"rotation,omitempty"`
	Scale       *media.Vec3 `json:"scale,omitempty"`
	Mesh        *int        `json:"mesh,omitempty"`
	Skin        *int        `json:"skin,omitempty"`
	Camera      *int        `json:"camera,omitempty"`
	Extensions  object      `json:"extensions,omitempty"`
	Extras      object      `json:"extras,omitempty"`
}

type mesh struct {
	Name       string      `json:"name,omitempty"`
	Primitives []primitive `json:"primitives"`
}

type primitive struct {
	Attributes struct {
		Position int  `json:"POSITION"`
		UV       *int `json:"TEXCOORD_0,omitempty"`
		Color    *int `json:"COLOR_0,omitempty"`
		Joints   *int `json:"JOINTS_0,omitempty"`
		Weights  *int `json:"WEIGHTS_0,omitempty"`
	} `json:"attributes"`
	Indices  int `json:"indices"`
	Material int `json:"material"`
	Mode     int `json:"mode"`
}

type skin struct {
	Joints              []int `json:"joints"`
	InverseBindMatrices int   `json:"inverseBindMatrices"`
}

type animation struct {
	Name     string    `json:"name,omitempty"`
	Channels []channel `json:"channels"`
	Samplers []sampler `json:"samplers"`
	Extras   object    `json:"extras,omitempty"`
}

type channel struct {
	Sampler int `json:"sampler"`
	Target  struct {
		Node *int   `json:"node,omitempty"`
		Path string `json:"path"`
	} `json:"target"`
}

type sampler struct {
	Input         int    `json:"input"`
	Output        int    `json:"output"`
	Interpolation string `json:"interpolation,omitempty"`
}

type material struct {
	Name    string `json:"name,omitempty"`
	Surface struct {
		Color    *[4]float32 `json:"baseColorFactor,omitempty"`
		Texture  *reference  `json:"baseColorTexture,omitempty"`
		Metallic float32     `json:"metallicFactor"`
	} `json:"pbrMetallicRoughness"`
	AlphaMode   string `json:"alphaMode,omitempty"`
	DoubleSided bool   `json:"doubleSided,omitempty"`
	Extensions  struct {
		Unlit struct{} `json:"KHR_materials_unlit"`
	} `json:"extensions"`
}

type reference struct {
	Index int `json:"index"`
}

type texture struct {
	Sampler int `json:"sampler"`
	Source  int `json:"source"`
}

type picture struct {
	Name       string `json:"name,omitempty"`
	MimeType   string `json:"mimeType"`
	BufferView int    `json:"bufferView"`
}

type accessor struct {
	BufferView    int       `json:"bufferView"`
	ByteOffset    int       `json:"byteOffset,omitempty"`
	ComponentType int       `json:"componentType"`
	Normalized    bool      `json:"normalized,omitempty"`
	Count         int       `json:"count"`
	Type          string    `json:"type"`
	Min           []float32 `json:"min,omitempty"`
	Max           []float32 `json:"max,omitempty"`
}

type bufferView struct {
	Buffer     int `json:"buffer"`
	ByteOffset int `json:"byteOffset"`
	ByteLength int `json:"byteLength"`
	ByteStride int `json:"byteStride,omitempty"`
	Target     int `json:"target,omitempty"`

	data []byte
}

// The numbers that glTF takes from OpenGL.
const (
	typeS8    = 5120
	typeU8    = 5121
	typeS16   = 5122
	typeU16   = 5123
	typeU32   = 5125
	typeFloat = 5126

	vertexBuffer = 34962
	indexBuffer  = 34963

	nearest = 9728
)

var (
	modes      = [...]int{media.Triangles: modeTriangles, media.Lines: modeLines, media.Points: modePoints}
	wraps      = [...]int{media.Clamp: 33071, media.Repeat: 10497, media.Mirror: 33648}
	alphaModes = [...]string{media.Cutout: "MASK", media.Blend: "BLEND"}
)
