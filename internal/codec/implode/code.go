// Package implode reads and writes ZIP method 6, PKZIP 1's "implode". It is not the DCL format of the same name.
package implode

import (
	"math/bits"

	"github.com/trowel/trowel/internal/fault"
)

// Flags are the two bits of a ZIP header that choose the dialect.
type Flags uint8

// The flags.
const (
	LargeWindow   Flags = 2 // 8 KiB in place of 4
	CodedLiterals Flags = 4
)

// MaxExpansion bounds the decoded size as a multiple of the stream's.
const MaxExpansion = 152

const (
	longestCode = 16
	symbols     = 64 // of the length and distance codes
	longLength  = 63 // the length symbol that 8 plain bits follow
	quickBits   = 10
)

func (f Flags) lowBits() uint {
	if f&LargeWindow != 0 {
		return 7
	}
	return 6
}

func (f Flags) shortestMatch() int {
	if f&CodedLiterals != 0 {
		return 3
	}
	return 2
}

// A word is a symbol's code as the stream holds it: inverted, with its first bit lowest.
type word struct {
	bits   uint16
	length uint8
}

// readCode parses one of the tables that open a stream, and returns the bytes after it.
func readCode(stream []byte, name string, count int) (code []word, rest []byte, err error) {
	if len(stream) == 0 || len(stream) < int(stream[0])+2 {
		return nil, nil, fault.Damaged("the imploded data ends inside its table of %s", name)
	}
	runs := stream[1 : int(stream[0])+2]
	code = make([]word, 0, count)
	var perLength [longestCode + 1]int
	for _, run := range runs {
		length := run&15 + 1
		for range run>>4 + 1 {
			code = append(code, word{length: length})
			perLength[length]++
		}
	}
	if len(code) != count {
		return nil, nil, fault.Damaged("the imploded data's table of %s has %d symbols, not %d", name, len(code), count)
	}
	var next [longestCode + 1]int
	for length := 1; length <= longestCode; length++ {
		next[length] = (next[length-1] + perLength[length-1]) << 1
	}
	if next[longestCode]+perLength[longestCode] != 1<<longestCode {
		return nil, nil, fault.Damaged("the imploded data's table of %s is no complete prefix code", name)
	}
	for i, w := range code {
		code[i].bits = bits.Reverse16(^uint16(next[w.length])) >> (longestCode - w.length)
		next[w.length]++
	}
	return code, stream[1+len(runs):], nil
}
