package chd

import (
	"bytes"
	"compress/flate"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/testkit"
)

// Debian's chdman has no Zstandard, so these hunks are laid out here.
func TestZstandardHunks(t *testing.T) {
	encoder := testkit.Must(zstd.NewWriter(nil, zstd.WithEncoderCRC(false)))
	packed := func(data []byte) []byte { return encoder.EncodeAll(data, nil) }
	var frames, sectors, subcode []byte
	for n := range int64(2) {
		sector := make([]byte, cdsector.RawSize)
		copy(sector[cdsector.Mode1.Offset:], testkit.Noise(byte(n), 500))
		cdsector.Mode1.Mend(sector, n)
		own := testkit.Noise(byte(9+n), subcodeSize)
		frames = slices.Concat(frames, sector, own)
		if n == 1 { // as chdman does, blank what can be computed again
			const paritySize = 276
			clear(sector[:len(cdsector.Sync)])
			clear(sector[cdsector.RawSize-paritySize:])
		}
		sectors, subcode = append(sectors, sector...), append(subcode, own...)
	}
	const secondIsBlanked = byte(1 << 1)
	first := packed(sectors)
	for codec, hunk := range map[string][]byte{
		"cdzs": testkit.Bytes(secondIsBlanked, uint16(len(first)), first, packed(subcode)),
		"zstd": packed(frames),
	} {
		if got, err := codecs[codec](hunk, len(frames)); err != nil || !bytes.Equal(got, frames) {
			t.Errorf("%s gives other frames: %v", codec, err)
		}
		if _, err := codecs[codec](hunk[:len(hunk)-8], len(frames)); err == nil {
			t.Errorf("%s takes a cut hunk", codec)
		}
		for _, size := range []int{cdsector.FrameSize, 3 * cdsector.FrameSize} {
			if _, err := codecs[codec](hunk, size); err == nil {
				t.Errorf("%s makes %d bytes of a hunk of %d", codec, size, len(frames))
			}
		}
	}
}

// FuzzHunk reaches the codecs, which in a whole file lie behind the map's CRC.
func FuzzHunk(f *testing.F) {
	deflated := func(size int) []byte {
		var packed bytes.Buffer
		w := testkit.Must(flate.NewWriter(&packed, flate.BestSpeed))
		w.Write(make([]byte, size))
		w.Close()
		return packed.Bytes()
	}
	sectors := deflated(cdsector.RawSize)
	f.Add(testkit.Bytes(byte(1), uint16(len(sectors)), sectors, deflated(subcodeSize)))
	const zstdFrame = "\x28\xB5\x2F\xFD\x00\x10"
	f.Add(testkit.Bytes(byte(0), uint16(10), zstdFrame, "\x83\x49\x00a", zstdFrame, "\x03\x03\x00b")) // two runs
	f.Add([]byte("\xFF\xF8\x79\x18\x00\x02\x4B\x00\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		for name, unpack := range codecs {
			if data, err := unpack(packed, cdsector.FrameSize); err == nil && len(data) != cdsector.FrameSize {
				t.Errorf("%s gives %d bytes", name, len(data))
			}
		}
	})
}
