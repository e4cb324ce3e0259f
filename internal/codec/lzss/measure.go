package lzss

import "io"

// An Extent is what a walk through the tokens of a stream finds.
type Extent struct {
	Packed   int64 // bytes read, with the end mark
	Unpacked int64
	Matches  int64
	// Ended says that the walk came to an end mark, and Cut that the data ran out. Otherwise a match reached back too far.
	Ended, Cut bool
}

// Measure walks a stream without unpacking it, so it takes no memory.
func Measure(dialect Dialect, data io.ByteReader) (e Extent) {
	var held, control uint32
	var count int
	read := func(n int) uint32 {
		for ; count < n; count += 8 {
			b, err := data.ReadByte()
			if err != nil {
				e.Cut = true
				return 0
			}
			held = held<<8 | uint32(b)
			e.Packed++
		}
		count -= n
		return held >> count & (1<<n - 1)
	}
	for token := 0; ; token++ {
		if dialect == ThreeDO {
			control = read(1) << 7
		} else if token%8 == 0 {
			control = read(8)
		} else {
			control <<= 1
		}
		length := int64(1)
		if control&0x80 != 0 {
			read(8)
		} else if position := int64(read(12)); position == 0 {
			e.Ended = !e.Cut
			return e
		} else if position > e.Unpacked {
			return e
		} else {
			length = int64(read(4)) + shortestMatch
			e.Matches++
		}
		if e.Cut {
			return e
		}
		e.Unpacked += length
	}
}
