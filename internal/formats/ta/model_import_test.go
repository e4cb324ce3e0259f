package ta_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var whole = [][2]float32{{0, 0}, {0, 1}, {1, 1}, {1, 0}}

// quarters is a picture that is red and green above, and yellow and blue below.
func quarters(side int) *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, side, side), palette.Standard())
	for i := range img.Pix {
		img.Pix[i] = red + uint8(i%side*2/side+i/side*2/side*2)
	}
	return img
}

// painted is a model of one square or triangle, whose corners show these places of quarters.
func painted(side int, uvs ...[2]float32) *media.Model {
	texture := &media.Texture{Image: quarters(side), Wrap: [2]media.Wrap{media.Repeat}}
	p := media.Primitive{Material: &media.Material{Name: "paint", Texture: texture}}
	geom.AddPolygon(&p, []media.Vec3{{0, 8, 0}, {0, 0, 0}, {8, 0, 0}, {8, 8, 0}}[:len(uvs)], uvs)
	m := new(media.Model)
	m.Add("base", media.NoParent)
	m.Nodes[0].Mesh = &media.Mesh{Primitives: []media.Primitive{p}}
	return m
}

// after takes a model through a GLB into the game, in the place of a.3do if it has one, and returns the game with the edit.
func (all files) after(t *testing.T, m *media.Model, settings ...string) files {
	t.Helper()
	var original *format.Source
	if all["a.3do"] != nil {
		original = all.open(t, "a.3do").Source()
	}
	written, err := imported(original, "a.glb", glbOf(m), settings...)
	if err != nil {
		t.Fatal(err)
	}
	game := files{"a.3do": written.Data}
	for name, data := range all {
		if name != "a.3do" {
			game[name] = data
		}
	}
	for _, extra := range written.Extras {
		game[extra.Path] = testkit.Must(extra.Content(nil))
	}
	return game
}

// wantLook compares a game's a.3do, whose quads are stretched evenly, with a model from the front.
func (all files) wantLook(t *testing.T, what string, want *media.Model) {
	t.Helper()
	got, warnings := all.model(t, "a.3do", "subdivide=8")
	draw := func(m *media.Model) []byte {
		return render.Draw(shown(m), render.Bounds(shown(want)), render.View{Size: 40}).Pix
	}
	a, b, wrong := draw(got), draw(want), 0
	for i := range a {
		wrong += (int(max(a[i], b[i]) - min(a[i], b[i]))) / 160
	}
	if slices.Max(b) == 0 {
		t.Fatalf("%s: the model to compare with shows nothing", what)
	}
	if wrong > 12 || len(warnings) > 0 {
		t.Errorf("%s: %d channels of the picture are wrong; warnings: %q", what, wrong, warnings)
	}
}

func TestOrdinaryUVsAreBaked(t *testing.T) {
	for what, uvs := range map[string][][2]float32{
		"whole":    whole,
		"turned":   {{1, 0}, {0, 0}, {0, 1}, {1, 1}},
		"mirrored": {{1, 0}, {1, 1}, {0, 1}, {0, 0}},
		"a part":   {{0.25, 0.25}, {0.25, 1}, {0.75, 1}, {0.75, 0.25}},
		"slanted":  {{0.5, 0}, {0, 0.5}, {0.5, 1}, {1, 0.5}},
		"repeated": {{-1, 0}, {-1, 1}, {1, 1}, {1, 0}},
		"kinked":   {{0, 0}, {0, 1}, {1, 1}, {0.6, 0.4}},
		"triangle": {{0.1, 0}, {0, 1}, {1, 0.9}},
	} {
		game := files{}.after(t, painted(32, uvs...))
		game.wantLook(t, what, painted(32, uvs...))
		if bytes.Contains([]byte(jsonOf(game["a.3do"])), []byte("paint")) || game["textures/new.gaf"] == nil {
			t.Errorf("%s: nothing was baked", what)
		}
		spring := files{"a.3do": wallOf("skin").bytes(), "unittextures/tatex/teamtex.txt": nil}
		spring.after(t, painted(32, uvs...)).wantLook(t, what+" for Spring", painted(32, uvs...))
	}
}

func TestATranslucentTextureKeepsItsColours(t *testing.T) {
	glass := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	for i := range 16 {
		c := colorAt(quarters(4), i%4, i/4)
		c.A = uint8(i * 8)
		glass.SetNRGBA(i%4, i/4, c)
	}
	for _, mode := range []media.AlphaMode{media.Blend, media.Cutout} {
		m := painted(4, whole...)
		material := m.Nodes[0].Mesh.Primitives[0].Material
		material.Alpha, material.Texture.Image = mode, glass
		_, err := imported(nil, "a.glb", glbOf(m))
		testkit.WantError(t, err, fault.ErrDoesNotFit, `material "paint"`, "transparent", "reduce=nearest")
		written := testkit.Must(imported(nil, "a.glb", glbOf(m), "reduce=nearest"))
		wantWarning(t, written.Losses, `material "paint" became opaque`)

		spring := files{"a.3do": wallOf("skin").bytes(), "unittextures/tatex/teamtex.txt": nil}
		for what, game := range map[string]files{"for the game": {}, "for Spring": spring} {
			game.after(t, m, "reduce=nearest").wantLook(t, what, painted(4, whole...))
		}
	}
}

