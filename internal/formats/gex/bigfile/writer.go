package bigfile

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// layOut gives the records their offsets, and returns the table and the size of all, in whole sectors.
func layOut(records []record) (table []byte, size int64, err error) {
	w := binio.NewWriter(binio.BigEndian)
	w.U32(uint32(len(records)))
	w.String(emptyRecord)
	size = binio.RoundUp(tableSize(len(records)), sector)
	for _, rec := range records {
		w.U32(rec.id, uint32(rec.size), uint32(size))
		size += binio.RoundUp(rec.size, sector)
	}
	if size > math.MaxUint32 {
		return nil, 0, fault.DoesNotFit("it would take %d bytes, and a bigfile holds under 4 GiB", size)
	}
	return w.Data(), size, nil
}

// pad fills the sector in which size bytes end.
func pad(w *format.Writing, size int64) error { return w.Put(make([]byte, -size&(sector-1))) }

// rebuild keeps order, ids and duplicates, as the game opens members by number, and even the bytes between them.
func rebuild(w *format.Writing, list format.List) error {
	old, err := readTable(w.Original, w.Original.BigEndian())
	if err := cmp.Or(err, list.CheckNumbering(1)); err != nil {
		return err
	}
	if why := irregularity(old, w.Original.Size()); why != "" {
		return fault.Damaged("%s", why)
	}
	records := slices.Clone(old)
	for i, entry := range list {
		if entry.Fate == format.Added {
			records = append(records, record{id: uint32(i + 1)})
			w.Note("a new member gets its number as its id")
		}
		records[i].size = entry.Size
	}
	table, _, err := layOut(records)
	if err != nil {
		return err
	}
	// starts holds where each old member begins, and then the file's end.
	starts := make([]int64, 0, len(old)+1)
	for _, rec := range old {
		starts = append(starts, rec.offset)
	}
	starts = append(starts, w.Original.Size())
	if err := w.Put(table); err != nil {
		return err
	}
	if tableEnd := int64(len(table)); tableEnd <= starts[0] {
		err = w.Keep(tableEnd, starts[0]-tableEnd)
	} else {
		err = pad(w, tableEnd)
	}
	for i := 0; i < len(list) && err == nil; i++ {
		entry := list[i]
		if err := entry.CopyTo(w); err != nil {
			return err
		}
		followedByNew := i+1 >= len(old) && len(list) > len(old)
		switch {
		case !followedByNew && entry.Size == old[i].size:
			err = w.Keep(starts[i]+entry.Size, starts[i+1]-starts[i]-entry.Size)
		case followedByNew || starts[i+1]%sector == 0:
			err = pad(w, entry.Size)
		}
	}
	return cmp.Or(err, w.Context.Err())
}

// A packed is a file, or a folder that becomes a nested bigfile.
type packed struct {
	format.Member
	inside []*packed
	table  []byte
}

func pack(w *format.Writing, members []format.Member) error {
	root := &packed{Member: format.Member{Folder: true}}
	folders := map[string]*packed{"": root}
	var add func(format.Member) *packed
	add = func(m format.Member) *packed {
		p, above := &packed{Member: m}, format.Member{Path: m.Path[:len(m.Path)-1], Folder: true}
		parent := folders[above.SlashPath()]
		if parent == nil {
			parent = add(above)
		}
		parent.inside = append(parent.inside, p)
		if m.Folder {
			folders[p.SlashPath()] = p
		}
		return p
	}
	for _, m := range members {
		add(m)
	}
	if err := root.plan(w); err != nil {
		return err
	}
	return root.write(w)
}

// plan settles a folder's order, table and size.
func (p *packed) plan(w *format.Writing) (err error) {
	if len(p.inside) == 0 {
		return fault.DoesNotFit("the folder %q is empty, and a bigfile holds at least one member", p.SlashPath())
	}
	numbered := slices.ContainsFunc(p.inside, func(m *packed) bool { return m.number() > 0 })
	if numbered {
		slices.SortStableFunc(p.inside, func(a, b *packed) int { return a.number() - b.number() })
		w.Note("numbered members get their numbers as ids; rebuild and replace keep an original's hashes")
	}
	records := make([]record, len(p.inside))
	for i, m := range p.inside {
		if numbered && m.number() != i+1 {
			return fault.DoesNotFit("%s stands where member %03d should; the game opens members by number, so pack needs all "+
				"of them and no others, as extract writes them without --dedupe and --by-type", m.SlashPath(), i+1)
		}
		if m.Folder {
			if err := m.plan(w); err != nil {
				return err
			}
		}
		records[i] = record{id: uint32(i + 1), size: m.Size}
		if !numbered {
			records[i].id = hash(m.SlashPath())
		}
	}
	p.table, p.Size, err = layOut(records)
	return err
}

// number returns the position that a name such as "012" or "012.bin" gives, or 0.
func (p *packed) number() int {
	digits, _, _ := strings.Cut(p.Path[len(p.Path)-1], ".")
	n, _ := strconv.ParseUint(digits, 10, 31)
	return int(n)
}

func (p *packed) write(w *format.Writing) (err error) {
	if err := w.Context.Err(); err != nil {
		return err
	}
	if !p.Folder {
		if err := p.CopyTo(w); err != nil {
			return err
		}
		return pad(w, p.Size)
	}
	if err = w.Put(p.table); err == nil {
		err = pad(w, int64(len(p.table)))
	}
	for i := 0; i < len(p.inside) && err == nil; i++ {
		err = p.inside[i].write(w)
	}
	return err
}
