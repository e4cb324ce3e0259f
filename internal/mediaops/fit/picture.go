// Package fit brings an edited picture or sound to what a format can hold, and refuses a loss that nobody asked for.
package fit

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/quantize"
	"github.com/trowel/trowel/media"
)

// Reduce allows a picture to lose colours. A format that fits pictures lists it among its Options.
var Reduce = format.Option{Key: "reduce", Help: "when writing, what becomes of colours and transparency that do not fit",
	Default: "refuse", Choices: []string{"refuse", "nearest", "dither"}, ForWriting: true}

// Hint ends the refusal of colours.
const Hint = "--set reduce=nearest or --set reduce=dither makes it fit"

// Allowed reports whether the user lets colours be lost.
func Allowed(w *format.Writing) bool { return w.Option(Reduce) != Reduce.Default }

// Still returns the one image of a picture.
func Still(picture *media.Picture) (image.Image, error) {
	if len(picture.Frames) != 1 {
		return nil, fault.DoesNotFit("it has %d frames, and the format holds one", len(picture.Frames))
	}
	return picture.Frames[0].Image, nil
}

// Size refuses an image that is not exactly this large.
func Size(img image.Image, width, height int) error {
	if size := img.Bounds().Size(); size != image.Pt(width, height) {
		return fault.DoesNotFit("it is %d x %d pixels, and must be %d x %d; scale or crop it", size.X, size.Y, width, height)
	}
	return nil
}

// Pixels returns a copy of an image at (0, 0), not premultiplied, in which all transparent pixels are zero.
func Pixels(img image.Image) *image.NRGBA {
	bounds := img.Bounds()
	out := image.NewNRGBA(image.Rectangle{Max: bounds.Size()})
	switch img := img.(type) {
	case *image.Paletted:
		var colours [256]color.NRGBA
		copy(colours[:], straight(img.Palette))
		for y := range bounds.Dy() {
			for x, index := range img.Pix[y*img.Stride:][:bounds.Dx()] {
				out.SetNRGBA(x, y, colours[index])
			}
		}
	case *image.NRGBA:
		for y := range bounds.Dy() {
			copy(out.Pix[y*out.Stride:], img.Pix[y*img.Stride:][:4*bounds.Dx()])
		}
	default:
		draw.Draw(out, out.Rect, img, bounds.Min, draw.Src)
	}
	for p := out.Pix; len(p) > 0; p = p[4:] {
		if p[3] == 0 {
			clear(p[:3])
		}
	}
	return out
}

func straight(palette color.Palette) []color.NRGBA {
	colours := make([]color.NRGBA, len(palette))
	for i, c := range palette {
		if c := color.NRGBAModel.Convert(c).(color.NRGBA); c.A > 0 {
			colours[i] = c
		}
	}
	return colours
}

// Unchanged tells for each pixel of edited, row by row, whether original has the same colour there. original may be nil.
func Unchanged(edited, original image.Image) []bool {
	now := Pixels(edited)
	same := make([]bool, len(now.Pix)/4)
	if original == nil {
		return same
	}
	then := Pixels(original)
	both := now.Rect.Intersect(then.Rect)
	for y := range both.Dy() {
		for x := range both.Dx() {
			same[y*now.Rect.Dx()+x] = now.NRGBAAt(x, y) == then.NRGBAAt(x, y)
		}
	}
	return same
}

// Same reports whether two images look the same.
func Same(a, b image.Image) bool {
	return a.Bounds().Size() == b.Bounds().Size() && string(Pixels(a).Pix) == string(Pixels(b).Pix)
}

// Alpha returns Pixels of an image for a format whose pixels are opaque or, if holes is set, wholly transparent.
func Alpha(w *format.Writing, img image.Image, holes bool) (*image.NRGBA, error) {
	out := Pixels(img)
	count, first := 0, 0
	for i := 0; i < len(out.Pix); i += 4 {
		p := out.Pix[i : i+4]
		if p[3] == 0xFF || p[3] == 0 && holes {
			continue
		}
		count++
		if count == 1 {
			first = i / 4
		}
		switch {
		case holes && p[3] < 0x80:
			clear(p)
		case holes:
			p[3] = 0xFF
		default:
			r, g, b, _ := color.NRGBA{p[0], p[1], p[2], p[3]}.RGBA()
			copy(p, []byte{byte(r >> 8), byte(g >> 8), byte(b >> 8), 0xFF})
		}
	}
	what, fate := "transparent", "were laid over black"
	if holes {
		what, fate = "partly transparent", "became opaque or clear"
	}
	if count > 0 && !Allowed(w) {
		return nil, fault.DoesNotFit("%d pixels are %s, the first at (%d, %d), and the format has no such pixels; %s",
			count, what, first%out.Rect.Dx(), first/out.Rect.Dx(), Hint)
	} else if count > 0 {
		w.Lose("%d %s pixels %s", count, what, fate)
	}
	return out, nil
}

