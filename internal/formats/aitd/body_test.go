package aitd_test

import (
	"image/color"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func polygon(style, colour byte, corners ...int) []byte {
	data := []byte{1, byte(len(corners)), style, colour}
	for _, corner := range corners {
		data = append(data, words(6*corner)...)
	}
	return data
}

func dot(vertex int) []byte { return join([]byte{2, 2, 1, 0}, words(6*vertex)) }

// bodyOf takes groups as first vertex, count, base vertex and parent.
func bodyOf(flags int, vertices []int, groups [][4]int, primitives ...[]byte) []byte {
	data := join(words(flags, 0, 0, 0, 0, 0, 0, 0, len(vertices)/3), words(vertices...))
	if flags&2 != 0 {
		data = join(data, words(len(groups)), make([]byte, 2*len(groups)))
	}
	for i, g := range groups {
		data = join(data, words(6*g[0], g[1], 6*g[2]), []byte{byte(g[3]), byte(i)}, filled(0x55, 8+flags&8))
	}
	return join(data, words(len(primitives)), join(primitives...))
}

// A chain of three groups, each of two vertices, that is bent in every direction.
var (
	chainVertices = []int{0, 0, 0, 100, -200, 30, 10, 20, -40, 50, -300, 70, -60, 5, 90, 7, -400, 11}
	chainGroups   = [][4]int{{0, 2, 0, -1}, {2, 2, 1, 0}, {4, 2, 3, 1}}
)

func chain(flags int) []byte {
	return bodyOf(flags, chainVertices, chainGroups, dot(0), dot(1), dot(2), dot(3), dot(4), dot(5))
}

func animOf(groups int) []byte { return join(words(1, groups, 10, 0, 0, -50), make([]byte, 8*groups)) }

func modelOf(t *testing.T, data []byte) *media.Model {
	return decode[*media.Model](t, files{"a.body": data}.open(t, "a.body"))
}

func TestBodyIsTurnedAndNotMirrored(t *testing.T) {
	// Seen from -Z, with Y down, these run clockwise: top left, top right, bottom left.
	model := modelOf(t, bodyOf(1, []int{100, -900, -50, 400, -900, -50, 100, -200, -50}, nil, polygon(0, 9, 0, 1, 2)))
	face := model.Nodes[0].Mesh.Primitives[0]
	var corners []media.Vec3
	for _, i := range face.Indices {
		corners = append(corners, face.Positions[i])
	}
	testkit.WantEqual(t, "the corners", corners, media.Vec3{0.1, 0.2, 0.05}, media.Vec3{0.4, 0.9, 0.05}, media.Vec3{0.1, 0.9, 0.05})
	if geom.Normal(corners)[geom.Z] <= 0 || face.Material.DoubleSided {
		t.Error("the face must show towards +Z, and only there")
	}
}

func TestConcavePolygonKeepsItsArea(t *testing.T) {
	dart := bodyOf(1, []int{0, 0, 0, 2000, -3000, 0, 4000, 0, 0, 2000, -1000, 0}, nil, polygon(0, 9, 1, 2, 3, 0))
	face := modelOf(t, dart).Nodes[0].Mesh.Primitives[0]
	var area float32
	for i := face.Indices; len(i) > 0; i = i[3:] {
		area += geom.Length(geom.Normal([]media.Vec3{face.Positions[i[0]], face.Positions[i[1]], face.Positions[i[2]]})) / 2
	}
	if area != 4 {
		t.Errorf("the triangles cover %v square metres, want 4", area)
	}
}

func TestGroupsResolveInPlace(t *testing.T) {
	for _, flags := range []int{3, 11} {
		// The last group hangs from vertex 3 where its own group has put it, not where it is stored.
		testkit.WantEqual(t, "the vertices", modelOf(t, chain(flags)).Nodes[0].Mesh.Primitives[0].Positions,
			media.Vec3{}, media.Vec3{0.1, 0.2, -0.03},
			media.Vec3{0.11, 0.18, 0.01}, media.Vec3{0.15, 0.5, -0.1}, media.Vec3{0.09, 0.495, -0.19}, media.Vec3{0.157, 0.9, -0.111})
	}
}

func TestStylesAndPrimitives(t *testing.T) {
	var primitives [][]byte
	for style := range byte(7) {
		primitives = append(primitives, polygon(style, 0x12, 0, 1, 2))
	}
	lit := polygon(0, 3, 0, 1, 2)
	lit[0] = 9
	primitives = append(primitives, join(lit, filled(0xEE, 6)), join([]byte{0, 0, 4, 9}, words(0, 6)),
		join([]byte{6, 6, 5, 9}, words(6)), join([]byte{3, 0, 6, 9}, words(250, 12)), join([]byte{7, 7, 7, 9}, words(0)))
	all := modelOf(t, bodyOf(1, []int{0, 0, 0, 9, 0, 0, 0, 1000, 0}, nil, primitives...)).Nodes[0].Mesh.Primitives
	var colours []color.Color
	var shapes []media.Shape
	for _, p := range all {
		colours, shapes = append(colours, p.Material.Color), append(shapes, p.Shape)
	}
	rgb := testkit.RGB
	testkit.WantEqual[color.Color](t, "the colours", colours,
		rgb(0xbb977b), rgb(0xaf8b73), color.NRGBA{0xbb, 0x97, 0x7b, 0x80}, rgb(0x5b3f33), rgb(0x735343), rgb(0x735343), rgb(0x5b3f33),
		rgb(0xc3bfff), rgb(0x8fb38f), rgb(0xab77ab), rgb(0xab8763), rgb(0xff17ab))
	testkit.WantEqual(t, "the last shapes", shapes[7:], media.Triangles, media.Lines, media.Points, media.Triangles, media.Triangles)
	ball := all[10]
	for i := ball.Indices; len(i) > 0; i = i[3:] {
		out := geom.Sub(ball.Positions[i[0]], media.Vec3{0, -1, 0})
		normal := geom.Normal([]media.Vec3{ball.Positions[i[0]], ball.Positions[i[1]], ball.Positions[i[2]]})
		if math.Abs(float64(geom.Length(out))-0.25) > 1e-5 || geom.Dot(out, normal) <= 0 {
			t.Fatalf("a side of the ball lies at %v and faces %v", out, normal)
		}
	}
}

func TestDamagedBodyNamesThePiece(t *testing.T) {
	huge := chain(3)
	copy(huge[16:], words(60000))
	for _, c := range []struct {
		data []byte
		says []string
	}{
		{huge, []string{"vertex count at offset 16", "60000"}},
		{bodyOf(3, chainVertices, [][4]int{{0, 2, 0, -1}, {2, 2, 1, 2}, {4, 2, 3, 1}}, dot(0)),
			[]string{"group 1 parent at offset 84", "cycle"}},
		{bodyOf(3, chainVertices, [][4]int{{0, 7, 0, -1}}, dot(0)), []string{"group 0 vertex count at offset 60"}},
		{bodyOf(1, chainVertices, nil, dot(0), dot(6)), []string{"primitive 1", "vertex at offset 66"}},
		{bodyOf(1, chainVertices, nil, []byte{4, 0, 0, 0, 0, 0}), []string{"primitive 0", "type 4"}},
	} {
		n := files{"a.body": c.data}.open(t, "a.body")
		_, err := testkit.Decode[*media.Model](t, n.Identify().Format, n.Source())
		testkit.WantError(t, err, fault.ErrDamaged, c.says...)
	}
}

type vec = [3]float64

// turn is the game's rotation, in the game's space.
func turn(v, angles vec) vec {
	for _, step := range [][3]int{{1, 0, 2}, {0, 1, 2}, {2, 0, 1}} {
		s, c := math.Sincos(angles[step[0]] * math.Pi / 512)
		a, b := v[step[1]], v[step[2]]
		v[step[1]], v[step[2]] = a*c-b*s, a*s+b*c
	}
	return v
}

func inModel(v vec) media.Vec3 {
	return media.Vec3{float32(v[0] / 1000), float32(-v[1] / 1000), float32(-v[2] / 1000)}
}

// poseChain moves vertices as the games do, knowing nothing of nodes or quaternions.
func poseChain(from, to [3][7]int, t float64, second bool) (vertices [6]vec) {
	for i, v := range chainVertices {
		vertices[i/3][i%3] = float64(v)
	}
	between := func(g, at int, angles bool) (v vec) {
		for i := range v {
			way := float64(to[g][at+i] - from[g][at+i])
			if angles {
				way = math.Remainder(way, 1024)
			}
			v[i] = float64(from[g][at+i]) + t*way
		}
		return v
	}
	for g := 2; g >= 0; g-- {
		value := between(g, 1, to[g][0] == 0)
		for v := 2 * g; v < 2*g+2; v++ {
			for i := range value {
				vertices[v][i] += [...]float64{0, value[i], vertices[v][i] * value[i] / 256}[to[g][0]]
			}
			if second && g > 0 {
				vertices[v] = turn(vertices[v], between(g, 4, true))
			}
		}
		for v := 2 * g; v < len(vertices) && !second && to[g][0] == 0; v++ {
			vertices[v] = turn(vertices[v], value)
		}
	}
	for v := 2; v < len(vertices); v++ {
		for i, base := range vertices[chainGroups[v/2][2]] {
			vertices[v][i] += base
		}
	}
	return vertices
}

func TestClipsPoseAsTheGamesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		second, keys, anim := round%2 == 1, [3][3][7]int{}, words(3, 3)
		for k := range keys {
			anim = append(anim, words(30, 0, 0, 0)...)
			for g := range keys[k] {
				for i := 0; i < 7 && g > 0; i++ {
					keys[k][g][i] = random.IntN(500) - 250 + 1024*(random.IntN(3)-1)*min(i/4, 1)
				}
				keys[k][g][0] = random.IntN(3) * min(g, 1)
				if anim = append(anim, words(keys[k][g][:4]...)...); second {
					anim = append(anim, words(keys[k][g][4], keys[k][g][5], keys[k][g][6], 0)...)
				}
			}
		}
		model := decode[*media.Model](t, files{"a.body": chain(3 + round%2*8), "a.anim": anim}.open(t, "a.body"))
		for tick := 1; tick < 90; tick++ {
			k := (tick - 1) / 30
			got := geom.Flatten(model, geom.Pose(model, &model.Clips[0], time.Duration(tick)*time.Second/60))[0].Positions
			for v, want := range poseChain(keys[(k+2)%3], keys[k], float64(tick-30*k)/30, second) {
				if testkit.WantNear(t, "a vertex", got[v], inModel(want), 0.012); t.Failed() {
					t.Fatalf("round %d, tick %d, vertex %d", round, tick, v)
				}
			}
		}
	}
}

