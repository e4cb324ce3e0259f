package hpi

import (
	"io"
	"sync"
)

// chunked unpacks only the chunks that are read, so that identifying a large file costs one.
type chunked struct {
	archive *archive
	size    int64
	bounds  []int64

	mu     sync.Mutex
	recent [4]keptChunk
}

type keptChunk struct {
	number int64
	data   []byte // nil unless it holds that chunk
	buffer *chunkBuffer
}

type chunkBuffer [chunkSize]byte

// chunkBuffers go from file to file, as the first touch of new memory takes about as long as unpacking into it.
var chunkBuffers = sync.Pool{New: func() any { return new(chunkBuffer) }}

// Close hands on the buffers.
func (c *chunked) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, kept := range c.recent {
		if kept.buffer != nil {
			chunkBuffers.Put(kept.buffer)
		}
		c.recent[i] = keptChunk{}
	}
	return nil
}

func (a *archive) openChunks(e entry) (io.ReaderAt, error) {
	bounds, err := a.chunkBounds(e)
	if err != nil {
		return nil, err
	}
	return &chunked{archive: a, size: e.size, bounds: bounds}, nil
}

func (c *chunked) ReadAt(p []byte, at int64) (n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for n < len(p) {
		if at >= c.size {
			return n, io.EOF
		}
		copied, err := c.readChunk(p[n:], at/chunkSize, at%chunkSize)
		if err != nil {
			return n, err
		}
		n, at = n+copied, at+int64(copied)
	}
	return n, nil
}

// readChunk keeps a chunk only if the read leaves some of it.
func (c *chunked) readChunk(p []byte, number, from int64) (n int, err error) {
	slot, size := &c.recent[number%int64(len(c.recent))], min(c.size-number*chunkSize, chunkSize)
	if slot.data == nil || slot.number != number {
		if from == 0 && int64(len(p)) >= size {
			data, err := c.unpack(number, size, p)
			return len(data), err
		}
		if slot.buffer == nil {
			slot.buffer = chunkBuffers.Get().(*chunkBuffer)
		}
		slot.number = number
		if slot.data, err = c.unpack(number, size, slot.buffer[:]); err != nil {
			return 0, err
		}
	}
	return copy(p, slot.data[from:]), nil
}

func (c *chunked) unpack(number, size int64, room []byte) ([]byte, error) {
	r := c.archive.plain.LittleEndian().At("chunk", c.bounds[number], c.bounds[number+1]-c.bounds[number])
	data := unpackChunk(r, size, room)
	if !r.Check(int64(len(data)) == size, "it unpacks to %d bytes, not %d", len(data), size) {
		return nil, r.Err()
	}
	return data, nil
}
