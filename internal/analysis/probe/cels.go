package probe

import (
	"fmt"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// cels is the guess that a file holds cels without their chunks.
func (p *prober) cels() {
	const longest = 64 << 20
	size := min(p.src.Size(), longest)
	if size < p.src.Size() {
		p.Sampled = append(p.Sampled, fmt.Sprintf("cels: only the first %d KB", size>>10))
	}
	result, err := cels.Find(p.ctx, p.src, size, p.files)
	p.err, p.Sampled = fault.Join(p.err, err), append(p.Sampled, result.Sampled...)
	if len(result.Cels) == 0 {
		return
	}
	guess := Guess{Kind: KindCels, Confidence: 0.6, Offset: result.Cels[0].Offset, Format: format.FoundID}
	signals, colours := make(map[cels.Signal]int), make(map[cels.Colours]int)
	for i, c := range result.Cels {
		signals[c.Signal]++
		colours[c.Colours]++
		if i == 0 || c.Offset != result.Cels[i-1].Offset {
			guess.Size += c.Size
		}
	}
	if len(result.Cels)-signals[cels.BareRows] >= 3 {
		guess.Confidence = 0.89
	}
	for _, signal := range slices.Sorted(maps.Keys(signals)) {
		guess.Evidence = append(guess.Evidence, fmt.Sprintf("%d found by %s", signals[signal], signal))
	}
	guess.Evidence = append(guess.Evidence, fmt.Sprintf("palettes: %d stated, %d guessed, %d not found, %d not needed",
		colours[cels.Stated], colours[cels.Guessed], colours[cels.NoPalette], colours[cels.Direct]))
	guess.Title = fmt.Sprintf("3DO cels, %.0f%% of the bytes: %d", 100*float64(guess.Size)/float64(size), len(result.Cels))
	p.Guesses = append(p.Guesses, guess)
}
