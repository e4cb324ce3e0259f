package probe

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/format"
)

func (p *prober) pixels() {
	if p.packed {
		return
	}
	data := p.sample("pixels", 512<<10)
	if isText(data) {
		return
	}
	guesses := slices.Concat(p.headerSizes(data), p.photograph(data), p.sweeps(data))
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.Confidence, a.Confidence) })
	for i, g := range guesses[:min(len(guesses), 4)] {
		same := func(other Guess) bool { return other.Settings["width"] == g.Settings["width"] }
		if !slices.ContainsFunc(guesses[:i], same) {
			g.Confidence *= math.Pow(0.85, float64(i))
			p.Guesses = append(p.Guesses, g)
		}
	}
}

func (p *prober) sweeps(data []byte) (guesses []Guess) {
	cell := cellSize(data)
	var cells int64
	if p.src.Size()%int64(cell) == 0 {
		cells = p.src.Size() / int64(cell)
	}
	var dips []dip
	for _, l := range lanes(data, cell) {
		if d := l.sweep(cells); d.depth >= 0.04 {
			dips = append(dips, d)
		}
	}
	for _, d := range dips {
		// A texture that repeats every few rows dips at a multiple of the width that another lane shows.
		if slices.ContainsFunc(dips, func(o dip) bool {
			return o.width < d.width && d.width%o.width == 0 && o.width > 16 && 2*o.worth > d.worth
		}) {
			continue
		}
		row := int64(d.width * cell)
		g := p.pixelGuess(data, p.src.Size()%row, d.width, int(p.src.Size()/row), d)
		g.Confidence = 0.3 + 0.55*(1-math.Exp(-2*d.worth))
		if height := tileHeight(d.data[g.Offset/int64(cell):], d.width); height > 0 && g.Settings["pixels"] != pairedRows {
			g.Settings["tile"] = strconv.Itoa(height)
			g.Title = fmt.Sprintf("pixels: %d tiles of %d x %d, %s", p.src.Size()/row/int64(height), d.width, height, g.Settings["pixels"])
			g.Evidence = append(g.Evidence, fmt.Sprintf("rows change most at every %d", height))
		}
		guesses = append(guesses, g)
	}
	return guesses
}

// tileHeight returns the rows in each of a strip of tiles, or 0.
func tileHeight(data []byte, width int) int {
	for _, height := range []int{8, 16, 24, 32, 64} {
		var edges, inside float64
		rows := min(len(data)/width, 4096)
		for y := 1; y < rows; y++ {
			change := differing(data[(y-1)*width:(y+1)*width], width)
			if y%height == 0 && y/height%2 == 1 {
				edges += change * float64(2*height)
			} else if y%height != 0 {
				inside += change
			}
		}
		if width <= 64 && rows >= 8*height && edges > 1.25*inside {
			return height
		}
	}
	return 0
}

// fromHeader is the least confidence of a size that a header gives and the bytes bear out. No sweep reaches it.
const fromHeader = 0.87

// A sizeField is a way in which a header may store a width or a height.
type sizeField struct {
	bytes int
	order binary.ByteOrder
}

var sizeFields = []sizeField{{1, nil}, {2, binary.LittleEndian}, {2, binary.BigEndian}, {4, binary.LittleEndian}, {4, binary.BigEndian}}

func (f sizeField) read(data []byte) int {
	switch f.bytes {
	case 1:
		return int(data[0])
	case 2:
		return int(f.order.Uint16(data))
	}
	return int(min(f.order.Uint32(data), 1<<20))
}

// headerSizes looks for a width and a height side by side whose product fits the file.
func (p *prober) headerSizes(data []byte) (guesses []Guess) {
	const farthest, farthestByte = 40, 6
	for at := range min(len(data)-8, farthest) {
		for _, f := range sizeFields {
			if at%f.bytes == 0 && (f.bytes > 1 || at < farthestByte) {
				guesses = append(guesses, p.sizesAt(data, at, f)...)
			}
		}
	}
	return guesses
}

// sizesAt tries two numbers as a picture's size, with each size of pixel.
func (p *prober) sizesAt(data []byte, at int, f sizeField) (guesses []Guess) {
	const longestSide, longestHeader = 8192, 32
	a, b := f.read(data[at:]), f.read(data[at+f.bytes:])
	if min(a, b) < 2 || max(a, b) > longestSide {
		return nil
	}
	for cell := 1; cell <= 4; cell++ {
		start, pixels := int64(at+2*f.bytes), int64(a*b*cell)
		spare := p.src.Size() - start - pixels
		exact := spare <= longestHeader || spare == vgaPalette || spare == 4*256 // or else a palette follows
		if spare < 0 || !exact && (at > 8 || 20*pixels < p.src.Size()) {
			continue
		}
		if spare <= longestHeader {
			start += spare
		}
		if g, ok := p.confirm(data, start, a, b, cell, exact, spare == 0); ok {
			words := fmt.Sprintf("the %d-bit words at %d are %d and %d; %d bytes are left over", 8*f.bytes, at, a, b, spare)
			g.Evidence = append([]string{words}, g.Evidence...)
			guesses = append(guesses, g)
		}
	}
	return guesses
}

