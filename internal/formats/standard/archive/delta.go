package archive

import (
	"errors"
	"io"
)

// openDelta stands in for the library's own filter, which never returns from a stream that ends early, nor at a distance of 256.
func openDelta(properties []byte, _ uint64, inputs []io.ReadCloser) (io.ReadCloser, error) {
	if len(inputs) != 1 || len(properties) != 1 {
		return nil, errors.New("the delta filter has one input and one distance")
	}
	return &deltaReader{ReadCloser: inputs[0], distance: properties[0] + 1}, nil
}

// A deltaReader adds to each byte the one that came out a distance before it.
type deltaReader struct {
	io.ReadCloser
	recent       [256]byte
	at, distance uint8 // both wrap with the ring
}

func (d *deltaReader) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	for i := range p[:n] {
		p[i] += d.recent[d.at-d.distance]
		d.recent[d.at] = p[i]
		d.at++
	}
	return n, err
}
