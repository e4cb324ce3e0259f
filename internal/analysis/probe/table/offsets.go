package table

import (
	"cmp"
	"math/bits"
	"slices"
)

func byStart(a, b extent) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.record, b.record))
}

func (s *search) sortedByStart(list []extent) []extent {
	s.work -= int64(len(list) * (2 + bits.Len(uint(len(list)))))
	sorted := slices.Clone(list)
	slices.SortFunc(sorted, byStart)
	return sorted
}

// offsets tries a column of offsets in each unit that would let it reach through the file, with sizes and without.
func (s *search) offsets(r *rows, f field, list, sorted []extent) {
	rooms := roomsOf(sorted)
	if len(rooms) == 0 || len(sorted) > 8 && 8*len(rooms) < len(sorted) {
		return
	}
	s.work -= int64(len(sorted))
	sample := spread(rooms, 12)
	for _, unit := range s.unitsFor(sorted, f) {
		c := columns{rows: r, offset: f, unit: unit, sizeUnit: 1, align: 1}
		if s.alone {
			s.offsetsAlone(c, list, rooms)
		} else {
			s.findSizes(c, cutOf(list), sample)
		}
	}
}

// roomsOf gives each offset but the last the distance to the next as its size.
func roomsOf(sorted []extent) []extent {
	rooms := make([]extent, 0, len(sorted))
	for i := 1; i < len(sorted); i++ {
		if e := sorted[i-1]; sorted[i].start > e.start {
			rooms = append(rooms, extent{start: e.start, size: sorted[i].start - e.start, record: e.record})
		}
	}
	return rooms
}

func (s *search) unitsFor(sorted []extent, f field) (units []int64) {
	// The last two numbers may be no part of the table.
	n := len(sorted)
	highest, high := sorted[n-1].start, sorted[n-1-min(n/6, 2)].start
	slack := int64(2 + 48/n)
	if highest*(2*slack) >= s.data.size {
		units = append(units, 1)
	}
	for unit := int64(2); unit <= 1<<16 && high*unit <= s.data.size && n >= 3; unit *= 2 {
		reachesFar := high*unit*min(slack, 4) > s.data.size
		isUsual := unit == 2048 || unit == 512 || unit == 16
		if reachesFar && (f.width != 3 || unit != 256) && (n >= 8 || isUsual) {
			units = append(units, unit)
		}
	}
	return units
}
