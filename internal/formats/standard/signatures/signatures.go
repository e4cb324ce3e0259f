// Package signatures says how files of known formats start and where they end, so that they can be found inside others.
package signatures

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/gif"
)

// All lists them. Formats with no magic number, or no way to tell their end, cannot be found.
var All = []format.Signature{
	{Magic: "FORM", Length: sizeAt(4, 8, binio.BigEndian)},
	{Magic: "CAT ", Length: sizeAt(4, 8, binio.BigEndian)},
	{Magic: "RIFF", Length: sizeAt(4, 8, binio.LittleEndian)},
	{Magic: "FONT\x00", Length: sizeAt(4, 0, binio.BigEndian)},
	{Magic: "SHPM\x00", Length: sizeAt(4, 0, binio.BigEndian)},
	{Magic: "M1VC", Length: sizeAt(4, 8, binio.BigEndian)},
	{Magic: "\x01APPSCRN", Length: sizeAt(8, 24, binio.BigEndian)},
	{Magic: "glTF\x02\x00\x00\x00", Length: sizeAt(8, 0, binio.LittleEndian)},
	{Magic: "BM", Length: bitmap},
	{Magic: "CCB \x00\x00\x00\x50", Length: pictureChunks},
	{Magic: "ANIM\x00\x00\x00", Length: pictureChunks},
	{Magic: "IMAG\x00\x00\x00\x1C", Length: pictureChunks},
	{Magic: "SHDR\x00\x00\x00\xF4", Length: streamChunks},
	{Magic: "\x89PNG\r\n\x1A\n", Length: png},
	{Magic: "\xFF\xD8\xFF", Length: jpeg},
	{Magic: "GIF8", Length: gifBlocks},
	{Magic: "PK\x03\x04", Length: zip},
	{Magic: "7z\xBC\xAF\x27\x1C", Length: sevenZip},
	{Magic: "OggS\x00\x02", Length: ogg},
	{Magic: "MThd\x00\x00\x00\x06", Length: midi},
	{Magic: "Creative Voice File\x1A", Length: voc},
	{Magic: "CTMF", Length: endsWith("\xFF\x2F\x00", 1<<20)},
	{Magic: "\x0A\x05\x01\x08", Length: pcx},
	{Magic: "\x7FELF\x01\x02", Length: elf},
}

// sizeAt is for a header with a size that leaves out some bytes.
func sizeAt(at, more int64, order binio.Order) func(*format.Source) int64 {
	return func(src *format.Source) int64 {
		r := binio.FromBytes(src.Head(), order)
		r.Goto("size", at)
		return int64(r.U32("size")) + more
	}
}

func bitmap(src *format.Source) int64 {
	var head [18]byte // so common a magic must not cost a read of the whole head
	src.ReadAt(head[:], 0)
	const sizeAt, reservedAt, headerSizeAt, longestHeader = 2, 6, 14, 124
	if binary.LittleEndian.Uint32(head[reservedAt:]) != 0 || binary.LittleEndian.Uint32(head[headerSizeAt:]) > longestHeader {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(head[sizeAt:]))
}

// length returns how far a reader got, or 0 if it failed.
func length(r *binio.Reader) int64 {
	if r.Err() != nil {
		return 0
	}
	return r.Pos()
}

// flatChunks follows chunks whose size counts their header, for as long as belongs accepts their tags.
func flatChunks(src *format.Source, belongs func(tag string, first bool) bool) int64 {
	r := src.BigEndian()
	for head := r.Peek(8); head != nil && belongs(string(head[:4]), r.Pos() == 0); head = r.Peek(8) {
		size := int64(binary.BigEndian.Uint32(head[4:]))
		if string(head[:4]) == "FILL" && head[4] != 0 { // with room for only its tag, so the next tag follows
			size = 4
		} else if size < 8 || size > r.Remaining() {
			break
		}
		r.Skip("chunk", size)
		r.Align(4)
	}
	return r.Pos()
}

var pictureTags = []string{"PDAT", "PLUT", "VDL ", "XTRA", "CPYR", "DESC", "KWRD", "CRDT"}

// pictureChunks ends a lone cel at the next CCB, since cels that follow each other are seldom one animation.
func pictureChunks(src *format.Source) int64 {
	return flatChunks(src, func(tag string, first bool) bool {
		return first || tag == "CCB " && src.Has(0, "ANIM") || slices.Contains(pictureTags, tag)
	})
}

var streamTags = []string{"FILL", "FILM", "SNDS", "CTRL", "STRM", "DACQ", "EZFL", "MPVD", "MPAU", "SANM", "JOIN", "DATA", "SCEL", "TAG0"}

func streamChunks(src *format.Source) int64 {
	return flatChunks(src, func(tag string, first bool) bool {
		return first || slices.Contains(streamTags, tag)
	})
}

func png(src *format.Source) int64 {
	r := src.BigEndian()
	r.Skip("signature", 8)
	for tag := ""; tag != "IEND" && r.Err() == nil; {
		size := int64(r.U32("size"))
		tag = r.Tag("tag")
		r.Check(tag >= "A" && tag < "{", "it is no tag")
		r.Skip("data and CRC", size+4)
	}
	return length(r)
}

