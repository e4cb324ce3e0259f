package cel

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/quantize"
)

// ownOption is a rule that a container sets for a cel whose palette others may share: how many of its first entries may change.
var ownOption = format.Option{Key: "own-colours", Default: "32", Max: 32}

// pending marks a pixel that has changed, and has no stored value yet.
const pending celpix.Pixel = -2

// pModeBit, in a 16-bit pixel or a palette entry, chooses between the two halves of PIXC.
const pModeBit = 0x8000

// A repaint is one frame of an original, on its way to showing an edit.
type repaint struct {
	layout  celpix.Layout // with the edit's size and packing
	want    *image.NRGBA
	pixels  []celpix.Pixel
	uses    map[celpix.Pixel]int // how often the original has each value
	changed bool
}

// newRepaint keeps the stored value of every pixel that looks as it did.
func newRepaint(w *format.Writing, f frame, data []byte, plut *celpix.PLUT, img image.Image) (*repaint, error) {
	want, err := fit.Alpha(w, img, true)
	if err != nil {
		return nil, err
	}
	r := &repaint{layout: f.layout, want: fit.Rounded(w, want, 5), uses: make(map[celpix.Pixel]int)}
	l := &r.layout
	l.Width, l.Height = want.Rect.Dx(), want.Rect.Dy()
	if packed := w.Option(packedOption); packed != "" {
		l.Packed = packed == "true"
	}
	r.changed = l.Width != f.layout.Width || l.Height != f.layout.Height || l.Packed != f.layout.Packed
	old := f.layout.Pixels(data)
	for _, p := range old {
		r.uses[p]++
	}
	r.pixels = make([]celpix.Pixel, l.Width*l.Height)
	black, showsBlack := 0, l.Flags&celpix.OpaqueBlack != 0
	for p := range r.uses { // shading can darken a colour to black
		showsBlack = showsBlack || l.Color(p, plut) == rgb555.Color(0)
	}
	for i := range r.pixels {
		x, y := i%l.Width, i/l.Width
		c := r.want.NRGBAAt(x, y)
		if x < f.layout.Width && y < f.layout.Height {
			if p := old[y*f.layout.Width+x]; l.Color(p, plut) == c && (p != celpix.Clear || l.Packed) {
				r.pixels[i] = p
				continue
			}
		}
		r.pixels[i], r.changed = pending, true
		switch {
		case c.A == 0 && l.Packed:
			r.pixels[i] = celpix.Clear
		case c.A == 0 && l.Flags&celpix.OpaqueBlack != 0:
			return nil, fault.DoesNotFit("the pixel at (%d, %d) is transparent, and this cel has no such pixels; "+
				"--set packed=true gives it them", x, y)
		case c == rgb555.Color(0) && !showsBlack:
			r.want.SetNRGBA(x, y, rgb555.Color(nearBlack))
			black++
		}
	}
	if black > 0 {
		w.Lose(blackIsClear, black)
	}
	return r, nil
}

func (r *repaint) colour(i int) color.NRGBA {
	return r.want.NRGBAAt(i%r.layout.Width, i/r.layout.Width)
}

// entry returns the place in the palette of a coded pixel.
func (r *repaint) entry(p celpix.Pixel) int {
	if r.layout.Depth < 6 {
		high := int(r.layout.Flags&0xF) << 1 // the CCB gives the bits that the pixel lacks
		return high&^(1<<r.layout.Depth-1) | int(p)
	}
	return int(p & 31)
}

// values returns a stored value for each colour that the frame can show. It prefers the value that
// the original has most often, and then its commonest shading and P-mode bits.
func (r *repaint) values(plut *celpix.PLUT) map[color.NRGBA]celpix.Pixel {
	used := slices.SortedFunc(maps.Keys(r.uses), func(a, b celpix.Pixel) int { return cmp.Or(r.uses[b]-r.uses[a], int(a-b)) })
	used = slices.DeleteFunc(used, func(p celpix.Pixel) bool { return p == celpix.Clear })
	var usual celpix.Pixel // the bits of the commonest value that are no part of its colour
	if len(used) > 0 {
		usual = used[0]
	}
	if r.layout.Coded {
		usual &^= 31
	} else {
		usual &= pModeBit
	}
	values := make(map[color.NRGBA]celpix.Pixel)
	for p := celpix.Pixel(1)<<r.layout.Depth - 1; p >= 0; p-- {
		values[r.layout.Color(p^usual, plut)] = p ^ usual
	}
	for _, p := range slices.Backward(used) {
		values[r.layout.Color(p, plut)] = p
	}
	return values
}

