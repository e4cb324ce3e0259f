package backdrop

import (
	"fmt"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
)

// The DOS screen.
const (
	Width  = 320
	Height = 200
	screen = Width * Height
)

const (
	vpTag       = "VP"
	none        = -1
	pageHeader  = 4
	pagePadding = 4096
)

// A layout says where the palette and the pixels of each page lie.
type layout struct {
	name                string
	width, height       int
	pages               int
	size, stride        int64 // of a page, without and with its padding
	paletteAt, pixelsAt int64
	fixed               int  // how many of the first colours the game replaces by its own
	mayBeNarrow         bool // the palette may have 6 bits a channel
}

func dosLayout(name string, size, paletteAt, pixelsAt int64) layout {
	return layout{name: name, width: Width, height: Height, pages: 1, size: size, stride: size, paletteAt: paletteAt, pixelsAt: pixelsAt}
}

var (
	bare        = dosLayout("dos", screen, none, 0)
	vp          = dosLayout("dos-vp", 2+game.PaletteSize+screen, 2, 2+game.PaletteSize)
	paletteLast = dosLayout("dos2", screen+game.PaletteSize, screen, 0).narrow(16)
	// filmStart ends in the film's count of frames.
	filmStart = dosLayout("dos2-film", game.PaletteSize+screen+2, 0, game.PaletteSize).narrow(0)
)

func (l layout) narrow(fixed int) layout {
	l.mayBeNarrow, l.fixed = true, fixed
	return l
}

func pagedLayout(width, height int, padded bool) layout {
	l := layout{name: "bob", width: width, height: height, pages: 1, paletteAt: pageHeader, pixelsAt: pageHeader + game.PaletteSize}
	l.size = l.pixelsAt + int64(width*height)
	l.stride = l.size
	if padded {
		l.name, l.stride = "pics", binio.RoundUp(l.size, pagePadding)
	}
	return l
}

func (l layout) isPaged() bool { return l.paletteAt == pageHeader }

// IsDOS reports whether a picture of the DOS games has this many bytes.
func IsDOS(size int64) bool { return size == bare.size || size == vp.size || size == paletteLast.size }

func isSide(pixels int) bool { return pixels >= 8 && pixels <= 1024 }

// readLayout gives, with an error, the pages that are whole.
func readLayout(src *format.Source) (layout, error) {
	switch size := src.Size(); {
	case size == bare.size:
		return bare, nil
	case size == paletteLast.size:
		return paletteLast, nil
	case size == vp.size && src.Has(0, vpTag):
		return vp, nil
	case size == filmStart.size:
		return filmStart, nil
	}
	r := src.LittleEndian().Trace(nil) // each page reads these again
	width, height := int(r.U16("width")), int(r.U16("height"))
	if !r.Check(isSide(width) && isSide(height),
		"a page cannot be %d x %d pixels, and no DOS picture has %d bytes", width, height, src.Size()) {
		return layout{}, r.Err()
	}
	if l := pagedLayout(width, height, false); l.size == src.Size() {
		return l, nil
	}
	l := pagedLayout(width, height, true)
	l.pages = int((src.Size() + l.stride - l.size) / l.stride)
	if end := int64(l.pages) * l.stride; src.Size() != end {
		return l, fault.Damaged("its %d bytes are no whole number of pages of %d x %d pixels, which take %d each",
			src.Size(), width, height, l.stride)
	}
	return l, nil
}

// open returns a reader of one page, having checked its header.
func (l layout) open(src *format.Source, page int) (*binio.Reader, error) {
	r := src.LittleEndian().At(fmt.Sprintf("page %d", page), int64(page)*l.stride, l.size)
	if l.isPaged() {
		r.Check(int(r.U16("width")) == l.width, "it differs from the first page's %d", l.width)
		r.Check(int(r.U16("height")) == l.height, "it differs from the first page's %d", l.height)
	} else if l == vp {
		r.Magic("tag", vpTag)
	}
	return r, r.Err()
}
