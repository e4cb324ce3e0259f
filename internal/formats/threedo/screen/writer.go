package screen

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var newLayoutOption = format.Option{Key: "layout",
	Help:    "when writing, the order of the pixels, z24 being 24-bit colour; by default the original's, or lrform",
	Choices: []string{"linear", "lrform", "z24"}, ForWriting: true, Recodes: true}

// WriteIMAG stores an image in LRForm, as the console's frame buffer takes it.
func WriteIMAG(out io.Writer, img image.Image) error {
	return format.Afresh(out, IMAG, media.Still(img), nil)
}

// WriteBanner stores an image as an unsigned banner.
func WriteBanner(out io.Writer, img image.Image) error {
	return format.Afresh(out, Banner, media.Still(img), nil)
}

// Offsets in the body of an IMAG chunk.
const depthAt, compressionAt, orderAt = 12, 16, 18

// startIMAG returns the original and its chunks, or an empty LRForm screen.
func startIMAG(original *format.Source) (*imagFile, *chunks.File, error) {
	if original == nil {
		header := chunks.New("IMAG", func(b *binio.Writer) {
			const depth, components, planes = 16, 3, 1
			b.Zeros(depthAt)
			b.U8(depth, components, planes, 0, 0, 0, uint8(rgb555.LRForm), 0)
		})
		return &imagFile{order: rgb555.LRForm}, &chunks.File{Chunks: []*chunks.Chunk{header, {Tag: "PDAT"}}}, nil
	}
	then, err := readIMAG(original)
	if err != nil {
		return nil, nil, err
	}
	data, err := original.Bytes()
	if err != nil {
		return nil, nil, err
	}
	file, err := chunks.Split(data)
	return then, file, err
}

func encodeIMAG(w *format.Writing, picture *media.Picture) error {
	then, file, err := startIMAG(w.Original)
	if err != nil {
		return err
	}
	header, pdat := file.First("IMAG"), file.First("PDAT")
	order, packed := then.order, then.isPacked()
	if name := w.Option(newLayoutOption); name != "" {
		order, packed = rgb555.Order(slices.Index(orderNames, name)), false
		header.Body[compressionAt] = 0
	}
	p, err := newPainting(w, picture, packed, decodeIMAG)
	if err != nil {
		return err
	}
	tooShort := !packed && len(pdat.Body) < order.Size(p.Rect.Dx(), p.Rect.Dy())
	p.afresh = p.afresh || order != then.order || tooShort
	if p.afresh {
		clear(p.same)
		setShape(header, p.Rect.Size(), order)
	}
	if !p.changed() {
		return w.Put(file.Bytes())
	}
	if pdat.Body, err = p.inIMAG(file, then, order, packed); err != nil {
		return err
	}
	if p.afresh {
		pdat.Body = append(pdat.Body, make([]byte, len(pdat.Body)%4)...) // its length is even
	}
	if !packed && order != z24 {
		stateOrder(w, header, order, looksPaired(pdat.Body, p.Rect.Dx()))
	}
	return w.Put(file.Bytes())
}

func setShape(header *chunks.Chunk, size image.Point, order rgb555.Order) {
	depth, bytesAPixel := 16, 2
	if order == z24 {
		depth, bytesAPixel = 24, 4
	}
	header.Body[depthAt], header.Body[orderAt] = byte(depth), byte(order)
	for i, v := range []int{size.X, size.Y, bytesAPixel * size.X} {
		header.SetU32(4*i, uint32(v))
	}
}

// inIMAG returns the new body of the PDAT chunk. It may change the file's colour tables, or remove them.
func (p *painting) inIMAG(file *chunks.File, then *imagFile, order rgb555.Order, packed bool) ([]byte, error) {
	old, tables := file.First("PDAT").Body, file.First("VDL ")
	switch {
	case order == z24:
		if then.order != z24 {
			p.w.Warn("the game must set up the display for z24, or it shows noise")
			file.Chunks = slices.DeleteFunc(file.Chunks, func(c *chunks.Chunk) bool { return c == tables })
		}
		return p.inZ24(old), nil
	case packed:
		return p.packed(old)
	case tables == nil || len(tables.Body) < tableCountSize:
		return p.in16Bits(old, order, p.rounded()), nil
	case len(tables.Body) > tableCountSize+tableRecordSize && p.Rect.Dy() != then.height:
		return nil, fault.DoesNotFit("it has %d rows, and must have %d, as there is a colour table for each; scale or crop it",
			p.Rect.Dy(), then.height)
	}
	return p.throughTables(old, order, tables.Body)
}

// stateOrder leaves a header that wrongly says linear as it is, for as long as the pixels still show their true order.
func stateOrder(w *format.Writing, header *chunks.Chunk, order rgb555.Order, looksPaired bool) {
	if order == rgb555.Linear && looksPaired {
		w.Warn("these linear pixels look like LRForm, so reading them takes --set order=linear")
	} else if order == rgb555.Linear || !looksPaired || w.IsSet(newLayoutOption) {
		header.Body[orderAt] = byte(order)
	}
}

// emptyBanner has 0 x 0 pixels of 16 bits.
const emptyBanner = bannerMagic + "\x00\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00"

func encodeBanner(w *format.Writing, picture *media.Picture) error {
	const sizeAt, heightAt, widthAt, pixelsAt = 8, 12, 14, 24
	p, err := newPainting(w, picture, false, decodeBanner)
	if err != nil {
		return err
	}
	width, height := p.Rect.Dx(), p.Rect.Dy()
	if max(width, height) > math.MaxUint16 {
		return fault.DoesNotFit("it is %d x %d pixels, and a banner holds %d a side; scale it", width, height, math.MaxUint16)
	}
	old := []byte(emptyBanner)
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
	if p.afresh {
		rest = nil
	} else if len(bytes.TrimRight(pixels, "\x00")) <= len(stored) {
		pixels = pixels[:len(stored)]
	}
	if p.afresh || len(pixels) != len(stored) {
		binary.BigEndian.PutUint32(header[sizeAt:], uint32(len(pixels)))
		binary.BigEndian.PutUint16(header[heightAt:], uint16(height))
		binary.BigEndian.PutUint16(header[widthAt:], uint16(width))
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
	if err := p.checkStored(len(old), order); err != nil {
		return err
	}
	data := p.in16Bits(old, order, p.rounded())
	if w.Original == nil && screenWidths[int64(len(data))] != p.Rect.Dx() {
		w.Warn("it is not the size of a screen, so reading it takes --format vram --set width=%d", p.Rect.Dx())
	}
	w.Note("%s", orderNames[order])
	return w.Put(data)
}
