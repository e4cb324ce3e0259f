// Package celpix decodes and encodes the pixel data of 3DO cels, whatever file holds them.
package celpix

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// Bits of Control.Flags.
const (
	LoadPLUT      = 0x00800000
	PreambleInCCB = 0x00400000
	Packed        = 0x200
	OpaqueBlack   = 0x20 // BGND

	forcePMode = 0x100
	forcedTo1  = 0x80
	plutaMask  = 0xF
)

// Bits of the preamble words.
const (
	Uncoded = 0x10  // PRE0
	lrForm  = 0x800 // PRE1
)

// Control is the part of a cel control block (CCB) that bears on the picture.
type Control struct {
	Flags, PIXC, PRE0, PRE1 uint32
	X, Y                    int // whole pixels
	Width, Height           int
}

// ReadControl reads the 68 bytes of a CCB from its flags to its height.
func ReadControl(r *binio.Reader) (c Control) {
	c.Flags = r.U32("flags")
	r.Skip("pointers", 12)
	c.X, c.Y = int(r.S32("x")>>16), int(r.S32("y")>>16)
	r.Skip("scale and perspective", 24)
	c.PIXC, c.PRE0, c.PRE1 = r.U32("PIXC"), r.U32("PRE0"), r.U32("PRE1")
	c.Width, c.Height = int(r.S32("width")), int(r.S32("height"))
	return c
}

// Write is the counterpart of ReadControl, at a scale of one.
func (c Control) Write(w *binio.Writer) {
	w.U32(c.Flags, 0, 0, 0, uint32(c.X<<16), uint32(c.Y<<16), 1<<20, 0, 0, 1<<16, 0, 0)
	w.U32(c.PIXC, c.PRE0, c.PRE1, uint32(c.Width), uint32(c.Height))
}

// A Layout says how one frame's pixels are stored.
type Layout struct {
	Width, Height int
	Depth         int // bits a pixel
	Coded         bool
	Packed        bool
	LRForm        bool
	Flags, PIXC   uint32
	// Preamble is how many bytes of the data come before the rows.
	Preamble int

	stride int // bytes in an unpacked row, or in a pair of LRForm rows
	skip   int // pixels dropped from the left
}

var depths = [8]int{1: 1, 2: 2, 3: 4, 4: 6, 5: 8, 6: 16}

// Layout combines the CCB with the start of the frame's data, which may hold a preamble that overrules it.
func (c Control) Layout(data []byte) (Layout, error) {
	l := Layout{Packed: c.Flags&Packed != 0, Flags: c.Flags, PIXC: c.PIXC}
	if c.Flags&PreambleInCCB == 0 {
		l.Preamble = 8
		if l.Packed {
			l.Preamble = 4
		}
		if len(data) < l.Preamble {
			return l, fault.Damaged("%d bytes of pixel data cannot hold the preamble", len(data))
		}
		c.PRE0 = binary.BigEndian.Uint32(data)
		if !l.Packed {
			c.PRE1 = binary.BigEndian.Uint32(data[4:])
		}
	}
	l.Depth = depths[c.PRE0&7]
	if l.Depth == 0 {
		return l, fault.Damaged("PRE0 has the depth code %d, not one of 1 to 6", c.PRE0&7)
	}
	l.Coded = l.Depth < 8 || c.PRE0&Uncoded == 0
	l.Width, l.Height, l.skip = c.Width, int(c.PRE0>>6&0x3FF)+1, int(c.PRE0>>24&0xF)
	if !l.Packed {
		l.setUnpacked(c)
	}
	return l, nil
}

func (l *Layout) setUnpacked(c Control) {
	stored := int(c.PRE1&0x7FF) + 1
	l.Width = stored - l.skip
	words := c.PRE1 >> 16 & 0x3FF
	if l.Depth < 8 {
		words = c.PRE1 >> 24
	}
	l.stride = 4 * int(words+2)
	l.LRForm = l.Depth == 16 && c.PRE1&lrForm != 0
	if !l.LRForm {
		return
	}
	l.Height *= 2
	if c.Height > 0 {
		l.Height = min(l.Height, c.Height)
	}
	// Some writers set the bit and leave the stride of a linear cel.
	l.stride = max(l.stride, 4*stored)
}

// Missing returns how many bytes of an unpacked frame's pixels lie beyond data of this size.
func (l Layout) Missing(size int) int {
	if l.Packed {
		return 0
	}
	need := (l.Height-1)*l.stride + ((l.Width+l.skip)*l.Depth+7)/8
	if l.LRForm {
		need = (l.Height-1)/2*l.stride + 4*(l.Width+l.skip) - 2*(l.Height&1)
	}
	return max(l.Preamble+need-size, 0)
}
