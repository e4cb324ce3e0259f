package chunks

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// A Chunk is one of a File's.
type Chunk struct {
	Tag  string
	Body []byte
	// At is where the body lay in the original, or 0.
	At int64
}

// A File is a chain of chunks that can be edited and written again.
type File struct {
	Chunks     []*Chunk
	head, tail []byte // a wrapper's header, and junk
}

// Split copies a file's chunks.
func Split(data []byte) (*File, error) {
	f, end := new(File), int64(0)
	err := Walk(binio.FromBytes(data, binio.BigEndian), func(tag string, body *binio.Reader) bool {
		if len(f.Chunks) == 0 {
			f.head = slices.Clone(data[:body.Offset()-headerSize])
		}
		end = body.Offset() + body.Size()
		f.Chunks = append(f.Chunks, &Chunk{tag, slices.Clone(data[body.Offset():end]), body.Offset()})
		return true
	})
	f.tail = data[end:]
	return f, err
}

// First returns the first chunk with a tag, or nil.
func (f *File) First(tag string) *Chunk {
	if i := slices.IndexFunc(f.Chunks, func(c *Chunk) bool { return c.Tag == tag }); i >= 0 {
		return f.Chunks[i]
	}
	return nil
}

// New makes a chunk of what write writes.
func New(tag string, write func(*binio.Writer)) *Chunk {
	w := binio.NewWriter(binio.BigEndian)
	write(w)
	return &Chunk{Tag: tag, Body: w.Data()}
}

// SetU32 replaces the number at an offset of the body.
func (c *Chunk) SetU32(at int, v uint32) { binary.BigEndian.PutUint32(c.Body[at:], v) }

// Bytes returns the file, with its OFST chunk and its wrapper's size made true.
func (f *File) Bytes() []byte {
	moved, at := make(map[uint32]uint32), len(f.head)
	for _, c := range f.Chunks {
		if c.At > 0 {
			moved[uint32(c.At-headerSize)] = uint32(at)
		}
		at += headerSize + len(c.Body)
	}
	w := binio.NewWriter(binio.BigEndian)
	w.Bytes(f.head)
	for _, c := range f.Chunks {
		w.String(c.Tag)
		w.U32(uint32(headerSize + len(c.Body)))
		w.Bytes(c.Body)
		if c.Tag == "OFST" {
			follow(w.Data()[w.Len()-len(c.Body):], moved)
		}
	}
	if len(f.head) > 0 {
		w.SetU32(4, uint32(w.Len()))
	}
	return append(w.Data(), f.tail...)
}

// follow changes each word that is the old offset of a chunk to its new one.
func follow(words []byte, moved map[uint32]uint32) {
	for ; len(words) >= 4; words = words[4:] {
		if to, known := moved[binary.BigEndian.Uint32(words)]; known {
			binary.BigEndian.PutUint32(words, to)
		}
	}
}
