package flac

import (
	"errors"
	"math/bits"

	"github.com/trowel/trowel/internal/binio"
)

var errSubframe = errors.New("a channel of a FLAC frame is malformed")

// fixedWeights has the predictors of order 0 to 4, the oldest sample's weight first.
var fixedWeights = [][]int64{{}, {1}, {-1, 2}, {1, -3, 3}, {-1, 4, -6, 4}}

// readSubframe fills one channel of a frame, whose samples have so many bits.
func readSubframe(r *binio.Bits, samples []int64, width int) error {
	const constant, verbatim, fixed, linear = 0, 1, 8, 32
	kind, wasted := int(r.Read(7)), 0
	if r.Read(1) == 1 {
		wasted = readUnary(r) + 1
	}
	width -= wasted
	if width < 1 {
		return errSubframe
	}
	var err error
	switch {
	case kind == constant:
		value := readSigned(r, width)
		for i := range samples {
			samples[i] = value
		}
	case kind == verbatim:
		readPlain(r, samples, width)
	case kind >= fixed && kind < fixed+len(fixedWeights) && kind-fixed <= len(samples):
		readPlain(r, samples[:kind-fixed], width)
		err = readPredicted(r, samples, fixedWeights[kind-fixed], 0)
	case kind >= linear && kind < 2*linear && kind-linear < len(samples):
		err = readLinear(r, samples, kind-linear+1, width)
	default:
		err = errSubframe
	}
	for i := range samples {
		samples[i] <<= wasted
	}
	return err
}

func readLinear(r *binio.Bits, samples []int64, order, width int) error {
	readPlain(r, samples[:order], width)
	precision, shift := int(r.Read(4))+1, readSigned(r, 5)
	if precision == 16 || shift < 0 {
		return errSubframe
	}
	var weights [32]int64
	for i := order - 1; i >= 0; i-- {
		weights[i] = readSigned(r, precision)
	}
	return readPredicted(r, samples, weights[:order], shift)
}

// readPredicted goes on from as many samples as there are weights.
func readPredicted(r *binio.Bits, samples, weights []int64, shift int64) error {
	order := len(weights)
	if err := readResiduals(r, samples, order); err != nil {
		return err
	}
	for i := order; i < len(samples); i++ {
		var sum int64
		for j, past := range samples[i-order : i] {
			sum += weights[j] * past
		}
		samples[i] += sum >> shift
	}
	return nil
}

// readResiduals fills samples[start:] from equal partitions of the whole, each with a Rice code of its own.
func readResiduals(r *binio.Bits, samples []int64, start int) error {
	method, partitions := int(r.Read(2)), 1<<r.Read(4)
	size := len(samples) / partitions
	if method > 1 || size*partitions != len(samples) || size < start {
		return errSubframe
	}
	parameterBits := 4 + method
	for end := size; end <= len(samples); start, end = end, end+size {
		low := int(r.Read(parameterBits))
		if escape := 1<<parameterBits - 1; low == escape {
			readPlain(r, samples[start:end], int(r.Read(5)))
			continue
		}
		for i := start; i < end; i++ {
			folded := int64(readUnary(r))<<low | int64(r.Read(low))
			samples[i] = folded>>1 ^ -(folded & 1)
		}
	}
	return nil
}

func readPlain(r *binio.Bits, samples []int64, width int) {
	for i := range samples {
		samples[i] = readSigned(r, width)
	}
}

// readSigned takes from 0 to 33 bits.
func readSigned(r *binio.Bits, width int) int64 {
	low := width / 2
	value := int64(r.Read(width-low))<<low | int64(r.Read(low))
	return value << (64 - width) >> (64 - width)
}

// readUnary counts the zeros before the next one.
func readUnary(r *binio.Bits) (count int) {
	for !r.Overrun() {
		zeros := bits.LeadingZeros32(r.Peek(32))
		count += zeros
		if zeros < 32 {
			r.Goto(r.Pos() + zeros + 1)
			break
		}
		r.Goto(r.Pos() + zeros)
	}
	return count
}
