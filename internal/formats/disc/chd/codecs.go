package chd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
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
	decoder := flac.Decoder{Shape: flac.Shape{Rate: 44100, Channels: 2, Bits: 16}}
	for out := data[:split]; len(out) > 0; {
		channels, rest, err := decoder.Next(packed)
		if err != nil {
			return nil, err
		}
		left, right := channels[0], channels[1]
		if 4*len(left) > len(out) {
			return nil, errors.New("a FLAC frame overfills the hunk")
		}
		for i := range left {
			binary.BigEndian.PutUint32(out[4*i:], uint32(left[i])<<16|uint32(uint16(right[i])))
		}
		out, packed = out[4*len(left):], rest
	}
	if err := inflate(data[split:], packed); err != nil {
		return nil, err
	}
	interleave(data)
	return data, nil
}
