package pcx

import (
	"image"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const (
	runMark    = 0xC0
	longestRun = 0x3F

	paletteMark = 0x0C
	trailerSize = 1 + 3*256
)

// Decode reads a picture. It is an *image.Paletted, unless it has 24 or 32 bits a pixel.
func Decode(src *format.Source) (*media.Picture, error) {
	r := src.LittleEndian()
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if err := fault.Join(src.PixelBudget().Take(h.width, h.height), src.Limits().CheckMemory("the picture", src.Size())); err != nil {
		return nil, err
	}
	size, hasPalette := r.Remaining(), false
	if at, found := h.findTrailer(r.Peek(size)); found {
		size, hasPalette = at, true
	}
	stream := unpacker{data: r.Bytes("pixels", size), runLength: h.runLength}
	var trailer []byte
	if hasPalette {
		r.U8("palette mark")
		trailer = r.Bytes("palette", trailerSize-1)
		src.EndsAt(r.Offset())
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if h.layout == indexed256 && trailer == nil && h.paletteKind != greyKind {
		src.Warn("there is no palette at the end; indices are shown as greys")
	}

	img, put := h.newImage(trailer)
	row := make([]byte, h.planes*h.stride)
	for y := range h.height {
		got := stream.fill(row)
		put(y, row)
		if got < len(row)-h.stride+h.leastStride() { // some writers leave out the last padding
			return media.Still(img), fault.DamagedAt("pixels", headerSize+size, "they end in row %d of %d", y, h.height)
		}
	}
	if unusedPalette := len(stream.data) == trailerSize && stream.data[0] == paletteMark; !unusedPalette {
		src.Unused(headerSize+size-int64(len(stream.data)), headerSize+size)
	}
	return media.Still(img), nil
}

// findTrailer returns how many of the bytes after the header come before the palette.
// The palette ends the file or, if padding follows it, comes right after the pixels.
// Its mark alone is no proof, as that may be a pixel of a picture that runs to the end of the file.
func (h header) findTrailer(body []byte) (at int64, found bool) {
	if h.layout != indexed256 || len(body) < trailerSize {
		return 0, false
	}
	stream, row := unpacker{data: body, runLength: h.runLength}, make([]byte, h.stride)
	isWhole := true
	for y := 0; y < h.height && isWhole; y++ {
		isWhole = stream.fill(row) == len(row)
	}
	rest, last := stream.data, len(body)-trailerSize
	switch {
	case body[last] == paletteMark && (!isWhole || len(rest) > 0):
		return int64(last), true
	case len(rest) > trailerSize && rest[0] == paletteMark:
		return int64(len(body) - len(rest)), true
	}
	return 0, false
}

// newImage returns a blank picture, and the function that fills a row of it from that row's planes.
func (h header) newImage(trailer []byte) (image.Image, func(y int, planes []byte)) {
	bounds := image.Rect(0, 0, h.width, h.height)
	if h.direct() {
		img := image.NewNRGBA(bounds)
		return img, func(y int, planes []byte) {
			out := img.Pix[y*img.Stride:]
			for x := range h.width {
				out[4*x+3] = 0xFF
				for plane := range h.planes {
					out[4*x+plane] = planes[plane*h.stride+x]
				}
			}
		}
	}
	img := image.NewPaletted(bounds, h.palette(trailer))
	return img, func(y int, planes []byte) {
		out := img.Pix[y*img.Stride:][:h.width]
		if h.layout == indexed256 {
			copy(out, planes)
			return
		}
		for plane := range h.planes {
			for x := range out {
				at := x * h.bits
				out[x] |= planes[plane*h.stride+at/8] << (at % 8) >> (8 - h.bits) << plane
			}
		}
	}
}

// An unpacker reads the pixels as one stream, because a run may cross planes and rows.
type unpacker struct {
	data      []byte
	runLength bool
	run       int
	value     byte
}

// fill returns how many bytes it had for row, and clears the rest.
func (u *unpacker) fill(row []byte) (n int) {
	if !u.runLength {
		n = copy(row, u.data)
		u.data = u.data[n:]
	}
	for n < len(row) {
		switch {
		case u.run > 0:
			for end := n + min(u.run, len(row)-n); n < end; n++ {
				row[n] = u.value
				u.run--
			}
		case len(u.data) > 0 && u.data[0] < runMark:
			row[n], u.data = u.data[0], u.data[1:]
			n++
		case len(u.data) > 1:
			u.run, u.value, u.data = int(u.data[0]&longestRun), u.data[1], u.data[2:]
		default:
			clear(row[n:])
			return n
		}
	}
	return n
}
