package hpi

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/hpilz"
)

const (
	chunkMagic = "SQSH"
	chunkSize  = 64 << 10
)

// unpackChunk reads a chunk that unpacks to at most limit bytes, into room if that is large enough. Damage fails the reader.
func unpackChunk(r *binio.Reader, limit int64, room []byte) []byte {
	r.Magic("magic", chunkMagic)
	r.U8("version")
	method := r.U8("method")
	r.Check(method == methodLZ77 || method == methodZlib, "there is no method %d", method)
	scrambled := r.U8("scrambled") != 0
	packedSize, size := int64(r.U32("packed size")), int64(r.U32("size"))
	r.Check(size <= limit, "it is %d, and at most %d bytes belong here", size, limit)
	stated := r.U32("checksum")
	buffer := payloads.Get().(*payloadBuffer)
	defer payloads.Put(buffer)
	payload := r.BytesIn(buffer[:], "payload", packedSize)
	if !r.Check(checksum(payload) == stated, "its bytes do not add up to the checksum") {
		return nil
	}
	if scrambled {
		unscramble(payload)
	}
	data, unpack := slices.Grow(room[:0], int(size))[:size], inflate
	if method == methodLZ77 {
		unpack = hpilz.Decode
	}
	err := unpack(data, payload)
	r.Check(err == nil, "it does not unpack to %d bytes: %v", size, err)
	return data
}

// A payloadBuffer holds the longest that LZ77 makes of a chunk.
type payloadBuffer [chunkSize + chunkSize/8 + 16]byte

var (
	payloads  = sync.Pool{New: func() any { return new(payloadBuffer) }}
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
