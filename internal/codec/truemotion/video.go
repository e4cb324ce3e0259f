// Package truemotion decodes the pictures and sound of Duck TrueMotion S, as its 3DO player does.
package truemotion

import (
	"encoding/binary"
	"image"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
)

// Sizes, in bytes.
const (
	TableSize  = 256 * codeSize
	HeaderSize = 16 // of a frame

	codeSize = 16
)

// MaxPixelsPerByte is how much of a picture a code can fill: each of its 7 pairs makes at most a word of 2 pixels.
const MaxPixelsPerByte = 14

// A Table holds what each code byte stands for: a run of pairs of delta indices, each as 8a + b.
type Table [256]struct {
	pairs uint64 // a byte each, the first lowest
	count int
}

// ParseTable reads a .TBL file.
func ParseTable(data []byte) (*Table, error) {
	if len(data) < TableSize {
		return nil, fault.Damaged("the table has %d bytes, not %d", len(data), TableSize)
	}
	table := new(Table)
	for code := range table {
		entry := data[code*codeSize:][:codeSize]
		count := int(entry[0])
		if count == 0 || count%2 != 0 || count >= codeSize {
			return nil, fault.DamagedAt("code", int64(code*codeSize), "it counts %d indices, not an even number from 2 to 14", count)
		}
		table[code].count = count / 2
		for i := range count / 2 {
			a, b := entry[1+2*i], entry[2+2*i]
			if a|b > 7 {
				return nil, fault.DamagedAt("code", int64(code*codeSize), "it has the index %d, and there are 8 deltas", max(a, b))
			}
			table[code].pairs |= uint64(a<<3|b) << (8 * i)
		}
	}
	return table, nil
}

// Deltas are the steps that a movie's indices pick.
type Deltas struct{ Luma, Chroma [8]int16 }

// A Decoder decodes frames, each of which stands alone.
//
// It works on words of two 16-bit pixels, one above the other. Sums are never
// clamped: real movies rely on a channel's carry into the next.
type Decoder struct {
	table              *Table
	luma, flag, chroma [64]uint32 // what each pair is worth
	pairs              []byte
	words              []uint32 // one row
	picture            *image.NRGBA
}

// NewDecoder starts with a black picture. Both sides are multiples of 4.
func NewDecoder(width, height int, deltas Deltas, table *Table) *Decoder {
	d := &Decoder{table: table, words: make([]uint32, width), picture: image.NewNRGBA(image.Rect(0, 0, width, height))}
	for pair := range d.luma {
		upper, lower := uint32(deltas.Luma[pair>>3]), uint32(deltas.Luma[pair&7])
		d.luma[pair] = uint32(int32(upper)>>1)*0x04210000 + uint32(int32(lower)>>1)*0x421
		d.flag[pair] = upper&1<<31 | lower&1<<15
		d.chroma[pair] = (uint32(deltas.Chroma[pair>>3])<<10 + uint32(deltas.Chroma[pair&7])) * 0x10001
	}
	d.Reset()
	return d
}

// Reset makes the picture black.
func (d *Decoder) Reset() {
	for at := 0; at < len(d.picture.Pix); at += 4 {
		rgb555.Put(d.picture.Pix[at:], 0)
	}
}

// Picture returns the last frame that was whole. The next one overwrites it.
func (d *Decoder) Picture() *image.NRGBA { return d.picture }

// Decode takes a frame with its header. On an error the picture stays as it was.
func (d *Decoder) Decode(frame []byte) error {
	if len(frame) < HeaderSize {
		return fault.Damaged("a frame of %d bytes", len(frame))
	}
	width, rows := len(d.words), d.picture.Rect.Dy()/2
	decode, step, perBlock := d.rowOfLayout3, 1, 5
	if frame[0] != 3 || frame[1] != 0 {
		decode, step, perBlock = d.rowsOfLayout1, 2, 9
	}
	perStep := width / 4 * perBlock
	pairs, err := d.expand(frame[HeaderSize:], rows/step*perStep)
	if err != nil {
		return err
	}
	clear(d.words)
	for row := 0; row < rows; row, pairs = row+step, pairs[perStep:] {
		decode(row, pairs)
	}
	return nil
}

// expand replaces codes by their pairs until there are enough. Codes run across blocks and rows.
func (d *Decoder) expand(codes []byte, needed int) ([]byte, error) {
	if len(d.pairs) < needed+8 {
		d.pairs = make([]byte, needed+8)
	}
	have := 0
	for _, code := range codes {
		entry := &d.table[code]
		binary.LittleEndian.PutUint64(d.pairs[have:], entry.pairs)
		have += entry.count
		if have >= needed {
			return d.pairs, nil
		}
	}
	return nil, fault.Damaged("the codes end after %d%% of the picture", 100*have/needed)
}

func (d *Decoder) rowOfLayout3(row int, pairs []byte) {
	var sum uint32
	for words := d.words; len(words) >= 4; words, pairs = words[4:], pairs[5:] {
		sum += d.chroma[pairs[0]&63]
		for i, pair := range pairs[1:5] {
			sum += d.luma[pair&63]
			words[i] += sum
		}
	}
	d.paint(row)
}

// rowsOfLayout1 decodes two rows, whose blocks share one chroma pair. The second inherits it from above.
func (d *Decoder) rowsOfLayout1(row int, all []byte) {
	for half := range 2 {
		var sum, flags uint32
		for words, pairs := d.words, all; len(words) >= 4; words, pairs = words[4:], pairs[9:] {
			if half == 0 {
				sum += d.chroma[pairs[0]&63]
			}
			for i, pair := range pairs[1+4*half:][:4] {
				sum, flags = sum+d.luma[pair&63], flags^d.flag[pair&63]
				words[i] = (words[i] + sum) ^ flags
			}
		}
		d.paint(row + half)
	}
}

func (d *Decoder) paint(row int) {
	upper, lower := d.picture.Pix[2*row*d.picture.Stride:], d.picture.Pix[(2*row+1)*d.picture.Stride:]
	for x, word := range d.words {
		rgb555.Put(upper[4*x:], uint16(word>>16))
		rgb555.Put(lower[4*x:], uint16(word))
	}
}
