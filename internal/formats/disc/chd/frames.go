package chd

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// frames is the disc's 2448-byte frames, unpacked hunk by hunk as they are read.
type frames struct {
	file   io.ReaderAt
	header header
	hunks  []hunk

	mu     sync.Mutex
	cache  map[int]func() ([]byte, error)
	cached []int // oldest first
}

// The cache holds so many bytes, and a few hunks more, since one hunk may be that large.
const cacheBytes, spareHunks = 4 << 20, 4

func (f *frames) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cache, f.cached = nil, nil
}

// ReadAt unpacks the hunks of one read on all cores.
func (f *frames) ReadAt(p []byte, at int64) (int, error) {
	size := f.header.hunkSize
	if len(p) == 0 || at+int64(len(p)) > f.header.size {
		return 0, io.EOF // tracks lie within the disc, so no read asks for this
	}
	first := int(at / size)
	errs := make([]error, int((at+int64(len(p))-1)/size)+1-first)
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(errs); i = int(taken.Add(1)) - 1 {
			var data []byte
			if data, errs[i] = f.hunk(first + i); errs[i] == nil {
				start := int64(first+i)*size - at
				copy(p[max(start, 0):], data[max(-start, 0):])
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(errs)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	for i, err := range errs {
		if err != nil {
			return int(max(int64(first+i)*size-at, 0)), err
		}
	}
	return len(p), nil
}

func (f *frames) hunk(n int) ([]byte, error) {
	if f.hunks[n].kind == typeCopy {
		n = int(f.hunks[n].offset)
	}
	f.mu.Lock()
	unpacked := f.cache[n]
	if unpacked == nil {
		if f.cache == nil {
			f.cache = make(map[int]func() ([]byte, error))
		}
		unpacked = sync.OnceValues(func() ([]byte, error) { return f.unpack(n) })
		f.cache[n], f.cached = unpacked, append(f.cached, n)
		if int64(len(f.cached)-spareHunks)*f.header.hunkSize > cacheBytes {
			delete(f.cache, f.cached[0])
			f.cached = f.cached[1:]
		}
	}
	f.mu.Unlock()
	return unpacked()
}

func (f *frames) unpack(n int) (data []byte, err error) {
	defer fault.Guard(&err) // this runs on goroutines that no caller's guard covers
	h := f.hunks[n]
	damaged := func(cause any) error {
		return fault.Damaged("CHD hunk %d at offset %d: %v", n, h.offset, cause)
	}
	switch {
	case h.kind == typeZeros:
		return make([]byte, f.header.hunkSize), nil
	case h.kind == typeCopy:
		return nil, damaged("it repeats a hunk that is itself a repeat")
	case int64(h.length) > 2*f.header.hunkSize:
		return nil, damaged("it is longer packed than unpacked")
	}
	data = make([]byte, h.length)
	if err := binio.ReadFull(f.file, data, h.offset); err != nil {
		return nil, damaged(err)
	}
	if h.kind != typeStored {
		codec := f.header.codecs[h.kind]
		if codecs[codec] == nil {
			return nil, fault.Unsupported("the CHD codec %q", codec)
		}
		if data, err = codecs[codec](data, int(f.header.hunkSize)); err != nil {
			return nil, damaged(err)
		}
	}
	if f.header.compressed() && crc16(crcStart, data) != h.crc {
		return nil, damaged("its CRC does not match")
	}
	return data, nil
}
