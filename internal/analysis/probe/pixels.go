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
			if change := differing(data[(y-1)*width:(y+1)*width], width); y%height == 0 && y/height%2 == 1 {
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

// headerSizes looks for a width and a height side by side whose product fits the file.
func (p *prober) headerSizes(data []byte) (guesses []Guess) {
	size := p.src.Size()
	for at := range min(len(data)-8, 40) {
		for _, w := range []struct {
			width int
			order binary.ByteOrder
		}{{1, nil}, {2, binary.LittleEndian}, {2, binary.BigEndian}, {4, binary.LittleEndian}, {4, binary.BigEndian}} {
			word := func(at int) int {
				switch w.width {
				case 1:
					return int(data[at])
				case 2:
					return int(w.order.Uint16(data[at:]))
				}
				return int(min(w.order.Uint32(data[at:]), 1<<20))
			}
			a, b, after := word(at), word(at+w.width), int64(at+2*w.width)
			for cell := int64(1); cell <= 4 && min(a, b) >= 2 && max(a, b) <= 8192 && at%w.width == 0 && (w.width > 1 || at < 6); cell++ {
				start, spare := after, size-after-int64(a*b)*cell
				exact := spare >= 0 && spare <= 32 || spare == 768 || spare == 1024
				if exact && spare <= 32 {
					start += spare
				}
				if spare < 0 || !exact && (at > 8 || int64(a*b)*cell*20 < size) {
					continue
				}
				if g, ok := p.confirm(data, start, a, b, int(cell), exact, spare == 0); ok {
					words := fmt.Sprintf("the %d-bit words at %d are %d and %d; %d bytes are left over", 8*w.width, at, a, b, spare)
					g.Evidence = append([]string{words}, g.Evidence...)
					guesses = append(guesses, g)
				}
			}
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
			if d := l.dipAt(l.data, width, func(lag int) float64 { return differing(l.data, lag) }); d.sigma > best.sigma*1.2 && width > 2 {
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
		Title:    fmt.Sprintf("pixels: %d x %d, %s", width, height, pixels),
		Settings: format.Settings{"offset": fmt.Sprint(offset), "width": fmt.Sprint(width), "height": fmt.Sprint(height), "pixels": pixels}}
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
		g.Evidence = append(g.Evidence, fmt.Sprintf("bytes differ %.0f%% less from those one row back than from those a pixel to either side", 100*d.depth))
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

// palettes finds runs of 6-bit levels in which each resembles the one three before it, as a VGA palette's ramps do.
func (p *prober) palettes() {
	const size = 768
	if p.packed {
		return
	}
	data, found := p.sample("palettes", 4<<20), 0
	for at := 0; at+size <= len(data) && found < 3; at++ {
		run := slices.IndexFunc(data[at:], func(b byte) bool { return b >= 64 })
		if run < 0 {
			run = len(data) - at
		}
		if start := at + bestWindow(data[at:at+run], size); run >= size && run < 3*size && isPalette(data[start:start+size]) {
			found++
			p.Guesses = append(p.Guesses, Guess{Kind: KindPalette, Title: fmt.Sprintf("a VGA palette near offset %d", start), Confidence: 0.5,
				Offset: int64(start), Size: size, Evidence: []string{fmt.Sprintf("%d bytes from %d on are all under 64, and form ramps", run, at)},
				Format: "raw-image", Settings: format.Settings{"offset": fmt.Sprint(start), "width": "16", "height": "16", "pixels": "vga"}})
		}
		at += run
	}
}

// bestWindow returns where a palette would start in a run: at the black that most begin with, before the busiest stretch.
func bestWindow(run []byte, size int) (start int) {
	var most float64
	for at := 0; at+size <= len(run) && len(run) < 3*size; at++ {
		score := differing(run[at:at+size], 3)
		if run[at]|run[at+1] == 0 && run[at+2] < 4 {
			score += 0.005
		}
		if score > most {
			start, most = at, score
		}
	}
	return start
}

func isPalette(data []byte) bool {
	return entropyOf(data) > 3.5 && correlation(data, 3) > 0.4 && correlation(data, 3) > correlation(data, 1)
}
