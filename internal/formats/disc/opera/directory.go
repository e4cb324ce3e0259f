package opera

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const (
	blockHeaderSize = 20
	recordSize      = 68 // without its addresses
	addressSize     = 4
	noBlock         = -1 // follows a directory's last

	flagDirectory   = 1
	flagReadOnly    = 2
	flagSystem      = 4
	lastInBlock     = 0x40000000
	lastInDirectory = 0x80000000
)

// A record describes a file or a directory.
type record struct {
	flags, id  uint32
	burst, gap uint32
	kind       string
	name       string
	size       int64
	extent
	// The record stands at an offset in each copy of its directory.
	directory []int64
	offset    int64
	parent    int // the member that is its directory, or inRoot
}

const inRoot = -1

func (rec record) isDirectory() bool { return rec.flags&flagDirectory != 0 }

// A walker lists a volume from its root down.
type walker struct {
	*Volume
	seen     map[int64]bool // directory blocks, by offset; none may serve twice
	met      []*record      // during the walk, so that the two large lists are made once, at their size
	members  []format.Member
	records  []record // one for each member
	losses   fault.Losses
	recorded int64 // the bytes of all records read
	doubtful bool  // some records come from a bad sector
}

func (v *Volume) walk() (*walker, error) {
	w := &walker{Volume: v, seen: make(map[int64]bool)}
	err := w.directory(nil, v.label.root, inRoot)
	w.members = make([]format.Member, len(w.met))
	w.records = make([]record, len(w.met))
	for i, rec := range w.met {
		var folder []string
		if rec.parent != inRoot {
			folder = w.members[rec.parent].Path
		}
		w.members[i], w.records[i] = v.member(folder, *rec), *rec
	}
	w.met = nil
	return w, fault.Join(w.losses.Err(), err)
}

