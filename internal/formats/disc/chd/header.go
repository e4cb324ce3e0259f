package chd

import (
	"bytes"
	"crypto/sha1"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

type header struct {
	codecs              [4]string
	size                int64 // of the frames, unpacked
	mapAt, metadataAt   int64
	hunkSize, unit      int64
	hunks               int
	framesSum, wholeSum []byte
	cut                 bool // the file ends before some hunks
}

const (
	noCodec     = "\x00\x00\x00\x00"
	maxHunkSize = 4 << 20
	maxFrames   = 1 << 20 // a CD has under half as many, and this bounds the map
	maxDVDSize  = 10 << 30
	hunkMemory  = 16 // the bytes that each hunk takes in our map
)

// isCD is false of one plain image, as chdman packs a DVD or a hard disk.
func (h header) isCD() bool { return h.unit == cdsector.FrameSize }

func (h header) compressed() bool { return h.codecs[0] != noCodec }

func (h header) codecNames() []string {
	list := []string{}
	for _, codec := range h.codecs {
		if codec != noCodec {
			list = append(list, codec)
		}
	}
	return list
}

func readHeader(file *binio.Reader) (h header, err error) {
	file.Magic("magic", magic)
	file.U32("header size")
	if version := file.U32("version"); file.Err() == nil && version != 5 {
		return h, fault.Unsupported("CHD version %d; `chdman copy -i OLD.chd -o NEW.chd` converts it to version 5", version)
	}
	for i := range h.codecs {
		h.codecs[i] = file.Tag("codec")
	}
	size := file.U64("logical size")
	h.mapAt, h.metadataAt = int64(file.U64("map offset")), int64(file.U64("metadata offset"))
	h.hunkSize = int64(file.U32("hunk size"))
	h.unit = int64(file.U32("unit size"))
	file.Check(h.hunkSize <= maxHunkSize, "hunks of %d bytes are larger than the limit of %d", h.hunkSize, maxHunkSize)
	file.Check(h.unit > 0 && h.hunkSize > 0 && h.hunkSize%h.unit == 0, "hunks of %d bytes cannot hold whole units", h.hunkSize)
	h.framesSum = file.Bytes("SHA-1 of the frames", sha1.Size)
	h.wholeSum = file.Bytes("SHA-1 with the metadata", sha1.Size)
	if parent := file.Bytes("SHA-1 of the parent", sha1.Size); len(bytes.Trim(parent, "\x00")) > 0 {
		return h, fault.Unsupported("a CHD that needs a parent; `chdman copy -i CHILD.chd -ip PARENT.chd -o WHOLE.chd` makes it whole")
	}
	if file.Err() != nil {
		return h, file.Err()
	}
	if h.isCD() && size > maxFrames*cdsector.FrameSize {
		return h, fault.DamagedAt("logical size", 32, "%d bytes are more than any CD holds", size)
	}
	if size > maxDVDSize {
		return h, fault.Unsupported("a CHD of %d bytes holds more than any DVD", size)
	}
	h.size = int64(size)
	hunks := binio.RoundUp(h.size, h.hunkSize) / h.hunkSize
	if hunks > max(maxFrames, file.Size()/hunkMemory) {
		return h, fault.Unsupported("%d hunks are too many for a CHD of %d bytes", hunks, file.Size())
	}
	h.hunks = int(hunks)
	return h, nil
}

// A metadata entry describes a track, or something else of the disc.
type metadata struct {
	tag    string
	hashed bool // it counts towards the header's second SHA-1
	body   []byte
	text   string // the body up to its first zero
}

// eachMetadata follows the chain of entries until visit returns false. Damage is left in the reader.
func (h header) eachMetadata(file *binio.Reader, visit func(metadata) bool) {
	const hashedFlag, mostEntries = 1, 4 * cd.MaxTracks
	room := file.Size() // entries do not overlap, so together they fit in the file
	for at, entries := h.metadataAt, 0; at != 0; entries++ {
		var entry metadata
		file.Goto("metadata", at)
		file.Group("metadata", func() {
			entry.tag = file.Tag("tag")
			entry.hashed = file.U8("flags")&hashedFlag != 0
			length := int64(file.U24("length"))
			at = int64(file.U64("next entry"))
			file.Check(entries < mostEntries && room >= 0, "the entries do not end")
			room -= length
			entry.body = file.Peek(length)
			entry.text = file.Padded("text", length)
		})
		if file.Err() != nil || !visit(entry) {
			return
		}
	}
}
