package aitd_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/aitd/archive"
	"github.com/trowel/trowel/internal/formats/aitd/floor"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// tableOf ends its offsets with junk that is in range.
func tableOf(records ...[]byte) []byte {
	var table, body []byte
	for _, record := range records {
		table, body = join(table, longs(4*len(records)+8+len(body))), join(body, record)
	}
	return join(table, longs(5, 4*len(records)+20), body)
}

func roomOf(x, y, z int) []byte {
	return words(14, 32, x, y, z, 1, 0, 1, 100, 300, -2000, 0, 500, 900, 7, 9, 1, 0, 10, 0, 10, 0, 10, 1, 0)
}

// cameraOf sees room 1, with a cover zone and a mask: a square with a pixel beside it.
func cameraOf(second bool) []byte {
	header := words(60, 100, 20, 50, 300, -400, 300, 240, 200, 1)
	masks, zones := words(1, 1, 14, 1, 2, 3, 4), words(1, 3, 0, 0, 10, 0, 0, 20)
	if second {
		return join(header, words(1, 36, 48, 0, 0, 0, 0, 0), words(1, 1, 1, 2, 3, 4), zones)
	}
	masks = join(masks, words(1, 4, 10, 10, 12, 10, 12, 11, 10, 11), words(1, 20, 5))
	return join(header, words(1, 32, 32+len(masks), 0, 0, 0), masks, zones)
}

func floorOf(second bool) []byte {
	return pakOf(tableOf(roomOf(0, 0, 0), roomOf(100, 20, -300)), tableOf(cameraOf(second)))
}

func nodeNamed(t *testing.T, model *media.Model, name string) int {
	t.Helper()
	n := slices.IndexFunc(model.Nodes, func(n media.Node) bool { return n.Name == name })
	if n < 0 {
		t.Fatalf("there is no node %q", name)
	}
	return n
}

func extent(t *testing.T, model *media.Model, name string) (low, high media.Vec3) {
	t.Helper()
	n := nodeNamed(t, model, name)
	place := geom.Pose(model, nil, 0)[n]
	low, high = media.Vec3{1e9, 1e9, 1e9}, media.Vec3{-1e9, -1e9, -1e9}
	for _, p := range model.Nodes[n].Mesh.Primitives[0].Positions {
		for i, v := range place.Apply(p) {
			low[i], high[i] = min(low[i], v), max(high[i], v)
		}
	}
	return low, high
}

func TestRoomsLieAtTheirOrigins(t *testing.T) {
	for _, second := range []bool{false, true} {
		model := decode[*media.Model](t, files{"f": floorOf(second)}.open(t, "f"))
		// The stored (100, 20, -300) is (1000, -200, 3000) in the game, and so (1, 0.2, -3) here.
		for name, want := range map[string][2]media.Vec3{
			"room 1 collider 0":     {{1.1, 0.2, -3.9}, {1.3, 2.2, -3.5}},
			"camera 0 room 1 cover": {{1, 0.205, -3.2}, {1.1, 0.205, -3}},
			"camera00-room1-mask0":  {{1.01, 0.205, -3.04}, {1.03, 0.205, -3.02}},
		} {
			low, high := extent(t, model, name)
			testkit.WantNear(t, name, low, want[0], 1e-5)
			testkit.WantNear(t, name, high, want[1], 1e-5)
		}
		var layers []string
		for _, n := range model.Nodes {
			if n.Layer != "" {
				layers = append(layers, n.Layer)
			}
		}
		testkit.WantEqual(t, "the layers", layers, "colliders", "triggers", "cameras", "cover zones", "mask zones")
	}
}

func TestBoxesFaceOutwards(t *testing.T) {
	model := decode[*media.Model](t, files{"f": floorOf(false)}.open(t, "f"))
	box := model.Nodes[nodeNamed(t, model, "room 0 collider 0")].Mesh.Primitives[0]
	for i := box.Indices; len(i) > 0; i = i[3:] {
		corners := []media.Vec3{box.Positions[i[0]], box.Positions[i[1]], box.Positions[i[2]]}
		if geom.Dot(geom.Normal(corners), geom.Sub(corners[0], media.Vec3{0.2, 1, -0.7})) <= 0 {
			t.Errorf("the triangle %v faces inwards", corners)
		}
	}
}

