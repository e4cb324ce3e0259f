package server

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/color"
	"image/draw"
	"net/http"
	"strings"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

const (
	thumbnailSize = 384
	// An animation moves in its thumbnail if all its frames have no more pixels than this.
	maxMovingPixels = 1 << 19
	excerptBytes    = 600
	waveSeconds     = 30
)

// A thumbnail is a PNG, the start of a text, or nothing.
type thumbnail struct {
	contentType string
	data        []byte
	damage      error
}

func (s *Server) thumbnail(w http.ResponseWriter, r *request) error {
	t, found := s.thumbs.get(r.key())
	if !found {
		if err := s.workers.Acquire(r.Context(), 1); err != nil {
			return err
		}
		defer s.workers.Release(1)
		at, err := s.open(r.place)
		if err != nil {
			return err
		}
		t = makeThumbnail(r.Context(), at)
		if err := r.Context().Err(); err != nil {
			return err
		}
		s.thumbs.put(r.key(), t, int64(cap(t.data)))
	}
	noteDamage(w, t.damage)
	if t.data == nil {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return send(w, t.contentType, t.data)
}

func makeThumbnail(ctx context.Context, at spot) thumbnail {
	d := decodeFirst(at)
	d.close() // nobody will seek in this sound
	var data bytes.Buffer
	var err error
	switch m := d.media.(type) {
	case *media.Picture:
		err = drawPicture(&data, m)
	case *media.Movie:
		// Movies tend to start in black, and a late frame may take long to reach.
		var img image.Image
		if img, err = m.Open().Frame(m.FrameAt(min(m.End/3, 4*time.Second))); img != nil {
			err = cmp.Or(err, drawPicture(&data, media.Still(img)))
		}
	case *media.Sound:
		var peaks [][]peak
		peaks, err = d.tape.peaks(ctx, min(m.Length, waveSeconds*int64(m.Rate)), waveBars)
		err = cmp.Or(err, trowel.WritePNG(&data, drawWave(peaks)))
	case *media.Model:
		portrait, err := exportFirst(ctx, at.Node, "png")
		return thumbnail{"image/png", portrait, cmp.Or(d.err, err)}
	case *media.Text:
		return excerpt(cmp.Or(m.Source, m.Content), d.err)
	case *media.Table:
		return excerpt(strings.Join(m.Columns, "\n"), d.err)
	}
	return thumbnail{"image/png", data.Bytes(), cmp.Or(d.err, err)}
}

func excerpt(text string, damage error) thumbnail {
	return thumbnail{"text/plain; charset=utf-8", []byte(strings.ToValidUTF8(text[:min(len(text), excerptBytes)], "")), damage}
}

func drawPicture(w *bytes.Buffer, p *media.Picture) error {
	var shown []media.Frame
	for _, frame := range p.Frames {
		if frame.Duration > 0 {
			shown = append(shown, frame)
		}
	}
	if all := p.Bounds(); len(shown) > 1 && !all.Empty() && all.Dx()*all.Dy()*len(shown) <= maxMovingPixels {
		return trowel.WriteAPNG(w, len(shown), func(n int) (image.Image, time.Duration, error) {
			return shrink(shown[n].Image, all.Sub(shown[n].Offset), 1), shown[n].Duration, nil
		})
	}
	if len(p.Frames) == 0 {
		return nil
	}
	img := p.Frames[0].Image
	if side := max(img.Bounds().Dx(), img.Bounds().Dy()); side > thumbnailSize || img.Bounds().Empty() {
		img = shrink(img, img.Bounds(), max((side+thumbnailSize-1)/thumbnailSize, 1))
	}
	return trowel.WritePNG(w, img)
}

const waveBars = 36

// drawWave draws bars in a colour that suits both themes, at full height for the loudest.
func drawWave(peaks [][]peak) image.Image {
	const pitch, middle = 8, 72
	teal := color.NRGBA{0x3A, 0xA8, 0x98, 0xFF}
	img := image.NewPaletted(image.Rect(0, 0, waveBars*pitch, 2*middle), color.Palette{color.NRGBA{}, teal})
	var levels [waveBars]int
	loudest := 1
	for _, channel := range peaks {
		for bar, p := range channel {
			levels[bar] = max(levels[bar], -int(p[0]), int(p[1]))
			loudest = max(loudest, levels[bar])
		}
	}
	for bar, level := range levels {
		half := max(level*middle/loudest, 2)
		area := image.Rect(bar*pitch+2, middle-half, (bar+1)*pitch-2, middle+half)
		draw.Draw(img, area, image.NewUniform(teal), image.Point{}, draw.Src)
	}
	return img
}
