// Package ezflix decodes the M2's EZFlix video, in which every frame stands alone.
package ezflix

import (
	"encoding/binary"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A codeSet is a prefix code. Its nth code stands for the nth of a frame's levels.
type codeSet struct {
	lengths []int // the codes count up from zeros
	factor  int
	// banks is 2 where groups take their levels from two lists by turns.
	banks int
}

var codeSets = map[byte]codeSet{
	1:  {[]int{2, 2, 2, 2}, 2, 1},
	3:  {[]int{1, 2, 2}, 2, 1},
	12: {[]int{1, 2, 2}, 2, 2},
	4:  {[]int{1, 2, 3, 3}, 2, 1},
	0:  {[]int{1, 2, 3, 4, 4}, 2, 1},
	14: {[]int{1, 2, 3, 4, 4}, 1, 1},
	10: {[]int{2, 2, 2, 3, 4, 4}, 2, 1},
	13: {[]int{2, 2, 2, 3, 4, 4}, 1, 1},
}

const (
	headerSize  = 10
	longestCode = 4
	grey        = 0x40
)

// A Decoder holds the latest picture.
type Decoder struct {
	picture *image.NRGBA
	planes  [3]plane // U, V and Y
}

type plane struct {
	width int
	pix   []byte // a row of grey, and then whole bands of four rows
}

// NewDecoder starts with a black picture.
func NewDecoder(width, height int) *Decoder {
	d := &Decoder{picture: image.NewNRGBA(image.Rect(0, 0, width, height))}
	for i := 3; i < len(d.picture.Pix); i += 4 {
		d.picture.Pix[i] = 0xFF
	}
	for n, shrink := range []int{4, 4, 1} {
		w := binio.RoundUp(width, 16) / shrink
		d.planes[n] = plane{w, make([]byte, w*(1+binio.RoundUp(height, 4*shrink)/shrink))}
		for x := range w {
			d.planes[n].pix[x] = grey
		}
	}
	return d
}

// Picture returns the latest picture. The next Decode changes it.
func (d *Decoder) Picture() *image.NRGBA { return d.picture }

// Decode replaces the picture. A damaged frame leaves it as it was.
func (d *Decoder) Decode(frame []byte) error {
	if len(frame) < headerSize || frame[0] != 0 {
		return fault.Damaged("an EZFlix frame of %d bytes has no header", len(frame))
	}
	var codes [2]codeTable // chroma and luma
	levels := frame[headerSize:]
	for n, id := range frame[1:3] {
		set, known := codeSets[id]
		if !known || len(levels) < set.banks*len(set.lengths) {
			return fault.Damaged("an EZFlix frame has the code set %d, and %d bytes for its levels", id, len(levels))
		}
		codes[n], levels = set.table(levels), levels[set.banks*len(set.lengths):]
	}
	for n, p := range d.planes {
		bits := binio.NewBits(frame)
		bits.Goto(32 * int(binary.BigEndian.Uint16(frame[4+2*n:])))
		// Bands that only round the height up need not be stored.
		rows := d.picture.Rect.Dy() / []int{16, 16, 4}[n] * 4
		if !p.decode(&bits, &codes[n/2], rows) {
			return fault.Damaged("an EZFlix frame ends before its last pixel")
		}
	}
	d.draw()
	return nil
}

// A codeTable is indexed by a group's parity and the next bits.
type codeTable [2][1 << longestCode]struct {
	level  byte
	length int
}

func (s codeSet) table(levels []byte) (t codeTable) {
	for parity := range t {
		bank, at := levels[(1-parity)%s.banks*len(s.lengths):], 0
		for n, length := range s.lengths {
			for range 1 << (longestCode - length) {
				t[parity][at].level, t[parity][at].length = bank[n]*byte(s.factor), length
				at++
			}
		}
	}
	return t
}

// decode works along a diagonal of four rows at once, one in each byte of a word. Carries between the bytes
// are part of the format. It reports whether the bits lasted for the rows that are needed.
func (p plane) decode(bits *binio.Bits, codes *codeTable, needed int) bool {
	w := p.width
	for top := 0; (top+5)*w <= len(p.pix); top += 4 {
		band := p.pix[top*w:] // from the row above
		var ends [3]uint32    // the first three groups serve both ends of the band
		left, diagonal := uint32(grey*0x01010101), uint32(grey*0x01010101)
		for n := range w + 3 {
			var change, above uint32
			if n < w {
				for range 4 {
					code := codes[n&1][bits.Peek(longestCode)]
					bits.Goto(bits.Pos() + code.length)
					change = change<<8 | uint32(code.level)
				}
				above = uint32(band[n]) << 24
			}
			if n < 3 {
				ends[n], change = change, change<<(24-8*n)
			} else if n >= w {
				change = ends[n-w] >> (8 * (n - w + 1))
			}
			above |= left >> 8
			left, diagonal = ((left+above)>>1+left+above-diagonal+change)>>1&0x7E7E7E7E, above
			for row := max(n-w+1, 0); row <= min(n, 3); row++ {
				band[(row+1)*w+n-row] = byte(left >> (24 - 8*row))
			}
		}
		if top < needed && bits.Overrun() {
			return false
		}
	}
	return true
}

func (d *Decoder) draw() {
	us, vs, ys := d.planes[0], d.planes[1], d.planes[2]
	for y := range d.picture.Rect.Dy() {
		out, chroma := d.picture.Pix[y*d.picture.Stride:], (1+y/4)*us.width
		for x, luma := range ys.pix[(1+y)*ys.width:][:d.picture.Rect.Dx()] {
			u, v := us.pix[chroma+x/4]+64, vs.pix[chroma+x/4]+64
			out[4*x], out[4*x+1], out[4*x+2] = gamma[(luma+v)&127], gamma[(luma+96-v>>1-u>>2)&127], gamma[(luma+u)&127]
		}
	}
}

// gamma gives the level on the screen of each sum of 7 bits.
var gamma = [128]byte{
	0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 3, 4,
	5, 7, 8, 9, 10, 12, 13, 15, 17, 19, 20, 22, 24, 26, 28, 30,
	32, 34, 36, 38, 40, 43, 45, 47, 49, 51, 53, 56, 58, 60, 63, 65,
	67, 70, 72, 74, 77, 79, 82, 84, 87, 89, 92, 94, 97, 99, 102, 104,
	107, 109, 112, 115, 117, 120, 122, 125, 128, 130, 133, 136, 139, 141, 144, 147,
	150, 152, 155, 158, 161, 164, 166, 169, 172, 175, 178, 181, 183, 186, 189, 192,
	195, 198, 201, 204, 207, 210, 213, 216, 219, 222, 225, 228, 231, 234, 237, 240,
	243, 246, 249, 252, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
}
