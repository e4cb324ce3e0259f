package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A recipe is one layout of an archive.
type recipe struct {
	Shape                   string // pair, offsets, sizes, hops
	Big, Last, Shuffled     bool
	Relative, Count, Hashes bool
	Width, Align, Unit      int
	Name                    int // the field's width; 0 for none, -1 ended by a zero, -2 after a length
	Magic, Members          int
	Order                   []string
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomRecipe(r *rand.Rand) recipe {
	c := recipe{Shape: pick(r, "pair", "pair", "pair", "offsets", "sizes", "hops"), Big: r.IntN(3) == 0, Width: pick(r, 4, 4, 4, 2),
		Align: pick(r, 1, 1, 1, 2, 4, 16), Unit: 1, Name: pick(r, 0, 8, 12, 13, 16, 32, 56, -1, -2), Magic: pick(r, 0, 3, 4, 8, 12),
		Members: 3 + r.IntN(pick(r, 10, 40, 120)), Count: r.IntN(4) > 0, Hashes: r.IntN(3) == 0, Last: r.IntN(3) == 0}
	switch c.Shape {
	case "pair":
		c.Order, c.Shuffled, c.Relative = []string{"offset", "size"}, r.IntN(4) == 0, !c.Last && r.IntN(5) == 0
		if r.IntN(4) == 0 {
			c.Align = pick(r, 512, 2048)
			c.Unit = pick(r, 1, c.Align)
		}
	case "offsets":
		c.Order, c.Align = []string{"offset"}, 1
	case "sizes":
		c.Order, c.Count = []string{"size"}, true
	case "hops":
		c.Order, c.Last, c.Name = []string{"size"}, false, max(c.Name, -12*c.Name)
	}
	if c.Order = append(c.Order, "name"); c.Hashes {
		c.Order = append(c.Order, "hash")
	}
	if c.Width == 2 && c.Align > 16 {
		c.Unit = c.Align
	}
	r.Shuffle(len(c.Order), func(i, j int) { c.Order[i], c.Order[j] = c.Order[j], c.Order[i] })
	return c
}

// content is noise, text, sparse numbers or a wave.
func content(r *rand.Rand, size int) []byte {
	data, kind := make([]byte, size), r.IntN(4)
	for i := range data {
		switch {
		case kind == 0 || kind == 2 && i%4 == 0:
			data[i] = byte(r.Uint32())
		case kind == 1:
			data[i] = "etaoin shrdlu\n"[r.IntN(14)]
		case kind == 3:
			data[i] = byte(128 + 90*math.Sin(float64(i)/7))
		}
	}
	return data
}

func (c recipe) build(r *rand.Rand) (file []byte, members [][]byte) {
	order := map[bool]binary.AppendByteOrder{true: binary.BigEndian, false: binary.LittleEndian}[c.Big]
	number := func(dst []byte, v, width int) []byte {
		if width == 2 {
			return order.AppendUint16(dst, uint16(v))
		}
		return order.AppendUint32(dst, uint32(v))
	}
	pad := func(data []byte) []byte { return append(data, make([]byte, -len(data)&(c.Align-1))...) }
	largest := 6000
	if c.Width == 2 && c.Unit == 1 {
		largest = 50000 / c.Members
	}
	var names [][]byte
	for n := range c.Members {
		size := 20 + r.IntN(largest)
		if c.Shape == "pair" && c.Name != 0 && r.IntN(20) == 0 {
			size = 0
		}
		members = append(members, content(r, size))
		name := fmt.Appendf(nil, "%s%d.%s", pick(r, "MAP", "sound", "Title", "X"), n, pick(r, "DAT", "pcx", "L"))
		switch {
		case c.Name >= 0: // with stale bytes after the zero
			name = slices.Concat(name, []byte{0}, pick(r, make([]byte, 56), content(r, 56)))[:c.Name]
		case c.Name == -1:
			name = append(name, 0)
		default:
			name = append([]byte{byte(len(name))}, name...)
		}
		names = append(names, name)
	}
	offsets := make([]int, c.Members)
	record := func(dst []byte, n int) []byte {
		for _, f := range c.Order {
			switch f {
			case "offset":
				dst = number(dst, offsets[n]/c.Unit, c.Width)
			case "size":
				dst = number(dst, len(members[n]), c.Width)
			case "hash":
				dst = number(dst, int(r.Uint32()), 4)
			default:
				dst = append(dst, names[n]...)
			}
		}
		return dst
	}
	table := func(dst []byte) []byte {
		for n := range c.Members {
			dst = record(dst, n)
		}
		return dst
	}
	header := func(tableAt int) []byte {
		h := bytes.Clone([]byte("ARCHIVE-FILE")[:c.Magic])
		if c.Count {
			h = number(h, c.Members, c.Width)
		}
		if c.Last {
			h = number(h, tableAt, 4)
		}
		return h
	}
	if file = header(0); c.Shape == "hops" {
		for n, member := range members {
			file = append(record(file, n), pad(bytes.Clone(member))...)
		}
		return file, members
	}
	if !c.Last {
		file = table(file)
	}
	file = pad(file)
	base, places := 0, r.Perm(c.Members)
	if c.Relative {
		base = len(file)
	}
	if !c.Shuffled {
		slices.Sort(places)
	}
	for _, n := range places {
		offsets[n], file = len(file)-base, pad(append(file, members[n]...))
	}
	if copy(file, header(len(file))); c.Last {
		return table(file), members
	}
	copy(file, table(header(0)))
	return file, members
}
