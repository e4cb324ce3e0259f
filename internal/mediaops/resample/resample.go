// Package resample changes the rate of a sound with a Kaiser-windowed sinc filter.
// The good libraries for this are in C, and Trowel builds without cgo.
package resample

import "math"

const (
	zeroCrossings = 48   // on each side of the filter's centre
	phases        = 512  // table entries from one crossing to the next
	beta          = 9    // about 90 dB in the stop band
	passed        = 0.94 // the share of the lower rate's band that is kept
)

// Length returns how many frames a sound has at another rate.
func Length(frames int64, from, to int) int64 {
	return (frames*int64(to) + int64(from)/2) / int64(from)
}

// Convert returns interleaved samples at another rate. What the lower rate cannot carry is filtered out, not folded back.
func Convert(samples []int16, channels, from, to int) []int16 {
	if from == to {
		return samples
	}
	frames := len(samples) / channels
	out := make([]int16, Length(int64(frames), from, to)*int64(channels))
	cutoff := passed * min(1, float64(to)/float64(from))
	reach, table := zeroCrossings/cutoff, filter()
	sums := make([]float64, channels)
	for n := range len(out) / channels {
		centre := float64(int64(n)*int64(from)) / float64(to)
		clear(sums)
		for i := max(int(math.Ceil(centre-reach)), 0); i <= min(int(centre+reach), frames-1); i++ {
			at := math.Abs(float64(i)-centre) * cutoff * phases
			entry := int(at)
			weight := table[entry] + (table[entry+1]-table[entry])*(at-float64(entry))
			for c, sample := range samples[i*channels:][:channels] {
				sums[c] += weight * float64(sample)
			}
		}
		for c, sum := range sums {
			out[n*channels+c] = int16(min(max(math.Round(sum*cutoff), math.MinInt16), math.MaxInt16))
		}
	}
	return out
}

// filter returns the right half of the windowed sinc, and two zeros.
func filter() []float64 {
	table := make([]float64, zeroCrossings*phases+2)
	table[0] = 1
	peak := bessel(beta)
	for i := 1; i < zeroCrossings*phases; i++ {
		x := float64(i) / phases
		table[i] = math.Sin(math.Pi*x) / (math.Pi * x) * bessel(beta*math.Sqrt(1-x*x/(zeroCrossings*zeroCrossings))) / peak
	}
	return table
}

// bessel is the modified Bessel function of order 0.
func bessel(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-12*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}
