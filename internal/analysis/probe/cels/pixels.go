package cels

// Unpacked pixels have no structure to parse. All that can be asked of them is to look like a picture.

// unlikeness returns how much two runs of pixels differ, from 0 to 1.
func (s *search) unlikeness(c *cel, a, b, size int) float64 {
	s.work -= 2 * size
	var sum int
	if c.depth() == 16 {
		const unrelated = 24
		for i := 0; i < size; i += 2 {
			sum += min(distance(s.half(a+i), s.half(b+i)), unrelated)
		}
		return float64(sum) / float64(unrelated*size/2)
	}
	for i := range size {
		difference := s.data[a+i] ^ s.data[b+i]
		sum += min(int(difference>>4), 1) + min(int(difference&15), 1)
	}
	return float64(sum) / float64(2*size)
}

// coherent reports whether an unpacked cel's pixels resemble those above them more than distant ones.
func (s *search) coherent(c *cel) bool {
	const samples = 32
	rows := rowsOf(c.pre0)
	if rows < 4 {
		return false
	}
	stride := (c.end - c.rows) / rows
	half := stride / 8 * 4
	var near, far float64
	for y := 1; y < rows; y += rows/samples + 1 {
		here, distant := c.rows+y*stride, c.rows+(y+rows/2)%rows*stride
		near += s.unlikeness(c, here, here-stride, stride)
		far += (s.unlikeness(c, here, distant+half, half) + s.unlikeness(c, here+half, distant, half)) / 2
	}
	return near < 0.8*far
}

// neatness returns, from 0 to 1, how well an unpacked cel's first and last rows go with their neighbours.
// A cel that is read from the wrong place takes in other bytes at one of its ends.
func (s *search) neatness(c *cel) float64 {
	rows := rowsOf(c.pre0)
	if rows < 2 {
		return 0.5
	}
	stride := (c.end - c.rows) / rows
	size := min(stride, 64)
	first := s.unlikeness(c, c.rows, c.rows+stride, size) + s.unlikeness(c, c.rows, c.rows+stride, 4)
	last := s.unlikeness(c, c.end-size, c.end-size-stride, size) + s.unlikeness(c, c.end-4, c.end-4-stride, 4)
	return 1 - (first+last)/4
}
