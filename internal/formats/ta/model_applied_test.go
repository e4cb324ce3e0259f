package ta_test

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var square = flat(red, 0, 1, 2, 3)

// gunner has a plate 16 units a side, an arm that its script turns at rest, and on that a head that the script may hide.
var gunner = piece{name: "base", selection: 1,
	vertices: append(slices.Clone(wall), [3]int{-8, 0, -8}, [3]int{8, 0, -8}, [3]int{8, 0, 8}, [3]int{-8, 0, 8}),
	faces:    []face{flat(0, 4, 5, 6, 7), square},
	children: []piece{{name: "larm", origin: [3]int{5, 7, -2}, vertices: wall, faces: []face{square},
		children: []piece{{name: "head", origin: [3]int{0, 0, -9}, vertices: wall, faces: []face{square}}}}}}

func gunnerGame(hidesHead bool) files {
	create := turnNow(arm, x, quarter)
	if hidesHead {
		create = join(create, op(0x06000, head))
	}
	aim := join(turn(head, y, quarter, quarter), sleep(1000))
	return files{"a.3do": gunner.bytes(), "a.cob": cobOf(script{name: "Create", code: create}, script{name: "Activate", code: aim})}
}

// applied moves every rotation and scale into the meshes, as Blender does.
func applied(m *media.Model) *media.Model {
	world := geom.Pose(m, nil, 0)
	for n := range m.Nodes {
		node := &m.Nodes[n]
		node.Translation, node.Rotation, node.Scale = world[n][3], media.Quat{3: 1}, media.Vec3{1, 1, 1}
		if node.Parent != media.NoParent {
			node.Translation = geom.Sub(world[n][3], world[node.Parent][3])
		}
		for i := 0; node.Mesh != nil && i < len(node.Mesh.Primitives); i++ {
			for v, position := range node.Mesh.Primitives[i].Positions {
				node.Mesh.Primitives[i].Positions[v] = geom.Sub(world[n].Apply(position), world[n][3])
			}
		}
	}
	return m
}

func (all files) refuses(t *testing.T, m *media.Model, texts ...string) {
	t.Helper()
	_, err := imported(all.open(t, "a.3do").Source(), "a.glb", glbOf(m))
	testkit.WantError(t, err, fault.ErrDoesNotFit, texts...)
}

func rootOf(file []byte) *model.Piece {
	var stored struct{ Pieces []*model.Piece }
	testkit.Must(0, json.Unmarshal([]byte(jsonOf(file)), &stored))
	return stored.Pieces[0]
}

func TestApplyingTransformsChangesNothing(t *testing.T) {
	for _, hidesHead := range []bool{false, true} {
		game := gunnerGame(hidesHead)
		m, _ := game.model(t, "a.3do")
		if !bytes.Equal(game.after(t, applied(m))["a.3do"], game["a.3do"]) {
			t.Errorf("with a hidden head %v, it is an edit", hidesHead)
		}
		m, _ = game.model(t, "a.3do")
		m.Nodes[0].Scale = media.Vec3{2, 2, 2}
		want := jsonOf(game.after(t, m)["a.3do"])
		testkit.WantEqual(t, "the doubled model", []string{jsonOf(game.after(t, applied(m))["a.3do"])}, want)
	}
}

func TestAppliedTransformsThatAreInDoubtAreRefused(t *testing.T) {
	stretched := func(game files) *media.Model {
		m, _ := game.model(t, "a.3do")
		m.Nodes[0].Scale = media.Vec3{2, 3, 4}
		return applied(m)
	}
	game := gunnerGame(false)
	game.refuses(t, stretched(game), `"larm"`, "pose=keep", "pose=undo")
	got, _ := game.after(t, stretched(game), "pose=keep").model(t, "a.3do")
	testkit.WantNear(t, "the resting head", geom.Pose(got, nil, 0)[2][3], geom.Pose(stretched(game), nil, 0)[2][3], 0.01)

	game = gunnerGame(true)
	game.refuses(t, stretched(game), `"head_mesh"`, "set its scale to 1", "pose=keep")
	if kept := rootOf(game.after(t, stretched(game), "pose=keep")["a.3do"]).Children[0].Children[0]; len(kept.Faces) != 1 {
		t.Errorf("the hidden piece is %+v", kept)
	}
	files{"a.3do": wallOf("skin").bytes()}.refuses(t, stretched(game), `"head_mesh" has all its corners in one place`)

	m, _ := game.model(t, "a.3do")
	m.Nodes[1].Translation, m.Nodes[2].Translation = media.Vec3{}, media.Vec3{}
	game.refuses(t, m, "lost their pivots", "pose=keep")
}

