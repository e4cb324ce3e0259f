package hpi

import (
	"crypto/subtle"
	"encoding/binary"
	"io"
	"math/bits"
)

// These loops take as long as the unpacking itself unless they go eight bytes at a time.

// counting holds each byte's own position.
var counting = func() (table [256]byte) {
	for i := range table {
		table[i] = byte(i)
	}
	return table
}()

// cipher enciphers or deciphers bytes that lie at an offset of the file.
func cipher(data []byte, at int64, key byte) {
	if key == 0 {
		return
	}
	plain := min(max(headerSize-at, 0), int64(len(data)))
	var pad [256]byte
	for i := range min(len(pad), len(data)) {
		pad[i] = bits.RotateLeft8(key, 2) ^ byte(at+plain+int64(i))
	}
	for data = data[plain:]; len(data) > 0; {
		data = data[subtle.XORBytes(data, data, pad[:]):]
	}
}

type deciphered struct {
	file io.ReaderAt
	key  byte
}

func (d deciphered) ReadAt(p []byte, at int64) (int, error) {
	n, err := d.file.ReadAt(p, at)
	cipher(p[:n], at, d.key)
	return n, err
}

// unscramble subtracts each byte's position from it, and then takes the exclusive or with that.
func unscramble(payload []byte) {
	const tops = 0x8080808080808080
	for ; len(payload) >= len(counting); payload = payload[len(counting):] {
		round := (*[len(counting)]byte)(payload)
		for i := 0; i <= len(round)-8; i += 8 {
			x, position := binary.LittleEndian.Uint64(round[i:i+8]), binary.LittleEndian.Uint64(counting[i:i+8])
			difference := ((x | tops) - position&^tops) ^ (x^^position)&tops
			binary.LittleEndian.PutUint64(round[i:i+8], difference^position)
		}
	}
	for i, b := range payload {
		payload[i] = (b - byte(i)) ^ byte(i)
	}
}

func checksum(payload []byte) (sum uint32) {
	const alternate = 0x00FF00FF00FF00FF
	pairs := func(x uint64) uint64 { return x&alternate + x>>8&alternate }
	for ; len(payload) >= 32; payload = payload[32:] {
		a, b := binary.LittleEndian.Uint64(payload), binary.LittleEndian.Uint64(payload[8:])
		c, d := binary.LittleEndian.Uint64(payload[16:]), binary.LittleEndian.Uint64(payload[24:])
		sum += uint32((pairs(a) + pairs(b) + pairs(c) + pairs(d)) * 0x0001000100010001 >> 48)
	}
	for _, b := range payload {
		sum += uint32(b)
	}
	return sum
}
