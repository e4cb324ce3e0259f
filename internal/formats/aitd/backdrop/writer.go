package backdrop

import (
	"cmp"
	"image"
	"image/color"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/quantize"
	"github.com/trowel/trowel/media"
)

var (
	layoutOption = format.Option{Key: "layout", Help: "the layout of a new file; auto goes by its ending",
		Default: "auto", Choices: []string{"auto", "bob", "pics", "dos", "dos-vp", "dos2"}, ForWriting: true}
	colorsOption = format.Option{Key: "colors",
		Help:    "when writing, add new colours to the palette where there is room, or keep it, as bodies share it",
		Default: "add", Choices: []string{"add", "keep"}, ForWriting: true}
)

func encode(w *format.Writing, edits []format.Edit) error {
	if w.Original == nil {
		return format.EncodePicture(encodeNew)(w, edits)
	}
	l, err := readLayout(w.Original)
	if err != nil {
		return err
	}
	data, err := w.Original.Bytes()
	if err != nil {
		return err
	}
	data = slices.Clone(data)
	for _, edit := range edits {
		picture, err := edit.Picture()
		if err != nil {
			return err
		}
		first := max(edit.Part, 0)
		if count := len(picture.Frames); count != 1 && (first != 0 || count != l.pages) {
			return fault.DoesNotFit("it has %d frames, for a page that holds one", count)
		}
		for i, frame := range picture.Frames {
			old, depth, err := l.decode(w.Original, first+i)
			if err == nil {
				err = l.store(w, data[int64(first+i)*l.stride:], frame.Image, old, depth)
			}
			if err != nil {
				return err
			}
		}
	}
	return w.Put(data)
}

func encodeNew(w *format.Writing, picture *media.Picture) error {
	l, err := chooseLayout(w, picture)
	if err != nil {
		return err
	}
	blank, depth := &image.Paletted{Palette: game.Palette(w.Surroundings())}, 8
	if l.mayBeNarrow {
		depth = 6
	}
	for _, frame := range picture.Frames {
		page := binio.NewWriter(binio.LittleEndian)
		if l.isPaged() {
			page.U16(uint16(l.width), uint16(l.height))
		} else if l == vp {
			page.String(vpTag)
		}
		page.Zeros(int(l.stride) - page.Len())
		if l.paletteAt != none { // all is stored, and not only what differs from the blank
			storeColours(page.Data()[l.paletteAt:], blank.Palette, nil, depth)
			blank.Palette = slices.Concat(game.UsualPalette()[:l.fixed], game.Colours(page.Data()[l.paletteAt:], depth)[l.fixed:])
		}
		if err := cmp.Or(l.store(w, page.Data(), frame.Image, blank, depth), w.Put(page.Data())); err != nil {
			return err
		}
	}
	w.Note("in the layout %s", l.name)
	return nil
}

func chooseLayout(w *format.Writing, picture *media.Picture) (layout, error) {
	name, count := w.Option(layoutOption), len(picture.Frames)
	if name == layoutOption.Default {
		byEnding := map[string]string{".bob": "bob", game.BackdropEnding: bare.name}
		name = cmp.Or(byEnding[strings.ToLower(path.Ext(w.Name))], "pics")
	}
	if count > 1 && name != "pics" {
		return layout{}, fault.DoesNotFit("it has %d frames, and the layout %s holds one; --set layout=pics holds more", count, name)
	}
	for _, l := range []layout{bare, vp, paletteLast} {
		if l.name == name {
			return l, nil
		}
	}
	size := picture.Frames[0].Image.Bounds().Size()
	if !isSide(size.X) || !isSide(size.Y) {
		return layout{}, fault.DoesNotFit("it is %d x %d pixels, and a side must have 8 to 1024; scale or crop it", size.X, size.Y)
	}
	return pagedLayout(size.X, size.Y, name == "pics"), nil
}

