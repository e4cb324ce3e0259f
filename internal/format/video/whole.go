package video

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

// checkWhole refuses a cut file of the kinds that ffmpeg reads as far as they go, and then calls a success even with -xerror.
func checkWhole(src *format.Source) error {
	r := src.BigEndian()
	switch {
	case src.Has(0, "\x1A\x45\xDF\xA3"):
		walkMatroska(r)
	case src.Has(0, "OggS"):
		walkOgg(r)
	case src.Has(0, "FLV\x01"):
		walkFLV(r)
	case src.Has(0, "RIFF") && src.Has(8, "AVI "):
		r = src.LittleEndian()
		walkAVI(r)
	case src.Has(0, "\x30\x26\xB2\x75\x8E\x66\xCF\x11"):
		r = src.LittleEndian()
		walkASF(r)
	case src.Has(4, "ftyp") || src.Has(4, "moov"): // the second is early QuickTime
		walkMP4(r)
	}
	if r.Err() != nil {
		return fmt.Errorf("%w; the file is cut short or broken, so copy or export it again", r.Err())
	}
	return nil
}

// walkMatroska steps over the elements of the first segment and of its clusters. A live recording leaves the sizes of those two open.
func walkMatroska(r *binio.Reader) {
	const segment, cluster = 0x8538067, 0xF43B675
	for end := r.Size(); r.Pos() < end && r.Err() == nil; {
		id, _ := matroskaNumber(r, "element")
		size, open := matroskaNumber(r, "element size")
		switch {
		case id != segment && id != cluster:
			r.Skip("element", size)
		case !open && r.Check(size <= r.Remaining(), "%d bytes are missing", size-r.Remaining()) && id == segment:
			end = r.Pos() + size
		}
	}
}

// matroskaNumber reads a number whose leading zero bits count its further bytes. One of all ones is open.
func matroskaNumber(r *binio.Reader, name string) (value int64, open bool) {
	first := r.U8(name)
	if !r.Check(first != 0, "it starts with a zero") {
		return 0, false
	}
	further := bits.LeadingZeros8(first)
	value = int64(first & (0x7F >> further))
	for range further {
		value = value<<8 | int64(r.U8(name))
	}
	return value, value == 1<<(7*(further+1))-1
}

// walkOgg steps over the pages, the last of which must end its track.
func walkOgg(r *binio.Reader) {
	const endsTrack = 4
	for ended := false; r.Err() == nil && (!ended || string(r.Peek(4)) == "OggS"); {
		r.Magic("page", "OggS\x00")
		ended = r.U8("flags")&endsTrack != 0
		r.Skip("position, track, number and checksum", 20)
		var size int64
		for _, piece := range r.Bytes("sizes", int64(r.U8("pieces"))) {
			size += int64(piece)
		}
		r.Skip("page", size)
	}
}

func walkFLV(r *binio.Reader) {
	r.Skip("signature and flags", 5)
	r.Goto("first tag", int64(r.U32("header size"))+4)
	for r.Remaining() > 0 {
		r.U8("tag")
		size := int64(r.U24("tag size"))
		r.Skip("time and track", 7)
		r.Skip("tag", size)
		r.U32("size of the last tag")
	}
}

// walkAVI steps over each RIFF and the chunks directly in it. One that was written to a pipe leaves its size open.
func walkAVI(r *binio.Reader) {
	for r.Err() == nil && string(r.Peek(4)) == "RIFF" {
		r.Tag("RIFF")
		size := int64(r.U32("RIFF size"))
		if size == 0 || size == math.MaxUint32 || !r.Check(size <= r.Remaining(), "%d bytes are missing", size-r.Remaining()) {
			return
		}
		chunks := r.Section("RIFF", size)
		chunks.Tag("kind")
		for chunks.Remaining() >= 8 && chunks.Check(chunks.U32("chunk") != 0, "it has no name") {
			size := int64(chunks.U32("chunk size"))
			chunks.Skip("chunk", min(size+size&1, chunks.Remaining()))
		}
	}
}

// walkASF steps over the header and the data of a WMV file. A live recording leaves the size of its data at 0.
func walkASF(r *binio.Reader) {
	const idAndSize = 24
	for _, name := range []string{"header", "data"} {
		r.Skip(name, 16)
		r.Skip(name, max(int64(r.U64(name+" size"))-idAndSize, 0))
	}
}

// walkMP4 steps over the boxes. Only those of the movie itself must be whole, as cameras append other things.
func walkMP4(r *binio.Reader) {
	const follows = 1
	for r.Err() == nil && r.Remaining() >= 8 {
		start := r.Pos()
		size := int64(r.U32("box size"))
		kind := r.Tag("box")
		if size == follows {
			size = int64(r.U64("box size"))
		}
		rest := size - (r.Pos() - start)
		if rest < 0 || rest > r.Remaining() && !slices.Contains([]string{"mdat", "moof", "moov"}, kind) {
			return
		}
		r.Skip("box", rest)
	}
}
