package opera

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

const (
	blockSize       = cdsector.DataSize
	recordsInABlock = (blockSize - blockHeaderSize) / (recordSize + 4)
	labelName       = "Disc label"
	volumeUnit      = 16 // blocks, of which the SDK insists on a multiple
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

var sectorSize = format.Option{Key: "sector-size", Help: "bytes a sector of a packed disc; 2352 adds headers, EDC and parity",
	Default: "2048", Choices: []string{"2048", "2352"}, ForWriting: true}

func pack(w *format.Writing, members []format.Member) error {
	layout := cdsector.Plain
	if w.Int(sectorSize) == cdsector.RawSize {
		layout = cdsector.Mode1
	}
	return Pack(w, w, members, layout)
}

// Write is Pack of 2048-byte sectors, unsigned and without a report.
func Write(out io.Writer, members []format.Member) error {
	w := format.NewWriting(context.Background(), Format, nil, nil)
	w.Unsigned = true
	return Pack(w, out, members, cdsector.Plain)
}

// Pack makes a volume with one copy of everything, and with ROM tags for the files that a console starts from.
func Pack(w *format.Writing, out io.Writer, members []format.Member, layout cdsector.Layout) error {
	root, oldTags, err := arrange(w, members)
	if err != nil {
		return err
	}
	order, used := allot(root)
	total := binio.RoundUp(used, volumeUnit)
	image := &Image{old: io.NewSectionReader(nil, 0, 0), layout: layout}
	if err := image.grow(w, total*blockSize); err != nil {
		return err
	}
	image.putBytes(0, labelBytes(root, order, total))
	image.putBytes(blockSize, newTags(root, oldTags))
	for _, e := range order {
		if e.member.Folder {
			image.putBytes(e.address*blockSize, e.directory())
		} else {
			image.put(e.address*blockSize, e.member)
		}
	}
	if root.find(bootCodePath) != nil {
		err = image.sign(w, "a new disc has no signatures")
	} else if len(tagsFor(root)) > 0 {
		w.Warn("it has no %s, so it cannot be signed, and a console will not start it", bootCodePath)
	}
	if err != nil {
		return err
	}
	return image.Write(w.Context, out)
}

// arrange builds the directory tree. The volume's own label and ROM tags replace any among the members.
func arrange(w *format.Writing, members []format.Member) (root *entry, oldTags []byte, err error) {
	root = &entry{member: format.Member{Folder: true}}
	root.adopt(labelName, format.Member{Size: labelSize})
	for _, member := range members {
		switch path := strings.Join(member.Path, "/"); {
		case strings.EqualFold(path, labelName) && !member.Folder:
			if old, _ := w.Bytes(member); len(old) > labelSize && old[7]&flagM2 != 0 {
				return nil, nil, fault.DoesNotFit("the files are from an M2 disc, and pack makes 3DO volumes; "+
					"rebuild keeps a disc's label and ROM tags, or leave out %q to pack them all the same", labelName)
			}
		case strings.EqualFold(path, tagsName) && !member.Folder:
			oldTags, err = w.Bytes(member)
		default:
			err = root.insert(member)
		}
		if err != nil {
			return nil, nil, inMember(member, err)
		}
	}
	if root.find(bootCodePath) != nil && root.find(signaturesName) == nil { // 3dt wants one, and empties it
		err = root.insert(format.Member{Path: []string{signaturesName}})
	}
	if count := len(tagsFor(root)); count > 0 && err == nil {
		err = root.insert(format.Member{Path: []string{tagsName}, Size: int64(count+1) * tagSize})
	}
	return root, oldTags, err
}

// find returns the file at a slash-separated path in any letter case, or nil.
func (e *entry) find(path string) *entry {
	for name := range strings.SplitSeq(path, "/") {
		if e = e.byName[names.Fold(name)]; e == nil {
			return nil
		}
	}
	if e.member.Folder {
		return nil
	}
	return e
}

func (e *entry) insert(member format.Member) error {
	if member.Size > math.MaxUint32 {
		return errTooLarge
	}
	for i, name := range member.Path {
		stored, err := encodeName(name)
		if err != nil {
			return err
		}
		next := format.Member{Folder: true}
		if i == len(member.Path)-1 {
			next = member
		}
		child := e.byName[names.Fold(name)]
		if child == nil {
			child = e.adopt(stored, next)
		} else if !child.member.Folder || !next.Folder {
			return errNameTaken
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
	label, tags := root.children[0], root.find(tagsName) // they stay in the first two blocks
	order = append(order, slices.DeleteFunc(files, func(e *entry) bool { return e == label || e == tags })...)
	label.id, blocks = 1, 2
	if tags != nil {
		tags.id, tags.address = uint32(len(order)+2), 1
	}
	for i, e := range order {
		e.id, e.address = uint32(i+2), blocks
		blocks += e.blocks()
	}
	return order, blocks
}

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
	w.U32(id.Sum32(), blockSize, uint32(total), root.id, uint32(root.blocks()), blockSize, 0, uint32(root.address))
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
			records[i].flags, records[i].kind = flagReadOnly|flagSystem, "*lbl"
		}
	}
	return directoryBlocks(records, blockSize)
}

// newRecord returns a record that has no place yet.
func newRecord(stored string, id uint32, member format.Member) record {
	rec := record{flags: flagReadOnly, id: id, burst: 1, name: stored, size: member.Size}
	rec.kind = strings.TrimPrefix(path.Ext(stored), ".") + "    "
	if member.Folder {
		rec.flags, rec.kind = flagReadOnly|flagDirectory|flagSystem, "*dir"
	}
	return rec
}

func (rec record) length() int { return recordSize + 4*len(rec.copies) }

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
			next, last = -1, lastInBlock|lastInDirectory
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
