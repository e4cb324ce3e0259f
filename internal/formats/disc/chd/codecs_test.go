package chd

import (
	"bytes"
	"compress/flate"
	"testing"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/testkit"
)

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
	f.Add(testkit.Bytes(byte(0), uint16(10), "\x28\xB5\x2F\xFD\x00\x10\x83\x49\x00a", "\x28\xB5\x2F\xFD\x00\x10\x03\x03\x00b")) // zstd's runs
	f.Add([]byte("\xFF\xF8\x79\x18\x00\x02\x4B\x00\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		for name, unpack := range codecs {
			if data, err := unpack(packed, cdsector.FrameSize); err == nil && len(data) != cdsector.FrameSize {
				t.Errorf("%s gives %d bytes", name, len(data))
			}
		}
	})
}
