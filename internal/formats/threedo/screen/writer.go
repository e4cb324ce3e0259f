package screen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var newLayoutOption = format.Option{Key: "layout",
	Help:    "when writing, the order of the pixels, z24 being 24-bit colour; by default the original's, or lrform",
	Choices: []string{"linear", "lrform", "z24"}, ForWriting: true}

// WriteIMAG stores an image in LRForm, as the console's frame buffer takes it.
func WriteIMAG(out io.Writer, img image.Image) error {
	return format.Afresh(out, IMAG, media.Still(img), nil)
}

// WriteBanner stores an image as an unsigned banner.
func WriteBanner(out io.Writer, img image.Image) error {
	return format.Afresh(out, Banner, media.Still(img), nil)
}

// A painting is an edit of a screen.
type painting struct {
	*image.NRGBA
	w *format.Writing
	// same marks the pixels that keep their stored values, row by row. None do in a screen of a new size.
	same    []bool
	resized bool
}

// newPainting reads the original with decode, if there is one.
func newPainting(w *format.Writing, picture *media.Picture, holes bool, decode func(*format.Source) (*media.Picture, error)) (*painting, error) {
	img, err := fit.Still(picture)
	if err != nil {
		return nil, err
	}
	p := &painting{w: w, resized: true}
	var then image.Image
	if w.Original != nil {
		original, err := decode(w.Original)
		if err != nil {
			return nil, fmt.Errorf("the original: %w", err)
		}
		then = original.Frames[0].Image
		p.resized = then.Bounds() != img.Bounds()
		if p.resized {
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
	if p.resized {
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
		if at := start + x*step; at+2 <= len(data) {
			binary.BigEndian.PutUint16(data[at:], binary.BigEndian.Uint16(data[at:])&0x8000|value(x, y))
		}
	})
}

func (p *painting) rounded() func(x, y int) uint16 {
	img := fit.Rounded(p.w, p.NRGBA, 5)
	return func(x, y int) uint16 { return rgb555.Narrow(img.NRGBAAt(x, y)) }
}

func (p *painting) inZ24(old []byte) []byte {
	return p.over(old, len(p.Pix), func(data []byte, x, y int) {
		var a, b uint32
		for _, channel := range p.Pix[p.PixOffset(x, y):][:3] {
			n := uint32(channel)
			a, b = a<<5|n>>7*8+n%8, b<<5|(31-n>>7-n%128/8)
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

// Offsets in the body of an IMAG chunk.
const depthAt, compressionAt, orderAt = 12, 16, 18

func encodeIMAG(w *format.Writing, picture *media.Picture) (err error) {
	then := &imagFile{order: rgb555.LRForm}
	file := &chunks.File{Chunks: []*chunks.Chunk{chunks.New("IMAG", func(b *binio.Writer) {
		b.Zeros(depthAt)
		b.U8(16, 3, 1, 0, 0, 0, uint8(rgb555.LRForm), 0)
	}), {Tag: "PDAT"}}}
	if w.Original != nil {
		if then, err = readIMAG(w.Original); err != nil {
			return err
		}
		data, err := w.Original.Bytes()
		if err != nil {
			return err
		}
		file, _ = chunks.Split(data) // readIMAG has walked the same chunks
	}
	header, pdat, order := file.First("IMAG"), file.First("PDAT"), then.order
	packed := then.isPacked()
	if name := w.Option(newLayoutOption); name != "" {
		order = rgb555.Order(slices.Index(orderNames, name))
		packed = false
		header.Body[compressionAt] = 0
	}
	p, err := newPainting(w, picture, packed, decodeIMAG)
	if err != nil {
		return err
	}
	p.resized = p.resized || order != then.order || !packed && len(pdat.Body) < order.Size(p.Rect.Dx(), p.Rect.Dy())
	if p.resized {
		clear(p.same)
		depth, bytes := 16, 2
		if order == z24 {
			depth, bytes = 24, 4
		}
		header.Body[depthAt], header.Body[orderAt] = byte(depth), byte(order)
		for i, v := range []int{p.Rect.Dx(), p.Rect.Dy(), bytes * p.Rect.Dx()} {
			header.SetU32(4*i, uint32(v))
		}
	}
	switch tables := file.First("VDL "); {
	case !p.changed():
	case order == z24:
		pdat.Body = p.inZ24(pdat.Body)
		if then.order != z24 {
			w.Warn("the game must set up the display for z24, or it shows noise")
			file.Chunks = slices.DeleteFunc(file.Chunks, func(c *chunks.Chunk) bool { return c == tables })
		}
	case packed:
		pdat.Body, err = p.packed(pdat.Body)
	case tables != nil && len(tables.Body) > 4+tableRecordSize && p.Rect.Dy() != then.height:
		err = fault.DoesNotFit("it has %d rows, and must have %d, as there is a colour table for each; scale or crop it", p.Rect.Dy(), then.height)
	case tables != nil && len(tables.Body) >= 4:
		pdat.Body, err = p.throughTables(pdat.Body, order, tables.Body)
	default:
		pdat.Body = p.in16Bits(pdat.Body, order, p.rounded())
	}
	if err != nil {
		return err
	}
	if p.resized {
		pdat.Body = append(pdat.Body, make([]byte, len(pdat.Body)%4)...)
	}
	if p.changed() && !packed && order != z24 {
		paired := looksPaired(pdat.Body, p.Rect.Dx())
		if order == rgb555.Linear && paired {
			w.Warn("these linear pixels look like LRForm, so reading them takes --set order=linear")
		} else if order == rgb555.Linear || !paired || w.IsSet(newLayoutOption) { // the pixels no longer make up for a wrong header
			header.Body[orderAt] = byte(order)
		}
	}
	return w.Put(file.Bytes())
}

func encodeBanner(w *format.Writing, picture *media.Picture) error {
	const sizeAt, pixelsAt = 8, 24
	p, err := newPainting(w, picture, false, decodeBanner)
	if err != nil {
		return err
	}
	width, height := p.Rect.Dx(), p.Rect.Dy()
	if max(width, height) > math.MaxUint16 {
		return fault.DoesNotFit("it is %d x %d pixels, and a banner holds %d a side; scale it", width, height, math.MaxUint16)
	}
	old := []byte(bannerMagic + "\x00\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00")
	if w.Original != nil {
		if old, err = w.Original.Bytes(); err != nil {
			return err
		}
	}
	then, _ := readBannerHeader(binio.FromBytes(old, binio.BigEndian)) // decoding has read it
	header := slices.Clone(old[:pixelsAt])
	stored := old[pixelsAt:][:then.size]
	rest := old[pixelsAt+then.size:]
	pixels := p.in16Bits(blackUpTo(stored, rgb555.LRForm.Size(then.width, then.height)), rgb555.LRForm, p.rounded())
	if p.resized {
		rest = nil
	} else if len(bytes.TrimRight(pixels, "\x00")) <= len(stored) {
		pixels = pixels[:len(stored)]
	}
	if p.resized || len(pixels) != len(stored) {
		binary.BigEndian.PutUint64(header[sizeAt:], uint64(len(pixels))<<32|uint64(height)<<16|uint64(width))
	}
	if w.Original != nil && p.changed() {
		if facts, _ := describeBanner(w.Original); facts["signed"] == true {
			w.Note("its old signature no longer holds; a banner is signed with its disc")
		}
	}
	return w.Put(slices.Concat(header, pixels, rest))
}

func encodeVRAM(w *format.Writing, picture *media.Picture) error {
	order := rgb555.LRForm
	var old []byte
	if w.Original != nil {
		then, stored, err := decodeVRAM(w.Original)
		if err == nil {
			err = fit.Size(picture.Frames[0].Image, then.Rect.Dx(), then.Rect.Dy())
		}
		if err != nil {
			return err
		}
		order = stored
		old, _ = w.Original.Bytes() // decoding has read them
	} else if w.Option(layoutOption) == "linear" {
		order = rgb555.Linear
	}
	p, err := newPainting(w, picture, false, decodeScreen)
	if err != nil {
		return err
	}
	data := p.in16Bits(old, order, p.rounded())
	if w.Original == nil && screenWidths[int64(len(data))] != p.Rect.Dx() {
		w.Warn("it is not the size of a screen, so reading it takes --format vram --set width=%d", p.Rect.Dx())
	}
	w.Note("%s", orderNames[order])
	return w.Put(data)
}
