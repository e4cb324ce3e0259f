package aif

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/aifpack"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/executable"
)

// Offsets of the fields that packing changes: in the file, and in its unpacker.
const (
	signatureOffsetAt = 0xB0

	ownOffsetAt = 8
	leadAt      = 16
)

func rebuild(w *format.Writing, replaced map[int]format.Member) error {
	f, err := read(w.Original)
	if err != nil {
		return err
	}
	image := slices.Clone(f.image)
	sections := make(map[string]section)
	for _, s := range f.sections() {
		sections[s.name] = s
	}
	for _, member := range replaced {
		if member.SlashPath() == wholeImage && len(replaced) > 1 {
			return fault.DoesNotFit("both its image and a section of that are edited; undo one of the edits")
		}
		section := sections[member.SlashPath()]
		data, err := executable.NewSection(w, member, section.size)
		if err != nil {
			return err
		}
		copy(image[section.offset:], data)
	}
	if slices.Equal(image, f.image) {
		return w.Keep(0, w.Original.Size())
	}
	if f.signed {
		executable.WarnOfSignature(w)
	}
	if f.unpacker == 0 {
		return w.Put(image)
	}
	return f.pack(w, image)
}

// pack writes an image with the original's tables and unpacker. The file keeps its length unless the stream outgrows its place.
func (f *file) pack(w *format.Writing, image []byte) error {
	old, err := w.Original.Bytes()
	if err != nil {
		return err
	}
	if int64(len(old)) < f.unpacker+unpackerSize || f.unpacker%4 != 0 {
		return fault.Damaged("its unpacker at offset %d is not whole", f.unpacker)
	}
	if binary.BigEndian.Uint32(image) != noOperation {
		return fault.DoesNotFit("the image must be an unpacked program, whose first word is %08X", uint32(noOperation))
	}
	room := int(f.unpacker) - headersSize
	stream, lead := aifpack.Encode(image[headersSize:], aifpack.TablesOf(old[headersSize:]))
	growth := max(binio.RoundUp(len(stream), 4)-room, 0)
	head := slices.Clone(image[:headersSize])
	unpacker := slices.Clone(old[f.unpacker:])
	put := func(in []byte, at, value int) { binary.BigEndian.PutUint32(in[at:], uint32(value)) }
	get := func(in []byte, at int) int { return int(binary.BigEndian.Uint32(in[at:])) }
	put(head, 0, get(old, 0)+growth/4) // the call to the unpacker, which counts words
	put(unpacker, ownOffsetAt, int(f.unpacker)+growth)
	// The unpacker first moves the stream up by this much, and itself after it.
	put(unpacker, leadAt, max(get(unpacker, leadAt), binio.RoundUp(lead, 4)))
	if f.signed {
		put(head, signatureOffsetAt, get(old, signatureOffsetAt)+growth)
	}
	w.Note("packed again")
	return w.Put(slices.Concat(head, stream, make([]byte, room+growth-len(stream)), unpacker))
}
