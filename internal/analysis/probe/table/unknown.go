package table

import (
	"bytes"
	"fmt"
	"slices"
)

// unknownBytes names the bytes that the reading does not explain, and that may be a checksum or a size.
// An edit that left them as they are could break the archive.
func (r *reading) unknownBytes() (names []string) {
	members := slices.DeleteFunc(slices.Clone(r.extents), func(e extent) bool { return !e.full() })
	for _, p := range r.parts() {
		f := p.field
		if p.name == "name" {
			f = r.tailOfName(f, members)
		} else if p.name != "" {
			continue
		}
		stored := func(e extent) []byte { return r.index.bytes(r.rows.at(e.record, f.at), min(f.width, overlap)) }
		if f.present() && someStandAlone(members, stored) && !r.countsUp(f, members) {
			names = append(names, fmt.Sprintf("the %d bytes at %d of each record", f.width, f.at+r.lead))
		}
	}
	if before, size := r.bytesBeforeMembers(members); someStandAlone(members, before) {
		names = append(names, fmt.Sprintf("some of the %d bytes before each member", size))
	}
	for _, at := range r.wordsLikeChecksums() {
		names = append(names, fmt.Sprintf("the 4 bytes at offset %d", at))
	}
	return names
}

// someStandAlone reports whether a member has bytes that no other has, as it would with a checksum or a size.
// Flags, kinds and padding recur.
func someStandAlone(members []extent, stored func(extent) []byte) bool {
	counts := make(map[string]int)
	for _, e := range members {
		counts[string(bytes.TrimRight(stored(e), "\x00"))]++
	}
	for value, count := range counts {
		if count == 1 && value != "" {
			return true
		}
	}
	return false
}

// countsUp reports whether a field only numbers the records.
func (r *reading) countsUp(f field, members []extent) bool {
	f.big = r.big()
	first := func(e extent) int64 { return r.cell(r.rows, e.record, f) - int64(e.record) }
	return f.width <= 4 && !slices.ContainsFunc(members, func(e extent) bool { return first(e) != first(members[0]) })
}

// tailOfName returns the end of a name's field that no name reaches, as other fields may hide there.
// It is absent if the shorter names are followed by leftovers, which then fill the tail too.
func (r *reading) tailOfName(name field, members []extent) field {
	longest := 0
	for _, e := range members {
		longest = max(longest, len(r.nameOf(r, e.record)))
	}
	hasLeftovers := func(e extent) bool {
		padding := r.index.bytes(r.rows.at(e.record, name.at), longest)[len(r.nameOf(r, e.record)):]
		return len(bytes.Trim(padding, "\x00 ")) > 0
	}
	if name.width <= longest+1 || slices.ContainsFunc(members, hasLeftovers) {
		return field{}
	}
	return field{at: name.at + longest + 1, width: name.width - longest - 1}
}

// bytesBeforeMembers returns a reader of the header that stands before each member, with zeros in place of its size.
func (r *reading) bytesBeforeMembers(members []extent) (read func(extent) []byte, length int64) {
	var size field
	switch inner := r.testimony.inner; {
	case inner.size.present():
		length, size = inner.header, inner.size
	case !r.chain:
		length = r.gap
		size, _ = r.sizeInGap()
		size.at += int(length)
	}
	return func(e extent) []byte {
		if e.start == r.base+r.low { // before the first, a gap may be the table's end
			return nil
		}
		header := bytes.Clone(r.data.bytes(e.start-length, int(min(length, overlap))))
		clear(header[min(size.at, len(header)):min(size.end(), len(header))])
		return header
	}, length
}

// wordsLikeChecksums returns where a short header or trailer has four bytes that are no small number, no text and no padding.
func (r *reading) wordsLikeChecksums() (offsets []int64) {
	const magic, longest = 4, 64
	first, last := r.base+r.low-r.gap, r.last
	if !r.apart() {
		first, last = min(first, r.top()), max(last, r.end)
	}
	regions := []span{{magic, min(first, longest)}}
	if r.data.size-last <= longest && r.align == 1 && r.unit == 1 {
		regions = append(regions, span{last, r.data.size})
	}
	for _, region := range regions {
		for at := region.from; at+4 <= region.to; at += 4 {
			word := r.data.bytes(at, 4)
			isSize := min(r.data.number(at, field{width: 4}), r.data.number(at, field{width: 4, big: true})) <= r.data.size
			if !isSize && !slices.Contains(word, 0) && printable(word) < 3 && !r.data.blank(at, at+4) {
				offsets = append(offsets, at)
			}
		}
	}
	return offsets
}
