package utf

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/quantize"
)

// A paletteDraft is the palette of one FORM. New colours take the slots that no texel uses any more.
type paletteDraft struct {
	entries    []texel.Texel // nil if it is another file's, and so cannot change
	loadOffset uint8
	used       [maxColors]bool
	grows      bool
	// byFrequency ignores the user's indices, as narrow run types need the common colours first.
	byFrequency bool
	added       int
}

func (p *paletteDraft) slot(d *draft, index uint8) int {
	return int(index + d.indexOffset - p.loadOffset)
}

// reserve protects the entries of the texels of a level that stay.
func (p *paletteDraft) reserve(d *draft, l *level) {
	for i, t := range l.texels {
		if d.format.Indexed() && (l.stale == nil || !l.stale[i]) {
			p.used[p.slot(d, t.Index)] = true
		}
	}
}

func (p *paletteDraft) free(d *draft, index int) bool {
	if p.entries == nil || index >= 1<<d.format.ColorDepth() {
		return false
	}
	slot := p.slot(d, uint8(index))
	return !p.used[slot] && (slot < len(p.entries) || p.grows && slot == index)
}

// put gives a colour the index that the user's picture has for it if that is free, and else the first that is.
func (p *paletteDraft) put(d *draft, c color.NRGBA, index int) {
	if index < 0 || p.byFrequency || !p.free(d, index) {
		for index = 0; !p.free(d, index); index++ {
		}
	}
	slot := p.slot(d, uint8(index))
	for len(p.entries) <= slot {
		p.entries = append(p.entries, texel.Texel{NRGBA: color.NRGBA{A: 0xFF}})
	}
	p.entries[slot].NRGBA, p.used[slot] = c, true
	p.added++
}

// key returns as much of a colour as the palette has to supply.
func (d *draft) key(c color.NRGBA) color.NRGBA {
	if d.format.AlphaDepth() > 0 {
		c.A = 0xFF
	} else if c.A == 0 && !d.exactClear {
		c = color.NRGBA{}
	}
	return c
}

// offered returns the index of each colour that a texture can reach, those in use being preferred.
func (p *paletteDraft) offered(d *draft) map[color.NRGBA]uint8 {
	d.setPalette(p.entries, p.loadOffset)
	indices := make(map[color.NRGBA]uint8)
	for index := range 1 << d.format.ColorDepth() {
		if !d.known[index] {
			continue
		}
		key := d.key(d.byIndex[index].NRGBA)
		earlier, has := indices[key]
		if !has || !p.used[p.slot(d, earlier)] && p.used[p.slot(d, uint8(index))] {
			indices[key] = uint8(index)
		}
	}
	return indices
}

// match gives stale texels the entries that hold their colours, and returns the pixels for which there is none.
func (p *paletteDraft) match(d *draft, l *level, pixels []int) (unmatched []int) {
	offered := p.offered(d)
	for _, i := range pixels {
		key := d.key(pixel(l.wanted, i))
		index, found := offered[key]
		if !found {
			unmatched = append(unmatched, i)
			continue
		}
		if l.indices != nil && !p.byFrequency {
			if own := l.indices[i]; int(own) < 1<<d.format.ColorDepth() && d.known[own] && d.key(d.byIndex[own].NRGBA) == key {
				index = own
			}
		}
		l.texels[i].Index, p.used[p.slot(d, index)] = index, true
	}
	return unmatched
}

func (p *paletteDraft) settle(w *format.Writing, d *draft, l *level) error {
	var pixels []int
	for i, stale := range l.stale {
		// A texel with an alpha of its own needs no colour to be transparent.
		if stale && (d.format.AlphaDepth() == 0 || l.texels[i].A > 0 || d.exactClear || !d.known[l.texels[i].Index]) {
			pixels = append(pixels, i)
		}
	}
	pixels = p.match(d, l, pixels)
	if len(pixels) > 0 && !l.derived {
		if err := p.addColors(w, d, l, pixels); err != nil {
			return err
		}
		pixels = p.match(d, l, pixels)
	}
	if len(pixels) > 0 {
		p.approximate(d, l, pixels, dithers(w) && !l.derived)
	}
	return nil
}

