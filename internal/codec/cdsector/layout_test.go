package cdsector

import (
	"bytes"
	"io"
	"slices"
	"testing"
)

func FuzzReader(f *testing.F) {
	f.Add([]byte(Sync+"\x00\x02\x00\x02some data"), uint8(200))
	f.Fuzz(func(t *testing.T, start []byte, times uint8) {
		image := bytes.Repeat(start, int(times))
		layout, raw := Raw(image)
		if !raw {
			layout = Mode2
		}
		var want []byte
		for sector := range slices.Chunk(image, int(layout.Stride)) {
			want = append(want, sector[min(int(layout.Offset), len(sector)):min(int(layout.Offset)+DataSize, len(sector))]...)
		}
		if got, err := io.ReadAll(layout.Reader(bytes.NewReader(image), int64(len(image)))); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%+v gives %d bytes that are not the %d of the sectors: %v", layout, len(got), len(want), err)
		}
	})
}
