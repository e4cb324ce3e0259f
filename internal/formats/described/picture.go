package described

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math/bits"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/rawimage"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// A pixelKind is a way of storing a pixel. Without color, it is an index.
type pixelKind struct {
	name  string
	bits  int
	color func([]byte) color.NRGBA
}

func pixelKindNamed(name string) (pixelKind, error) {
	depth, toColor := rawimage.Kind(name)
	if depth == 0 {
		return pixelKind{}, noSuch("kind of pixel", name, rawimage.KindNames())
	}
	return pixelKind{name, depth, toColor}, nil
}

func colorKindNamed(name string) (pixelKind, error) {
	kind, err := pixelKindNamed(name)
	if err == nil && kind.color == nil {
		err = fmt.Errorf(`%q is an index, and colors must be a colour such as "rgb24"`, name)
	}
	return kind, err
}

// storer returns the reverse of color, which it finds from the bit of a channel that each stored bit sets.
// Stored bits that set none are left as they are.
func (k pixelKind) storer() func(stored []byte, c color.NRGBA) {
	packed := func(c color.NRGBA) uint32 { return uint32(c.R)<<24 | uint32(c.G)<<16 | uint32(c.B)<<8 | uint32(c.A) }
	blank := packed(k.color(make([]byte, 4)))
	sources := make([]int, k.bits)
	for bit := range sources {
		alone := make([]byte, 4)
		alone[bit/8] = 1 << (bit % 8)
		sources[bit] = bits.Len32(packed(k.color(alone))^blank) - 1
	}
	return func(stored []byte, c color.NRGBA) {
		for bit, source := range sources {
			if source >= 0 {
				stored[bit/8] = stored[bit/8]&^(1<<(bit%8)) | byte(packed(c)>>source&1)<<(bit%8)
			}
		}
	}
}

// A raster is rows of pixels without a header.
type raster struct {
	*part
	pixels, colors               pixelKind
	width, height, stride, clear amount
}

func givePicture(r *run, c call) (starlark.Value, error) {
	p := &raster{part: &part{kind: media.KindImage}}
	pixels, colors := "8bit", "rgb24"
	err := c.unpack("data", &p.data, "width", &p.width, "height??", &p.height, "pixels?", &pixels, "palette??", &p.palette,
		"colors?", &colors, "clear??", &p.clear, "stride??", &p.stride, "name??", (*label)(&p.name))
	if err != nil {
		return nil, err
	}
	if p.pixels, err = pixelKindNamed(pixels); err != nil {
		return nil, err
	}
	if p.colors, err = colorKindNamed(colors); err != nil {
		return nil, err
	}
	return p.giveTo(r)
}

// givePalette gives colours as a picture of one pixel each.
func givePalette(r *run, c call) (_ starlark.Value, err error) {
	p := &raster{part: &part{kind: media.KindImage}}
	colors := "rgb24"
	if err := c.unpack("data", &p.data, "colors?", &colors, "name??", (*label)(&p.name)); err != nil {
		return nil, err
	}
	if p.pixels, err = colorKindNamed(colors); err != nil {
		return nil, err
	}
	const row = 16
	p.width = constant(p.data.length() * 8 / int64(p.pixels.bits))
	if p.width.value%row == 0 {
		p.width.value = row
	}
	return p.giveTo(r)
}

func (p *raster) giveTo(r *run) (starlark.Value, error) {
	switch {
	case p.width.value < 1 || p.width.value > 1<<30 || p.height.given && (p.height.value < 1 || p.height.value > 1<<30):
		return nil, fault.Damaged("a picture of %d x %d pixels", p.width.value, p.height.value)
	case p.rowSize(p.width.value) < p.packedRow(p.width.value) || p.stride.value > 1<<30:
		return nil, fault.Damaged("a row of %d pixels cannot have a stride of %d bytes", p.width.value, p.stride.value)
	}
	if !p.height.given {
		p.height.value = max((p.data.length()+p.rowSize(p.width.value)-p.packedRow(p.width.value))/p.rowSize(p.width.value), 1)
	}
	p.decode = func() (media.Media, error) {
		img, err := p.image()
		if img == nil {
			return nil, err
		}
		return media.Still(img), err
	}
	p.encode = p.repaint
	return r.give(p.part)
}

func (p *raster) packedRow(width int64) int64 { return (width*int64(p.pixels.bits) + 7) / 8 }

func (p *raster) rowSize(width int64) int64 {
	if p.stride.given {
		return p.stride.value
	}
	return p.packedRow(width)
}

func (p *raster) storedRows(height int64) int64 { return rawimage.StoredRows(p.pixels.name, height) }

func (p *raster) position(x, y int, stride int64) int64 {
	return rawimage.Position(p.pixels.name, x, y, p.pixels.bits, stride)
}

// stored returns the bytes from the first pixel to the last, as far as they are there.
func (p *raster) stored() ([]byte, error) {
	need := (p.storedRows(p.height.value)-1)*p.rowSize(p.width.value) + p.packedRow(p.width.value)
	data, err := p.data.content().Slice(0, need).Bytes()
	if err == nil && int64(len(data)) < need {
		err = fault.Damaged("%d x %d pixels need %d bytes, and there are %d", p.width.value, p.height.value, need, len(data))
	}
	return data, err
}

