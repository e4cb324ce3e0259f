// Package id3 measures the tags that players put around MP3 and FLAC sound.
package id3

import "bytes"

// Size returns the length of a tag at the start of data, or 0. It may exceed the data.
func Size(data []byte) int {
	switch {
	case bytes.HasPrefix(data, []byte("TAG")):
		return 128
	case bytes.HasPrefix(data, []byte("ID3")) && len(data) >= 10:
		const hasFooter = 0x10
		// After a header of 10 bytes, by a size that has 7 bits in each byte.
		size := 10 + int(data[6])<<21 + int(data[7])<<14 + int(data[8])<<7 + int(data[9])
		if data[5]&hasFooter != 0 {
			size += 10
		}
		return size
	}
	return 0
}
