package described

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// A looseCel is a 3DO cel whose words, pixels and palette lie apart.
type looseCel struct {
	*part
	flags, pre0, pre1, pixc, width, height amount
}

func giveCel(r *run, c call) (starlark.Value, error) {
	p := &looseCel{part: &part{kind: media.KindImage}, pixc: constant(celpix.PlainPIXC)}
	err := c.unpack("data", &p.data, "flags", &p.flags, "palette??", &p.palette, "pre0??", &p.pre0, "pre1??", &p.pre1,
		"width??", &p.width, "height??", &p.height, "pixc??", &p.pixc, "name??", (*label)(&p.name))
	if err != nil {
		return nil, err
	}
	p.decode = func() (media.Media, error) {
		stored, err := p.load()
		if err != nil {
			return nil, err
		}
		if stored.layout.Coded && p.palette == nil {
			p.data.src.Warn("there is no palette, as the game supplies one; indices are shown as greys")
		}
		if missing := stored.layout.Missing(len(stored.data)); missing > 0 {
			err = fault.Damaged("the pixel data is %d bytes short, and zeros stand in", missing)
		}
		return media.Still(stored.image()), err
	}
	p.encode = p.repaint
	return r.give(p.part)
}

// A storedCel is a looseCel that has been read.
type storedCel struct {
	control       celpix.Control
	layout        celpix.Layout
	data, palette []byte
}

const plutSize = 2 * len(celpix.PLUT{})

func (p *looseCel) load() (c storedCel, err error) {
	c.control = celpix.Control{
		Flags: uint32(p.flags.value), PIXC: uint32(p.pixc.value),
		PRE0: uint32(p.pre0.value), PRE1: uint32(p.pre1.value),
		Width: int(int32(p.width.value)), Height: int(int32(p.height.value)),
	}
	if !p.pre0.given {
		c.control.Flags &^= celpix.PreambleInCCB
	}
	if c.data, err = p.data.content().Bytes(); err != nil {
		return c, err
	}
	if p.palette != nil {
		if c.palette, err = p.palette.content().Slice(0, int64(plutSize)).Bytes(); err != nil {
			return c, err
		}
	}
	if c.layout, err = c.control.Layout(c.data); err != nil {
		return c, err
	}
	if c.layout.Packed && !p.width.given {
		c.layout.Width = drawnWidth(c.layout, c.data)
		c.control.Width = c.layout.Width
	}
	return c, p.admitFrame(c.layout.Width, c.layout.Height)
}

// drawnWidth returns how far the longest of a packed cel's rows draws.
func drawnWidth(layout celpix.Layout, data []byte) int {
	const widest = 2048
	width := 1
	layout.Width = widest
	layout.Rows(data, func(_ int, row []celpix.Pixel) {
		for x := len(row); x > width; x-- {
			if row[x-1] != celpix.Clear {
				width = x
			}
		}
	})
	return width
}

func (c storedCel) image() image.Image {
	plut := celpix.Greys(c.layout.Depth)
	if c.palette != nil {
		*plut = celpix.PLUT{}
		for i := range len(c.palette) / 2 {
			plut[i] = binary.BigEndian.Uint16(c.palette[2*i:])
		}
	}
	return c.layout.Decode(c.data, plut)
}

// asFile wraps the cel in chunks, for the encoder of cel files.
func (c storedCel) asFile() []byte {
	w := binio.NewWriter(binio.BigEndian)
	chunks.Write(w, "CCB ", func() {
		w.U32(0)
		c.control.Write(w)
	})
	if c.palette != nil {
		chunks.Write(w, "PLUT", func() {
			w.U32(uint32(len(c.palette) / 2))
			w.Bytes(c.palette)
		})
	}
	chunks.Write(w, "PDAT", func() { w.Bytes(c.data) })
	return w.Data()
}

func celOfFile(data []byte) (c storedCel, err error) {
	file, err := chunks.Split(data)
	if err != nil {
		return c, err
	}
	c.control = celpix.ReadControl(binio.FromBytes(file.First("CCB ").Body[4:], binio.BigEndian))
	c.data = file.First("PDAT").Body
	if plut := file.First("PLUT"); plut != nil {
		c.palette = plut.Body[4:]
	}
	return c, nil
}

func (p *looseCel) repaint(to *repack, edit format.Edit) ([]*change, error) {
	img, err := editedStill(edit)
	if err != nil {
		return nil, err
	}
	then, err := p.load()
	if err != nil {
		return nil, err
	}
	isWhole := len(then.palette) >= min(2<<then.layout.Depth, plutSize)
	ownPalette := isWhole && !to.isShared(p.palette) && !to.isShared(p.data)
	if indexed, ok := then.image().(*image.Paletted); ok && then.layout.Coded && p.palette != nil && !ownPalette {
		if img, err = fit.ToPalette(to.w, fit.Rounded(to.w, img, 5), indexed.Palette, indexed); err != nil {
			return nil, err
		}
	}
	original := then.asFile()
	written, err := to.w.Embedded(to.w.Original.View(bytes.NewReader(original), int64(len(original))), func(w *format.Writing) error {
		return cel.Format.Write.Encode(w, []format.Edit{format.EditOf(0, media.Still(img))})
	})
	if err != nil {
		return nil, err
	}
	now, err := celOfFile(written)
	if err != nil {
		return nil, err
	}
	changes := []*change{p.changeOf(p.data, now.data, p.demands(then.control, now.control)...)}
	sameColours := bytes.HasPrefix(now.palette, then.palette) && len(now.palette) <= binio.RoundUp(len(then.palette), 4)
	if now.palette == nil || sameColours {
		return changes, nil
	}
	if !ownPalette || len(now.palette) > len(then.palette) {
		return nil, fault.DoesNotFit("it needs other colours, and its palette cannot change, as it is shared or too short; " +
			"use only the colours that it has")
	}
	all, err := p.palette.content().Bytes()
	return append(changes, p.changeOf(p.palette, slices.Concat(now.palette, all[len(now.palette):]))), err
}

// demands lists the words that must change with the pixels.
func (p *looseCel) demands(then, now celpix.Control) (demands []demand) {
	need := func(what string, stored amount, before, after int64) {
		if stored.given {
			demands = append(demands, demand{what, stored, stored.value ^ before ^ after})
		}
	}
	need("its flags", p.flags, int64(then.Flags), int64(now.Flags))
	need("its PIXC", p.pixc, int64(then.PIXC), int64(now.PIXC))
	need("its PRE0", p.pre0, int64(then.PRE0), int64(now.PRE0))
	need("its PRE1", p.pre1, int64(then.PRE1), int64(now.PRE1))
	need("its width", p.width, int64(then.Width), int64(now.Width))
	need("its height", p.height, int64(then.Height), int64(now.Height))
	return demands
}