func (p *raster) image() (image.Image, error) {
	width, height, depth := int(p.width.value), int(p.height.value), p.pixels.bits
	if err := p.admitFrame(width, height); err != nil {
		return nil, err
	}
	data, err := p.stored()
	var img image.Image
	var set func(x, y int, stored []byte)
	if bounds := image.Rect(0, 0, width, height); p.pixels.color != nil {
		direct := image.NewNRGBA(bounds)
		img = direct
		set = func(x, y int, stored []byte) { direct.SetNRGBA(x, y, p.pixels.color(stored)) }
	} else {
		colors, unread := p.colorTable()
		indexed := image.NewPaletted(bounds, colors)
		img = indexed
		set = func(x, y int, stored []byte) { indexed.SetColorIndex(x, y, stored[0]<<(x*depth%8)>>(8-depth)) }
		err = fault.Join(err, unread)
	}
	stride := p.rowSize(p.width.value)
	for y := range height {
		for x := range width {
			at := p.position(x, y, stride)
			if at+int64(depth+7)/8 > int64(len(data)) {
				break
			}
			set(x, y, data[at:])
		}
	}
	return img, err
}

// colorTable gives greys if there is no palette.
func (p *raster) colorTable() (colors color.Palette, err error) {
	count := 1 << p.pixels.bits
	if p.palette == nil {
		for i := range count {
			grey := uint8(i * 255 / (count - 1))
			colors = append(colors, color.NRGBA{grey, grey, grey, 0xFF})
		}
	} else {
		size := p.colors.bits / 8
		var stored []byte
		stored, err = p.palette.content().Slice(0, int64(count*size)).Bytes()
		for ; len(stored) >= size; stored = stored[size:] {
			colors = append(colors, p.colors.color(stored))
		}
	}
	if p.clear.given && p.clear.value >= 0 && p.clear.value < int64(len(colors)) {
		colors[p.clear.value] = color.NRGBA{}
	}
	return colors, err
}

// repaint keeps the palette, and every byte that is no pixel.
func (p *raster) repaint(to *repack, edit format.Edit) ([]*change, error) {
	img, err := editedStill(edit)
	if err != nil {
		return nil, err
	}
	then, err := p.image()
	if err != nil {
		return nil, err
	}
	data, err := p.data.content().Bytes()
	if err != nil {
		return nil, err
	}
	width, height := int64(img.Bounds().Dx()), int64(img.Bounds().Dy())
	stride := p.rowSize(width)
	data = bytes.Clone(data)
	if width != p.width.value || height != p.height.value {
		if p.stride.given || p.width.origin == nil && width != p.width.value || p.height.origin == nil && height != p.height.value {
			return nil, fit.Size(img, int(p.width.value), int(p.height.value))
		}
		oldSize := min(p.storedRows(p.height.value)*p.rowSize(p.width.value), int64(len(data)))
		data = append(make([]byte, stride*p.storedRows(height)), data[oldSize:]...)
	}
	if indexed, ok := then.(*image.Paletted); ok {
		err = p.storeIndices(to.w, data, stride, img, indexed)
	} else {
		err = p.storeColors(to.w, data, stride, img)
	}
	return []*change{p.changeOf(p.data, data, demand{"its width", p.width, width}, demand{"its height", p.height, height})}, err
}

func editedStill(edit format.Edit) (image.Image, error) {
	picture, err := edit.Picture()
	if err != nil {
		return nil, err
	}
	return fit.Still(picture)
}

func (p *raster) storeIndices(w *format.Writing, data []byte, stride int64, img image.Image, then *image.Paletted) error {
	indexed, err := fit.ToPalette(w, img, then.Palette, then)
	if err != nil {
		return err
	}
	depth := p.pixels.bits
	for i, index := range indexed.Pix {
		x, y := i%indexed.Stride, i/indexed.Stride
		at, shift := int64(y)*stride+int64(x*depth/8), 8-depth-x*depth%8
		data[at] = data[at]&^byte((1<<depth-1)<<shift) | index<<shift
	}
	return nil
}

func (p *raster) storeColors(w *format.Writing, data []byte, stride int64, img image.Image) (err error) {
	pixels := fit.Pixels(img)
	if hasAlpha := p.pixels.color(make([]byte, 4)).A == 0; !hasAlpha {
		if pixels, err = fit.Alpha(w, img, false); err != nil {
			return err
		}
	}
	store, rounded := p.pixels.storer(), 0
	for y := range pixels.Rect.Dy() {
		for x := range pixels.Rect.Dx() {
			stored, want := data[p.position(x, y, stride):], pixels.NRGBAAt(x, y)
			if old := p.pixels.color(stored); old == want || old.A == 0 && want.A == 0 {
				continue
			}
			store(stored, want)
			if p.pixels.color(stored) != want {
				rounded++
			}
		}
	}
	if rounded > 0 {
		w.Lose("%d pixels were rounded to the colours that the format has", rounded)
	}
	return nil
}
