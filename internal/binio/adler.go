package binio

// An Adler is an Adler-32 checksum in the making. hash/adler32 would be a quarter of the work of a patch, and an eighth of a PNG's.
type Adler struct{ sum, sumOfSums uint64 }

const (
	adlerModulus = 65521
	// adlerStretch is as many bytes as the sums can take before they must be reduced.
	adlerStretch = 256 << 10
)

// NewAdler returns the checksum of no bytes.
func NewAdler() Adler { return Adler{sum: 1} }

// Value returns the checksum of what was added.
func (a Adler) Value() uint32 { return uint32(a.sumOfSums<<16 | a.sum) }

// Add takes the next bytes.
func (a *Adler) Add(data []byte) {
	for len(data) > 0 {
		size := min(len(data), adlerStretch)
		rest := a.addVectors(data[:size])
		sum, sumOfSums := a.sum, a.sumOfSums
		for _, b := range rest {
			sum += uint64(b)
			sumOfSums += sum
		}
		*a, data = Adler{sum % adlerModulus, sumOfSums % adlerModulus}, data[size:]
	}
}
