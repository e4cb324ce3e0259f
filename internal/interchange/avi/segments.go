package avi

import (
	"encoding/binary"
	"io"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A movie past segmentSize goes on in further RIFF chunks, as OpenDML has it. Each has an index
// for each stream, which the header lists. Older players see only the first, through its idx1.
const (
	segmentSize = 1 << 30
	maxSegments = 256

	keyFlag    = 0x10    // in idx1
	notKeyFlag = 1 << 31 // in OpenDML's indices
)

var tags = [2]string{"00dc", "01wb"}

const (
	videoStream = iota
	soundStream
)

// An entry is a chunk, whose header lies at an offset from its segment's "movi".
type entry struct {
	offset, size uint32
	stream       uint8
	key          bool
}

// A segmentIndex is where a segment's index of one stream lies, and how many slots or sound frames it covers.
type segmentIndex struct {
	offset       int64
	size, length uint32
}

type segments struct {
	limit   int64
	start   int64 // of the open segment
	movi    int64 // where its list's name stands
	entries []entry
	lengths [2]uint32
	indices [2][]segmentIndex
	// sizes holds those of the RIFF and LIST chunks by their offsets, to be filled in at the end.
	sizes      map[int64]int64
	firstSlots uint32
}

func (w *writer) put(data []byte) error {
	w.size += int64(len(data))
	_, err := w.out.Write(data)
	return err
}

// chunk writes data that lasts for length slots or sound frames.
func (w *writer) chunk(stream uint8, data []byte, key bool, length int64) error {
	const indexBytes = 16 + 8 // an entry takes in both kinds of index
	if len(w.entries) > 0 && w.size-w.start+int64(len(data)+indexBytes*len(w.entries))+1024 > w.limit {
		if err := w.nextSegment(); err != nil {
			return err
		}
	}
	w.entries = append(w.entries, entry{uint32(w.size - w.movi), uint32(len(data)), stream, key})
	w.lengths[stream] += uint32(length)
	w.largest = max(w.largest, len(data))
	head := binio.NewWriter(binio.LittleEndian)
	head.String(tags[stream])
	head.U32(uint32(len(data)))
	w.put(head.Data()) // the buffer keeps its first error
	w.put(data)
	return w.put(make([]byte, len(data)%2))
}

func (w *writer) nextSegment() error {
	w.endSegment(true)
	if len(w.indices[videoStream]) == maxSegments {
		return fault.Unsupported("the movie takes more than %d GiB as AVI", maxSegments)
	}
	w.start, w.movi = w.size, w.size+20
	return w.put([]byte("RIFF\x00\x00\x00\x00AVIXLIST\x00\x00\x00\x00movi"))
}

func (w *writer) endSegment(openDML bool) {
	for stream := 0; openDML && stream < w.streams(); stream++ {
		index := w.streamIndex(uint8(stream))
		w.indices[stream] = append(w.indices[stream], segmentIndex{w.size, uint32(len(index)), w.lengths[stream]})
		w.put(index)
	}
	w.sizes[w.movi-4] = w.size - w.movi
	if w.start == 0 {
		w.firstSlots = w.lengths[videoStream]
		w.put(w.oldIndex())
	}
	w.sizes[w.start+4] = w.size - w.start - 8
	w.entries, w.lengths = w.entries[:0], [2]uint32{}
}

func (w *writer) oldIndex() []byte {
	index := binio.NewWriter(binio.LittleEndian)
	index.Chunk("idx1", func() {
		for _, e := range w.entries {
			var flags uint32
			if e.key {
				flags = keyFlag
			}
			index.String(tags[e.stream])
			index.U32(flags, e.offset, e.size)
		}
	})
	return index.Data()
}

func (w *writer) streamIndex(stream uint8) []byte {
	const ofChunks = 1
	index := binio.NewWriter(binio.LittleEndian)
	index.Chunk("ix"+tags[stream][:2], func() {
		writeIndexHeader(index, 2, ofChunks, 0, stream)
		index.U64(uint64(w.movi))
		index.U32(0)
		var count uint32
		for _, e := range w.entries {
			if !e.key {
				e.size |= notKeyFlag
			}
			if e.stream == stream {
				index.U32(e.offset+8, e.size)
				count++
			}
		}
		index.SetU32(12, count)
	})
	return index.Data()
}

func writeIndexHeader(h *binio.Writer, wordsAnEntry uint16, kind uint8, count int, stream uint8) {
	h.U16(wordsAnEntry)
	h.U8(0, kind)
	h.U32(uint32(count))
	h.String(tags[stream])
}

// openDML names a chunk that only a movie of several segments uses. In others it is junk of the same size.
func (w *writer) openDML(tag string) string {
	if len(w.indices[videoStream]) == 0 {
		return "JUNK"
	}
	return tag
}

func (w *writer) writeSuperIndex(h *binio.Writer, stream uint8) {
	const ofIndices = 0
	h.Chunk(w.openDML("indx"), func() {
		writeIndexHeader(h, 4, ofIndices, len(w.indices[stream]), stream)
		h.Zeros(12)
		for _, index := range w.indices[stream] {
			h.U64(uint64(index.offset))
			h.U32(index.size, index.length)
		}
		h.Zeros(16 * (maxSegments - len(w.indices[stream])))
	})
}

// finish writes the header again, and the sizes that are now known.
func (w *writer) finish(out io.WriteSeeker) error {
	w.endSegment(w.start > 0)
	err := w.out.Flush()
	putAt := func(offset int64, data []byte) {
		if err == nil {
			_, err = out.Seek(offset, io.SeekStart)
		}
		if err == nil {
			_, err = out.Write(data)
		}
	}
	putAt(0, w.header())
	for offset, size := range w.sizes {
		putAt(offset, binary.LittleEndian.AppendUint32(nil, uint32(size)))
	}
	return err
}
