package geom

import (
	"image/color"

	"github.com/trowel/trowel/media"
)

// White is the colour that changes nothing when it multiplies another.
var White = color.NRGBA{255, 255, 255, 255}

// Tint multiplies two colours.
func Tint(a, b color.NRGBA) color.NRGBA {
	times := func(x, y uint8) uint8 { return uint8((uint(x)*uint(y) + 127) / 255) }
	return color.NRGBA{times(a.R, b.R), times(a.G, b.G), times(a.B, b.B), times(a.A, b.A)}
}

// ColorOf returns the colour of a material, which may be nil.
func ColorOf(m *media.Material) color.NRGBA {
	if m == nil || m.Color == nil {
		return White
	}
	return color.NRGBAModel.Convert(m.Color).(color.NRGBA)
}
