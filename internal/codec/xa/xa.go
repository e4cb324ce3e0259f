// Package xa decodes the 4-bit ADPCM of CD-ROM XA, in blocks of a sector's payload.
package xa

import "math"

// BlockSize is that of 18 groups and 20 spare bytes.
const BlockSize = 2324

const (
	groupSize    = 128
	groupsABlock = 18
	unitsAGroup  = 8
	unitSamples  = 28
	groupSamples = unitsAGroup * unitSamples
)

// filters weigh the last two samples, in 64ths.
var filters = [16][2]int32{1: {60, 0}, 2: {115, -52}, 3: {98, -55}}

// Samples returns how many samples size bytes hold, in all channels together.
func Samples(size int64) int64 {
	return (size/BlockSize*groupsABlock + size%BlockSize/groupSize) * groupSamples
}

// A Decoder holds the state of a run of blocks.
type Decoder struct {
	channels int
	history  [2][2]int32 // of each channel, the last sample first
	group    [groupSize]byte
	at       int // in the block
}

// NewDecoder starts a run of one or two channels.
func NewDecoder(channels int) *Decoder { return &Decoder{channels: min(channels, 2)} }

// Decode appends the interleaved samples of each group that data completes.
func (d *Decoder) Decode(dst []int16, data []byte) []int16 {
	for len(data) > 0 {
		n := copy(d.group[d.at%groupSize:], data[:min(len(data), BlockSize-d.at)])
		data, d.at = data[n:], d.at+n
		if d.at%groupSize == 0 {
			dst = d.decodeGroup(dst)
		}
		d.at %= BlockSize
	}
	return dst
}

func (d *Decoder) decodeGroup(dst []int16) []int16 {
	var out [groupSamples]int16
	for unit := range unitsAGroup {
		filter, shift := filters[d.group[4+unit]>>4], d.group[4+unit]&15
		if shift > 12 { // a reserved value
			shift = 9
		}
		channel, first := unit%d.channels, unit/d.channels*unitSamples
		history := &d.history[channel]
		for n := range unitSamples {
			nibble := int8(d.group[16+4*n+unit/2]>>(unit%2*4)<<4) >> 4
			predicted := (filter[0]*history[0] + filter[1]*history[1] + 32) >> 6
			sample := min(max(int32(nibble)<<(12-shift)+predicted, math.MinInt16), math.MaxInt16)
			*history = [2]int32{sample, history[0]}
			out[(first+n)*d.channels+channel] = int16(sample)
		}
	}
	return append(dst, out[:]...)
}
