package media

import (
	"image"
	"image/color"
	"time"
)

// A Model is a tree of nodes that carry meshes and cameras, and the clips that move them.
//
// Its space is glTF's: right-handed, with Y up and the front towards +Z.
// Nothing is lit, so colours and textures show as they are.
type Model struct {
	// Nodes lists every parent before its children. There may be several roots.
	Nodes []Node
	Clips []Clip
	// Flat says that the model came from a file without a tree or pivots, such as OBJ. Every node is then a root at the origin.
	Flat bool
}

// Kind returns KindModel.
func (*Model) Kind() Kind { return KindModel }

// NoParent is the Parent of a root.
const NoParent = -1

// Add appends a node that lies where its parent does, and returns its index.
func (m *Model) Add(name string, parent int) int {
	m.Nodes = append(m.Nodes, Node{Name: name, Parent: parent, Rotation: Quat{3: 1}, Scale: Vec3{1, 1, 1}})
	return len(m.Nodes) - 1
}

// A Vec3 is X, Y and Z.
type Vec3 [3]float32

// A Quat is a rotation, as the X, Y, Z and W of a quaternion of length 1.
type Quat [4]float32

// A Node is a named place in a Model. Model.Add makes one.
type Node struct {
	Name   string
	Parent int // an index into Model.Nodes, or NoParent

	// The resting pose, relative to the parent: scaled, then rotated, then translated.
	Translation Vec3
	Rotation    Quat
	Scale       Vec3

	Mesh   *Mesh   // may be nil, and may be shared with other nodes
	Skin   *Skin   // not nil if joints move the mesh, in place of this node
	Camera *Camera // may be nil

	// Layer, if not empty, lets a viewer switch this node and all below it, together with the other nodes of that layer.
	Layer string
	// Hidden keeps this node and all below it out of pictures, and switches its layer off at first.
	Hidden bool
	// Properties are what the game knows about the node: strings, numbers, bools or slices of them.
	Properties map[string]any
}

// A Mesh is the shapes that one node carries.
type Mesh struct {
	Primitives []Primitive
}

// A Shape says what a Primitive's indices make.
type Shape int

// The shapes.
const (
	Triangles Shape = iota // three indices each, counter-clockwise when seen from the front
	Lines                  // two indices each
	Points                 // one index each
)

// A Primitive is shapes of one kind and one material. UVs, Colors and Joints are nil, or as long as Positions.
type Primitive struct {
	Shape     Shape
	Indices   []uint32
	Positions []Vec3
	// Polygons, if not nil, are the faces as they were authored, before Indices cut them into triangles.
	Polygons [][]uint32
	// UVs run from (0, 0) at the texture's top left to (1, 1). A material with a texture needs them.
	UVs [][2]float32
	// Colors are sRGB, and multiply the material's. Their alpha counts only if the material's Alpha says so.
	Colors []color.NRGBA
	// Joints give, for each vertex of a skinned mesh, the one index into Skin.Joints that moves it.
	Joints []uint16
	// Blended says that the model's file shared some vertex among several joints, of which Joints has the strongest.
	Blended bool
	// Material may be shared. Nil stands for plain white, which leaves all to Colors.
	Material *Material
}

// A Material says how a surface looks. The zero value is opaque, one-sided and white.
type Material struct {
	Name string
	// Color is sRGB, and multiplies the texture. Nil is white.
	Color       color.Color
	Texture     *Texture
	Alpha       AlphaMode
	DoubleSided bool
}

// An AlphaMode says what a surface's alpha does.
type AlphaMode int

// The alpha modes.
const (
	Opaque AlphaMode = iota // alpha is ignored
	Cutout                  // what is less than half opaque is left out
	Blend                   // the surface is mixed with what lies behind it
)

// A Texture is a picture on a surface, sampled without smoothing.
// Models may share one, so it must not change once it is in use.
type Texture struct {
	Name  string
	Image image.Image
	Wrap  [2]Wrap // across and down
}

// A Wrap says what a texture shows for a UV outside 0 to 1.
type Wrap int

// The wraps.
const (
	Clamp  Wrap = iota // its edge
	Repeat             // itself again
	Mirror             // itself again, mirrored every other time
)

// A Skin lets nodes move the vertices of a mesh, whose positions are then in the model's space.
type Skin struct {
	Joints []int // indices into Model.Nodes, all below one root
	// Origins gives, for each joint, where it lay when the mesh was made.
	Origins []Vec3
	// Axes gives, for each joint, where its X, Y and Z pointed then. It is nil if none was rotated or scaled.
	Axes [][3]Vec3
}

// A Camera looks along its node's -Z, with +Y up.
type Camera struct {
	FieldOfView float32 // from top to bottom, in radians
	Aspect      float32 // width over height
	Near, Far   float32 // the least and the greatest distance at which it sees
}

// A Clip is one animation of a Model. What no track moves keeps its resting pose.
type Clip struct {
	Name   string
	Tracks []Track
	Loop   bool // it ends as it began, and is meant to repeat
}

// A Track moves one node. Exactly one of Translations, Rotations and Scales is set, and is as long as Times.
// The values replace those of the resting pose. A clip has at most one track of each sort for a node.
type Track struct {
	Node         int             // an index into Model.Nodes
	Times        []time.Duration // strictly rising, and not negative
	Translations []Vec3
	Rotations    []Quat
	Scales       []Vec3
	// Step holds each value until the next, where otherwise the node would glide.
	Step bool
}

// Duration returns the time of the clip's last key.
func (c *Clip) Duration() (end time.Duration) {
	for _, track := range c.Tracks {
		if n := len(track.Times); n > 0 {
			end = max(end, track.Times[n-1])
		}
	}
	return end
}
