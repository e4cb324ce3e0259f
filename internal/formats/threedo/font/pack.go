package font

import (
	"image"
	"slices"
)

// The packets that pack uses, by depth.
var dialects = map[int]struct {
	full, longestRun int // pixels in a packet of pixels, and in a run
	run, end, skip   uint16
}{
	3: {full: 5, longestRun: 15, run: 0x1000, end: 0x1000, skip: 0x1800},
	5: {full: 3, longestRun: 31, run: 0x2000, end: 0, skip: 0x4000},
}

// pack returns a glyph's packets.
func pack(glyph *image.Paletted, depth int) (packets []uint16) {
	d, blank := dialects[depth], 0
	for y := range glyph.Rect.Dy() {
		row := glyph.Pix[y*glyph.Stride:][:glyph.Rect.Dx()]
		if slices.Max(row) == 0 {
			if blank%0xFF == 0 { // one packet skips at most 255 rows
				packets = append(packets, d.skip)
			}
			packets[len(packets)-1]++
			blank++
			continue
		}
		blank = 0
		for len(row) > 0 {
			count, packet := 1, uint16(0)
			for count < min(len(row), d.longestRun) && row[count] == row[0] {
				count++
			}
			switch {
			case slices.Max(row) == 0:
				count, packet = len(row), d.end
			case count > d.full:
				packet = d.run | uint16(count<<depth) | uint16(row[0])
			case len(row) >= d.full:
				count, packet = d.full, 0x8000|join(row[:d.full], depth)
			default: // only the shorter packet stops at the glyph's width
				count, packet = len(row), join(row, depth)<<((d.full-1-len(row))*depth)
			}
			packets, row = append(packets, packet), row[count:]
		}
	}
	return packets
}

func join(pixels []uint8, depth int) (bits uint16) {
	for _, pixel := range pixels {
		bits = bits<<depth | uint16(pixel)
	}
	return bits
}