// jpeg steps over the segments first, since one may hold a thumbnail with an end mark of its own.
func jpeg(src *format.Source) int64 {
	r := src.BigEndian()
	r.Skip("start", 2)
	const firstMarker, startOfScan = 0xFFC0, 0xFFDA
	for marker := uint16(0); marker != startOfScan; {
		marker = r.U16("marker")
		if !r.Check(marker >= firstMarker, "it is no marker") {
			return 0
		}
		r.Skip("segment", int64(r.U16("size"))-2)
	}
	if scans := endsWith("\xFF\xD9", 64<<20)(src.Slice(r.Pos(), src.Size())); scans > 0 {
		return length(r) + scans
	}
	return 0
}

func endsWith(mark string, within int64) func(*format.Source) int64 {
	return func(src *format.Source) int64 {
		buffer := make([]byte, 16<<10)
		for at := int64(0); at < min(within, src.Size()); at += int64(len(buffer) - len(mark)) {
			n, _ := src.ReadAt(buffer, at)
			if found := bytes.Index(buffer[:n], []byte(mark)); found >= 0 {
				return at + int64(found+len(mark))
			}
		}
		return 0
	}
}

func gifBlocks(src *format.Source) int64 {
	r := src.LittleEndian()
	gif.Skim(r)
	return length(r)
}

// zip follows the members to the directory, where their headers give their sizes.
func zip(src *format.Source) int64 {
	const sizeFollows, endRecord = 8, "PK\x05\x06"
	r, within := src.LittleEndian(), int64(1<<20)
	for string(r.Peek(4)) == "PK\x03\x04" {
		header := r.Section("header", 30)
		header.Skip("tag and version", 6)
		flags := header.U16("flags")
		header.Skip("method, time and CRC", 10)
		size := int64(header.U32("packed size"))
		header.U32("size")
		r.Skip("member", size+int64(header.U16("name size"))+int64(header.U16("extra size")))
		if flags&sizeFollows != 0 {
			within = 16 << 20
			break
		}
	}
	end := endsWith(endRecord, within)(src.Slice(r.Pos(), src.Size()))
	r.Skip("directory", end+16)
	r.Skip("comment", int64(r.U16("comment size")))
	if end == 0 {
		return 0
	}
	return length(r)
}

func sevenZip(src *format.Source) int64 {
	r := src.LittleEndian()
	r.Skip("tag, version and CRC", 12)
	return int64(r.U64("header offset")+r.U64("header size")) + 32
}

func ogg(src *format.Source) int64 {
	const lastPage = 4
	r := src.LittleEndian()
	for flags := uint8(0); flags&lastPage == 0 && string(r.Peek(4)) == "OggS"; {
		r.Skip("tag and version", 5)
		flags = r.U8("flags")
		r.Skip("position, numbers and CRC", 20)
		for _, size := range r.Bytes("sizes", int64(r.U8("segments"))) {
			r.Skip("segment", int64(size))
		}
	}
	return length(r)
}

func midi(src *format.Source) int64 {
	r := src.BigEndian()
	r.Skip("header", 14)
	for string(r.Peek(4)) == "MTrk" {
		r.Tag("tag")
		r.Skip("track", int64(r.U32("size")))
	}
	return length(r)
}

func voc(src *format.Source) int64 {
	r := src.LittleEndian()
	r.Skip("tag", 20)
	r.Goto("blocks", int64(r.U16("header size")))
	for r.Remaining() > 0 && r.U8("block") != 0 {
		r.Skip("data", int64(r.U24("size")))
	}
	return length(r)
}

// pcx counts out the run lengths of a picture of 8 bits, which a palette follows if it has one plane.
func pcx(src *format.Source) int64 {
	r := src.LittleEndian()
	r.Skip("tag and left", 6)
	top := int(r.U16("top"))
	r.U16("right")
	rows := int(r.U16("bottom")) - top + 1
	r.Goto("planes", 65)
	planes := int(r.U8("planes"))
	left := rows * planes * int(r.U16("bytes a row"))
	r.Goto("rows", 128)
	if planes > 4 || left > 16<<20 {
		return 0
	}
	for ; left > 0 && r.Err() == nil; left-- {
		if code := r.U8("code"); code >= 0xC0 {
			left -= int(code&0x3F) - 1
			r.U8("value")
		}
	}
	if planes == 1 && r.Check(r.U8("palette mark") == 12, "it is missing") {
		r.Skip("palette", 768)
	}
	return length(r)
}

// elf ends with the last of its section table and its sections.
func elf(src *format.Source) int64 {
	const noBits = 8
	r := src.BigEndian()
	r.Goto("section table", 32)
	table := int64(r.U32("section table"))
	r.Goto("sections", 48)
	count := int64(r.U16("sections"))
	end := table + 40*count
	for n := range count {
		section := r.At("section", table+40*n+4, 20)
		kind := section.U32("type")
		section.Skip("flags and address", 8)
		if last := int64(section.U32("offset")) + int64(section.U32("size")); kind != noBits {
			end = max(end, last)
		}
	}
	if r.Err() != nil {
		return 0
	}
	return end
}
