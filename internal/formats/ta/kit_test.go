// Package ta_test tries the formats of Total Annihilation together, as they need each other's files.
package ta_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/tdf"
	"github.com/trowel/trowel/internal/formats/ta/tnt"
	"github.com/trowel/trowel/internal/formats/ta/unitscript"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

var le = testkit.Little

func patched(data []byte, at, word int) []byte {
	data = slices.Clone(data)
	binary.LittleEndian.PutUint32(data[at:], uint32(word))
	return data
}

func corpus(t testing.TB, name string) []byte {
	return testkit.CorpusFile(t, "total-annihilation/"+name)
}

type files map[string][]byte

// open writes files into a folder, and opens a path below it with settings given as KEY=VALUE or with=PATH.
func (all files) open(t *testing.T, path string, settings ...string) *tree.Node {
	t.Helper()
	dir := t.TempDir() + "/up/game"
	config := tree.Config{Limits: fault.DefaultLimits(), Settings: format.Settings{},
		Formats: []*format.Format{hpi.Format, model.Format, gaf.Format, palette.Format, tdf.Format, unitscript.COB, tnt.Format}}
	for name, data := range all {
		testkit.Write(t, dir, name, data)
	}
	for _, setting := range settings {
		if key, value, _ := strings.Cut(setting, "="); key == "with" {
			config.With = append(config.With, dir+"/"+value)
		} else {
			config.Settings[key] = value
		}
	}
	whole := testkit.Must(tree.New(config))
	t.Cleanup(whole.Close)
	return testkit.Must(whole.Open(dir + "/" + path))
}

// model decodes one of the files, and returns its warnings too.
func (all files) model(t *testing.T, path string, settings ...string) (*media.Model, []string) {
	t.Helper()
	src := all.open(t, path, settings...).Source()
	return decode[*media.Model](t, model.Format, src), src.Warnings()
}

// lossyModel decodes through the tree, which adds what a damaged companion has cost.
func (all files) lossyModel(t *testing.T, path string) (*media.Model, error) {
	t.Helper()
	node := all.open(t, path)
	m, err := testkit.Must(node.Parts(node.Source()))[0].Decode()
	return m.(*media.Model), err
}

func (all files) members() (list []format.Member) {
	for name, data := range all {
		list = append(list, format.MemberOf(name, data))
	}
	slices.SortFunc(list, func(a, b format.Member) int { return slices.Compare(a.Path, b.Path) })
	return list
}

func (all files) packed(settings ...string) []byte {
	return testkit.Must(testkit.Pack(hpi.Format, all.members(), settings...)).Data
}

func decode[M media.Media](t *testing.T, f *format.Format, src *format.Source) M {
	t.Helper()
	m, err := testkit.Decode[M](t, f, src)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// wantWarning fails unless there is one warning, which holds each of the texts.
func wantWarning(t *testing.T, warnings []string, texts ...string) {
	t.Helper()
	if len(warnings) != 1 || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(warnings[0], text) }) {
		t.Errorf("warnings %q, want one with %q", warnings, texts)
	}
}

func colorAt(img image.Image, x, y int) color.NRGBA {
	return color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
}

// Entries of the standard palette.
const red, green, yellow, blue, white = 249, 250, 251, 252, 255

// A face has a texture, or else a colour.
type face struct {
	corners      []int
	texture      string
	color, flags int
}

func flat(color int, corners ...int) face { return face{corners: corners, color: color, flags: 1} }

// A piece is in whole units. Its selection counts from 1, so that the zero value has none.
type piece struct {
	name      string
	origin    [3]int
	selection int
	vertices  [][3]int
	faces     []face
	children  []piece
}

// bytes lays a model out with each piece's record before its arrays.
func (p piece) bytes() []byte { return appendPieces(nil, []piece{p}) }

func appendPieces(file []byte, chain []piece) []byte {
	p, at := chain[0], len(file)
	verticesAt := at + 52
	facesAt := verticesAt + 12*len(p.vertices)
	restAt, rest := facesAt+32*len(p.faces), le(p.name, byte(0))
	file = le(file, 1, len(p.vertices), len(p.faces), p.selection-1, p.origin[0]<<16, p.origin[1]<<16, p.origin[2]<<16,
		restAt, 0, verticesAt, facesAt, 0, 0)
	for _, v := range p.vertices {
		file = append(file, le(v[0]<<16, v[1]<<16, v[2]<<16)...)
	}
	for _, f := range p.faces {
		nameAt := 0
		if f.texture != "" {
			nameAt, rest = restAt+len(rest), le(rest, f.texture, byte(0))
		}
		file = append(file, le(f.color, len(f.corners), 0, restAt+len(rest), nameAt, 0, 0, f.flags)...)
		for _, corner := range f.corners {
			rest = append(rest, le(uint16(corner))...)
		}
	}
	if file = append(file, rest...); p.children != nil {
		file = appendPieces(patched(file, at+48, len(file)), p.children)
	}
	if len(chain) > 1 {
		file = appendPieces(patched(file, at+44, len(file)), chain[1:])
	}
	return file
}

// wall is what someone in front of a unit, at -Z, sees as top left, top right, bottom right and bottom left.
var wall = [][3]int{{-2, 3, -1}, {2, 3, -1}, {2, 0, -1}, {-2, 0, -1}}

func wallOf(textures ...string) piece {
	p := piece{name: "base"}
	for n, name := range textures {
		for _, v := range wall {
			p.vertices = append(p.vertices, [3]int{v[0] + 4*n, v[1], v[2]})
		}
		p.faces = append(p.faces, face{corners: []int{4 * n, 4*n + 1, 4*n + 2, 4*n + 3}, texture: name})
	}
	return p
}

// A frame has pixels, raw unless packed, or else subframes.
type frame struct {
	width, height, x, y int
	packed              byte
	pixels              []byte
	subframes           []frame
}

func dot(index byte) frame { return frame{width: 1, height: 1, pixels: []byte{index}} }

type entry struct {
	name   string
	frames []frame
}

// gafOf gives each frame 3 ticks.
func gafOf(entries ...entry) []byte {
	file := le(0x10100, len(entries), 0, make([]byte, 4*len(entries)))
	for n, e := range entries {
		at := len(file)
		file = le(patched(file, 12+4*n, at), uint16(len(e.frames)), uint16(1), 0, e.name, make([]byte, 32-len(e.name)),
			bytes.Repeat(le(0, 3), len(e.frames)))
		for i, f := range e.frames {
			file = appendFrame(patched(file, at+40+8*i, len(file)), f)
		}
	}
	return file
}

func appendFrame(file []byte, f frame) []byte {
	at := len(file) + 24
	file = le(file, uint16(f.width), uint16(f.height), uint16(f.x), uint16(f.y),
		byte(9), f.packed, byte(len(f.subframes)), byte(0), 0, at, 0,
		f.pixels, make([]byte, 4*len(f.subframes)))
	for i, sub := range f.subframes {
		file = appendFrame(patched(file, at+4*i, len(file)), sub)
	}
	return file
}
