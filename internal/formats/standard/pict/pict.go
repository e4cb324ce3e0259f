// Package pict reads the bitmaps in Macintosh PICT files, the format of the 3DO's art tools.
package pict

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	xdraw "golang.org/x/image/draw"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a PICT of version 1 or 2, with or without the 512 bytes that lead a file.
var Format = &format.Format{
	ID:       "pict",
	Title:    "Macintosh PICT bitmap",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		_, found := locate(src)
		return format.MatchIf(found, format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		p, err := open(src)
		if err != nil {
			return nil, err
		}
		facts := format.StillFacts(p.frame.Dx(), p.frame.Dy())
		facts["version"] = p.version
		return facts, nil
	},
	Parts: format.OnePart(decode),
}

const (
	fileLead = 512
	version1 = "\x11\x01"
	version2 = "\x00\x11\x02\xFF"
)

// The opcodes that are not settings.
const (
	opClip       = 0x01
	opBits       = 0x90
	opPackedBits = 0x98
	opDirectBits = 0x9A
	opComment    = 0xA1
	opEnd        = 0xFF
	opQuickTime  = 0x8200

	withRegion = 1 // added to the opcode of a bitmap
)

// afterVersion1 holds the comments and the clip region with which real files go on. Version 1's mark is too short alone.
var afterVersion1 = []string{"\x01\x00\x0A", "\xA0\x00", "\xA0\x30\x39", "\xA1\x00", "\xA1\x01"}

func locate(src *format.Source) (start int, found bool) {
	const frameAt, versionAt = 2, 10
	for _, start := range []int{fileLead, 0} {
		isNext := func(next string) bool { return src.Has(start+versionAt+len(version1), next) }
		v1 := src.Has(start+versionAt, version1) && slices.ContainsFunc(afterVersion1, isNext)
		if v1 || src.Has(start+versionAt, version2) {
			if frame := readRect(binio.FromBytes(src.Head()[start+frameAt:], binio.BigEndian), "frame"); !frame.Empty() {
				return start, true
			}
		}
	}
	return fileLead, false
}

func readRect(r *binio.Reader, name string) (rect image.Rectangle) {
	r.Group(name, func() {
		rect.Min.Y = int(r.S16("top"))
		rect.Min.X = int(r.S16("left"))
		rect.Max.Y = int(r.S16("bottom"))
		rect.Max.X = int(r.S16("right"))
	})
	return rect
}

type picture struct {
	r       *binio.Reader
	version int
	frame   image.Rectangle
	canvas  draw.Image
	budget  *fault.PixelBudget
}

func open(src *format.Source) (*picture, error) {
	start, _ := locate(src)
	r := src.BigEndian()
	r.Skip("lead", int64(start))
	r.U16("size")
	p := &picture{r: r, version: 1, frame: readRect(r, "frame"), budget: src.PixelBudget()}
	if string(r.Peek(2)) == version1 {
		r.Magic("version", version1)
		return p, r.Err()
	}
	p.version = 2
	r.Magic("version", version2)
	if string(r.Peek(4)) == "\x0C\x00\xFF\xFE" { // an extended header gives the frame in pixels, not in points
		r.Skip("header", 14)
		p.frame = readRect(r, "pixel frame")
		r.Skip("reserved", 4)
	}
	return p, r.Err()
}

// settings holds the lengths of the opcodes that do not draw.
var settings = map[uint16]int64{
	0x00: 0, 0x1C: 0, 0x1E: 0, 0x04: 1, 0x03: 2, 0x05: 2, 0x08: 2, 0x0D: 2, 0x15: 2, 0x16: 2, 0xA0: 2,
	0x06: 4, 0x07: 4, 0x0B: 4, 0x0C: 4, 0x0E: 4, 0x0F: 4, 0x1A: 6, 0x1B: 6, 0x1D: 6, 0x1F: 6,
	0x02: 8, 0x09: 8, 0x0A: 8, 0x10: 8, 0x0C00: 24,
}

func decode(src *format.Source) (*media.Picture, error) {
	p, err := open(src)
	if err == nil {
		err = p.run()
	}
	if err == nil {
		src.EndsAt(p.r.Offset())
	}
	if p == nil || p.canvas == nil {
		if err == nil {
			err = fault.Unsupported("the picture holds no bitmap")
		}
		return nil, err
	}
	return media.Still(p.canvas), err
}

func (p *picture) run() error {
	for r := p.r; r.Remaining() > 0; {
		at, opcode := r.Offset(), p.opcode()
		switch size, isSetting := settings[opcode]; {
		case r.Err() != nil || opcode == opEnd:
			return r.Err()
		case isSetting:
			r.Skip("setting", size)
		case opcode == opClip:
			skipRegion(r)
		case opcode == opComment:
			r.U16("comment kind")
			r.Skip("comment", int64(r.U16("comment size")))
		case slices.Contains([]uint16{opBits, opPackedBits, opDirectBits}, opcode&^withRegion):
			if err := p.drawBitmap(opcode); err != nil {
				return err
			}
		case opcode == opQuickTime || opcode == opQuickTime+1:
			return fault.Unsupported("opcode %#04x at offset %d holds QuickTime data; only plain bitmaps are read", opcode, at)
		default:
			return fault.Unsupported("opcode %#04x at offset %d draws shapes or text; only bitmaps are read", opcode, at)
		}
	}
	return fault.Join(p.r.Err(), fault.DamagedAt("opcode", p.r.Offset(), "the picture has no end mark"))
}

func (p *picture) opcode() uint16 {
	if p.version == 1 {
		return uint16(p.r.U8("opcode"))
	}
	p.r.Align(2)
	return p.r.U16("opcode")
}

// skipRegion reports whether the region is more than its bounding rectangle.
func skipRegion(r *binio.Reader) (shaped bool) {
	const ofRectangle = 10
	size := int64(r.U16("region size"))
	r.Skip("region", size-2)
	return size > ofRectangle
}

func (p *picture) drawBitmap(opcode uint16) error {
	b, err := readBitmap(p.r, opcode, p.budget)
	if b.pixels == nil {
		return err
	}
	to := b.to.Sub(p.frame.Min)
	whole := image.Rectangle{Max: p.frame.Size()}
	if p.canvas == nil && to == whole && b.from == whole && b.pixels.Bounds() == whole {
		p.canvas = b.pixels // the usual case, which keeps a palette
		return err
	}
	if tooLarge := p.prepareCanvas(whole); tooLarge != nil {
		return tooLarge
	}
	if shown := to.Intersect(whole); !shown.Empty() {
		if tooLarge := p.budget.Take(shown.Dx(), shown.Dy()); tooLarge != nil {
			return tooLarge
		}
		xdraw.NearestNeighbor.Scale(p.canvas, to, b.pixels, b.from, draw.Src, nil)
	}
	return err
}

// prepareCanvas makes the canvas one of direct colour, white where nothing is drawn yet.
func (p *picture) prepareCanvas(whole image.Rectangle) error {
	if _, ready := p.canvas.(*image.NRGBA); ready {
		return nil
	}
	if err := p.budget.Take(whole.Dx(), whole.Dy()); err != nil {
		return err
	}
	var before image.Image = image.NewUniform(color.White)
	if p.canvas != nil {
		before = p.canvas
	}
	p.canvas = image.NewNRGBA(whole)
	draw.Draw(p.canvas, whole, before, image.Point{}, draw.Src)
	return nil
}