// Rounded returns Pixels of an image with each channel at the nearest of the levels that so many bits give,
// widened by repeating the bits. That is the nature of a format, so it is reported and never refused.
func Rounded(w *format.Writing, img image.Image, bits int) *image.NRGBA {
	out := Pixels(img)
	if moved := quantize.Round(out, bits, w.Option(Reduce) == "dither"); moved > 0 {
		w.Lose("%d pixels were rounded to %d-bit colour", moved, 3*bits)
	}
	return out
}

// ToPalette returns an image in a palette that cannot change, where an entry of no opacity stands for transparency.
// Pixels that look as in original, which may be nil, keep its index, so of two equal colours the right one stays.
func ToPalette(w *format.Writing, img image.Image, palette color.Palette, original *image.Paletted) (*image.Paletted, error) {
	colours := straight(palette)
	exact := make(map[color.NRGBA]uint8)
	soft := false // some entry is partly transparent
	for i := len(colours) - 1; i >= 0; i-- {
		exact[colours[i]] = uint8(i)
		soft = soft || colours[i].A != 0 && colours[i].A != 0xFF
	}
	pixels := Pixels(img)
	if _, holes := exact[color.NRGBA{}]; !soft {
		var err error
		if pixels, err = Alpha(w, pixels, holes); err != nil {
			return nil, err
		}
	}
	out := image.NewPaletted(pixels.Rect, palette)
	indexed, _ := img.(*image.Paletted)
	settled := make([]bool, len(out.Pix))
	missing, first := 0, 0
	for i := range out.Pix {
		at := image.Pt(i%out.Stride, i/out.Stride)
		c := pixels.NRGBAAt(at.X, at.Y)
		out.Pix[i], settled[i] = exact[c]
		for _, hint := range [...]*image.Paletted{indexed, original} { // the later wins
			if hint != nil && at.In(hint.Rect) {
				if index := hint.ColorIndexAt(at.X, at.Y); int(index) < len(colours) && colours[index] == c {
					out.Pix[i] = index
				}
			}
		}
		if !settled[i] {
			missing++
			if missing == 1 {
				first = i
			}
		}
	}
	if missing == 0 {
		return out, nil
	}
	if x, y := first%out.Stride, first/out.Stride; !Allowed(w) {
		c := pixels.NRGBAAt(x, y)
		name := fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
		if c.A < 0xFF {
			name += fmt.Sprintf(" with an opacity of %d/255", c.A)
		}
		return nil, fault.DoesNotFit("%d pixels are of colours outside the palette of %d, the first %s at (%d, %d); %s",
			missing, len(palette), name, x, y, Hint)
	}
	w.Lose("%d pixels took other colours of the palette", missing)
	quantize.Map(out, pixels, settled, w.Option(Reduce) == "dither")
	return out, nil
}

// NewPalette returns an image with a palette of its own, of at most limit entries of so many bits a channel.
// If holes is set, transparent pixels share entry 0. A palette that the image has is kept if it fits as it is.
func NewPalette(w *format.Writing, img image.Image, limit, bits int, holes bool) (*image.Paletted, error) {
	pixels, err := Alpha(w, img, holes)
	if err != nil {
		return nil, err
	}
	rounded := Pixels(pixels)
	moved := quantize.Round(rounded, bits, false)
	if indexed, ok := img.(*image.Paletted); ok && !holes && len(indexed.Palette) <= limit && Same(indexed, rounded) {
		return indexed, nil
	}
	count := CountColours(rounded)
	if count <= limit {
		if moved > 0 {
			w.Lose("%d pixels were rounded to %d-bit colour", moved, 3*bits)
		}
		return quantize.Reduce(rounded, limit), nil
	}
	if !Allowed(w) {
		return nil, fault.DoesNotFit("it has %d colours, and the limit is %d; %s", count, limit, Hint)
	}
	w.Lose("%d colours were reduced to %d", count, limit)
	out := image.NewPaletted(pixels.Rect, quantize.Palette(rounded, limit, bits))
	quantize.Map(out, pixels, nil, w.Option(Reduce) == "dither")
	return out, nil
}

// CountColours counts the different pixels of a result of Pixels, transparency being one.
func CountColours(pixels *image.NRGBA) int {
	seen := make(map[[4]byte]struct{})
	for p := pixels.Pix; len(p) > 0; p = p[4:] {
		seen[[4]byte(p)] = struct{}{}
	}
	return len(seen)
}
