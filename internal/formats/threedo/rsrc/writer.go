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

const (
	layoutAt      = 8
	tableOffsetAt = 16
	tableHeader   = 16
	word          = 4
)

// spareBytes is what each memory layout leaves before a block, for the loader's own use.
var spareBytes = map[uint32]int64{1: 16, 2: 8}

// A splice puts pieces in place of a range of the original.
type splice struct {
	at, replaced int64
	pieces       []format.Member
	shift        int64 // of all that follows, by this splice and those before
}

// rebuild keeps the order of everything, and the bytes between. What follows an edited member moves by whole words.
func rebuild(w *format.Writing, changed map[int]format.Member) error {
	src := w.Original
	tableAt, records, err := readTable(src)
	if err != nil {
		return err
	}
	header, table := make([]byte, headerSize), make([]byte, tableHeader+len(records)*recordSize)
	if err := fault.Join(binio.ReadFull(src, header, 0), binio.ReadFull(src, table, tableAt)); err != nil {
		return err
	}
	if tableAt < headerSize {
		return fault.DamagedAt("table offset", tableOffsetAt, "the table lies in the header")
	}
	splices := []splice{{at: 0, replaced: headerSize, pieces: []format.Member{format.MemberOf("", header)}},
		{at: tableAt, replaced: int64(len(table)), pieces: []format.Member{format.MemberOf("", table)}}}
	shared := sharing(records, record{size: headerSize}, record{offset: tableAt, size: int64(len(table))})
	for i, rec := range records {
		if rec.offset+rec.size > src.Size() && len(changed) > 0 {
			return fault.Damaged("%s is cut short, so nothing after it has a place", rec.name())
		}
		if member, edited := changed[i]; edited && !shared[i] {
			splices = append(splices, splice{at: rec.offset, replaced: rec.size, pieces: []format.Member{member, padding((rec.size - member.Size) & (word - 1))}})
		}
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Compare(a.at, b.at) })
	var pieces []format.Member
	var done, shift int64
	for i, s := range splices {
		pieces = append(append(pieces, src.Stored(nil, done, s.at-done)), s.pieces...)
		done, shift = s.at+s.replaced, shift+sizeOf(s.pieces)-s.replaced
		splices[i].shift = shift
	}
	pieces = append(pieces, src.Stored(nil, done, src.Size()-done))
	moved := func(offset int64) int64 {
		after, _ := slices.BinarySearchFunc(splices, offset, func(s splice, at int64) int { return cmp.Compare(s.at, at) })
		return offset + splices[max(after-1, 0)].shift
	}
	end := src.Size() + shift
	for i, rec := range records {
		rec.offset = moved(rec.offset)
		if member, edited := changed[i]; edited {
			rec.size = member.Size
			if shared[i] {
				rec.offset = binio.RoundUp(end, word) + spareBytes[binary.BigEndian.Uint32(header[layoutAt:])]
				pieces, end = append(pieces, padding(rec.offset-end), member), rec.offset+rec.size
			}
		}
		binary.BigEndian.PutUint64(table[tableHeader+i*recordSize+8:], uint64(rec.offset)<<32|uint64(rec.size))
	}
	if moved(tableAt) != tableAt {
		binary.BigEndian.PutUint32(header[tableOffsetAt:], uint32(moved(tableAt)))
	}
	return writeAll(w, pieces)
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

func padding(size int64) format.Member { return format.MemberOf("", make([]byte, size)) }

func sizeOf(pieces []format.Member) (size int64) {
	for _, piece := range pieces {
		size += piece.Size
	}
	return size
}

func writeAll(w *format.Writing, pieces []format.Member) error {
	if size := sizeOf(pieces); size > math.MaxUint32 {
		return fault.DoesNotFit("it would take %d bytes, and a bundle holds under 4 GiB", size)
	}
	for _, piece := range pieces {
		if err := fault.Join(piece.CopyTo(w), w.Context.Err()); err != nil {
			return err
		}
	}
	return nil
}

// pack writes a bundle whose members are loaded one by one.
func pack(w *format.Writing, members []format.Member) error {
	tableSize := tableHeader + len(members)*recordSize
	out := binio.NewWriter(binio.BigEndian)
	out.String("RSRC")
	out.U32(headerSize, 0, 0, headerSize, uint32(tableSize))
	out.Align(headerSize)
	out.String("RTBL")
	out.U32(uint32(tableSize), uint32(len(members)), 0)
	var pieces []format.Member
	at, taken := int64(headerSize+tableSize), make(map[record]bool)
	for _, member := range members {
		name := strings.Join(member.Path, "/")
		digits, kind, _ := strings.Cut(name, ".")
		id, err := strconv.ParseInt(digits, 10, 32)
		key := record{kind: kind, id: int32(id)}
		if err != nil || member.Folder || len(kind) > word || kind == "" || taken[key] {
			return fault.DoesNotFit("%q: a bundle holds files that are each named by their own id and type, as in 1000.AIFF", name)
		}
		taken[key] = true
		out.Padded(kind+"   ", word)
		out.U32(uint32(id), uint32(at), uint32(member.Size), 0, 0, 0, 0)
		pieces, at = append(pieces, member, padding(-member.Size&(word-1))), at+binio.RoundUp(member.Size, word)
	}
	return writeAll(w, slices.Insert(pieces, 0, format.MemberOf("", out.Data())))
}
