package opera

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// Offsets of the fields that a rebuild changes or compares.
const (
	labelBlocksAt        = 80
	labelRootBlocksAt    = 88
	labelRootAddressesAt = 100
	recordSizeAt         = 16
	recordNameAt         = 32

	// spareLabelStep is the blocks from one spare label to the next.
	spareLabelStep = 32786
)

func rebuild(w *format.Writing, list format.List) error {
	volume, layout, err := locate(w.Original)
	if err != nil {
		return err
	}
	image, err := volume.Rebuild(w, io.NewSectionReader(w.Original, 0, w.Original.Size()), layout, list)
	if err != nil {
		return err
	}
	if image.added > 0 && !endsInData(w.Original, layout) {
		return fault.DoesNotFit("the disc must grow, and its image ends in sectors that are no data, such as an audio track; " +
			"name its cue sheet instead")
	}
	return image.Write(w.Context, w.WriteSeeker)
}

// endsInData is false of a raw image whose last sector has no sync.
func endsInData(image *format.Source, layout cdsector.Layout) bool {
	last := image.Size()/layout.Stride - 1
	return layout.Stride < cdsector.RawSize || image.Slice(last*layout.Stride, layout.Stride).Has(0, cdsector.Sync)
}

// A rebuilding is the plan for a volume with a new list. It changes as little as it can.
type rebuilding struct {
	*walker
	w     *format.Writing
	image *Image
	end   int64        // of the data, with the files that have moved
	moved map[int]bool // members whose old place no longer counts
	tags  *tagTable
	room  []int64 // of each member, and of the root directory
}

// Rebuild plans the image, whose data the volume is, for a new list.
func (v *Volume) Rebuild(w *format.Writing, sectors *io.SectionReader, layout cdsector.Layout, list format.List) (*Image, error) {
	image := &Image{old: sectors, layout: layout}
	if !list.Has(format.Replaced, format.Added, format.Removed) {
		return image, nil
	}
	plan := v.rebuildDirectories
	if v.label.structure == linkedMemory {
		plan = v.rebuildSavedGames
	}
	if err := plan(w, image, list); err != nil {
		return nil, err
	}
	image.shift(v.start)
	return image, nil
}

func (v *Volume) rebuildDirectories(w *format.Writing, image *Image, list format.List) error {
	walked, err := v.walk()
	if err != nil && (walked.doubtful || list.Has(format.Added, format.Removed)) {
		return fmt.Errorf("its directories cannot be written anew: %w", err)
	}
	if err != nil {
		w.Warn("what is damaged stays so: %v", err)
	}
	r := &rebuilding{walker: walked, w: w, image: image, end: v.src.Size(), moved: make(map[int]bool)}
	r.tags, r.room = r.readTags(), r.rooms()
	root, err := r.arrange(list)
	if err != nil {
		return err
	}
	if err := r.writeDirectories(root); err != nil {
		return err
	}
	if err := r.grow(); err != nil {
		return err
	}
	r.writeTags(r.tags)
	r.warnOfCatapult()
	return r.keepSigned()
}

func (r *rebuilding) offset(address int64) int64 { return address * r.label.blockSize }

// peek returns the bytes at an offset, or fewer where the image ends.
func (v *Volume) peek(at, size int64) []byte {
	data := make([]byte, size)
	n, _ := v.src.ReadAt(data, at)
	return data[:n]
}