func TestEqualPicturesAreSharedAndPlainOnesAreColours(t *testing.T) {
	m := painted(4, whole...)
	for n, uvs := range [][][2]float32{{{2, 0}, {2, 1}, {3, 1}, {3, 0}}, {{0, 0}, {0, 0.5}, {0.5, 0.5}, {0.5, 0}}} {
		m.Nodes[m.Add(fmt.Sprint("copy", n), 0)].Mesh = painted(4, uvs...).Nodes[0].Mesh
	}
	got, _ := files{}.after(t, m).model(t, "a.3do")
	if names := materials(got); names[0] != names[1] || names[2] != "color_249" {
		t.Errorf("the materials are %q", names)
	}
}

func TestAMovedQuadKeepsItsTextureThoughItWasSubdivided(t *testing.T) {
	skewed := wallOf("Skin")
	skewed.vertices[0][0] = -9
	game := files{"a.3do": skewed.bytes(), "textures/a.gaf": gafOf(entry{"skin", []frame{{width: 2, height: 2, pixels: quarters(2).Pix}}})}
	m, _ := game.model(t, "a.3do", "subdivide=3")
	for i := range m.Nodes[0].Mesh.Primitives[0].Positions {
		m.Nodes[0].Mesh.Primitives[0].Positions[i][1] += 2
	}
	for i := range skewed.vertices {
		skewed.vertices[i][1] += 2
	}
	testkit.WantEqual(t, "the model", []string{jsonOf(game.after(t, m)["a.3do"])}, jsonOf(skewed.bytes()))

	m.Nodes[0].Scale[geom.X] = -1
	game.after(t, m).wantLook(t, "mirrored", m)
	m.Nodes[0].Scale[geom.X], m.Nodes[0].Mesh.Primitives[0].Material.Texture.Image.(*image.Paletted).Pix[0] = 1, white
	game.after(t, m).wantLook(t, "repainted", m)
}

func TestAPoseIsNoEdit(t *testing.T) {
	slide := join(push(30<<16, 30<<16), op(0x01000, arm, y), sleep(1000))
	scripts := cobOf(script{name: "Create", code: turnNow(arm, y, 0x4000)}, script{name: "Activate", code: slide})
	game := files{"a.3do": soldier.bytes(), "a.cob": scripts}
	m, _ := game.model(t, "a.3do")
	m.Nodes[1].Translation[geom.Y] += 10
	_, err := imported(game.open(t, "a.3do").Source(), "a.glb", glbOf(m))
	testkit.WantError(t, err, fault.ErrDoesNotFit, `"larm"`, `"open"`, "pose=undo")
	_, err = imported(testkit.Source("a.3do", game["a.3do"]), "a.glb", glbOf(m))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "a script that was not found", "--with")
	if !bytes.Equal(game.after(t, m, "pose=undo")["a.3do"], game["a.3do"]) {
		t.Error("the pose was written")
	}
	m.Nodes[1].Translation[geom.X]++ // off the track
	m.Nodes[2].Name = "muzzle"
	moved := piece{name: "base", children: slices.Clone(soldier.children)}
	moved.children[0].origin, moved.children[0].children = [3]int{6, 17, -2}, []piece{{name: "muzzle", origin: [3]int{0, 0, -9}}}
	testkit.WantEqual(t, "the model", []string{jsonOf(game.after(t, m)["a.3do"])}, jsonOf(moved.bytes()))

	unscripted, _ := game.model(t, "a.3do", "script=false")
	if !bytes.Equal(game.after(t, unscripted)["a.3do"], game["a.3do"]) {
		t.Error("a model without its script's resting pose is an edit")
	}
}

func TestModelsThatDoNotFitAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		edit func(*media.Model, *media.Primitive)
		kind error
		want string
	}{
		{func(m *media.Model, p *media.Primitive) {
			m.Nodes[0].Skin, p.Joints = &media.Skin{Joints: []int{0}, Origins: []media.Vec3{{}}}, make([]uint16, 4)
		}, fault.ErrDoesNotFit, `"base" is a skinned mesh`},
		{func(m *media.Model, _ *media.Primitive) { m.Nodes[0].Scale = media.Vec3{} }, fault.ErrDoesNotFit, "scaled to nothing"},
		{func(m *media.Model, _ *media.Primitive) { m.Nodes[0].Translation[0] = 40000 }, fault.ErrDoesNotFit, "scale the model down"},
		{func(_ *media.Model, p *media.Primitive) { p.Material.Color = color.Gray{200} }, fault.ErrDoesNotFit, "reduce=nearest"},
		{func(_ *media.Model, p *media.Primitive) { p.Material.Texture.Image = quarters(300) }, fault.ErrDoesNotFit, "side=256"},
		{func(_ *media.Model, p *media.Primitive) {
			p.Material.Texture.Image = quarters(256)
			for n := range 300 {
				u := float32(n) / 256
				geom.AddPolygon(p, p.Positions[:3], [][2]float32{{u, 0}, {u, 0.7}, {u + 0.7, 0.7}})
			}
		}, fault.ErrLimit, "baking takes more"},
		{func(_ *media.Model, p *media.Primitive) {
			*p = media.Primitive{Shape: media.Points}
			for n := range math.MaxUint16 + 2 {
				geom.AddPolygon(p, []media.Vec3{{float32(n % 256), float32(n / 256)}}, nil)
			}
		}, fault.ErrDoesNotFit, "65536 vertices"},
		{func(m *media.Model, p *media.Primitive) {
			p.Indices = slices.Repeat(p.Indices, 500)
			for range 1000 {
				m.Nodes = append(m.Nodes, m.Nodes[0])
			}
		}, fault.ErrLimit, "triangles"},
	} {
		m := painted(4, slices.Clone(whole)...)
		c.edit(m, &m.Nodes[0].Mesh.Primitives[0])
		_, err := imported(nil, "a.glb", glbOf(m))
		testkit.WantError(t, err, c.kind, c.want)
	}
}

func TestLoosePNGsAreTexturesThroughWith(t *testing.T) {
	var file bytes.Buffer
	png.Encode(&file, quarters(1))
	game := files{"mod/a.3do": wallOf("skin").bytes(), "mod/a.gaf": skin(green),
		"art/deep/SKIN.png": file.Bytes(), "b/b.3do": wallOf("skin").bytes()}
	for _, c := range []struct {
		model, with string
		want        int
	}{{"mod/a.3do", "art/deep", red}, {"mod/a.3do", "art/deep/SKIN.png", red}, {"mod/a.3do", "art", green}, {"b/b.3do", "art", red}} {
		m, _ := game.model(t, c.model, "with="+c.with)
		testkit.WantEqual(t, c.model+" with "+c.with, paint(m), palette.Standard()[c.want].(color.NRGBA))
	}
}

func TestS3OHasTheTreeOneAtlasAndTeamColour(t *testing.T) {
	type vertex struct {
		Position, Normal media.Vec3
		U, V             float32
	}
	type record struct {
		Name, Children, ChildrenAt, Vertices, VerticesAt, _, Kind, Indices, IndicesAt, _ uint32
		Offset                                                                           media.Vec3
	}
	unit := wallOf("logo", "skin")
	unit.children = []piece{{name: "flare", origin: [3]int{1, 2, -3}, vertices: [][3]int{{0, 0, 0}, {0, 0, -1}}}}
	logos := append([]frame{dot(blue), dot(red)}, slices.Repeat([]frame{dot(88)}, 8)...) // half as bright for the white player
	game := files{"a.3do": unit.bytes(), "textures/logos.gaf": gafOf(entry{"logo", logos}),
		"textures/a.gaf": gafOf(entry{"skin", []frame{{width: 2, height: 2, pixels: quarters(2).Pix}}})}
	out := testkit.Must(testkit.Target(model.Format, "s3o", game.open(t, "a.3do").Source()))
	file, atlas := out[".s3o"], testkit.Must(png.Decode(bytes.NewReader(out[".s3o-1.png"])))
	at := func(offset uint32, into any) { testkit.Must(binary.Decode(file[offset:], binary.LittleEndian, into)) }
	var links [4]uint32
	var root, flare record
	var child uint32
	at(36, &links)
	at(links[0], &root)
	at(root.ChildrenAt, &child)
	at(child, &flare)
	if !bytes.HasPrefix(file, []byte("Spring unit\x00")) || !bytes.HasPrefix(file[links[2]:], []byte("a.s3o-1.png\x00")) ||
		root.Indices != 12 || flare.Offset != (media.Vec3{1, 2, 3}) || flare.Vertices != 2 || flare.Indices != 0 {
		t.Fatalf("the pieces are %+v and %+v", root, flare)
	}
	vertices := make([]vertex, root.Vertices)
	at(root.VerticesAt, vertices)
	nearCorner := func(v, opposite vertex) color.NRGBA {
		size := atlas.Bounds().Size()
		return colorAt(atlas, int((3*v.U+opposite.U)/4*float32(size.X)), int((3*v.V+opposite.V)/4*float32(size.Y)))
	}
	testkit.WantEqual(t, "the team's texel, and the skin's top left and bottom left",
		[]color.NRGBA{nearCorner(vertices[0], vertices[2]), nearCorner(vertices[4], vertices[6]), nearCorner(vertices[5], vertices[7])},
		color.NRGBA{A: 124}, color.NRGBA{R: 255}, color.NRGBA{R: 255, G: 255})
	testkit.WantEqual(t, "the skin's top left", []media.Vec3{vertices[4].Position, vertices[4].Normal},
		media.Vec3{2, 3, 1}, media.Vec3{0, 0, 1})
}