// addColors makes entries for pixels that have none.
func (p *paletteDraft) addColors(w *format.Writing, d *draft, l *level, pixels []int) error {
	counts := make(map[color.NRGBA]int)
	own := make(map[color.NRGBA]int) // one more than a colour's index in the user's picture, so that 0 is none
	for _, i := range pixels {
		key := d.key(pixel(l.wanted, i))
		if i == 0 || counts[key] == 0 || pixel(l.wanted, i) != pixel(l.wanted, i-1) { // a run stores its index once
			counts[key]++
		}
		if l.indices != nil {
			own[key] = int(l.indices[i]) + 1
		}
	}
	room := 0
	for index := range maxColors {
		if p.free(d, index) {
			room++
		}
	}
	colors := slices.SortedFunc(maps.Keys(counts), func(a, b color.NRGBA) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(texel.Texel{NRGBA: a}.Word(), texel.Texel{NRGBA: b}.Word()))
	})
	if len(colors) > room {
		if !fit.Allowed(w) {
			return fault.DoesNotFit("it needs %d more colours, and the palette of this %s texture has room for %d; %s",
				len(colors), formatName(d.format), room, fit.Hint)
		}
		w.Lose("%d new colours were reduced to the palette's, which had room for %d", len(colors), room)
		colors, own = reduce(d, l, pixels, room), nil
	}
	for _, c := range colors {
		p.put(d, c, own[c]-1)
	}
	return nil
}

// reduce returns at most room colours for some pixels. It sorts them into a few bands of opacity, which share the room.
func reduce(d *draft, l *level, pixels []int, room int) (colors []color.NRGBA) {
	steps := min(max(room/8, 1), 7)
	bands := make([][]byte, steps+1)
	for _, i := range pixels {
		c := d.key(pixel(l.wanted, i))
		band := (int(c.A)*steps + 0x7F) / 0xFF
		bands[band] = append(bands[band], c.R, c.G, c.B, 0xFF)
	}
	left := len(pixels)
	for band, pix := range bands {
		count := len(pix) / 4
		if count == 0 || len(colors) == room {
			continue
		}
		share := max((room-len(colors))*count/left, 1)
		left -= count
		if band == 0 {
			colors = append(colors, color.NRGBA{})
			continue
		}
		for _, c := range quantize.Palette(&image.NRGBA{Pix: pix, Stride: len(pix), Rect: image.Rect(0, 0, count, 1)}, share, 8) {
			entry := texel.Texel{NRGBA: color.NRGBAModel.Convert(c).(color.NRGBA)}
			entry.A = uint8(band * 0xFF / steps)
			colors = append(colors, texel.FromWord(entry.Word()).NRGBA)
		}
	}
	return colors
}

// approximate gives pixels the nearest entries.
func (p *paletteDraft) approximate(d *draft, l *level, pixels []int, dither bool) {
	out, wanted := image.NewPaletted(l.wanted.Rect, nil), image.NewNRGBA(l.wanted.Rect)
	indices := slices.Sorted(maps.Values(p.offered(d)))
	if len(indices) == 0 {
		return
	}
	for _, index := range indices {
		out.Palette = append(out.Palette, d.key(d.byIndex[index].NRGBA))
	}
	settled := slices.Repeat([]bool{true}, len(l.texels))
	for _, i := range pixels {
		settled[i] = false
		wanted.SetNRGBA(i%out.Stride, i/out.Stride, d.key(pixel(l.wanted, i)))
	}
	quantize.Map(out, wanted, settled, dither)
	for _, i := range pixels {
		l.texels[i].Index = indices[out.Pix[i]]
		p.used[p.slot(d, l.texels[i].Index)] = true
	}
}
