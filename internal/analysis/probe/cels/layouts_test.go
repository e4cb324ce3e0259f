package cels_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// A specimen is a cel taken out of its chunks.
type specimen struct {
	name    string
	control celpix.Control // with the preamble
	rows    []byte
	palette []byte

	shape, colours string
}

func (c specimen) preamble() []byte {
	if c.control.Flags&celpix.Packed != 0 {
		return words(c.control.PRE0)
	}
	return words(c.control.PRE0, c.control.PRE1)
}

// ccb returns the block of 68 bytes.
func (c specimen) ccb(source, palette int) []byte {
	k := c.control
	return words(k.Flags, 0, uint32(source), uint32(palette),
		0, 0, 1<<20, 0, 0, 1<<16, 0, 0, // its place and scale
		k.PIXC, k.PRE0, k.PRE1, uint32(k.Width), uint32(k.Height))
}

func (c specimen) fullPalette() []byte {
	if c.palette == nil {
		return nil
	}
	return append(bytes.Clone(c.palette), make([]byte, 64-len(c.palette))...)
}

func words(values ...uint32) (data []byte) {
	for _, v := range values {
		data = binary.BigEndian.AppendUint32(data, v)
	}
	return data
}

// A pack is a file being laid out. It is written twice, so that the second time knows where everything lies.
type pack struct {
	bytes.Buffer
	rows, palettes []int
}

func (p *pack) put(pieces ...[]byte) { p.Write(bytes.Join(pieces, nil)) }

func (p *pack) putRows(i int, data []byte) {
	p.rows[i] = p.Len()
	p.Write(data)
}

func (p *pack) putPalette(i int, data []byte) {
	if data != nil {
		p.palettes[i] = p.Len()
	}
	p.Write(data)
}

func (p *pack) allRows(cels []specimen) {
	for i, c := range cels {
		p.putRows(i, c.rows)
	}
}

func (p *pack) allPalettes(cels []specimen) {
	for i, c := range cels {
		p.putPalette(i, c.palette)
	}
}

// shuffledPool writes palettes of 32 entries in another order than their cels, and returns each cel's number.
func (p *pack) shuffledPool(cels []specimen) (numbers []uint32) {
	numbers = make([]uint32, len(cels))
	count := uint32(0)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(cels)) {
		if numbers[i] = 0xFFFFFFFF; cels[i].palette != nil {
			numbers[i] = count
			count++
			p.putPalette(i, cels[i].fullPalette())
		}
	}
	return numbers
}

// paletteFrom returns a pointer, which is 0 for a cel with no palette.
func (p *pack) paletteFrom(i, base int) int {
	if p.palettes[i] == 0 {
		return 0
	}
	return p.palettes[i] - base
}

type layout struct {
	name  string
	write func(p *pack, cels []specimen)
}

func (l layout) file(cels []specimen) []byte {
	p := &pack{rows: make([]int, len(cels)), palettes: make([]int, len(cels))}
	for range 2 {
		p.Reset()
		p.put([]byte("PACK"), words(uint32(len(cels))))
		l.write(p, cels)
	}
	return p.Bytes()
}

// ccbArray lays out CCBs whose pointers count from what base gives for the CCB and the pointer.
func ccbArray(size int, base func(p *pack, ccb, pointer int) int) func(*pack, []specimen) {
	return func(p *pack, cels []specimen) {
		for i, c := range cels {
			at := p.Len()
			p.put(c.ccb(p.rows[i]-base(p, at, at+8), p.paletteFrom(i, base(p, at, at+12)))[:size])
		}
		p.allRows(cels)
		p.allPalettes(cels)
	}
}

// each lays out one cel after another.
func each(write func(p *pack, i int, c specimen)) func(*pack, []specimen) {
	return func(p *pack, cels []specimen) {
		for i, c := range cels {
			write(p, i, c)
		}
	}
}

