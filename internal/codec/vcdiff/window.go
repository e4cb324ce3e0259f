package vcdiff

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// The bits of a window's first byte.
const (
	usesSource  = 0x01
	hasChecksum = 0x04
)

// Entries of the default code table. Each is followed by a size, unless one is added to it.
const (
	codeRun  = 0
	codeAdd  = 1 // plus a size of up to longestShortAdd
	codeCopy = 19

	longestShortAdd = 17
	codesForAMode   = 16
	firstNearMode   = 2
)

// writeWindow uses up target, which may be nil if all steps are copies.
func writeWindow(out io.Writer, target []byte, steps []step, checksum uint32) error {
	first, end := int64(math.MaxInt64), int64(0)
	for _, s := range steps {
		if s.kind == copySource {
			first, end = min(first, s.from), max(end, s.from+int64(s.size))
		}
	}
	w := window{data: target[:0]} // the data never overtakes the place that it is taken from
	var size int64
	for _, s := range steps {
		if s.kind == copySource {
			w.putCopy(s.from-first, s.size)
		} else {
			w.putBytes(s.kind, target[size:][:s.size])
		}
		size += int64(s.size)
	}
	head := []byte{hasChecksum}
	if end > 0 {
		head = appendNumbers([]byte{usesSource | hasChecksum}, end-first, first)
	}
	const noCompression = 0
	sizes := append(appendNumbers(nil, size), noCompression)
	sizes = appendNumbers(sizes, int64(len(w.data)), int64(len(w.codes)), int64(len(w.addresses)))
	sizes = binary.BigEndian.AppendUint32(sizes, checksum)
	head = appendNumbers(head, int64(len(sizes)+len(w.data)+len(w.codes)+len(w.addresses)))
	for _, section := range [][]byte{head, sizes, w.data, w.codes, w.addresses} {
		if _, err := out.Write(section); err != nil {
			return err
		}
	}
	return nil
}

// A window is the three sections of one, as they are filled.
type window struct {
	data, codes, addresses []byte
	near                   [4]int64 // the last addresses, which a decoder keeps too
	copies                 int
}

func (w *window) putCopy(address int64, size int32) {
	mode := w.putAddress(address)
	w.codes = appendNumbers(append(w.codes, byte(codeCopy+codesForAMode*mode)), int64(size))
}

func (w *window) putBytes(kind stepKind, made []byte) {
	switch size := int64(len(made)); {
	case kind == run:
		w.data = append(w.data, made[0])
		w.codes = appendNumbers(append(w.codes, codeRun), size)
	case size <= longestShortAdd:
		w.data = append(w.data, made...)
		w.codes = append(w.codes, codeAdd+byte(size))
	default:
		w.data = append(w.data, made...)
		w.codes = appendNumbers(append(w.codes, codeAdd), size)
	}
}

// putAddress writes an address as it is, or as a step from a recent one.
func (w *window) putAddress(address int64) (mode int) {
	value := address
	for i, near := range w.near {
		if address >= near && address-near < value {
			mode, value = firstNearMode+i, address-near
		}
	}
	w.near[w.copies%len(w.near)] = address
	w.copies++
	w.addresses = appendNumbers(w.addresses, value)
	return mode
}

// appendNumbers writes seven bits a byte, the highest first.
func appendNumbers(to []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		start := len(to)
		to = append(to, byte(n&0x7F))
		for n > 0x7F {
			n >>= 7
			to = append(to, byte(n)|0x80)
		}
		slices.Reverse(to[start:])
	}
	return to
}
