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
	shapes = "mtllib a b.mtl\no left_arm_v_1\nv 10 1 0\nv 10 0 0\nv 12 0 0\nvt 0 1\nvt 0 0\nvt 1 0\n" +
		"usemtl skin\nf 1/1 2/2 3/3\nusemtl color_ff0000\nl 1 2\n"
	looks = "newmtl skin\nillum 0\nKd 1 1 1\nmap_Kd t/skin.png\n\nnewmtl color_ff0000\nillum 0\nKd 1 0 0\n\n"
)

var (
	corners = []media.Vec3{{0, 1, 0}, {0, 0, 0}, {2, 0, 0}}
	uvs     = [][2]float32{{0, 0}, {0, 1}, {1, 1}}
)

func TestEncodePlacesNodesAndCountsVFromTheBottom(t *testing.T) {
	var m media.Model
	m.Add("left arm\nv 1", media.NoParent)
	skin := &media.Material{Name: "skin", Texture: &media.Texture{Name: "skin"}}
	m.Nodes[0].Translation = media.Vec3{10, 0, 0}
	m.Nodes[0].Mesh = &media.Mesh{Primitives: []media.Primitive{
		{Indices: []uint32{0, 1, 2}, Positions: corners, UVs: uvs, Material: skin},
		{Shape: media.Lines, Indices: []uint32{0, 1}, Positions: corners, Material: &media.Material{Color: color.NRGBA{R: 255, A: 255}}},
	}}
	gotShapes, gotLooks := obj.Encode(&m, geom.Pose(&m, nil, 0), "a b.mtl", func(t *media.Texture) string { return "t/" + t.Name + ".png" })
	want := strings.NewReplacer("v 10 0 0\nv 12 0 0\nvt 0 1\nvt 0 0\n", "vt 0 1\nv 10 0 0\nvt 0 0\nv 12 0 0\n").Replace(shapes)
	if string(gotShapes) != want || string(gotLooks) != looks {
		t.Errorf("it wrote\n%s\n%s", gotShapes, gotLooks)
	}
}

func TestParseTakesWhatEditorsWrite(t *testing.T) {
	for _, face := range []string{
		"f 1/1 2/2 3/3", "f\t1/1/9  2/2/9 3/3/9 # a face", "f -3/-3 -2/-2 -1/-1", "g part\ns 1\nf 1/1 \\\n2/2 3/3",
	} {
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

// readWith reads an OBJ whose library is given, and in which every picture is found under its path.
func readWith(library, shapes string) []media.Primitive {
	model := testkit.Must(obj.Read("mtllib a.mtl\n"+shapes, obj.Files{
		Text: func(string) (string, bool, error) { return library, true, nil },
		Picture: func(path string) (*media.Texture, bool, error) {
			return &media.Texture{Name: path, Wrap: [2]media.Wrap{media.Repeat, media.Repeat}}, true, nil
		},
	}))
	return model.Nodes[0].Mesh.Primitives
}

const triangle = "v 0 1 0\nv 0 0 0\nv 2 0 0\nvt 0 1\nvt 0 0\nvt 1 0\n"

func TestAHashWithinANameStartsNoComment(t *testing.T) {
	got := readWith("newmtl Material_#1\nKd 1 0 0\nnewmtl Material_#2 # grey\nKd 0.5",
		triangle+"usemtl Material_#1\nf 1 2 3#first\nusemtl Material_#2\nf 3 2 1 \\")
	var colors []color.NRGBA
	for _, p := range got {
		colors = append(colors, geom.ColorOf(p.Material))
	}
	testkit.WantEqual(t, "colours", colors, color.NRGBA{255, 0, 0, 255}, color.NRGBA{128, 128, 128, 255})
}

func TestATexturesOptionsCount(t *testing.T) {
	got := readWith("newmtl a\nmap_Kd -bm 1 -o 0.5 0.25 0 -clamp on -s 2 4 my art/2 b.png", triangle+"usemtl a\nf 1/1 2/2 3/3")[0]
	testkit.WantEqual(t, "UVs", got.UVs, [2]float32{0.5, -3.25}, [2]float32{0.5, 0.75}, [2]float32{2.5, 0.75})
	testkit.WantEqual(t, "the path", []string{got.Material.Texture.Name}, "my art/2 b.png")
	testkit.WantEqual(t, "wrapping", got.Material.Texture.Wrap[:], media.Clamp, media.Clamp)
}

func TestVerticesMayHaveColours(t *testing.T) {
	got := readWith("", "v 0 1 0 1 0 0\nv 0 0 0 0 1 0\nv 2 0 0 0 0 1\nv 2 2 0 1\nf 1 2 3\nf 1 3 4")
	testkit.WantEqual(t, "colours", got[0].Colors, color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{0, 0, 255, 255})
	testkit.WantEqual(t, "those of a face with a plain corner", got[1].Colors)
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
	}, []byte("mtllib a.mtl\n"+shapes+looks+"map_Kd -s 2 2 -clamp on a#.png\nv 0 0 0 1 0 1\np -1\n"))
}
