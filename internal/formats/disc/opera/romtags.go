package opera

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
)

// The boot code reads no directories, but a table of ROM tags in the block after the label.
const (
	tagsName       = "rom_tags"
	signaturesName = "signatures"
	bannerName     = "BannerScreen"
	launchMeName   = "LaunchMe"
	bootCodePath   = "System/Kernel/boot_code"

	tagSize      = 32
	tagSubsystem = 0x0F
	m2LabelSize  = 176
)

// The kinds of tag.
const (
	tagLaunchMe  = 0x02
	tagDigests   = 0x05
	tagOS        = 0x07
	tagDate      = 0x0C // which points to no file, and has the date of mastering for an offset
	tagBootCode  = 0x0D
	tagEarlyMisc = 0x0F
	tagMisc      = 0x10
	tagBanner    = 0x14
)

type taggedFile struct {
	kind byte
	path string
}

var taggedFiles = []taggedFile{
	{tagBootCode, bootCodePath},
	{tagOS, "System/Kernel/os_code"},
	{tagDate, ""},
	{tagLaunchMe, launchMeName},
	{tagMisc, "System/Kernel/misc_code"},
	{tagBanner, bannerName},
	{tagDigests, signaturesName},
}

func isTaggedFile(path string) bool {
	return slices.ContainsFunc(taggedFiles, func(f taggedFile) bool { return f.kind != tagDate && strings.EqualFold(f.path, path) })
}

// A tag is the bytes of one entry in the table.
type tag []byte

const tagOffsetAt, tagLengthAt = 8, 12

func (t tag) kind() byte    { return t[1] }
func (t tag) offset() int64 { return int64(binary.BigEndian.Uint32(t[tagOffsetAt:])) }
func (t tag) size() int64   { return int64(binary.BigEndian.Uint32(t[tagLengthAt:])) }

func (t tag) point(offset, size int64) {
	binary.BigEndian.PutUint32(t[tagOffsetAt:], uint32(offset))
	binary.BigEndian.PutUint32(t[tagLengthAt:], uint32(size))
}

// splitTags cuts a table into its tags, which share its bytes.
func splitTags(table []byte) (tags []tag) {
	for ; len(table) >= tagSize && table[0] != 0; table = table[tagSize:] {
		tags = append(tags, table[:tagSize])
	}
	return tags
}

// A tagTable is a volume's ROM tags as they follow the edits.
type tagTable struct {
	old, data []byte
	base      int64 // the block from which offsets count
	byMember  map[int][]tag
}

// tagsAfter returns the offset of the table that follows a label.
func (v *Volume) tagsAfter(label int64) int64 {
	if v.label.isM2() {
		return label + binio.RoundUp(m2LabelSize, v.label.blockSize)
	}
	return label + binio.RoundUp(labelSize, v.label.blockSize)
}

func (r *rebuilding) readTags() *tagTable {
	at := r.tagsAfter(0)
	block := r.peek(at, blockSize)
	if len(block) == 0 || block[0] != tagSubsystem { // a plain volume may keep anything here
		return new(tagTable)
	}
	tags := splitTags(block)
	if r.label.isM2() {
		count := int64(binary.BigEndian.Uint32(r.peek(labelSize, 4))) // the first field that only the M2's label has
		tags = tags[:min(int64(len(tags)), count)]
	}
	table := &tagTable{data: block[:len(tags)*tagSize], base: at / r.label.blockSize, byMember: make(map[int][]tag)}
	table.old = slices.Clone(table.data)
	for _, t := range tags {
		if t.kind() != tagDate {
			i := r.fileOf(t, t.offset()+table.base)
			table.byMember[i] = append(table.byMember[i], t)
		}
	}
	return table
}

// fileOf finds a tag's file by its address, or else by its usual name, as a tag may point to a copy that no record lists.
func (r *rebuilding) fileOf(t tag, address int64) int {
	named := noMember
	if i := slices.IndexFunc(taggedFiles, func(f taggedFile) bool { return f.kind == t.kind() }); i >= 0 {
		named = r.find(taggedFiles[i].path)
	}
	if t.size() == 0 || named != noMember && slices.Contains(r.records[named].copies, address) {
		return named
	}
	liesThere := func(rec record) bool { return rec.size > 0 && slices.Contains(rec.copies, address) }
	if i := slices.IndexFunc(r.records, liesThere); i >= 0 {
		return i
	}
	return named
}

