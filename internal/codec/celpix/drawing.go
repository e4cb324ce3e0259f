package celpix

import "github.com/trowel/trowel/internal/binio"

// Blends reports whether the console mixes some of the pixels with the screen.
func (l Layout) Blends() bool {
	readsScreen := func(half uint32) bool { return half>>15&1 == 1 || half>>6&3 == 2 } // as first source, or as second
	low, high := readsScreen(l.PIXC), readsScreen(l.PIXC>>16)
	switch l.Flags & (forcePMode | forcedTo1) {
	case forcePMode:
		return low
	case forcePMode | forcedTo1:
		return high
	}
	return low || high
}

// LongestRow measures a packed frame whose width nothing states. It also returns how many bytes of data the rows take.
func (l Layout) LongestRow(data []byte) (width, size int) {
	size = l.Preamble
	for y := 0; y < l.Height && size < len(data); y++ {
		bits := binio.NewBits(data[size:])
		rowSize := min(l.readRowSize(&bits), len(data)-size)
		pixels := 0
		for bits.Pos()+2 < 8*rowSize {
			packet := bits.Read(8)
			if packet>>6 == packetEnd {
				break
			}
			run := int(packet&63) + 1
			stored := [...]int{packetLiteral: run, packetRepeat: 1}[packet>>6]
			bits.Goto(bits.Pos() + stored*l.Depth)
			pixels += run
		}
		width, size = max(width, pixels-l.skip), size+rowSize
	}
	return width, size
}
