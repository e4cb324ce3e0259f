package gif

import (
	"bytes"
	"image/gif"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

// Read decodes a GIF as whole frames.
func Read(data []byte, budget *fault.PixelBudget) (*media.Picture, error) {
	config, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	frames := Skim(binio.FromBytes(data, binio.LittleEndian)) // the library decodes them all at once
	for range max(frames, 1) {
		if err := budget.Take(config.Width, config.Height); err != nil {
			return nil, err
		}
	}
	all, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	film := compose.New(config.Width, config.Height)
	disposals := map[byte]compose.Disposal{gif.DisposalBackground: compose.Clear, gif.DisposalPrevious: compose.Undo}
	for n, patch := range all.Image {
		ticks := all.Delay[n]
		if ticks < leastTicks && len(all.Image) > 1 {
			ticks = usualTicks
		}
		film.Add(patch, patch.Rect.Min, time.Duration(ticks)*tick, n > 0, disposals[all.Disposal[n]])
	}
	return &film.Picture, nil
}

// Skim steps through a file without decoding it, and counts the frames. It leaves r at the file's end, or failed.
func Skim(r *binio.Reader) (frames int) {
	skipPalette := func(flags uint8) {
		if flags&hasPalette != 0 {
			r.Skip("palette", 3*2<<(flags&7))
		}
	}
	r.Skip("header", 10)
	flags := r.U8("flags")
	r.Skip("background and aspect", 2)
	skipPalette(flags)
	for {
		kind := r.U8("block")
		if kind == endBlock || !r.Check(kind == frameBlock || kind == extensionBlock, "it is no block") {
			return frames
		}
		if kind == frameBlock {
			frames++
			r.Skip("area", 8)
			skipPalette(r.U8("flags"))
		}
		r.U8("code size or label")
		for size := r.U8("size"); size > 0; size = r.U8("size") {
			r.Skip("data", int64(size))
		}
	}
}
