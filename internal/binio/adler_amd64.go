package binio

import "golang.org/x/sys/cpu"

const vectorSize = 32

// lanes are sums over vectors of bytes, each still in several parts.
type lanes struct {
	bytes    [4]uint64
	earlier  [4]uint64 // of the bytes before each vector
	weighted [8]uint32 // of each byte times its distance from the end of its vector
}

var weights = func() (w [vectorSize]byte) {
	for i := range w {
		w[i] = byte(vectorSize - i)
	}
	return w
}()

//go:noescape
func sumVectors(into *lanes, data []byte, weights *[vectorSize]byte)

// addVectors adds what it can of at most adlerStretch bytes.
func (a *Adler) addVectors(data []byte) (rest []byte) {
	size := len(data) &^ (vectorSize - 1)
	if size == 0 || !cpu.X86.HasAVX2 {
		return data
	}
	var sums lanes
	sumVectors(&sums, data[:size], &weights)
	a.sumOfSums += uint64(size) * a.sum
	for i := range sums.bytes {
		a.sum += sums.bytes[i]
		a.sumOfSums += vectorSize*sums.earlier[i] + uint64(sums.weighted[2*i]) + uint64(sums.weighted[2*i+1])
	}
	return data[size:]
}
