package sample

import (
	"image"
	"math"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/media"
)

func writeTextures(w *format.Writing) error {
	var edits []format.Edit
	for _, t := range textures {
		edit := format.EditOf(format.WholeFile, media.Still(panel(t.shade)))
		edit.Name = t.name
		edits = append(edits, edit)
	}
	return gaf.Format.Write.Encode(w, edits)
}

// teamColors are in the order of the game's players.
var teamColors = []uint32{0x335BE3, 0xD72300, 0xFBFBFB, 0x33BF2B, 0x071F7B, 0x7F579F, 0xFFFF00, 0x2B2B2B, 0x9BCBDF, 0xABAB83}

// writeTeamTexture writes a frame for each player, of which the game picks one only in the file of this name.
func writeTeamTexture(w *format.Writing) error {
	picture := new(media.Picture)
	for _, c := range teamColors {
		shade := func(_, v float64) tone { return hex(c).toward(black, 0.15*(v+1)) }
		picture.Frames = append(picture.Frames, media.Frame{Image: panel(shade)})
	}
	edit := format.EditOf(format.WholeFile, picture)
	edit.Name = "team"
	return gaf.Format.Write.Encode(w, []format.Edit{edit})
}

// panel paints a texture with a bevelled edge. Its u and v run from -1 to 1.
func panel(shade func(u, v float64) tone) *image.NRGBA {
	const half = 16
	return paint(2*half, 2*half, func(x, y float64) (tone, bool) {
		u, v := x/half-1, y/half-1
		t := shade(u, v).toward(black, 0.1*speckle(x, y))
		if min(u, v) < -0.92 {
			t = t.toward(white, 0.35)
		} else if max(u, v) > 0.92 {
			t = t.toward(black, 0.5)
		}
		return t, true
	})
}

func either(first bool, a, b tone) tone {
	if first {
		return a
	}
	return b
}

func brass(u, v float64) tone {
	return either(math.Hypot(math.Abs(u)-0.68, math.Abs(v)-0.68) < 0.11, hex(0x53470F), ramp(0.5-v/2, 0x9B832F, 0xE3C773))
}

func steel(_, v float64) tone { return ramp(0.5-v/2, 0x3F5F73, 0x9FBFCF) }

type texture struct {
	name  string
	shade func(u, v float64) tone
}

var textures = []texture{
	{"brass", brass},
	{"steel", steel},
	{"face", func(u, v float64) tone {
		visor := either(math.Hypot(math.Abs(u)-0.36, v+0.2) < 0.19, hex(0x73FFDF), hex(0x0F1327))
		return either(math.Abs(u) < 0.76 && math.Abs(v+0.2) < 0.36 || math.Abs(u) < 0.3 && math.Abs(v-0.52) < 0.07, visor, steel(u, v))
	}},
	{"badge", func(u, v float64) tone { // a trowel
		blade := math.Abs(u) < min((0.7-v)*0.45, v+0.3)
		return either(blade, hex(0xFBFBFB), either(math.Abs(u) < 0.1 && v > -0.72 && v < 0, hex(0x7B1300), brass(u, v)))
	}},
	{"stripes", func(u, v float64) tone { return either(int(2*(u+v+2))%2 == 0, hex(0xEFBB33), hex(0x2B2B2B)) }},
	{"stone", func(u, v float64) tone {
		course := math.Floor(2 * (v + 1))
		mortar := 2*(v+1)-course < 0.12 || math.Mod(u+1+course/2, 1) < 0.06
		return either(mortar, hex(0x636343), hex(0xC3C39B))
	}},
	{"lamp", func(u, v float64) tone { return ramp(math.Hypot(u, v), 0xFFFFA3, 0xF3D34F, 0xDF4F07) }},
}
