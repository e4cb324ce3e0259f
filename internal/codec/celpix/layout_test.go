package celpix

import (
	"image"
	"testing"
)

func FuzzDecode(f *testing.F) {
	f.Add(uint32(PreambleInCCB|Packed), uint32(PlainPIXC), uint32(0x43), uint32(0), uint8(4),
		[]byte("\x00\xC1\x10\x00\x00\x00\x00\x00\x00\x41\x12\x00"))
	f.Add(uint32(PreambleInCCB), uint32(ShadedPIXC), uint32(0x16), uint32(lrForm|1), uint8(2), []byte("01234567"))
	f.Fuzz(func(t *testing.T, flags, pixc, pre0, pre1 uint32, width uint8, data []byte) {
		l, err := Control{Flags: flags, PIXC: pixc, PRE0: pre0, PRE1: pre1, Width: int(width)}.Layout(data)
		if err != nil || l.Width <= 0 || l.Width*l.Height > 1<<14 {
			return
		}
		size := l.Decode(data, Greys(l.Depth)).Bounds().Size()
		if size != image.Pt(l.Width, l.Height) || len(l.Pixels(data)) != size.X*size.Y {
			t.Errorf("%+v gives %v", l, size)
		}
	})
}
