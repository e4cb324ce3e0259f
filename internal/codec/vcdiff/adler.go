package vcdiff

// An adler is an Adler-32 checksum in the making. hash/adler32 would be a quarter of the work of a patch.
type adler struct{ sum, sumOfSums uint64 }

const (
	adlerModulus = 65521
	// adlerStretch is as many bytes as the sums can take before they must be reduced.
	adlerStretch = 256 << 10
)

func newAdler() adler { return adler{sum: 1} }

func (a adler) value() uint32 { return uint32(a.sumOfSums<<16 | a.sum) }

func (a *adler) add(data []byte) {
	for len(data) > 0 {
		size := min(len(data), adlerStretch)
		rest := a.addVectors(data[:size])
		sum, sumOfSums := a.sum, a.sumOfSums
		for _, b := range rest {
			sum += uint64(b)
			sumOfSums += sum
		}
		*a, data = adler{sum % adlerModulus, sumOfSums % adlerModulus}, data[size:]
	}
}
