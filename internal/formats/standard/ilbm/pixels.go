package ilbm

import (
	"image"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

func decode(src *format.Source) (*media.Picture, error) {
	f, err := open(src)
	if err == nil {
		err = f.checkSupported()
	}
	if err == nil {
		err = src.PixelBudget().Take(f.width, f.height)
	}
	if err != nil {
		return nil, err
	}
	rows, lost := f.readRows(src)
	if rows == nil {
		return nil, lost
	}
	src.EndsAt(f.end)
	if f.planes > 8 {
		return media.Still(rows.direct(src)), lost
	}
	return media.Still(rows.indexed(src)), lost
}

func (f *file) checkSupported() error {
	deep := f.planes == 24 || f.planes == 32 || f.planes == 48 || f.planes == 64
	switch {
	case f.paletteChanges != "":
		return fault.Unsupported("its %s chunk changes the palette from row to row; --format iff gives the chunks", f.paletteChanges)
	case f.compression > 1 && f.layout != contiguous:
		return fault.Unsupported("compression %d, which is not ByteRun1", f.compression)
	case f.planes > 8 && (!deep || f.layout == chunky):
		return fault.Unsupported("%d planes in a picture of the type %q", f.planes, f.layout)
	}
	return nil
}

// rows is the unpacked body.
type rows struct {
	*file
	data         []byte
	planeBytes   int // of one row in one plane
	storedPlanes int
}

// readRows fills what a short body lacks with zeros.
func (f *file) readRows(src *format.Source) (*rows, error) {
	b := &rows{file: f, planeBytes: (f.width + 15) / 16 * 2, storedPlanes: f.planes}
	if f.layout == chunky {
		b.planeBytes, b.storedPlanes = f.width+f.width%2, 1
	} else if f.masking == maskPlane {
		b.storedPlanes++
	}
	size := int64(b.planeBytes) * int64(b.storedPlanes) * int64(f.height)
	if err := fault.Join(src.Limits().CheckMemory("the picture", size), src.Limits().CheckMemory("the body", f.body.Size())); err != nil {
		return nil, err
	}
	start := f.body.Offset()
	stored := f.body.Bytes("pixels", f.body.Size())
	if f.compression == 1 && f.layout != contiguous {
		stored = unpack(stored, int(size))
	}
	if len(stored) == 0 {
		return nil, fault.Join(f.body.Err(), fault.DamagedAt("BODY", start, "it has no pixels"))
	}
	b.data = stored
	if int64(len(stored)) >= size {
		return b, nil
	}
	b.data = make([]byte, size)
	copy(b.data, stored)
	return b, fault.DamagedAt("BODY", start, "it gives only %d of the picture's %d bytes", len(stored), size)
}

// unpack undoes ByteRun1 until it has size bytes. A run may cross rows, as a few writers let it.
func unpack(packed []byte, size int) []byte {
	const nothing = -128
	out := make([]byte, 0, min(size, 64*len(packed)))
	for len(packed) > 1 && len(out) < size {
		control := int(int8(packed[0]))
		packed = packed[1:]
		switch {
		case control >= 0:
			n := min(control+1, len(packed))
			out, packed = append(out, packed[:n]...), packed[n:]
		case control != nothing:
			for range min(1-control, size-len(out)) {
				out = append(out, packed[0])
			}
			packed = packed[1:]
		}
	}
	return out
}

// gather fills a row of values from up to 8 planes, of which the first gives the lowest bit.
func (b *rows) gather(values []byte, y, first, count int) {
	if b.layout == chunky {
		copy(values, b.data[y*b.planeBytes:])
		return
	}
	clear(values)
	for bit := range count {
		line := y*b.storedPlanes + first + bit
		if b.layout == contiguous {
			line = (first+bit)*b.height + y
		}
		plane := b.data[line*b.planeBytes:]
		for x := range values {
			values[x] |= plane[x/8] >> (7 - x%8) & 1 << bit
		}
	}
}

func (b *rows) hasMask() bool { return b.masking == maskPlane && b.layout != chunky }

func (b *rows) applyMask(img *image.NRGBA) *image.NRGBA {
	if !b.hasMask() {
		return img
	}
	shown := make([]byte, b.width)
	for y := range b.height {
		b.gather(shown, y, b.planes, 1)
		for x, bit := range shown {
			img.Pix[y*img.Stride+4*x+3] *= bit
		}
	}
	return img
}

// direct reads red, green, blue and perhaps alpha, of 8 or 16 planes each.
func (b *rows) direct(src *format.Source) *image.NRGBA {
	depth := 8
	if b.planes > 32 {
		depth = 16
		src.Warn("its 16 bits a channel are shown as 8")
	}
	img, values := image.NewNRGBA(image.Rect(0, 0, b.width, b.height)), make([]byte, b.width)
	for i := range img.Pix {
		img.Pix[i] = 0xFF
	}
	for y := range b.height {
		for channel := range b.planes / depth {
			b.gather(values, y, (channel+1)*depth-8, 8)
			for x, value := range values {
				img.Pix[y*img.Stride+4*x+channel] = value
			}
		}
	}
	return b.applyMask(img)
}
