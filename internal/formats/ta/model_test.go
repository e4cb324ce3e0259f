package ta_test

import (
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func lone(t *testing.T, p piece, settings ...string) *media.Model {
	t.Helper()
	return decode[*media.Model](t, model.Format, testkit.Source("a.3do", p.bytes(), settings...))
}

func shown(m *media.Model) []geom.Placed { return geom.Flatten(m, geom.Pose(m, nil, 0)) }

func materials(m *media.Model) (names []string) {
	for _, p := range shown(m) {
		names = append(names, p.Material.Name)
	}
	return names
}

// normals returns a vector for each triangle, which is twice as long as that is large.
func normals(p geom.Placed) (all []media.Vec3) {
	for c := range slices.Chunk(p.Indices, 3) {
		all = append(all, geom.Normal([]media.Vec3{p.Positions[c[0]], p.Positions[c[1]], p.Positions[c[2]]}))
	}
	return all
}

var soldier = piece{name: "base", children: []piece{
	{name: "larm", origin: [3]int{5, 7, -2}, vertices: wall, faces: []face{flat(red, 0, 1, 2, 3)},
		children: []piece{{name: "flare", origin: [3]int{0, 0, -9}}}},
	{name: "head", origin: [3]int{0, 9, 0}},
}}

func TestModelIsMirroredAndKeepsItsTree(t *testing.T) {
	m := lone(t, soldier)
	var names []string
	var parents []int
	for _, node := range m.Nodes {
		names, parents = append(names, node.Name), append(parents, node.Parent)
	}
	testkit.WantEqual(t, "nodes", names, "base", "larm", "flare", "head")
	testkit.WantEqual(t, "parents", parents, media.NoParent, 0, 1, 0)
	testkit.WantNear(t, "the muzzle, to the left and in front", geom.Pose(m, nil, 0)[2][3], media.Vec3{5, 7, 11}, 0.01)
	arm := shown(m)[0]
	testkit.WantNear(t, "corner 0", arm.Positions[0], media.Vec3{3, 10, 3}, 0.01)
	testkit.WantEqual(t, "normals", normals(arm), media.Vec3{0, 0, 12}, media.Vec3{0, 0, 12})
}

func TestTextureIsUprightFromTheFront(t *testing.T) {
	skewed := wallOf("flag")
	skewed.vertices[0][0]++
	picture := frame{width: 2, height: 2, pixels: []byte{red, green, blue, white}}
	for name, p := range map[string]piece{"a rectangle": wallOf("flag"), "a subdivided quad": skewed} {
		m, _ := files{"objects3d/a.3do": p.bytes(), "textures/t.gaf": gafOf(entry{"FLAG", []frame{picture}})}.model(t, "objects3d/a.3do")
		scene := shown(m)
		front := render.Draw(scene, render.Bounds(scene), render.View{Size: 40})
		testkit.WantEqual(t, name, []any{colorAt(front, 15, 14), colorAt(front, 28, 14), colorAt(front, 15, 26), colorAt(front, 28, 26)},
			any(testkit.RGB(0xFF0000)), any(testkit.RGB(0x00FF00)), any(testkit.RGB(0x0000FF)), any(testkit.RGB(0xFFFFFF)))
		if back := render.Draw(scene, render.Bounds(scene), render.View{Size: 40, Yaw: 180}); colorAt(back, 20, 20).A != 0 {
			t.Errorf("%s shows from behind", name)
		}
	}
}

func TestOnlySkewedQuadsAreSubdivided(t *testing.T) {
	p := wallOf("a", "b")
	p.vertices[4][0] += 2
	game := files{"a.3do": p.bytes(), "t.gaf": gafOf(entry{"a", []frame{dot(1)}}, entry{"b", []frame{dot(2)}})}
	for setting, want := range map[string]int{"subdivide=1": 2, "subdivide=4": 32} {
		m, _ := game.model(t, "a.3do", setting)
		testkit.WantEqual(t, setting, []int{len(normals(shown(m)[0])), len(normals(shown(m)[1]))}, 2, want)
	}
}

func TestConcaveFaceKeepsItsArea(t *testing.T) {
	arrow := piece{name: "base", vertices: [][3]int{{0, 0, 0}, {2, 4, 0}, {4, 0, 0}, {2, 1, 0}}, faces: []face{flat(red, 0, 1, 2, 3)}}
	testkit.WantEqual(t, "normals", normals(shown(lone(t, arrow))[0]), media.Vec3{0, 0, 6}, media.Vec3{0, 0, 6})
}

func TestWhichFacesShow(t *testing.T) {
	both := face{corners: []int{0, 1, 2}, texture: "skin", color: 7, flags: 1}
	for name, c := range map[string]struct {
		selection int
		faces     []face
		want      []string
	}{
		"the selection":         {2, []face{flat(1, 0, 1, 2), flat(2, 0, 2, 3)}, []string{"color_1"}},
		"a selection too high":  {9, []face{flat(1, 0, 1, 2)}, []string{"color_1"}},
		"a selection by offset": {1 + 52 + 48 + 32, []face{flat(1, 0, 1, 2), flat(2, 0, 2, 3)}, []string{"color_1"}},
		"points and lines":      {0, []face{flat(1), flat(2, 99), flat(3, 0, 1)}, nil},
		"no flag":               {0, []face{{corners: []int{0, 1, 2}}, {corners: []int{0, 2, 3}, color: 0x105}}, []string{"color_5"}},
		"a name and the flag":   {0, []face{both}, []string{"color_7"}},
		"junk above the flag":   {0, []face{{corners: []int{0, 1, 2, 3}, texture: "skin", flags: 0xCDCC}}, []string{"skin"}},
		"the same corners":      {0, []face{flat(1, 0, 1, 2), flat(2, 1, 2, 0), flat(3, 2, 1, 0)}, []string{"color_2", "color_3"}},
		"from the bottom up": {0, []face{flat(1, 0, 1, 2), flat(2, 0, 1, 3), flat(3, 0, 2, 3)},
			[]string{"color_1", "color_3", "color_2"}},
		"a missing vertex": {0, []face{flat(1, 0, 1, 4), flat(2, 0, 1, 2)}, []string{"color_2"}},
	} {
		m := lone(t, piece{name: "base", selection: c.selection, vertices: wall, faces: c.faces})
		testkit.WantEqual(t, name, materials(m), c.want...)
	}
	child := piece{name: "arm", selection: 1, vertices: wall, faces: []face{flat(1, 0, 1, 2)}}
	testkit.WantEqual(t, "a child's selection", materials(lone(t, piece{name: "base", children: []piece{child}})), "color_1")

	spring, _ := files{"objects3d/a.3do": piece{name: "base", vertices: wall, faces: []face{both}}.bytes(),
		"unittextures/tatex/teamtex.txt": nil}.model(t, "objects3d/a.3do")
	testkit.WantEqual(t, "a name and the flag in Spring", materials(spring), "skin")
}

func TestTopCountsEachLevelFromZero(t *testing.T) {
	sunk := piece{name: "base", origin: [3]int{0, 10, 0}, children: []piece{{name: "keel", origin: [3]int{0, -8, 0}, vertices: wall}}}
	for want, p := range map[int32]piece{10 << 16: sunk, 3 << 16: wallOf("a")} {
		if facts := testkit.Must(model.Format.Describe(testkit.Source("a.3do", p.bytes()))); facts["top"] != want {
			t.Errorf("top is %v, want %d", facts["top"], want)
		}
	}
}

func TestDamagedModelNamesThePiece(t *testing.T) {
	const arm = 52 + len("base\x00")
	file := soldier.bytes()
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a cycle":           {patched(file, arm+48, arm), "met before"},
		"a shared piece":    {patched(file, arm+44, arm+52+48+32+5+8), "met before"},
		"a child outside":   {patched(file, arm+48, 1<<30), "1073741824"},
		"vertices outside":  {patched(file, arm+36, -8), "vertices"},
		"too many vertices": {patched(file, arm+4, 1<<31-1), "vertices"},
		"too many faces":    {patched(file, arm+8, -1), "faces"},
		"too many corners":  {patched(file, arm+52+48+4, 1<<30), "corners"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := testkit.Decode[*media.Model](t, model.Format, testkit.Source("a.3do", c.data))
			testkit.WantError(t, err, fault.ErrDamaged, `"larm" at offset 57`, c.want)
		})
	}
}

func TestModelBudgets(t *testing.T) {
	deep := piece{name: "p"}
	for range 300 {
		deep = piece{name: "p", children: []piece{deep}}
	}
	_, err := testkit.Decode[*media.Model](t, model.Format, testkit.Source("a.3do", deep.bytes()))
	testkit.WantError(t, err, fault.ErrLimit, "256 deep")

	var sharing []byte // each piece takes the whole file for its vertices
	for n := range 240 {
		sharing = append(sharing, le(1, 240*52/12, 0, -1, 0, 0, 0, 0, 0, 0, 0, (n+1)%240*52, 0)...)
	}
	_, err = testkit.Decode[*media.Model](t, model.Format, testkit.Source("a.3do", sharing))
	testkit.WantError(t, err, fault.ErrLimit, "add up")
}

func FuzzModel(f *testing.F) {
	testkit.Fuzz(f, model.Format, soldier.bytes(), wallOf("a", "b").bytes())
}
