package pcx

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var depthOption = format.Option{Key: "depth",
	Help:    "when writing, bits a pixel; auto is the original's, or else the least of 8, 24 and 32 that loses nothing",
	Default: "auto", Choices: []string{"auto", "1", "4", "8", "24", "32"}, ForWriting: true, Recodes: true}

var layoutsByDepth = map[string]layout{"1": monochrome, "4": {1, 4}, "8": indexed256, "24": rgb, "32": rgba}

// Places in the header.
const (
	edgesAt  = 4
	colorsAt = 16
	strideAt = 66
)

func encode(w *format.Writing, picture *media.Picture) error {
	img, err := fit.Still(picture)
	if err != nil {
		return err
	}
	given, err := givenPalette(w)
	if err != nil {
		return err
	}
	head, original, err := headerFor(w, img, given != nil)
	if err != nil {
		return err
	}
	h, err := readHeader(binio.FromBytes(head, binio.LittleEndian))
	if err != nil {
		return err
	}
	var trailer []byte
	switch h.layout {
	case rgba:
		img = fit.Pixels(img)
	case rgb:
		img, err = fit.Alpha(w, img, false)
	default:
		var indexed *image.Paletted
		if indexed, err = h.index(w, img, original, given); err == nil {
			img, trailer = indexed, h.storePalette(head, indexed.Palette)
		}
	}
	if err != nil {
		return err
	}
	w.Note("%d bits a pixel", h.bits*h.planes)
	return w.Put(append(h.appendPixels(head, img), trailer...))
}

// headerFor returns the original's header at the new size, with its indexed picture if any, or else a new header.
func headerFor(w *format.Writing, img image.Image, needs256 bool) (head []byte, original *image.Paletted, err error) {
	l, chosen := layoutsByDepth[w.Option(depthOption)]
	if needs256 {
		if chosen && l != indexed256 {
			return nil, nil, fault.DoesNotFit("a palette that is given needs depth=8")
		}
		l, chosen = indexed256, true
	}
	var old header
	if w.Original != nil {
		if old, err = readHeader(w.Original.LittleEndian()); err != nil {
			return nil, nil, err
		}
		if picture, _ := Decode(w.Original); picture != nil { // a damaged one still has its colours
			original, _ = picture.Frames[0].Image.(*image.Paletted)
		}
	}
	switch {
	case w.Original != nil && (!chosen || l.bits*l.planes == old.bits*old.planes):
		l, head = old.layout, bytes.Clone(w.Original.Head()[:headerSize])
	case chosen:
		head, original = newHeader(l), nil
	default:
		l = leastLayout(fit.Pixels(img))
		head = newHeader(l)
	}
	size := img.Bounds().Size()
	if w.Original != nil && size != image.Pt(old.width, old.height) {
		w.Warn("it was %d x %d pixels, and the game may expect that", old.width, old.height)
	}
	left, top := int(binary.LittleEndian.Uint16(head[edgesAt:])), int(binary.LittleEndian.Uint16(head[edgesAt+2:]))
	if most := math.MaxUint16 - 1; left+size.X > most || top+size.Y > most {
		return nil, nil, fault.DoesNotFit("it is %d x %d pixels, and the limit is %d a side", size.X, size.Y, most-max(left, top))
	}
	binary.LittleEndian.PutUint16(head[edgesAt+4:], uint16(left+size.X-1))
	binary.LittleEndian.PutUint16(head[edgesAt+6:], uint16(top+size.Y-1))
	if l != old.layout || size.X != old.width {
		binary.LittleEndian.PutUint16(head[strideAt:], uint16(binio.RoundUp(size.X*l.bits, 16)/8))
	}
	return head, original, nil
}

func leastLayout(pixels *image.NRGBA) layout {
	switch {
	case !pixels.Opaque():
		return rgba
	case fit.CountColours(pixels) > 256:
		return rgb
	}
	return indexed256
}

func newHeader(l layout) []byte {
	const version, runLength, dotsAnInch, inColor = 5, 1, 72, 1
	w := binio.NewWriter(binio.LittleEndian)
	w.U8(signature, version, runLength, uint8(l.bits))
	w.U16(0, 0, 0, 0, dotsAnInch, dotsAnInch)
	w.Zeros(48)
	w.U8(0, uint8(l.planes))
	w.U16(0, inColor)
	w.Align(headerSize)
	return w.Data()
}

// storePalette puts colours in the header, or returns them as the end of the file.
func (h header) storePalette(head []byte, palette color.Palette) (trailer []byte) {
	var triples []byte
	for _, c := range palette {
		c := color.NRGBAModel.Convert(c).(color.NRGBA)
		triples = append(triples, c.R, c.G, c.B)
	}
	if h.layout == indexed256 {
		return slices.Concat([]byte{paletteMark}, triples, make([]byte, trailerSize-1-len(triples)))
	}
	if !h.isCGAScreen() && h.hasColors() {
		copy(head[colorsAt:], triples)
	}
	return nil
}

func (h header) appendPixels(file []byte, img image.Image) []byte {
	row := make([]byte, h.stride)
	for y := range h.height {
		for plane := range h.planes {
			clear(row)
			switch img := img.(type) {
			case *image.NRGBA:
				for x := range h.width {
					row[x] = img.Pix[y*img.Stride+4*x+plane]
				}
			case *image.Paletted:
				for x, index := range img.Pix[y*img.Stride:][:h.width] {
					at := x * h.bits
					row[at/8] |= index >> plane << (8 - h.bits) >> (at % 8)
				}
			}
			if h.runLength {
				file = appendRuns(file, row)
			} else {
				file = append(file, row...)
			}
		}
	}
	return file
}

// appendRuns packs one plane of one row, as many readers cannot follow a run beyond that.
func appendRuns(file, row []byte) []byte {
	for len(row) > 0 {
		run := 1
		for run < min(len(row), longestRun) && row[run] == row[0] {
			run++
		}
		if run > 1 || row[0] >= runMark {
			file = append(file, runMark|byte(run))
		}
		file, row = append(file, row[0]), row[run:]
	}
	return file
}
