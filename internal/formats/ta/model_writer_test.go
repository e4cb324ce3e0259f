package ta_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func jsonOf(file []byte) string {
	return string(testkit.Must(testkit.Target(model.Format, "json", testkit.Source("a.3do", file)))[".json"])
}

// imported writes a model from one edited file. The original may be nil.
func imported(original *format.Source, name, content string, settings ...string) (testkit.Written, error) {
	file := testkit.Source(name, []byte(content))
	edit := testkit.FileEdit(0, file)
	edit.Import = func() (media.Media, error) { return importer.Model(file) }
	return testkit.EncodeEdits(model.Format, original, []format.Edit{edit}, settings...)
}

func objOf(m *media.Model) string {
	text, _ := obj.Encode(m, geom.Pose(m, nil, 0), "a.mtl", func(t *media.Texture) string { return t.Name + ".png" })
	return string(text)
}

func glbOf(m *media.Model) string {
	var file strings.Builder
	gltf.Write(&file, m)
	return file.String()
}

func randomPiece(random *rand.Rand, depth int) piece {
	number := func() int { return random.IntN(1<<16) - 1<<15 }
	name := []string{"", "base", "\x81\xE9\"<"}[random.IntN(3)]
	p := piece{name: name, origin: [3]int{number(), number(), number()}, selection: random.IntN(6)}
	for range random.IntN(4) {
		p.vertices = append(p.vertices, [3]int{number(), number(), number()})
		p.faces = append(p.faces, face{random.Perm(random.IntN(6)), []string{"", "Skin", "skin"}[random.IntN(3)], number(), number()})
	}
	for range random.IntN(depth + 1) {
		p.children = append(p.children, randomPiece(random, depth-1))
	}
	return p
}

func TestJSONHoldsEveryWord(t *testing.T) {
	p := piece{name: "b", origin: [3]int{1, 2, 3}, selection: 1 + 64, vertices: wall[:1], faces: []face{{[]int{0, 7}, "T", 0x1FF, 6}}}
	const want = `{"version":1,"format":"ta-model","pieces":[{"name":"b","origin":[65536,131072,196608],"selection":0,` +
		`"selection_as_offset":true,"auxiliary":8,` +
		`"vertices":[[-131072,196608,-65536]],` +
		`"faces":[{"corners":[0,7],"texture":"T","color":511,"flags":6,"auxiliary":9,"editor":[0,5]}]}]}`
	file := patched(patched(patched(p.bytes(), 32, 8), 64+8, 9), 64+24, 5)
	if got := strings.Join(strings.Fields(jsonOf(file)), ""); got != want {
		t.Errorf("the JSON is %s", got)
	}
	random, models := rand.New(rand.NewPCG(3, 4)), [][]byte{file}
	for range 100 {
		models = append(models, randomPiece(random, 3).bytes())
	}
	for _, file := range models {
		want := jsonOf(file)
		saved := "\xEF\xBB\xBF" + strings.ReplaceAll(want, "\n", "\r\n")
		if got := jsonOf(testkit.Must(imported(nil, "a.JSON", saved)).Data); got != want {
			t.Fatalf("%s\ncame back as %s", want, got)
		}
	}
}

func TestCorpusModelsSurviveJSONGLBAndOBJ(t *testing.T) {
	isModel := func(row testkit.Row) bool { return row.Format == model.Format.ID }
	for _, row := range testkit.RowsWhere(t, "total-annihilation", isModel) {
		file := corpus(t, strings.TrimPrefix(row.Name, "total-annihilation/"))
		src, want := testkit.Source("a.3do", file), jsonOf(file)
		m := decode[*media.Model](t, model.Format, src)
		edits := map[string]string{"a.json": want, "a.glb": glbOf(m)}
		if len(shown(m)) > 0 {
			edits["a.obj"] = objOf(m)
		}
		for name, content := range edits {
			if written, err := imported(src, name, content); err != nil || jsonOf(written.Data) != want {
				t.Errorf("%s differs after %s: %v", row.Name, name, err)
			}
		}
	}
}

func TestWrongJSONIsRefused(t *testing.T) {
	good := jsonOf(soldier.bytes())
	for want, wrong := range map[string][2]string{
		"colour": {`"color"`, `"colour"`}, "not a point": {"[0,0,0]", "[0,0.5,0]"}, "three whole": {"[0,0,0]", "[0,0]"},
		"line 3": {`"ta-model"`, "ta-model"}, "not a model's": {"ta-model", "other"},
	} {
		_, err := imported(nil, "a.json", strings.Replace(good, wrong[0], wrong[1], 1))
		testkit.WantError(t, err, fault.ErrDamaged, "a.json", want)
	}
}

