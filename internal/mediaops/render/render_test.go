package render_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var red, blue, nothing = color.NRGBA{R: 255, A: 255}, color.NRGBA{B: 255, A: 255}, color.NRGBA{}

// square faces +Z, and is 2 wide.
func square(center media.Vec3, m media.Material) geom.Placed {
	p := media.Primitive{Indices: []uint32{0, 1, 2, 0, 2, 3}, UVs: [][2]float32{{0, 0}, {0, 1}, {1, 1}, {1, 0}}, Material: &m}
	for _, corner := range []media.Vec3{{-1, 1}, {-1, -1}, {1, -1}, {1, 1}} {
		p.Positions = append(p.Positions, geom.Add(center, corner))
	}
	return geom.Placed{Primitive: p}
}

func TestWhatShowsWhere(t *testing.T) {
	plain := func(z float32, c color.NRGBA) geom.Placed {
		return square(media.Vec3{0, 0, z}, media.Material{Color: c})
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	picture.SetNRGBA(1, 0, red)
	cutout := square(media.Vec3{0, 0, 1}, media.Material{Texture: &media.Texture{Image: picture}, Alpha: media.Cutout})
	glass := square(media.Vec3{0, 0, 1}, media.Material{Color: color.NRGBA{R: 255, A: 51}, Alpha: media.Blend})
	line := geom.Placed{Primitive: media.Primitive{Shape: media.Lines, Indices: []uint32{0, 1},
		Positions: []media.Vec3{{-1, -0.1}, {1, -0.1}}, Material: &media.Material{Color: red}}}
	type scene = []geom.Placed
	for name, c := range map[string]struct {
		scene      scene
		yaw, pitch float64
		x, y       int
		want       color.NRGBA
	}{
		"+X is right and +Y up":      {scene{square(media.Vec3{2, 2}, media.Material{Color: red})}, 0, 0, 30, 10, red},
		"the nearer wins":            {scene{plain(1, red), plain(0, blue)}, 0, 0, 20, 20, red},
		"the later wins a tie":       {scene{plain(0, red), plain(0, blue)}, 35, 25, 20, 20, blue},
		"a back is left out":         {scene{plain(0, red)}, 180, 0, 20, 20, nothing},
		"a double side shows":        {scene{square(media.Vec3{}, media.Material{Color: red, DoubleSided: true})}, 180, 0, 20, 20, red},
		"yaw moves the eye to +X":    {scene{plain(3, red)}, 45, 0, 10, 20, red},
		"pitch raises the eye":       {scene{plain(3, red)}, 0, 45, 20, 30, red},
		"the texture's top right":    {scene{cutout, plain(0, blue)}, 0, 0, 22, 17, red},
		"a hole in the texture":      {scene{cutout, plain(0, blue)}, 0, 0, 22, 22, blue},
		"glass, even on its seam":    {scene{glass, plain(0, blue)}, 0, 0, 20, 20, color.NRGBA{51, 0, 204, 255}},
		"a line that lies on a face": {scene{line, plain(0, blue)}, 0, 0, 20, 20, red},
	} {
		img := render.Draw(c.scene, render.Sphere{Radius: 4}, render.View{Size: 40, Yaw: c.yaw, Pitch: c.pitch})
		if got := img.NRGBAAt(c.x, c.y); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestFrameIgnoresVerticesThatNoFaceUses(t *testing.T) {
	p := square(media.Vec3{5, 6, 7}, media.Material{})
	p.Positions = append(p.Positions, media.Vec3{900, 0, 0})
	if got := render.Bounds([]geom.Placed{p}); got.Center != (media.Vec3{5, 6, 7}) || got.Radius < 1.41 || got.Radius > 1.42 {
		t.Errorf("the sphere is %v", got)
	}
	if img := render.Draw(nil, render.Bounds(nil), render.View{Size: 16}); img.NRGBAAt(8, 8) != nothing {
		t.Error("an empty scene shows something")
	}
}

func TestFrameIsOfWhatShows(t *testing.T) {
	shape := func(node int, points ...media.Vec3) geom.Placed {
		p := geom.Placed{Node: node}
		geom.AddPolygon(&p.Primitive, points, nil)
		return p
	}
	body := square(media.Vec3{}, media.Material{})
	plate := shape(1, media.Vec3{-50, 0, 0}, media.Vec3{50, 0, 0}, media.Vec3{0, 0, 50})
	speck := shape(2, media.Vec3{90, 0, 0}, media.Vec3{90.1, 0, 0}, media.Vec3{90, 0.1, 0})
	other := shape(3, media.Vec3{90, 0, 0}, media.Vec3{91, 0, 0}, media.Vec3{90, 1, 0})
	if got := render.Frame([]geom.Placed{body, plate, speck}, 25); got != render.Bounds([]geom.Placed{body}) {
		t.Errorf("a plate that faces down or a far speck is framed: %v", got)
	}
	below, both := render.Frame([]geom.Placed{body, plate}, -25), render.Frame([]geom.Placed{body, other}, 25)
	if below.Radius < 40 || both.Radius < 40 {
		t.Errorf("what shows is cut off: %v and %v", below, both)
	}
}

func TestSheetHasPicturesAndCaptions(t *testing.T) {
	tiles := []render.Tile{{Picture: image.NewUniform(red), Name: "a name that is far too long for its tile"}, {}}
	sheet := testkit.Must(render.Sheet(tiles, 64))
	inked := func(left int) (n int) {
		for at := range 68 * 30 {
			if sheet.NRGBAAt(left+at%68, 68+at/68) != sheet.NRGBAAt(0, 0) {
				n++
			}
		}
		return n
	}
	if sheet.NRGBAAt(30, 30) != red || inked(2) < 50 || inked(70) > 0 {
		t.Errorf("the picture is %v, and the captions have %d and %d pixels", sheet.NRGBAAt(30, 30), inked(2), inked(70))
	}
}

func FuzzDraw(f *testing.F) {
	f.Add(float32(1), float32(2), float32(3), 35.0)
	f.Add(float32(1e30), float32(1e-30), float32(-32768), 90.0)
	f.Fuzz(func(t *testing.T, x, y, z float32, yaw float64) {
		p := square(media.Vec3{}, media.Material{Texture: &media.Texture{Image: image.NewNRGBA(image.Rect(0, 0, 2, 2))}, DoubleSided: true})
		p.Positions[0] = media.Vec3{x, y, z}
		lines := p
		lines.Shape = media.Lines
		scene := []geom.Placed{p, lines}
		picture := render.Draw(scene, render.Bounds(scene), render.View{Size: 16, Yaw: yaw, Shade: true})
		if size := picture.Rect.Size(); size != image.Pt(16, 16) {
			t.Errorf("the picture is %v", size)
		}
	})
}
