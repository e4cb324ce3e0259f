package mercury

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var chunk = testkit.Chunk

func floats(values ...float32) (data []byte) {
	for _, v := range values {
		data = testkit.Bytes(data, int(math.Float32bits(v)))
	}
	return data
}

// podOf has five vertices, of which vertex n lies at x = n, and a UV pair (k, 0) for each word.
func podOf(mode uint16, triangles int, words ...uint16) []byte {
	var vertices, indices, uvs []byte
	for n := range 5 {
		vertices = append(vertices, floats(float32(n), float32(n%2), 0, 0, 0, 1)...)
	}
	for k, word := range words {
		indices, uvs = append(indices, testkit.Bytes(word)...), append(uvs, floats(float32(k), 0)...)
	}
	return chunk("PODG", 3, 2, 0, mode, uint16(0), 0, 0, uint16(1), uint16(5), len(words), len(words), triangles, make([]byte, 24),
		vertices, uint16(4), uint16(0), indices, uvs)
}

// strips has no flags on its first word, a strip step, a fan step, and then another strip that ends in the shared vertex.
var strips = []uint16{0, 0, 1, 2, 3, 0x2004, 0x1801, 1, 2, 5, 0x0800, 0xFFFF}

// modelOf has a root with its pivot at y = 10. Its child, with a pivot at x = 1, is turned by 90 degrees and moves
// along z as the cube of time.
func modelOf(pod []byte, children int) []byte {
	half := float32(math.Sqrt(0.5))
	translation := testkit.Bytes(1, floats(0, 10), make([]byte, 32), floats(8, 0, 0, 0))
	child := testkit.Bytes(0, floats(1, 0, 0), 5)
	return chunk("FORM", "SDFB", chunk("MHDR", 0, 1, 6, 1, 1, 1), chunk("MATA", 1, 2, floats(1, 0, 0, 0.5), make([]byte, 52)), pod,
		chunk("CHAR", 4, 0, 0), chunk("MODL", 5, 0, 1, floats(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 99, 99, 99, 1), 2, 1, 0),
		chunk("ANIM", 6, 2, len(translation), 16, translation, floats(0, 0, half, half)),
		chunk("AMD{", chunk("HIER", 1+children, 2, 1, uint16(0x8000), uint16(1), floats(0, 10, 0), 4, bytes.Repeat(child, children)),
			chunk("ANMA", 4, floats(0, 10, 10, 0, 0, 0, 1), 0, bytes.Repeat(testkit.Bytes(6), children))))
}

func decode(t *testing.T, file []byte, settings ...string) (*media.Model, error) {
	return testkit.Decode[*media.Model](t, Format, testkit.Source("a", file, settings...))
}

func TestStripsAndFans(t *testing.T) {
	primitive := testkit.Must(decode(t, modelOf(podOf(1, 4, strips...), 1))).Nodes[1].Mesh.Primitives[0]
	var vertices, uvs []float32
	for _, index := range primitive.Indices {
		vertices, uvs = append(vertices, primitive.Positions[index][0]+1), append(uvs, primitive.UVs[index][0])
	}
	testkit.WantEqual(t, "the vertices", vertices, 0, 1, 2, 1, 3, 2, 1, 4, 3, 1, 2, 4)
	testkit.WantEqual(t, "the UVs", uvs, 0, 1, 2, 1, 3, 2, 1, 4, 3, 5, 6, 7)
	if got := geom.ColorOf(primitive.Material); got != testkit.RGB(0xFF0000) {
		t.Errorf("without textures, the colour is %v", got)
	}
}

func TestAMotionTurnsAboutThePivotAndIgnoresTheMatrix(t *testing.T) {
	for up, want := range map[string][2]media.Vec3{"y": {{0, 9, 0}, {0, 9, 1}}, "z": {{0, 0, -9}, {0, 1, -9}}} {
		model := testkit.Must(decode(t, modelOf(podOf(0, 4, strips...), 1), "up="+up))
		first := func(clip *media.Clip) media.Vec3 {
			return geom.Flatten(model, geom.Pose(model, clip, 500*time.Millisecond))[0].Positions[0]
		}
		testkit.WantNear(t, "the first vertex at rest", first(nil), want[0], 1e-4)
		testkit.WantNear(t, "the first vertex halfway", first(&model.Clips[0]), want[1], 1e-4)
	}
}

