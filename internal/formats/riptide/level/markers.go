package level

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
)

var (
	black   = color.NRGBA{0x00, 0x00, 0x00, 0xFF}
	white   = color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}
	green   = color.NRGBA{0x55, 0xFF, 0x55, 0xFF}
	yellow  = color.NRGBA{0xFF, 0xFF, 0x55, 0xFF}
	magenta = color.NRGBA{0xFF, 0x55, 0xFF, 0xFF}
	cyan    = color.NRGBA{0x55, 0xFF, 0xFF, 0xFF}
)

// A label frames a cell and names it.
type label struct {
	text  string
	at    image.Point
	color color.NRGBA
}

func specialLabels(m *mapfile.Map) (labels []label) {
	for _, slot := range slotsInUse(m) {
		l := label{slotName(slot), m.Corner(int(m.Specials[slot])), yellow}
		switch {
		case slot == startSlot:
			l.color = green
		case isMessage(slot):
			l.text, l.color = fmt.Sprintf("%s %d", l.text, m.Specials[slot+1]), cyan
		case slot >= firstTeleport:
			l.color = magenta
		}
		labels = append(labels, l)
	}
	return labels
}

func cellAt(corner image.Point) image.Rectangle { return image.Rect(0, 0, side, side).Add(corner) }

func fill(img *image.Paletted, area image.Rectangle, index uint8) {
	area = area.Intersect(img.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			img.SetColorIndex(x, y, index)
		}
	}
}

// A pen draws in the nearest of a picture's own colours that stand still, so that the picture stays indexed.
type pen struct {
	img    *image.Paletted
	steady color.Palette
	inks   map[color.NRGBA]uint8
	taken  []image.Rectangle // by the latest texts
}

func newPen(img *image.Paletted, cycle mapfile.Cycle) *pen {
	if len(img.Palette) < mapfile.Colors {
		img.Palette, cycle = append(img.Palette, green, yellow, magenta, cyan), mapfile.Cycle{}
	}
	p := &pen{img: img, steady: slices.Clone(img.Palette), inks: map[color.NRGBA]uint8{}}
	for i := range cycle.Length() {
		p.steady[int(cycle.First)+i] = p.steady[0]
	}
	return p
}

func (p *pen) ink(c color.NRGBA) uint8 {
	if _, mixed := p.inks[c]; !mixed {
		p.inks[c] = uint8(p.steady.Index(c))
	}
	return p.inks[c]
}

func (p *pen) draw(labels []label) {
	for _, l := range labels {
		p.write(l)
	}
	for _, l := range labels {
		fill(p.img, cellAt(l.at).Inset(-1), p.ink(black))
		fill(p.img, cellAt(l.at), p.ink(l.color))
		fill(p.img, cellAt(l.at).Inset(2), p.ink(black))
	}
}

func (p *pen) write(l label) {
	face := basicfont.Face7x13
	mask := image.NewAlpha(image.Rect(0, 0, len(l.text)*face.Advance+2, face.Height))
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(1, face.Ascent)}).DrawString(l.text)
	area, ink := p.room(mask.Rect.Size(), l.at), p.ink(l.color)
	fill(p.img, area, p.ink(black))
	for at, alpha := range mask.Pix {
		if alpha != 0 {
			p.img.SetColorIndex(area.Min.X+at%mask.Stride, area.Min.Y+at/mask.Stride, ink)
		}
	}
}

// room finds a place beside a cell that is inside the picture and, if it can be, clear of other texts.
func (p *pen) room(size, cell image.Point) (area image.Rectangle) {
	const remembered = 256 // more than a real level has, and keeps the time linear
	x := cell.X + side + 1
	if x+size.X > p.img.Rect.Dx() {
		x = cell.X - 1 - size.X
	}
	for _, lines := range []int{0, 1, -1, 2, -2, 0} {
		corner := image.Pt(x, max(min(cell.Y-2+lines*size.Y, p.img.Rect.Dy()-size.Y), 0))
		area = (image.Rectangle{corner, corner.Add(size)})
		if !slices.ContainsFunc(p.taken, area.Overlaps) {
			break
		}
	}
	p.taken = append(p.taken[max(len(p.taken)-remembered, 0):], area)
	return area
}
