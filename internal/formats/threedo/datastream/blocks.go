package datastream

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
)

const (
	sectorSize   = 2048
	usualBlock   = 32768
	largestBlock = 1 << 20
)

func ticksAt(t time.Duration) uint32 { return uint32(int32(math.Round(t.Seconds() * ticksASecond))) }

func newChunk(tag string, at time.Duration, channel int, subtype string, body func(*binio.Writer)) []byte {
	b := binio.NewWriter(binio.BigEndian)
	chunks.Write(b, tag, func() {
		b.U32(ticksAt(at), uint32(channel))
		b.String(subtype)
		body(b)
	})
	return b.Data()
}

// filler returns a FILL chunk. Of four bytes, it is the bare tag.
func filler(size int64) []byte {
	b := binio.NewWriter(binio.BigEndian)
	b.String("FILL")
	b.U32(uint32(size))
	b.Zeros(int(size))
	return b.Data()[:size]
}

// A blockWriter lets no chunk cross the end of a block. Its first error sticks.
type blockWriter struct {
	out            io.Writer
	block, written int64
	err            error
}

func (b *blockWriter) add(chunk []byte) {
	if b.written%b.block+int64(len(chunk)) > b.block {
		b.endBlock()
	}
	b.put(chunk)
}

func (b *blockWriter) endBlock() { b.put(filler(binio.RoundUp(b.written, b.block) - b.written)) }

func (b *blockWriter) put(data []byte) {
	b.written += int64(len(data))
	if b.err == nil {
		_, b.err = b.out.Write(data)
	}
}

// blockSize returns the stream's own word on it, or else a size that no chunk crosses, or 0 for a file without blocks.
func (s *stream) blockSize() int64 {
	suits := func(size int64) bool {
		crosses := func(p storedChunk) bool { return p.offset%size+p.size > size }
		return size >= sectorSize && size%4 == 0 && !slices.ContainsFunc(s.layout, crosses)
	}
	var stated int64
	if at := slices.IndexFunc(s.layout, func(p storedChunk) bool { return p.tag == "SHDR" }); at >= 0 {
		stated = s.word(s.layout[at].offset + blockSizeAt)
	}
	if stated < maxChunkSize && suits(stated) {
		return stated
	}
	if s.src.Size()%usualBlock == 0 && suits(usualBlock) {
		return usualBlock
	}
	for size := int64(sectorSize); size <= largestBlock; size += sectorSize {
		if s.src.Size()%size == 0 && suits(size) {
			return size
		}
	}
	return 0
}

// A patch puts data at an offset of the original, over what is there unless it is an insertion.
type patch struct {
	offset    int64
	data      []byte
	insertion bool
}

func applyPatches(w *format.Writing, patches []patch) error {
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Compare(a.offset, b.offset) })
	var done int64
	for _, p := range patches {
		if err := cmp.Or(w.Keep(done, p.offset-done), w.Put(p.data)); err != nil {
			return err
		}
		done = p.offset
		if !p.insertion {
			done += int64(len(p.data))
		}
	}
	return w.Keep(done, w.Original.Size()-done)
}

func wordPatch(offset int64, value uint32) patch {
	return patch{offset: offset, data: binary.BigEndian.AppendUint32(nil, value)}
}
