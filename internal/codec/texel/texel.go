// Package texel packs and unpacks the levels of Panasonic M2 textures.
package texel

import (
	"image/color"

	"github.com/trowel/trowel/internal/binio"
)

// A Format says which fields a texel stores. They come in the order SSB, alpha, colour.
type Format uint16

// The flags of a Format. Its low four bits are the colour's depth, and the next four the alpha's.
const (
	Constant Format = 0x0100 // a run type that stores no texels
	HasSSB   Format = 0x0200
	HasColor Format = 0x0400
	HasAlpha Format = 0x0800
	Literal  Format = 0x1000 // red, green and blue, and not an index
)

// ColorDepth returns the bits of the index, or of each of red, green and blue.
func (f Format) ColorDepth() int {
	if f&HasColor == 0 {
		return 0
	}
	return int(f & 15)
}

// AlphaDepth returns the bits of alpha.
func (f Format) AlphaDepth() int {
	if f&HasAlpha == 0 {
		return 0
	}
	return int(f >> 4 & 15)
}

// Indexed reports whether texels pick their colour from a palette.
func (f Format) Indexed() bool { return f.ColorDepth() > 0 && f&Literal == 0 }

// Direct reports whether texels hold their colour.
func (f Format) Direct() bool { return f.ColorDepth() > 0 && f&Literal != 0 }

// Valid reports whether each field fits in a byte.
func (f Format) Valid() bool { return f.ColorDepth() <= 8 && f.AlphaDepth() <= 8 }

// Bits returns the size of a texel.
func (f Format) Bits() int {
	bits := f.AlphaDepth() + f.ColorDepth()
	if f.Direct() {
		bits += 2 * f.ColorDepth()
	}
	if f&HasSSB != 0 {
		bits++
	}
	return bits
}

// Size returns the bytes of an uncompressed level of count texels.
func (f Format) Size(count int64) int64 { return binio.RoundUp(count*int64(f.Bits()), 32) / 8 }

// A Texel holds the stored fields, with colour and alpha widened to 8 bits. Those that its format lacks are zero.
type Texel struct {
	color.NRGBA
	Index uint8
	SSB   bool // the source select bit, which steers the blender
}

// FromWord reads a colour word, as palettes and constants store it. Its low byte may also serve as an index.
func FromWord(word uint32) Texel {
	return Texel{color.NRGBA{uint8(word >> 16), uint8(word >> 8), uint8(word), widen(word>>24&0x7F, 7)}, uint8(word), word>>31 != 0}
}

// Word returns the texel as a colour word.
func (t Texel) Word() uint32 {
	word := uint32(t.A>>1)<<24 | uint32(t.R)<<16 | uint32(t.G)<<8 | uint32(t.B|t.Index)
	if t.SSB {
		word |= 1 << 31
	}
	return word
}

// widen repeats the top bits of a field to fill a byte.
func widen(v uint32, depth int) uint8 {
	wide := uint8(v << (8 - depth))
	for ; depth > 0 && depth < 8; depth *= 2 {
		wide |= wide >> depth
	}
	return wide
}

func round(v uint8, depth int) uint8 { return widen(uint32(v>>(8-depth)), depth) }

// Keep returns what is left of a texel once it is stored in this format.
func (f Format) Keep(t Texel) Texel {
	kept := Texel{SSB: t.SSB && f&HasSSB != 0}
	kept.A = round(t.A, f.AlphaDepth())
	if depth := f.ColorDepth(); f.Direct() {
		kept.R, kept.G, kept.B = round(t.R, depth), round(t.G, depth), round(t.B, depth)
	} else if depth > 0 {
		kept.Index = t.Index
	}
	return kept
}

// read returns base with the fields that the format stores. An index adds to that of base.
func (f Format) read(bits *binio.Bits, base Texel) Texel {
	if f&HasSSB != 0 {
		base.SSB = bits.Read(1) != 0
	}
	if depth := f.AlphaDepth(); depth > 0 {
		base.A = widen(bits.Read(depth), depth)
	}
	if depth := f.ColorDepth(); f.Direct() {
		base.R, base.G, base.B = widen(bits.Read(depth), depth), widen(bits.Read(depth), depth), widen(bits.Read(depth), depth)
	} else if depth > 0 {
		base.Index += uint8(bits.Read(depth))
	}
	return base
}

func (f Format) write(w *binio.BitWriter, t, base Texel) {
	if f&HasSSB != 0 {
		w.Write(t.Word()>>31, 1)
	}
	w.Write(uint32(t.A>>(8-f.AlphaDepth())), f.AlphaDepth())
	if depth := f.ColorDepth(); f.Direct() {
		for _, channel := range [...]uint8{t.R, t.G, t.B} {
			w.Write(uint32(channel>>(8-depth)), depth)
		}
	} else {
		w.Write(uint32(t.Index-base.Index), depth)
	}
}

// Unpack decodes an uncompressed level of count texels, or as many as data holds.
func (f Format) Unpack(data []byte, count int) []Texel {
	if f.Bits() > 0 {
		count = min(count, 8*len(data)/f.Bits())
	}
	texels, bits := make([]Texel, count), binio.NewBits(data)
	for i := range texels {
		texels[i] = f.read(&bits, Texel{})
	}
	return texels
}

// Pack encodes an uncompressed level.
func (f Format) Pack(texels []Texel) []byte {
	var w binio.BitWriter
	for _, t := range texels {
		f.write(&w, t, Texel{})
	}
	return padded(&w)
}

func padded(w *binio.BitWriter) []byte {
	w.Write(0, -w.Len()&31)
	return w.Data()
}