func TestCorpusArmsReachTheirPlaces(t *testing.T) {
	for name, places := range map[string][]vec{
		"arm":  {{0, -1400, 0}, {700, -700, 0}, {0, -200, -1200}},
		"arm2": {{0, -1400, 0}, {200, -200, 0}, {0, -700, -700}},
	} {
		anim := corpus(t, "anim/"+name+".anim")
		game := files{"a.body": corpus(t, "body/"+name+".body"), "other/b": anim}
		model := decode[*media.Model](t, game.open(t, "a.body", "--with", "other/b", "from-rest", "true"))
		ticks := 0
		for k, want := range places {
			ticks += int(anim[4+k*(len(anim)-4)/3])
			for _, p := range geom.Flatten(model, geom.Pose(model, &model.Clips[0], time.Duration(ticks)*time.Second/60)) {
				if last := len(p.Positions) - 1; last > 50 { // the ball, whose poles come first and last
					testkit.WantNear(t, name, geom.Lerp(p.Positions[0], p.Positions[last], 0.5), inModel(want), 0.001)
					places[k] = vec{}
				}
			}
		}
		testkit.WantEqual(t, "places not checked", places, vec{}, vec{}, vec{})
	}
}

func TestKeysOfNoTimeStillRise(t *testing.T) {
	key := func(ticks, angle int) []byte { return words(ticks, 0, 0, -100, 0, 0, 0, 0, 0, angle, 0, 0) }
	anim := join(words(4, 2), key(0, 100), key(0, 200), key(6, 300), key(0, 0))
	clip := decode[*media.Model](t, files{"a.body": chain(3), "a.anim": anim}.open(t, "a.body", "travel", "true")).Clips[0]
	for _, track := range clip.Tracks {
		for i := 1; i < len(track.Times); i++ {
			if track.Times[i] <= track.Times[i-1] {
				t.Errorf("the times are %v", track.Times)
			}
		}
	}
	travel := clip.Tracks[len(clip.Tracks)-1].Translations
	testkit.WantNear(t, "the actor", travel[len(travel)-1], media.Vec3{0, 0, 0.4}, 1e-6)
}

