package hpi

import (
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/hpilz"
)

const (
	chunkMagic = "SQSH"
	chunkSize  = 64 << 10
)

// unpackChunk reads a chunk that unpacks to at most limit bytes. Damage fails the reader.
func unpackChunk(r *binio.Reader, limit int64) []byte {
	r.Magic("magic", chunkMagic)
	r.U8("version")
	method := r.U8("method")
	r.Check(method == methodLZ77 || method == methodZlib, "there is no method %d", method)
	scrambled := r.U8("scrambled") != 0
	packedSize, size := int64(r.U32("packed size")), int64(r.U32("size"))
	r.Check(size <= limit, "it is %d, and at most %d bytes belong here", size, limit)
	stated := r.U32("checksum")
	payload := r.Bytes("payload", packedSize)
	if !r.Check(checksum(payload) == stated, "its bytes do not add up to the checksum") {
		return nil
	}
	if scrambled {
		payload = unscramble(payload)
	}
	data, unpack := make([]byte, size), inflate
	if method == methodLZ77 {
		unpack = hpilz.Decode
	}
	err := unpack(data, payload)
	r.Check(err == nil, "it does not unpack to %d bytes: %v", size, err)
	return data
}

var (
	inflaters sync.Pool
	deflaters = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}
)

func inflate(data, payload []byte) (err error) {
	stream, reused := inflaters.Get().(io.ReadCloser)
	if reused {
		err = stream.(zlib.Resetter).Reset(bytes.NewReader(payload), nil)
	} else {
		stream, err = zlib.NewReader(bytes.NewReader(payload))
	}
	if err != nil {
		return err
	}
	defer inflaters.Put(stream)
	_, err = io.ReadFull(stream, data)
	return err
}

// packChunk is the reverse of unpackChunk.
func packChunk(data []byte, method byte) []byte {
	var payload []byte
	if method == methodLZ77 {
		payload = hpilz.Encode(data)
	} else {
		var packed bytes.Buffer // which takes every write
		stream := deflaters.Get().(*zlib.Writer)
		defer deflaters.Put(stream)
		stream.Reset(&packed)
		stream.Write(data)
		stream.Close()
		payload = packed.Bytes()
	}
	for i, b := range payload {
		payload[i] = (b ^ byte(i)) + byte(i)
	}
	w := binio.NewWriter(binio.LittleEndian)
	w.String(chunkMagic)
	w.U8(2, method, 1)
	w.U32(uint32(len(payload)), uint32(len(data)), checksum(payload))
	w.Bytes(payload)
	return w.Data()
}

func chunkCount(size int64) int64 { return (size + chunkSize - 1) / chunkSize }

// chunkBounds returns where each chunk of a file starts, and then where the last one ends.
func (a *archive) chunkBounds(e entry) ([]int64, error) {
	table := a.plain.LittleEndian().At("chunk table", e.offset, 4*chunkCount(e.size))
	bounds := []int64{e.offset + table.Size()}
	for table.Remaining() > 0 {
		bounds = append(bounds, bounds[len(bounds)-1]+int64(table.U32("chunk size")))
	}
	return bounds, table.Err()
}

// chunked unpacks only the chunks that are read, so that identifying a large file costs one.
type chunked struct {
	archive *archive
	size    int64
	bounds  []int64

	mu     sync.Mutex
	recent [4]struct {
		number int64
		data   []byte
	}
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
		data, err := c.chunk(at / chunkSize)
		if err != nil {
			return n, err
		}
		copied := copy(p[n:], data[at%chunkSize:])
		n, at = n+copied, at+int64(copied)
	}
	return n, nil
}

func (c *chunked) chunk(number int64) ([]byte, error) {
	slot := &c.recent[number%int64(len(c.recent))]
	if slot.data == nil || slot.number != number {
		want := min(c.size-number*chunkSize, chunkSize)
		r := c.archive.plain.LittleEndian().At("chunk", c.bounds[number], c.bounds[number+1]-c.bounds[number])
		data := unpackChunk(r, want)
		if !r.Check(int64(len(data)) == want, "it unpacks to %d bytes, not %d", len(data), want) {
			return nil, r.Err()
		}
		slot.number, slot.data = number, data
	}
	return slot.data, nil
}
