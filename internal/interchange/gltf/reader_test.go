package gltf_test

import (
	"encoding/base64"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/interchange/texture"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Model, error) {
	missing := func(path string) ([]byte, error) { return nil, fault.Damaged("%s is missing", path) }
	return gltf.Read(data, fault.DefaultLimits(), gltf.Files{Open: missing, Picture: texture.Read, Warn: func(string, ...any) {}})
}

func TestAllThatIsWrittenComesBack(t *testing.T) {
	want := everything()
	want.Nodes[0].Properties = map[string]any{"label": "Arm", "zone": []any{1.0, 2.0}}
	want.Nodes[0].Mesh.Primitives[0].Material.Texture.Wrap = [2]media.Wrap{media.Mirror, media.Repeat}
	want.Nodes[1].Skin.Axes = [][3]media.Vec3{{{0, 2, 0}, {-2, 0, 0}, {0, 0, 2}}}
	want.Nodes[1].Mesh.Primitives[0].Colors = []color.NRGBA{{1, 2, 3, 4}, {127, 128, 129, 255}, {255, 254, 0, 0}}
	got := testkit.Must(read(glb(want)))
	arm, eye, empty, body := got.Nodes[0], got.Nodes[1], got.Nodes[2], got.Nodes[3]
	skin, lines, points := arm.Mesh.Primitives[0], body.Mesh.Primitives[0], body.Mesh.Primitives[1]
	for what, pair := range map[string][2]any{
		"the arm":      {[]any{arm.Name, arm.Translation, arm.Properties}, []any{"arm", media.Vec3{10, 0, 0}, want.Nodes[0].Properties}},
		"its triangle": {[]any{skin.Indices, skin.Positions, skin.UVs}, []any{[]uint32{0, 1, 2}, corners, uvs}},
		"its paint":    {[]any{skin.Material.Color, skin.Material.Texture.Wrap}, []any{testkit.RGB(0x808080), [2]media.Wrap{media.Mirror, media.Repeat}}},
		"the eye":      {eye, want.Nodes[2]},
		"the layer":    {[]any{empty.Layer, empty.Hidden, len(empty.Properties)}, []any{"zones", true, 0}},
		"the skin":     {body.Skin, want.Nodes[1].Skin},
		"the lines":    {[]any{lines.Shape, lines.Colors, lines.Joints}, []any{media.Lines, want.Nodes[1].Mesh.Primitives[0].Colors, []uint16{0, 0, 0}}},
		"their look":   {*lines.Material, media.Material{Color: geom.White, Alpha: media.Blend, DoubleSided: true}},
		"the points":   {[]any{points.Shape, points.Indices}, []any{media.Points, []uint32{math.MaxUint16}}},
		"the clip":     {[]any{len(got.Clips), got.Clips[0].Name, got.Clips[0].Loop, got.Clips[0].Tracks[0].Times[0]}, []any{1, "walk", true, time.Hour}},
		"its scales":   {[]any{got.Clips[0].Tracks[2].Scales, got.Clips[0].Tracks[2].Step}, []any{corners[1:], true}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: %+v, want %+v", what, pair[0], pair[1])
		}
	}
}

func TestWhatAssimpWritesLiesInTheSamePlace(t *testing.T) {
	m, dir := textured(), t.TempDir()
	m.Nodes[0].Rotation, m.Nodes[0].Scale = geom.Turn(geom.Y, math.Pi/2), media.Vec3{1, -2, 1}
	for name, kind := range map[string]string{"b.gltf": "-fgltf2", "c.glb": "-fglb2"} {
		testkit.Run(t, "assimp", "export", testkit.Write(t, dir, "a.glb", glb(m)), filepath.Join(dir, name), kind)
		open := func(path string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, path)) }
		files := gltf.Files{Open: open, Picture: texture.Read, Warn: t.Errorf}
		got := testkit.Must(gltf.Read(testkit.Must(open(name)), fault.DefaultLimits(), files))
		p := geom.Flatten(got, geom.Pose(got, nil, 0))[0]
		for i, want := range []media.Vec3{{13, -2, 0}, {13, 0, -2}, {13, 0, 0}} { // a mirror turns the winding round
			testkit.WantNear(t, name, p.Positions[p.Indices[i]], want, 1e-4)
		}
		testkit.WantEqual(t, name, p.UVs, uvs...)
	}
}

// square is four vertices as bytes with a stride, of which a sparse accessor raises the last.
var square = `{"asset":{"version":"2.0"},"nodes":[{"name":"a","mesh":0}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":5}]}],
"accessors":[{"bufferView":0,"componentType":5121,"count":4,"type":"VEC3",
 "sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":1,"byteOffset":1}}}],
"bufferViews":[{"buffer":0,"byteLength":16,"byteStride":4},{"buffer":0,"byteOffset":16,"byteLength":4}],
"buffers":[{"uri":"data:application/octet-stream;base64,` +
	base64.StdEncoding.EncodeToString([]byte{0, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0, 9, 1, 1, 0, 9, 3, 1, 1, 7}) + `"}]}`

