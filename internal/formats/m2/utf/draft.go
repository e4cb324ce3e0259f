package utf

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/quantize"
)

// A draft is a texture on its way to being written.
type draft struct {
	*painter
	planned []level
	resized bool
	// exactClear keeps the colours of transparent pixels apart, at the cost of palette entries.
	exactClear bool
}

// A level is the texels of one mip level, and what they are to show.
type level struct {
	texels []texel.Texel
	wanted *image.NRGBA // nil if the level stays as it is
	stale  []bool       // the texels that do not show it yet
	// indices are those of the user's picture, if it has a palette.
	indices []uint8
	// derived marks a level that we scaled down, which takes the nearest colours without complaint.
	derived bool
}

func pixel(img *image.NRGBA, i int) color.NRGBA {
	p := img.Pix[4*i:]
	return color.NRGBA{p[0], p[1], p[2], p[3]}
}

// want plans a level after a picture of its size. Pixels that look as they did keep their texels.
func (d *draft) want(n int, img image.Image, plane string) error {
	l := &d.planned[n]
	l.wanted, l.stale = compose.NRGBA(img), make([]bool, len(l.texels))
	if indexed, ok := img.(*image.Paletted); ok && len(indexed.Pix) == len(l.texels) {
		l.indices = indexed.Pix
	}
	for i, t := range l.texels {
		now, then := pixel(l.wanted, i), d.color(t)
		switch plane {
		case "ssb":
			if d.format&texel.HasSSB == 0 {
				return fault.DoesNotFit("its texels have no source select bit to edit; convert it without plane=ssb")
			}
			l.texels[i].SSB = color.GrayModel.Convert(now).(color.Gray).Y >= 0x80
		case "opaque":
			l.wanted.Pix[4*i+3], now.A = then.A, then.A
			l.stale[i], d.exactClear = now != then, true
		default: // editors do as they like with the colours of transparent pixels
			l.stale[i] = d.resized || now != then && now.A|then.A != 0
		}
	}
	return nil
}

// resize makes room for a largest level of another size. Texels stay where they were, for the sake of their SSB.
func (d *draft) resize(size image.Point) error {
	const longest = 1<<16 - 1
	step := 1 << (len(d.planned) - 1)
	if size.X%step != 0 || size.Y%step != 0 || size.X/step > longest || size.Y/step > longest {
		return fault.DoesNotFit("it is %d x %d pixels, and with %d mip levels each side must be a multiple of %d",
			size.X, size.Y, len(d.planned), step)
	}
	before := *d.texture
	d.width, d.height, d.resized = size.X/step, size.Y/step, true
	for n := range d.planned {
		oldWidth, _ := before.size(n)
		width, height := d.size(n)
		old, texels := d.planned[n].texels, make([]texel.Texel, width*height)
		for y := 0; y < height && y*oldWidth < len(old); y++ {
			copy(texels[y*width:][:width], old[y*oldWidth:][:oldWidth])
		}
		d.planned[n].texels = texels
	}
	return nil
}

// deriveLevels scales the largest level down into the others, but only where it has changed.
func (d *draft) deriveLevels() {
	for n := 1; n < len(d.planned); n++ {
		width, height := d.size(n)
		above, l := &d.planned[n-1], &d.planned[n]
		if !slices.Contains(above.stale, true) {
			return
		}
		l.wanted = image.NewNRGBA(image.Rect(0, 0, width, height))
		l.stale = make([]bool, len(l.texels))
		l.derived = true
		for i := range l.texels {
			x, y := i%width, i/width
			corner := 2*y*2*width + 2*x // in the level above, which is twice as wide
			var four [4]color.NRGBA
			for k, at := range [4]int{corner, corner + 1, corner + 2*width, corner + 2*width + 1} {
				four[k] = pixel(above.wanted, at)
				l.stale[i] = l.stale[i] || above.stale[at]
			}
			l.wanted.SetNRGBA(x, y, mean(four))
		}
	}
}

