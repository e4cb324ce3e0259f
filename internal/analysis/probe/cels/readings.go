package cels

import (
	"cmp"
	"math"
	"slices"
)

// A reading is one way in which a table may say where its rows are.
type reading struct {
	// offsets holds each cel's distance from a base, or nowhere. It is nil if the cels simply follow each other.
	offsets  []int
	first    int // the lowest offset
	relative bool
	column   int // of the pointers, or nowhere
	// rooms holds the distance from each cel to the next.
	rooms []int
	// gap gives the bytes between cels that follow each other.
	gap func(*header) int
	// usual holds the bases that pointers commonly count from, and others those that are worth a try.
	usual, others []int
}

const (
	unbounded = math.MaxInt32
	// mostOffsets bounds the memory that the readings of one table take.
	mostOffsets = 2 << 20
)

// paletteGaps are the bytes that a palette may take beside each cel.
var paletteGaps = []func(*header) int{noGap, (*header).paletteSize, (*header).fullPaletteSize}

func noGap(*header) int { return 0 }

// readings returns every column as a pointer and as a size, and last the cels as following each other.
func (t *table) readings() (all []*reading) {
	if !t.spend(len(t.headers) * t.stride * 60) {
		return nil
	}
	first := 4 - t.stride
	if t.headers[0].signal == WholeCCB {
		first = 0
	}
	for column := first; column < t.stride; column += 4 {
		for _, unit := range []int{1, 4, 2048} {
			all = append(all, t.pointerReadings(column, unit)...)
		}
		all = append(all, t.sizeReadings(column)...)
		if len(all)*len(t.headers) > mostOffsets {
			break
		}
	}
	for _, gap := range paletteGaps {
		all = append(all, &reading{gap: gap, column: nowhere, others: t.basesAround(0, nowhere)})
	}
	return all
}

// pointerReadings reads a column as counting from one place, and as counting from each record.
func (t *table) pointerReadings(column, unit int) (all []*reading) {
	absolute, relative := make([]int, len(t.records)), make([]int, len(t.records))
	for i, at := range t.records {
		value := int(int32(t.word(at+column))) * unit
		absolute[i], relative[i] = value, at+value
		if value%4 != 0 {
			absolute[i], relative[i] = nowhere, nowhere
		}
	}
	if r := t.spaced(absolute); r != nil {
		r.column, r.usual = column, []int{-int(t.origin)}
		all = append(all, r)
	}
	if r := t.spaced(relative); r != nil && unit == 1 {
		r.column, r.relative, r.usual, r.others = column, true, []int{column + 4}, []int{column}
		if first := t.headers[0]; first.hasFlags() {
			r.usual = append(r.usual, first.flagsAt-t.records[0])
		}
		all = append(all, r)
	}
	return all
}

// sizeReadings sums a column, with and without a palette beside each cel.
func (t *table) sizeReadings(column int) (all []*reading) {
	for _, unit := range []int{1, 4} {
		for _, gap := range paletteGaps {
			offsets, sum := make([]int, len(t.records)), 0
			for i, at := range t.records {
				offsets[i] = sum
				sum += (int(t.word(at+column))*unit+3)&^3 + gap(t.headers[i])
			}
			if offsets[len(offsets)/2] > t.size {
				break
			}
			if r := t.spaced(offsets); r != nil {
				all = append(all, r)
			}
		}
	}
	return all
}

// spaced returns the reading of some offsets, or nil if too many cels would not fit between them.
func (t *table) spaced(offsets []int) *reading {
	order := make([]int, 0, len(offsets))
	for i, offset := range offsets {
		if offset != nowhere {
			order = append(order, i)
		}
	}
	misfits := len(offsets) - len(order)
	if 4*misfits > len(offsets) {
		return nil
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(offsets[b], offsets[a]) })
	r := &reading{offsets: offsets, column: nowhere, rooms: make([]int, len(offsets))}
	r.rooms[order[0]] = unbounded
	distinct := 1
	for n, i := range order[1:] {
		next, h := order[n], t.headers[i]
		r.rooms[i] = offsets[next] - offsets[i]
		least := 8 * rowsOf(h.pre0)
		if h.paired && !h.mayBePacked() {
			least = h.unpackedSize()
		}
		switch {
		case r.rooms[i] == 0 && h.pre0 == t.headers[next].pre0:
			r.rooms[i] = r.rooms[next]
		case r.rooms[i] < least || r.rooms[i] > t.size:
			misfits++
		default:
			distinct++
		}
	}
	span := offsets[order[0]] - offsets[order[len(order)-1]]
	if 4*misfits > len(offsets) || t.stride > 0 && (distinct < max(2, len(offsets)/4) || span > t.size && misfits == 0) {
		return nil
	}
	last, end := t.headers[order[0]], nowhere
	if last.paired && last.mayBeUnpacked() {
		end = offsets[order[0]] + last.unpackedSize()
	}
	r.first = offsets[order[len(order)-1]]
	r.others = t.basesAround(r.first, end)
	return r
}

// basesAround returns the bases under which the cels touch the table or an end of the file, and those that the file's header gives.
func (t *table) basesAround(first, end int) (bases []int) {
	const headerWords = 8
	from, to := t.span()
	for at := to; at <= from+len(t.records)*t.stride+4 && at <= to+t.stride+4; at += 4 {
		bases = append(bases, at-first)
	}
	bases = append(bases, from, -first, 4-first, 8-first, 12-first, 16-first)
	if end != nowhere {
		bases = append(bases, t.size&^3-end, from-end)
	}
	for at := 0; at < 4*headerWords && t.origin == 0; at += 4 {
		if value := int(t.word(at)); value%4 == 0 && value > 0 && value < t.size {
			bases = append(bases, value)
		}
	}
	return bases
}
