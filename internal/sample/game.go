package sample

import (
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/media"
)

// writeGame writes a mod for Total Annihilation, whose models find their textures, scripts and names inside it.
func writeGame(out io.Writer) error {
	var members []format.Member
	var failed error
	add := func(path string, f *format.Format, write func(*format.Writing) error) {
		data, err := produce(f, write)
		members = append(members, format.MemberOf(path, data))
		if err != nil {
			failed = fmt.Errorf("%s: %w", path, err)
		}
	}
	add("textures/dig.gaf", gaf.Format, writeTextures)
	add("textures/logos.gaf", gaf.Format, writeTeamTexture)
	for _, u := range []machine{digger(), beacon()} {
		add("objects3d/"+u.id+".3do", model.Format, u.writeModel)
		picture, err := portrait(u.id)
		if err != nil {
			return err
		}
		members = append(members, format.MemberOf("unitpics/"+u.id+".pcx", picture))
		definition := fmt.Sprintf("[UNITINFO]\r\n{\r\n\tUnitName=%s;\r\n\tObjectname=%[1]s;\r\n\tName=%s;\r\n}\r\n", strings.ToUpper(u.id), u.name)
		members = append(members, format.MemberOf("scripts/"+u.id+".cob", u.script.Bytes()), format.MemberOf("units/"+u.id+".fbi", []byte(definition)))
	}
	if failed != nil {
		return failed
	}
	archive, err := produce(hpi.Format, func(w *format.Writing) error {
		return hpi.Format.Write.Container(w, format.ListOf(members, format.Added))
	})
	if err == nil {
		_, err = out.Write(archive)
	}
	return err
}

func produce(f *format.Format, write func(*format.Writing) error) ([]byte, error) {
	return format.NewWriting(context.Background(), f, nil, format.Settings{"reduce": "nearest"}).Embedded(nil, write)
}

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

var textures = []struct {
	name  string
	shade func(u, v float64) tone
}{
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
