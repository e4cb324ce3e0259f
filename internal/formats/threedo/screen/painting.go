package screen

import (
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// A painting is an edit of a screen.
type painting struct {
	*image.NRGBA
	w *format.Writing
	// same marks the pixels that keep their stored values, row by row.
	same []bool
	// afresh says that none do, as the screen is new, or has a new size or order.
	afresh bool
}

// A decoder reads one of the formats of screens.
type decoder func(*format.Source) (*media.Picture, error)

// newPainting reads the original with decode, if there is one.
func newPainting(w *format.Writing, picture *media.Picture, holes bool, decode decoder) (*painting, error) {
	img, err := fit.Still(picture)
	if err != nil {
		return nil, err
	}
	p := &painting{w: w, afresh: true}
	var then image.Image
	if w.Original != nil {
		original, err := decode(w.Original)
		if err != nil {
			return nil, fmt.Errorf("the original: %w", err)
		}
		then = original.Frames[0].Image
		p.afresh = then.Bounds() != img.Bounds()
		if p.afresh {
			w.Warn("it was %d x %d pixels, and the game may expect that", then.Bounds().Dx(), then.Bounds().Dy())
			then = nil
		}
	}
	p.same = fit.Unchanged(img, then)
	p.NRGBA, err = fit.Alpha(w, img, holes)
	return p, err
}

func (p *painting) changed() bool { return slices.Contains(p.same, false) }

// over returns a copy of old with the changed pixels stored by put, or new bytes of a size.
func (p *painting) over(old []byte, size int, put func(data []byte, x, y int)) []byte {
	data := slices.Clone(old)
	if p.afresh {
		data = make([]byte, size)
	}
	for i, same := range p.same {
		if !same {
			put(data, i%p.Rect.Dx(), i/p.Rect.Dx())
		}
	}
	return data
}

// in16Bits is over for pixels that value gives. They keep bit 15, which the display may use.
func (p *painting) in16Bits(old []byte, order rgb555.Order, value func(x, y int) uint16) []byte {
	return p.over(old, order.Size(p.Rect.Dx(), p.Rect.Dy()), func(data []byte, x, y int) {
		start, step := order.Row(p.Rect.Dx(), y)
		pixel := data[start+x*step:]
		binary.BigEndian.PutUint16(pixel, binary.BigEndian.Uint16(pixel)&0x8000|value(x, y))
	})
}

// checkStored refuses a changed pixel that lies beyond so many bytes, as in a last pair of rows that is stored only in part.
func (p *painting) checkStored(size int, order rgb555.Order) error {
	width := p.Rect.Dx()
	for i, same := range p.same {
		x, y := i%width, i/width
		if start, step := order.Row(width, y); !same && !p.afresh && start+x*step+2 > size {
			return fault.DoesNotFit("the pixel at (%d, %d) has changed, and the file ends before it; leave it as it was", x, y)
		}
	}
	return nil
}

func (p *painting) rounded() func(x, y int) uint16 {
	img := fit.Rounded(p.w, p.NRGBA, 5)
	return func(x, y int) uint16 { return rgb555.Narrow(img.NRGBAAt(x, y)) }
}

// inZ24 is over for pixels of two 15-bit colours each, whose levels in z24Level average to the wanted ones.
func (p *painting) inZ24(old []byte) []byte {
	return p.over(old, len(p.Pix), func(data []byte, x, y int) {
		var a, b uint32
		for _, channel := range p.Pix[p.PixOffset(x, y):][:3] {
			top, middle, low := uint32(channel>>7), uint32(channel>>3&15), uint32(channel&7)
			a = a<<5 | (8*top + low)
			b = b<<5 | (31 - top - middle)
		}
		at := data[p.PixOffset(x, y):]
		binary.BigEndian.PutUint32(at, binary.BigEndian.Uint32(at)&0x80008000|a<<16|b)
	})
}

func (p *painting) packed(old []byte) ([]byte, error) {
	layout, value := packedLayout(p.Rect.Dx(), p.Rect.Dy()), p.rounded()
	pixels := layout.Pixels(old)
	for i, same := range p.same {
		if x, y := i%layout.Width, i/layout.Width; p.NRGBAAt(x, y).A == 0 {
			pixels[i] = celpix.Clear
		} else if !same {
			pixels[i] = celpix.Pixel(value(x, y))
		}
	}
	data, err := layout.Pack(pixels, false)
	if err == nil && len(data) >= rgb555.LRForm.Size(layout.Width, layout.Height) {
		err = fault.DoesNotFit("it is no smaller packed, and would be taken for a plain screen; use --set layout=lrform")
	}
	return data, err
}
