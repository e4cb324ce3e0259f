package sample

import (
	"image"
	"image/draw"
	"math"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

const (
	screenWidth  = 320
	screenHeight = 240
	horizon      = 160
)

// An hour is the light of a scene.
type hour struct {
	sky             []uint32
	sun, sand, dark uint32
	sunX, sunY      float64
	stars           float64
}

var (
	dawn  = hour{[]uint32{0x2B6CB0, 0x7FB8DE, 0xFCE3B4}, 0xFFFBE6, 0xEFB669, 0x8A4A2E, 70, 104, 0}
	dusk  = hour{[]uint32{0x1B1240, 0x6B2466, 0xE2535A, 0xFFC168}, 0xFFF0B8, 0xC9603F, 0x2A1030, 236, 136, 0.002}
	night = hour{[]uint32{0x050818, 0x12204A, 0x34548A}, 0xE4ECFF, 0x46609A, 0x0A0F26, 262, 112, 0.008}
)

// desert draws pyramids behind dunes. travel moves the viewer sideways, in pixels of the nearest dune.
func desert(h hour, travel float64) *image.NRGBA {
	return paint(screenWidth, screenHeight, desertShade(h, travel))
}

func desertShade(h hour, travel float64) func(x, y float64) (tone, bool) {
	haze := ramp(1, h.sky...)
	return func(x, y float64) (tone, bool) {
		for dune := 3.0; dune >= 0; dune-- {
			at := x + travel*(dune+1)/4
			crest := horizon + 6*dune*dune + 4*dune + (3+3*dune)*math.Sin(at/(38+9*dune)+2.1*dune) + 2*math.Sin(at/17+dune)
			if y > crest {
				return hex(h.sand).toward(hex(h.dark), 0.16*dune+(y-crest)/70).toward(haze, 0.3-0.1*dune), true
			}
		}
		for _, p := range []struct{ x, top float64 }{{112, 100}, {176, 126}, {44, 136}} {
			if across, down := x+travel/8-p.x, y-p.top; math.Abs(across) < 1.1*down {
				shade := 0.15 + 0.08*float64(int(y)/3%2)
				if (across > 0.25*down) != (h.sunX > p.x) {
					shade += 0.5
				}
				return hex(h.sand).toward(hex(h.dark), shade).toward(haze, 0.15), true
			}
		}
		t, fromSun := ramp(y/horizon, h.sky...), math.Hypot(x-h.sunX, y-h.sunY)
		if speckle(x, y) < h.stars {
			t = t.toward(white, 1-y/130)
		}
		return t.toward(hex(h.sun), 0.5*math.Exp(-fromSun/30)).toward(hex(h.sun), 18-fromSun), true
	}
}

func title(h hour, heading, line string) *image.NRGBA {
	img := desert(h, 0)
	letter(img, heading, 22, 5)
	letter(img, line, 204, 1)
	return img
}

// letter centres a line of gold text, with a shadow.
func letter(img *image.NRGBA, text string, top, scale int) {
	face := basicfont.Face7x13
	small := image.NewAlpha(image.Rect(0, 0, face.Advance*len(text), face.Height))
	(&font.Drawer{Dst: small, Src: image.Opaque, Face: face, Dot: fixed.P(0, face.Ascent)}).DrawString(text)
	mask := image.NewAlpha(image.Rectangle{Max: small.Rect.Max.Mul(scale)})
	xdraw.NearestNeighbor.Scale(mask, mask.Rect, small, small.Rect, draw.Src, nil)
	size := mask.Rect.Size()
	gold := paint(size.X, size.Y, func(_, y float64) (tone, bool) { return ramp(y/float64(size.Y), 0xFFFFFF, 0xFFE9A0, 0xF0A030), true })
	place := mask.Rect.Add(image.Pt((img.Rect.Dx()-size.X+scale)/2, top))
	draw.DrawMask(img, place.Add(image.Pt(scale+1, scale+1).Div(2)), image.Black, image.Point{}, mask, image.Point{}, draw.Over)
	draw.DrawMask(img, place, gold, image.Point{}, mask, image.Point{}, draw.Over)
}
