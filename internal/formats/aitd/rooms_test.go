package aitd_test

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/archive"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const painted, red = 10, 9

// furnishedRooms and furnishedCamera are the entries of the floor in furnishedGame.
func furnishedRooms() []byte {
	room := func(x int) []byte { return words(14, 32, x, 0, 0, 1, 0, 1, -300, 300, -300, 300, -300, 100, 0, 0, 0) }
	return tableOf(room(0), room(10))
}

func furnishedCamera(z int) []byte {
	mask := words(1, 1, 14, -300, 400, -100, 600, 1, 4, 0, 0, 319, 0, 319, 99, 0, 99, 0)
	return join(words(0, 0, 0, 10, 0, z, 0, 200, 200, 1), words(1, 32, 32+len(mask), 0, 0, 0), mask, words(0))
}

// furnishedGame has cameras that look along Z from inside a collider. They see room 1, where squares of a metre stand
// five metres away and so take 40 pixels. A mask over the picture's upper half has its zone around the left one.
func furnishedGame() files {
	square := bodyOf(1, []int{-500, -500, 0, 500, -500, 0, 500, 500, 0, -500, 500, 0}, nil, polygon(0, red, 0, 1, 2, 3))
	at := func(floor, room, x int) map[int]int {
		return map[int]int{bodyField: 0, floorField: floor, roomField: room, xField: x, zField: 5000}
	}
	return files{
		"ETAGE02.PAK":  pakOf(furnishedRooms(), tableOf(furnishedCamera(0), furnishedCamera(-10), furnishedCamera(0))),
		"CAMERA02.PAK": pakOf(filled(painted, 64000), filled(painted+1, 64000), filled(painted+2, 64000)),
		"LISTBODY.PAK": pakOf(square, chain(3)),
		"LISTANIM.PAK": pakOf(words(1, 3, 10, 0, 0, 0, 0, 0, 0, 0, 1, 0, -1000, 0, 0, 0, 0, 0)),
		"OBJETS.ITD": recordsOf(at(2, 1, -2000), at(2, 1, 2000), at(2, 0, 0), at(3, 1, 0),
			map[int]int{bodyField: 1, floorField: 2, roomField: 0, xField: 7000, yField: -300, turnField: 256, animationField: 0}),
	}
}

func TestObjectsStandInTheirRoomsAndPoses(t *testing.T) {
	model := decode[*media.Model](t, furnishedGame().open(t, "ETAGE02.PAK"))
	var objects []string
	for _, node := range model.Nodes {
		if node.Properties["object"] != nil {
			objects = append(objects, node.Name)
		}
	}
	testkit.WantEqual(t, "the objects", objects, "object 0", "object 1", "object 2", "object 4")
	low, _ := extent(t, model, "object 1")
	testkit.WantNear(t, "a square's corner", low, media.Vec3{1.6, -0.5, -5}, 1e-5)

	n := nodeNamed(t, model, "object 4")
	lifted := turn(vec{100 + 10, -200 + 20 - 1000, 30 - 40}, vec{0, 256, 0}) // the chain's third vertex
	got := geom.Pose(model, nil, 0)[n].Apply(model.Nodes[n].Mesh.Primitives[0].Positions[2])
	testkit.WantNear(t, "a posed vertex", got, inModel(vec{lifted[0] + 7000, lifted[1] - 300, lifted[2]}), 1e-4)
}

func TestACameraShowsTheRoomAsTheGameDoes(t *testing.T) {
	all := furnishedGame()
	whole, single := decode[*media.Model](t, all.open(t, "ETAGE02.PAK")), decode[*media.Model](t, all.open(t, "ETAGE02.PAK", "camera", "0"))
	through := func(model *media.Model, camera string) image.Image {
		return render.Through(model, nodeNamed(t, model, camera), image.Pt(320, 200))
	}
	want := func(backdrop uint8) []byte {
		img := image.NewPaletted(image.Rect(0, 0, 320, 200), game.UsualPalette())
		for i := range img.Pix {
			p := image.Pt(i%320, i/320)
			if img.Pix[i] = backdrop; p.In(image.Rect(60, 100, 100, 120)) || p.In(image.Rect(220, 80, 260, 120)) {
				img.Pix[i] = red
			}
		}
		return testkit.Pixels(img)
	}
	for name, got := range map[string]image.Image{
		"its view":         decode[*media.Picture](t, all.open(t, "ETAGE02.PAK/camera00-view")).Frames[0].Image,
		"the whole floor":  through(whole, "camera 0"),
		"the camera's own": through(single, "camera 0"),
	} {
		if !bytes.Equal(testkit.Pixels(got), want(painted)) {
			t.Errorf("%s shows something else", name)
		}
	}
	if !bytes.Equal(testkit.Pixels(through(whole, "camera 2")), want(painted+2)) {
		t.Error("a camera with the same eye shows something else")
	}
	// This eye lies in the very face of a collider.
	if got := color.NRGBAModel.Convert(through(whole, "camera 1").At(5, 5)); got != game.UsualPalette()[painted+1] {
		t.Errorf("the second camera shows %v", got)
	}
}

