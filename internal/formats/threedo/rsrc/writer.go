package rsrc

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// Offsets of the fields that a rebuild changes.
const (
	layoutAt      = 8 // in the header
	tableOffsetAt = 16
	tableSizeAt   = 20

	ownSizeAt = 4 // in the table
	countAt   = 8

	offsetAt = 8 // in a record
	sizeAt   = 12
)

const word = 4

// spareBytes is what each memory layout leaves before a block, for the loader's own use.
var spareBytes = map[uint32]int64{1: 16, 2: 8}

// A row is a record of the new table.
type row struct {
	fields []byte
	size   int64
	offset func() int64 // known once all is spliced
}

// A rebuilding keeps the order of everything, and the bytes between. What follows an edited member moves by whole words.
type rebuilding struct {
	src     *format.Source
	splicer *format.Splicer
	spare   int64
	rows    []row
}

func rebuild(w *format.Writing, list format.List) error {
	src := w.Original
	tableAt, records, err := readTable(src)
	if err != nil {
		return err
	}
	header, oldTable := make([]byte, headerSize), make([]byte, tableHeaderSize+len(records)*recordSize)
	if err := fault.Join(binio.ReadFull(src, header, 0), binio.ReadFull(src, oldTable, tableAt)); err != nil {
		return err
	}
	if tableAt < headerSize {
		return fault.DamagedAt("table offset", tableOffsetAt, "the table lies in the header")
	}
	if !list.Has(format.Replaced, format.Removed, format.Added) {
		return w.Keep(0, src.Size())
	}
	r := &rebuilding{src: src, splicer: format.NewSplicer(src), spare: spareBytes[binary.BigEndian.Uint32(header[layoutAt:])]}
	shared := sharing(records, record{size: headerSize}, record{offset: tableAt, size: int64(len(oldTable))})
	var atEnd []appended
	taken := make(map[record]bool)
	for i, rec := range records {
		if rec.offset+rec.size > src.Size() {
			return fault.Damaged("%s is cut short, so nothing after it has a place", rec.name())
		}
		fields := oldTable[tableHeaderSize+i*recordSize:][:recordSize]
		atEnd = append(atEnd, r.follow(rec, fields, list[i], shared[i])...)
		if list[i].Fate != format.Removed {
			taken[record{kind: rec.kind, id: rec.id}] = true
		}
	}
	for _, member := range list.Added() {
		fields, err := newRecord(member, taken)
		if err != nil {
			return err
		}
		atEnd = append(atEnd, appended{len(r.rows), member})
		r.rows = append(r.rows, row{fields: fields, size: member.Size})
	}
	r.append(atEnd)
	r.replaceTable(header, oldTable, tableAt)
	if err := checkSize(r.splicer.Size()); err != nil {
		return err
	}
	return r.splicer.Write(w)
}

// replaceTable splices in the header and the new table. It fills them in afterwards, as their sizes move all that follows.
func (r *rebuilding) replaceTable(header, oldTable []byte, tableAt int64) {
	table := make([]byte, tableHeaderSize+len(r.rows)*recordSize)
	growth := int64(len(table) - len(oldTable))
	copy(table, oldTable[:tableHeaderSize])
	r.splicer.Replace(0, headerSize, format.MemberOf("", header))
	newTable := r.splicer.Replace(tableAt, int64(len(oldTable)), format.MemberOf("", table))
	addTo(header[tableOffsetAt:], newTable.Offset()-tableAt)
	addTo(header[tableSizeAt:], growth)
	addTo(table[ownSizeAt:], growth)
	binary.BigEndian.PutUint32(table[countAt:], uint32(len(r.rows)))
	for i, row := range r.rows {
		fields := table[tableHeaderSize+i*recordSize:]
		copy(fields, row.fields)
		locate(fields, row.offset(), row.size)
	}
}

// appended is the bytes of a row that go to the end of the file.
type appended struct {
	row int
	format.Member
}

