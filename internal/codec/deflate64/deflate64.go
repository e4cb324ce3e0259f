// Package deflate64 unpacks Deflate64, in which Windows Explorer zips large files. It is Deflate (RFC 1951)
// with a window of 64 KB, two more codes for distances, and matches of up to 65,538 bytes.
//
// It is our own because the libraries for Deflate have their window and their codes built in.
package deflate64

import (
	"bufio"
	"errors"
	"io"
)

const (
	windowSize = 64 << 10

	endOfBlock    = 256 // the symbols below it are bytes, and those above it lengths
	lastLength    = 285
	mostSymbols   = 288
	mostDistances = 32
)

// The kinds of block.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

var (
	errBlock    = errors.New("a Deflate64 block has a header that makes no sense")
	errCode     = errors.New("the Deflate64 data has a code that stands for nothing")
	errDistance = errors.New("the Deflate64 data refers to bytes before its start")
)

type reader struct {
	bitReader
	out   []byte // the window, and then what has not been read yet
	given int    // how much of out has been read

	inBlock, isLastBlock bool
	symbols, distances   code
}

// NewReader returns the unpacked bytes of a stream. After damage it gives those that came before, and then the error.
func NewReader(packed io.Reader) io.Reader {
	return &reader{bitReader: bitReader{in: bufio.NewReader(packed)}}
}

func (r *reader) Read(p []byte) (int, error) {
	for r.given == len(r.out) {
		if r.err != nil {
			return 0, r.err
		}
		r.unpackMore()
	}
	n := copy(p, r.out[r.given:])
	r.given += n
	return n, nil
}

// unpackMore is called when all of out has been read.
func (r *reader) unpackMore() {
	if len(r.out) > 2*windowSize {
		r.given = copy(r.out, r.out[len(r.out)-windowSize:])
		r.out = r.out[:r.given]
	}
	switch {
	case r.inBlock:
		r.readSymbols()
	case r.isLastBlock:
		r.fail(io.EOF)
	default:
		r.startBlock()
	}
}

func (r *reader) startBlock() {
	r.isLastBlock = r.read(1) == 1
	switch r.read(2) {
	case storedBlock:
		r.readStored()
	case fixedBlock:
		fixed := fixedCodes()
		r.symbols, r.distances = fixed.symbols, fixed.distances
		r.inBlock = true
	case dynamicBlock:
		r.readCodes()
		r.inBlock = true
	default:
		r.fail(errBlock)
	}
}

func (r *reader) readStored() {
	r.read(r.count % 8)
	size, complement := r.read(16), r.read(16)
	if size != complement^0xFFFF {
		r.fail(errBlock)
	}
	for range size {
		b := r.read(8)
		if r.err != nil {
			return
		}
		r.out = append(r.out, byte(b))
	}
}

// readSymbols goes on to the end of the block, or until there is a window's worth to give.
func (r *reader) readSymbols() {
	for len(r.out)-r.given < windowSize {
		switch symbol := r.symbols.next(&r.bitReader); {
		case r.err != nil:
			return
		case symbol < endOfBlock:
			r.out = append(r.out, byte(symbol))
		case symbol == endOfBlock:
			r.inBlock = false
			return
		default:
			r.copyMatch(r.readLength(symbol), r.readDistance())
		}
	}
}

func (r *reader) readLength(symbol int) int {
	const shortest = 3
	switch {
	case symbol > lastLength:
		r.fail(errCode)
		return 0
	case symbol == lastLength: // in Deflate it stands for 258
		return shortest + r.read(16)
	}
	return shortest + r.readScaled(symbol-endOfBlock-1, 4)
}

func (r *reader) readDistance() int { return 1 + r.readScaled(r.distances.next(&r.bitReader), 2) }

// readScaled reads the number that a symbol starts. The first two groups of symbols stand for themselves,
// and those of each later group take one more extra bit.
func (r *reader) readScaled(symbol, groupSize int) int {
	if symbol < groupSize {
		return symbol
	}
	extraBits := symbol/groupSize - 1
	return (groupSize+symbol%groupSize)<<extraBits + r.read(extraBits)
}

func (r *reader) copyMatch(length, distance int) {
	if distance > len(r.out) {
		r.fail(errDistance)
	}
	if r.err != nil {
		return
	}
	from, end := len(r.out)-distance, len(r.out)+length
	for len(r.out) < end { // a match may overlap its own bytes
		r.out = append(r.out, r.out[from:min(len(r.out), from+end-len(r.out))]...)
	}
}
