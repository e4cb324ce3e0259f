package geom

import (
	"image/color"
	"math"

	"github.com/trowel/trowel/media"
)

// White is the colour that changes nothing when it multiplies another.
var White = color.NRGBA{255, 255, 255, 255}

// Tint multiplies two colours.
func Tint(a, b color.NRGBA) color.NRGBA {
	times := func(x, y uint8) uint8 { return uint8((uint(x)*uint(y) + 127) / 255) }
	return color.NRGBA{times(a.R, b.R), times(a.G, b.G), times(a.B, b.B), times(a.A, b.A)}
}

// Texel returns the column or row, of so many, that a texture shows at a U or a V.
func Texel(at float32, count int, wrap media.Wrap) int {
	if wrap == media.Clamp {
		return min(max(int(at*float32(count)), 0), count-1)
	}
	period := 2 * count
	n := (int(math.Floor(float64(at)*float64(count)))%period + period) % period
	if wrap == media.Mirror && n >= count {
		return period - 1 - n
	}
	return n % count
}

// ColorOf returns the colour of a material, which may be nil.
func ColorOf(m *media.Material) color.NRGBA {
	if m == nil || m.Color == nil {
		return White
	}
	return color.NRGBAModel.Convert(m.Color).(color.NRGBA)
}
