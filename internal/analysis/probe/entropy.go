package probe

import (
	"fmt"
	"math"
)

func entropyOf(data []byte) (bits float64) {
	var counts [256]int
	for _, b := range data {
		counts[b]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(data))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

// noiseEntropy is about what random bytes score, which is the less the fewer they are.
func noiseEntropy(size int) float64 {
	return min(8-255/(1.3*float64(size)+40), math.Log2(float64(size))-0.2)
}

// correlation returns how much each value resembles the one lag before it, from -1 to 1.
func correlation[T uint8 | int16](values []T, lag int) float64 {
	var mean, product, square float64
	for _, v := range values {
		mean += float64(v) / float64(len(values))
	}
	for i, v := range values {
		square += (float64(v) - mean) * (float64(v) - mean)
		if i >= lag {
			product += (float64(v) - mean) * (float64(values[i-lag]) - mean)
		}
	}
	if square < 1e-3 {
		return 0
	}
	return product / square
}

// looksPacked needs both tests: loud sound has high entropy too, but its bytes resemble their neighbours.
func looksPacked(data []byte) bool {
	if len(data) < 64 || entropyOf(data) <= noiseEntropy(len(data))-0.3 {
		return false
	}
	slack := 0.14 + 2/math.Sqrt(float64(len(data)))
	return math.Abs(correlation(data, 1)) < slack && math.Abs(correlation(data, 2)) < slack
}

func (p *prober) entropy() {
	const most, sample = 64, 64 << 10
	size := p.src.Size()
	steps := min(max(size/1024, 1), most)
	if size > most*sample {
		p.Sampled = append(p.Sampled, fmt.Sprintf("entropy: %d KB of each step", sample>>10))
	}
	var packed int64
	var total float64
	for step := range steps {
		from, to := size*step/steps, size*(step+1)/steps
		data := p.read(from, min(to-from, sample))
		p.Entropy = append(p.Entropy, entropyOf(data))
		total += p.Entropy[step]
		if looksPacked(data) {
			packed++
		}
	}
	switch mean := total / float64(steps); {
	case 10*packed >= 9*steps:
		p.packed, p.Verdict = true, "compressed, encrypted or random"
	case 10*packed >= steps:
		p.Verdict = fmt.Sprintf("about %d%% looks compressed or encrypted", 100*packed/steps)
	case mean == 0:
		p.Verdict = "constant"
	default:
		p.Verdict = "not compressed, unless by run lengths"
	}
}
