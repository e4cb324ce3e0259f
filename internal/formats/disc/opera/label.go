package opera

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
)

const (
	magic     = "\x01ZZZZZ"
	labelSize = 132
	nameSize  = 32
	maxCopies = 8

	maxBlockSize = 1 << 20

	// The structures that a volume may have.
	readOnly     = 1
	linkedMemory = 2

	labelFlagsAt = 7
	flagM2       = 1
)

// spareLabels are the blocks of the first spare label on M1 and on M2.
var spareLabels = []int64{225, 18}

type label struct {
	structure, flags uint8
	name             string
	id, rootID       uint32
	blockSize        int64
	blocks           uint32
	root             extent
}

func (l label) isM2() bool { return l.flags&flagM2 != 0 }

// An extent is where the copies of a file or directory lie.
type extent struct {
	blockSize, blocks int64
	copies            []int64 // in the volume's blocks
}

func readLabel(file *binio.Reader, at int64) (l label, err error) {
	r := file.At("label", at, labelSize)
	r.Magic("magic", magic)
	l.structure = r.U8("structure")
	r.Check(l.structure == readOnly || l.structure == linkedMemory, "%d is neither read-only (1) nor linked memory (2)", l.structure)
	l.flags = r.U8("flags")
	r.Padded("comment", nameSize)
	l.name = r.Padded("name", nameSize)
	l.id = r.U32("volume id")
	l.blockSize = int64(r.U32("block size"))
	r.Check(bits.OnesCount64(uint64(l.blockSize)) == 1 && l.blockSize <= maxBlockSize, "%d is not a likely power of two", l.blockSize)
	l.blocks = r.U32("block count") // dumps run past it and SDK volumes stop short of it, so it bounds nothing
	l.rootID = r.U32("root id")
	l.root.blocks = int64(r.U32("root blocks"))
	l.root.blockSize = int64(r.U32("root block size"))
	lastCopy := r.U32("root copies less one")
	r.Check(lastCopy < maxCopies, "%d is more than 7", lastCopy)
	for i := range uint32(maxCopies) {
		if address := r.U32("root address"); i <= lastCopy {
			l.root.copies = append(l.root.copies, int64(address))
		}
	}
	return l, r.Err()
}

// isSpareAt tells a spare label from the label of another disc's image that an archive happens to hold there.
func (l label) isSpareAt(src *format.Source, block int64) bool {
	if l.structure != readOnly || l.blockSize != cdsector.DataSize || int64(l.blocks) <= block {
		return false
	}
	w := walker{Volume: &Volume{src: src, label: l}, seen: make(map[int64]bool)}
	records, _ := w.bestCopy(l.root)
	return len(records) > 0
}

// decodeName shows a name as Shift-JIS where it is that. Other bytes stay, for the tree to escape.
func decodeName(raw string) string {
	decoded, err := japanese.ShiftJIS.NewDecoder().Bytes([]byte(raw)) // String takes 256 bytes for the shortest name
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return raw
	}
	return string(decoded)
}