const wallOBJ = "o base\nv -2 3 1\nv 2 3 1\nv 2 0 1\nv -2 0 1\nvt 0 1\nvt 1 1\nvt 1 0\nvt 0 0\nusemtl skin.001\n"

func TestNewModelFromOBJ(t *testing.T) {
	want := wallOf("skin")
	want.vertices = append(want.vertices, [3]int{-2, 0, -1}, [3]int{2, 0, -1}, [3]int{2, 0, 0}, [3]int{-2, 0, 0})
	want.selection, want.faces = 1, append([]face{flat(0, 4, 5, 6, 7)}, want.faces...)
	if got := jsonOf(testkit.Must(imported(nil, "a.obj", wallOBJ+"f 1/1 4/4 3/3 2/2")).Data); got != jsonOf(want.bytes()) {
		t.Errorf("the model is %s", got)
	}
	for _, faces := range []string{"f 3/3 2/2 1/1 4/4", "f 1/1 4/4 3/3\nf -4/-4 -2/-2 -3/-3"} {
		m := decode[*media.Model](t, model.Format, testkit.Source("a.3do", testkit.Must(imported(nil, "a.obj", wallOBJ+faces)).Data))
		testkit.WantEqual(t, faces, shown(m)[0].Positions, shown(lone(t, want))[0].Positions...)
	}
}

func TestOBJThatDoesNotFitNamesTheOption(t *testing.T) {
	for _, face := range []string{"f 1/1 4/4 3/3", "f 1/2 4/3 3/4 2/1"} {
		_, err := imported(nil, "a.obj", wallOBJ+face)
		testkit.WantError(t, err, fault.ErrDoesNotFit, `piece "base"`, "--with", "uv=stretch")
		wantWarning(t, testkit.Must(imported(nil, "a.obj", wallOBJ+face, "uv=stretch")).Losses, "stretched")
	}
	_, err := imported(nil, "a.obj", wallOBJ+"v 0 40000 0\nf 1 2 3 5")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "scale the model down")
}

func TestEditedOBJKeepsTheTreeAndUndoesThePose(t *testing.T) {
	game := files{"a.3do": soldier.bytes(), "a.cob": cobOf(script{name: "Create", code: moveNow(arm, y, 10)})}
	posed, _ := game.model(t, "a.3do")
	edited := strings.Replace(objOf(posed), "v 3 20 3\n", "v 3 24 3\n", 1)
	written := testkit.Must(imported(game.open(t, "a.3do").Source(), "a.obj", edited))
	m := decode[*media.Model](t, model.Format, testkit.Source("a.3do", written.Data))
	testkit.WantEqual(t, "corners", shown(m)[0].Positions,
		media.Vec3{3, 14, 3}, media.Vec3{3, 7, 3}, media.Vec3{7, 7, 3}, media.Vec3{7, 10, 3})
	testkit.WantEqual(t, "materials", materials(m), "color_249")
	testkit.WantNear(t, "the muzzle", muzzle(m, nil, 0), media.Vec3{0, 0, 9}, 0.01)
}

func TestAGroupNamedAfterItsMaterialStaysInItsPiece(t *testing.T) {
	src := testkit.Source("a.3do", soldier.bytes())
	plain := objOf(decode[*media.Model](t, model.Format, src))
	added := "usemtl color_3\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf -1 -2 -3\n"
	want := testkit.Must(imported(src, "a.obj", plain+added))
	got := testkit.Must(imported(src, "a.obj", strings.ReplaceAll("\n"+plain, "\no ", "\ng ")+"g color_3\n"+added))
	testkit.WantEqual(t, "the model", []string{jsonOf(got.Data)}, jsonOf(want.Data))
}

func FuzzModelImport(f *testing.F) {
	f.Add(jsonOf(soldier.bytes()))
	f.Add(glbOf(painted(4, whole...)))
	f.Add(wallOBJ + "f 1/1 4/4 3/3\nf 1/1 3/3 2/2\no larm\nusemtl color_3\nf 1 2 3")
	f.Add("v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3")
	stored := soldier.bytes()
	f.Fuzz(func(t *testing.T, content string) {
		name := "a.obj"
		if strings.HasPrefix(content, gltf.Magic) {
			name = "a.glb"
		} else if strings.HasPrefix(content, "{") {
			name = "a.json"
		}
		for uv, original := range map[string]*format.Source{"uv=bake": nil, "uv=stretch": testkit.Source("a.3do", stored)} {
			written, err := imported(original, name, content, uv, "reduce=nearest", "side=4")
			if err != nil {
				continue
			}
			if _, err := testkit.Decode[*media.Model](t, model.Format, testkit.Source("a.3do", written.Data)); err != nil {
				t.Errorf("what was written from %s cannot be read: %v", name, err)
			}
		}
	})
}
