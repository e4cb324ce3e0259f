package mpeg1

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// NewPicture returns a black picture for Decode. Its planes reach past its bounds to whole macroblocks.
func NewPicture(width, height int) *image.YCbCr {
	p := image.NewYCbCr(image.Rect(0, 0, binio.RoundUp(width, 16), binio.RoundUp(height, 16)), image.YCbCrSubsampleRatio420)
	for i := range p.Y {
		p.Y[i] = 16
	}
	for i := range p.Cb {
		p.Cb[i], p.Cr[i] = 128, 128
	}
	p.Rect.Max = image.Pt(width, height)
	return p
}

// A direction is the state of the prediction from one other picture.
type direction struct {
	from       *image.YCbCr
	x, y       int // the last vector
	wholePixel int // 1 if vectors count whole pixels, not halves
	extraBits  int
}

type decoder struct {
	*tables
	data []byte // ends in padding
	pos  int    // in bits
	bad  bool

	sequence          *Sequence
	out               *image.YCbCr
	picture           Type
	forward, backward direction
	columns, count    int // of macroblocks

	next     int // the first macroblock not yet drawn
	lastKind uint8
	scale    int
	lastDC   [3]int
	block    [64]int32
}

const padding = 8

// Decode draws the picture in data, which may start with other headers and may be appended to, into out.
// past and future are the pictures that it is predicted from. All three are of the sequence's size.
// With an error, what was damaged is copied from past.
func Decode(sequence *Sequence, data []byte, out, past, future *image.YCbCr) error {
	d := decoder{tables: sharedTables(), sequence: sequence, out: out, data: append(data, make([]byte, padding)...)}
	d.forward.from, d.backward.from = past, future
	d.columns, d.count = out.YStride/16, len(out.Y)/256
	lost, broken := 0, false
	for at := 0; ; {
		found := bytes.Index(data[at:], []byte(Prefix))
		at += found + len(Prefix)
		if found < 0 || at == len(data) || d.next == d.count && !broken {
			break
		}
		d.pos, d.bad = 8*(at+1), false
		if code := data[at]; code == PictureCode && !d.readHeader() {
			break
		} else if code != PictureCode && code <= LastSliceCode && d.picture != 0 {
			lost += d.readSlice(int(code) - 1)
			broken = broken || d.bad
			if !d.bad {
				at = min(d.pos/8, len(data))
			}
		}
	}
	lost += d.conceal(d.count)
	if lost > 0 {
		return fault.Damaged("%d of an MPEG picture's %d macroblocks are lost", lost, d.count)
	} else if broken {
		return fault.Damaged("a slice of an MPEG picture makes no sense")
	}
	return nil
}

func (d *decoder) readHeader() bool {
	d.read(10) // the number in its group
	d.picture = Type(d.read(3))
	d.read(16) // the buffer's delay
	if d.picture < I || d.picture > B {
		return false
	}
	for _, dir := range []*direction{&d.forward, &d.backward}[:d.picture-I] {
		dir.wholePixel, dir.extraBits = d.read(1), d.read(3)-1
		if dir.extraBits < 0 {
			return false
		}
	}
	return true
}

// conceal fills the macroblocks that no slice drew, up to an address, and returns their number.
func (d *decoder) conceal(until int) (lost int) {
	for ; d.next < until; d.next, lost = d.next+1, lost+1 {
		predict(d.out, d.forward.from, d.next%d.columns, d.next/d.columns, 0, 0, false)
	}
	return lost
}

// readSlice returns how many macroblocks before the slice were missing.
func (d *decoder) readSlice(row int) (lost int) {
	d.scale = d.read(5)
	for d.read(1) == 1 {
		d.read(8)
	}
	d.forgetMotion()
	d.lastDC = neutralDC
	address := row*d.columns - 1 + d.readStep()
	d.bad = d.bad || address >= d.count || address < d.next-d.columns
	if d.bad {
		return 0
	}
	lost = d.conceal(address)
	for {
		d.readMacroblock(address%d.columns, address/d.columns)
		if d.bad {
			return lost
		}
		d.next = max(d.next, address+1)
		if atStartCode := d.peek()>>(64-23) == 0; atStartCode || address+1 == d.count {
			return lost
		}
		step := d.readStep()
		d.bad = d.bad || address+step >= d.count || step > 1 && d.picture == I
		if d.bad {
			return lost
		}
		for address++; step > 1; address, step = address+1, step-1 {
			d.skipMacroblock(address%d.columns, address/d.columns)
		}
	}
}

func (d *decoder) readStep() (step int) {
	for {
		switch code := d.readCode(&d.step); code {
		case stepEscape:
			step += 33
		case stepStuffing:
		default:
			return step + code + 1
		}
	}
}

// peek returns at least 57 bits, the next on top. Past the end they are zeros, which no code is.
func (d *decoder) peek() uint64 { return wordAt(d.data, d.pos) }

func wordAt(data []byte, pos int) uint64 {
	if at := pos >> 3; at+8 <= len(data) {
		return binary.BigEndian.Uint64(data[at:]) << (pos & 7)
	}
	return 0
}

func (d *decoder) read(n int) int {
	v := d.peek() >> 1 >> ((63 - n) & 63)
	d.pos += n
	return int(v)
}

func (d *decoder) readCode(table *lookup) int {
	code := table[d.peek()>>(64-lookupBits)]
	d.pos += int(code.length)
	if code.length == 0 {
		d.bad = true
	}
	return int(code.value)
}
