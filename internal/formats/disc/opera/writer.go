package opera

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"path"
	"strings"

	"golang.org/x/text/encoding/japanese"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/names"
)

const (
	blockSize       = cdsector.DataSize
	recordsInABlock = (blockSize - blockHeaderSize) / (recordSize + 4)
	labelName       = "Disc label"
)

// An entry is a file or directory of the volume being written.
type entry struct {
	name     string // as stored
	member   format.Member
	children []*entry
	byName   map[string]*entry
	id       uint32
	address  int64
}

func (e *entry) blocks() int64 {
	if e.member.Folder {
		return max(binio.RoundUp(int64(len(e.children)), recordsInABlock)/recordsInABlock, 1)
	}
	return binio.RoundUp(e.member.Size, blockSize) / blockSize
}

// Write makes a plain volume of 2048-byte blocks, with one copy of everything.
// It suits tools and data, and has nothing that a console needs to boot.
func Write(out io.Writer, members []format.Member) error {
	root, err := arrange(members)
	if err != nil {
		return err
	}
	order, used := allot(root)
	total := binio.RoundUp(used, 16) // as the SDK insists
	w := bufio.NewWriterSize(out, 1<<20)
	w.Write(labelBlocks(root, order, total))
	for _, e := range order {
		if e.member.Folder {
			w.Write(directoryBlocks(e))
		} else if err := copyFile(w, e); err != nil {
			return fmt.Errorf("%s: %w", names.Printable(strings.Join(e.member.Path, "/")), err)
		}
	}
	w.Write(make([]byte, (total-used)*blockSize))
	return w.Flush()
}

// arrange builds the directory tree. The volume's own label replaces any among the members.
func arrange(members []format.Member) (*entry, error) {
	root := &entry{member: format.Member{Folder: true}}
	root.adopt(labelName, format.Member{Size: labelSize})
	for _, member := range members {
		if len(member.Path) == 1 && member.Path[0] == labelName {
			continue
		}
		if err := root.insert(member); err != nil {
			return nil, fmt.Errorf("%s: %w", names.Printable(strings.Join(member.Path, "/")), err)
		}
	}
	return root, nil
}

func (e *entry) insert(member format.Member) error {
	if member.Size > math.MaxUint32 {
		return fault.Unsupported("a file on a disc holds at most 4 GiB")
	}
	for i, name := range member.Path {
		stored, err := japanese.ShiftJIS.NewEncoder().String(name)
		if err != nil || len(stored) >= nameSize {
			return fault.Unsupported("a name on a disc is at most %d bytes of Shift-JIS", nameSize-1)
		}
		next := format.Member{Folder: true}
		if i == len(member.Path)-1 {
			next = member
		}
		child := e.byName[names.Fold(name)]
		if child == nil {
			child = e.adopt(stored, next)
		} else if !child.member.Folder || !next.Folder {
			return fault.Unsupported("the name is taken, as the console ignores letter case")
		}
		e = child
	}
	return nil
}

func (e *entry) adopt(stored string, member format.Member) *entry {
	if e.byName == nil {
		e.byName = make(map[string]*entry)
	}
	child := &entry{name: stored, member: member}
	e.byName[names.Fold(decodeName(stored))] = child
	e.children = append(e.children, child)
	return child
}

// allot gives out ids and addresses, directories first, and returns the entries in the order of their blocks.
func allot(root *entry) (order []*entry, blocks int64) {
	order = []*entry{root}
	var files []*entry
	for i := 0; i < len(order); i++ {
		for _, child := range order[i].children {
			if child.member.Folder {
				order = append(order, child)
			} else {
				files = append(files, child)
			}
		}
	}
	label := root.children[0] // it stays at address 0
	label.id = 1
	order = append(order, files[1:]...)
	blocks = 2 // after the label and the block for ROM tags
	for i, e := range order {
		e.id, e.address = uint32(i+2), blocks
		blocks += e.blocks()
	}
	return order, blocks
}

func labelBlocks(root *entry, all []*entry, total int64) []byte {
	id := crc32.NewIEEE() // stands in for a random id, so that equal input gives equal discs
	for _, e := range all {
		fmt.Fprintln(id, e.name, e.member.Size)
	}
	w := binio.NewWriter(binio.BigEndian)
	w.String(magic)
	w.U8(readOnly, 0)
	w.Padded("", nameSize)
	w.Padded("CD-ROM", nameSize)
	w.U32(id.Sum32(), blockSize, uint32(total), root.id, uint32(root.blocks()), blockSize, 0, uint32(root.address))
	w.Align(2 * blockSize)
	return w.Data()
}

func directoryBlocks(dir *entry) []byte {
	w := binio.NewWriter(binio.BigEndian)
	count := int(dir.blocks())
	for block := range count {
		children := dir.children[block*recordsInABlock : min((block+1)*recordsInABlock, len(dir.children))]
		next, last := int32(block+1), uint32(lastInBlock)
		if block == count-1 {
			next, last = -1, lastInBlock|lastInDirectory
		}
		w.U32(uint32(next), uint32(block-1), 0, uint32(blockHeaderSize+len(children)*(recordSize+4)), blockHeaderSize)
		for i, child := range children {
			if i == len(children)-1 {
				writeRecord(w, child, last)
			} else {
				writeRecord(w, child, 0)
			}
		}
		w.Align(blockSize)
	}
	return w.Data()
}

func writeRecord(w *binio.Writer, e *entry, flags uint32) {
	kind, size := strings.TrimPrefix(path.Ext(e.name), ".")+"    ", e.member.Size
	switch {
	case e.member.Folder:
		flags, kind, size = flags|flagDirectory|flagSystem, "*dir", e.blocks()*blockSize
	case e.address == 0:
		flags, kind = flags|flagSystem, "*lbl"
	}
	w.U32(flags|flagReadOnly, e.id)
	w.Padded(kind, 4)
	w.U32(blockSize, uint32(size), uint32(e.blocks()), 1, 0)
	w.Padded(e.name, nameSize)
	w.U32(0, uint32(e.address))
}

func copyFile(w io.Writer, e *entry) error {
	if err := e.member.CopyTo(w); err != nil {
		return err
	}
	_, err := w.Write(make([]byte, e.blocks()*blockSize-e.member.Size))
	return err
}
