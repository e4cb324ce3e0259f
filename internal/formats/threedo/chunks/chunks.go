// Package chunks walks and writes the flat chunks of 3DO picture files: a tag, a size that counts the 8-byte header, and a body.
package chunks

import (
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const headerSize = 8

var (
	pictureTags = []string{"CCB ", "PDAT", "PLUT", "IMAG", "VDL "}
	otherTags   = []string{"3DO ", "ANIM", "OFST", "XTRA", "CPYR", "DESC", "KWRD", "CRDT"}
)

// Opens reports whether a file that starts with head could be a chain of chunks.
func Opens(head []byte) bool {
	return len(head) >= headerSize && head[4] < 0x10 && binio.IsPrintable(head[:4])
}

// Known reports whether head starts with one of the SDK's own tags.
func Known(head []byte) bool {
	return Opens(head) && (slices.Contains(pictureTags, string(head[:4])) || slices.Contains(otherTags, string(head[:4])))
}

// Walk passes each chunk to visit until it returns false. Junk ends the chain quietly, as real files have it.
// A picture's chunk that is cut short is passed as far as it goes, and is the error.
func Walk(r *binio.Reader, visit func(tag string, body *binio.Reader) bool) error {
	for r.Remaining() >= headerSize {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))-headerSize
		if tag == "3DO " { // a wrapper around all the others
			continue
		}
		var cut error
		if size < 0 || size > binio.RoundUp(r.Remaining(), 4) { // the last chunk may lack its padding
			if !slices.Contains(pictureTags, tag) {
				break
			}
			cut = fault.DamagedAt(name(tag)+" size", r.Offset()-4, "it is %d, and %d bytes are left",
				size+headerSize, r.Remaining()+headerSize)
		}
		more := size >= 0 && visit(tag, r.Section(name(tag), min(size, r.Remaining())))
		if !more || cut != nil {
			return fault.Join(cut, r.Err())
		}
	}
	return r.Err()
}

// WalkFile is Walk of a whole file, and warns of junk after its last chunk.
func WalkFile(src *format.Source, visit func(tag string, body *binio.Reader) bool) error {
	end, more := int64(0), true
	err := Walk(src.BigEndian(), func(tag string, body *binio.Reader) bool {
		if binio.IsPrintable(tag) {
			end = body.Offset() + body.Size()
		}
		more = visit(tag, body)
		return more
	})
	if err == nil && more {
		src.EndsAt(end)
	}
	return err
}

func name(tag string) string {
	if tag[3] == ' ' {
		return tag[:3]
	}
	return tag
}

// Write appends a chunk of what body writes, padded to 4 bytes.
func Write(w *binio.Writer, tag string, body func()) {
	start := w.Len()
	w.String(tag)
	w.U32(0)
	body()
	w.Align(4)
	w.SetU32(start+4, uint32(w.Len()-start))
}
