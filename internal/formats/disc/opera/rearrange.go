package opera

import (
	"fmt"
	"math"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// A slot is a record of the rebuilt volume.
type slot struct {
	record
	member int // its index in the original, or inRoot or isNew
	below  []*slot
	taken  map[string]bool // the folded names below
	// relisted says that a directory gains or loses records, and so is written anew.
	relisted bool
}

const isNew = -2

var errNameTaken = fault.DoesNotFit("the name is taken, as the console ignores letter case")

func (s *slot) adopt(child *slot) {
	if s.taken == nil {
		s.taken = make(map[string]bool)
	}
	s.below = append(s.below, child)
	s.taken[names.Fold(decodeName(child.name))] = true
}

// arrange gives every file its place, and returns the tree of records.
func (r *rebuilding) arrange(list format.List) (*slot, error) {
	root := &slot{record: record{flags: flagDirectory, extent: r.label.root}, member: inRoot}
	byMember, byPath := map[int]*slot{inRoot: root}, map[string]*slot{pathKey(nil): root}
	lastID := r.label.rootID
	for _, rec := range r.records {
		lastID = max(lastID, rec.id)
	}
	for i, entry := range list {
		var s *slot
		var err error
		if entry.Fate == format.Added {
			lastID++
			s, err = r.add(byPath[pathKey(entry.Path[:len(entry.Path)-1])], entry.Member, lastID)
		} else {
			s, err = r.follow(byMember[r.records[i].parent], i, entry)
		}
		if err != nil {
			return nil, inMember(entry.Member, err)
		}
		if entry.Folder {
			byMember[i], byPath[pathKey(entry.Path)] = s, s
		}
	}
	return root, nil
}

// pathKey tells the root from a folder in it that has no name.
func pathKey(path []string) string { return fmt.Sprintf("%q", path) }

// follow does to one of the original's members what the list says.
func (r *rebuilding) follow(in *slot, i int, entry format.Entry) (s *slot, err error) {
	s = &slot{record: r.records[i], member: i}
	switch entry.Fate {
	case format.Removed:
		in.relisted = true
		return s, r.remove(i)
	case format.Replaced:
		s.record, err = r.replace(i, entry.Member)
	}
	in.adopt(s)
	return s, err
}

// remove blanks the bytes that are a member's alone, so that nothing of it is handed on.
func (r *rebuilding) remove(i int) error {
	if r.describesDisc(i) {
		return errDescribesDisc
	}
	if len(r.tags.byMember[i]) > 0 {
		return fault.DoesNotFit("a ROM tag points to it, so the console would still load it; replace it instead")
	}
	for _, at := range r.copiesIn(r.records[i].extent) {
		r.image.put(at, zeros(min(r.records[i].size, r.room[i])))
	}
	r.moved[i] = true
	return nil
}

func (r *rebuilding) add(in *slot, member format.Member, id uint32) (*slot, error) {
	name := member.Path[len(member.Path)-1]
	stored, err := encodeName(name)
	switch {
	case err != nil:
		return nil, err
	case in.taken[names.Fold(name)]:
		return nil, errNameTaken
	case member.Size > math.MaxUint32:
		return nil, errTooLarge
	}
	if err := checkDirectoryBlocks(r.label.root.blockSize); err != nil { // which the new record takes over
		return nil, err
	}
	s := &slot{record: newRecord(stored, id, member), member: isNew, relisted: member.Folder}
	s.extent = extent{blockSize: r.label.root.blockSize, copies: []int64{0}}
	if member.Size > 0 {
		s.extent = r.putAtEnd(member, s.extent)
	}
	if isTaggedFile(member.SlashPath()) {
		r.w.Warn("%s gets no ROM tag; pack makes a disc with new tags", member.SlashPath())
	}
	in.adopt(s)
	in.relisted = true
	return s, nil
}

// checkDirectoryBlocks refuses a size of block that a directory cannot be written in.
func checkDirectoryBlocks(size int64) error {
	const least = blockHeaderSize + recordSize + addressSize
	if size < least || size > maxBlockSize {
		return fault.Damaged("a directory has blocks of %d bytes", size)
	}
	return nil
}

// writeDirectories writes the deepest first, since a directory that moves changes the record above it.
func (r *rebuilding) writeDirectories(dir *slot) error {
	for _, s := range dir.below {
		if !s.isDirectory() {
			continue
		}
		if err := r.writeDirectories(s); err != nil {
			return err
		}
	}
	if dir.relisted {
		return r.relist(dir)
	}
	for _, s := range dir.below {
		r.writeRecord(r.records[s.member], s.record)
	}
	return nil
}

// relist writes a directory over every copy, or else once at the end.
func (r *rebuilding) relist(dir *slot) error {
	records := make([]record, len(dir.below))
	for i, s := range dir.below {
		records[i] = s.record
	}
	if dir.blocks == 0 { // an empty directory's block size means nothing
		dir.blockSize = r.label.root.blockSize
	}
	if err := checkDirectoryBlocks(dir.blockSize); err != nil {
		return err
	}
	data := directoryBlocks(records, int(dir.blockSize))
	room := dir.blocks * dir.blockSize
	if dir.member == inRoot {
		room = r.room[r.rootIndex()]
	} else if dir.member != isNew {
		room = min(room, r.room[dir.member])
	}
	if spare := room - int64(len(data)); spare >= 0 {
		for _, at := range r.copiesIn(dir.extent) {
			r.image.putBytes(at, data)
			r.image.put(at+int64(len(data)), zeros(spare))
		}
		return nil
	}
	dir.extent, dir.size = r.putAtEnd(format.MemberOf("", data), dir.extent), int64(len(data))
	if dir.member == inRoot {
		for _, at := range r.labels() {
			r.image.putWords(at+labelRootBlocksAt, uint32(dir.blocks))
			r.image.putWords(at+labelRootAddressesAt, dir.addresses()...)
		}
	}
	return nil
}