// follow gives an old record its row, and returns its bytes if they cannot stay where they were.
func (r *rebuilding) follow(rec record, fields []byte, entry format.Entry, shared bool) []appended {
	switch {
	case entry.Fate == format.Kept:
		r.rows = append(r.rows, row{fields, rec.size, func() int64 { return r.splicer.Moved(rec.offset) }})
	case entry.Fate == format.Replaced && shared:
		r.rows = append(r.rows, row{fields: fields, size: entry.Size})
		return []appended{{len(r.rows) - 1, entry.Member}}
	case entry.Fate == format.Replaced:
		splice := r.splicer.Replace(rec.offset, rec.size, entry.Member, format.Padding(toWord(entry.Size-rec.size)))
		r.rows = append(r.rows, row{fields, entry.Size, splice.Offset})
	case !shared:
		r.splicer.Replace(rec.offset, rec.size, format.Padding(toWord(-rec.size)))
	}
	return nil
}

func (r *rebuilding) append(members []appended) {
	sizeBefore := r.src.Size()
	for _, member := range members {
		r.splicer.Replace(r.src.Size(), 0, format.Padding(toWord(sizeBefore)+r.spare))
		splice := r.splicer.Replace(r.src.Size(), 0, member.Member)
		r.rows[member.row].offset = splice.Offset
		sizeBefore = member.Size
	}
}

// toWord returns the padding that makes a size, or a change of size, a whole number of words.
func toWord(size int64) int64 { return -size & (word - 1) }

func addTo(field []byte, change int64) {
	binary.BigEndian.PutUint32(field, binary.BigEndian.Uint32(field)+uint32(change))
}

func locate(fields []byte, offset, size int64) {
	binary.BigEndian.PutUint32(fields[offsetAt:], uint32(offset))
	binary.BigEndian.PutUint32(fields[sizeAt:], uint32(size))
}

// sharing tells the records that have no bytes of their own, and so move to the end when they are edited.
func sharing(records []record, others ...record) []bool {
	all := slices.Concat(records, others)
	shared, order := make([]bool, len(all)), make([]int, 0, len(all))
	for i, rec := range all {
		shared[i] = rec.size == 0
		if rec.size > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(all[a].offset, all[b].offset) })
	furthest := order[0]
	for _, i := range order[1:] {
		end := all[furthest].offset + all[furthest].size
		if all[i].offset < end {
			shared[i], shared[furthest] = true, true
		}
		if all[i].offset+all[i].size > end {
			furthest = i
		}
	}
	return shared
}

func checkSize(size int64) error {
	if size > math.MaxUint32 {
		return fault.DoesNotFit("it would take %d bytes, and a bundle holds under 4 GiB", size)
	}
	return nil
}

// newRecord takes a member's id and type from its name.
func newRecord(member format.Member, taken map[record]bool) ([]byte, error) {
	digits, kind, _ := strings.Cut(member.SlashPath(), ".")
	id, err := strconv.ParseInt(digits, 10, 32)
	key := record{kind: kind, id: int32(id)}
	if err != nil || member.Folder || len(kind) > word || kind == "" || taken[key] {
		return nil, fault.DoesNotFit("%q: a bundle holds files that are each named by their own id and type, as in 1000.AIFF",
			member.SlashPath())
	}
	taken[key] = true
	fields := binio.NewWriter(binio.BigEndian)
	fields.Padded(kind+"   ", word)
	fields.U32(uint32(id))
	fields.Align(recordSize)
	return fields.Data(), nil
}

// pack writes a bundle whose members are loaded one by one.
func pack(w *format.Writing, members []format.Member) error {
	tableSize := tableHeaderSize + len(members)*recordSize
	head := binio.NewWriter(binio.BigEndian)
	head.String("RSRC")
	head.U32(headerSize, 0, 0, headerSize, uint32(tableSize))
	head.Align(headerSize)
	head.String("RTBL")
	head.U32(uint32(tableSize), uint32(len(members)), 0)
	at, taken := int64(headerSize+tableSize), make(map[record]bool)
	for _, member := range members {
		fields, err := newRecord(member, taken)
		if err != nil {
			return err
		}
		locate(fields, at, member.Size)
		head.Bytes(fields)
		at += binio.RoundUp(member.Size, word)
	}
	if err := checkSize(at); err != nil {
		return err
	}
	err := w.Put(head.Data())
	for i := 0; i < len(members) && err == nil; i++ {
		err = cmp.Or(members[i].CopyTo(w), format.Padding(toWord(members[i].Size)).CopyTo(w), w.Context.Err())
	}
	return err
}