func objectsOf(pairs ...[2]int) []byte {
	data := words(len(pairs))
	for _, pair := range pairs {
		data = append(data, recordsOf(map[int]int{bodyField: pair[0], xField: -1234, animationField: pair[1]})[2:]...)
	}
	return data
}

func TestPairing(t *testing.T) {
	game := files{
		"listbod2.pak": pakOf(chain(3), chain(3)),
		"Listani2.pak": pakOf(animOf(3), animOf(2), animOf(4), animOf(3), animOf(3)[:9]),
		"LISTANIM.PAK": pakOf(animOf(3)),
		"objets.itd":   objectsOf([2]int{1, 2}, [2]int{0, 1}),
		"pak_db.json":  []byte(`{"all_PAKs": {"LISTANI2.PAK": {"3": {"info": "walk"}}}}`),
	}
	clips := func(settings ...string) (names []string, err error) {
		n := game.open(t, "listbod2.pak/001.body", settings...)
		model, err := testkit.Decode[*media.Model](t, body.Format, n.Source())
		for _, clip := range model.Clips {
			names = append(names, clip.Name)
		}
		return names, err
	}
	testkit.WantEqual(t, "by default", testkit.Must(clips()), "2", "0 (guessed)", "3 walk (guessed)")
	testkit.WantEqual(t, "by number", testkit.Must(clips("animations", "3, 0-1")), "3 walk", "0", "1")
	testkit.WantEqual(t, "none", testkit.Must(clips("animations", "None")))
	testkit.WantEqual(t, "of another archive", testkit.Must(clips("--with", "LISTANIM.PAK", "--with", "listbod2.pak")), "0 (guessed)")
	names, err := clips("animations", "all")
	testkit.WantEqual(t, "all", names, "0", "1", "2", "3 walk")
	testkit.WantError(t, err, fault.ErrDamaged, "animation 4")
	_, err = clips("animations", "9")
	testkit.WantError(t, err, fault.ErrUnsupported, "no animation 9")
}

