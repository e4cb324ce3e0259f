package probe

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/format"
)

// vgaPalette is the bytes of 256 colours, with a level under 64 for each of red, green and blue.
const vgaPalette = 768

// palettes finds runs of 6-bit levels in which each resembles the one three before it, as a VGA palette's ramps do.
func (p *prober) palettes() {
	const most = 3
	if p.packed {
		return
	}
	data, found := p.sample("palettes", 4<<20), 0
	for at := 0; at+vgaPalette <= len(data) && found < most; at++ {
		run := slices.IndexFunc(data[at:], func(b byte) bool { return b >= 64 })
		if run < 0 {
			run = len(data) - at
		}
		if run >= vgaPalette && run < 3*vgaPalette {
			if start := at + bestWindow(data[at:at+run]); isPalette(data[start : start+vgaPalette]) {
				p.Guesses = append(p.Guesses, paletteGuess(start, at, run))
				found++
			}
		}
		at += run
	}
}

func paletteGuess(start, runAt, runSize int) Guess {
	return Guess{
		Kind:       KindPalette,
		Title:      fmt.Sprintf("a VGA palette near offset %d", start),
		Confidence: 0.5,
		Evidence:   []string{fmt.Sprintf("%d bytes from %d on are all under 64, and form ramps", runSize, runAt)},
		Offset:     int64(start),
		Size:       vgaPalette,
		Format:     "raw-image",
		Settings:   format.Settings{"offset": fmt.Sprint(start), "width": "16", "height": "16", "pixels": "vga"},
	}
}

// bestWindow returns where a palette would start in a run: at the black that most begin with, before the busiest stretch.
func bestWindow(run []byte) (start int) {
	var most float64
	for at := 0; at+vgaPalette <= len(run); at++ {
		score := differing(run[at:at+vgaPalette], 3)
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
