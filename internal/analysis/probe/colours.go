package probe

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// channelsAgree reports whether three bytes in a row of each cell rise and fall together, as red, green and blue do.
func channelsAgree(data []byte, cell, first int) bool {
	var squares, products [3]float64
	for at := cell + first; at+3 <= len(data); at += cell {
		var steps [3]float64
		for i := range steps {
			steps[i] = float64(data[at+i]) - float64(data[at+i-cell])
		}
		for i, step := range steps {
			squares[i] += step * step
			products[i] += step * steps[(i+1)%3]
		}
	}
	for i, product := range products {
		if product <= 0.5*math.Sqrt(squares[i]*squares[(i+1)%3]) {
			return false
		}
	}
	return true
}

// hasBeatOfThree reports whether the step from one byte to the next depends on its place among three.
// That shows the cells of a pale picture, whose channels are nearly as alike as its pixels.
func hasBeatOfThree(data []byte) bool {
	const least = 1500
	var signed, sizes [3]float64
	for i := 1; i < len(data); i++ {
		step := float64(data[i]) - float64(data[i-1])
		signed[i%3] += step
		sizes[i%3] += math.Abs(step)
	}
	spread := func(sums [3]float64) float64 { return slices.Max(sums[:]) - slices.Min(sums[:]) }
	return len(data) >= least && spread(signed)+spread(sizes) > 0.4*slices.Max(sizes[:])
}

// channelsChangeAtOnce reports whether three bytes in a row of each cell change at the same cells, as at the edges of a drawing.
func channelsChangeAtOnce(data []byte, cell, first int) bool {
	var changes [3]int
	edges := 0
	for at := cell + first; at+3 <= len(data); at += cell {
		if [3]byte(data[at:]) == [3]byte(data[at-cell:]) {
			continue
		}
		edges++
		for i := range changes {
			if data[at+i] != data[at+i-cell] {
				changes[i]++
			}
		}
	}
	return 2*slices.Min(changes[:]) > edges
}

// trueColour names the reading of cells of three or four bytes that pass a test for channels, or returns "".
func trueColour(data []byte, cell int, areChannels func(data []byte, cell, first int) bool) string {
	isUnused := func(index int) bool {
		for at := index; at < len(data); at += cell {
			if data[at] != 0 {
				return false
			}
		}
		return true
	}
	switch {
	case cell == 3 && areChannels(data, cell, 0):
		return "rgb24"
	case cell == 4 && areChannels(data, cell, 0):
		if isUnused(3) {
			return "rgbx32"
		}
		return "rgba32"
	case cell == 4 && areChannels(data, cell, 1):
		if isUnused(0) {
			return "xrgb32"
		}
		return "argb32"
	}
	return ""
}

// widened returns three bytes for the RGB555 pixel at the start of each cell.
func widened(data []byte, cell int, order binary.ByteOrder) (rgb []byte) {
	for at := 0; at+2 <= len(data); at += cell {
		v := order.Uint16(data[at:])
		rgb = append(rgb, byte(v>>10&31), byte(v>>5&31), byte(v&31))
	}
	return rgb
}

// roughness returns how far a sample of the bytes are, on average, from those that lie lag before them.
func roughness(data []byte, lag int) float64 {
	const step = 7 // which meets every byte of a cell in turn
	sum, count := 0, 0
	for i := lag; i < len(data); i, count = i+step, count+1 {
		difference := int(data[i]) - int(data[i-lag])
		sum += max(difference, -difference)
	}
	return float64(sum) / float64(max(count, 1))
}

// smoothWidth returns the width, of those that divide a count of cells, at which colours are nearest to those above.
// It is 0 if none stands out.
func smoothWidth(data []byte, cell int, cells int64) (best int) {
	const aside = 8
	least := 3 * roughness(data, cell)
	for width := 2 * aside; width <= min(4096, len(data)/cell/8); width++ {
		if cells%int64(width) != 0 {
			continue
		}
		at := func(shift int) float64 { return roughness(data, (width+shift)*cell) }
		if above := at(0); above < least && above < min(at(-1), at(1)) && above < 0.9*min(at(-aside), at(aside)) {
			best, least = width, 0.7*above // dither makes a multiple of the width a little nearer
		}
	}
	return best
}

// photograph finds true colour that is too smooth or too grainy for equal bytes to show its width.
func (p *prober) photograph(data []byte) []Guess {
	size := p.src.Size()
	widthOf := func(colours []byte, cell, stored int) int {
		if size%int64(stored) != 0 || trueColour(colours, cell, channelsAgree) == "" {
			return 0
		}
		return smoothWidth(colours, cell, size/int64(stored))
	}
	guess := func(pixels string, width, stored int) []Guess {
		g := newPixelGuess(0, width, int(size/int64(width*stored)), stored, pixels)
		g.Confidence = 0.85
		const reason = "red, green and blue rise and fall together, and are nearest to those a row of %d pixels back"
		g.Evidence = append(g.Evidence, fmt.Sprintf(reason, width))
		return []Guess{g}
	}
	if cell := cellSize(data); cell > 2 {
		if width := widthOf(data, cell, cell); width > 0 {
			return guess(trueColour(data, cell, channelsAgree), width, cell)
		}
	}
	if width := widthOf(widened(data, 4, binary.BigEndian), 3, 4); width > 0 && isPaired(data, width) {
		return guess(pairedRows, pairedWidth(data, width, 2), 2)
	}
	if width := widthOf(widened(data, 2, binary.BigEndian), 3, 2); width > 0 {
		return guess("rgb555", width, 2)
	}
	if width := widthOf(widened(data, 2, binary.LittleEndian), 3, 2); width > 0 {
		return guess("rgb555le", width, 2)
	}
	return nil
}

// pairedRows is the kind of pixel of the 3DO's screen.
const pairedRows = "lrform"

// pairedWidth returns the width at which cells are the 3DO's paired rows, or 0.
func pairedWidth(data []byte, width, cell int) int {
	switch {
	case cell == 2 && width%2 == 0 && isPaired(data, width/2): // a pair of rows passes for one of twice the width
		return width / 2
	case (cell == 2 || cell == 4) && isPaired(data, width):
		return width
	}
	return 0
}

// isPaired reports whether the first pixel of each word is nearer to the second of the word above than to its first.
func isPaired(data []byte, width int) bool {
	distance := func(a, b int) (sum int) {
		first, second := binary.BigEndian.Uint16(data[a:]), binary.BigEndian.Uint16(data[b:])
		for _, shift := range []int{0, 5, 10} {
			difference := int(first>>shift&31) - int(second>>shift&31)
			sum += max(difference, -difference)
		}
		return sum
	}
	var toFirst, toSecond, toNext int
	for at := 4 * width; at+4 <= len(data); at += 4 {
		toFirst += distance(at, at-4*width)
		toSecond += distance(at, at-4*width+2)
		toNext += distance(at, at-4*width+4)
	}
	return 100*toSecond < 97*toFirst && toFirst < toNext // or else the width is merely too large
}
