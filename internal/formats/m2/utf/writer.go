package utf

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

const (
	rgb        texel.Format = 0x1408
	rgba       texel.Format = 0x1E78
	textureRAM              = 16 << 10
)

var (
	plainIndices = []texel.Format{0x0401, 0x0402, 0x0404, 0x0406, 0x0408}
	// legal are the formats with a colour that the console can draw.
	legal = append([]texel.Format{rgb, 0x1605, rgba, 0x0601, 0x0603, 0x0605, 0x0607,
		0x0C42, 0x0C44, 0x0C48, 0x0E41, 0x0E43, 0x0E47, 0x0E74, 0x0E78}, plainIndices...)

	texelsOption = format.Option{Key: "texels", Help: "a new texture's format; auto is the smallest that holds its colours",
		Default: "auto", Choices: []string{"auto", "index1", "index2", "index4", "index6", "index8",
			"rgb888", "rgb555+ssb", "rgb888+alpha7+ssb",
			"index1+ssb", "index3+ssb", "index5+ssb", "index7+ssb", "index2+alpha4", "index4+alpha4", "index8+alpha4",
			"index1+alpha4+ssb", "index3+alpha4+ssb", "index7+alpha4+ssb", "index4+alpha7+ssb", "index8+alpha7+ssb"}, ForWriting: true}
	levelsOption = format.Option{Key: "levels", Help: "a new texture's mip levels",
		Default: "1", Min: 1, Max: maxLevels, ForWriting: true}
	compressOption = format.WritingSwitch("compress", "run-length compress a new texture, which must have a palette")
)

func encode(w *format.Writing, edits []format.Edit) error {
	if w.Original != nil {
		return replace(w, edits)
	}
	return format.EncodePicture(write)(w, edits)
}

// write makes a texture of one frame, and a bundle of more.
func write(w *format.Writing, picture *media.Picture) (err error) {
	out := binio.NewWriter(binio.BigEndian)
	forms := func() {
		for i := 0; i < len(picture.Frames) && err == nil; i++ {
			err = writeForm(w, out, picture.Frames[i].Image)
		}
	}
	if len(picture.Frames) == 1 {
		forms()
	} else {
		out.Chunk("CAT ", func() {
			out.String("TXTR")
			forms()
		})
	}
	if err != nil {
		return err
	}
	return w.Put(out.Data())
}

// smallestFormat returns the least that holds the colours, those of transparent pixels included.
func smallestFormat(w *format.Writing, img *image.NRGBA) texel.Format {
	seen := make(map[color.NRGBA]bool)
	for i := 0; i < len(img.Pix)/4 && len(seen) <= maxColors; i++ {
		c := pixel(img, i)
		c.A >>= 1
		seen[c] = true
	}
	switch i := slices.IndexFunc(plainIndices, func(f texel.Format) bool { return len(seen) <= 1<<f.ColorDepth() }); {
	case i >= 0:
		return plainIndices[i]
	case w.Bool(compressOption):
		return plainIndices[len(plainIndices)-1]
	case img.Opaque():
		return rgb
	}
	return rgba
}

func newDraft(w *format.Writing, img image.Image) (*draft, error) {
	levels := w.Int(levelsOption)
	t := &texture{form: newForm(span{}), levels: make([]span, levels)}
	d := &draft{painter: &painter{texture: t}, planned: make([]level, levels)}
	if i := slices.IndexFunc(legal, func(f texel.Format) bool { return formatName(f) == w.Option(texelsOption) }); i >= 0 {
		t.format = legal[i]
	} else {
		t.format, d.exactClear = smallestFormat(w, compose.NRGBA(img)), true
	}
	if w.Bool(compressOption) && !t.format.Indexed() {
		return nil, fault.DoesNotFit("only textures with a palette are compressed, and this is %s; --set texels=index8 makes it fit",
			formatName(t.format))
	}
	if err := d.resize(img.Bounds().Size()); err != nil {
		return nil, err
	}
	err := d.want(0, img, "color")
	d.deriveLevels()
	return d, err
}