func TestStridesSparseRowsAndEveryMode(t *testing.T) {
	for mode, want := range [][]uint32{{0, 1, 2, 3}, {0, 1, 2, 3}, {0, 1, 1, 2, 2, 3, 3, 0},
		{0, 1, 1, 2, 2, 3}, {0, 1, 2}, {0, 1, 2, 2, 1, 3}, {0, 1, 2, 0, 2, 3}} {
		text := "\uFEFF" + strings.Replace(square, `"mode":5`, fmt.Sprint(`"mode":`, mode), 1)
		p := testkit.Must(read([]byte(text))).Nodes[0].Mesh.Primitives[0]
		testkit.WantEqual(t, fmt.Sprint("mode ", mode), p.Indices, want...)
		testkit.WantEqual(t, "the positions", p.Positions, media.Vec3{}, media.Vec3{1, 0, 0}, media.Vec3{0, 1, 0}, media.Vec3{1, 1, 7})
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	var chain strings.Builder
	for n := range 600 {
		fmt.Fprintf(&chain, `{"children":[%d]},`, n+1)
	}
	for _, c := range []struct {
		old, new string
		kind     error
		want     string
	}{
		{`"nodes"`, `"extensionsRequired":["KHR_draco_mesh_compression"],"nodes"`, fault.ErrUnsupported, "Draco"},
		{`"nodes"`, `"extensionsRequired":["X_new"],"nodes"`, fault.ErrUnsupported, "X_new"},
		{`"2.0"`, `"1.0"`, fault.ErrUnsupported, "glTF 2.0"},
		{`"mesh":0`, `"mesh":0,"weights":[0.5]`, fault.ErrUnsupported, "shape keys"},
		{`"mesh":0`, `"matrix":[1,0,0,0,1,1,0,0,0,0,1,0,0,0,0,1]`, fault.ErrUnsupported, "shears"},
		{`"mesh":0`, `"mesh":3`, fault.ErrDamaged, "no mesh 3"},
		{`"nodes":[{`, `"scenes":[{"nodes":[0]}],"nodes":[{"children":[0],`, fault.ErrDamaged, "own ancestor"},
		{`"nodes":[`, `"nodes":[` + chain.String(), fault.ErrLimit, "nested"},
		{`"count":4`, `"count":5`, fault.ErrDamaged, "do not fit"},
		{`"count":4`, `"count":4000000000000`, fault.ErrLimit, "more than its size allows"},
		{`"uri":"data:`, `"uri":"my%20file.bin","was":"`, fault.ErrDamaged, "my file.bin is missing"},
		{`"bufferViews"`, `bufferViews`, fault.ErrDamaged, "line 5"},
	} {
		_, err := read([]byte(strings.Replace(square, c.old, c.new, 1)))
		testkit.WantError(t, err, c.kind, c.want)
	}
	_, err := read(glb(textured())[:200])
	testkit.WantError(t, err, fault.ErrDamaged, "200 bytes")
}

func TestAFileThatIsNamedOftenIsReadOnce(t *testing.T) {
	const twice = `{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 1}}]}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
			{"bufferView": 1, "componentType": 5126, "type": "VEC3", "count": 3}],
		"bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 1, "byteLength": 36}],
		"buffers": [{"uri": "a.bin"}, {"uri": "./%61.bin"}]}`
	var opened []string
	open := func(path string) ([]byte, error) {
		opened = append(opened, path)
		return make([]byte, 36), nil
	}
	testkit.Must(gltf.Read([]byte(twice), fault.DefaultLimits(), gltf.Files{Open: open}))
	testkit.WantEqual(t, "the files that were read", opened, "a.bin")
}

func FuzzRead(f *testing.F) {
	m := everything()
	m.Nodes[1].Mesh.Primitives = m.Nodes[1].Mesh.Primitives[:1]
	testkit.FuzzReader(f, func(data []byte) ([]geom.Placed, error) {
		m, err := read(data)
		if err != nil {
			return nil, err
		}
		for i := range m.Clips {
			geom.Pose(m, &m.Clips[i], time.Second)
		}
		return geom.Flatten(m, geom.Pose(m, nil, 0)), nil
	}, glb(m), []byte(square))
}

func TestACameraHasANodeToItself(t *testing.T) {
	m := textured()
	m.Nodes[0].Camera = &media.Camera{FieldOfView: 1, Near: 0.1}
	nodes := testkit.Must(read(glb(m))).Nodes
	if len(nodes) != 2 || nodes[0].Name != "arm" || nodes[0].Camera == nil || nodes[0].Mesh != nil ||
		nodes[1].Parent != 0 || nodes[1].Mesh == nil {
		t.Errorf("the nodes are %+v", nodes)
	}
}