// match gives the pending pixels the values that show them exactly, and counts the colours of the others in missing.
func (r *repaint) match(plut *celpix.PLUT, missing map[color.NRGBA]int) {
	if !slices.Contains(r.pixels, pending) {
		return
	}
	values := r.values(plut)
	for i, p := range r.pixels {
		if p != pending {
			continue
		}
		if value, exact := values[r.colour(i)]; exact {
			r.pixels[i] = value
		} else {
			missing[r.colour(i)]++
		}
	}
}

// settle gives every pixel of the frames that share a palette its value. New colours take the entries that no pixel
// uses any more, unless the palette is fixed.
func settle(w *format.Writing, frames []*repaint, plut *celpix.PLUT, fixed bool) error {
	matchAll := func() map[color.NRGBA]int {
		missing := make(map[color.NRGBA]int)
		for _, r := range frames {
			r.match(plut, missing)
		}
		return missing
	}
	missing := matchAll()
	if len(missing) == 0 {
		return nil
	}
	var free []int
	if !fixed {
		free = slices.DeleteFunc(freeEntries(frames), func(entry int) bool { return entry >= w.Int(ownOption) })
	}
	count := len(missing)
	refusal := noRoom(w, frames[0].layout.Depth, count, len(free))
	if count > len(free) && !fit.Allowed(w) {
		return refusal
	}
	for i, c := range bestOf(missing, len(free)) {
		plut[free[i]] = plut[free[i]]&pModeBit | rgb555.Narrow(c)
	}
	if len(matchAll()) == 0 {
		return nil
	}
	if !fit.Allowed(w) { // the cel's shading keeps an entry from showing as it is
		return refusal
	}
	w.Lose("%d new colours had room for %d, and the others took the nearest", count, len(free))
	for _, r := range frames {
		r.approximate(plut, w.Option(fit.Reduce) == "dither")
	}
	return nil
}

func noRoom(w *format.Writing, depth, colours, room int) error {
	if w.IsSet(ownOption) { // so its depth is not free either
		return fault.DoesNotFit("it has %d new colours, and its palette has room for %d that no other cel may use; %s",
			colours, room, fit.Hint)
	}
	return fault.DoesNotFit("it has %d new colours, and this %d-bit cel has room for %d; "+
		"%s, and --set depth=smallest takes the depth that holds them", colours, depth, room, fit.Hint)
}

// freeEntries returns those that every frame with pending pixels can reach, and that no pixel uses.
func freeEntries(frames []*repaint) (free []int) {
	var taken [len(celpix.PLUT{})]bool
	for _, r := range frames {
		for _, p := range r.pixels {
			if p >= 0 {
				taken[r.entry(p)] = true
			}
		}
		if slices.Contains(r.pixels, pending) {
			for entry := range taken {
				taken[entry] = taken[entry] || r.entry(celpix.Pixel(entry&(1<<r.layout.Depth-1))) != entry
			}
		}
	}
	for entry, isTaken := range taken {
		if !isTaken {
			free = append(free, entry)
		}
	}
	return free
}

// bestOf returns at most limit colours that stand for those counted.
func bestOf(counts map[color.NRGBA]int, limit int) (best []color.NRGBA) {
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.NRGBA) int { return int(rgb555.Narrow(a)) - int(rgb555.Narrow(b)) })
	if len(colours) <= limit {
		return colours
	}
	if limit == 0 {
		return nil
	}
	all := new(image.NRGBA)
	for _, c := range colours {
		all.Pix = append(all.Pix, slices.Repeat([]byte{c.R, c.G, c.B, c.A}, counts[c])...)
	}
	for _, c := range quantize.Palette(all, limit, 5) {
		best = append(best, c.(color.NRGBA))
	}
	return best
}

func (r *repaint) approximate(plut *celpix.PLUT, dither bool) {
	values := r.values(plut)
	choices := slices.Sorted(maps.Values(values))
	if len(choices) > 256 { // of the shades of 16 bits, the greyest
		const grey = 0o111 // the same multiplier for all three channels
		choices = slices.DeleteFunc(choices, func(p celpix.Pixel) bool { return (p>>5&0o777)%grey != 0 })
		choices = choices[:min(len(choices), 256)]
	}
	mapped, settled := image.NewPaletted(r.want.Rect, nil), make([]bool, len(r.pixels))
	for _, p := range choices {
		mapped.Palette = append(mapped.Palette, r.layout.Color(p, plut))
	}
	for i, p := range r.pixels {
		settled[i] = p != pending
	}
	quantize.Map(mapped, r.want, settled, dither)
	for i, index := range mapped.Pix {
		if !settled[i] {
			r.pixels[i] = choices[index]
		}
	}
}
