package geom_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func degrees(axis int, n float64) media.Quat { return geom.Turn(axis, n*math.Pi/180) }

func TestRotationsAreRightHanded(t *testing.T) {
	v := media.Vec3{1, 2, 3}
	testkit.WantNear(t, "about X", geom.Rotate(degrees(geom.X, 90), v), media.Vec3{1, -3, 2}, 1e-4)
	testkit.WantNear(t, "about Y", geom.Rotate(degrees(geom.Y, 90), v), media.Vec3{3, 2, -1}, 1e-4)
	testkit.WantNear(t, "about Z", geom.Rotate(degrees(geom.Z, 90), v), media.Vec3{-2, 1, 3}, 1e-4)
	testkit.WantNear(t, "X and then Y", geom.Rotate(geom.Product(degrees(geom.Y, 90), degrees(geom.X, 90)), v), media.Vec3{2, -3, -1}, 1e-4)
	halfway := geom.Slerp(degrees(geom.Z, 170), degrees(geom.Z, -170), 0.5)
	testkit.WantNear(t, "the short way", geom.Rotate(halfway, v), media.Vec3{-1, -2, 3}, 1e-4)
	m := geom.Compose(media.Vec3{10, 0, 0}, degrees(geom.Z, 90), media.Vec3{5, 1, 1})
	testkit.WantNear(t, "scaling, turning and moving", m.Apply(v), media.Vec3{8, 5, 3}, 1e-4)
}

func TestStarsAreCutWithoutOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		corners, tilt := make([]media.Vec3, 3+random.IntN(20)), degrees(geom.X, 360*random.Float64())
		for i := range corners {
			corners[i] = geom.Rotate(geom.Product(tilt, degrees(geom.Z, float64(360*i/len(corners)))), media.Vec3{1 + 9*random.Float32()})
		}
		var sum float32
		for _, c := range geom.Triangulate(corners) {
			sum += geom.Length(geom.Normal([]media.Vec3{corners[c[0]], corners[c[1]], corners[c[2]]}))
		}
		if whole := geom.Length(geom.Normal(corners)); math.Abs(float64(sum/whole-1)) > 1e-4 {
			t.Fatalf("the triangles of %v cover %v, not %v", corners, sum/2, whole/2)
		}
	}
}

func FuzzTriangulate(f *testing.F) {
	f.Add(make([]byte, 15))
	f.Add([]byte{0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 1, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		corners := make([]media.Vec3, len(data)/3)
		for i := range 3 * len(corners) {
			corners[i/3][i%3] = float32(data[i])
		}
		if n := len(geom.Triangulate(corners)); n != max(len(corners)-2, 0) {
			t.Errorf("%d corners give %d triangles", len(corners), n)
		}
	})
}

func TestClipsGlideStepHoldAndLoop(t *testing.T) {
	var m media.Model
	m.Add("hand", m.Add("arm", media.NoParent))
	m.Nodes[1].Translation = media.Vec3{1, 0, 0}
	times := []time.Duration{0, 2 * time.Second}
	clip := &media.Clip{Tracks: []media.Track{{Times: times, Rotations: []media.Quat{{3: 1}, degrees(geom.Z, 120)}},
		{Times: times, Translations: []media.Vec3{{}, {0, 0, 7}}, Step: true}}}
	hand := func(at time.Duration) media.Vec3 { return geom.Pose(&m, clip, at)[1][3] }
	testkit.WantNear(t, "part of the way", hand(1500*time.Millisecond), media.Vec3{0, 1, 0}, 1e-4)
	testkit.WantNear(t, "after the end", hand(3500*time.Millisecond), media.Vec3{-0.5, 0.866, 7}, 1e-4)
	clip.Loop = true
	testkit.WantNear(t, "the second round", hand(3500*time.Millisecond), media.Vec3{0, 1, 0}, 1e-4)
}

func TestFlattenFollowsJointsAndDropsHiddenNodes(t *testing.T) {
	var m media.Model
	joint, body, off := m.Add("joint", media.NoParent), m.Add("body", media.NoParent), m.Add("off", media.NoParent)
	below := m.Add("below", off)
	mesh := &media.Mesh{Primitives: []media.Primitive{{Positions: []media.Vec3{{3, 0, 0}}, Joints: []uint16{0}}}}
	m.Nodes[joint].Translation, m.Nodes[joint].Rotation = media.Vec3{2, 0, 0}, degrees(geom.Z, 90)
	m.Nodes[body].Mesh, m.Nodes[body].Skin = mesh, &media.Skin{Joints: []int{joint}, Origins: []media.Vec3{{2, 0, 0}}}
	m.Nodes[off].Hidden, m.Nodes[below].Mesh = true, mesh
	placed := geom.Flatten(&m, geom.Pose(&m, nil, 0))
	if len(placed) != 1 {
		t.Fatalf("%d primitives show", len(placed))
	}
	testkit.WantNear(t, "the joint", placed[0].Positions[0], media.Vec3{2, 1, 0}, 1e-4)
}
