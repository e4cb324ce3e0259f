// Package g711 implements µ-law and A-law, which store a sample as a sign, an exponent and a mantissa in one byte.
// That is two small formulas, which are not worth a dependency.
package g711

import "sort"

// A Law holds the sample of each byte.
type Law struct {
	samples [256]int16
	flip    byte // the bits that are stored inverted
}

// The laws.
var (
	Mu = newLaw(0x7F, func(exponent, mantissa int) int { return (mantissa<<3+0x84)<<exponent - 0x84 })
	A  = newLaw(0x55, func(exponent, mantissa int) int {
		if exponent == 0 {
			return mantissa<<4 + 8
		}
		return (mantissa<<4 + 0x108) << (exponent - 1)
	})
)

const positive = 0x80

func newLaw(flip byte, size func(exponent, mantissa int) int) *Law {
	law := &Law{flip: flip}
	for code := range byte(positive) {
		sample := int16(size(int(code>>4), int(code&15)))
		law.samples[code^flip], law.samples[code^flip|positive] = -sample, sample
	}
	return law
}

// Decode appends a sample for each byte.
func (l *Law) Decode(dst []int16, data []byte) []int16 {
	for _, b := range data {
		dst = append(dst, l.samples[b])
	}
	return dst
}

// Append appends the byte that comes nearest to a sample.
func (l *Law) Append(dst []byte, sample int16) []byte {
	wanted := max(int(sample), -int(sample))
	size := func(code int) int { return int(l.samples[byte(code)^l.flip|positive]) }
	stored := byte(sort.Search(positive-1, func(code int) bool { return size(code)+size(code+1) >= 2*wanted })) ^ l.flip
	if sample >= 0 {
		stored |= positive
	}
	return append(dst, stored)
}
