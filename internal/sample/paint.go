package sample

import (
	"image"
	"image/color"
	"math"
)

// A tone is red, green and blue from 0 to 255.
type tone [3]float64

func hex(rgb uint32) tone {
	return tone{float64(rgb >> 16), float64(rgb >> 8 & 0xFF), float64(rgb & 0xFF)}
}

var (
	white = hex(0xFFFFFF)
	black = hex(0)
)

func unit(v float64) float64 { return min(max(v, 0), 1) }

// toward mixes in an amount, from 0 to 1, of another tone.
func (t tone) toward(other tone, amount float64) tone {
	for i := range t {
		t[i] += (other[i] - t[i]) * unit(amount)
	}
	return t
}

// ramp returns the tone at a position, from 0 to 1, along evenly spaced stops.
func ramp(at float64, stops ...uint32) tone {
	at = unit(at) * float64(len(stops)-1)
	n := min(int(at), len(stops)-2)
	return hex(stops[n]).toward(hex(stops[n+1]), at-float64(n))
}

var bayer = [4][4]float64{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}

// paint asks shade for each pixel, and dithers it so that gradients survive the console's 15 bits.
func paint(width, height int, shade func(x, y float64) (t tone, opaque bool)) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			if t, opaque := shade(float64(x)+0.5, float64(y)+0.5); opaque {
				level := func(i int) uint8 { return uint8(min(t[i]+bayer[y%4][x%4]/2, 255)) }
				img.SetNRGBA(x, y, color.NRGBA{level(0), level(1), level(2), 0xFF})
			}
		}
	}
	return img
}

// speckle gives each pixel a fixed value from 0 to 1 that looks random.
func speckle(x, y float64) float64 {
	h := uint32(int(x))*0x9E3779B1 ^ uint32(int(y))*0x85EBCA77
	h = (h ^ h>>15) * 0x2C1B3C6D
	h = (h ^ h>>12) * 0x297A2D39
	return float64(h) / math.MaxUint32
}
