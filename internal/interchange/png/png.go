// Package png reads and writes PNG and APNG files. Reading builds on image/png, which knows no animations.
//
// The writer is our own because that is several times as fast: it reuses a quicker compressor,
// and filters only true-colour pictures, the only ones that gain from it.
package png

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/trowel/trowel/internal/binio"
)

const (
	signature  = "\x89PNG\r\n\x1A\n"
	level      = 2
	zlibHeader = "\x78\x5E" // for that level

	typeRGB     = 2
	typeIndexed = 3
	typeRGBA    = 6

	filterSub = 1
)

type encoder struct {
	out        []byte
	rows       []byte
	compressed bytes.Buffer
	deflate    *flate.Writer
	colorType  byte
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.deflate, _ = flate.NewWriter(&e.compressed, level) // fails only for an unknown level
	return e
}}

// Write writes an image, keeping the palette and indices of an *image.Paletted.
func Write(w io.Writer, img image.Image) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	img = plain(img)
	direct, isDirect := img.(*image.NRGBA)
	e.header(img, isDirect && isOpaque(direct))
	e.chunk("IDAT", e.compress(img))
	e.chunk("IEND")
	return e.flush(w)
}

func plain(img image.Image) image.Image {
	switch img.(type) {
	case *image.Paletted, *image.NRGBA:
		return img
	}
	direct := image.NewNRGBA(img.Bounds())
	draw.Draw(direct, direct.Rect, img, direct.Rect.Min, draw.Src)
	return direct
}

func (e *encoder) header(img image.Image, opaque bool) {
	indexed, isIndexed := img.(*image.Paletted)
	switch {
	case isIndexed:
		e.colorType = typeIndexed
	case opaque:
		e.colorType = typeRGB
	default:
		e.colorType = typeRGBA
	}
	e.out = append(e.out[:0], signature...)
	e.chunk("IHDR", words(img.Bounds().Dx(), img.Bounds().Dy()), []byte{8, e.colorType, 0, 0, 0})
	if isIndexed {
		e.palette(indexed.Palette)
	}
}

func (e *encoder) palette(palette color.Palette) {
	colors, alphas := make([]byte, 0, 3*len(palette)), make([]byte, 0, len(palette))
	translucent := 0 // the entries up to the last that is not opaque
	for i, entry := range palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		colors, alphas = append(colors, c.R, c.G, c.B), append(alphas, c.A)
		if c.A != 0xFF {
			translucent = i + 1
		}
	}
	e.chunk("PLTE", colors)
	if translucent > 0 {
		e.chunk("tRNS", alphas[:translucent])
	}
}

// compress returns the image's rows as a zlib stream, valid until the next call. Writes to a bytes.Buffer cannot fail.
func (e *encoder) compress(img image.Image) []byte {
	e.compressed.Reset()
	e.compressed.WriteString(zlibHeader)
	e.deflate.Reset(&e.compressed)
	checksum := binio.NewAdler()
	bounds := img.Bounds()
	direct, _ := img.(*image.NRGBA)
	filter := direct != nil && !has15Bits(direct)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		if direct != nil {
			e.appendDirect(direct.Pix[direct.PixOffset(bounds.Min.X, y):][:4*bounds.Dx()], filter)
		} else {
			indexed := img.(*image.Paletted)
			e.rows = append(append(e.rows, 0), indexed.Pix[indexed.PixOffset(bounds.Min.X, y):][:bounds.Dx()]...)
		}
		if len(e.rows) >= 64<<10 || y == bounds.Max.Y-1 {
			e.deflate.Write(e.rows)
			checksum.Add(e.rows)
			e.rows = e.rows[:0]
		}
	}
	e.deflate.Close()
	return binary.BigEndian.AppendUint32(e.compressed.Bytes(), checksum.Value())
}

func (e *encoder) appendDirect(pixels []byte, filter bool) {
	start, size := len(e.rows)+1, 4
	e.rows = append(e.rows, 0)
	if e.colorType == typeRGB {
		e.rows, size = appendRGB(e.rows, pixels), 3
	} else {
		e.rows = append(e.rows, pixels...)
	}
	if filter {
		e.rows[start-1] = filterSub
		subtractLeft(e.rows[start:], size)
	}
}

// appendRGB leaves out every fourth byte, of four pixels at once.
func appendRGB(rows, pixels []byte) []byte {
	rows = slices.Grow(rows, len(pixels))
	for ; len(pixels) >= 16; pixels = pixels[16:] {
		first, second := binary.LittleEndian.Uint64(pixels), binary.LittleEndian.Uint64(pixels[8:])
		first, second = first&0xFFFFFF|first>>32<<24, second&0xFFFFFF|second>>32<<24
		room := rows[len(rows) : len(rows)+16]
		binary.LittleEndian.PutUint64(room, first)
		binary.LittleEndian.PutUint64(room[6:], second)
		rows = rows[:len(rows)+12]
	}
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		rows = append(rows, pixels[:3]...)
	}
	return rows
}

// subtractLeft takes from each byte the one that lies a pixel before it, of eight bytes at once.
func subtractLeft(row []byte, pixelSize int) {
	const tops = 0x8080808080808080
	end := len(row)
	for ; end-8 >= pixelSize; end -= 8 {
		x, left := binary.LittleEndian.Uint64(row[end-8:]), binary.LittleEndian.Uint64(row[end-8-pixelSize:])
		binary.LittleEndian.PutUint64(row[end-8:], ((x|tops)-left&^tops)^(x^^left)&tops)
	}
	for i := end - 1; i >= pixelSize; i-- {
		row[i] -= row[i-pixelSize]
	}
}

// isOpaque is the image's Opaque, of four pixels at once.
func isOpaque(img *image.NRGBA) bool {
	const alphas = 0xFF000000FF000000
	for y := 0; y < img.Rect.Dy() && img.Rect.Dx() > 0; y++ {
		row, all := img.Pix[y*img.Stride:][:4*img.Rect.Dx()], uint64(alphas)
		for ; len(row) >= 16; row = row[16:] {
			all &= binary.LittleEndian.Uint64(row) & binary.LittleEndian.Uint64(row[8:])
		}
		for ; len(row) >= 4; row = row[4:] {
			all &= uint64(binary.LittleEndian.Uint32(row)) | 0xFF<<56
		}
		if all != alphas {
			return false
		}
	}
	return true
}

// has15Bits judges by a sample of the bytes whether every channel is five bits widened. Such pictures pack best unfiltered.
func has15Bits(img *image.NRGBA) bool {
	for i := 0; i < len(img.Pix); i += 101 {
		if img.Pix[i]&7 != img.Pix[i]>>5 {
			return false
		}
	}
	return true
}

func (e *encoder) chunk(tag string, pieces ...[]byte) {
	start := len(e.out)
	e.out = append(append(e.out, 0, 0, 0, 0), tag...)
	for _, piece := range pieces {
		e.out = append(e.out, piece...)
	}
	binary.BigEndian.PutUint32(e.out[start:], uint32(len(e.out)-start-8))
	e.out = binary.BigEndian.AppendUint32(e.out, crc32.ChecksumIEEE(e.out[start+4:]))
}

func (e *encoder) flush(w io.Writer) error {
	_, err := w.Write(e.out)
	e.out = e.out[:0]
	return err
}

func words(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.BigEndian.AppendUint32(data, uint32(v))
	}
	return data
}
