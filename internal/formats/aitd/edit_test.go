package aitd_test

import (
	"bytes"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// puppet has a pentagon of noise in group 0, and in group 1 a two-sided triangle, a line, a point and a disc.
var puppet = bodyOf(3, []int{0, 0, 0, 0, -500, 0, 200, -600, 0, 400, -500, 0, 400, 0, 0, 0, -100, 0, 0, -300, 100, 200, -100, 50},
	[][4]int{{0, 5, 0, -1}, {5, 3, 1, 0}},
	polygon(1, 37, 0, 1, 2, 3, 4), polygon(0, 9, 5, 6, 7), polygon(0, 9, 7, 6, 5),
	join([]byte{0, 0, 20, 0}, words(30, 36)), join([]byte{6, 6, 21, 0}, words(42)), join([]byte{3, 4, 48, 0}, words(70, 36)))

// edited takes the puppet through an editor that drops lines and points.
func edited(t *testing.T, change func(model *media.Model, mesh *media.Mesh), settings ...string) (testkit.Written, error) {
	model := modelOf(t, puppet)
	mesh := model.Nodes[0].Mesh
	mesh.Primitives = slices.DeleteFunc(mesh.Primitives, func(p media.Primitive) bool { return p.Shape != media.Triangles })
	change(model, mesh)
	return testkit.Encode(body.Format, testkit.Source("a.body", puppet), model, settings...)
}

// shapesIn reads a written body as the game would, and tells each primitive's first four bytes and its corners.
func shapesIn(data []byte) (shapes []string) {
	word := func(at int) int { return int(int16(game.Word(data, at))) }
	at := 16 + word(14)
	points := make([][3]int, word(at))
	for i := range points {
		points[i] = [3]int{word(at + 2 + 6*i), word(at + 4 + 6*i), word(at + 6 + 6*i)}
	}
	at += 2 + 6*len(points)
	if word(0)&2 != 0 {
		groups := word(at)
		for g := range groups {
			record := at + 2 + 2*groups + word(at+2*(groups-g)) // the order table ends with the root
			base := points[word(record+4)/6]
			for v := word(record) / 6; v < word(record)/6+word(record+2); v++ {
				points[v] = [3]int{points[v][0] + base[0], points[v][1] + base[1], points[v][2] + base[2]}
			}
		}
		at += 2 + 18*groups
	}
	for at += 2; at < len(data); {
		text, corners := fmt.Sprint(data[at:at+4]), map[byte]int{0: 2, 1: int(data[at+1]), 2: 1, 3: 1, 6: 1}[data[at]]
		if at += 4; data[at-4] == 3 {
			text, at = fmt.Sprint(text, " r", word(at)), at+2
		}
		for ; corners > 0; corners, at = corners-1, at+2 {
			text += fmt.Sprint(" ", points[word(at)/6])
		}
		shapes = append(shapes, text)
	}
	return shapes
}

const (
	pentagon = "[1 5 1 37] [0 0 0] [0 -500 0] [200 -600 0] [400 -500 0] [400 0 0]"
	front    = "[1 3 0 9] [0 -600 0] [0 -800 100] [200 -600 50]"
	rear     = "[1 3 0 9] [200 -600 50] [0 -800 100] [0 -600 0]"
	wire     = "[0 0 20 0] [0 -600 0] [0 -800 100]"
	speck    = "[6 6 21 0] [200 -600 50]"
	disc     = "[3 4 48 0] r70 [0 -800 100]"
)

func TestAnUntouchedBodyKeepsItsBytes(t *testing.T) {
	dropRear := func(_ *media.Model, mesh *media.Mesh) { mesh.Primitives[1].Indices = mesh.Primitives[1].Indices[:3] }
	for _, change := range []func(*media.Model, *media.Mesh){func(*media.Model, *media.Mesh) {}, dropRear} {
		if written, err := edited(t, change); err != nil || !bytes.Equal(written.Data, puppet) {
			t.Errorf("it came back as %q: %v", shapesIn(written.Data), err)
		}
	}
}

func TestANewColourKeepsThePolygonAndItsStyle(t *testing.T) {
	written := testkit.Must(edited(t, func(_ *media.Model, mesh *media.Mesh) {
		mesh.Primitives[0].Material.Color = color.NRGBA{0x68, 0x90, 0x8F, 0xFF} // next to index 99, which noise shows for 98
	}))
	testkit.WantEqual(t, "the shapes", shapesIn(written.Data), strings.Replace(pentagon, "37", "98", 1), front, rear, wire, speck, disc)
}

func moveGroup(mesh *media.Mesh, group uint16, by media.Vec3) {
	for _, p := range mesh.Primitives {
		for i, joint := range p.Joints {
			if joint == group {
				p.Positions[i] = geom.Add(p.Positions[i], by)
			}
		}
	}
}

func TestLinesAndDiscsFollowTheirGroup(t *testing.T) {
	written := testkit.Must(edited(t, func(model *media.Model, mesh *media.Mesh) {
		moveGroup(mesh, 1, media.Vec3{0, 1, 0})
		model.Nodes[0].Skin.Origins[1] = media.Vec3{0, 1.5, 0}
	}, "box=fit"))
	shapes, up := shapesIn(written.Data), strings.NewReplacer("-600", "-1600", "-800", "-1800").Replace
	testkit.WantEqual(t, "the first shapes", shapes[:4], pentagon, up(wire), up(speck), up(disc))
	testkit.WantEqual(t, "the box", written.Data[2:14], words(0, 400, -1800, 0, 0, 100)...)
	again := modelOf(t, written.Data)
	testkit.WantNear(t, "the joint", again.Nodes[nodeNamed(t, again, "group 1")].Translation, media.Vec3{0, 1.5, 0}, 1e-6)
	testkit.WantEqual(t, "the count", []int{len(shapes)}, 6)
}

func TestANewMeshGoesWithItsBoneAndFacesItsFront(t *testing.T) {
	written := testkit.Must(edited(t, func(model *media.Model, _ *media.Mesh) {
		bone := model.Add("tail", nodeNamed(t, model, "group 1"))
		model.Nodes[bone].Rotation = geom.Turn(geom.Z, 1) // a pose
		skin := model.Nodes[0].Skin
		skin.Joints, skin.Origins = append(skin.Joints, bone), append(skin.Origins, media.Vec3{1, 0, 0})
		quad := media.Primitive{Positions: []media.Vec3{{}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, Indices: []uint32{0, 1, 2, 0, 2, 3}}
		model.Nodes[model.Add("flag", bone)].Mesh = &media.Mesh{Primitives: []media.Primitive{quad}}
	}))
	shapes := shapesIn(written.Data)
	testkit.WantEqual(t, "the old shapes", shapes[:6], pentagon, front, rear, wire, speck, disc)
	again := modelOf(t, written.Data)
	for _, f := range remesh.Faces(again.Nodes[0].Mesh) {
		if f.Material.Name == "flat-1" && (f.Corners[0].Joint != 2 || geom.Normal(f.Points())[geom.Z] <= 0) {
			t.Errorf("the flag has the face %v", f)
		}
	}
	if len(shapes) != 7 || !strings.HasPrefix(shapes[6], "[1 4 0 1]") || !strings.Contains(shapes[6], "[2000 -1000 0]") {
		t.Errorf("the new shapes are %q", shapes[6:])
	}
}

func TestABodyFromNothingHasItsGroupsAndShapes(t *testing.T) {
	shapes := shapesIn(testkit.Must(testkit.Encode(body.Format, nil, modelOf(t, puppet))).Data)
	isPentagon := func(s string) bool { return strings.HasPrefix(s, "[1 5 1 37]") }
	if len(shapes) != 6 || !slices.Contains(shapes, disc) || !slices.ContainsFunc(shapes, isPentagon) {
		t.Errorf("the shapes are %q", shapes)
	}
}

func TestWhatTheGameCannotTakeIsRefused(t *testing.T) {
	triangles := func(count int, shared bool) func(*media.Model, *media.Mesh) {
		return func(_ *media.Model, mesh *media.Mesh) {
			for i := range count {
				x, shade := float32(i%300), color.NRGBA{uint8(i), uint8(i * 7), uint8(i / 2), 0xFF}
				p := media.Primitive{Positions: []media.Vec3{{}, {x / 100, 1, 1}, {x / 100, 2, 0}}, Indices: []uint32{0, 1, 2},
					Joints: make([]uint16, 3)}
				if p.Material = (&media.Material{Color: shade}); shared {
					p.Positions[1], p.Positions[2] = media.Vec3{float32(i % 25), 1, 1}, media.Vec3{float32(i / 25), 2, 0}
				}
				mesh.Primitives = append(mesh.Primitives, p)
			}
		}
	}
	for want, change := range map[string]func(*media.Model, *media.Mesh){
		"vertices, and the game has room for 400": triangles(250, false),
		"points, and the game has room for 400":   triangles(600, true),
		"decimate":                                triangles(70_000, true),
		"32 metres":                               func(_ *media.Model, mesh *media.Mesh) { moveGroup(mesh, 0, media.Vec3{40}) },
		"no skin":                                 func(m *media.Model, _ *media.Mesh) { m.Nodes[0].Skin = nil },
		`no bone "group 1"`:                       func(m *media.Model, _ *media.Mesh) { m.Nodes[4].Name, m.Nodes[5].Name = "arm", "hand" },
		"room for 30": func(m *media.Model, _ *media.Mesh) {
			for n := 2; n <= 30; n++ {
				m.Add(fmt.Sprint("group ", n), 4)
			}
		},
	} {
		_, err := edited(t, change)
		testkit.WantError(t, err, fault.ErrDoesNotFit, want)
	}
}

func FuzzBodyEdit(f *testing.F) {
	f.Add(puppet, chain(3))
	f.Add(chain(11), puppet)
	f.Fuzz(func(t *testing.T, old, data []byte) {
		model, _ := testkit.Decode[*media.Model](t, body.Format, testkit.Source("a", data))
		if model == nil {
			return
		}
		if written, err := testkit.Encode(body.Format, testkit.Source("a", old), model); err == nil {
			testkit.Must(body.Format.Describe(testkit.Source("a", written.Data)))
		}
	})
}