func TestAMissingBodyCostsOnlyItsObject(t *testing.T) {
	all := furnishedGame()
	all["LISTBODY.PAK"] = pakOf(chain(3))
	n := all.open(t, "ETAGE02.PAK")
	model, err := testkit.Decode[*media.Model](t, n.Identify().Format, n.Source())
	testkit.WantError(t, err, fault.ErrDamaged, "object 4", "no body 1")
	nodeNamed(t, model, "object 2")
}

func TestAMissingAnimationLeavesItsObjectAtRest(t *testing.T) {
	all := furnishedGame()
	all["OBJETS.ITD"] = recordsOf(map[int]int{bodyField: 1, floorField: 2, roomField: 0, animationField: 7})
	n := all.open(t, "ETAGE02.PAK")
	model, err := testkit.Decode[*media.Model](t, n.Identify().Format, n.Source())
	testkit.WantError(t, err, fault.ErrDamaged, "object 0", "no animation 7")
	nodeNamed(t, model, "object 0")
}

func TestManyMasksOverOneObjectTakeLittleMemory(t *testing.T) {
	const count = 4000
	masks := join(words(count), bytes.Repeat(words(1, 2+12*count, -900, -900, 900, 900), count), words(0, 1, 80, 100))
	all := furnishedGame()
	all["ETAGE02.PAK"] = pakOf(tableOf(roomOf(0, 0, 0), roomOf(10, 0, 0)),
		tableOf(join(words(0, 0, 0, 10, 0, 0, 0, 200, 200, 1), words(1, 34, 32, 0, 0, 0), words(0), masks)))
	n, before := all.open(t, "ETAGE02.PAK", "camera", "0"), testkit.Allocated()
	nodeNamed(t, decode[*media.Model](t, n), "camera 0 mask over 0")
	if used := testkit.Allocated() - before; used > 50<<20 {
		t.Errorf("%d MB were allocated", used>>20)
	}
}

func TestCountlessObjectsAreRefused(t *testing.T) {
	all, ball := furnishedGame(), join([]byte{3, 0, 1, 0}, words(50, 0))
	all["LISTBODY.PAK"] = pakOf(bodyOf(1, []int{0, 0, 0}, nil, slices.Repeat([][]byte{ball}, 300)...))
	all["OBJETS.ITD"] = recordsOf(slices.Repeat([]map[int]int{{bodyField: 0, floorField: 2, roomField: 1}}, 1000)...)
	n := all.open(t, "ETAGE02.PAK")
	_, err := testkit.Decode[*media.Model](t, n.Identify().Format, n.Source())
	testkit.WantError(t, err, fault.ErrLimit, "furnishing")
}

// FuzzFurnishedFloor reaches the objects, the stages and the miniatures, which a floor without its game lacks.
func FuzzFurnishedFloor(f *testing.F) {
	game := furnishedGame()
	game["CAMERA02.PAK"] = pakOf(filled(painted, 64000))
	f.Add(furnishedRooms(), tableOf(furnishedCamera(-10)), game["OBJETS.ITD"])
	f.Fuzz(func(t *testing.T, rooms, cameras, objects []byte) {
		game["ETAGE02.PAK"], game["OBJETS.ITD"] = pakOf(rooms, cameras), objects
		parts, _ := archive.Floor.Parts(game.inMemory(t, "ETAGE02.PAK").Source())
		if len(parts) == 0 {
			return
		}
		model, _ := parts[0].Decode()
		if _, err := format.Check(model); err != nil {
			t.Errorf("the model cannot be exported: %v", err)
		}
	})
}
