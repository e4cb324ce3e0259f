package cdsector

import (
	"encoding/binary"
	"hash/crc32"
)

// edcPolynomial is reflected. The EDC starts from 0 and is not inverted.
const edcPolynomial = 0xD8018001

// edcTables[n] gives the EDC of a byte that n zeros follow. Package crc32 has only the first for a polynomial of our own.
var edcTables = func() (tables [8]crc32.Table) {
	tables[0] = *crc32.MakeTable(edcPolynomial)
	for n := 1; n < len(tables); n++ {
		for b, sum := range tables[n-1] {
			tables[n][b] = sum>>8 ^ tables[0][byte(sum)]
		}
	}
	return tables
}()

// updateEDC adds data to a sum, eight bytes at a time. Without the assembly, it does all the work.
func updateEDC(sum uint32, data []byte) uint32 {
	t := &edcTables
	for ; len(data) >= 8; data = data[8:] {
		sum ^= binary.LittleEndian.Uint32(data)
		sum = t[7][byte(sum)] ^ t[6][byte(sum>>8)] ^ t[5][byte(sum>>16)] ^ t[4][sum>>24] ^
			t[3][data[4]] ^ t[2][data[5]] ^ t[1][data[6]] ^ t[0][data[7]]
	}
	for _, b := range data {
		sum = sum>>8 ^ t[0][byte(sum)^b]
	}
	return sum
}