// directory meets the records of a directory and of all below it. Only a limit stops the walk.
func (w *walker) directory(path []string, at extent, self int) error {
	limits := w.src.Limits()
	if len(path) >= limits.FolderDepth {
		return fault.OverLimit("directories are nested more than %d deep", limits.FolderDepth)
	}
	records, err := w.bestCopy(at)
	if err != nil {
		w.losses.Add(fmt.Errorf("directory /%s: %w", strings.Join(path, "/"), err))
	}
	for i := range records {
		if err := limits.CheckMembers(len(w.met) + 1); err != nil {
			return err
		}
		rec := &records[i]
		rec.parent = self
		w.met = append(w.met, rec)
		if rec.isDirectory() {
			below := append(slices.Clip(path), decodeName(rec.name))
			if err := w.directory(below, rec.extent, len(w.met)-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *Volume) member(folder []string, rec record) format.Member {
	name := decodeName(rec.name)
	path := append(slices.Clip(folder), name)
	member := format.Member{Path: path, Folder: true}
	if !rec.isDirectory() {
		whole := func(address int64) bool { return address*v.label.blockSize+rec.size <= v.src.Size() }
		address := rec.copies[max(slices.IndexFunc(rec.copies, whole), 0)]
		member = v.src.Stored(path, address*v.label.blockSize, rec.size)
		if address == 0 && rec.size > blockSize { // it would open as this very volume, which holds it again without end
			member.Format = labelID
		}
		if len(folder) == 0 && strings.EqualFold(name, tagsName) {
			member.Sequel = v.restOfTags(address*v.label.blockSize, rec.size)
		}
	}
	if name != rec.name {
		member.RawName = rec.name
	}
	return member
}

// bestCopy reads the first sound copy of a directory, or else what the first copy still gives.
func (w *walker) bestCopy(at extent) (records []record, err error) {
	if w.recorded > w.src.Size() { // which has been reported
		return nil, nil
	}
	if at.blocks == 0 { // an empty directory, whose address means nothing
		return nil, nil
	}
	for i, address := range at.copies[:min(len(at.copies), maxCopies)] {
		met := make(map[int64]bool)
		read, readErr := w.readCopy(at, address, met)
		maps.Copy(w.seen, met)
		if i == 0 {
			records, err = read, readErr
		}
		if readErr == nil {
			if i > 0 {
				w.src.Warn("a spare copy of a directory is used, as the first is unreadable: %v", err)
			}
			return read, nil
		}
	}
	if len(at.copies) > 0 && w.src.Damage(at.copies[0]*w.label.blockSize, at.blocks*at.blockSize) != nil {
		w.doubtful = true
	}
	return records, err
}

// readCopy reads the copy of a directory at an address, and notes the offsets of its blocks in met.
func (w *walker) readCopy(at extent, address int64, met map[int64]bool) (records []record, err error) {
	file, start := w.src.BigEndian(), address*w.label.blockSize
	var damage error // which leaves the records readable
	for block := int64(0); block >= 0; {
		offset := start + block*at.blockSize
		if w.seen[offset] || met[offset] {
			return records, fault.DamagedAt("directory block", offset, "it was met before, so the directories form a cycle")
		}
		met[offset] = true
		// A cut block may still hold all its records.
		r := file.At("directory block", offset, max(min(at.blockSize, file.Size()-offset), 0))
		var free int64
		block, free = readBlockHeader(r, at)
		for r.Err() == nil && r.Pos() < free {
			from := r.Offset()
			rec := readRecord(r)
			w.recorded += r.Offset() - from
			if w.recorded > file.Size() {
				return records, fault.DamagedAt("directory block", offset, "the directories overlap, and hold more than the volume")
			}
			rec.directory, rec.offset = at.copies, from-start
			if r.Err() == nil {
				records = append(records, rec)
			}
			if rec.flags&lastInDirectory != 0 {
				block = noBlock
			}
			if rec.flags&(lastInBlock|lastInDirectory) != 0 {
				break
			}
		}
		damage = fault.Join(damage, w.src.Damage(offset, at.blockSize))
		if r.Err() != nil {
			return records, fault.Join(damage, r.Err())
		}
	}
	return records, damage
}

// readBlockHeader moves to the first record of a directory's block. It returns the next block, and where the records end.
func readBlockHeader(r *binio.Reader, of extent) (next, free int64) {
	next = int64(r.S32("next block"))
	r.Check(next < of.blocks, "%d is outside the directory's %d blocks", next, of.blocks)
	r.S32("previous block")
	r.U32("flags")
	free = int64(r.U32("first free byte"))
	r.Check(free <= of.blockSize, "%d is outside a block of %d bytes", free, of.blockSize)
	first := int64(r.U32("first record"))
	r.Check(first >= blockHeaderSize && first <= free, "%d is not between the header and the first free byte, %d", first, free)
	r.Goto("first record", first)
	return next, free
}

func readRecord(r *binio.Reader) (rec record) {
	r.Group("record", func() {
		rec.flags = r.U32("flags")
		rec.id = r.U32("id")
		rec.kind = r.Tag("type")
		rec.blockSize = int64(r.U32("block size"))
		rec.size = int64(r.U32("size"))
		rec.blocks = int64(r.U32("blocks"))
		rec.burst = r.U32("burst or version")
		rec.gap = r.U32("gap")
		rec.name = r.Padded("name", nameSize)
		rec.copies = make([]int64, r.Fits(int64(r.U32("copies less one"))+1, addressSize))
		for i := range rec.copies {
			rec.copies[i] = int64(r.U32("address"))
		}
	})
	return rec
}

// filesIn names the files of which a copy has bytes in a range.
func (w *walker) filesIn(start, end int64) (paths []string) {
	for i, rec := range w.records {
		overlaps := func(address int64) bool {
			at := address * w.label.blockSize
			return at < end && start < at+rec.size
		}
		if !w.members[i].Folder && rec.size > 0 && slices.ContainsFunc(rec.copies, overlaps) {
			paths = append(paths, w.members[i].SlashPath())
		}
	}
	return paths
}
