package chd

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// The types in the map. 0 to 3 are the header's codecs.
const (
	typeStored   = 4
	typeCopy     = 5
	typeShortRun = 7
	typeLongRun  = 8
	typeCopyLast = 9
	typeCopyNext = 10
	typeZeros    = 0xFF // ours, for the holes of an uncompressed file
)

type hunk struct {
	offset int64 // for a copy, the number of the hunk that it repeats
	length uint32
	crc    uint16
	kind   uint8
}

func readMap(file *binio.Reader, h header) ([]hunk, error) {
	file.Goto("map (a CHD ends with it, so this one may be cut short)", h.mapAt)
	if !h.compressed() {
		return readPlainMap(file, h)
	}
	var first int64
	var crc uint16
	var lengthBits, copyBits int
	var stream []byte
	file.Group("map", func() {
		length := int64(file.U32("length"))
		first, crc = int64(file.U48("first hunk offset")), file.U16("CRC")
		lengthBits, copyBits = int(file.U8("bits of a length")), int(file.U8("bits of a hunk number"))
		file.Check(lengthBits <= 24 && copyBits <= 32, "%d and %d bits are too many", lengthBits, copyBits)
		file.U8("bits of a parent unit")
		file.U8("reserved")
		stream = file.Bytes("bits", length)
	})
	if file.Err() != nil {
		return nil, file.Err()
	}
	bits := binio.NewBits(stream)
	hunks := make([]hunk, h.hunks)
	if !readTypes(&bits, hunks) || !readFields(&bits, hunks, first, h.hunkSize, lengthBits, copyBits) || bits.Overrun() {
		return nil, fault.DamagedAt("map", h.mapAt, "its codes make no sense")
	}
	if got := mapCRC(hunks); got != crc {
		return nil, fault.DamagedAt("map", h.mapAt, "its CRC is %04x, not the stated %04x", got, crc)
	}
	return hunks, nil
}

func readPlainMap(file *binio.Reader, h header) ([]hunk, error) {
	r := file.Section("map", 4*int64(h.hunks))
	hunks := make([]hunk, r.Remaining()/4)
	for i := range hunks {
		hunks[i] = hunk{kind: typeStored, offset: int64(r.U32("hunk")) * h.hunkSize, length: uint32(h.hunkSize)}
		if hunks[i].offset == 0 {
			hunks[i].kind = typeZeros
		}
	}
	return hunks, r.Err()
}

// readCode reads the lengths of the 16 types' codes. A length of 1 is an escape: another 1 follows, or a length to repeat.
func readCode(bits *binio.Bits) (table code, ok bool) {
	var lengths []uint32
	for len(lengths) < 16 {
		length, times := bits.Read(4), uint32(1)
		if length == 1 {
			length = bits.Read(4)
			if length != 1 {
				times = bits.Read(4) + 3
			}
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return newCode(lengths[:16], 8)
}

// readTypes gives each hunk its kind, and reports whether the code made sense.
func readTypes(bits *binio.Bits, hunks []hunk) bool {
	table, ok := readCode(bits)
	for i, last := 0, 0; ok && i < len(hunks); {
		times := 1
		switch symbol := table.read(bits); symbol {
		case typeShortRun:
			times = 3 + table.read(bits)
		case typeLongRun:
			times = 19 + 16*table.read(bits)
			times += table.read(bits)
		default:
			last = symbol
		}
		for end := min(i+times, len(hunks)); i < end; i++ {
			hunks[i].kind = uint8(last)
		}
	}
	return ok
}

// readFields gives each hunk its place and its CRC. The hunks lie end to end from an offset on.
func readFields(bits *binio.Bits, hunks []hunk, offset, hunkSize int64, lengthBits, copyBits int) bool {
	var lastCopied int64
	for i := range hunks {
		h := &hunks[i]
		switch h.kind {
		case 0, 1, 2, 3, typeStored:
			h.offset, h.length = offset, uint32(hunkSize)
			if h.kind != typeStored {
				h.length = bits.Read(lengthBits)
			}
			h.crc = uint16(bits.Read(16))
			offset += int64(h.length)
			continue
		case typeCopy:
			lastCopied = int64(bits.Read(copyBits))
		case typeCopyNext:
			lastCopied++
		case typeCopyLast:
		default: // from a parent, which the header has not declared
			return false
		}
		h.kind, h.offset = typeCopy, lastCopied
		if lastCopied >= int64(len(hunks)) {
			return false
		}
	}
	return true
}

func mapCRC(hunks []hunk) uint16 {
	crc := uint16(crcStart)
	var entry [12]byte
	for _, h := range hunks {
		binary.BigEndian.PutUint32(entry[:], uint32(h.kind)<<24|h.length)
		binary.BigEndian.PutUint64(entry[4:], uint64(h.offset)<<16|uint64(h.crc))
		crc = crc16(crc, entry[:])
	}
	return crc
}
