package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/executable"
)

// growthUnit keeps what follows a section aligned as it was.
const growthUnit = 16

// A rebuilding is an executable with new sections. Nothing moves unless one packs to more than it did.
type rebuilding struct {
	*format.Splicer
	data    []byte                    // the original, whose tables are mended in place
	changed map[uint32]changedSection // by its old end, which is also that of its segment
}

type changedSection struct{ oldOffset, newSize uint32 }

func rebuild(w *format.Writing, replaced map[int]format.Member) error {
	f, err := read(w.Original)
	if err != nil {
		return err
	}
	old, err := w.Original.Bytes()
	if err != nil {
		return err
	}
	r := &rebuilding{data: slices.Clone(old), changed: map[uint32]changedSection{}}
	r.Splicer = format.NewSplicer(format.FromBytes(w.Name, r.data, format.Env{}))
	stored := slices.DeleteFunc(slices.Clone(f.sections), func(s section) bool { return !s.stored() })
	for _, i := range slices.Sorted(maps.Keys(replaced)) {
		s := stored[i]
		data, err := executable.NewSection(w, replaced[i], int64(len(s.data)))
		if err != nil {
			return err
		}
		if bytes.Equal(data, s.data) {
			continue
		}
		if s.compressed() {
			data = lzss.Encode(lzss.M2, data)
			w.Note("packed again")
		}
		if f.isSigned() {
			executable.WarnOfSignature(w)
		}
		r.replace(s, data)
	}
	if err := r.mendTables(); err != nil {
		return fault.Damaged("its tables cannot be written anew: %w", err)
	}
	return r.Write(w)
}

func (r *rebuilding) replace(s section, data []byte) {
	size, oldSize := int64(len(data)), int64(s.size)
	growth := binio.RoundUp(max(size-oldSize, 0), growthUnit)
	r.Replace(int64(s.offset), oldSize, format.MemberOf("", data), format.Padding(oldSize+growth-size))
	r.changed[s.offset+s.size] = changedSection{oldOffset: s.offset, newSize: uint32(size)}
}

// follow mends the offset and the size of a range of the file.
func (r *rebuilding) follow(offset, size *uint32) {
	end := *offset + *size
	newEnd := uint32(r.Moved(int64(end)))
	if s, changed := r.changed[end]; changed {
		newEnd = uint32(r.Moved(int64(s.oldOffset))) + s.newSize
	}
	*offset = uint32(r.Moved(int64(*offset)))
	if *size > 0 {
		*size = newEnd - *offset
	}
}

func (r *rebuilding) mendTables() error {
	var header elf.Header32
	err := mend(r.data, 0, func(h *elf.Header32) {
		header = *h
		h.Phoff = uint32(r.Moved(int64(h.Phoff)))
		h.Shoff = uint32(r.Moved(int64(h.Shoff)))
	})
	for i := range int64(header.Phnum) {
		at := int64(header.Phoff) + i*int64(header.Phentsize)
		err = fault.Join(err, mend(r.data, at, func(p *elf.Prog32) { r.follow(&p.Off, &p.Filesz) }))
	}
	for i := range int64(header.Shnum) {
		at := int64(header.Shoff) + i*int64(header.Shentsize)
		err = fault.Join(err, mend(r.data, at, func(s *elf.Section32) {
			if kind := elf.SectionType(s.Type); kind == elf.SHT_NULL || kind == elf.SHT_NOBITS {
				r.follow(&s.Off, new(uint32))
			} else {
				r.follow(&s.Off, &s.Size)
			}
		}))
	}
	return err
}

// mend changes a record in place.
func mend[Record any](data []byte, at int64, change func(*Record)) error {
	var record Record
	data = data[min(at, int64(len(data))):]
	if _, err := binary.Decode(data, binary.BigEndian, &record); err != nil {
		return err
	}
	change(&record)
	_, err := binary.Encode(data, binary.BigEndian, &record)
	return err
}
