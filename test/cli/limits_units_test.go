//go:build linux && !race

package cli_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// numberedLines fills in a pattern with each number below count.
func numberedLines(pattern string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, pattern+"\n", n)
	}
	return text.String()
}

func blankTexture(side int) string {
	var file bytes.Buffer
	testkit.Must(0, png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))))
	return file.String()
}

// gltfWithHugeTexture has a PNG whose header claims 16,000 pixels a side.
func gltfWithHugeTexture() string {
	const headerAt, sizeAt, checksumAt = 12, 16, 29
	file := []byte(blankTexture(1))
	copy(file[sizeAt:], testkit.Bytes(16000, 16000))
	copy(file[checksumAt:], testkit.Bytes(int(crc32.ChecksumIEEE(file[headerAt:checksumAt]))))
	paint := fmt.Sprintf(`"material": 0}]}], "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
		"textures": [{"source": 0}], "images": [{"uri": "data:image/png;base64,%s"}]`, base64.StdEncoding.EncodeToString(file))
	return strings.Replace(glTF([]string{`{"mesh": 0}`}, 1, 3), `0}}]}]`, `0}, `+paint, 1)
}

// wideTexture is a GAF whose one picture, called a, is as wide as any may be and has no pixels.
func wideTexture() string {
	const entryAt, frameAt, pixelsAt = 16, 64, 88
	entry := testkit.Little(uint16(1), uint16(1), 0, "a", make([]byte, 31), frameAt, 1)
	frame := testkit.Little(uint16(16384), uint16(1), 0, "\x09\x01\x00\x00", 0, pixelsAt, 0)
	return string(testkit.Little(0x10100, 1, 0, entryAt, entry, frame, uint16(0)))
}

// texturedTriangle is a .3do of one face, which shows the texture a.
func texturedTriangle() string {
	const verticesAt, faceAt, cornersAt, nameAt = 52, 88, 120, 126
	piece := testkit.Little(1, 3, 1, -1, 0, 0, 0, nameAt, 0, verticesAt, faceAt, 0, 0)
	face := testkit.Little(0, 3, 0, cornersAt, nameAt, 0, 0, 0)
	return string(testkit.Little(piece, 0, 0, 0, 9, 0, 0, 0, 9, 0, face, uint16(0), uint16(1), uint16(2), "a\x00"))
}

func TestLimitsOfUnitsHoldInLittleMemoryAndTime(t *testing.T) {
	type beside = map[string]string
	const (
		script   = "encode --to ta-cob"
		model    = "encode --to ta-model"
		triangle = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 0 0.7\n"
	)
	paint := func(side int) beside { return beside{"a.mtl": "newmtl a\nmap_Kd a.png", "a.png": blankTexture(side)} }
	const differentFace = "vt 0.5%03[1]d 0.7\nf 1/1 2/2 3/-1"
	var nestedMacros string
	for n := range 2000 {
		nestedMacros += fmt.Sprintf("#define M%d M%d\n", n, n+1)
	}
	hugeGlyph := slices.Concat([]byte{255, 0, 1, 255, 6, 0, 255}, make([]byte, 8129))

	for name, c := range map[string]struct {
		command, content, says string
		beside                 beside
	}{
		"includes.bos": {script, strings.Repeat("#include \"a.h\"\n", 2000), "more than 1024 includes", beside{"a.h": ""}},
		"comments.bos": {script, strings.Repeat("#include \"a.h\"\n", 1000), "words and signs", beside{"a.h": "//" + strings.Repeat("a", 1<<20)}},
		"long.bos":     {script, strings.Repeat(";", 3_000_000), "words and signs", nil},
		"macros.bos":   {script, nestedMacros + "M0", "macros are nested more than 1024 deep", nil},
		"pieces.bos":   {script, numberedLines("piece p%d;", 5000), "only 4096 pieces", nil},
		"statics.bos":  {script, numberedLines("static-var s%d;", 5000), "only 4096 variables", nil},
		"scripts.bos":  {script, numberedLines("S%d() {}", 5000), "only 4096 scripts", nil},
		"baked.obj":    {model, triangle + numberedLines(differentFace, 400), "baking takes more than 16777216 pixels", paint(256)},
		"spread.obj":   {model, triangle + numberedLines("o p%d\n"+differentFace, 400), "baking takes more", paint(256)},
		"detail.obj":   {model, triangle + "vt 1e9 1e9\nf 1/1 2/2 3/3", "--set side=256", paint(4)},
		"corners.obj":  {model, "v 0 0 0\nf" + strings.Repeat(" 1", 1_000_100), "more than 1000000 triangles", nil},
		"vertices.obj": {model, numberedLines("v 0.%05d1e3 0 0\np -1", 66_000), "65536 vertices", nil},
		"texture.gltf": {model, gltfWithHugeTexture(), "the most that its size allows", nil},
		"atlas.3do":    {"convert --to s3o", texturedTriangle(), "16384 a side", beside{"a.gaf": wideTexture()}},
		"sheet.fnt":    {"convert", string(hugeGlyph), "the most that its size allows", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for name, content := range c.beside {
				testkit.Write(t, dir, name, []byte(content))
			}
			file := testkit.Write(t, dir, name, []byte(c.content))
			wantRefusedInLittle(t, append(strings.Fields(c.command), file, "-o", filepath.Join(dir, "out")), name, c.says)
		})
	}
}
