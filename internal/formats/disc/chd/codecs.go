package chd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/mewkiz/flac/frame"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/codec/lzma"
)

const subcodeSize = cdsector.FrameSize - cdsector.RawSize

var errCut = errors.New("it ends too soon")

// A stream fills dst from packed bytes.
type stream func(dst, packed []byte) error

var codecs = map[string]func(packed []byte, size int) ([]byte, error){
	"cdzl": twoStreams(inflate, inflate),
	"cdlz": twoStreams(lzma.Decode, inflate),
	"cdzs": twoStreams(unZstd, unZstd),
	"cdfl": unFLAC,
}

// twoStreams is a codec that packs sectors and subcode apart, after blanking what it can compute again.
func twoStreams(sectors, subcode stream) func([]byte, int) ([]byte, error) {
	return func(packed []byte, size int) ([]byte, error) {
		count := size / cdsector.FrameSize
		flagBytes, lengthBytes := (count+7)/8, 2
		if size >= 1<<16 {
			lengthBytes = 3
		}
		if len(packed) < flagBytes+lengthBytes {
			return nil, errCut
		}
		length := 0
		for _, b := range packed[flagBytes:][:lengthBytes] {
			length = length<<8 | int(b)
		}
		blanked, streams := packed[:flagBytes], packed[flagBytes+lengthBytes:]
		if length > len(streams) {
			return nil, errCut
		}
		data, split := make([]byte, size), count*cdsector.RawSize
		if err := errors.Join(sectors(data[:split], streams[:length]), subcode(data[split:], streams[length:])); err != nil {
			return nil, err
		}
		interleave(data)
		for f := range count {
			if blanked[f/8]>>(f%8)&1 != 0 {
				cdsector.Restore(data[f*cdsector.FrameSize:])
			}
		}
		return data, nil
	}
}

// interleave turns all sectors followed by all subcode into frames, in place.
func interleave(data []byte) {
	count := len(data) / cdsector.FrameSize
	subcode := bytes.Clone(data[count*cdsector.RawSize:])
	for f := count - 1; f >= 0; f-- {
		frame := data[f*cdsector.FrameSize:][:cdsector.FrameSize]
		copy(frame, data[f*cdsector.RawSize:][:cdsector.RawSize])
		copy(frame[cdsector.RawSize:], subcode[f*subcodeSize:])
	}
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func inflate(dst, packed []byte) error {
	r := inflaters.Get().(io.Reader)
	defer inflaters.Put(r)
	if err := r.(flate.Resetter).Reset(bytes.NewReader(packed), nil); err != nil {
		return err
	}
	_, err := io.ReadFull(r, dst)
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func unZstd(dst, packed []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	got, err := decoder.DecodeAll(packed, dst[:0:len(dst)])
	if err == nil && copy(dst, got) != len(dst) {
		return errCut
	}
	return err
}

func unFLAC(packed []byte, size int) ([]byte, error) {
	data, split := make([]byte, size), size/cdsector.FrameSize*cdsector.RawSize
	r := bytes.NewReader(packed)
	for out := data[:split]; len(out) > 0; {
		block, err := parseFLAC(r)
		if err != nil {
			return nil, err
		}
		if len(block.Subframes) != 2 || block.BlockSize == 0 || 4*int(block.BlockSize) > len(out) {
			return nil, errors.New("a FLAC frame is not stereo, or overfills the hunk")
		}
		for i, left := range block.Subframes[0].Samples {
			binary.BigEndian.PutUint32(out[4*i:], uint32(left)<<16|uint32(uint16(block.Subframes[1].Samples[i])))
		}
		out = out[4*int(block.BlockSize):]
	}
	if err := inflate(data[split:], packed[len(packed)-r.Len():]); err != nil {
		return nil, err
	}
	interleave(data)
	return data, nil
}

// parseFLAC turns the library's panics on malformed frames into errors.
func parseFLAC(r io.Reader) (block *frame.Frame, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a malformed FLAC frame: %v", cause)
		}
	}()
	return frame.Parse(r)
}
