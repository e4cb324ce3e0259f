// Package ilbm reads the IFF pictures of the Amiga and of Deluxe Paint: ILBM, PBM and ACBM.
package ilbm

import (
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a FORM of one picture.
var Format = &format.Format{
	ID:       "ilbm",
	Title:    "IFF picture",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
}

// The types of FORM.
const (
	interleaved = "ILBM" // each row has its planes in turn
	chunky      = "PBM " // a byte a pixel
	contiguous  = "ACBM" // each plane has all its rows
)

// The values of the header's masking, and the bits of the Amiga's screen mode.
const (
	maskPlane        = 1
	transparentColor = 2

	halfBrightMode = 0x80
	hamMode        = 0x800
)

// A file is the chunks that bear on the picture, with the pixels still unread.
type file struct {
	layout         string
	width, height  int
	planes         int
	masking        uint8
	compression    uint8
	transparent    int
	mode           uint32
	hasMode        bool
	rgb, cmyk      []byte
	paletteChanges string // the tag of a chunk that changes the palette by row
	body           *binio.Reader
	end            int64
}

// probe leaves a whole FORM without a picture, such as a palette or a step of an animation, to the format of bare chunks.
func probe(src *format.Source) format.Match {
	if !src.Has(0, "FORM") || !src.Has(8, interleaved) && !src.Has(8, chunky) && !src.Has(8, contiguous) {
		return format.Match{}
	}
	if f, err := readFile(src); err == nil && f.missing() != nil && f.end <= src.Size() {
		return format.NearMiss("%v", f.missing())
	}
	return format.Match{Score: format.Certain}
}

func describe(src *format.Source) (format.Facts, error) {
	f, err := open(src)
	if err != nil {
		return nil, err
	}
	facts := format.StillFacts(f.width, f.height)
	facts["type"], facts["planes"], facts["compressed"] = strings.TrimSpace(f.layout), f.planes, f.compression != 0
	if f.isHAM() {
		facts["mode"] = "ham"
	} else if f.isHalfBright() {
		facts["mode"] = "half-bright"
	}
	return facts, nil
}

func open(src *format.Source) (*file, error) {
	f, err := readFile(src)
	if err != nil {
		return nil, err
	}
	return f, f.missing()
}

func (f *file) missing() error {
	switch {
	case f.width == 0:
		return fault.Damaged("it has no BMHD chunk that gives a width")
	case f.body == nil || f.planes == 0:
		return fault.Damaged("it has no pixels")
	}
	return nil
}

// readFile takes the body as far as the file goes, since some writers state a FORM size that is too small.
func readFile(src *format.Source) (*file, error) {
	r := src.BigEndian()
	r.Magic("tag", "FORM")
	f := &file{end: 8 + int64(r.U32("size"))}
	f.layout = r.Tag("type")
	r.Check(slices.Contains([]string{interleaved, chunky, contiguous}, f.layout), "%q is no type of picture", f.layout)
	for r.Pos()+8 <= f.end && r.Remaining() >= 8 {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		f.readChunk(tag, r.Section(tag, min(size, r.Remaining())))
		r.Align(2)
	}
	f.end = max(f.end, r.Pos())
	return f, r.Err()
}

func (f *file) readChunk(tag string, r *binio.Reader) {
	const mostColors = 256
	switch tag {
	case "BMHD":
		f.readHeader(r)
	case "CMAP":
		f.rgb = r.Bytes("colours", min(r.Size(), 3*mostColors))
	case "CMYK":
		f.cmyk = r.Bytes("colours", min(r.Size(), 4*mostColors))
	case "CAMG":
		f.mode, f.hasMode = r.U32("screen mode"), true
	case "PCHG", "SHAM", "CTBL", "BEAM", "RAST":
		f.paletteChanges = tag
	case "BODY", "ABIT":
		if f.body == nil {
			f.body = r
		}
	}
}

func (f *file) readHeader(r *binio.Reader) {
	f.width, f.height = int(r.U16("width")), int(r.U16("height"))
	r.S16("x")
	r.S16("y")
	f.planes = int(r.U8("planes"))
	f.masking = r.U8("masking")
	f.compression = r.U8("compression")
	r.U8("reserved")
	f.transparent = int(r.U16("transparent colour"))
	r.U8("x aspect")
	r.U8("y aspect")
	r.S16("page width")
	r.S16("page height")
}

// isHAM follows the standard in taking six planes with 16 colours and no mode as HAM.
func (f *file) isHAM() bool {
	if !f.hasMode {
		return f.layout != chunky && f.planes == 6 && len(f.rgb) == 3*16
	}
	return f.mode&hamMode != 0 && f.planes >= 5 && f.planes <= 8
}

func (f *file) isHalfBright() bool {
	if !f.hasMode {
		return f.layout != chunky && f.planes == 6 && len(f.rgb) == 3*32
	}
	return f.mode&halfBrightMode != 0 && f.planes == 6
}
