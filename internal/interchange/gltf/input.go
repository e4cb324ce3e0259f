package gltf

import "github.com/trowel/trowel/media"

// input is the part of glTF 2.0 that Trowel reads. A pointer is nil where the file leaves a key out.
type input struct {
	Asset              struct{ Version string }
	ExtensionsRequired []string
	Scene              int
	Scenes             []scene
	Nodes              []inputNode
	Meshes             []inputMesh
	Skins              []inputSkin
	Cameras            []inputCamera
	Animations         []inputAnimation
	Materials          []inputMaterial
	Textures           []struct{ Sampler, Source *int }
	Samplers           []struct{ WrapS, WrapT int }
	Images             []inputImage
	Accessors          []inputAccessor
	BufferViews        []bufferView
	Buffers            []struct{ URI string }
}

type inputNode struct {
	Name               string
	Children           []int
	Translation, Scale *media.Vec3
	Rotation           *media.Quat
	Matrix             *[16]float32
	Mesh, Skin, Camera *int
	Weights            []float32
	Extras             any
	Extensions         struct {
		Visibility struct{ Visible *bool } `json:"KHR_node_visibility"`
		Light      *struct{}               `json:"KHR_lights_punctual"`
		Instances  *struct{}               `json:"EXT_mesh_gpu_instancing"`
	}
}

type inputMesh struct {
	Primitives []inputPrimitive
	Weights    []float32
}

type inputPrimitive struct {
	Attributes              map[string]int
	Indices, Material, Mode *int
}

type inputSkin struct {
	Joints              []int
	InverseBindMatrices *int
}

type inputCamera struct {
	Perspective *struct{ Yfov, AspectRatio, Znear, Zfar float32 }
}

type inputAnimation struct {
	Name     string
	Samplers []sampler
	Extras   any
	Channels []struct {
		Sampler int
		Target  struct {
			Node *int
			Path string
		}
	}
}

type inputMaterial struct {
	Name, AlphaMode string
	DoubleSided     bool
	EmissiveFactor  [3]float32
	EmissiveTexture *textureUse
	Surface         struct {
		BaseColorFactor  *[4]float32
		BaseColorTexture *textureUse
	} `json:"pbrMetallicRoughness"`
	Extensions struct {
		Glossy *struct {
			DiffuseFactor  *[4]float32
			DiffuseTexture *textureUse
		} `json:"KHR_materials_pbrSpecularGlossiness"`
	}
}

type textureUse struct {
	Index, TexCoord int
	Extensions      struct {
		Transform *uvTransform `json:"KHR_texture_transform"`
	}
}

type uvTransform struct {
	Offset   [2]float64
	Rotation float64
	Scale    *[2]float64
	TexCoord *int
}

type inputImage struct {
	Name, URI  string
	BufferView *int
}

// A span is where the numbers of an accessor lie, and of what type they are.
type span struct {
	BufferView                *int
	ByteOffset, ComponentType int
}

type inputAccessor struct {
	span
	Normalized bool
	Count      int
	Type       string
	Sparse     *struct {
		Count           int
		Indices, Values span
	}
}
