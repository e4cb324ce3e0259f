package cdsector

import "golang.org/x/sys/cpu"

// foldFactors move 16 bytes on by 64 bytes, and by 16.
var foldFactors = [4]uint64{factor(512 + 32), factor(512 - 32), factor(128 + 32), factor(128 - 32)}

// factor returns x to a power, modulo the polynomial, in the form that multiplying reflected numbers needs.
func factor(power int) uint64 {
	remainder := uint64(1 << 31)
	for range power {
		remainder = remainder>>1 ^ remainder&1*edcPolynomial
	}
	return remainder << 1
}

// fold gives 16 bytes that have the same EDC as data, whose length is a positive multiple of 64.
// It is in assembly because every sector of a disc is summed, and Go cannot ask for a carry-less multiplication.
//
//go:noescape
func fold(folded *[16]byte, data []byte, factors *[4]uint64)

func edc(data []byte) uint32 {
	whole := len(data) &^ 63
	if whole == 0 || !cpu.X86.HasPCLMULQDQ {
		return updateEDC(0, data)
	}
	var folded [16]byte
	fold(&folded, data[:whole], &foldFactors)
	return updateEDC(updateEDC(0, folded[:]), data[whole:])
}
