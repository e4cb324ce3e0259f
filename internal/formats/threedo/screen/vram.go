package screen

import (
	"image"
	"slices"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// VRAM is a frame buffer saved with no header.
var VRAM = &format.Format{
	ID:       "vram",
	Title:    "3DO screen without a header",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{widthOption, layoutOption, fit.Reduce},
	Probe:    probeVRAM,
	Describe: func(src *format.Source) (format.Facts, error) {
		img, order, err := decodeVRAM(src)
		if img == nil {
			return nil, err
		}
		facts := format.StillFacts(img.Rect.Dx(), img.Rect.Dy())
		facts["layout"] = orderNames[order]
		return facts, err
	},
	Parts: format.OnePart(decodeScreen),
	Write: format.Writers{Encode: format.EncodePicture(encodeVRAM)},
}

func decodeScreen(src *format.Source) (*media.Picture, error) {
	img, _, err := decodeVRAM(src)
	if img == nil {
		return nil, err
	}
	return media.Still(img), err
}

var (
	widthOption  = format.Option{Key: "width", Help: "pixels a row, for a size that is not a whole screen's", Min: 1, Max: 16384}
	layoutOption = format.Option{Key: "layout", Help: "the order of the pixels; auto takes the smoother",
		Default: "auto", Choices: []string{"auto", "linear", "lrform"}}
	screenWidths = map[int64]int{320 * 240 * 2: 320, 320 * 250 * 2: 320, 384 * 288 * 2: 384, 352 * 288 * 2: 352}
)

// probeVRAM takes a file of a screen's exact size only if it looks like a picture:
// rows resemble their neighbours far more than rows elsewhere, which is not so of sound or code.
func probeVRAM(src *format.Source) format.Match {
	width := screenWidths[src.Size()]
	if width == 0 {
		return format.Match{}
	}
	data, err := src.Bytes()
	if err != nil {
		return format.Match{}
	}
	img, _ := smoother(data, width)
	const pixel = 4 // bytes
	beside, below := difference(img, pixel), difference(img, 2*img.Stride)
	if far := difference(img, 37*img.Stride+101*pixel); 3*max(beside, below) >= far {
		return format.NearMiss("it has the size of a screen, but does not look like a picture")
	}
	return format.Match{Score: format.Guess}
}

func decodeVRAM(src *format.Source) (*image.NRGBA, rgb555.Order, error) {
	width := src.Int(widthOption)
	if width == 0 {
		width = screenWidths[src.Size()]
	}
	if width == 0 {
		return nil, 0, fault.Unsupported("%d bytes are not the size of a screen; give the width with --set width=N", src.Size())
	}
	height := int(src.Size() / 2 / int64(width))
	if err := src.PixelBudget().Take(width, height); err != nil {
		return nil, 0, err
	}
	data, err := readPixels(src.BigEndian(), int(src.Size()))
	if err != nil {
		return nil, 0, err
	}
	if !src.Chosen() {
		src.Warn("there is no header: that this is a screen is a guess from its size")
	}
	if spare := len(data) - 2*width*height; spare > 0 {
		src.Warn("the last %d bytes do not fill a row, and are left out", spare)
	}
	if forced := slices.Index(orderNames, src.Option(layoutOption)); forced >= 0 {
		order := rgb555.Order(forced)
		return order.Decode(data, width, height), order, nil
	}
	img, order := smoother(data, width)
	return img, order, nil
}

func smoother(data []byte, width int) (*image.NRGBA, rgb555.Order) {
	height := len(data) / 2 / width
	roughness := func(img *image.NRGBA) int { return difference(img, 4) + difference(img, img.Stride) }
	linear, paired := rgb555.Linear.Decode(data, width, height), rgb555.LRForm.Decode(data, width, height)
	if roughness(linear) < roughness(paired) {
		return linear, rgb555.Linear
	}
	return paired, rgb555.LRForm
}

// difference sums how far a sample of the bytes are from those that lie apart bytes before them.
func difference(img *image.NRGBA, apart int) (sum int) {
	for i := apart; i < len(img.Pix); i += 7 {
		d := int(img.Pix[i]) - int(img.Pix[i-apart])
		sum += max(d, -d)
	}
	return sum
}
