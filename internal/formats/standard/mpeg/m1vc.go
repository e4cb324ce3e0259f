package mpeg

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const deepestM1VC = 32

func probeM1VC(src *format.Source) format.Match {
	return format.MatchIf(src.Has(0, "M1VC") && (src.Has(8, "TAG0") || src.Has(8, "DATA")), format.Certain)
}

// readM1VC unwraps one container after another, as real files are six deep.
func readM1VC(src *format.Source) (Streams, error) {
	r := src.BigEndian()
	for range deepestM1VC {
		r = unwrap(src, r)
		if r.Err() != nil {
			return Streams{}, r.Err()
		}
		if head := r.Peek(12); head == nil || string(head[8:]) != "TAG0" && string(head[:4]) != "M1VC" {
			return readVideo(src, r)
		}
	}
	return Streams{}, fault.Damaged("its containers are nested more than %d deep", deepestM1VC)
}

// unwrap returns the content of a container's DATA chunk. Sizes leave out their own header.
func unwrap(src *format.Source, r *binio.Reader) *binio.Reader {
	r.Tag("magic")
	outermost, end := r.Offset() == 4, 8+int64(r.U32("size"))
	for r.Err() == nil {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		if tag != "DATA" {
			r.Skip(tag, size)
			r.Align(4)
			continue
		}
		if size > r.Remaining() {
			src.Warn("a DATA chunk is said to be longer than the file")
		}
		if outermost {
			src.EndsAt(max(end, r.Offset()+size))
		}
		return r.Section("DATA", min(size, r.Remaining()))
	}
	return r
}
