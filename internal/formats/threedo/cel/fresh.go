package cel

import (
	"cmp"
	"fmt"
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

// A stored frame is ready to be written.
type stored struct {
	control celpix.Control
	plut    []uint16
	data    []byte
}

func (s *stored) size() int {
	if s.plut == nil {
		return len(s.data)
	}
	const plutHeaderSize = 12
	return len(s.data) + plutHeaderSize + 2*len(s.plut)
}

// A coding gives each 15-bit colour of a picture a stored value.
type coding struct {
	depth  int
	plut   []uint16 // nil if uncoded
	shaded bool
	values map[celpix.Pixel]celpix.Pixel // nil where a colour is its own value
}

// A chooser finds the smallest way to store one image, within the user's options.
type chooser struct {
	w             *format.Writing
	base          celpix.Control
	depths        []int
	coded, packed string // "true", "false", or "" for either
	overlap       bool
}

// newChooser's cels keep of base all that does not bear on how the pixels are stored.
func newChooser(w *format.Writing, base celpix.Control) *chooser {
	c := &chooser{
		w: w, base: base, depths: []int{1, 2, 4, 6, 8, 16},
		coded: w.Option(codedOption), packed: w.Option(packedOption), overlap: w.Bool(overlapOption),
	}
	if depth := w.Int(depthOption); depth > 0 {
		c.depths = []int{depth}
	}
	if celpix.Shades(base.PIXC) {
		c.base.PIXC = celpix.PlainPIXC
	}
	return c
}

func (c *chooser) store(img image.Image) (*stored, error) {
	if c.coded == "false" && slices.Max(c.depths) < 8 {
		return nil, fault.DoesNotFit("a cel without a palette has 8 or 16 bits a pixel; use --set depth=8 or --set coded=true")
	}
	pixels, err := fit.Alpha(c.w, img, true)
	if err != nil {
		return nil, err
	}
	rounded := fit.Pixels(pixels)
	moved := quantize.Round(rounded, 5, false)
	best, err := c.smallest(rounded)
	if best != nil && moved > 0 {
		if c.w.Option(fit.Reduce) == "dither" && best.control.Own().Depth == 16 && best.plut == nil {
			return c.smallest(fit.Rounded(c.w, pixels, 5))
		}
		c.w.Lose("%d pixels were rounded to 15-bit colour", moved)
	}
	if best != nil || err != nil {
		return best, err
	}
	reduced, err := c.reduce(pixels, rounded)
	if err != nil {
		return nil, fmt.Errorf("%w, and --set depth=16 holds every colour", err)
	}
	best, err = c.smallest(fit.Pixels(reduced))
	if best == nil && err == nil {
		err = fault.DoesNotFit("no cel of these options holds it; use --set depth=smallest")
	}
	return best, err
}

func (c *chooser) reduce(pixels, rounded *image.NRGBA) (image.Image, error) {
	holes := !rounded.Opaque()
	if c.coded == "false" {
		palette := make(color.Palette, 256)
		for i := range palette {
			palette[i] = uncoded8.Color(celpix.Pixel(i), nil)
		}
		if holes { // the darkest blue makes way
			palette[1] = color.NRGBA{}
		}
		return fit.ToPalette(c.w, pixels, palette, nil)
	}
	limit := min(1<<slices.Max(c.depths), len(celpix.PLUT{}))
	if holes && c.packed != "false" {
		limit++
	}
	return fit.NewPalette(c.w, pixels, limit, 5, true)
}

var uncoded8 = celpix.Layout{Depth: 8, Flags: celpix.OpaqueBlack}

// smallest returns nil if no cel that the options allow holds the colours.
func (c *chooser) smallest(img *image.NRGBA) (best *stored, refusal error) {
	colours := make([]celpix.Pixel, len(img.Pix)/4)
	for i := range colours {
		colours[i] = celpix.Clear
		if img.Pix[4*i+3] > 0 {
			colours[i] = celpix.Pixel(rgb555.Narrow(color.NRGBA{img.Pix[4*i], img.Pix[4*i+1], img.Pix[4*i+2], 0xFF}))
		}
	}
	holes := slices.Contains(colours, celpix.Clear)
	for _, packed := range []bool{true, false} {
		ruledOut := c.packed != "" && packed != (c.packed == "true")
		blackIsTaken := !packed && holes && c.packed == "" && slices.Contains(colours, 0) // unpacked, holes are black
		if ruledOut || blackIsTaken {
			continue
		}
		control := c.base
		control.Flags |= celpix.OpaqueBlack
		if !packed && holes {
			control.Flags &^= celpix.OpaqueBlack
			colours = blackForClear(c.w, colours)
		}
		for _, coding := range c.codings(colours, img.Rect.Dx(), !packed && holes) {
			s, err := coding.store(control, colours, img.Rect.Size(), packed, c.overlap)
			refusal = cmp.Or(refusal, err)
			if err == nil && (best == nil || s.size() < best.size()) {
				best = s
			}
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, refusal
}

const (
	nearBlack    = 1
	blackIsClear = "black is transparent in this cel, so %d black pixels became #000008"
)

func blackForClear(w *format.Writing, colours []celpix.Pixel) []celpix.Pixel {
	black := 0
	for i, colour := range colours {
		colours[i] = max(colour, 0)
		if colour == 0 {
			colours[i], black = nearBlack, black+1
		}
	}
	if black > 0 {
		w.Lose(blackIsClear, black)
	}
	return colours
}

func (k coding) store(control celpix.Control, colours []celpix.Pixel, size image.Point, packed, overlap bool) (s *stored, err error) {
	if k.shaded {
		control.PIXC = celpix.ShadedPIXC
	}
	layout := celpix.Layout{Width: size.X, Height: size.Y, Depth: k.depth, Coded: k.plut != nil, Packed: packed}
	if control, err = control.Shaped(layout); err != nil {
		return nil, err
	}
	pixels := slices.Clone(colours)
	for i, colour := range pixels {
		if k.values != nil && colour != celpix.Clear {
			pixels[i] = k.values[colour]
		}
	}
	data, err := control.Store(pixels, overlap)
	return &stored{control, k.plut, data}, err
}

func (k coding) holds(colours []celpix.Pixel) bool {
	for _, colour := range colours {
		if _, exact := k.values[colour]; !exact {
			return false
		}
	}
	return true
}

// codings returns the least depth with a palette and the least without one, of those that are exact.
func (c *chooser) codings(colours []celpix.Pixel, width int, zeroIsClear bool) (list []coding) {
	distinct := byRowEnds(colours, width)
	for _, depth := range c.depths {
		if c.coded != "false" && len(list) == 0 {
			if len(distinct) <= min(1<<depth, len(celpix.PLUT{})) {
				list = append(list, indexed(distinct, depth))
			} else if depth == 8 && len(distinct) <= 256 {
				list = append(list, shaded(distinct, zeroIsClear)...)
			}
		}
	}
	if c.coded != "true" && slices.Contains(c.depths, 8) && len(distinct) <= 256 {
		k := coding{depth: 8, values: make(map[celpix.Pixel]celpix.Pixel)}
		for value := range celpix.Pixel(256) {
			k.values[celpix.Pixel(rgb555.Narrow(uncoded8.Color(value, nil)))] = value
		}
		if k.holds(distinct) {
			return append(list, k)
		}
	}
	if c.coded != "true" && slices.Contains(c.depths, 16) {
		list = append(list, coding{depth: 16})
	}
	return list
}

// byRowEnds returns each colour once, first those that end most rows: an index of zeros can overlap the next row's length.
func byRowEnds(colours []celpix.Pixel, width int) []celpix.Pixel {
	ends := make(map[celpix.Pixel]int)
	for row := range slices.Chunk(colours, width) {
		last := celpix.Clear
		for _, colour := range row {
			if colour != celpix.Clear && colour != last {
				last = colour
				ends[colour] += 0 // so that it is among the keys
			}
		}
		ends[last]++
	}
	delete(ends, celpix.Clear)
	return slices.SortedFunc(maps.Keys(ends), func(a, b celpix.Pixel) int { return cmp.Or(ends[b]-ends[a], int(a-b)) })
}

func indexed(colours []celpix.Pixel, depth int) coding {
	k := coding{depth: depth, plut: make([]uint16, max(len(colours), 1)), values: make(map[celpix.Pixel]celpix.Pixel)}
	unity := map[int]celpix.Pixel{8: 7 << 5, 16: 0x1FF << 5}[depth] // for a game that turns shading on
	for i, colour := range colours {
		k.plut[i], k.values[colour] = uint16(colour), celpix.Pixel(i)|unity
	}
	return k
}

// shaded looks for 32 entries whose 8 shades each hold all the colours, taking the entry that covers most each time.
func shaded(colours []celpix.Pixel, zeroIsClear bool) []coding {
	shade := func(entry, level celpix.Pixel) celpix.Pixel {
		red, green, blue := entry>>10, entry>>5&31, entry&31
		eighths := level + 1
		return (red*eighths/8)<<10 | (green*eighths/8)<<5 | blue*eighths/8
	}
	var wanted [1 << 15]bool
	for _, colour := range colours {
		wanted[colour] = true
	}
	gain := func(entry celpix.Pixel) (n int) {
		for level := range celpix.Pixel(8) {
			if s := shade(entry, level); wanted[s] && (level == 0 || s != shade(entry, level-1)) {
				n++
			}
		}
		return n
	}
	entries := slices.Clone(colours)
	for entry := range celpix.Pixel(len(wanted)) {
		if gain(entry) > 1 {
			entries = append(entries, entry)
		}
	}
	k := coding{depth: 8, shaded: true, values: make(map[celpix.Pixel]celpix.Pixel)}
	if zeroIsClear { // only an entry of zero is transparent, and not one that is shaded to black
		k.plut, k.values[0], wanted[0] = []uint16{0}, 0, false
	}
	for len(k.values) < len(colours) {
		best, most := celpix.Pixel(0), 0
		for _, entry := range entries {
			if n := gain(entry); n > most {
				best, most = entry, n
			}
		}
		if most*(len(celpix.PLUT{})-len(k.plut)) < len(colours)-len(k.values) {
			return nil
		}
		for level := range celpix.Pixel(8) {
			if s := shade(best, level); wanted[s] {
				wanted[s], k.values[s] = false, level<<5|celpix.Pixel(len(k.plut))
			}
		}
		k.plut = append(k.plut, uint16(best))
	}
	return []coding{k}
}
