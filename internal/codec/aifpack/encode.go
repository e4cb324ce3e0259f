package aifpack

import "encoding/binary"

// Tables predict a byte from the one before it, in three ways.
type Tables [3 * 256]byte

// TablesOf returns those of a stream. With them, an edit changes only the part of the stream that holds it.
func TablesOf(stream []byte) Tables {
	in := input{data: stream, at: 4}
	return in.tables()
}

// Encode packs whole words. A stream is unpacked in place, and lead is how far ahead of the output it must start for that.
func Encode(data []byte, tables Tables) (stream []byte, lead int) {
	stream = binary.BigEndian.AppendUint32(nil, uint32(len(data)/4))
	var zerosAt int
	for i, entry := range tables {
		if i%8 == 0 {
			zerosAt = len(stream)
			stream = append(stream, 0)
		}
		if entry == 0 {
			stream[zerosAt] |= 1 << (i % 8)
		} else {
			stream = append(stream, entry)
		}
	}
	var last byte
	var codesAt int
	for i, b := range data {
		if i%4 == 0 {
			codesAt = len(stream)
			stream = append(stream, 0)
		}
		code := tables.code(last, b)
		stream[codesAt] |= code << (i % 4 * 2)
		if code == 0 {
			stream = append(stream, b)
		}
		last = b
		if i%4 == 3 {
			lead = max(lead, i+1-len(stream))
		}
	}
	return stream, lead
}

// code returns the number of the table that predicts a byte, or 0.
func (t *Tables) code(last, next byte) byte {
	for table := range 3 {
		if t[table<<8|int(last)] == next {
			return byte(table + 1)
		}
	}
	return 0
}