// confirm decides which of two numbers is the width, and whether the bytes bear it out.
func (p *prober) confirm(data []byte, start int64, a, b, cell int, exact, tight bool) (Guess, bool) {
	best := dip{lane: lane{cell: cell}, width: a}
	pixels := data[min(start, int64(len(data))):min(start+int64(a*b*cell), int64(len(data)))]
	if !exact && cellSize(pixels) != cell {
		return Guess{}, false
	}
	for _, l := range lanes(pixels, cell) {
		for _, width := range []int{a, b} {
			d := l.dipAt(l.data, width, func(lag int) float64 { return differing(l.data, lag) })
			if d.sigma > best.sigma*1.2 && width > 2 {
				best = d
			}
		}
	}
	g := p.pixelGuess(data, start, best.width, a*b/best.width, best)
	switch shows := best.sigma > 3 && best.depth > 0.04; {
	case shows && exact:
		g.Confidence = 0.97
	case shows && best.depth > 0.1:
		g.Confidence = fromHeader + 0.09*(1-math.Exp(-best.sigma/20))
	case tight && a*b >= 16:
		g.Confidence = 0.7
	}
	return g, g.Confidence > 0
}

func newPixelGuess(offset int64, width, height, cell int, pixels string) Guess {
	g := Guess{Kind: KindPixels, Offset: offset, Size: int64(width * height * cell), Format: "raw-image",
		Title: fmt.Sprintf("pixels: %d x %d, %s", width, height, pixels),
		Settings: format.Settings{
			"offset": fmt.Sprint(offset), "width": fmt.Sprint(width), "height": fmt.Sprint(height), "pixels": pixels,
		}}
	if pixels == pairedRows {
		g.Evidence = []string{"each 32-bit word holds a pixel and the one below it, as on the 3DO's screen"}
	}
	return g
}

func (p *prober) pixelGuess(data []byte, offset int64, width, height int, d dip) Guess {
	size := width * height * d.cell
	data = data[min(offset, int64(len(data))):]
	data = data[:min(len(data), size)]
	pixels := pixelFormat(data, d.cell)
	g := newPixelGuess(offset, width, height, d.cell, pixels)
	if paired := pairedWidth(data, width, d.cell); paired > 0 {
		g = newPixelGuess(offset, paired, size/2/paired, 2, pairedRows)
	} else if d.cell > 1 && pixels == "8bit" {
		g.Settings["cell"], g.Settings["offset"] = strconv.Itoa(d.cell), fmt.Sprint(offset+int64(d.index))
		g.Title = fmt.Sprintf("pixels: %d x %d, byte %d of %d-byte cells", width, height, d.index, d.cell)
	}
	if d.depth > 0 {
		const reason = "bytes differ %.0f%% less from those one row back than from those a pixel to either side"
		g.Evidence = append(g.Evidence, fmt.Sprintf(reason, 100*d.depth))
	}
	return g
}

// pixelFormat names the likeliest reading of cells of a size. Cells whose bytes are not all busy are records, not colours.
func pixelFormat(data []byte, cell int) string {
	if name := cmp.Or(trueColour(data, cell, channelsAgree), trueColour(data, cell, channelsChangeAtOnce)); name != "" {
		return name
	}
	var busy []float64
	for _, l := range lanes(data[:min(len(data), 4*laneLength)], cell) {
		if entropyOf(l.data) > 2 {
			busy = append(busy, float64(slices.Max(l.data)))
		}
	}
	switch {
	case cell == 3 && len(lanes(data, cell)) > 1: // records of three bytes are rare
		return "rgb24"
	case cell == 1 || len(busy) < min(cell, 3):
		return "8bit"
	case cell > 2:
		return [...]string{3: "rgb24", 4: "rgba32"}[cell]
	}
	// The high byte holds red whole, and so changes in smaller steps than the low one.
	var steps [2]int
	for i := 2; i < min(len(data), 4*laneLength); i++ {
		step := int(data[i]) - int(data[i-2])
		steps[i&1] += max(step, -step)
	}
	if steps[0] < steps[1] {
		return "rgb555"
	}
	return "rgb555le"
}