func TestEveryModeGivesAValidGLB(t *testing.T) {
	var files []string
	for mode := range uint16(17) {
		var glb bytes.Buffer
		if err := gltf.Write(&glb, testkit.Must(decode(t, modelOf(podOf(mode, 4, strips...), 2)))); err != nil {
			t.Fatal(err)
		}
		files = append(files, testkit.Write(t, t.TempDir(), "a.glb", glb.Bytes()))
	}
	testkit.ValidateGLB(t, files...)
}

func TestACutFileKeepsItsMeshes(t *testing.T) {
	file := modelOf(podOf(0, 4, strips...), 1)
	model, err := decode(t, file[:len(file)-20])
	if testkit.WantError(t, err, fault.ErrDamaged, "no tree"); model.Nodes[0].Mesh == nil {
		t.Error("the mesh is lost")
	}
}

func TestBadModels(t *testing.T) {
	_, err := decode(t, modelOf(podOf(0, 1, 0, 0, 1, 6), 1))
	testkit.WantError(t, err, fault.ErrDamaged, "vertex 6")
	_, err = decode(t, modelOf(podOf(0, 1998, make([]uint16, 2001)...), 1000))
	testkit.WantError(t, err, fault.ErrLimit, "triangles")
}

// A place is a folder, or a file of textures that are all of one colour.
type place struct {
	format.Place
	name    string
	data    []byte
	entries []format.Place
}

func (p place) Name() string                     { return p.name }
func (p place) IsFolder() bool                   { return p.data == nil }
func (p place) FormatID() string                 { return "utf" }
func (p place) Entries() []format.Place          { return p.entries }
func (p place) Source() *format.Source           { return testkit.Source(p.name, p.data) }
func (p place) Memo(_ any, build func() any) any { return build() }

func (p place) Entry(name string) format.Place {
	for _, entry := range p.entries {
		if entry.Name() == name {
			return entry
		}
	}
	return nil
}

// page has as many entries of one pixel, whose red tells the file.
func page(name string, entries int, red byte) format.Place {
	entry := testkit.Bytes(0, 0, 0x00010001, 0x04010100, 0)
	return place{name: name, data: chunk("FORM", "TXTR", chunk("M2TX", 0, 0, 0x00010001, 0x04010100),
		chunk("M2PI", 0, 0, 0x7F000000|int(red)<<16),
		chunk("M2TD", 0x00010000, 8, 0), chunk("M2PG", entries, 0, bytes.Repeat(entry, entries)))}
}

func TestWhereTexturesComeFrom(t *testing.T) {
	for name, c := range map[string]struct {
		files    []format.Place
		red      uint8 // 0 for no texture
		warnings int
	}{
		"the model's name":  {[]format.Place{page("a.utf", 2, 1), page("ship.utf", 2, 2)}, 2, 0},
		"the nearest name":  {[]format.Place{page("a.utf", 2, 1), page("sh_page.utf", 2, 2), page("ship_small.utf", 1, 3)}, 2, 1},
		"two that are even": {[]format.Place{page("a.utf", 2, 1), page("b.utf", 2, 2)}, 0, 1},
		"another model's":   {[]format.Place{page("a.utf", 2, 1), place{name: "a.bsf"}}, 0, 1},
	} {
		env := format.Env{Around: func() []format.Place { return []format.Place{place{entries: c.files}} }}
		src := format.FromBytes("ship.bsf", modelOf(podOf(1, 4, strips...), 1), env)
		var red uint8
		model := testkit.Must(testkit.Decode[*media.Model](t, Format, src))
		if texture := model.Nodes[1].Mesh.Primitives[0].Material.Texture; texture != nil {
			red = testkit.Pixels(texture.Image)[0]
		}
		if red != c.red || len(src.Warnings()) != c.warnings {
			t.Errorf("%s: the texture is %d, with the warnings %q", name, red, src.Warnings())
		}
	}
}

func FuzzMercury(f *testing.F) {
	testkit.FuzzBeside(f, Format, place{entries: []format.Place{page("fuzz.utf", 2, 1)}}, modelOf(podOf(1, 4, strips...), 2))
}
