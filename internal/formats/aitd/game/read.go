package game

import "github.com/trowel/trowel/internal/binio"

// ReadTriple reads three signed 16-bit numbers.
func ReadTriple(r *binio.Reader, name string) (t Triple) {
	r.Group(name, func() { t = Triple{int(r.S16("x")), int(r.S16("y")), int(r.S16("z"))} })
	return t
}

// Word returns the 16-bit number at an offset, or -1 past the end. It lets a probe refuse without a reader.
func Word(data []byte, at int) int {
	if at+2 > len(data) {
		return -1
	}
	return int(data[at]) | int(data[at+1])<<8
}
