package opera

import (
	"fmt"
	"hash/crc32"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

func labelBytes(root *entry, all []*entry, total int64) []byte {
	id := crc32.NewIEEE() // stands in for a random id, so that equal input gives equal discs
	for _, e := range all {
		fmt.Fprintln(id, e.name, e.member.Size)
	}
	w := binio.NewWriter(binio.BigEndian)
	w.String(magic)
	w.U8(readOnly, 0)
	w.Padded("", nameSize)
	w.Padded("CD-ROM", nameSize)
	w.U32(id.Sum32(), blockSize, uint32(total))
	w.U32(root.id, uint32(root.blocks()), blockSize)
	w.U32(0, uint32(root.address)) // it has no spare copies
	w.Align(labelSize)
	return w.Data()
}

func (e *entry) directory() []byte {
	records := make([]record, len(e.children))
	for i, child := range e.children {
		records[i] = newRecord(child.name, child.id, child.member)
		records[i].extent = extent{blockSize, child.blocks(), []int64{child.address}}
		if child.member.Folder {
			records[i].size = child.blocks() * blockSize
		} else if child.address == 0 {
			records[i].flags, records[i].kind = flagReadOnly|flagSystem, labelKind
		}
	}
	return directoryBlocks(records, blockSize)
}

// newRecord returns a record that has no place yet.
func newRecord(stored string, id uint32, member format.Member) record {
	rec := record{flags: flagReadOnly, id: id, burst: 1, name: stored, size: member.Size}
	rec.kind = strings.TrimPrefix(path.Ext(stored), ".") + "    " // which is cut to four bytes when it is written
	if member.Folder {
		rec.flags, rec.kind = flagReadOnly|flagDirectory|flagSystem, "*dir"
	}
	return rec
}

func (rec record) length() int { return recordSize + addressSize*len(rec.copies) }

// directoryBlocks fills blocks of a size with records, in order. It gives at least one.
func directoryBlocks(records []record, size int) []byte {
	w := binio.NewWriter(binio.BigEndian)
	for block := 0; block == 0 || len(records) > 0; block++ {
		count, used := 0, blockHeaderSize
		for count < len(records) && (count == 0 || used+records[count].length() <= size) {
			count, used = count+1, used+records[count].length()
		}
		next, last := int32(block+1), uint32(lastInBlock)
		if count == len(records) {
			next, last = noBlock, lastInBlock|lastInDirectory
		}
		w.U32(uint32(next), uint32(block-1), 0, uint32(used), blockHeaderSize)
		for i, rec := range records[:count] {
			rec.flags &^= lastInBlock | lastInDirectory
			if i == count-1 {
				rec.flags |= last
			}
			rec.write(w)
		}
		w.Align(size)
		records = records[count:]
	}
	return w.Data()
}

func (rec record) write(w *binio.Writer) {
	w.U32(rec.flags, rec.id)
	w.Padded(rec.kind, 4)
	w.U32(uint32(rec.blockSize), uint32(rec.size), uint32(rec.blocks), rec.burst, rec.gap)
	w.Padded(rec.name, nameSize)
	w.U32(uint32(len(rec.copies) - 1))
	w.U32(rec.addresses()...)
}

func (e extent) addresses() []uint32 {
	addresses := make([]uint32, len(e.copies))
	for i, address := range e.copies {
		addresses[i] = uint32(address)
	}
	return addresses
}

// encodeName is the reverse of decodeName.
func encodeName(name string) (stored string, err error) {
	stored = name
	if utf8.ValidString(name) {
		// macOS stores kana apart from their marks.
		stored, err = japanese.ShiftJIS.NewEncoder().String(norm.NFC.String(name))
	}
	if err != nil || strings.Contains(stored, "\x00") {
		return "", fault.DoesNotFit("the name has a character that a disc cannot store, as its names are in Shift-JIS")
	}
	if len(stored) >= nameSize {
		return "", fault.DoesNotFit("a name on a disc is at most %d bytes of Shift-JIS", nameSize-1)
	}
	return stored, nil
}