// mean weighs colours by their opacity, so that hidden ones do not bleed into an edge.
func mean(four [4]color.NRGBA) color.NRGBA {
	var r, g, b, a, total int
	for _, c := range four {
		weight := 0x100*int(c.A) + 1
		r += weight * int(c.R)
		g += weight * int(c.G)
		b += weight * int(c.B)
		a += int(c.A)
		total += weight
	}
	return color.NRGBA{uint8((r + total/2) / total), uint8((g + total/2) / total), uint8((b + total/2) / total), uint8((a + 2) / 4)}
}

// settleAlpha stores the alpha of stale texels, or rounds it for the palette.
func (d *draft) settleAlpha(w *format.Writing, l *level) (err error) {
	depth := d.format.AlphaDepth()
	if depth == 0 && d.format.Direct() {
		l.wanted, err = fit.Alpha(w, l.wanted, false)
		return err
	}
	if depth == 0 {
		depth = 7 // that of a colour word
	}
	stored, rounded := texel.HasAlpha|texel.Format(depth<<4), 0
	for i, stale := range l.stale {
		if !stale {
			continue
		}
		alpha := stored.Keep(texel.Texel{NRGBA: pixel(l.wanted, i)}).A
		if alpha != l.wanted.Pix[4*i+3] {
			rounded++
		}
		l.wanted.Pix[4*i+3] = alpha
		if d.format.AlphaDepth() > 0 {
			l.texels[i].A = alpha
		}
	}
	if rounded > 0 && !l.derived {
		w.Lose("the alpha of %d pixels was rounded to %d bits", rounded, depth)
	}
	return nil
}

// settleDirect stores the colour of stale texels that hold their own.
func (d *draft) settleDirect(w *format.Writing, l *level) {
	if depth := max(d.format.ColorDepth(), 4); depth < 8 {
		if moved := quantize.Round(l.wanted, depth, dithers(w)); moved > 0 && !l.derived {
			w.Lose("%d pixels were rounded to %d-bit colour", moved, 3*depth)
		}
	}
	for i, stale := range l.stale {
		if stale {
			l.texels[i] = d.format.Keep(texel.Texel{NRGBA: pixel(l.wanted, i), SSB: l.texels[i].SSB})
		}
	}
}

// settleConstants picks, for stale texels with no colour, the nearer of the two constants.
func (d *draft) settleConstants(w *format.Writing, l *level) error {
	wrong := 0
	for i, stale := range l.stale {
		if !stale {
			continue
		}
		wanted, t := pixel(l.wanted, i), &l.texels[i]
		other := d.format.Keep(texel.Texel{NRGBA: t.NRGBA, SSB: !t.SSB})
		if distance(d.color(other), wanted) < distance(d.color(*t), wanted) {
			*t = other
		}
		if shown := d.color(*t); shown != wanted && shown.A|wanted.A != 0 && !l.derived {
			wrong++
		}
	}
	if wrong > 0 && !fit.Allowed(w) {
		return fault.DoesNotFit("%d pixels are of neither of the two colours that a texture of %s can show; %s",
			wrong, formatName(d.format), fit.Hint)
	}
	if wrong > 0 {
		w.Lose("%d pixels took one of the texture's two colours", wrong)
	}
	return nil
}

func distance(a, b color.NRGBA) (sum int) {
	for _, d := range [...]int{int(a.R) - int(b.R), int(a.G) - int(b.G), int(a.B) - int(b.B), int(a.A) - int(b.A)} {
		sum += d * d
	}
	return sum
}

func dithers(w *format.Writing) bool { return w.Option(fit.Reduce) == "dither" }

// settle gives every stale texel its value, the largest level first.
func (d *draft) settle(w *format.Writing, colors *paletteDraft) error {
	for n := range d.planned {
		l := &d.planned[n]
		if l.wanted == nil {
			continue
		}
		err := d.settleAlpha(w, l)
		switch {
		case err != nil:
		case d.format.Direct():
			d.settleDirect(w, l)
		case d.format.Indexed():
			err = colors.settle(w, d, l)
		default:
			err = d.settleConstants(w, l)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
