package font

import (
	"encoding/binary"
	"fmt"
	"image"
	"maps"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// The header's words, from the tag on.
const (
	sizeWord = 1 + iota
	_
	_
	heightWord
	widestWord
	depthWord
	firstWord
	lastWord
	spacingWord
	ascentWord
	_
	_
	tableWord
	headerWords = tableWord + 8
)

const (
	// An entry of the table has a glyph's width in its low byte, and its offset in the top bits.
	maxWidth    = 0xFF
	offsetShift = 10
	maxData     = 1 << (32 - offsetShift)
	maxHeight   = 1023
)

// encode takes each glyph from the region that is named by its code.
func encode(w *format.Writing, picture *media.Picture) error {
	img, err := fit.Still(picture)
	if err != nil {
		return err
	}
	glyphs, height, err := glyphAreas(picture.Regions)
	if err != nil {
		return err
	}
	stored := make(map[string][]byte) // the original's packets, which are shorter than ours, by what they draw
	words, then, err := startOf(w, img, stored)
	if err != nil {
		return err
	}
	depth := int(words[depthWord])
	sheet, err := fit.ToPalette(w, img, palette(depth), then)
	if err == nil {
		err = checkStrays(sheet, picture.Regions)
	}
	if err != nil {
		return err
	}
	codes := slices.Sorted(maps.Keys(glyphs))
	first, last := uint32(codes[0]), uint32(codes[len(codes)-1])
	if w.Original != nil {
		first, last = min(first, words[firstWord]), max(last, words[lastWord])
	}
	table, data := make([]uint32, last-first+1), binio.NewWriter(binio.BigEndian)
	for i := range table {
		area := glyphs[int(first)+i]
		table[i] = uint32(data.Len()<<offsetShift | area.Dx())
		words[widestWord] = max(words[widestWord], uint32(area.Dx()))
		if area.Empty() {
			continue
		}
		glyph := sheet.SubImage(area).(*image.Paletted)
		if packets, known := stored[look(glyph)]; known {
			data.Bytes(packets)
		} else {
			data.U16(pack(glyph, depth)...)
		}
		data.Align(4) // as in every real font: the ARM60 loads whole words
	}
	if data.Len() > maxData {
		return fault.DoesNotFit("its glyphs take %d bytes, and the limit is %d; leave some out", data.Len(), maxData)
	}
	words[ascentWord] = uint32(max(int(words[ascentWord])+height-int(words[heightWord]), 0))
	words[heightWord], words[firstWord], words[lastWord] = uint32(height), first, last
	dataAt := uint32(4 * (headerWords + len(table)))
	copy(words[tableWord:], []uint32{4 * headerWords, uint32(4 * len(table)), dataAt, uint32(data.Len())})
	words[sizeWord] = dataAt + uint32(data.Len())
	out := binio.NewWriter(binio.BigEndian)
	out.U32(append(words, table...)...)
	w.Note("%d glyphs of %d bits a pixel", len(glyphs), depth)
	return w.Put(append(out.Data(), data.Data()...))
}

// startOf returns the original's header and sheet, or a new header: of 3 bits unless the image has an outline.
func startOf(w *format.Writing, img image.Image, stored map[string][]byte) (words []uint32, sheet *image.Paletted, err error) {
	words = make([]uint32, headerWords)
	if w.Original == nil {
		words[0] = binary.BigEndian.Uint32([]byte("FONT"))
		words[depthWord], words[spacingWord] = 3, 1
		for p := fit.Pixels(img).Pix; len(p) > 0; p = p[4:] {
			if p[3] > 0 && p[1] < 0xFF {
				words[depthWord] = 5
			}
		}
		return words, nil, nil
	}
	original, err := draw(w.Original, func(glyph *image.Paletted, packets []byte) { stored[look(glyph)] = packets })
	if original == nil {
		return nil, nil, fmt.Errorf("the original: %w", err)
	}
	r := w.Original.BigEndian()
	for i := range words {
		words[i] = r.U32("header")
	}
	return words, original.Frames[0].Image.(*image.Paletted), r.Err()
}

// look is the same for two glyphs of the same size and pixels.
func look(glyph *image.Paletted) string {
	key := []byte{byte(glyph.Rect.Dx())}
	for y := range glyph.Rect.Dy() {
		key = append(key, glyph.Pix[y*glyph.Stride:][:glyph.Rect.Dx()]...)
	}
	return string(key)
}

func glyphAreas(regions []media.Region) (glyphs map[int]image.Rectangle, height int, err error) {
	glyphs = make(map[int]image.Rectangle)
	for _, region := range regions {
		number, err := strconv.ParseUint(region.Name, 0, 16)
		code, size := int(number), region.Bounds.Size()
		if size.X == 0 {
			continue
		}
		if height == 0 {
			height = size.Y
		}
		switch _, taken := glyphs[code]; {
		case err != nil || taken:
			return nil, 0, fault.DoesNotFit("the region %q needs a character code of its own for a name, such as 0x41", region.Name)
		case size.X > maxWidth || size.Y > maxHeight || size.Y == 0:
			return nil, 0, fault.DoesNotFit("glyph %s is %d x %d pixels, and the limit is %d x %d",
				region.Name, size.X, size.Y, maxWidth, maxHeight)
		case size.Y != height:
			return nil, 0, fault.DoesNotFit("glyph %s is %d pixels high, and must be %d like the first", region.Name, size.Y, height)
		}
		glyphs[code] = region.Bounds
	}
	if len(glyphs) == 0 {
		return nil, 0, fault.DoesNotFit("a font is made from a .sheet.json whose regions are its glyphs, as convert --editable writes one")
	}
	return glyphs, height, nil
}

// checkStrays refuses paint that no glyph would hold.
func checkStrays(sheet *image.Paletted, regions []media.Region) error {
	held := make([]bool, len(sheet.Pix))
	for _, region := range regions {
		if !region.Bounds.In(sheet.Rect) {
			return fault.DoesNotFit("glyph %s, at %v, is not within the sheet's %v", region.Name, region.Bounds, sheet.Rect)
		}
		for y := region.Bounds.Min.Y; y < region.Bounds.Max.Y; y++ {
			for x := region.Bounds.Min.X; x < region.Bounds.Max.X; x++ {
				held[sheet.PixOffset(x, y)] = true
			}
		}
	}
	for i, index := range sheet.Pix {
		if _, _, _, alpha := sheet.Palette[index].RGBA(); alpha > 0 && !held[i] {
			return fault.DoesNotFit("the pixel at (%d, %d) lies outside every glyph; "+
				"add or widen a region in the .sheet.json of convert --editable", i%sheet.Stride, i/sheet.Stride)
		}
	}
	return nil
}