func writeForm(w *format.Writing, out *binio.Writer, img image.Image) error {
	d, err := newDraft(w, img)
	if err != nil {
		return err
	}
	colors := &paletteDraft{entries: []texel.Texel{}, grows: true, byFrequency: w.Bool(compressOption)}
	if err := d.settle(w, colors); err != nil {
		return err
	}
	var flags uint32
	if w.Bool(compressOption) {
		flags, d.runs = compressedFlag, d.chooseRuns()
	}
	d.checkMemory(w)
	w.Note("%s, %d mip levels", formatName(d.format), len(d.planned))
	out.Chunk("FORM", func() {
		out.String("TXTR")
		out.Chunk("M2TX", func() {
			out.U32(0, flags)
			out.U16(uint16(d.width), uint16(d.height), uint16(d.format))
			out.U8(uint8(len(d.planned)), 0)
		})
		if d.format.Indexed() {
			out.Chunk("M2PI", func() {
				out.U32(0, 0)
				out.Bytes(paletteBytes(colors.entries))
			})
		}
		if d.runs != nil {
			out.Chunk("M2CI", func() { out.Bytes(runsBytes(d.runs)) })
		}
		out.Chunk("M2TA", func() { writeSelectors(out, d.format) })
		out.Chunk("M2TD", func() { d.writeLevels(out) })
	})
	return w.Context.Err()
}

// writeSelectors tells the console's loaders where colour, alpha and SSB come from, and how to filter.
func writeSelectors(out *binio.Writer, f texel.Format) {
	const constant, stored, palette = 0, 1, 2
	source := func(field texel.Format) uint32 {
		switch {
		case f&field != 0:
			return stored
		case f.Direct():
			return constant
		}
		return palette
	}
	const minFilter, magFilter, interFilter, colorSelect, alphaSelect, ssbSelect = 0, 1, 2, 5, 6, 7
	const bilinear, quasiTrilinear = 2, 3
	out.U32(0) // reserved
	out.U32(ssbSelect, source(texel.HasSSB))
	out.U32(colorSelect, source(texel.Literal))
	out.U32(alphaSelect, source(texel.HasAlpha))
	out.U32(minFilter, bilinear, magFilter, bilinear, interFilter, quasiTrilinear)
}

func (d *draft) writeLevels(out *binio.Writer) {
	start := out.Len()
	out.U16(uint16(len(d.planned)), 0)
	out.Zeros(4 * len(d.planned))
	for n := range d.planned {
		out.SetU32(start+4+4*n, uint32(out.Len()-start))
		data, _ := d.levelBytes(n) // the run types were chosen to hold it
		out.Bytes(data)
	}
}

// levelBytes returns false if the run types cannot hold the level.
func (d *draft) levelBytes(n int) ([]byte, bool) {
	if d.runs == nil {
		return d.format.Pack(d.planned[n].texels), true
	}
	return d.runs.Compress(d.format, d.planned[n].texels)
}

func (d *draft) chooseRuns() *texel.Runs {
	var all []texel.Texel
	for _, l := range d.planned {
		all = append(all, l.texels...)
	}
	return texel.ChooseRuns(d.format, all)
}

func (d *draft) checkMemory(w *format.Writing) {
	var size int64
	for _, l := range d.planned {
		size += d.format.Size(int64(len(l.texels)))
	}
	if size > textureRAM {
		w.Warn("its texels take %d bytes, which suits a 2D sprite; a texture for 3D must fit in %d", size, textureRAM)
	}
}

func paletteBytes(entries []texel.Texel) []byte {
	out := binio.NewWriter(binio.BigEndian)
	for _, entry := range entries {
		out.U32(entry.Word())
	}
	return out.Data()
}

func runsBytes(runs *texel.Runs) []byte {
	out := binio.NewWriter(binio.BigEndian)
	for _, kind := range runs {
		out.U16(uint16(kind.Format))
	}
	for _, kind := range runs {
		out.U32(kind.Word)
	}
	return out.Data()
}

// editPalette gives a lone palette the colours of its swatches.
func editPalette(w *format.Writing, t *texture, img image.Image, colors *paletteDraft) error {
	width, height := t.shownSize(0)
	if err := fit.Size(img, width, height); err != nil {
		return err
	}
	plane, swatches := w.Original.Option(planeOption), compose.NRGBA(img)
	if plane == "ssb" {
		return fault.DoesNotFit("a palette is edited by its colours; convert it without plane=ssb")
	}
	for i, entry := range colors.entries {
		c := pixel(swatches, i)
		if plane == "opaque" {
			c.A = entry.A
		} else if c.A|entry.A == 0 {
			continue
		}
		if texel.FromWord(texel.Texel{NRGBA: c}.Word()).A != c.A {
			w.Lose("alpha was rounded to 7 bits")
		}
		colors.entries[i].NRGBA = c
	}
	return nil
}
