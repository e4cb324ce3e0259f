// Package nfs reads the wrappers that Electronic Arts put around cels, as in The Need for Speed.
package nfs

import (
	"fmt"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Family is a bundle of cel files and other families, which are named by their slots.
var Family = &format.Format{
	ID:       "nfs-wwww",
	Title:    "Electronic Arts family of cels",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		if !src.Has(0, "wwww\x00") {
			return format.Match{}
		}
		if _, err := readSlots(src); err != nil {
			return format.NearMiss("%v", err)
		}
		return format.Match{Score: format.Certain}
	},
	Members: members,
	Write:   format.Writers{Container: format.ReplacingOnly(rebuild)},
}

// slots holds an offset for each, 0 being an empty one.
type slots []int64

func (s slots) tableSize() int64 { return 8 + 4*int64(len(s)) }

func readSlots(src *format.Source) (slots, error) {
	r := src.BigEndian()
	r.Magic("tag", "wwww")
	count := r.Fits(int64(r.U32("count")), 4)
	if err := src.Limits().CheckMembers(count); err != nil {
		return nil, err
	}
	s := make(slots, count)
	for i := range s {
		s[i] = int64(r.U32("offset"))
		r.Check(s[i] == 0 || s[i] >= s.tableSize(), "it is %d, within the table", s[i])
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return s, nil
}

// extents returns a function that tells how far what starts at one of the offsets runs: to the next, or to the file's end.
func extents(offsets []int64, size int64) func(offset int64) int64 {
	sorted := slices.Sorted(slices.Values(offsets))
	return func(offset int64) int64 {
		if next, _ := slices.BinarySearch(sorted, offset+1); next < len(sorted) {
			return sorted[next] - offset
		}
		return size - offset
	}
}

func members(src *format.Source) (list []format.Member, err error) {
	s, err := readSlots(src)
	extent := extents(s, src.Size())
	for slot, offset := range s {
		if offset == 0 {
			continue
		}
		member := src.Stored([]string{fmt.Sprintf("%03d", slot)}, offset, max(extent(offset), 0))
		if offset > src.Size() {
			member.Err = fault.DamagedAt("content", offset, "its container ends at %d", src.Size())
		}
		list = append(list, member)
	}
	return list, err
}

// rebuild keeps the members in their stored order. Slots that share bytes go on doing so, unless one is edited.
func rebuild(w *format.Writing, changed map[int]format.Member) error {
	s, err := readSlots(w.Original)
	if err != nil {
		return err
	}
	var filled []int // the slot of each member
	edits := make(map[int]format.Member)
	for slot, offset := range s {
		if offset == 0 {
			continue
		}
		if member, edited := changed[len(filled)]; edited {
			edits[slot] = member
		}
		filled = append(filled, slot)
	}
	slices.SortStableFunc(filled, func(a, b int) int { return int(s[a] - s[b]) })
	extent, at := extents(s, w.Original.Size()), w.Original.Size()
	if len(filled) > 0 {
		at = s[filled[0]]
	}
	table, moved := binio.NewWriter(binio.BigEndian), make(map[int64]int64)
	table.String("wwww")
	table.U32(uint32(len(s)))
	table.Zeros(4 * len(s))
	pieces := []format.Member{w.Original.Stored(nil, s.tableSize(), at-s.tableSize())}
	for _, slot := range filled {
		member, edited := edits[slot]
		if earlier, shared := moved[s[slot]]; shared && !edited {
			table.SetU32(8+4*slot, uint32(earlier))
			continue
		}
		table.SetU32(8+4*slot, uint32(at))
		if !edited {
			member, moved[s[slot]] = w.Original.Stored(nil, s[slot], extent(s[slot])), at
		}
		// The console reads words, so what follows must stay as aligned as it was.
		padding := format.Padding((extent(s[slot]) - member.Size) & 3)
		pieces, at = append(pieces, member, padding), at+member.Size+padding.Size
	}
	if at > math.MaxUint32 {
		return fault.DoesNotFit("it would take %d bytes, and a family holds under 4 GiB", at)
	}
	err = w.Put(table.Data())
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = pieces[i].CopyTo(w)
	}
	return err
}