func TestATurnThatMatchesAFrameIsNotThrownAway(t *testing.T) {
	game := gunnerGame(false)
	for _, degrees := range []float64{15, 45, 90} {
		m, _ := game.model(t, "a.3do")
		m.Nodes[2].Rotation = geom.Turn(geom.Y, degrees*math.Pi/180)
		if degrees != 90 { // the script's steps are a little short of whole degrees
			geom.Animate(&m.Clips[0].Tracks[0], m.Clips[0].Tracks[0].Times[int(degrees/3)], &m.Nodes[2])
		}
		game.refuses(t, m, `"head"`, `"open"`, "pose=undo", "pose=keep")
		undone, kept := game.after(t, m, "pose=undo")["a.3do"], game.after(t, m, "pose=keep")["a.3do"]
		if !bytes.Equal(undone, game["a.3do"]) || bytes.Equal(kept, game["a.3do"]) {
			t.Errorf("at %v degrees, the option is not followed", degrees)
		}
	}
	m, _ := game.model(t, "a.3do")
	m.Nodes[1].Rotation = media.Quat{3: 1}
	game.refuses(t, m, `"larm" stands as it does before its script has run`)
}

func TestThePlateStaysOnTheGroundUnderTheModel(t *testing.T) {
	game := files{"a.3do": gunner.bytes()}
	plate := func(half media.Vec3) [2]media.Vec3 { return [2]media.Vec3{geom.Scaled(half, -1), half} }
	for what, c := range map[string]struct {
		edit func(*media.Model)
		want [2]media.Vec3
	}{
		"doubled": {func(m *media.Model) { m.Nodes[0].Scale = media.Vec3{2, 2, 2} }, plate(media.Vec3{16, 0, 16})},
		"raised":  {func(m *media.Model) { m.Nodes[0].Translation[geom.Y] = 4 }, plate(media.Vec3{8, 0, 8})},
		"tilted":  {func(m *media.Model) { m.Nodes[0].Rotation = geom.Turn(geom.X, 0.4) }, plate(media.Vec3{8, 0, 8})},
		"a new, scaled hull": {func(m *media.Model) {
			m.Nodes[0].Mesh, m.Nodes[0].Scale = painted(4, whole...).Nodes[0].Mesh, media.Vec3{5, 5, 5}
		}, plate(media.Vec3{8, 0, 8})},
		"a new model": {func(m *media.Model) {
			*m = *painted(4, whole...)
			m.Nodes[0].Scale, m.Nodes[0].Rotation = media.Vec3{3, 2, 1}, geom.Turn(geom.X, -math.Pi/2)
			m.Nodes[0].Translation[geom.Y] = 4
		}, [2]media.Vec3{{}, {24, 0, 16}}},
	} {
		m, _ := game.model(t, "a.3do")
		c.edit(m)
		root := rootOf(game.after(t, m)["a.3do"])
		low, high := media.Vec3{999, 999, 999}, media.Vec3{-999, -999, -999}
		for _, corner := range root.Faces[root.Selection].Corners {
			for axis, v := range root.Vertices[corner] {
				at := float32(v+root.Origin[axis]) / (1 << 16)
				low[axis], high[axis] = min(low[axis], at), max(high[axis], at)
			}
		}
		testkit.WantNear(t, what+", the low corner", low, c.want[0], 0.01)
		testkit.WantNear(t, what+", the high corner", high, c.want[1], 0.01)
	}
}

func TestANewSelectionBeyondTheFacesIsRefused(t *testing.T) {
	stray := gunner
	stray.selection = 100
	_, err := imported(testkit.Source("a.3do", gunner.bytes()), "a.json", jsonOf(stray.bytes()))
	testkit.WantError(t, err, fault.ErrDoesNotFit, `"base"`, "selection is 99", "0 to 1")
	wantWarning(t, testkit.Must(imported(nil, "a.json", jsonOf(stray.bytes()))).Warnings, "99, is none of its faces")
	written := testkit.Must(imported(testkit.Source("a.3do", stray.bytes()), "a.json", jsonOf(stray.bytes())))
	testkit.WantEqual(t, "a mod's own", []int32{rootOf(written.Data).Selection}, 99)
}

func TestNewNamesThatNoScriptCanUseAreWarnedOf(t *testing.T) {
	m := new(media.Model)
	m.Add("base.001", media.NoParent)
	for _, name := range []string{"gun-mount", "Hull Body", "leg.001", "leg.002", "2nd", "arm", "Arm"} {
		m.Add(name, 0)
	}
	written := testkit.Must(imported(nil, "a.glb", glbOf(m)))
	testkit.WantEqual(t, "the root", []string{rootOf(written.Data).Name}, "base")
	if w := written.Warnings; len(w) != 2 ||
		!strings.HasSuffix(w[0], `["Hull Body" "leg.001" "leg.002" "2nd"]`) || !strings.HasSuffix(w[1], `["arm" "Arm"]`) {
		t.Errorf("the warnings are %q", w)
	}

	m.Nodes[1].Translation[geom.X]++
	if again := testkit.Must(imported(testkit.Source("a.3do", written.Data), "a.glb", glbOf(m))); len(again.Warnings) > 0 {
		t.Errorf("old names give the warnings %q", again.Warnings)
	}
}
