package mp2

import (
	"math/bits"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A Decoder holds the filters' memory, which carries over from frame to frame.
type Decoder struct {
	filters []filter // by channel
}

// NewDecoder gives 1 or 2 channels, whatever each frame holds.
func NewDecoder(channels int) *Decoder { return &Decoder{make([]filter, channels)} }

// A coding says how one band of one channel is stored in a frame.
type coding struct {
	levels int64
	// steps holds half the distance between levels in each third of the frame, with stepBits of fraction.
	steps [3]int64
}

const stepBits = 44

// cubeRoots holds 2^(1 - n/3), with stepBits of fraction.
var cubeRoots = [3]int64{35184372088832, 27925854633326, 22164765511027}

// Decode appends the FrameLength interleaved samples of a frame. With an error, they are silence.
func (d *Decoder) Decode(dst []int16, frame []byte) ([]int16, error) {
	start, channels := len(dst), len(d.filters)
	dst = append(dst, make([]int16, FrameLength*channels)...)
	b := binio.NewBits(frame)
	h := Header(b.Read(32))
	if !h.Valid() {
		clear(d.filters)
		return dst, fault.Damaged("an MPEG sound frame has no header")
	}
	if h.hasChecksum() {
		b.Read(16)
	}
	// From this band on, both channels share their samples.
	shared := h.bands()
	if h.mode() == jointStereo {
		shared = min(shared, 4*int(h>>4&3+1))
	}
	codings := readCodings(&b, h, shared)
	for granule := range FrameLength / 96 {
		var samples [2][3][32]int64
		for n := range h.bands() {
			var codes [3]int64
			for c := range h.Channels() {
				coding := &codings[n][c]
				if coding.levels == 0 {
					continue
				}
				if c == 0 || n < shared {
					codes = readCodes(&b, coding.levels)
				}
				for i, code := range codes {
					samples[c][i][n] = (2*code - coding.levels + 1) * coding.steps[granule/4] >> (stepBits - sampleBits)
				}
			}
		}
		for c := range d.filters {
			for i := range 3 {
				d.filters[c].run(dst[start+32*(3*granule+i)*channels+c:], channels, samples[min(c, h.Channels()-1)][i])
			}
		}
	}
	if b.Overrun() {
		clear(dst[start:])
		clear(d.filters)
		return dst, fault.Damaged("an MPEG sound frame ends before its last sample")
	}
	return dst, nil
}

// newScales says, for each of the four patterns, which thirds of a frame store a scale factor.
var newScales = [4][3]bool{{true, true, true}, {true, false, true}, {true, false, false}, {true, true, false}}

func readCodings(b *binio.Bits, h Header, shared int) (codings [32][2]coding) {
	var inUse [64]*coding
	used := inUse[:0]
	for n := range h.bands() {
		var levels int64
		for c := range h.Channels() {
			if choices := bandAt(n, h.bands()); c == 0 || n < shared {
				levels = choices[b.Read(bits.Len(uint(len(choices)-1)))]
			}
			codings[n][c].levels = levels
			if levels > 0 {
				used = append(used, &codings[n][c])
			}
		}
	}
	var patterns [64]uint32
	for i := range used {
		patterns[i] = b.Read(2)
	}
	for i, coding := range used {
		var step int64
		for third, isNew := range newScales[patterns[i]] {
			if isNew {
				scale := b.Read(6)
				step = cubeRoots[scale%3] >> (scale / 3) / coding.levels
			}
			coding.steps[third] = step
		}
	}
	return codings
}

// readCodes reads three samples. Those of few levels are the digits of one number.
func readCodes(b *binio.Bits, levels int64) [3]int64 {
	if levels == 3 || levels == 5 || levels == 9 {
		n := uint32(levels)
		digits := b.Read(bits.Len32(n * n * n))
		return [3]int64{int64(digits % n), int64(digits / n % n), int64(digits / (n * n))}
	}
	size := bits.Len64(uint64(levels))
	return [3]int64{int64(b.Read(size)), int64(b.Read(size)), int64(b.Read(size))}
}
