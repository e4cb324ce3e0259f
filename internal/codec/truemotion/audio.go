package truemotion

import "math"

// MaxStepIndex is the last index of the steps.
const MaxStepIndex = len(steps) - 1

// Half of these are one above those of IMA ADPCM.
var steps = [...]int32{
	7, 8, 9, 10, 11, 12, 13, 15, 16, 18, 19, 21, 23, 26, 28, 31, 34, 38, 41, 46, 50, 55, 61, 67, 74, 81, 89, 98, 108, 118,
	130, 143, 158, 173, 191, 210, 231, 254, 279, 307, 338, 372, 409, 450, 495, 544, 598, 658, 724, 797, 876, 964,
	1060, 1166, 1283, 1411, 1552, 1708, 1878, 2066, 2273, 2500, 2750, 3025, 3327, 3660, 4026, 4429, 4872, 5359,
	5895, 6484, 7133, 7846, 8631, 9494, 10443, 11487, 12636, 13900, 15290, 16818, 18500, 20350, 22385, 24624,
	27086, 29795, 32767,
}

var moves = [8]int{-1, -1, -1, -1, 2, 4, 6, 8}

// Sound is the state of the left and right channel, which carries over from frame to frame.
type Sound [2]int32

// Decode appends a stereo sample for each byte. Each frame brings its own step indices, at most MaxStepIndex.
func (s *Sound) Decode(dst []int16, indices [2]int, data []byte) []int16 {
	for _, both := range data {
		for channel, nibble := range [2]byte{both >> 4, both & 15} {
			change := (2*int32(nibble&7) + 1) * steps[indices[channel]] >> 3
			if nibble&8 != 0 {
				change = -change
			}
			s[channel] = min(max(s[channel]+change, math.MinInt16), math.MaxInt16)
			indices[channel] = min(max(indices[channel]+moves[nibble&7], 0), MaxStepIndex)
			dst = append(dst, int16(s[channel]))
		}
	}
	return dst
}
