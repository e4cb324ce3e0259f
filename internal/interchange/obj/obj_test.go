package obj_test

import (
	"image/color"
	"reflect"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const (
	shapes = "mtllib a b.mtl\no left_arm_v_1\nv 10 1 0\nv 10 0 0\nv 12 0 0\nvt 0 1\nvt 0 0\nvt 1 0\nusemtl skin\nf 1/1 2/2 3/3\nusemtl color_ff0000\nl 1 2\n"
	looks  = "newmtl skin\nillum 0\nKd 1 1 1\nmap_Kd t/skin.png\n\nnewmtl color_ff0000\nillum 0\nKd 1 0 0\n\n"
)

var (
	corners = []media.Vec3{{0, 1, 0}, {0, 0, 0}, {2, 0, 0}}
	uvs     = [][2]float32{{0, 0}, {0, 1}, {1, 1}}
)

func TestEncodePlacesNodesAndCountsVFromTheBottom(t *testing.T) {
	var m media.Model
	m.Add("left arm\nv 1", media.NoParent)
	m.Nodes[0].Translation, m.Nodes[0].Mesh = media.Vec3{10, 0, 0}, &media.Mesh{Primitives: []media.Primitive{
		{Indices: []uint32{0, 1, 2}, Positions: corners, UVs: uvs, Material: &media.Material{Name: "skin", Texture: &media.Texture{Name: "skin"}}},
		{Shape: media.Lines, Indices: []uint32{0, 1}, Positions: corners, Material: &media.Material{Color: color.NRGBA{R: 255, A: 255}}},
	}}
	gotShapes, gotLooks := obj.Encode(&m, geom.Pose(&m, nil, 0), "a b.mtl", func(t *media.Texture) string { return "t/" + t.Name + ".png" })
	want := strings.NewReplacer("v 10 0 0\nv 12 0 0\nvt 0 1\nvt 0 0\n", "vt 0 1\nv 10 0 0\nvt 0 0\nv 12 0 0\n").Replace(shapes)
	if string(gotShapes) != want || string(gotLooks) != looks {
		t.Errorf("it wrote\n%s\n%s", gotShapes, gotLooks)
	}
}

func TestParseTakesWhatEditorsWrite(t *testing.T) {
	for _, face := range []string{"f 1/1 2/2 3/3", "f\t1/1/9  2/2/9 3/3/9 # a face", "f -3/-3 -2/-2 -1/-1", "g part\ns 1\nf 1/1 \\\n2/2 3/3"} {
		file := testkit.Must(obj.Parse(strings.Replace(shapes, "f 1/1 2/2 3/3", face, 1)))
		file.Objects[0].Faces[0].Line, file.Objects[0].Faces[1].Line = 0, 0
		want := &obj.File{Libraries: []string{"a b.mtl"}, Objects: []*obj.Object{{Name: "left_arm_v_1",
			Faces: []obj.Face{{Points: []media.Vec3{{10, 1, 0}, {10, 0, 0}, {12, 0, 0}}, UVs: uvs, Material: "skin"},
				{Shape: media.Lines, Points: []media.Vec3{{10, 1, 0}, {10, 0, 0}}, Material: "color_ff0000"}}}}}
		if !reflect.DeepEqual(file, want) {
			t.Errorf("%q gives %+v", face, file.Objects[0])
		}
	}
	materials := map[string]obj.Material{}
	err := obj.ParseLibrary("newmtl a\nKd 1 0.5 0\nnewmtl b\nmap_Kd -s 1 1 1 C:\\art\\b.png", materials)
	if want := (map[string]obj.Material{"a": {Color: color.NRGBA{255, 128, 0, 255}}, "b": {Texture: "C:/art/b.png"}}); err != nil ||
		!reflect.DeepEqual(materials, want) {
		t.Errorf("the materials are %v: %v", materials, err)
	}
}

func TestParseNamesTheWrongLine(t *testing.T) {
	for _, line := range []string{"v 1,5 0 0", "v 1 2", "v nan 0 0", "f 1 1", "f 1 1 2", "f 0 1 1", "f 1/1 1/1 1/1"} {
		_, err := obj.Parse("v 0 0 0\n" + line)
		testkit.WantError(t, err, fault.ErrDamaged, "line 2")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(shapes + looks)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := obj.Parse(text)
		if err = fault.Join(err, obj.ParseLibrary(text, map[string]obj.Material{})); err != nil {
			testkit.WantError(t, err, fault.ErrDamaged, "line ")
		}
	})
}

func FuzzRead(f *testing.F) {
	testkit.FuzzReader(f, func(data []byte) (*media.Model, error) {
		return obj.Read(string(data), obj.Files{
			Text:    func(string) (string, bool, error) { return string(data), true, nil },
			Picture: func(string) (*media.Texture, bool, error) { return nil, false, nil },
			Warn:    func(string, ...any) {},
		})
	}, []byte("mtllib a.mtl\n"+shapes+looks))
}
