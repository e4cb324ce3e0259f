package dat

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// rebuild changes only sizes and offsets in the table, and keeps whatever lies between and after the members.
func rebuild(w *format.Writing, changed map[int]format.Member) error {
	table, err := readTable(w.Original)
	if err != nil {
		return err
	}
	order := slices.SortedFunc(maps.Keys(changed), func(a, b int) int { return compareStored(table, a, b) })
	if err := checkApart(table, order, w.Original.Size()); err != nil {
		return err
	}
	head := bytes.Clone(w.Original.LittleEndian().Bytes("table", tableEnd(len(table))))
	if head == nil {
		return fault.Damaged("the table cannot be read")
	}
	growth := make([]int64, len(order)+1) // of the changed members before each
	for n, i := range order {
		growth[n+1] = growth[n] + changed[i].Size - table[i].size
	}
	if err := checkSize(w.Original.Size() + growth[len(order)]); err != nil {
		return err
	}
	for i, r := range table {
		before, isChanged := slices.BinarySearchFunc(order, i, func(a, b int) int { return compareStored(table, a, b) })
		if isChanged {
			r.size = changed[i].Size
		}
		field := head[tableEnd(i):]
		binary.LittleEndian.PutUint32(field, uint32(r.size))
		binary.LittleEndian.PutUint32(field[offsetAt:], uint32(r.offset+growth[before]))
	}
	if err := w.Put(head); err != nil {
		return err
	}
	at := int64(len(head))
	for _, i := range order {
		if err := w.Keep(at, table[i].offset-at); err != nil {
			return err
		}
		if err := putMember(w, table[i].name, changed[i]); err != nil {
			return err
		}
		at = table[i].offset + table[i].size
	}
	return w.Keep(at, w.Original.Size()-at)
}

// compareStored orders members as their bytes lie, an empty one before the one that starts at the same place.
func compareStored(table []record, a, b int) int {
	return cmp.Or(cmp.Compare(table[a].offset, table[b].offset), cmp.Compare(table[a].size, table[b].size), cmp.Compare(a, b))
}

// checkApart refuses to change a member whose bytes are not all its own.
func checkApart(table []record, changed []int, size int64) error {
	for _, i := range changed {
		r := table[i]
		if r.offset < tableEnd(len(table)) || r.offset+r.size > size {
			return fault.Damaged("%s lies outside the archive's data", r.name)
		}
		for j, other := range table {
			if j != i && other.offset < r.offset+r.size && r.offset < other.offset+other.size {
				return fault.Unsupported("%s shares its bytes with %s; extract the archive and pack it again", r.name, other.name)
			}
		}
	}
	return nil
}

func checkSize(size int64) error {
	if size > math.MaxInt32 {
		return fault.DoesNotFit("the archive would have %d bytes, and DOS reads at most %d", size, math.MaxInt32)
	}
	return nil
}

func pack(w *format.Writing, members []format.Member) error {
	if len(members) == 0 || len(members) > math.MaxUint16 {
		return fault.DoesNotFit("the archive holds 1 to %d files, not %d", math.MaxUint16, len(members))
	}
	head, at := binio.NewWriter(binio.LittleEndian), tableEnd(len(members))
	head.U16(uint16(len(members)))
	given := make(map[string]string)
	for _, m := range members {
		path := strings.Join(m.Path, "/")
		name := strings.ToUpper(path)
		switch {
		case m.Folder || len(m.Path) > 1:
			return fault.DoesNotFit("%s: the archive holds no folders", path)
		case !isName(path) || !isShortName(name):
			return fault.DoesNotFit("%s: a name is a DOS one, of up to 8 letters or digits, a dot and 3 more", path)
		case given[name] != "":
			return fault.DoesNotFit("%s and %s are one name in upper case", given[name], path)
		}
		given[name] = path
		head.U32(uint32(m.Size))
		head.U16(dosTime(m.ModTime))
		head.U32(uint32(at))
		head.Padded(name, nameSize)
		at += m.Size
	}
	if err := checkSize(at); err != nil {
		return err
	}
	err := w.Put(head.Data())
	for i := 0; i < len(members) && err == nil; i++ {
		err = cmp.Or(putMember(w, members[i].Path[0], members[i]), w.Context.Err())
	}
	return err
}

func isShortName(name string) bool {
	stem, ending, _ := strings.Cut(name, ".")
	return stem != "" && len(stem) <= 8 && len(ending) <= 3 && !strings.ContainsAny(stem+ending, ` "*+,./:;<=>?[\]|`)
}
