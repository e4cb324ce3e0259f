package testkit

import (
	"math/rand/v2"
	"slices"
)

// Bytes lays out test data, big-endian: a string or []byte as it is, an int as 32 bits, a uint16 as 16 and a byte as 8.
// It shares no code with the writers that the product uses.
func Bytes(pieces ...any) (data []byte) {
	for _, piece := range pieces {
		switch v := piece.(type) {
		case string:
			data = append(data, v...)
		case []byte:
			data = append(data, v...)
		case byte:
			data = append(data, v)
		case uint16:
			data = append(data, byte(v>>8), byte(v))
		default:
			n := piece.(int)
			data = append(data, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
		}
	}
	return data
}

// Little is Bytes, little-endian.
func Little(pieces ...any) (data []byte) {
	for _, piece := range pieces {
		part := Bytes(piece)
		switch piece.(type) {
		case int, uint16:
			slices.Reverse(part)
		}
		data = append(data, part...)
	}
	return data
}

// Noise returns bytes without any pattern, which are the same for the same seed.
func Noise(seed byte, size int) []byte {
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}
