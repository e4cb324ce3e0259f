package png

import (
	"bytes"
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
	area           image.Rectangle
	duration       time.Duration
	dispose, blend uint8
	data           []byte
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
	for n, p := range patches {
		if !p.area.In(image.Rect(0, 0, config.Width, config.Height)) {
			return nil, fault.Damaged("frame %d lies outside the picture", n)
		}
		img, err := png.Decode(bytes.NewReader(p.file(data, shared)))
		if err != nil {
			return nil, fault.Damaged("frame %d: %w", n, err)
		}
		film.Add(img, p.area.Min, p.duration, p.blend == 1, compose.Disposal(p.dispose))
	}
	return &film.Picture, nil
}

// readPatches returns the frames of an APNG, and the palette chunks that they share.
func readPatches(data []byte) (shared []byte, patches []patch, err error) {
	r := binio.FromBytes(data, binio.BigEndian)
	r.Skip("signature", 8)
	for tag := ""; tag != "IEND" && r.Err() == nil; {
		start, size := r.Pos(), int64(r.U32("chunk size"))
		tag = r.Tag("chunk tag")
		body := r.Section(tag, size)
		r.U32("CRC")
		if r.Err() != nil {
			break
		}
		switch tag {
		case "PLTE", "tRNS":
			shared = append(shared, data[start:r.Pos()]...)
		case "fcTL":
			body.U32("sequence")
			size := image.Pt(int(body.U32("width")), int(body.U32("height")))
			at := image.Pt(int(body.U32("x")), int(body.U32("y")))
			duration, per := time.Duration(body.U16("delay"))*time.Second, time.Duration(body.U16("delays a second"))
			if per == 0 {
				per = 100
			}
			dispose, blend := body.U8("dispose"), body.U8("blend")
			patches = append(patches, patch{area: image.Rectangle{at, at.Add(size)}, duration: duration / per, dispose: dispose, blend: blend})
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

// file returns the patch as a PNG of its own.
func (p patch) file(whole, shared []byte) []byte {
	chunk := func(tag string, body []byte) []byte {
		out := slices.Concat(words(len(body)), []byte(tag), body)
		return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[4:]))
	}
	header := append(words(p.area.Dx(), p.area.Dy()), whole[24:29]...)
	return slices.Concat(whole[:8], chunk("IHDR", header), shared, chunk("IDAT", p.data), chunk("IEND", nil))
}
