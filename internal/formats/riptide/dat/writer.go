package dat

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// rebuild changes only sizes and offsets in the records that stay, and keeps whatever lies between and after the members.
func rebuild(w *format.Writing, list format.List) error {
	table, err := readTable(w.Original)
	if err != nil {
		return err
	}
	oldHead := w.Original.LittleEndian().Bytes("table", tableEnd(len(table)))
	if oldHead == nil {
		return fault.Damaged("the table cannot be read")
	}
	if err := checkSprites(w, table, list); err != nil {
		return err
	}
	splicer := format.NewSplicer(w.Original)
	var rows []row
	taken, dataEnd := make(map[string]string), tableEnd(len(table))
	for i, r := range table {
		dataEnd = max(dataEnd, r.offset+r.size)
		fields, entry := oldHead[tableEnd(i):tableEnd(i+1)], list[i]
		if entry.Fate != format.Kept {
			if err := checkApart(table, i, w.Original.Size()); err != nil {
				return err
			}
		}
		switch entry.Fate {
		case format.Removed:
			splicer.Replace(r.offset, r.size)
			continue
		case format.Replaced:
			if err := accept(w, r.name, entry.Member, w.Original.Slice(r.offset, r.size)); err != nil {
				return err
			}
			rows = append(rows, row{fields, entry.Size, splicer.Replace(r.offset, r.size, entry.Member).Offset})
		default:
			rows = append(rows, row{fields, r.size, func() int64 { return splicer.Moved(r.offset) }})
		}
		taken[strings.ToUpper(r.name)] = r.name
	}
	for _, member := range list.Added() {
		if dataEnd > w.Original.Size() {
			return fault.Damaged("the archive is cut short, so a new member has no place")
		}
		fields, err := newRecord(w, member, taken)
		if err != nil {
			return err
		}
		rows = append(rows, row{fields, member.Size, splicer.Replace(dataEnd, 0, member).Offset})
	}
	head := make([]byte, tableEnd(len(rows)))
	splicer.Replace(0, int64(len(oldHead)), format.MemberOf("", head))
	if err := cmp.Or(fillTable(head, rows), checkSize(splicer.Size())); err != nil {
		return err
	}
	return splicer.Write(w)
}

// A row is a record of the new table.
type row struct {
	fields []byte
	size   int64
	offset func() int64 // known once all is spliced
}

func fillTable(head []byte, rows []row) error {
	if len(rows) == 0 || len(rows) > math.MaxUint16 {
		return fault.DoesNotFit("the archive holds 1 to %d files, not %d", math.MaxUint16, len(rows))
	}
	binary.LittleEndian.PutUint16(head, uint16(len(rows)))
	for i, row := range rows {
		fields := head[tableEnd(i):]
		copy(fields, row.fields)
		binary.LittleEndian.PutUint32(fields, uint32(row.size))
		binary.LittleEndian.PutUint32(fields[offsetAt:], uint32(row.offset()))
	}
	return nil
}

// checkApart refuses to change a member whose bytes are not all its own.
func checkApart(table []record, changed int, size int64) error {
	r := table[changed]
	if r.offset < tableEnd(len(table)) || r.offset+r.size > size {
		return fault.Damaged("%s lies outside the archive's data", r.name)
	}
	for i, other := range table {
		if i != changed && other.offset < r.offset+r.size && r.offset < other.offset+other.size {
			return fault.Unsupported("%s shares its bytes with %s; extract the archive and pack it again", r.name, other.name)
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

// newRecord returns a record without its size and offset. taken holds the names so far, by their upper case.
func newRecord(w *format.Writing, m format.Member, taken map[string]string) ([]byte, error) {
	path := m.SlashPath()
	name := strings.ToUpper(path)
	switch {
	case m.Folder || len(m.Path) > 1:
		return nil, fault.DoesNotFit("%s: the archive holds no folders", path)
	case !isName(path) || !isShortName(name):
		return nil, fault.DoesNotFit("%s: a name is a DOS one, of up to 8 letters or digits, a dot and 3 more", path)
	case taken[name] != "":
		return nil, fault.DoesNotFit("%s and %s are one name in upper case", taken[name], path)
	}
	taken[name] = path
	fields := binio.NewWriter(binio.LittleEndian)
	fields.U32(0)
	fields.U16(dosTime(m.ModTime))
	fields.U32(0)
	fields.Padded(name, nameSize)
	return fields.Data(), accept(w, path, m, nil)
}

func pack(w *format.Writing, members []format.Member) error {
	var rows []row
	end, taken := tableEnd(len(members)), make(map[string]string)
	for _, m := range members {
		fields, err := newRecord(w, m, taken)
		if err != nil {
			return err
		}
		offset := end
		rows, end = append(rows, row{fields, m.Size, func() int64 { return offset }}), end+m.Size
	}
	head := make([]byte, tableEnd(len(rows)))
	if err := cmp.Or(fillTable(head, rows), checkSize(end)); err != nil {
		return err
	}
	err := w.Put(head)
	for i := 0; i < len(members) && err == nil; i++ {
		err = cmp.Or(members[i].CopyTo(w), w.Context.Err())
	}
	return err
}

func isShortName(name string) bool {
	stem, ending, _ := strings.Cut(name, ".")
	return stem != "" && len(stem) <= 8 && len(ending) <= 3 && !strings.ContainsAny(stem+ending, ` "*+,./:;<=>?[\]|`)
}
