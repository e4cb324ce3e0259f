package png

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

// A patch is one frame of an APNG as it is stored.
type patch struct {
	area     image.Rectangle
	duration time.Duration
	dispose  compose.Disposal
	blend    bool
	data     []byte
}

// Read decodes a PNG, or an APNG as whole frames.
func Read(data []byte, budget *fault.PixelBudget) (*media.Picture, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	shared, patches, err := readPatches(data)
	if err != nil {
		return nil, err
	}
	for range max(len(patches), 1) {
		if err := budget.Take(config.Width, config.Height); err != nil {
			return nil, err
		}
	}
	if len(patches) == 0 {
		img, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, fault.Damaged("%w", err)
		}
		if indexed, ok := img.(*image.Paletted); ok { // the library would pad it with black, and say nothing
			indexed.Palette = indexed.Palette[:min(len(indexed.Palette), len(config.ColorModel.(color.Palette)))]
		}
		return media.Still(compose.Plain(img)), nil
	}
	film := compose.New(config.Width, config.Height)
	if !shared.transparent { // ffmpeg saves black so, and reads it back so
		film.OnBlack()
	}
	for n, p := range patches {
		if !p.area.In(image.Rect(0, 0, config.Width, config.Height)) {
			return nil, fault.Damaged("frame %d lies outside the picture", n)
		}
		img, err := png.Decode(bytes.NewReader(p.file(data, shared.chunks)))
		if err != nil {
			return nil, fault.Damaged("frame %d: %w", n, err)
		}
		film.Add(img, p.area.Min, p.duration, p.blend, p.dispose)
	}
	return &film.Picture, nil
}

// colors is what the frames of an APNG share.
type colors struct {
	chunks []byte // PLTE and tRNS
	// transparent says that the pixels have an alpha channel, or that a colour is marked as transparent.
	transparent bool
}

// readPatches returns the frames of an APNG, and the colours that they share. The header has been checked.
func readPatches(data []byte) (shared colors, patches []patch, err error) {
	const colorTypeAt, withAlpha = 25, 4
	shared.transparent = data[colorTypeAt]&withAlpha != 0
	r := binio.FromBytes(data, binio.BigEndian)
	r.Skip("signature", 8)
	for tag := ""; tag != "IEND" && r.Err() == nil; {
		start, size := r.Pos(), int64(r.U32("chunk size"))
		tag = r.Tag("chunk tag")
		body := r.Section(tag, size)
		crc := r.U32("CRC")
		if r.Err() != nil {
			break
		}
		switch tag {
		case "PLTE", "tRNS":
			shared.chunks = append(shared.chunks, data[start:r.Pos()]...)
			shared.transparent = shared.transparent || tag == "tRNS"
		case "fcTL":
			// The pixels have a checksum of their own, and the library checks the chunks that frames share.
			r.Check(crc == crc32.ChecksumIEEE(data[start+4:r.Pos()-4]), "it does not match its fcTL chunk")
			patches = append(patches, readFrameControl(body))
		case "IDAT", "fdAT":
			if tag == "fdAT" {
				body.U32("sequence")
			}
			if len(patches) > 0 { // an IDAT before the first fcTL is for viewers that cannot animate
				last := &patches[len(patches)-1]
				last.data = append(last.data, body.Bytes("data", body.Remaining())...)
			}
		}
	}
	return shared, patches, r.Err()
}

func readFrameControl(r *binio.Reader) (p patch) {
	const usualDelaysASecond, blendOver = 100, 1
	r.U32("sequence")
	size := image.Pt(int(r.U32("width")), int(r.U32("height")))
	at := image.Pt(int(r.U32("x")), int(r.U32("y")))
	p.area = image.Rectangle{at, at.Add(size)}
	delay := time.Duration(r.U16("delay")) * time.Second
	p.duration = delay / time.Duration(cmp.Or(r.U16("delays a second"), usualDelaysASecond))
	p.dispose = compose.Disposal(r.U8("dispose"))
	p.blend = r.U8("blend") == blendOver
	return p
}

// file returns the patch as a PNG of its own.
func (p patch) file(whole, shared []byte) []byte {
	chunk := func(tag string, body []byte) []byte {
		out := slices.Concat(words(len(body)), []byte(tag), body)
		return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[4:]))
	}
	const depthAt, headerEnd = 24, 29 // the fields of IHDR that follow the size
	header := append(words(p.area.Dx(), p.area.Dy()), whole[depthAt:headerEnd]...)
	return slices.Concat([]byte(signature), chunk("IHDR", header), shared, chunk("IDAT", p.data), chunk("IEND", nil))
}