func TestBodyFindsItsPalette(t *testing.T) {
	palette := func(v byte) []byte { return filled(v, 768) }
	game := files{
		"ITD_RESS.PAK": pakOf(chain(3), palette(0x70), make([]byte, 64000), palette(0x80), make([]byte, 64000)),
		"LISTBODY.PAK": pakOf(chain(3), chain(11)),
		"camera0.pics": join(words(8, 8), palette(0x90), make([]byte, 4096-772)),
	}
	colour := func(path string, settings ...string) color.Color {
		return decode[*media.Model](t, game.open(t, path, settings...)).Nodes[0].Mesh.Primitives[0].Material.Color
	}
	got := []color.Color{colour("ITD_RESS.PAK/000.body"), colour("LISTBODY.PAK/000.body"), colour("LISTBODY.PAK/001.body"),
		colour("LISTBODY.PAK/001.body", "palette", "ITD_RESS.PAK/001.palette")}
	testkit.WantEqual[color.Color](t, "the colours", got,
		testkit.RGB(0x707070), testkit.RGB(0x808080), testkit.RGB(0x909090), testkit.RGB(0x707070))
}

func FuzzBody(f *testing.F) {
	testkit.Fuzz(f, body.Format, chain(3), chain(11), bodyOf(1, chainVertices, nil, polygon(2, 9, 0, 1, 2, 3)))
}

func FuzzAnim(f *testing.F) { testkit.Fuzz(f, body.Anim, animOf(3)) }
