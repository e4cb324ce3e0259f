package deflate64

import (
	"bufio"
	"io"
	"math/bits"
	"slices"
	"sync"
)

// A bitReader reads from the low bit of each byte up. Its first error sticks.
type bitReader struct {
	in    *bufio.Reader
	held  uint64
	count int   // of the bits held
	ended error // why no more can be had
	err   error
}

func (b *bitReader) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// peek returns the next n bits, with zeros for those past the end.
func (b *bitReader) peek(n int) int {
	if b.count < n {
		b.refill()
	}
	return int(b.held & (1<<n - 1))
}

func (b *bitReader) refill() {
	for b.count <= 56 && b.ended == nil {
		var next byte
		if next, b.ended = b.in.ReadByte(); b.ended == nil {
			b.held |= uint64(next) << b.count
			b.count += 8
		}
	}
	if b.ended == io.EOF {
		b.ended = io.ErrUnexpectedEOF
	}
}

func (b *bitReader) read(n int) int {
	value := b.peek(n)
	if n > b.count {
		b.fail(b.ended)
		return 0
	}
	b.held >>= n
	b.count -= n
	return value
}

const (
	longestCode = 15
	quickBits   = 9
)

// A code is a canonical prefix code, in which the lengths alone give each symbol its bits.
type code struct {
	// quick is indexed by the next bits. Its length is 0 where those start a longer code, or none.
	quick   [1 << quickBits]struct{ symbol, length uint16 }
	counts  [longestCode + 1]int // of the codes of each length
	ordered []uint16             // the symbols, in the order of their codes
}

// build reports whether there are bits enough for codes of these lengths. A symbol of length 0 has no code.
func (c *code) build(lengths []uint8) bool {
	*c = code{ordered: make([]uint16, 0, len(lengths))}
	next := 0
	for length := 1; length <= longestCode; length++ {
		for symbol, own := range lengths {
			if int(own) == length {
				c.add(symbol, length, next)
				next++
			}
		}
		if next > 1<<length {
			return false
		}
		next *= 2
	}
	return true
}

func (c *code) add(symbol, length, pattern int) {
	c.counts[length]++
	c.ordered = append(c.ordered, uint16(symbol))
	if length > quickBits {
		return
	}
	stored := int(bits.Reverse16(uint16(pattern)) >> (16 - length)) // a code is stored from its top bit down
	for at := stored; at < len(c.quick); at += 1 << length {
		c.quick[at].symbol, c.quick[at].length = uint16(symbol), uint16(length)
	}
}

// next reads one symbol.
func (c *code) next(in *bitReader) int {
	if entry := c.quick[in.peek(quickBits)]; entry.length > 0 {
		in.read(int(entry.length))
		return int(entry.symbol)
	}
	place, shorter := 0, 0 // among the patterns that no shorter code starts, and how many codes are shorter
	for _, count := range c.counts[1:] {
		place = 2*place + in.read(1)
		if place < count {
			return int(c.ordered[shorter+place])
		}
		place -= count
		shorter += count
	}
	in.fail(errCode)
	return 0
}

type codePair struct{ symbols, distances code }

var fixedCodes = sync.OnceValue(func() *codePair {
	run := func(length uint8, count int) []uint8 { return slices.Repeat([]uint8{length}, count) }
	fixed := new(codePair)
	fixed.symbols.build(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)))
	fixed.distances.build(run(5, mostDistances))
	return fixed
})

// lengthOrder is the order in which a block's header gives the lengths of the code in which it gives all other lengths.
var lengthOrder = [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readCodes reads the header of a block that brings its own codes.
func (r *reader) readCodes() {
	symbols := endOfBlock + 1 + r.read(5)
	distances := 1 + r.read(5)
	var ofLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:4+r.read(4)] {
		ofLengths[symbol] = uint8(r.read(3))
	}
	var lengthCode code
	if !lengthCode.build(ofLengths[:]) {
		r.fail(errBlock)
	}
	lengths := r.readLengths(&lengthCode, symbols+distances)
	if len(lengths) != symbols+distances || !r.symbols.build(lengths[:symbols]) || !r.distances.build(lengths[symbols:]) {
		r.fail(errBlock)
	}
}

func (r *reader) readLengths(lengthCode *code, count int) []uint8 {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	lengths := make([]uint8, 0, mostSymbols+mostDistances)
	for len(lengths) < count && r.err == nil {
		length, times := uint8(0), 1
		switch symbol := lengthCode.next(&r.bitReader); symbol {
		case repeatLast:
			if len(lengths) == 0 {
				return nil
			}
			length, times = lengths[len(lengths)-1], 3+r.read(2)
		case fewZeros:
			times = 3 + r.read(3)
		case manyZeros:
			times = 11 + r.read(7)
		default:
			length = uint8(symbol)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return lengths
}
