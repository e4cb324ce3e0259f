// Package tga reads Targa pictures: indexed, direct or grey, plain or run-length coded.
// It is our own because neither the standard library nor golang.org/x/image reads them.
package tga

import (
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// The types of picture, to which packed may be added, and the bits of the descriptor.
const (
	indexed = 1
	direct  = 2
	grey    = 3
	packed  = 8

	alphaBits   = 0x0F
	rightToLeft = 0x10
	topDown     = 0x20
)

type header struct {
	hasMap, kind, flags       uint8
	first, entries, entryBits int
	width, height, bits       int
}

func readHeader(r *binio.Reader) (h header, err error) {
	idSize := int64(r.U8("id size"))
	h.hasMap, h.kind = r.U8("has a colour map"), r.U8("type")
	h.first = int(r.U16("first entry"))
	h.entries = int(r.U16("entries"))
	h.entryBits = int(r.U8("bits an entry"))
	r.Skip("origin", 4)
	h.width = int(r.U16("width"))
	h.height = int(r.U16("height"))
	h.bits = int(r.U8("bits a pixel"))
	h.flags = r.U8("descriptor")
	r.Skip("id", idSize)
	if r.Err() != nil {
		return h, r.Err()
	}
	isColour := func(bits int) bool { return bits == 15 || bits == 16 || bits == 24 || bits == 32 }
	switch plain := h.kind &^ packed; {
	case plain == indexed && h.bits == 8 && h.hasMap == 1 && isColour(h.entryBits):
	case plain == direct && isColour(h.bits):
	case plain == grey && (h.bits == 8 || h.bits == 16):
	default:
		return h, fault.Unsupported("a TGA of type %d with %d bits a pixel", h.kind, h.bits)
	}
	return h, nil
}

// Size returns a file's width and height.
func Size(r *binio.Reader) (image.Point, error) {
	h, err := readHeader(r)
	return image.Pt(h.width, h.height), err
}

// Read decodes a file.
func Read(data []byte, budget *fault.PixelBudget) (*media.Picture, error) {
	r := binio.FromBytes(data, binio.LittleEndian)
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	width, height, plain := h.width, h.height, h.kind&^packed
	if err := budget.Take(width, height); err != nil {
		return nil, err
	}
	entrySize, size := (h.entryBits+7)/8, (h.bits+7)/8
	table := r.Bytes("colour map", int64(int(h.hasMap)*h.entries*entrySize))
	stored := pixels(r, width*height, size, h.kind&packed != 0)
	if r.Err() != nil {
		return nil, r.Err()
	}
	alpha := h.flags&alphaBits != 0
	if size == 2 && plain == direct { // Photoshop declares the top bit, and leaves it clear
		alpha = alpha && anyTopBit(stored)
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		x, y, pixel := i%width, height-1-i/width, stored[i*size:][:size]
		if h.flags&rightToLeft != 0 {
			x = width - 1 - x
		}
		if h.flags&topDown != 0 {
			y = i / width
		}
		switch entry := int(pixel[0]) - h.first; {
		case plain == grey:
			img.SetNRGBA(x, y, greyOf(pixel))
		case plain == direct:
			img.SetNRGBA(x, y, colour(pixel, alpha))
		case entry < 0 || entry >= h.entries:
			return nil, fault.Damaged("the pixel at (%d, %d) is outside the colour map", x, y)
		default:
			img.SetNRGBA(x, y, colour(table[entry*entrySize:][:entrySize], entrySize == 4))
		}
	}
	return media.Still(img), nil
}

func anyTopBit(words []byte) bool {
	for i := 1; i < len(words); i += 2 {
		if words[i] >= 0x80 {
			return true
		}
	}
	return false
}

func pixels(r *binio.Reader, count, size int, packed bool) (all []byte) {
	if !packed {
		return r.Bytes("pixels", int64(count*size))
	}
	for len(all) < count*size && r.Err() == nil {
		packet := int(r.U8("packet"))
		if packet < 0x80 {
			all = append(all, r.Bytes("pixels", int64((packet+1)*size))...)
			continue
		}
		pixel := r.Bytes("pixel", int64(size))
		for range packet - 0x7F {
			all = append(all, pixel...)
		}
	}
	return all
}

// greyOf takes a second byte as alpha.
func greyOf(pixel []byte) color.NRGBA {
	c := color.NRGBA{pixel[0], pixel[0], pixel[0], 0xFF}
	if len(pixel) == 2 {
		c.A = pixel[1]
	}
	return c
}

func colour(b []byte, alpha bool) color.NRGBA {
	if len(b) == 2 {
		v := int(b[0]) | int(b[1])<<8
		widen := func(v int) uint8 { return uint8(v&31<<3 | v&31>>2) }
		b = []byte{widen(v), widen(v >> 5), widen(v >> 10), uint8(v >> 15 * 0xFF)}
	}
	if len(b) == 4 && alpha {
		return color.NRGBA{b[2], b[1], b[0], b[3]}
	}
	return color.NRGBA{b[2], b[1], b[0], 0xFF}
}
