package server

import (
	"bytes"
	"image"
	"image/color"
	"net/http"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

const (
	tileSize = 512
	maxLevel = 16
)

func (s *Server) frameOf(r *request) (image.Image, error) {
	picture, _, err := decodeAs[*media.Picture](s, r)
	if err != nil {
		return nil, err
	}
	if len(picture.Frames) == 0 {
		return nil, badRequest("%s has no frames", r.path)
	}
	return picture.Frames[r.number("frame", len(picture.Frames)-1)].Image, r.err
}

// tile sends a square of a frame. Each level halves the detail, so the page loads no more than it shows of a large map.
func (s *Server) tile(w http.ResponseWriter, r *request) error {
	img, err := s.frameOf(r)
	if err != nil {
		return err
	}
	step := 1 << r.number("level", maxLevel)
	span, size := tileSize*step, img.Bounds().Size()
	corner := image.Pt(r.number("column", (size.X-1)/span), r.number("row", (size.Y-1)/span)).Mul(span)
	area := image.Rectangle{corner, corner.Add(image.Pt(span, span))}.Intersect(img.Bounds())
	if r.err != nil {
		return r.err
	}
	var data bytes.Buffer
	if err := trowel.WritePNG(&data, shrink(img, area, step)); err != nil {
		return err
	}
	return send(w, "image/png", data.Bytes())
}

func (s *Server) pixel(w http.ResponseWriter, r *request) error {
	if r.query.Has("every") {
		return s.pixelOfEveryFrame(w, r)
	}
	img, err := s.frameOf(r)
	if err != nil {
		return err
	}
	x, y := r.number("x", img.Bounds().Dx()-1), r.number("y", img.Bounds().Dy()-1)
	if r.err != nil {
		return r.err
	}
	return sendJSON(w, describePixel(img, image.Pt(x, y)))
}

// pixelOfEveryFrame spares the page a request for each frame of an animation. Its point counts from the corner of the whole.
func (s *Server) pixelOfEveryFrame(w http.ResponseWriter, r *request) error {
	picture, _, err := decodeAs[*media.Picture](s, r)
	if err != nil {
		return err
	}
	whole := picture.Bounds()
	point := whole.Min.Add(image.Pt(r.number("x", whole.Dx()-1), r.number("y", whole.Dy()-1)))
	if r.err != nil {
		return r.err
	}
	pixels := make([]object, len(picture.Frames))
	for i, frame := range picture.Frames {
		if own := point.Sub(frame.Offset); own.In(frame.Image.Bounds()) {
			pixels[i] = describePixel(frame.Image, own)
		}
	}
	return sendJSON(w, object{"frames": pixels})
}

func describePixel(img image.Image, at image.Point) object {
	indexed, ok := img.(*image.Paletted)
	if !ok {
		return object{"color": hexColors(img.At(at.X, at.Y))}
	}
	index, shown := indexed.ColorIndexAt(at.X, at.Y), color.Color(color.NRGBA{})
	if int(index) < len(indexed.Palette) {
		shown = indexed.Palette[index]
	}
	return object{"color": hexColors(shown), "index": index}
}

// sampler reads pixels without allocating. What lies outside the image is transparent.
func sampler(img image.Image) func(x, y int) color.NRGBA {
	switch img := img.(type) {
	case *image.NRGBA:
		return img.NRGBAAt
	case *image.Paletted:
		var colors [256]color.NRGBA
		for i, c := range img.Palette[:min(len(img.Palette), len(colors))] {
			colors[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
		}
		return func(x, y int) color.NRGBA {
			if !image.Pt(x, y).In(img.Rect) {
				return color.NRGBA{}
			}
			return colors[img.Pix[img.PixOffset(x, y)]]
		}
	}
	return func(x, y int) color.NRGBA { return color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA) }
}

// shrink returns an area with one pixel for each step by step. It averages at most
// nine samples a pixel, so its time depends on the result's size and not on the source's.
func shrink(img image.Image, area image.Rectangle, step int) *image.NRGBA {
	small := image.NewNRGBA(image.Rect(0, 0, max((area.Dx()+step-1)/step, 1), max((area.Dy()+step-1)/step, 1)))
	at, samples := sampler(img), min(step, 3)
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			var r, g, b, a int
			for i := range samples * samples {
				sampleX := area.Min.X + x*step + (i%samples)*step/samples
				sampleY := area.Min.Y + y*step + (i/samples)*step/samples
				c := at(min(sampleX, area.Max.X-1), min(sampleY, area.Max.Y-1))
				weight := int(c.A)
				r, g, b, a = r+int(c.R)*weight, g+int(c.G)*weight, b+int(c.B)*weight, a+weight
			}
			if a > 0 {
				small.SetNRGBA(x, y, color.NRGBA{uint8(r / a), uint8(g / a), uint8(b / a), uint8(a / (samples * samples))})
			}
		}
	}
	return small
}
