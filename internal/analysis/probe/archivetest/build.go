package archivetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// An Archive is what a recipe gives. Index is nil unless the table is beside the file.
type Archive struct {
	File, Index []byte
	Members     [][]byte
}

// A slot is a record. One with no data is empty.
type slot struct {
	name, data  []byte
	offset      int
	hash, whole int
}

type builder struct {
	Recipe
	slots []slot
}

// Build makes an archive.
func (c Recipe) Build(r *rand.Rand) (a Archive) {
	b := builder{Recipe: c}
	for n := range c.Members {
		for c.Twist == "empty slots" && r.IntN(4) == 0 {
			b.slots = append(b.slots, slot{name: make([]byte, c.Name)})
		}
		s := slot{name: b.storedName(r, name(r, n)), data: c.member(r), hash: int(r.Uint32())}
		s.whole = len(s.data) * pick(r, 1, 2, 3)
		b.slots, a.Members = append(b.slots, s), append(a.Members, s.data)
	}
	if c.Shape == "chain" {
		a.File = b.header(0, 0)
		for _, s := range b.slots {
			a.File = append(b.record(a.File, s), b.pad(slices.Clone(s.data))...)
		}
		return a
	}
	var front []byte
	switch c.Place {
	case "first":
		front = b.pad(slices.Concat(b.header(0, 0), b.table(0), b.lists(r)))
	case "last":
		front = b.pad(b.header(0, 0))
	}
	a.File = b.layOut(r, front)
	end := len(a.File)
	if c.Relative {
		end -= len(front)
	}
	table := b.table(end)
	switch c.Place {
	case "first":
		copy(a.File, append(b.header(0, len(front)), table...))
	case "last":
		copy(a.File, b.header(len(a.File), 0))
		a.File = append(a.File, table...)
	case "trailer":
		a.File = slices.Concat(a.File, table, b.header(len(a.File), 0))
	case "beside":
		a.Index = append(b.header(0, 0), table...)
	}
	if c.Twist == "data after" {
		a.File = append(a.File, Content(r, len(a.File)/8)...)
	}
	return a
}

func (b *builder) layOut(r *rand.Rand, file []byte) []byte {
	base, places := 0, r.Perm(len(b.slots))
	if b.Relative {
		base = len(file)
	}
	if !b.Shuffled {
		slices.Sort(places)
	}
	for _, n := range places {
		s := &b.slots[n]
		if s.data == nil {
			continue
		}
		s.offset = len(file) - base
		switch b.Twist {
		case "member headers":
			file = b.number(append(file, "HEAD"...), len(s.data), 4)
		case "inner sizes":
			file = b.number(file, len(s.data), 4)
		}
		file = b.pad(append(file, s.data...))
	}
	return file
}

func (b *builder) pad(data []byte) []byte {
	return append(data, make([]byte, -len(data)&(b.Align-1))...)
}

func (b *builder) number(dst []byte, value, width int) []byte {
	for i := range width {
		if b.Big {
			i = width - 1 - i
		}
		dst = append(dst, byte(uint64(value)>>(8*i)))
	}
	return dst
}

func (b *builder) storedName(r *rand.Rand, name []byte) []byte {
	switch b.Name {
	case zeroEnded:
		return append(name, 0)
	case counted:
		return append([]byte{byte(len(name))}, name...)
	case countedAndPadded:
		name = append(name, make([]byte, -len(name)&3)...)
		return append(b.number(nil, len(name), 4), name...)
	}
	stale := pick(r, make([]byte, b.Name), Content(r, b.Name))
	return slices.Concat(name, []byte{0}, stale)[:b.Name]
}

func (b *builder) header(tableAt, dataAt int) []byte {
	header := []byte("ARCHIVE-FILE"[:b.Magic])
	if b.Count {
		header = b.number(header, len(b.slots), min(b.Width+b.Width%2, 4))
	}
	if b.Place == "last" || b.Place == "trailer" {
		header = b.number(header, tableAt, 4)
	}
	if b.Twist == "name pool" && b.Magic > 4 {
		header = b.number(header, dataAt, 4)
	}
	return header
}

// table returns the records. end is the offset at which the members end.
func (b *builder) table(end int) (table []byte) {
	for n, s := range b.slots {
		if b.Twist == "folders" && n%5 == 0 {
			table = b.number(append(table, b.storedName(nil, fmt.Appendf(nil, "folder%d", n))...), 5, 2)
		}
		table = b.record(table, s)
	}
	switch {
	case b.Shape == "arrays":
		for _, s := range b.slots {
			table = b.number(table, len(s.data), 2+b.Magic&4/2)
		}
	case b.Twist == "spare slots":
		table = append(table, make([]byte, len(table))...)
	case b.Name == 0 && (b.Twist == "closed" || b.Twist == "beside" && b.Shape == "offsets"):
		table = b.record(table, slot{offset: end})
	}
	return table
}

// lists returns the names that stand after the table.
func (b *builder) lists(r *rand.Rand) (lists []byte) {
	for n := range b.slots {
		switch b.Twist {
		case "name pool":
			lists = append(append(lists, name(r, n)...), 0)
		case "name table":
			lists = append(lists, append(name(r, n), make([]byte, 20)...)[:20]...)
		}
	}
	return lists
}

func (b *builder) record(dst []byte, s slot) []byte {
	size := len(s.data)
	for _, field := range b.Order {
		switch {
		case field == "offset":
			dst = b.number(dst, s.offset/b.Unit, b.Width)
		case field == "start and end":
			dst = b.number(b.number(dst, s.offset, 4), s.offset+size, 4)
		case field == "size" && b.Twist == "digits":
			dst = fmt.Appendf(dst, "%-10d", size)
		case field == "size" && b.Twist == "sector sizes":
			dst = b.number(dst, size/b.Unit, b.Width)
		case field == "size" && b.Twist == "whole sizes":
			dst = b.number(dst, size+8, 4)
		case field == "size":
			dst = b.number(dst, size, b.Width)
		case field == "whole size":
			dst = b.number(dst, s.whole, 4)
		case field == "hash":
			dst = b.number(dst, s.hash, 4)
		case field == "tag":
			dst = append(dst, []string{"BODY", "BODY", "PALS"}[s.hash%3]...)
		default:
			dst = append(dst, s.name...)
		}
	}
	return dst
}