func distinct(addresses []int64) []int64 {
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

// copiesIn returns the offsets of those copies that start within the image.
func (r *rebuilding) copiesIn(at extent) (offsets []int64) {
	for _, address := range distinct(at.copies) {
		if offset := r.offset(address); offset < r.src.Size() {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

// replace writes a file over every copy, or else once at the end, and returns its new record.
func (r *rebuilding) replace(i int, data format.Member) (record, error) {
	old, room := r.records[i], r.room[i]
	rec := old
	rec.size = data.Size
	switch {
	case r.describesDisc(i):
		return rec, errDescribesDisc
	case data.Size > math.MaxUint32:
		return rec, errTooLarge
	case old.blockSize < 1 || old.blockSize > maxBlockSize:
		return rec, fault.Damaged("its record gives it blocks of %d bytes", old.blockSize)
	case data.Size <= room && r.members[i].Err == nil:
		for _, at := range r.copiesIn(old.extent) {
			r.image.put(at, data)
			r.image.put(at+data.Size, zeros(min(old.size, room)-data.Size))
		}
	default:
		rec.extent, r.moved[i] = r.putAtEnd(data, old.extent), true
		r.w.Note("%s does not fit its %d bytes, and moves to the end of the disc", r.members[i].SlashPath(), room)
	}
	rec.blocks = max(rec.blocks, binio.RoundUp(rec.size, old.blockSize)/old.blockSize)
	r.tags.follow(i, old, rec)
	return rec, nil
}

var (
	errDescribesDisc = fault.Unsupported("it describes the disc's other files, and Trowel keeps it up to date by itself")
	errTooLarge      = fault.DoesNotFit("a file on a disc holds at most 4 GiB")
)

func (r *rebuilding) describesDisc(i int) bool {
	return r.isPath(i, labelName) || r.isPath(i, tagsName)
}

// putAtEnd writes one copy. All addresses point to it, so that a record keeps its length.
func (r *rebuilding) putAtEnd(data format.Member, like extent) extent {
	at, size := binio.RoundUp(r.end, r.label.blockSize), binio.RoundUp(data.Size, like.blockSize)
	r.image.put(at, data)
	r.end = at + size
	return extent{like.blockSize, size / like.blockSize, slices.Repeat([]int64{at / r.label.blockSize}, len(like.copies))}
}

func (r *rebuilding) isPath(i int, path string) bool {
	return !r.members[i].Folder && strings.EqualFold(r.members[i].SlashPath(), path)
}

func (r *rebuilding) find(path string) int {
	for i := range r.members {
		if r.isPath(i, path) {
			return i
		}
	}
	return noMember
}

// writeRecord changes a record in every copy of its directory.
func (r *rebuilding) writeRecord(old, rec record) {
	if rec.size == old.size && slices.Equal(rec.copies, old.copies) {
		return
	}
	for _, address := range distinct(rec.directory) {
		at := r.offset(address) + rec.offset
		name, _, _ := bytes.Cut(r.peek(at+recordNameAt, nameSize), []byte{0})
		if string(name) == rec.name && r.src.Damage(at, recordSize) == nil {
			r.image.putWords(at+recordSizeAt, uint32(rec.size), uint32(rec.blocks))
			r.image.putWords(at+recordSize, rec.addresses()...)
		} else if at < r.src.Size() {
			r.w.Warn("the copy of a directory in block %d is damaged, and stays as it is", address)
		}
	}
}

// labels returns the offset of every label that is this volume's.
func (r *rebuilding) labels() (offsets []int64) {
	addresses := []int64{0}
	if i := r.find(labelName); i != noMember {
		addresses = append(addresses, r.records[i].copies...)
	}
	for _, first := range spareLabels {
		for address := first; r.label.blockSize == blockSize && r.offset(address) < r.src.Size(); address += spareLabelStep {
			addresses = append(addresses, address)
		}
	}
	for _, address := range distinct(addresses) {
		found, err := readLabel(r.src.BigEndian(), r.offset(address))
		if err == nil && found.id == r.label.id && slices.Equal(found.root.copies, r.label.root.copies) {
			offsets = append(offsets, r.offset(address))
		}
	}
	return offsets
}

// grow makes room for the files that have moved, and raises the block count in every label.
func (r *rebuilding) grow() error {
	if r.end == r.src.Size() {
		return nil
	}
	if r.start > 0 {
		return fault.DoesNotFit("a file in a ROM cannot outgrow its place")
	}
	blocks := binio.RoundUp(binio.RoundUp(r.end, r.label.blockSize)/r.label.blockSize, volumeUnit)
	r.end = binio.RoundUp(r.offset(blocks), blockSize)
	for _, s := range r.spans() {
		if s.end > r.src.Size() && s.start < r.end && !r.moved[s.member] { // filler would pass for what is missing
			return fault.Damaged("the disc must grow, and its image is cut short: it ends at %d, and its files go on to %d",
				r.src.Size(), s.end)
		}
	}
	if blocks > int64(r.label.blocks) {
		for _, at := range r.labels() {
			r.image.putWords(at+labelBlocksAt, uint32(blocks))
		}
	}
	return r.image.grow(r.w, r.end)
}

// warnOfCatapult names the files in which the SDK keeps copies of what a game reads at its start.
func (r *rebuilding) warnOfCatapult() {
	for i, rec := range r.records {
		if rec.kind == "*zap" && rec.size > 0 && !r.isPath(i, launchMeName) { // 3dt gives LaunchMe that type too
			r.w.Warn("%s holds second copies of pieces of other files, and the console may prefer those to the edits",
				r.members[i].SlashPath())
		}
	}
}
