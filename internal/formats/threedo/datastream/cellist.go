package datastream

import (
	"encoding/binary"
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
)

// Flags of a CCB as the hardware reads it.
const (
	hiddenFlag       = 0x80000000
	lastFlag         = 0x40000000
	absoluteLinks    = 0x38000000
	loadsScale       = 0x04000000
	loadsPerspective = 0x02000000
	loadsPIXC        = 0x01000000
)

// A listedCel is one of the CCBs of a CLST chunk, which are linked to each other and to their pixels and palettes.
type listedCel struct {
	layout celpix.Layout
	at     image.Point
	pixels int64        // the offset in the chunk, after its common header
	plut   *celpix.PLUT // nil keeps the one that is loaded
	hidden bool
	scaled bool
}

func (c listedCel) bounds() image.Rectangle {
	if c.hidden {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, c.layout.Width, c.layout.Height).Add(c.at)
}

// A listReader follows the links within a chunk's data. Offsets count from the start of that.
type listReader struct {
	data     []byte
	measured int // bytes of pixels read to find widths
}

// readCels gives the cels as far as they can be read. first is the offset of their first CCB.
func readCels(data []byte, first int64) (cels []listedCel, err error) {
	l, seen := &listReader{data: data}, make(map[int64]bool)
	for at, more := first, true; more; {
		const leastCCBSize = 24
		if seen[at] || len(cels) > len(data)/leastCCBSize {
			return cels, fault.Damaged("the links of its cels run in a circle")
		}
		seen[at] = true
		var cel listedCel
		if cel, at, more, err = l.readCCB(at); err != nil {
			return cels, fmt.Errorf("cel %d: %w", len(cels), err)
		}
		cels = append(cels, cel)
	}
	return cels, nil
}

func (l *listReader) holds(at int64) bool { return at >= 0 && at < int64(len(l.data)) }

func (l *listReader) readCCB(at int64) (cel listedCel, next int64, more bool, err error) {
	if !l.holds(at) {
		return cel, 0, false, fault.Damaged("the link to it leaves the chunk")
	}
	r := binio.FromBytes(l.data[at:], binio.BigEndian)
	link := func(name string) int64 {
		distance := int64(r.S32(name))
		return at + r.Pos() + distance
	}
	control := celpix.Control{Flags: r.U32("flags"), PIXC: celpix.Plain().PIXC}
	next, cel.pixels = link("next CCB"), link("pixels")
	palette := link("palette")
	const noLink = 8 // where a distance of 0 leads
	more = control.Flags&lastFlag == 0 && next != at+noLink
	cel.hidden = control.Flags&hiddenFlag != 0
	cel.at = image.Pt(int(r.S32("x")>>16), int(r.S32("y")>>16))
	// The hardware leaves out the words whose flag is clear.
	if control.Flags&loadsScale != 0 {
		cel.scaled = [4]uint32{r.U32("HDX"), r.U32("HDY"), r.U32("VDX"), r.U32("VDY")} != unscaled
	}
	if control.Flags&loadsPerspective != 0 {
		r.Skip("perspective", 8)
	}
	if control.Flags&loadsPIXC != 0 {
		control.PIXC = r.U32("PIXC")
	}
	if err := r.Err(); err != nil {
		return cel, 0, false, err
	}
	// Nor does it always read these, so the chunk may end before them.
	control.PRE0, control.PRE1 = r.U32("PRE0"), r.U32("PRE1")
	control.Width, control.Height = int(r.S32("width")), int(r.S32("height"))
	if control.Flags&absoluteLinks != 0 {
		return cel, 0, false, fault.Damaged("its links are absolute addresses, which mean nothing in a file")
	}
	if cel.layout, err = l.layout(control, cel.pixels); err != nil {
		return cel, 0, false, err
	}
	if cel.layout.Coded && control.Flags&celpix.LoadPLUT != 0 {
		if !l.holds(palette) {
			return cel, 0, false, fault.Damaged("the link to its palette leaves the chunk")
		}
		cel.plut = barePalette(l.data[palette:])
	}
	return cel, next, more, nil
}

// unscaled is HDX, HDY, VDX and VDY of a cel that is drawn as it is stored.
var unscaled = [4]uint32{1 << 20, 0, 0, 1 << 16}

func (l *listReader) layout(control celpix.Control, pixels int64) (celpix.Layout, error) {
	const widest, mostSharing = 2048, 64
	if !l.holds(pixels) {
		return celpix.Layout{}, fault.Damaged("the link to its pixels leaves the chunk")
	}
	data := l.data[pixels:]
	layout, err := control.Layout(data)
	if err != nil {
		return layout, err
	}
	if layout.Packed && (control.Height != layout.Height || layout.Width <= 0 || layout.Width > widest) {
		if l.measured > mostSharing*len(l.data) {
			return layout, fault.Damaged("more than %d cels of no stated width share their pixels", mostSharing)
		}
		width, size := layout.LongestRow(data)
		layout.Width, l.measured = max(width, 1), l.measured+size
	}
	if layout.Width <= 0 {
		return layout, fault.Damaged("the width is %d", layout.Width)
	}
	if missing := layout.Missing(len(data)); missing > 0 {
		return layout, fault.Damaged("its pixels run %d bytes past the chunk's end", missing)
	}
	return layout, nil
}

func barePalette(data []byte) *celpix.PLUT {
	plut := new(celpix.PLUT)
	for i := range min(len(plut), len(data)/2) {
		plut[i] = binary.BigEndian.Uint16(data[2*i:])
	}
	return plut
}

// Fields that a SETS chunk changes. Those between y and PIXC are the scale and the perspective.
const (
	xField       = 1
	yField       = 2
	pixcField    = 9
	paletteField = 10
	hiddenField  = 11
)

// A celChange is one entry of a SETS chunk.
type celChange struct {
	field, cel int
	value      uint32
	plut       *celpix.PLUT
}

// readChanges takes a SETS chunk's data after its common header.
func readChanges(data []byte, cels int) (changes []celChange, err error) {
	r := binio.FromBytes(data, binio.BigEndian)
	r.U32("unused")
	for r.Remaining() >= 8 {
		c := celChange{field: int(r.S16("field")), cel: int(r.S16("cel")), value: r.U32("value")}
		palette := int64(c.value) - chunkHeaderSize
		switch {
		case c.field == 0:
			return changes, nil
		case len(changes) > 0 && c.cel < changes[len(changes)-1].cel: // the player never goes back
			continue
		case c.cel < 0 || c.cel >= cels:
			return changes, fault.Damaged("it changes cel %d of a list of %d", c.cel, cels)
		case c.field < 0 || c.field > hiddenField:
			return changes, fault.Damaged("it changes the unknown field %d", c.field)
		case c.field == paletteField && (palette < 0 || palette >= int64(len(data))):
			return changes, fault.Damaged("a new palette lies outside the chunk")
		case c.field == paletteField:
			c.plut = barePalette(data[palette:])
		}
		changes = append(changes, c)
	}
	return changes, r.Err()
}

func (c celChange) apply(cels []listedCel) {
	switch cel := &cels[c.cel]; c.field {
	case xField:
		cel.at.X = int(int32(c.value) >> 16)
	case yField:
		cel.at.Y = int(int32(c.value) >> 16)
	case pixcField:
		cel.layout.PIXC = c.value
	case paletteField:
		cel.plut = c.plut
	case hiddenField:
		cel.hidden = c.value != 0
	default:
		cel.scaled = true
	}
}
