package opera

import (
	"cmp"
	"slices"
)

// noMember stands for a file that is not there, and owns the bytes of the label and the root.
const noMember = -1

// A span is the bytes that one copy of a member takes.
type span struct {
	start, end int64
	member     int
}

// rootIndex stands for the root directory among the spans and rooms. It is no member, and comes after them.
func (r *rebuilding) rootIndex() int { return len(r.records) }

func (r *rebuilding) spans() (all []span) {
	add := func(member int, at extent, size int64) {
		for _, address := range distinct(at.copies) {
			all = append(all, span{r.offset(address), r.offset(address) + size, member})
		}
	}
	add(noMember, extent{copies: []int64{0}}, r.tagsAfter(0)+tagSize)
	add(r.rootIndex(), r.label.root, r.label.root.blocks*r.label.root.blockSize)
	for i, rec := range r.records {
		if r.members[i].Folder {
			rec.size = rec.blocks * rec.blockSize
		}
		if rec.size > 0 {
			add(i, rec.extent, rec.size)
		}
	}
	return all
}

// rooms tells how many bytes each file can take where it lies: none if it shares them, as equal files may.
func (r *rebuilding) rooms() []int64 {
	rooms := make([]int64, len(r.records)+1)
	rooms[r.rootIndex()] = r.label.root.blocks * r.label.root.blockSize
	for i, rec := range r.records {
		if rec.size > 0 { // an empty file's address means nothing
			rooms[i] = max(rec.blocks*rec.blockSize, rec.size)
		}
	}
	spans := slices.DeleteFunc(r.spans(), func(s span) bool { return s.start >= r.src.Size() })
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var taken int64
	for i, s := range spans {
		next := r.src.Size()
		if i+1 < len(spans) {
			next = spans[i+1].start
		}
		if s.start < taken || next < s.end {
			next = s.start
		}
		taken = max(taken, s.end)
		if s.member != noMember {
			rooms[s.member] = min(rooms[s.member], next-s.start)
		}
	}
	return rooms
}
