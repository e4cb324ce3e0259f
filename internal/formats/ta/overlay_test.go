package ta_test

import (
	"bytes"
	"fmt"
	"image/color"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// paint returns the first texel, or else the colour, of each primitive.
func paint(m *media.Model) (colors []color.NRGBA) {
	for _, p := range shown(m) {
		if p.Material.Texture != nil {
			colors = append(colors, colorAt(p.Material.Texture.Image, 0, 0))
		} else {
			colors = append(colors, geom.ColorOf(p.Material))
		}
	}
	return colors
}

func skin(index byte) []byte { return gafOf(entry{"Skin", []frame{dot(index)}}) }

func TestLayersWinInTheGamesOrder(t *testing.T) {
	archive := func(index byte) []byte { return files{"Textures/T.GAF": skin(index)}.packed() }
	game := files{"unit.hpi": files{"objects3d/a.3do": wallOf("SKIN").bytes()}.packed()}
	for _, layer := range []struct {
		name string
		data []byte
		want uint32
	}{
		{"totala1.HPI", archive(red), 0xFF0000}, {"b.ufo", archive(green), 0x00FF00}, {"A.ufo", archive(blue), 0x0000FF},
		{"z.ccx", archive(yellow), 0xFFFF00}, {"rev31.gp3", archive(white), 0xFFFFFF}, {"TEXTURES/x.gaf", skin(9), 0x5454FC},
	} {
		game[layer.name] = layer.data
		m, warnings := game.model(t, "unit.hpi/objects3d/a.3do")
		testkit.WantEqual(t, "with "+layer.name, paint(m), testkit.RGB(layer.want))
		testkit.WantEqual(t, "warnings", warnings)
	}
}

func TestMissingTexturesAreAmberUntilWithFindsThem(t *testing.T) {
	game := files{"mods/mine/a.3do": wallOf("skin", "Bark", "SKIN").bytes(), "ta/t.hpi": files{"textures/t.gaf": skin(red)}.packed()}
	m, warnings := game.model(t, "mods/mine/a.3do")
	testkit.WantEqual(t, "alone", paint(m), testkit.RGB(0xFFBF00), testkit.RGB(0xFFBF00))
	wantWarning(t, warnings, "--with: Bark, skin")
	for _, with := range []string{"with=ta", "with=ta/t.hpi", "with=ta/t.hpi/textures/t.gaf"} {
		m, _ = game.model(t, "mods/mine/a.3do", with)
		testkit.WantEqual(t, with, paint(m), testkit.RGB(0xFF0000), testkit.RGB(0xFFBF00))
	}
}

func TestTeamPicksAFrameOfTheLogosAlone(t *testing.T) {
	ten := make([]frame, 10)
	for i := range ten {
		ten[i] = dot(byte(red + i%2))
	}
	m, _ := files{"objects3d/a.3do": wallOf("logo", "fire").bytes(),
		"textures/LOGOS.GAF": gafOf(entry{"logo", ten}), "textures/x.gaf": gafOf(entry{"fire", ten}),
	}.model(t, "objects3d/a.3do", "team=red")
	testkit.WantEqual(t, "colours", paint(m), testkit.RGB(0x00FF00), testkit.RGB(0xFF0000))
}

func TestModsPaletteColoursFacesAndTextures(t *testing.T) {
	p := wallOf("skin")
	p.faces = append(p.faces, flat(3, 2, 1, 0))
	game := files{"objects3d/a.3do": p.bytes(), "textures/t.gaf": skin(red), "Palettes/PALETTE.PAL": bytes.Repeat([]byte{1, 2, 3, 0}, 256)}
	m, _ := game.model(t, "objects3d/a.3do")
	testkit.WantEqual(t, "colours", paint(m), testkit.RGB(0x010203), testkit.RGB(0x010203))

	game["Palettes/PALETTE.PAL"] = []byte("short")
	m, err := game.lossyModel(t, "objects3d/a.3do")
	testkit.WantEqual(t, "with a damaged palette", paint(m), testkit.RGB(0xFF0000), testkit.RGB(0x808000))
	testkit.WantError(t, err, fault.ErrDamaged, "standard palette", "PALETTE.PAL")
}

func TestSpringTextures(t *testing.T) {
	tga := func(r, g, b byte) []byte { // one pixel, which reflects nothing
		return le("\x00\x00\x02", make([]byte, 9), uint16(1), uint16(1), "\x20\x08", b, g, r, byte(0))
	}
	m, _ := files{"objects3d/a.3do": wallOf("hull", "logo", "plain", "trim").bytes(),
		"unittextures/tatex/teamtex.txt": []byte("\xEF\xBB\xBFLOGO\r\nTrim00"), "unittextures/tatex/trim00.tga": tga(85, 0, 85),
		"unittextures/tatex/Hull00.TGA": tga(10, 20, 30), "unittextures/tatex/hull01.tga": tga(1, 1, 1),
		"unittextures/tatex/logo.tga": tga(200, 0, 200), "unittextures/tatex/plain00.tga": tga(200, 0, 200),
	}.model(t, "objects3d/a.3do", "team=yellow")
	testkit.WantEqual(t, "colours", paint(m), testkit.RGB(0x0A141E), testkit.RGB(0xFFFF00), testkit.RGB(0xC800C8), testkit.RGB(0x7F7F00))
}

func TestUnitsAndWrecksAreLabelled(t *testing.T) {
	fbi := func(id, name, rest string) []byte {
		return fmt.Appendf(nil, "[UnitInfo]{UnitName=%s; name=%s; Objectname=Tank; %s}", id, name, rest)
	}
	game := files{"unitsE/decoy.fbi": fbi("DECOY", "Decoy", ""), "unitsE/tank.FBI": fbi("TANK", "Caf\xE9", "Corpse=Hulk;"),
		"features/corpses/c.tdf": []byte("[hulk]{object=burnt; featuredead=pile;} [pile]{object=2x2a;} " +
			"[oak]{object=tree; description=Oak;}")}
	for name, want := range map[string]string{
		"tank": "Café", "burnt": "Café (wreck)", "2x2a": "Café (heap)", "tree": "Oak", "rocket": "",
	} {
		game["objects3d/"+name+".3DO"] = soldier.bytes()
		if got := model.Format.Label(game.open(t, "objects3d/"+name+".3DO").Source()); got != want {
			t.Errorf("%s is labelled %q, want %q", name, got, want)
		}
	}
}

func TestAModPrefersItsOwnFilesToThoseOfItsEquals(t *testing.T) {
	mod := func(index byte, name string) []byte {
		return files{"objects3d/a.3do": wallOf("skin").bytes(), "textures/t.gaf": skin(index),
			"units/a.fbi": []byte("[UNITINFO]{UnitName=a; Objectname=a; Name=" + name + ";}")}.packed()
	}
	game := files{"a.ufo": mod(red, "Red"), "b.ufo": mod(green, "Green"),
		"units/decoy.fbi": []byte("[UNITINFO]{UnitName=decoy; Objectname=a;}")}
	m, _ := game.model(t, "b.ufo/objects3d/a.3do")
	testkit.WantEqual(t, "among equals", []any{paint(m)[0], m.Nodes[0].Properties["label"]}, any(testkit.RGB(0x00FF00)), "Green")
	game["patch.gp3"] = mod(blue, "Blue")
	m, _ = game.model(t, "b.ufo/objects3d/a.3do")
	testkit.WantEqual(t, "below a patch", []any{paint(m)[0], m.Nodes[0].Properties["label"]}, any(testkit.RGB(0x0000FF)), "Blue")
}
