// Package bmp reads BMP pictures.
// It is our own because editors also save them in 16 bits, with masks or run-length coded, which x/image refuses.
package bmp

import (
	"image"
	"image/color"
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// The compressions.
const (
	plain = iota
	runs8
	runs4
	masked
)

const fileHeaderSize, os2Size, windowsSize = 14, 12, 40

type header struct {
	width, height, depth int
	topDown              bool
	compression          uint32
	masks                [4]uint32 // red, green, blue, alpha
	palette              color.Palette
	pixelsAt             int64
}

// Size returns a file's width and height.
func Size(r *binio.Reader) (image.Point, error) {
	h, err := readHeader(r)
	return image.Pt(h.width, h.height), err
}

func readHeader(r *binio.Reader) (h header, err error) {
	r.Magic("tag", "BM")
	r.Skip("file size and reserved", 8)
	h.pixelsAt = int64(r.U32("pixel offset"))
	size, entrySize, entries := int64(r.U32("header size")), int64(4), int64(0)
	if size == os2Size {
		h.width, h.height, entrySize = int(r.U16("width")), int(r.U16("height")), 3
	} else if r.Check(size >= windowsSize, "it is %d", size) {
		h.width, h.height = int(r.S32("width")), int(r.S32("height"))
		h.topDown, h.height = h.height < 0, max(h.height, -h.height)
	}
	r.U16("planes")
	h.depth = int(r.U16("bits a pixel"))
	if size != os2Size {
		h.compression = r.U32("compression")
		r.Skip("size and resolution", 12)
		entries = int64(r.U32("colours"))
		r.U32("important colours")
	}
	depths := map[uint32][]int{plain: {1, 2, 4, 8, 16, 24, 32}, runs8: {8}, runs4: {4}, masked: {16, 24, 32}}
	if r.Err() == nil && !slices.Contains(depths[h.compression], h.depth) {
		return h, fault.Unsupported("a BMP of compression %d with %d bits a pixel; save it as PNG", h.compression, h.depth)
	}
	h.readMasks(r, size)
	if h.depth <= 8 && r.Err() == nil {
		r.Goto("palette", fileHeaderSize+size)
		if entries == 0 || entries > 1<<h.depth {
			entries = min(1<<h.depth, (h.pixelsAt-r.Pos())/entrySize)
		}
		for entry := range slices.Chunk(r.Bytes("palette", max(entries, 0)*entrySize), int(entrySize)) {
			h.palette = append(h.palette, color.NRGBA{entry[2], entry[1], entry[0], 0xFF})
		}
	}
	return h, r.Err()
}

func (h *header) readMasks(r *binio.Reader, headerSize int64) {
	const withAlpha = 56
	switch {
	case h.compression == masked:
		h.masks = [4]uint32{r.U32("red mask"), r.U32("green mask"), r.U32("blue mask")}
		if headerSize >= withAlpha {
			h.masks[3] = r.U32("alpha mask")
		}
	case h.depth == 16:
		h.masks = [4]uint32{0x7C00, 0x3E0, 0x1F}
	case h.depth == 32:
		h.masks = [4]uint32{0xFF0000, 0xFF00, 0xFF, 0xFF000000}
	default:
		h.masks = [4]uint32{0xFF0000, 0xFF00, 0xFF}
	}
}

// Read decodes a file.
func Read(data []byte, budget *fault.PixelBudget) (*media.Picture, error) {
	r := binio.FromBytes(data, binio.LittleEndian)
	h, err := readHeader(r)
	if err == nil {
		err = budget.Take(h.width, h.height)
	}
	if err != nil {
		return nil, err
	}
	r.Goto("pixels", h.pixelsAt)
	var values []uint32
	if h.compression == runs8 || h.compression == runs4 {
		values = h.readRuns(r)
	} else {
		values = h.readRows(r)
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if h.depth > 8 {
		return media.Still(h.direct(values)), nil
	}
	img := image.NewPaletted(image.Rect(0, 0, h.width, h.height), h.palette)
	for i, value := range values {
		img.Pix[i] = uint8(value)
		if int(value) >= len(h.palette) {
			return nil, fault.Damaged("the pixel at (%d, %d) is outside the palette", i%h.width, i/h.width)
		}
	}
	return media.Still(img), nil
}

// row returns the place among values of the nth row in the file.
func (h header) row(values []uint32, n int) []uint32 {
	if !h.topDown {
		n = h.height - 1 - n
	}
	return values[n*h.width:][:h.width]
}

func (h header) readRows(r *binio.Reader) []uint32 {
	stride := (h.width*h.depth + 31) / 32 * 4
	data := r.Bytes("pixels", int64(stride*(h.height-1)+(h.width*h.depth+7)/8))
	if r.Err() != nil {
		return nil
	}
	values := make([]uint32, h.width*h.height)
	for n := range h.height {
		stored, row := binio.NewBits(data[n*stride:]), h.row(values, n)
		for x := range row {
			for shift := 0; shift < h.depth; shift += 8 {
				row[x] |= stored.Read(min(h.depth, 8)) << shift
			}
		}
	}
	return values
}

// readRuns leaves the pixels that the file skips at index 0.
func (h header) readRuns(r *binio.Reader) []uint32 {
	const endOfRow, endOfPicture, move = 0, 1, 2
	values := make([]uint32, h.width*h.height)
	for x, n := 0, 0; n < h.height && r.Err() == nil; {
		count, code := int(r.U8("count")), r.U8("value")
		stored := []byte{code}
		switch {
		case count > 0:
		case code == endOfRow:
			x, n = 0, n+1
			continue
		case code == endOfPicture:
			return values
		case code == move:
			x, n = x+int(r.U8("right")), n+int(r.U8("up"))
			continue
		default:
			count = int(code)
			stored = r.Bytes("pixels", int64((count*h.depth+15)/16*2))
			if r.Err() != nil {
				return nil
			}
		}
		for i, row := 0, h.row(values, n); i < count && x < h.width; i, x = i+1, x+1 {
			bit := i * h.depth
			row[x] = uint32(stored[bit/8%len(stored)] << (bit % 8) >> (8 - h.depth))
		}
	}
	return values
}

func (h header) direct(values []uint32) *image.NRGBA {
	// Without masks the fourth byte is alpha to some programs, and others leave it at zero.
	if h.compression == plain && !slices.ContainsFunc(values, func(v uint32) bool { return v&h.masks[3] != 0 }) {
		h.masks[3] = 0
	}
	img := image.NewNRGBA(image.Rect(0, 0, h.width, h.height))
	for channel, mask := range h.masks {
		width, above := bits.OnesCount32(mask), bits.LeadingZeros32(mask)
		for i, value := range values {
			level := value & mask << above
			for known := width; known > 0 && known < 8; known *= 2 {
				level |= level >> known
			}
			img.Pix[4*i+channel] = uint8(level >> 24)
			if channel == 3 && mask == 0 {
				img.Pix[4*i+channel] = 0xFF
			}
		}
	}
	return img
}
