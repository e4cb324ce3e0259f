package mpeg1

import (
	"strconv"
	"strings"
	"sync"
)

var zigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

var usualIntraWeights = [64]uint8{
	8, 16, 19, 22, 26, 27, 29, 34, 16, 16, 22, 24, 27, 29, 34, 37, 19, 22, 26, 27, 29, 34, 34, 38, 22, 22, 26, 27, 29, 34, 37, 40,
	22, 26, 27, 29, 32, 35, 40, 48, 26, 27, 29, 32, 35, 40, 48, 58, 26, 27, 29, 34, 38, 46, 56, 69, 27, 29, 35, 38, 46, 56, 69, 83,
}

// The standard's codes of variable length, as HEX/BITS. A code's value is its place in the list.
const (
	// Steps of 1 to 33 macroblocks, then the escape and stuffing.
	stepCodes = `1/1 3/3 2/3 3/4 2/4 3/5 2/5 7/7 6/7 b/8 a/8 9/8 8/8 7/8 6/8 17/10 16/10 15/10 14/10 13/10 12/10
		23/11 22/11 21/11 20/11 1f/11 1e/11 1d/11 1c/11 1b/11 1a/11 19/11 18/11 8/11 f/11`
	stepEscape   = 33
	stepStuffing = 34

	patternCodes = `1/9 b/5 9/5 d/6 d/4 17/7 13/7 1f/8 c/4 16/7 12/7 1e/8 13/5 1b/8 17/8 13/8
		b/4 15/7 11/7 1d/8 11/5 19/8 15/8 11/8 f/6 f/8 d/8 3/9 f/5 b/8 7/8 7/9
		a/4 14/7 10/7 1c/8 e/6 e/8 c/8 2/9 10/5 18/8 14/8 10/8 e/5 a/8 6/8 6/9
		12/5 1a/8 16/8 12/8 d/5 9/8 5/8 5/9 c/5 8/8 4/8 4/9 7/3 a/5 8/5 c/6`
	motionCodes   = `1/1 1/2 1/3 1/4 3/6 5/7 4/7 3/7 b/9 a/9 9/9 11/10 10/10 f/10 e/10 d/10 c/10`
	lumaDCCodes   = `4/3 0/2 1/2 5/3 6/3 e/4 1e/5 3e/6 7e/7`
	chromaDCCodes = `0/2 1/2 2/2 6/3 e/4 1e/5 3e/6 7e/7 fe/8`

	// Commas part the runs of zeros, from 0 to 31. Each lists its levels from 1.
	coefficientCodes = `3/2 4/4 5/5 6/7 26/8 21/8 a/10 1d/12 18/12 13/12 10/12 1a/13 19/13 18/13 17/13
		1f/14 1e/14 1d/14 1c/14 1b/14 1a/14 19/14 18/14 17/14 16/14 15/14 14/14 13/14 12/14 11/14 10/14
		18/15 17/15 16/15 15/15 14/15 13/15 12/15 11/15 10/15,
		3/3 6/6 25/8 c/10 1b/12 16/13 15/13 1f/15 1e/15 1d/15 1c/15 1b/15 1a/15 19/15 13/16 12/16 11/16 10/16,
		5/4 4/7 b/10 14/12 14/13, 7/5 24/8 1c/12 13/13, 6/5 f/10 12/12, 7/6 9/10 12/13, 5/6 1e/12 14/16,
		4/6 15/12, 7/7 11/12, 5/7 11/13, 27/8 10/13, 23/8 1a/16, 22/8 19/16, 20/8 18/16, e/10 17/16, d/10 16/16, 8/10 15/16,
		1f/12, 1a/12, 19/12, 17/12, 16/12, 1f/13, 1e/13, 1d/13, 1c/13, 1b/13, 1f/16, 1e/16, 1d/16, 1c/16, 1b/16`
)

// What a macroblock holds.
const (
	isIntra = 1 << iota
	hasPattern
	hasBackward
	hasForward
	hasScale

	hasBoth = hasForward | hasBackward
)

var macroblockKinds = [...]struct {
	codes string
	kinds []uint8
}{
	I: {"1/1 1/2", []uint8{isIntra, hasScale | isIntra}},
	P: {"1/1 1/2 1/3 3/5 2/5 1/5 1/6", []uint8{hasForward | hasPattern, hasPattern, hasForward, isIntra,
		hasScale | hasForward | hasPattern, hasScale | hasPattern, hasScale | isIntra}},
	B: {"2/2 3/2 2/3 3/3 2/4 3/4 3/5 2/5 3/6 2/6 1/6", []uint8{hasBoth, hasBoth | hasPattern, hasBackward, hasBackward | hasPattern,
		hasForward, hasForward | hasPattern, isIntra, hasScale | hasBoth | hasPattern,
		hasScale | hasForward | hasPattern, hasScale | hasBackward | hasPattern, hasScale | isIntra}},
}

const lookupBits = 11

// A lookup is indexed by the next bits. A length of 0 marks bits that are no code.
type lookup [1 << lookupBits]struct{ value, length uint8 }

// A coefficient of level 0 is the end of a block, an escape or no code, which its length tells apart.
type coefficient struct{ run, level, length, _ uint8 }

const (
	endLength    = 2
	escapeLength = 6
)

type tables struct {
	step, pattern, motion lookup
	dc                    [2]lookup
	kind                  [B + 1]lookup
	// Codes of over 10 bits start with six zeros, and long is indexed by the ten bits after those.
	short, long [1024]coefficient
}

var sharedTables = sync.OnceValue(func() *tables {
	t := new(tables)
	t.step.fill(stepCodes, nil)
	t.pattern.fill(patternCodes, nil)
	t.motion.fill(motionCodes, nil)
	t.dc[0].fill(lumaDCCodes, nil)
	t.dc[1].fill(chromaDCCodes, nil)
	for n, list := range macroblockKinds {
		t.kind[n].fill(list.codes, list.kinds)
	}
	for run, codes := range strings.Split(coefficientCodes, ",") {
		eachIndex(codes, 16, func(index, place int, length uint8) {
			c := coefficient{run: uint8(run), level: uint8(place + 1), length: length}
			if index < len(t.long) {
				t.long[index] = c
			} else {
				t.short[index>>6] = c
			}
		})
	}
	eachIndex("2/2 1/6", 10, func(index, _ int, length uint8) { t.short[index].length = length })
	return t
})

func (l *lookup) fill(codes string, values []uint8) {
	eachIndex(codes, lookupBits, func(index, place int, length uint8) {
		l[index].value, l[index].length = uint8(place), length
		if values != nil {
			l[index].value = values[place]
		}
	})
}

// eachIndex visits every number of width bits that starts with one of the codes.
func eachIndex(codes string, width int, visit func(index, place int, length uint8)) {
	for place, text := range strings.Fields(codes) {
		digits, bits, _ := strings.Cut(text, "/")
		code, _ := strconv.ParseInt(digits, 16, 0)
		length, _ := strconv.Atoi(bits)
		for rest := range 1 << (width - length) {
			visit(int(code)<<(width-length)|rest, place, uint8(length))
		}
	}
}
