package chd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/codec/lzma"
	"github.com/trowel/trowel/internal/interchange/flac"
)

const subcodeSize = cdsector.FrameSize - cdsector.RawSize

var errCut = errors.New("it ends too soon")

// A stream fills dst from packed bytes.
type stream func(dst, packed []byte) error

var codecs = map[string]func(packed []byte, size int) ([]byte, error){
	"cdzl": twoStreams(inflate, inflate),
	"cdlz": twoStreams(lzma.Decode, inflate),
	"cdzs": twoStreams(unZstd, unZstd),
	"cdfl": unCDFLAC,
	"zlib": oneStream(inflate),
	"lzma": oneStream(lzma.Decode),
	"zstd": oneStream(unZstd),
	"huff": oneStream(unHuffman),
	"flac": oneStream(unFLAC),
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

// oneStream is a general codec, which knows nothing of sectors.
func oneStream(unpack stream) func([]byte, int) ([]byte, error) {
	return func(packed []byte, size int) ([]byte, error) {
		data := make([]byte, size)
		return data, unpack(data, packed)
	}
}

func unCDFLAC(packed []byte, size int) ([]byte, error) {
	data, split := make([]byte, size), size/cdsector.FrameSize*cdsector.RawSize
	rest, err := unFLACFrames(data[:split], packed, false)
	if err != nil {
		return nil, err
	}
	if err := inflate(data[split:], rest); err != nil {
		return nil, err
	}
	interleave(data)
	return data, nil
}

// unFLAC reads a letter that gives the byte order of the samples, and then frames.
func unFLAC(dst, packed []byte) error {
	if len(packed) == 0 {
		return errCut
	}
	_, err := unFLACFrames(dst, packed[1:], packed[0] == 'L')
	return err
}

// unFLACFrames fills dst with 16-bit stereo, and returns what follows the last frame.
func unFLACFrames(dst, packed []byte, littleEndian bool) ([]byte, error) {
	decoder := flac.Decoder{Shape: flac.Shape{Rate: 44100, Channels: 2, Bits: 16}}
	for len(dst) > 0 {
		channels, rest, err := decoder.Next(packed)
		if err != nil {
			return nil, err
		}
		left, right := channels[0], channels[1]
		if 4*len(left) > len(dst) {
			return nil, errors.New("a FLAC frame overfills the hunk")
		}
		for i := range left {
			pair := uint32(left[i])<<16 | uint32(uint16(right[i]))
			if littleEndian {
				pair = bits.RotateLeft32(bits.ReverseBytes32(pair), 16)
			}
			binary.BigEndian.PutUint32(dst[4*i:], pair)
		}
		dst, packed = dst[4*len(left):], rest
	}
	return packed, nil
}
