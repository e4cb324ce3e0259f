// Package pak reads and writes the entries of Alone in the Dark's archives, whatever they hold.
package pak

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// A Method is how an entry is compressed.
type Method uint8

// The methods.
const (
	Stored   Method = 0
	Imploded Method = 1
	Deflated Method = 4
)

var methods = map[Method]struct {
	name      string
	expansion int64 // the most bytes that a byte of payload can decode to
}{Stored: {"stored", 1}, Imploded: {"implode", implode.MaxExpansion}, Deflated: {"deflate", 1032}}

func (m Method) String() string { return methods[m].name }

// An Entry is one file of an archive.
type Entry struct {
	Name   string // empty in most editions
	Size   int64  // decoded; 0 if Err is set
	Method Method
	// Err says that the header makes no sense, so that nothing of the entry can be read.
	Err error

	src   *format.Source
	flags implode.Flags
	// These are offsets in the archive. A prefix may lie between the start and the sizes.
	start, sizesAt, payloadAt, end int64
}

// Slots returns the length of the table that a file opens with, or 0 if it cannot be an archive.
func Slots(src *format.Source) int {
	head := src.Head()
	if len(head) < 8 || binary.LittleEndian.Uint32(head) != 0 {
		return 0
	}
	first := int64(binary.LittleEndian.Uint32(head[4:]))
	if first < 8 || first%4 != 0 || first >= src.Size() {
		return 0
	}
	return int(first/4 - 1)
}

// Read returns all entries.
func Read(src *format.Source) ([]Entry, error) { return ReadFirst(src, src.Limits().Members+1) }

// ReadFirst returns at most so many entries.
func ReadFirst(src *format.Source, most int) ([]Entry, error) {
	r := src.LittleEndian()
	var offsets []int64
	r.Group("table", func() {
		r.Check(r.U32("mark") == 0, "it is not 0")
		first := int64(r.U32("offset"))
		if !r.Check(first >= 8 && first%4 == 0 && first <= r.Size(), "a table cannot be %d bytes long", first) {
			return
		}
		offsets = append(offsets, first)
		for r.Pos() < first && len(offsets) < most {
			offset := int64(r.U32("offset"))
			if offset == 0 && endsTable(r, first) {
				break
			}
			offsets = append(offsets, offset)
		}
	})
	if err := cmp.Or(r.Err(), src.Limits().CheckMembers(len(offsets))); err != nil {
		return nil, err
	}
	entries := make([]Entry, len(offsets))
	for i, offset := range offsets {
		e := &entries[i]
		e.src, e.start = src, offset
		name := fmt.Sprintf("entry %d", i)
		if offset < offsets[0] || offset >= r.Size() {
			slotAt := slotSize * int64(i+1)
			e.fail(fault.DamagedAt(name, slotAt, "its offset is %d, and entries lie from %d to %d", offset, offsets[0], r.Size()))
			continue
		}
		r.Goto(name, offset)
		r.Group(name, func() { e.readHeader(r) })
		e.fail(r.Recover())
	}
	refuseOverlaps(entries)
	return entries, nil
}

// CheckEnd warns of data after the last entry.
func CheckEnd(src *format.Source, entries []Entry) {
	var end int64
	for _, e := range entries {
		if e.Err != nil {
			return
		}
		end = max(end, e.end)
	}
	const junk = 16 // after each payload of a retail archive
	src.EndsAt(end + junk)
}

// endsTable tells a zero slot that ends the table from one that damage has wiped, which an offset follows.
func endsTable(r *binio.Reader, first int64) bool {
	next := r.Peek(4)
	if r.Pos() >= first || next == nil {
		return true
	}
	offset := int64(binary.LittleEndian.Uint32(next))
	return offset <= first || offset >= r.Size()
}

func (e *Entry) fail(err error) {
	if err != nil {
		e.Err, e.Size, e.Name = err, 0, ""
	}
}

func (e *Entry) readHeader(r *binio.Reader) {
	prefix := int64(r.U32("prefix size"))
	if r.Check(prefix == 0 || prefix >= 4, "it is %d", prefix) && prefix > 4 {
		r.Skip("prefix", prefix-4)
	}
	e.sizesAt = r.Pos()
	packed := int64(r.U32("payload size"))
	e.Size = int64(r.U32("decoded size"))
	e.Method = Method(r.U8("method"))
	r.Check(e.Method.String() != "", "it is %d, not 0, 1 or 4", e.Method)
	isPossible := e.Size <= packed*methods[e.Method].expansion && (e.Method != Stored || e.Size == packed)
	r.Check(isPossible, "%v cannot make %d bytes of %d", e.Method, e.Size, packed)
	e.flags = implode.Flags(r.U8("flags"))
	if size := int64(r.U16("name size")); size > 0 {
		r.Skip("name tag", min(size, 2))
		e.Name = r.Padded("name", max(size-2, 0))
	}
	e.payloadAt = r.Pos()
	r.Skip("payload", packed)
	e.end = r.Pos()
}

// refuseOverlaps blames an entry that reaches into the next sound one, so that no bytes are decoded twice.
func refuseOverlaps(entries []Entry) {
	order := inFileOrder(entries)
	for i := 1; i < len(order); i++ {
		if e, next := &entries[order[i-1]], order[i]; e.end > entries[next].start {
			e.fail(fault.DamagedAt(fmt.Sprintf("entry %d", order[i-1]), e.start, "it runs into entry %d, at %d", next, entries[next].start))
		}
	}
}

// inFileOrder returns the numbers of the sound entries.
func inFileOrder(entries []Entry) (order []int) {
	for i := range entries {
		if entries[i].Err == nil {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(entries[a].start, entries[b].start) })
	return order
}

// Bytes decodes the entry.
func (e *Entry) Bytes() ([]byte, error) {
	if err := cmp.Or(e.Err, e.src.Limits().CheckMemory("the entry", max(e.Size, e.end-e.payloadAt))); err != nil || e.Size == 0 {
		return nil, err
	}
	payload := make([]byte, e.end-e.payloadAt)
	if err := binio.ReadFull(e.src, payload, e.payloadAt); err != nil || e.Method == Stored {
		return payload, err
	}
	if e.Method == Deflated {
		var data bytes.Buffer
		err := format.CopyExactly(&data, flate.NewReader(bytes.NewReader(payload)), e.Size)
		return data.Bytes(), err
	}
	data := make([]byte, e.Size)
	return data, implode.Decode(data, payload, e.flags)
}

// Source decodes the entry, as a file that shares the archive's settings and warnings.
func (e *Entry) Source() (*format.Source, error) {
	data, err := e.Bytes()
	if err != nil {
		return nil, err
	}
	return e.src.View(bytes.NewReader(data), e.Size), nil
}

// Member returns the entry under a name.
func (e *Entry) Member(name string) format.Member {
	if e.Err == nil && e.Method == Stored {
		return e.src.Stored([]string{name}, e.payloadAt, e.Size)
	}
	return format.Member{Path: []string{name}, Size: e.Size, Err: e.Err, Open: func() (io.ReaderAt, error) {
		data, err := e.Bytes()
		if err != nil {
			return nil, err
		}
		return bytes.NewReader(data), nil
	}}
}
