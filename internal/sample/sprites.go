package sample

import (
	"image"
	"math"
	"time"

	"github.com/trowel/trowel/media"
)

// animate draws one cycle, whose phase runs from 0 to 2π.
func animate(frames int, draw func(phase float64) *image.NRGBA) *media.Picture {
	picture := new(media.Picture)
	for n := range frames {
		phase := 2 * math.Pi * float64(n) / float64(frames)
		picture.Frames = append(picture.Frames, media.Frame{Image: draw(phase), Duration: time.Second / 15})
	}
	return picture
}

func coin(phase float64) *image.NRGBA {
	const radius, thickness = 28, 3
	turn, edge := max(math.Abs(math.Cos(phase/2)), 0.04), thickness*math.Sin(phase/2)*math.Copysign(1, math.Cos(phase/2))
	return paint(64, 64, func(x, y float64) (tone, bool) {
		u, v := (x-32-edge)/radius/turn, (y-32)/radius
		r := math.Hypot(u, v)
		if r > 1 {
			beside := max(math.Abs(x-32)-math.Abs(edge), 0) / radius / turn
			return ramp(0.15+0.15*float64(int(y)/2%2), 0x6B3A08, 0xFFE27A), math.Hypot(beside, v) <= 1
		}
		light := 0.55 - 0.2*(u+v)
		if r > 0.84 || r < 0.42+0.2*math.Cos(8*math.Atan2(v, u)) { // the rim, and a sun
			light += 0.3
		} else if r > 0.76 {
			light -= 0.3
		}
		return ramp(light, 0x6B3A08, 0xD9921A, 0xFFD34D, 0xFFFBE0), true
	})
}

func flame(phase float64) *image.NRGBA {
	return paint(48, 80, func(x, y float64) (tone, bool) {
		x -= 24
		if y > 58 {
			return ramp(0.5-x/30, 0x30200F, 0xB8843C), math.Abs(x) < max(16-(y-58)*(y-58)/9, 3+2*(y-75), 3)
		}
		up := (58 - y) / 56
		across := x - 5*up*math.Sin(7*up-phase) - 1.5*up*math.Sin(15*up-2*phase)
		heat := (1-up)*math.Sqrt(up+0.08)*2.3 - math.Abs(across)/15
		return ramp(heat*1.2, 0xB01810, 0xFF7A10, 0xFFD84A, 0xFFFFF0), heat > 0.05
	})
}

func amphora() *image.NRGBA {
	return paint(72, 104, func(x, y float64) (tone, bool) {
		x -= 36
		radius := 8 + 20*math.Exp(-math.Pow((y-52)/24, 2)) + 7*math.Exp(-y/5) + 8*math.Exp((y-104)/4)
		if math.Abs(x) > radius {
			return hex(0x8F4420), y < 42 && math.Abs(math.Hypot((math.Abs(x)-14)/12, (y-26)/15)-1) < 0.16
		}
		around := math.Asin(x / radius)
		t := hex(0xD8743A)
		zigzag := 52 + 9*math.Abs(math.Mod(around*3+20, 2)-1) - 4.5
		inBand := y > 41 && y < 63 && math.Abs(y-zigzag) > 2.2
		inStripe := y > 68 && y < 71 || y > 12 && y < 17
		if inBand || inStripe {
			t = hex(0x2A1812)
		}
		return t.toward(black, 0.75-0.8*math.Cos(around+0.5)).toward(white, 0.3*math.Pow(unit(math.Cos(around+0.5)), 30)), true
	})
}

type gem struct {
	name   string
	color  uint32
	facets float64
}

var gems = []gem{{"ruby", 0xE0244A, 6}, {"emerald", 0x18B868, 8}, {"sapphire", 0x2A6CF0, 5}, {"amber", 0xF2A018, 7}}

func (g gem) draw() *image.NRGBA {
	return paint(56, 56, func(x, y float64) (tone, bool) {
		x, y = x-28, y-28
		sector := 2 * math.Pi / g.facets
		facing := math.Round(math.Atan2(x, y)/sector) * sector
		out := (x*math.Sin(facing) + y*math.Cos(facing)) / (27 * math.Cos(sector/2))
		light := 0.5 - 0.36*math.Cos(facing-0.7)
		if out < 0.55 {
			light = 0.62 - (x+y)/110
		} else if out < 0.62 {
			light += 0.2
		}
		return ramp(light, 0x0A0614, g.color, 0xFFFFFF), out < 1
	})
}
