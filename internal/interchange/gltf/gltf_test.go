package gltf_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var (
	corners = []media.Vec3{{0, 1, 3}, {0, 0, 3}, {2, 0, 3}}
	uvs     = [][2]float32{{0, 0}, {0, 1}, {1, 0.75}}
)

func textured() *media.Model {
	m := new(media.Model)
	m.Add("arm", media.NoParent)
	m.Nodes[0].Translation, m.Nodes[0].Mesh = media.Vec3{10, 0, 0},
		&media.Mesh{Primitives: []media.Primitive{{Indices: []uint32{0, 1, 2}, Positions: corners, UVs: uvs,
			Material: &media.Material{Color: color.Gray{128}, Texture: &media.Texture{Image: image.NewNRGBA(image.Rect(0, 0, 2, 2))}}}}}
	return m
}

// everything uses each thing that a model can hold.
func everything() *media.Model {
	m := textured()
	body, eye, empty := m.Add("body", media.NoParent), m.Add("eye", 0), m.Add("", 0)
	many := make([]media.Vec3, math.MaxUint16+1)
	m.Nodes[body].Skin = &media.Skin{Joints: []int{0}, Origins: []media.Vec3{{10, 0, 0}}}
	m.Nodes[body].Mesh = &media.Mesh{Primitives: []media.Primitive{
		{Shape: media.Lines, Indices: []uint32{0, 1}, Positions: corners, Joints: make([]uint16, 3), Colors: make([]color.NRGBA, 3),
			Material: &media.Material{Alpha: media.Blend, DoubleSided: true}},
		{Shape: media.Points, Indices: []uint32{math.MaxUint16}, Positions: many, Joints: make([]uint16, len(many))},
	}}
	m.Nodes[eye].Camera = &media.Camera{FieldOfView: 1, Aspect: 1.5, Near: 0.1}
	m.Nodes[empty].Mesh, m.Nodes[empty].Hidden, m.Nodes[empty].Layer = &media.Mesh{Primitives: make([]media.Primitive, 1)}, true, "zones"
	times := []time.Duration{time.Hour, time.Hour + 1}
	m.Clips = []media.Clip{{Name: "empty"}, {Name: "walk", Loop: true, Tracks: []media.Track{{Times: times, Translations: corners[:2]},
		{Times: times, Rotations: []media.Quat{{3: 1}, {1}}}, {Times: times, Scales: corners[1:], Step: true}}}}
	return m
}

func glb(m *media.Model) []byte {
	var file bytes.Buffer
	gltf.Write(&file, m)
	return file.Bytes()
}

func TestValidatorAcceptsEveryFeature(t *testing.T) {
	bare, dir := new(media.Model), t.TempDir()
	bare.Add("base", media.NoParent)
	testkit.ValidateGLB(t, testkit.Write(t, dir, "all.glb", glb(everything())), testkit.Write(t, dir, "bare.glb", glb(bare)))
}

func TestAssimpSeesThePlaceWindingAndUVs(t *testing.T) {
	dir := t.TempDir()
	testkit.Run(t, "assimp", "export", testkit.Write(t, dir, "a.glb", glb(textured())), filepath.Join(dir, "a.obj"))
	face := testkit.Must(obj.Parse(string(testkit.Must(os.ReadFile(filepath.Join(dir, "a.obj")))))).Objects[0].Faces[0]
	if !reflect.DeepEqual(face.Points, []media.Vec3{{10, 1, 3}, {10, 0, 3}, {12, 0, 3}}) || !reflect.DeepEqual(face.UVs, uvs) {
		t.Errorf("the face is %+v", face)
	}
}

func TestMaterialsAreUnlitLinearAndUnsmoothed(t *testing.T) {
	file := glb(everything())
	text := file[20:][:binary.LittleEndian.Uint32(file[12:])]
	if !json.Valid(text) {
		t.Fatalf("no JSON: %s", text)
	}
	for _, want := range []string{`"extensions":{"KHR_materials_unlit":{}}`, `"baseColorFactor":[0.21586`,
		`"magFilter":9728,"minFilter":9728,"wrapS":33071`,
		`"extras":{"hidden":true,"layer":"zones"}`, `"extras":{"loop":true}`, `"interpolation":"STEP"`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("it lacks %s", want)
		}
	}
}