// trimmed drops the bytes that follow the last row of each cel, as a layout with no sizes or pointers must.
func trimmed(cels []specimen) (exact []specimen) {
	for _, c := range cels {
		l, end := c.control.Own(), 0
		if !l.Packed {
			end = (l.Missing(0) + 3) &^ 3
		}
		for y := 0; l.Packed && y < l.Height && end < len(c.rows); y++ {
			if l.Depth < 8 {
				end += 4 * (int(c.rows[end]) + 2)
			} else {
				end += 4 * (int(binary.BigEndian.Uint16(c.rows[end:])) + 2)
			}
		}
		if l.Packed || l.Width*l.Depth > 32 {
			c.rows = c.rows[:min(end, len(c.rows))]
		}
		exact = append(exact, c)
	}
	return exact
}

func size(data []byte) uint32 { return uint32(len(data)) }

var layouts = []layout{
	{"CCBs, pointers from the next word", ccbArray(68, func(_ *pack, _, pointer int) int { return pointer + 4 })},
	{"CCBs, file offsets", ccbArray(68, func(*pack, int, int) int { return 0 })},
	{"short CCBs, offsets from each", ccbArray(60, func(_ *pack, ccb, _ int) int { return ccb })},
	{"CCBs, addresses in memory", ccbArray(68, func(*pack, int, int) int { return -0x71230 })},
	{"CCBs, offsets from the rows", ccbArray(68, func(p *pack, _, _ int) int { return p.rows[0] })},
	{"CCBs, no pointers", func(p *pack, cels []specimen) {
		for _, c := range cels {
			p.put(c.ccb(0, 0))
		}
		p.allPalettes(cels)
		p.allRows(trimmed(cels))
	}},
	{"CCB, palette, rows, with pointers", each(func(p *pack, i int, c specimen) {
		p.put(c.ccb(p.rows[i]-p.Len()-12, p.paletteFrom(i, p.Len()+16))[:60])
		p.putPalette(i, c.palette)
		p.putRows(i, c.rows)
	})},
	{"CCB, palette, rows", each(func(p *pack, i int, c specimen) { p.put(c.ccb(0, 0), c.fullPalette(), c.rows) })},
	{"CCB, rows, palette", each(func(p *pack, i int, c specimen) { p.put(c.ccb(0, 0), c.rows, c.palette) })},
	{"chunks of other names", each(func(p *pack, i int, c specimen) {
		p.put([]byte("head"), words(80, 0), c.ccb(0, 0))
		if c.palette != nil {
			p.put([]byte("cols"), words(12+size(c.palette), size(c.palette)/2), c.palette)
		}
		p.put([]byte("bits"), words(8+size(c.rows)), c.rows)
	})},
	{"CCBs, preambles with the rows", func(p *pack, cels []specimen) {
		for i, c := range cels {
			c.control.Flags &^= celpix.PreambleInCCB
			c.control.PRE0, c.control.PRE1 = 0, 0
			p.put(c.ccb(p.rows[i], p.palettes[i])[:52])
		}
		for i, c := range cels {
			p.putRows(i, append(c.preamble(), c.rows...))
		}
		p.allPalettes(cels)
	}},
	{"table of offsets", func(p *pack, cels []specimen) {
		for i, c := range cels {
			p.put(words(uint32(p.rows[i]), uint32(p.palettes[i]), c.control.Flags, c.control.PRE0, c.control.PRE1))
		}
		p.allPalettes(cels)
		p.allRows(cels)
	}},
	{"table of sizes, numbered palettes", func(p *pack, cels []specimen) {
		numbers := p.shuffledPool(cels)
		for i, c := range cels {
			p.put(words(c.control.PRE0, c.control.PRE1, size(c.rows), numbers[i], c.control.Flags))
		}
		p.allRows(cels)
	}},
	{"table at the end, no flags", func(p *pack, cels []specimen) {
		p.allRows(cels)
		numbers := p.shuffledPool(cels)
		for i, c := range cels {
			p.put([]byte("name\x00\x00\x00\x00"), words(c.control.PRE0, c.control.PRE1, uint32(p.rows[i]-8), numbers[i]<<16))
		}
	}},
	{"table, rows follow on", func(p *pack, cels []specimen) {
		for _, c := range cels {
			p.put(words(c.control.Flags, c.control.PRE0, c.control.PRE1))
		}
		p.allRows(trimmed(cels))
		p.allPalettes(cels)
	}},
	{"table of PRE0 and width", func(p *pack, cels []specimen) {
		for i, c := range cels {
			p.put(words(c.control.PRE0, uint32(c.control.Width), uint32(p.rows[i])))
		}
		for i, c := range cels {
			p.putRows(i, c.rows)
			p.put(c.palette)
		}
	}},
	{"table that holds the palettes", func(p *pack, cels []specimen) {
		for i, c := range cels {
			p.put(words(c.control.Flags, c.control.PRE0, c.control.PRE1, uint32(p.rows[i])))
			p.put(append(c.fullPalette(), make([]byte, 64)...)[:64])
		}
		p.allRows(cels)
	}},
	{"index of preambles with rows", func(p *pack, cels []specimen) {
		for i, c := range cels {
			p.put(words(c.control.Flags&^celpix.PreambleInCCB, uint32(p.rows[i]), uint32(p.palettes[i])))
		}
		p.shuffledPool(cels)
		for i, c := range cels {
			p.putRows(i, append(c.preamble(), c.rows...))
		}
	}},
	{"flags, palette, preamble, rows", each(func(p *pack, i int, c specimen) {
		p.put(words(c.control.Flags), c.palette, c.preamble(), c.rows)
	})},
	{"size, flags, preamble, palette, rows", each(func(p *pack, i int, c specimen) {
		p.put(words(size(c.rows), c.control.Flags, c.control.PRE0, c.control.PRE1), c.fullPalette(), c.rows)
	})},
	{"preamble, counted palette, rows", each(func(p *pack, i int, c specimen) {
		p.put(words(c.control.PRE0, c.control.PRE1, c.control.Flags, size(c.rows), size(c.palette)/2), c.palette, c.rows)
	})},
	{"name, preamble, rows, palette", each(func(p *pack, i int, c specimen) {
		p.put([]byte("sprite\x00\x00"), words(size(c.rows)), c.preamble(), c.rows, c.palette)
	})},
	{"counted palette, preamble, rows", each(func(p *pack, i int, c specimen) {
		p.put(words(size(c.palette)/2), c.palette, words(c.control.PRE0, c.control.PRE1), c.rows)
	})},
	{"preambles with rows, then a pool", func(p *pack, cels []specimen) {
		for _, c := range cels {
			p.put(c.preamble(), c.rows)
		}
		for _, c := range cels {
			p.put(c.fullPalette())
		}
	}},
	{"preambles with rows, a shuffled pool", func(p *pack, cels []specimen) {
		p.shuffledPool(cels)
		for _, c := range cels {
			p.put(words(c.control.Flags), c.preamble(), c.rows)
		}
	}},
	{"preambles with rows, on sectors", each(func(p *pack, i int, c specimen) {
		p.put(make([]byte, -p.Len()&2047), c.palette, c.preamble(), c.rows)
	})},
	{"size and palette, bare rows", each(func(p *pack, i int, c specimen) {
		p.put(words(uint32(c.control.Width<<16|c.control.Height), size(c.rows)), c.palette, c.rows)
	})},
	{"offsets of bare rows", func(p *pack, cels []specimen) {
		for i := range cels {
			p.put(words(uint32(p.rows[i]), uint32(p.palettes[i])))
		}
		p.allRows(cels)
		p.allPalettes(cels)
	}},
	{"bare rows", func(p *pack, cels []specimen) {
		p.allRows(cels)
		p.allPalettes(cels)
	}},
}
