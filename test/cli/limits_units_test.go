//go:build linux && !race

package cli_test

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func doublingMacros() string {
	source := "#define M0 ;\n"
	for n := range 60 {
		source += fmt.Sprintf("#define M%d M%d M%[2]d\n", n+1, n)
	}
	return source + "M60"
}

// glTF has a scene that starts with the first roots of its nodes, and one mesh of so many vertices, which are all 0.
func glTF(nodes []string, roots, vertices int) string {
	var scene []string
	for n := range roots {
		scene = append(scene, fmt.Sprint(n))
	}
	data := base64.StdEncoding.EncodeToString(make([]byte, 12*min(vertices, 3000)))
	return fmt.Sprintf(`{"asset": {"version": "2.0"}, "scenes": [{"nodes": [%s]}], "nodes": [%s],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": %d}],
		"bufferViews": [{"buffer": 0, "byteLength": %d}],
		"buffers": [{"byteLength": %[4]d, "uri": "data:application/octet-stream;base64,%s"}]}`,
		strings.Join(scene, ","), strings.Join(nodes, ","), vertices, 12*min(vertices, 3000), data)
}

// gltfWithHugeTexture has a PNG whose header claims 16,000 pixels a side.
func gltfWithHugeTexture() string {
	const headerAt, sizeAt, checksumAt = 12, 16, 29
	file := blankPNG(1, 1)
	copy(file[sizeAt:], testkit.Bytes(16000, 16000))
	copy(file[checksumAt:], testkit.Bytes(int(crc32.ChecksumIEEE(file[headerAt:checksumAt]))))
	paint := fmt.Sprintf(`"material": 0}]}], "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
		"textures": [{"source": 0}], "images": [{"uri": "data:image/png;base64,%s"}]`, base64.StdEncoding.EncodeToString(file))
	return strings.Replace(glTF([]string{`{"mesh": 0}`}, 1, 3), `0}}]}]`, `0}, `+paint, 1)
}

// wideTexture is a GAF whose one picture, called a, is as wide as any may be and has no pixels.
func wideTexture() []byte {
	const entryAt, frameAt, pixelsAt = 16, 64, 88
	entry := testkit.Little(uint16(1), uint16(1), 0, "a", make([]byte, 31), frameAt, 1)
	frame := testkit.Little(uint16(16384), uint16(1), 0, "\x09\x01\x00\x00", 0, pixelsAt, 0)
	return testkit.Little(0x10100, 1, 0, entryAt, entry, frame, uint16(0))
}

func TestLimitsOfUnitScripts(t *testing.T) {
	nestedMacros := byNumber(2000, func(n int) []byte { return fmt.Appendf(nil, "#define M%d M%d\n", n, n+1) })
	nestedArguments := "#define D(x) x\n" + strings.Repeat("D(", 5000) + ";" + strings.Repeat(")", 5000)
	const include = "#include \"a.h\"\n"
	longComment := files{"a.h": []byte("//" + strings.Repeat("a", 1<<20))}
	compile := encodeTo("ta-cob")
	wantRefusedInLittle(t,
		try("huge.bos", "", compile, "source may have").ofSize(2<<30),
		try("long.bos", strings.Repeat(";", 3_000_000), compile, "words and signs"),
		try("cycle.bos", `#include "cycle.bos"`, compile, "form a cycle"),
		try("includes.bos", strings.Repeat(include, 2000), compile, "more than 1024 includes").beside(files{"a.h": nil}),
		try("comments.bos", strings.Repeat(include, 1000), compile, "words and signs").beside(longComment),
		try("doubling.bos", doublingMacros(), compile, "words and signs"),
		try("macros.bos", append(nestedMacros, "M0"...), compile, "macros are nested more than 1024 deep"),
		try("arguments.bos", nestedArguments, compile, "over a limit"),
		try("brackets.bos", "Create() { sleep "+strings.Repeat("(", 100_000), compile, "nested more than"),
		try("blocks.bos", "Create() "+strings.Repeat("{", 100_000), compile, "nested more than"),
		try("pieces.bos", numberedLines("piece p%d;", 5000), compile, "only 4096 pieces"),
		try("statics.bos", numberedLines("static-var s%d;", 5000), compile, "only 4096 variables"),
		try("scripts.bos", numberedLines("S%d() {}", 5000), compile, "only 4096 scripts"),
	)
}

func TestLimitsOnImportedModels(t *testing.T) {
	const (
		triangle      = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 0 0.7\n"
		differentFace = "vt 0.5%03[1]d 0.7\nf 1/1 2/2 3/-1"
		shown         = `{"mesh": 0}`
	)
	paint := func(side int) files {
		return files{"a.mtl": []byte("newmtl a\nmap_Kd a.png"), "a.png": blankPNG(side, side)}
	}
	var chain []string
	for n := range 100_000 {
		chain = append(chain, fmt.Sprintf(`{"children": [%d]}`, n+1))
	}
	toModel := encodeTo("ta-model")
	wantRefusedInLittle(t,
		try("baked.obj", triangle+numberedLines(differentFace, 400), toModel, "baking takes more than 16777216 pixels").beside(paint(256)),
		try("spread.obj", triangle+numberedLines("o p%d\n"+differentFace, 400), toModel, "baking takes more").beside(paint(256)),
		try("detail.obj", triangle+"vt 1e9 1e9\nf 1/1 2/2 3/3", toModel, "--set side=256").beside(paint(4)),
		try("corners.obj", "v 0 0 0\nf"+strings.Repeat(" 1", 1_000_100), toModel, "more than 1000000 triangles"),
		try("vertices.obj", numberedLines("v 0.%05d1e3 0 0\np -1", 66_000), toModel, "65536 vertices"),
		try("huge.gltf", "", toModel, "over a limit").ofSize(2<<30),
		try("texture.gltf", gltfWithHugeTexture(), toModel, tooManyPixels),
		try("deep.gltf", glTF(append(chain, shown), 1, 3), toModel, "nested more than 512 deep"),
		try("count.gltf", glTF([]string{shown}, 1, 3_000_000_000), toModel, "more than its size allows"),
		try("shared.gltf", glTF(slices.Repeat([]string{shown}, 20_000), 20_000, 3000), toModel, "over a limit"),
	)
}

func TestLimitsOfTotalAnnihilationsPictures(t *testing.T) {
	hugeGlyph := slices.Concat([]byte{255, 0, 1, 255, 6, 0, 255}, make([]byte, 8129))
	wantRefusedInLittle(t,
		try("atlas.3do", texturedTriangle("a"), convert+" --to s3o", "16384 a side").beside(files{"a.gaf": wideTexture()}),
		try("countless.gaf", testkit.Little(0x10100, 1<<30, 0, 16), convertAs("ta-gaf"), "damaged"),
		try("sheet.fnt", hugeGlyph, convert, tooManyPixels),
	)
}
