package screen

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/format"
)

var orderOption = format.Option{Key: "order", Help: "the order in which to read the pixels; auto tests a header that says linear",
	Default: "auto", Choices: []string{"auto", "linear", "lrform"}}

// settleOrder finds the true order. The console's loader never reads the header's, so many discs state linear for LRForm.
func (f *imagFile) settleOrder(src *format.Source) {
	f.stated = f.order
	if f.stated == z24 || f.isPacked() || src.AsFirstReleased() {
		return
	}
	if forced := slices.Index(orderNames, src.Option(orderOption)); forced >= 0 {
		f.order = rgb555.Order(forced)
		return
	}
	const enough = 1 << 20 // pixels
	pixels := min(f.pixels.Size()/2, int64(f.width)*int64(f.height), enough)
	if f.stated == rgb555.Linear && looksPaired(f.pixels.Peek(2*pixels), f.width) {
		f.order = rgb555.LRForm
		src.Warn("the header says linear, but the pixels look like LRForm and are read so; --set order=linear follows the header")
	}
}

// looksPaired compares each stored pixel with two others. The one a width later lies in the next row of
// a linear screen, but half a screen aside in LRForm. The one two widths later lies two rows down in both.
func looksPaired(data []byte, width int) bool {
	pixel := func(n int) uint16 { return binary.BigEndian.Uint16(data[2*n:]) }
	var oneWidth, twoWidths int
	for n := range len(data)/2 - 2*width {
		oneWidth += distance(pixel(n), pixel(n+width))
		twoWidths += distance(pixel(n), pixel(n+2*width))
	}
	return oneWidth > twoWidths
}

func distance(a, b uint16) (sum int) {
	for shift := 0; shift < 15; shift += 5 {
		apart := int(a>>shift&31) - int(b>>shift&31)
		sum += max(apart, -apart)
	}
	return sum
}
