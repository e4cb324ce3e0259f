package lzma

// A rangeDecoder reads zeros past the end of its input, which then shows in at.
type rangeDecoder struct {
	in         []byte
	at         int
	span, code uint32
}

const narrow = 1 << 24

func newRangeDecoder(in []byte) rangeDecoder {
	d := rangeDecoder{in: in, span: 0xFFFFFFFF}
	for range 5 {
		d.code = d.code<<8 | d.next()
	}
	return d
}

func (d *rangeDecoder) next() (b uint32) {
	if uint(d.at) < uint(len(d.in)) {
		b = uint32(d.in[d.at])
	}
	d.at++
	return b
}

// split takes one bit, as a mask of ones or zeros. It has no branch, since the bits of dense data cannot be predicted.
func split(span, code, p uint32) (newSpan, newCode, ones uint32) {
	bound := span >> 11 * p
	ones = uint32((int64(bound) - 1 - int64(code)) >> 63)
	return bound + (span-2*bound)&ones, code - bound&ones, ones
}

// adapt moves a chance a 32nd of the way to the bit that came.
func adapt(p, ones uint32) chance { return chance(p - uint32(int32(p-2017&^ones)>>5)) }

// bit is for the choices between kinds of symbol, which can be predicted.
func (d *rangeDecoder) bit(c *chance) (bit uint32) {
	if d.span < narrow {
		d.span, d.code = d.span<<8, d.code<<8|d.next()
	}
	bound := d.span >> 11 * uint32(*c)
	if d.code < bound {
		d.span, *c = bound, *c+(2048-*c)>>5
		return 0
	}
	d.span, d.code, *c = d.span-bound, d.code-bound, *c-*c>>5
	return 1
}

// tree reads a number below len(chances), which is a power of 2, from its top bit down.
func (d *rangeDecoder) tree(chances []chance) uint32 {
	span, code, node := d.span, d.code, uint32(1)
	for ones := uint32(0); int(node) < len(chances); node += node - ones {
		if span < narrow {
			span, code = span<<8, code<<8|d.next()
		}
		p := uint32(chances[node])
		span, code, ones = split(span, code, p)
		chances[node] = adapt(p, ones)
	}
	d.span, d.code = span, code
	return node - uint32(len(chances))
}

// literal is tree for a byte. It loads the chances of both next bits before it knows which it needs.
func (d *rangeDecoder) literal(chances *[0x300]chance) byte {
	span, code, node, p := d.span, d.code, uint32(1), uint32(chances[1])
	for ones := uint32(0); node < 0x100; node += node - ones {
		if span < narrow {
			span, code = span<<8, code<<8|d.next()
		}
		ifZero, ifOne := uint32(chances[2*node]), uint32(chances[2*node+1])
		span, code, ones = split(span, code, p)
		chances[node], p = adapt(p, ones), ifZero^(ifZero^ifOne)&ones
	}
	d.span, d.code = span, code
	return byte(node)
}

// literalBeside reads the byte after a match. While its bits agree with the byte that would have matched, they have chances of their own.
func (d *rangeDecoder) literalBeside(chances *[0x300]chance, expected byte) byte {
	span, code, node, want, agrees := d.span, d.code, uint32(1), uint32(expected), uint32(0x100)
	for ones := uint32(0); node < 0x100; node += node - ones {
		want <<= 1
		if span < narrow {
			span, code = span<<8, code<<8|d.next()
		}
		c := &chances[agrees+want&agrees+node]
		span, code, ones = split(span, code, uint32(*c))
		*c, agrees = adapt(uint32(*c), ones), agrees&^(want^ones)
	}
	d.span, d.code = span, code
	return byte(node)
}

// reversed reads a number from its low bit up.
func (d *rangeDecoder) reversed(chances []chance, bits uint32) (value uint32) {
	for i, node := uint32(0), uint32(1); i < bits; i++ {
		bit := d.bit(&chances[node])
		node, value = 2*node+bit, value|bit<<i
	}
	return value
}

// even reads bits whose two values are as likely.
func (d *rangeDecoder) even(bits uint32) (value uint32) {
	for range bits {
		if d.span < narrow {
			d.span, d.code = d.span<<8, d.code<<8|d.next()
		}
		d.span >>= 1
		ones := uint32((int64(d.span) - 1 - int64(d.code)) >> 63)
		d.code, value = d.code-d.span&ones, 2*value-ones
	}
	return value
}
