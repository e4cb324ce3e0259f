package browsertest

import (
	bin "encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// puppet is a GLB file with a red triangle and a blue line on one joint, which its clip carries out of sight.
func puppet() []byte {
	data := must(bin.Append(nil, bin.LittleEndian, []float32{
		0, 0, 0, 1, 0, 0, 0, 1, 0, // three vertices
		-1, 0, 0, -1, 1, 0, 0, 0, 0, // those of the line
		1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, // weights
		0, 0, 0, // joints
		0, 1, // times
		0, 0, 0, 0, 50, 0, // places
	}))
	accessor := func(offset, count int, kind string, component int, more string) string {
		const form = `{"bufferView": 0, "byteOffset": %d, "count": %d, "type": %q, "componentType": %d%s}`
		return fmt.Sprintf(form, offset, count, kind, component, more)
	}
	const float, small, bounds = 5126, 5121, `, "min": [-1, 0, 0], "max": [1, 1, 0]`
	const paint = `{"pbrMetallicRoughness": {"baseColorFactor": [%s, 1]}, "doubleSided": true, "extensions": {"KHR_materials_unlit": {}}}`
	text := fmt.Sprintf(`{"asset": {"version": "2.0"}, "extensionsUsed": ["KHR_materials_unlit"], "scenes": [{"nodes": [0, 1]}],
		"nodes": [{"name": "body", "mesh": 0, "skin": 0}, {"name": "group"}], "skins": [{"joints": [1]}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 2, "JOINTS_0": 3}, "material": 0},
			{"attributes": {"POSITION": 1, "WEIGHTS_0": 2, "JOINTS_0": 3}, "material": 1, "mode": 1, "indices": 6}]}],
		"animations": [{"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
			"samplers": [{"input": 4, "output": 5}]}],
		"materials": [`+paint+`, `+paint+`], "accessors": [%s, %s, %s, %s, %s, %s, %s],
		"bufferViews": [{"buffer": 0, "byteLength": %d}], "buffers": [{"byteLength": %[10]d}]}`, "1, 0, 0", "0, 0, 1",
		accessor(0, 3, "VEC3", float, bounds), accessor(36, 3, "VEC3", float, bounds), accessor(72, 3, "VEC4", float, ""),
		accessor(120, 3, "VEC4", small, ""), accessor(132, 2, "SCALAR", float, ""), accessor(140, 2, "VEC3", float, ""),
		accessor(len(data), 2, "SCALAR", small, ""), len(data)+4)
	for len(text)%4 != 0 {
		text += " "
	}
	data = append(data, 0, 1, 0, 0)
	size := func(n int) []byte { return words(bin.LittleEndian, uint32(n)) }
	return slices.Concat([]byte("glTF"), size(2), size(28+len(text)+len(data)),
		size(len(text)), []byte("JSON"+text),
		size(len(data)), []byte("BIN\x00"), data)
}

func TestLinesFollowTheirJointAndHideWithIt(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "puppet.glb"), puppet(), 0o666))
	server, at := serve(dir)
	defer stop(server)
	b := openAt(t, at, "puppet.glb")
	// A thin line is not opaque, so count would miss it.
	const shows = `[0, 2].map((own) => pixels("canvas").data.some((v, i, data) => i % 4 === own && v > 200 && data[i - own + 1] < 40))`
	b.set("Position", 0)
	b.see(shows, "true,true")
	b.set("Position", 1)
	b.see(shows, "false,false")
	b.set("Position", 0)
	b.see(shows, "true,true")
	b.click(".pieces [name=group]")
	b.see(shows, "false,false")
}

func TestAnOptionKeepsHiddenPiecesAndTheClip(t *testing.T) {
	b := open(t, "demo.iso/Mods/dig.ufo/objects3d/digger.3do")
	const state = `[$("[name=larm]").checked, $("[aria-label=Clip]").selectedOptions[0].text]`
	b.set("Clip", 1)
	b.set("Position", 0)
	b.click(".pieces [name=larm]")
	before := eval[string](b, "String(%s)", state)
	const reds = `count("canvas", (r, g, b) => r > 140 && g < 60)`
	redsBefore := eval[int](b, reds)
	b.set("team", "red")
	b.see(fmt.Sprintf("%s > %d", reds, redsBefore+500), true)
	b.see(state, before)
	b.look("team")
}

func TestAClipThatIsGoneLeavesNoBlank(t *testing.T) {
	b := open(t, "demo.iso/Mods/dig.ufo/objects3d/digger.3do")
	b.set("Clip", 1)
	b.meddle("model", `return real(url.replaceAll("digger", "beacon"), init)`) // which has one clip
	b.set("team", "red")
	b.see(`[$("[aria-label=Clip]").options.length, $("[aria-label=Clip]").selectedIndex]`, "2,1")
}
