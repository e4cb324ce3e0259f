package utf

import (
	"fmt"
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// shownSize is size, but for a lone palette, which is shown as a pixel for each colour.
func (t *texture) shownSize(level int) (width, height int) {
	const across = 16
	switch {
	case len(t.levels) > 0:
		return t.size(level)
	case len(t.palette)%across == 0:
		return across, len(t.palette) / across
	}
	return len(t.palette), 1
}

// texels decodes a level. With an error, it gives those before the damage.
func (t *texture) texels(src *format.Source, level int) (texels []texel.Texel, err error) {
	width, height := t.size(level)
	const mostBytes = 8 // of a texel in a run of its own; levels that share a large span must not each read all of it
	stored := t.levels[level].first(mostBytes * (int64(width)*int64(height) + 1))
	if err := src.Limits().CheckMemory("a level", stored.size); err != nil {
		return nil, err
	}
	for n, l := range t.levels {
		src.Explain(fmt.Sprint("texels of level ", n), l.offset, l.size)
	}
	data := make([]byte, stored.size)
	if err := binio.ReadFull(src, data, stored.offset); err != nil {
		return nil, err
	}
	if t.runs != nil {
		texels = t.runs.Expand(t.format, data, width*height)
	} else {
		texels = t.format.Unpack(data, width*height)
	}
	if len(texels) < width*height {
		err = fault.DamagedAt("texels", stored.offset, "level %d ends after %d of its %d x %d", level, len(texels), width, height)
	}
	return texels, err
}

// A painter turns a texture's texels into colours.
type painter struct {
	*texture
	// byIndex holds the entry that each index picks, as far as there are any.
	byIndex [maxColors]texel.Texel
	known   [maxColors]bool
	plane   string
}

// newPainter gives a usable painter even with an error, which says why the palette asked for is not used.
func newPainter(src *format.Source, t *texture) (p *painter, err error) {
	p = &painter{texture: t, plane: src.Option(planeOption)}
	if !t.format.Indexed() {
		return p, nil
	}
	owner := t.form
	if owner.palette == nil {
		owner, err = borrowedPalette(src)
	}
	if owner != nil {
		p.setPalette(owner.palette, owner.loadOffset)
		return p, nil
	}
	src.Warn("there is no palette, so indices are shown as greys; --with FILE lends that of another texture")
	last := 1<<t.format.ColorDepth() - 1
	for i := range last + 1 {
		grey := uint8(i * 0xFF / last)
		p.byIndex[i], p.known[i] = texel.Texel{NRGBA: color.NRGBA{grey, grey, grey, 0xFF}}, true
	}
	return p, err
}

func (p *painter) setPalette(palette []texel.Texel, loadOffset uint8) {
	for slot, entry := range palette {
		index := uint8(slot) + loadOffset - p.indexOffset
		p.byIndex[index], p.known[index] = entry, true
	}
}

// color takes from the palette, or else from the constant that the SSB picks, what the texel does not store.
func (p *painter) color(t texel.Texel) color.NRGBA {
	shown := t
	switch {
	case p.format.Indexed():
		shown = p.byIndex[t.Index]
	case p.format.Direct():
		shown.A = 0xFF
	case t.SSB:
		shown = p.constants[1]
	default:
		shown = p.constants[0]
	}
	if p.format.AlphaDepth() > 0 && (!p.format.Indexed() || p.known[t.Index]) {
		shown.A = t.A
	}
	if p.format&texel.HasSSB != 0 {
		shown.SSB = t.SSB
	}
	return p.show(shown)
}

func (p *painter) show(t texel.Texel) color.NRGBA {
	switch {
	case p.plane == "ssb" && t.SSB:
		return color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}
	case p.plane == "ssb":
		return color.NRGBA{A: 0xFF}
	case p.plane == "opaque":
		t.A = 0xFF
	}
	return t.NRGBA
}

func (v view) decode(src *format.Source) (*media.Picture, error) {
	width, height := v.shownSize(v.level)
	bounds := image.Rect(0, 0, width, height)
	if len(v.levels) == 0 {
		swatches, p := image.NewPaletted(bounds, nil), painter{plane: src.Option(planeOption)}
		for i, entry := range v.palette {
			swatches.Pix[i], swatches.Palette = uint8(i), append(swatches.Palette, p.show(entry))
		}
		return media.Still(swatches), nil
	}
	texels, err := v.texels(src, v.level)
	if len(texels) == 0 {
		return nil, err
	}
	p, unlent := newPainter(src, v.texture)
	for _, t := range texels {
		if v.format.Indexed() && !p.known[t.Index] {
			err = fault.Join(err, fault.Damaged("some texels lie past the end of the palette, and are transparent"))
			break
		}
	}
	return media.Still(p.paint(bounds, texels)), fault.Join(err, unlent)
}

// paint keeps the stored indices where they alone decide the colour. Pixels beyond the texels are transparent.
func (p *painter) paint(bounds image.Rectangle, texels []texel.Texel) image.Image {
	if p.format.Indexed() && p.format.AlphaDepth() == 0 && p.plane != "ssb" && len(texels) == bounds.Dx()*bounds.Dy() {
		img, last := image.NewPaletted(bounds, nil), 0
		for index := range 1 << p.format.ColorDepth() {
			if p.known[index] {
				last = index
			}
		}
		for i, t := range texels {
			img.Pix[i], last = t.Index, max(last, int(t.Index))
		}
		for index := range last + 1 {
			img.Palette = append(img.Palette, p.color(texel.Texel{Index: uint8(index)}))
		}
		return img
	}
	img := image.NewNRGBA(bounds)
	for i, t := range texels {
		c := p.color(t)
		*(*[4]byte)(img.Pix[4*i:]) = [4]byte{c.R, c.G, c.B, c.A}
	}
	return img
}
