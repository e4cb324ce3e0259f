package gif

import (
	"bytes"
	"image/gif"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/modern/compose"
	"github.com/trowel/trowel/media"
)

// Read decodes a GIF as whole frames.
func Read(data []byte, budget *fault.PixelBudget) (*media.Picture, error) {
	config, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	if err := budget.Take(config.Width, config.Height); err != nil {
		return nil, err
	}
	all, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	film := compose.New(config.Width, config.Height)
	disposals := map[byte]compose.Disposal{gif.DisposalBackground: compose.Clear, gif.DisposalPrevious: compose.Undo}
	for n, patch := range all.Image {
		if n > 0 {
			if err := budget.Take(config.Width, config.Height); err != nil {
				return nil, err
			}
		}
		film.Add(patch, patch.Rect.Min, time.Duration(all.Delay[n])*time.Second/100, n > 0, disposals[all.Disposal[n]])
	}
	return &film.Picture, nil
}
