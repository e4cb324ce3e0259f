package nfs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Shapes is a file of named cels, each with a short header in place of a CCB.
var Shapes = &format.Format{
	ID:       "nfs-shpm",
	Title:    "Electronic Arts shapes",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "SHPM") && src.Has(12, "SPoT"), format.Certain)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		shapes, err := readShapes(src)
		if len(shapes) == 0 {
			return nil, err
		}
		first := shapes[0].layout
		return format.Facts{"width": first.Width, "height": first.Height, "frames": len(shapes),
			"depth": first.Depth, "coded": first.Coded, "packed": first.Packed}, err
	},
	Parts: func(src *format.Source) (parts []format.Part, err error) {
		shapes, err := readShapes(src)
		for _, s := range shapes {
			parts = append(parts, format.NewPart(s.name, func() (*media.Picture, error) { return s.decode(src) }))
		}
		if len(parts) == 1 && err == nil {
			parts[0].Name, parts[0].Label = "", parts[0].Name
		}
		return parts, err
	},
}

var notPictures = []string{"plt0", "plt1", "plt2", "plt3", "!ori"}

type shape struct {
	name         string
	layout       celpix.Layout
	offset, size int64 // of the rows
	plut         *celpix.PLUT
}

func readShapes(src *format.Source) (shapes []shape, err error) {
	r := src.BigEndian()
	r.Magic("tag", "SHPM")
	var losses fault.Losses
	if size := int64(r.U32("file size")); size > src.Size() {
		losses.Add(fault.Damaged("only %d of its %d bytes are there", src.Size(), size))
	} else if size > 0 {
		src.EndsAt(size)
	}
	count := r.Fits(int64(r.U32("count")), 8)
	if err := src.Limits().CheckMembers(count); err != nil {
		return nil, err
	}
	r.Magic("directory tag", "SPoT")
	names, offsets := make([]string, count), make([]int64, count)
	for i := range names {
		names[i], offsets[i] = strings.TrimRight(r.Tag("name"), " \x00"), int64(r.U32("offset"))
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	extent, budget := extents(offsets, src.Size()), src.PixelBudget()
	for i, name := range names {
		if slices.Contains(notPictures, name) {
			continue
		}
		s, err := readShape(r, offsets[i], min(extent(offsets[i]), src.Size()-offsets[i]))
		s.name = cmp.Or(name, fmt.Sprintf("%03d", i))
		if err == nil {
			err = budget.Take(s.layout.Width, s.layout.Height)
		}
		if err != nil {
			losses.Add(fmt.Errorf("%s: %w", s.name, err))
		} else {
			shapes = append(shapes, s)
		}
	}
	return shapes, losses.Err()
}

func readShape(file *binio.Reader, offset, size int64) (s shape, err error) {
	const widest = 2048
	r := file.At("shape", offset, size)
	kind := uint32(r.U8("type"))
	toPalette := int64(int32(r.U24("palette offset")<<8) >> 8) // which has a sign
	width, height := int(r.U16("width")), int(r.U16("height"))
	r.Check(width > 0 && width <= widest, "a cel cannot be %d x %d", width, height)
	r.Skip("position", 8)
	s.offset, s.size = r.Offset(), r.Remaining()
	r.Skip("rows", s.size)
	if err := r.Recover(); err != nil {
		return s, err
	}
	s.layout, err = layoutOf(kind, width)
	s.layout.Height = height
	if s.layout.Coded && toPalette != 0 {
		s.plut = new(celpix.PLUT)
		entries := int64(min(1<<s.layout.Depth, len(s.plut)))
		colors := file.At("palette", s.offset+toPalette, max(min(2*entries, file.Size()-s.offset-toPalette), 2))
		for i := 0; colors.Remaining() >= 2; i++ {
			s.plut[i] = colors.U16("entry")
		}
	}
	return s, cmp.Or(err, file.Recover())
}

// layoutOf makes up the control block that a shape lacks. Its type has the depth and the coding where PRE0 has them.
func layoutOf(kind uint32, width int) (celpix.Layout, error) {
	const packed, depthCode = 0x80, 7
	control := celpix.Control{
		Flags: celpix.PreambleInCCB | celpix.OpaqueBlack | celpix.Packed,
		PRE0:  kind & (celpix.Uncoded | depthCode),
		Width: width,
	}
	layout, err := control.Layout(nil)
	if err != nil || kind&packed != 0 {
		return layout, err
	}
	// PRE1 has the words of a row less two, in a place that depends on the depth, and the width less one.
	words, wordsAt := uint32(max((width*layout.Depth+31)/32-2, 0)), 16
	if layout.Depth < 8 {
		wordsAt = 24
	}
	control.Flags &^= celpix.Packed
	control.PRE1 = words<<wordsAt | uint32(width-1)
	return control.Layout(nil)
}

func (s shape) decode(src *format.Source) (*media.Picture, error) {
	const longestRow = 8 << 10 // shapes that share a long extent must not each read all of it
	data, err := src.Slice(s.offset, min(s.size, longestRow*int64(s.layout.Height))).Bytes()
	if err != nil {
		return nil, err
	}
	if missing := s.layout.Missing(len(data)); missing > 0 {
		err = fault.DamagedAt("rows", s.offset, "they are %d bytes short", missing)
	}
	if s.layout.Coded && s.plut == nil {
		src.Warn("a shape points to no palette; its indices are shown as greys")
		s.plut = celpix.Greys(s.layout.Depth)
	}
	return media.Still(s.layout.Decode(data, s.plut)), err
}
