package mp2

import (
	"math"
	"sync"
)

// The bits of fraction in a band's sample, a cosine and the window.
const (
	sampleBits = 26
	cosineBits = 24
	windowBits = 16
)

// A filter joins 32 bands into 32 samples at a time.
type filter struct {
	memory [16][64]int64
	newest int
}

type filterTables struct {
	cosines [32][16]int64
	window  [32][16]int64 // by output sample and age
}

var sharedTables = sync.OnceValue(func() *filterTables {
	t := new(filterTables)
	for k := range t.cosines {
		for i := range t.cosines[k] {
			t.cosines[k][i] = int64(math.Round(math.Cos(float64(k*(2*i+1))*math.Pi/64) * (1 << cosineBits)))
		}
	}
	for i := range 512 {
		weight := int64(halfWindow[min(i, 512-i)])
		if i > 256 && i%64 != 0 {
			weight = -weight
		}
		t.window[i%32][i/32] = weight
	}
	return t
})

func (f *filter) run(dst []int16, stride int, bands [32]int64) {
	t := sharedTables()
	// A cosine transform, folded in half again and again: the differences give the odd terms.
	var terms [33]int64
	for half, step := 16, 1; half > 0; half, step = half/2, step*2 {
		var differences [16]int64
		for i := range half {
			mirrored := bands[2*half-1-i]
			bands[i], differences[i] = bands[i]+mirrored, bands[i]-mirrored
		}
		for k := step; k < 32; k += 2 * step {
			var sum int64
			for i, cosine := range t.cosines[k][:half] {
				sum += cosine * differences[i]
			}
			terms[k] = sum >> cosineBits
		}
	}
	terms[0] = bands[0]

	f.newest = (f.newest - 1) & 15
	v := &f.memory[f.newest]
	for i := range 16 {
		v[i], v[16+i], v[32+i], v[48+i] = terms[16+i], -terms[32-i], -terms[16-i], -terms[i]
	}
	const shift = sampleBits + windowBits - 15
	for j := range t.window {
		sum, weights := int64(1)<<(shift-1), &t.window[j]
		for age := 0; age < 15; age += 2 {
			sum += weights[age]*f.memory[(f.newest+age)&15][j] + weights[age+1]*f.memory[(f.newest+age+1)&15][32+j]
		}
		dst[j*stride] = int16(min(max(sum>>shift, math.MinInt16), math.MaxInt16))
	}
}

// halfWindow is the standard's synthesis window up to its middle, times 65536.
var halfWindow = [257]int32{
	0, -1, -1, -1, -1, -1, -1, -2, -2, -2, -2, -3, -3, -4, -4, -5,
	-5, -6, -7, -7, -8, -9, -10, -11, -13, -14, -16, -17, -19, -21, -24, -26,
	-29, -31, -35, -38, -41, -45, -49, -53, -58, -63, -68, -73, -79, -85, -91, -97,
	-104, -111, -117, -125, -132, -139, -147, -154, -161, -169, -176, -183, -190, -196, -202, -208,
	213, 218, 222, 225, 227, 228, 228, 227, 224, 221, 215, 208, 200, 189, 177, 163,
	146, 127, 106, 83, 57, 29, -2, -36, -72, -111, -153, -197, -244, -294, -347, -401,
	-459, -519, -581, -645, -711, -779, -848, -919, -991, -1064, -1137, -1210, -1283, -1356, -1428, -1498,
	-1567, -1634, -1698, -1759, -1817, -1870, -1919, -1962, -2001, -2032, -2057, -2075, -2085, -2087, -2080, -2063,
	2037, 2000, 1952, 1893, 1822, 1739, 1644, 1535, 1414, 1280, 1131, 970, 794, 605, 402, 185,
	-45, -288, -545, -814, -1095, -1388, -1692, -2006, -2330, -2663, -3004, -3351, -3705, -4063, -4425, -4788,
	-5153, -5517, -5879, -6237, -6589, -6935, -7271, -7597, -7910, -8209, -8491, -8755, -8998, -9219, -9416, -9585,
	-9727, -9838, -9916, -9959, -9966, -9935, -9863, -9750, -9592, -9389, -9139, -8840, -8492, -8092, -7640, -7134,
	6574, 5959, 5288, 4561, 3776, 2935, 2037, 1082, 70, -998, -2122, -3300, -4533, -5818, -7154, -8540,
	-9975, -11455, -12980, -14548, -16155, -17799, -19478, -21189, -22929, -24694, -26482, -28289, -30112, -31947, -33791, -35640,
	-37489, -39336, -41176, -43006, -44821, -46617, -48390, -50137, -51853, -53534, -55178, -56778, -58333, -59838, -61289, -62684,
	-64019, -65290, -66494, -67629, -68692, -69679, -70590, -71420, -72169, -72835, -73415, -73908, -74313, -74630, -74856, -74992,
	75038,
}
