package archive

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A vetter walks a header as far as its last count, and shrinks dictionaries to the size of their data.
type vetter struct {
	*binio.Reader
	header    []byte
	limits    fault.Limits
	refusal   error
	unclaimed uint64   // bytes of the file that no packed stream has taken
	packed    []uint64 // sizes of the streams that no block has taken

	coders      []coder
	unsupported map[int]error // by block
}

func (v *vetter) vet() {
	v.expect(markPlainHeader)
	blocks := 0
	if v.next(markStreams) {
		if v.next(markPackInfo) {
			v.packInfo()
		}
		if v.next(markUnpackInfo) {
			blocks = v.unpackInfo()
		}
		if v.next(markSubstreams) {
			v.substreams(blocks)
		}
		v.expect(markEnd)
	}
	if !v.next(markFiles) {
		v.expect(markEnd)
		return
	}
	const stepsPerMember = 4000 // the library goes through the blocks for each file
	if files := v.count("7z files"); int64(files)*int64(blocks) > stepsPerMember*int64(v.limits.Members) {
		v.refusal = fault.OverLimit("%d files in %d blocks; unpack the archive with another program first", files, blocks)
	}
}

// next steps over a mark, if it comes next.
func (v *vetter) next(mark byte) bool {
	return bytes.Equal(v.Peek(1), []byte{mark}) && v.U8("7z section") == mark
}

func (v *vetter) expect(mark byte) { v.Check(v.U8("7z section") == mark, "it is not %d", mark) }

// number reads one of 1 to 9 bytes. The leading ones of the first byte count those that follow.
func (v *vetter) number(name string) (n uint64) {
	first := v.U8(name)
	more := bits.LeadingZeros8(^first)
	for i := range more {
		n |= uint64(v.U8(name)) << (8 * i)
	}
	return n | uint64(first&(0x7F>>more))<<(8*more)
}

// count reads a number of things, each of which takes at least a byte of the header.
func (v *vetter) count(name string) int {
	n := v.number(name)
	if !v.Check(n <= uint64(v.Remaining()), "%d do not fit in the header", n) {
		return 0
	}
	if err := v.limits.CheckMembers(int(n)); err != nil {
		v.refusal = err
	}
	return int(n)
}

func (v *vetter) sizes(count int) {
	for ; count > 0 && v.Err() == nil; count-- {
		v.number("7z size")
	}
}

func (v *vetter) crcsAndEnd(count int) {
	if v.next(markCRCs) {
		if v.U8("7z CRCs for all") == 0 {
			present := 0
			for _, b := range v.Bytes("7z CRCs present", int64(count+7)/8) {
				present += bits.OnesCount8(b >> max(8-count, 0))
				count -= 8
			}
			count = present
		}
		v.Skip("7z CRCs", 4*int64(count))
	}
	v.expect(markEnd)
}

func (v *vetter) packInfo() {
	v.number("7z data offset")
	streams := v.count("7z packed streams")
	if v.next(markSizes) {
		for i := 0; i < streams && v.Err() == nil; i++ {
			size := min(v.number("7z size"), v.unclaimed)
			v.packed, v.unclaimed = append(v.packed, size), v.unclaimed-size
		}
	}
	v.crcsAndEnd(streams)
}

// idSizeMask takes the length of a method's id from a coder's first byte.
const idSizeMask = 0x0F

type coder struct {
	at         int64 // in the header
	method     string
	properties []byte // within the header
	packed     uint64 // bytes of its whole block
}

func (v *vetter) unpackInfo() (blocks int) {
	v.expect(markBlocks)
	blocks = v.count("7z blocks")
	v.expect(markEnd) // they are not stored elsewhere
	for i := 0; i < blocks && v.Err() == nil; i++ {
		coders := v.block()
		v.coders = append(v.coders, coders...)
		if err := checkMethods(coders); err != nil {
			v.unsupported[i] = err
		}
	}
	v.expect(markUnpackSizes)
	for _, c := range v.coders {
		size := v.number("7z unpacked size")
		v.Check(c.method != sevenZipZstd || size/zstdExpansion <= c.packed, "%d bytes of zstd cannot hold %d", c.packed, size)
		if err := v.limits.CheckMemory("a dictionary", c.shrink(size)); err != nil {
			v.refusal = err
		}
	}
	v.crcsAndEnd(blocks)
	return blocks
}

func (v *vetter) block() (coders []coder) {
	const mostCoders, manyStreams, hasProperties = 8, 0x10, 0x20
	count, inputs := v.count("7z coders"), 0
	v.Check(count > 0 && count <= mostCoders, "there are %d", count)
	for i := 0; i < count && v.Err() == nil; i++ {
		c := coder{at: v.Pos()}
		flags := v.U8("7z coder")
		c.method = string(v.Bytes("7z method", int64(flags&idSizeMask)))
		inputs++
		if flags&manyStreams != 0 {
			inputs += v.count("7z inputs") - 1
			v.Check(v.number("7z outputs") == 1 && inputs <= 4*mostCoders, "no method has so many streams")
		}
		if flags&hasProperties != 0 {
			size := int64(v.count("7z properties"))
			c.properties = v.header[v.Pos():][:size]
			v.Skip("7z properties", size)
		}
		coders = append(coders, c)
	}
	v.sizes(2 * (count - 1)) // what feeds what
	streams := inputs - count + 1
	if streams > 1 {
		v.sizes(streams)
	}
	packed := v.takePacked(streams)
	for i := range coders {
		coders[i].packed = packed
	}
	return coders
}

func (v *vetter) takePacked(streams int) (size uint64) {
	for ; streams > 0 && len(v.packed) > 0; streams-- {
		size, v.packed = size+v.packed[0], v.packed[1:]
	}
	return size
}

// shrink lowers what a coder asks for to what data of this size can use, and returns the memory.
func (c coder) shrink(size uint64) int64 {
	size = min(size, math.MaxUint32)
	switch p := c.properties; {
	case c.method == sevenZipLZMA2 && len(p) == 1:
		p[0] = min(p[0], 2*uint8(bits.Len64(size>>12)))
		return int64(2|p[0]&1) << (p[0]/2 + 11)
	case c.method == sevenZipPPMd && len(p) >= 5:
		// More than its deepest model takes for a byte, unpacked or packed. It is allocated at once, and the size is only a claim.
		size = min(4096*size, 8192*c.packed) + 1<<20
		fallthrough
	case c.method == sevenZipLZMA && len(p) >= 5:
		size = min(uint64(binary.LittleEndian.Uint32(p[1:])), max(size, 4096))
		binary.LittleEndian.PutUint32(p[1:], uint32(size))
		return int64(size)
	case c.method == sevenZipLZMA:
		return math.MaxUint32 // the library would take the size from the bytes that follow
	}
	return 0
}

func (v *vetter) substreams(blocks int) {
	files, sized := blocks, 0
	if v.next(markStreamCounts) {
		files = 0
		for range blocks {
			count := v.count("7z files of a block")
			files, sized = files+count, sized+max(count-1, 0)
		}
		v.Check(int64(files) <= v.Remaining(), "%d do not fit in the header", files)
	}
	if v.next(markSizes) {
		v.sizes(sized)
	}
	v.crcsAndEnd(files)
}