// store puts an image into a page that holds old.
func (l layout) store(w *format.Writing, page []byte, img image.Image, old *image.Paletted, depth int) (err error) {
	if err := fit.Size(img, l.width, l.height); err != nil {
		return err
	}
	var fitted *image.Paletted
	if l.paletteAt == none || w.Option(colorsOption) == "keep" {
		fitted, err = fit.ToPalette(w, img, old.Palette, old)
	} else {
		fitted, err = l.recolour(w, img, old, depth)
	}
	if err != nil {
		return err
	}
	copy(page[l.pixelsAt:], fitted.Pix)
	if slices.Equal(fitted.Palette, old.Palette) {
		return nil
	}
	if w.Original != nil && l.fixed > 0 && !w.IsSet(colorsOption) {
		return fault.DoesNotFit("its new colours would change the bodies in this view, which share its palette; " +
			"--set colors=keep holds the palette fixed, and colors=add changes it")
	}
	stored := page[l.paletteAt:][:game.PaletteSize]
	storeColours(stored, fitted.Palette, old.Palette, depth)
	if l.fixed > 0 && game.Depth(stored) != depth { // a dark palette must not pass for one of 6 bits
		storeColours(stored, fitted.Palette[:l.fixed], nil, depth)
	}
	if w.Original != nil && l != vp {
		w.Warn("the palette has changed, and bodies in this view take their colours from it; --set colors=keep keeps it")
	}
	return nil
}

// storeColours writes the colours that differ from old, which may be nil.
func storeColours(stored []byte, palette, old color.Palette, depth int) {
	for i, c := range palette {
		if old == nil || c != old[i] {
			c := color.NRGBAModel.Convert(c).(color.NRGBA)
			copy(stored[3*i:], []byte{c.R >> (8 - depth), c.G >> (8 - depth), c.B >> (8 - depth)})
		}
	}
}

// recolour fits an image to a page with a palette of its own, and changes as little of that palette as it can.
func (l layout) recolour(w *format.Writing, img image.Image, old *image.Paletted, depth int) (*image.Paletted, error) {
	pixels, err := fit.Alpha(w, img, false)
	if err != nil {
		return nil, err
	}
	if palette := l.extend(w, pixels, img, old, depth); palette != nil {
		if fit.Same(pixels, img) { // its indices then help to choose among equal colours
			return fit.ToPalette(w, img, palette, old)
		}
		return fit.ToPalette(w, pixels, palette, old)
	}
	fresh, err := fit.NewPalette(w, pixels, 256-l.fixed, depth, false)
	if err != nil {
		return nil, err
	}
	for i := range fresh.Pix {
		fresh.Pix[i] += uint8(l.fixed)
	}
	fresh.Palette = slices.Concat(old.Palette[:l.fixed], fresh.Palette, old.Palette[l.fixed+len(fresh.Palette):])
	return fresh, nil
}

// extend returns old's palette with the new colours in entries that no pixel needs, or nil if those are too few.
// With a palette, it has rounded the new colours of pixels to the depth.
func (l layout) extend(w *format.Writing, pixels *image.NRGBA, given image.Image, old *image.Paletted, depth int) color.Palette {
	entries := make(map[color.Color]int)
	for i, c := range slices.Backward(old.Palette) {
		entries[c] = i
	}
	rounded := fit.Pixels(pixels)
	quantize.Round(rounded, depth, false)
	var taken [256]bool
	var wanted []image.Point // where each new colour first shows
	moved := 0
	for i := range l.width * l.height {
		at := image.Pt(i%l.width, i/l.width)
		c := pixels.NRGBAAt(at.X, at.Y)
		if _, known := entries[c]; known {
			rounded.SetNRGBA(at.X, at.Y, c)
		} else if near := rounded.NRGBAAt(at.X, at.Y); near != c {
			c, moved = near, moved+1
		}
		switch entry, known := entries[c]; {
		case at.In(old.Rect) && old.Palette[old.Pix[i]] == c:
			taken[old.Pix[i]] = true
		case !known && len(wanted) == len(taken):
			return nil
		case !known:
			entries[c], wanted = none, append(wanted, at)
		case entry != none:
			taken[entry] = true
		}
	}
	palette := slices.Clone(old.Palette)
	for _, at := range wanted {
		entry := len(taken) - 1
		if indexed, ok := given.(*image.Paletted); ok { // the user's own place for the colour, if it is free
			entry = int(indexed.ColorIndexAt(at.X, at.Y))
		}
		if entry < l.fixed || taken[entry] {
			entry = lastFree(taken[:])
		}
		if entry < l.fixed {
			return nil
		}
		palette[entry], taken[entry] = rounded.NRGBAAt(at.X, at.Y), true
	}
	copy(pixels.Pix, rounded.Pix)
	if moved > 0 {
		w.Lose("%d pixels were rounded to %d-bit colour", moved, 3*depth)
	}
	return palette
}

func lastFree(taken []bool) int {
	for entry, isTaken := range slices.Backward(taken) {
		if !isTaken {
			return entry
		}
	}
	return none
}