func TestCorpusDoorwayMeetsTheNextRoom(t *testing.T) {
	model := decode[*media.Model](t, files{"f": corpus(t, "game/ETAGE00.PAK")}.open(t, "f"))
	low0, high0 := extent(t, model, "room 0 trigger 0")
	low1, high1 := extent(t, model, "room 1 trigger 0")
	for i := range 3 {
		if low0[i] > high1[i] || low1[i] > high0[i] {
			t.Fatalf("the triggers span %v to %v and %v to %v", low0, high0, low1, high1)
		}
	}
}

func TestCameraProjectsAsTheGameDoes(t *testing.T) {
	model := decode[*media.Model](t, files{"f": floorOf(false)}.open(t, "f"))
	node := model.Nodes[nodeNamed(t, model, "camera 0")]
	point := vec{2500, -400, 8000}
	seen := turn(vec{point[0] - 500, point[1] + 3000, point[2] - 4000}, vec{60, 100, 20})
	want := media.Vec3{float32(160 + seen[0]*240/(seen[2]+300)), float32(100 + seen[1]*200/(seen[2]+300))}
	v := geom.Rotate(geom.Inverse(node.Rotation), geom.Sub(inModel(point), node.Translation))
	half := -v[2] * float32(math.Tan(float64(node.Camera.FieldOfView)/2))
	testkit.WantNear(t, "the pixel", media.Vec3{160 + 160*v[0]/(half*node.Camera.Aspect), 100 - 100*v[1]/half}, want, 0.01)
}

func covered(img image.Image) (pixels []string) {
	for i, p := 0, testkit.Pixels(img); i < len(p); i += 4 {
		if p[i+3] != 0 {
			pixels = append(pixels, fmt.Sprintf("%d,%d=%x", i/4%320, i/4/320, p[i:i+3]))
		}
	}
	return pixels
}

func TestMaskCutsOutItsBackdrop(t *testing.T) {
	game := files{"etage02.pak": floorOf(false), "camera02.pak": pakOf(filled(9, 64000))}
	testkit.WantEqual(t, "the pixels", covered(indexed(decode[*media.Picture](t, game.open(t, "etage02.pak/camera00-room1-mask0")))),
		"20,5=c7575f", "10,10=c7575f", "11,10=c7575f", "12,10=c7575f", "10,11=c7575f", "11,11=c7575f", "12,11=c7575f")
}

var bitmapMasks = join(longs(8, 12), []byte("rien"), longs(8, 12), []byte("rien"), words(5, 7, 9, 8, 5, 2, 2),
	[]byte{0, 1, 2, 2}, words(1), []byte{1, 1})

func TestSecondGamesMasks(t *testing.T) {
	game := files{"x.pak": pakOf(bitmapMasks, []byte("rien"))}
	mask := decode[*media.Picture](t, game.open(t, "x.pak/000.masks/view1-mask1"))
	testkit.WantEqual(t, "the pixels", covered(indexed(mask)), "5,7=ffffff", "8,7=ffffff", "9,7=ffffff", "6,8=ffffff")
	blank := game.open(t, "x.pak/001.masks")
	if parts, err := blank.Parts(blank.Source()); len(parts) != 0 || err != nil {
		t.Errorf("a blank entry gives %d parts and %v", len(parts), err)
	}
}

func TestDamagedRoomCostsOnlyItself(t *testing.T) {
	bad := roomOf(0, 0, 0)
	copy(bad[14:], words(5000))
	n := files{"f": pakOf(tableOf(bad, roomOf(1, 2, 3)), tableOf(cameraOf(false)))}.open(t, "f")
	if n.Identify().Format != archive.Floor {
		t.Fatalf("the format is %s", n.Identify().ID())
	}
	model, err := testkit.Decode[*media.Model](t, archive.Floor, n.Source())
	testkit.WantError(t, err, fault.ErrDamaged, "entry 0", "room 0 colliders at offset 30")
	nodeNamed(t, model, "room 1 collider 0")
}

func FuzzFloor(f *testing.F) { testkit.Fuzz(f, archive.Floor, floorOf(false), floorOf(true)) }

func FuzzMasks(f *testing.F) { testkit.Fuzz(f, floor.Masks, bitmapMasks) }

func FuzzRooms(f *testing.F) { testkit.Fuzz(f, floor.Rooms, tableOf(roomOf(0, 0, 0), roomOf(1, 2, 3))) }

func FuzzCameras(f *testing.F) {
	testkit.Fuzz(f, floor.Cameras, tableOf(cameraOf(false)), tableOf(cameraOf(true)))
}