// follow mends the tags of a member whose record has changed. Tags are signed, so it changes only what it must.
func (table *tagTable) follow(member int, old, rec record) {
	for _, t := range table.byMember[member] {
		offset, size, base := t.offset(), t.size(), table.base
		inBlocks := t.countsBlocks(old)
		if inBlocks && (slices.Contains(old.copies, offset) || !slices.Contains(old.copies, offset+base)) {
			base = 0
		}
		if !slices.Contains(rec.copies, offset+base) {
			offset = rec.copies[0] - base
		}
		if inBlocks && blocksFor(rec.size) != blocksFor(old.size) {
			size = blocksFor(rec.size)
		} else if !inBlocks && rec.size != old.size {
			size = rec.size
		}
		t.point(offset, size)
	}
}

func blocksFor(size int64) int64 { return binio.RoundUp(size, blockSize) / blockSize }

// countsBlocks tells the two encodings of LaunchMe's tag apart. Retail discs and 3dt give its first block and its number
// of blocks. Homebrew gives an offset from the table and bytes, as all other tags do.
func (t tag) countsBlocks(file record) bool {
	return t.kind() == tagLaunchMe && t.size() != file.size && (t.size() == blocksFor(file.size) || t.size() == file.blocks)
}

// writeTags changes every copy of a tag. Homebrew discs have spare tables that are stale in part.
func (r *rebuilding) writeTags(table *tagTable) {
	offsets := []int64{r.tagsAfter(0)}
	for _, label := range r.labels() {
		offsets = append(offsets, r.tagsAfter(label))
	}
	if i := r.find(tagsName); i != noMember {
		for _, address := range r.records[i].copies {
			offsets = append(offsets, r.offset(address))
		}
	}
	for _, at := range distinct(offsets) {
		for i, old := range splitTags(table.old) {
			at, now := at+int64(i)*tagSize, table.data[i*tagSize:][:tagSize]
			if !bytes.Equal(now, old) && bytes.Equal(r.peek(at, tagSize), old) {
				r.image.putBytes(at, now)
			}
		}
	}
}

// tagsFor lists the tags of a new volume: none unless it has boot code or a program to start.
func tagsFor(root *entry) []taggedFile {
	isMissing := func(f taggedFile) bool { return f.kind != tagDate && root.find(f.path) == nil }
	tags := slices.DeleteFunc(slices.Clone(taggedFiles), isMissing)
	if !slices.ContainsFunc(tags, func(f taggedFile) bool { return f.kind == tagBootCode || f.kind == tagLaunchMe }) {
		return nil
	}
	return tags
}

// newTags makes the table of a new volume. Versions and flags come from the table of the disc that the files were taken from.
func newTags(root *entry, oldTable []byte) (table []byte) {
	old := splitTags(oldTable)
	for _, f := range tagsFor(root) {
		t := append(tag{tagSubsystem, f.kind}, make([]byte, tagSize-2)...)
		if i := slices.IndexFunc(old, func(t tag) bool { return t.kind() == f.kind }); i >= 0 {
			copy(t, old[i])
		}
		if file := root.find(f.path); file != nil {
			t.pointAfresh(file)
		}
		table = append(table, t...)
	}
	return table
}

// pointAfresh keeps to what the tag's old size tells of its encoding.
func (t tag) pointAfresh(file *entry) {
	const blocksOfMemory = 1536 // no program has more, and none has as few bytes
	size := file.member.Size
	switch {
	case t.kind() == tagLaunchMe && t.size() > 0 && t.size() != size && t.size() <= blocksOfMemory:
		t.point(file.address, blocksFor(size))
	case t.kind() == tagBootCode && t.size() > 0 && size%blockSize == 0: // its file is padded
		t.point(file.address-1, min(size, t.size()))
	default:
		t.point(file.address-1, size)
	}
}
