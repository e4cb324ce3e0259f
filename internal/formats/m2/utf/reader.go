package utf

import (
	"encoding/binary"
	"fmt"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const (
	maxLevels      = 12
	maxColors      = 256
	compressedFlag = 1
	runsSize       = 24
	oldRunsPointer = 32 // where the old layout keeps the offset of M2CI, and then those of M2PI and the levels

	// The attributes of M2TA that bear on the picture.
	attrIndexOffset = 4
	attrConstant    = 8 // and 9, for an SSB of 1
)

// A span is a range of the file.
type span struct{ offset, size int64 }

func spanOf(r *binio.Reader) span { return span{r.Offset() - r.Pos(), r.Size()} }

func (s span) end() int64 { return s.offset + s.size }

func (s span) first(n int64) span { return span{s.offset, min(s.size, n)} }

// A file is the headers of all textures, with the texels still unread.
type file struct {
	textures []*texture
	bundle   bool
	forms    int // in a bundle, including those that are lost
	losses   fault.Losses
}

// A form is what the textures of one FORM share.
type form struct {
	span
	chunks     map[string]span // the bodies
	old        bool            // it has the layout from before IFF
	page       bool
	palette    []texel.Texel
	colorsAt   int64
	loadOffset uint8
	constants  [2]texel.Texel
}

// A texture with no levels is a lone palette.
type texture struct {
	*form
	name          string
	slot          Slot
	width, height int   // of the smallest level
	shapeAt       int64 // where those two are stored
	format        texel.Format
	runs          *texel.Runs // nil unless compressed
	levels        []span
	indexOffset   uint8
}

func newForm(stored span) *form {
	white := texel.FromWord(0x7FFFFFFF)
	return &form{span: stored, chunks: make(map[string]span), constants: [2]texel.Texel{white, white}}
}

func (t *texture) size(level int) (width, height int) {
	doublings := len(t.levels) - 1 - level
	return t.width << doublings, t.height << doublings
}

// readFile returns an error whenever it returns no textures.
func readFile(src *format.Source) (*file, error) {
	f, r := new(file), src.BigEndian()
	if src.Has(0, "TXTR") {
		f.add("", readOld(r), r.Err())
	} else {
		f.walk(r, false, func(tag string, body *binio.Reader) bool {
			f.bundle = tag == "CAT "
			if f.bundle {
				f.readBundle(src, body)
			} else if body.Check(tag == "FORM", "it opens with %q, not FORM", tag) {
				f.readForm(src, body)
			}
			src.EndsAt(spanOf(body).end())
			return false
		})
	}
	// The SDK writes a bare palette with the size of the texture that it came from.
	if len(f.textures) == 1 && !f.bundle && f.textures[0].barePalette(src) && f.losses.Err() != nil {
		src.Warn("the FORM's size runs past the file's end, but the palette in it is whole")
		f.losses = fault.Losses{}
	}
	if len(f.textures) == 0 && f.losses.Err() == nil {
		f.losses.Add(fault.Damaged("it holds neither texels nor a palette"))
	}
	if len(f.textures) == 1 && f.losses.Err() == nil {
		f.textures[0].name = ""
	}
	return f, f.losses.Err()
}

// barePalette reports whether the file is one whole M2PI chunk in a FORM.
func (f *form) barePalette(src *format.Source) bool {
	const tagAt, sizeAt, bodyAt = 12, 16, 20
	if len(f.chunks) != 1 || !src.Has(tagAt, "M2PI") {
		return false
	}
	return bodyAt+int64(binary.BigEndian.Uint32(src.Head()[sizeAt:])) == src.Size()
}

// add keeps a texture unless its headers were damaged.
func (f *file) add(name string, t *texture, err error) {
	f.losses.Add(err)
	if err == nil {
		t.name = name
		f.textures = append(f.textures, t)
	}
}

// walk visits chunks. Unless they are inside another, there must be one. One that is cut short is reported, and visited
// with what is left of it.
func (f *file) walk(r *binio.Reader, inside bool, visit func(tag string, body *binio.Reader) bool) {
	for more := true; more && (r.Remaining() >= 8 || !inside); r.Align(2) {
		tag, size := r.Tag("tag"), int64(r.U32("size"))
		if size > r.Remaining() {
			f.losses.Add(fault.DamagedAt(fmt.Sprintf("%q", tag), r.Offset()-8, "only %d of its %d bytes are there", r.Remaining(), size))
		}
		more = r.Err() == nil && visit(tag, r.Section(tag, min(size, r.Remaining())))
		f.losses.Add(r.Recover())
	}
}

func (f *file) readBundle(src *format.Source, r *binio.Reader) {
	r.Magic("type", "TXTR")
	f.walk(r, true, func(tag string, body *binio.Reader) bool {
		if tag == "FORM" && string(body.Peek(4)) == "TXTR" {
			before := len(f.textures)
			f.readForm(src, body)
			// Programs refer to textures by position, so a lost one must not shift the names.
			for _, t := range f.textures[before:] {
				if t.name != "" {
					t.name = "-" + t.name
				}
				t.name, t.slot.Page = fmt.Sprintf("%03d%s", f.forms, t.name), f.forms
			}
			f.forms++
		} else if tag != "!PAD" {
			f.losses.Add(fault.Unsupported("the %q at offset %d is no texture", tag, body.Offset()-8))
		}
		err := src.Limits().CheckMembers(len(f.textures))
		f.losses.Add(err)
		return err == nil
	})
}

func (f *file) readForm(src *format.Source, r *binio.Reader) {
	t := &texture{form: newForm(spanOf(r))}
	r.Magic("type", "TXTR")
	bodies := make(map[string]*binio.Reader)
	f.walk(r, true, func(tag string, body *binio.Reader) bool {
		bodies[tag], t.chunks[tag] = body, spanOf(body)
		return true
	})
	if colors := bodies["M2PI"]; colors != nil {
		t.loadOffset = uint8(colors.U32("load offset"))
		colors.U32("reserved")
		t.readColors(colors, colors.Remaining()/4)
	}
	if attributes := bodies["M2TA"]; attributes != nil {
		t.readAttributes(attributes)
	}
	header, data := bodies["M2TX"], bodies["M2TD"]
	var compressed bool
	var promised int
	if header != nil {
		header.U32("reserved")
		compressed, promised = t.readHeader(header)
	}
	switch {
	case data == nil && t.palette != nil:
		if promised > 0 {
			src.Warn("the header counts levels, and there is no M2TD chunk; the palette is shown")
		}
	case data == nil || header == nil:
		f.losses.Add(fault.DamagedAt("FORM", t.offset-8, "it lacks its M2TX or its M2TD chunk"))
		return
	default:
		t.readLevels(data)
		if len(t.levels) != promised && r.Err() == nil {
			src.Warn("the header counts %d levels, and M2TD holds %d", promised, len(t.levels))
		}
	}
	if entries := bodies["M2PG"]; entries != nil && len(t.levels) > 0 {
		f.readPage(t, entries)
		return
	}
	if compressed && len(t.levels) > 0 {
		runs := bodies["M2CI"]
		if header.Check(runs != nil, "the texels are compressed, and there is no M2CI chunk") {
			t.runs = readRuns(runs)
		}
	}
	r.Check(len(t.levels) > 0 || t.palette != nil, "there are neither levels nor a palette")
	f.add("", t, r.Recover())
}

func (t *texture) readHeader(r *binio.Reader) (compressed bool, levels int) {
	compressed = r.U32("flags")&compressedFlag != 0
	levels = t.readShape(r)
	r.U8("reserved")
	return compressed, levels
}

func (t *texture) readShape(r *binio.Reader) (levels int) {
	t.shapeAt = r.Offset()
	t.width, t.height = int(r.U16("smallest width")), int(r.U16("smallest height"))
	t.format = readFormat(r)
	levels = int(r.U8("levels"))
	r.Check(levels <= maxLevels, "it is %d, and a texture has at most %d", levels, maxLevels)
	return levels
}

func readFormat(r *binio.Reader) texel.Format {
	f := texel.Format(r.U16("texel format"))
	r.Check(f.Valid(), "%04X has a field of more than 8 bits", uint16(f))
	return f
}

func (f *form) readColors(r *binio.Reader, count int64) {
	f.colorsAt = r.Offset()
	for range min(count, maxColors) {
		entry := texel.FromWord(r.U32("colour"))
		entry.Index = 0
		f.palette = append(f.palette, entry)
	}
}

func (t *texture) readAttributes(r *binio.Reader) {
	r.U32("reserved")
	for r.Remaining() >= 8 {
		switch attribute, value := r.U32("attribute"), r.U32("value"); attribute {
		case attrIndexOffset:
			t.indexOffset = uint8(value)
		case attrConstant, attrConstant + 1:
			t.constants[attribute-attrConstant] = texel.FromWord(value)
		}
	}
}

func readRuns(r *binio.Reader) *texel.Runs {
	runs := new(texel.Runs)
	for i := range runs {
		runs[i].Format = readFormat(r)
	}
	for i := range runs {
		runs[i].Word = r.U32("constant")
	}
	return runs
}

func (t *texture) readLevels(r *binio.Reader) {
	count := int(r.U16("levels"))
	if r.Check(count <= maxLevels, "it is %d, and a texture has at most %d", count, maxLevels) {
		r.U16("reserved")
		t.readOffsets(r, count, spanOf(r))
	}
}

// readOffsets reads where the levels start within a range. Each ends where the next starts.
func (t *texture) readOffsets(r *binio.Reader, count int, within span) {
	for i := range count {
		start := min(within.offset+int64(r.U32("level offset")), within.end())
		if i > 0 && start >= t.levels[i-1].offset {
			t.levels[i-1].size = start - t.levels[i-1].offset
		}
		t.levels = append(t.levels, span{start, within.end() - start})
	}
}

// readPage adds the textures that are packed into the one level of whole.
func (f *file) readPage(whole *texture, r *binio.Reader) {
	const ownFormat, compressed, entrySize = 4, 0x80, 16
	whole.page = true
	count := r.Fits(int64(r.U32("entries")), entrySize)
	version, blob := r.U32("version"), whole.levels[0]
	if version > 1 && r.Err() == nil {
		f.losses.Add(fault.Unsupported("a page of version %d", version))
		return
	}
	for n := 0; n < count && r.Err() == nil; n++ {
		t := &texture{form: whole.form, slot: Slot{Entry: n}}
		r.Group("entry", func() {
			at, flags := blob.offset+int64(r.U32("offset")), r.U32("flags")
			t.levels = make([]span, t.readShape(r))
			t.indexOffset = r.U8("index offset")
			if flags&ownFormat == 0 {
				t.format = whole.format
			}
			if version == 0 {
				r.Skip("unused", 4)
			} else if flags&compressed != 0 {
				t.runs = readRuns(r)
			}
			for level := 0; level < len(t.levels) && r.Err() == nil; level++ {
				width, height := t.size(level)
				size := t.format.Size(int64(width) * int64(height))
				if t.runs != nil {
					size = int64(r.U32("level size"))
				}
				at = min(at, blob.end())
				t.levels[level] = span{at, min(size, blob.end()-at)}
				at += binio.RoundUp(size, 4)
			}
		})
		if len(t.levels) > 0 {
			f.add(fmt.Sprintf("%03d", n), t, r.Err())
		}
	}
	f.losses.Add(r.Recover())
}

// readOld reads the layout from before IFF, whose sizes include the chunk's header and whose offsets count from the file's start.
func readOld(r *binio.Reader) *texture {
	const hasConstants = 4
	t := &texture{form: newForm(spanOf(r))}
	t.old = true
	r.Magic("tag", "TXTR")
	r.U32("file size")
	r.Magic("header tag", "M2TX")
	r.U32("header size")
	r.U32("version")
	flags := r.U32("flags")
	levels := t.readShape(r)
	r.U8("reserved")
	runsAt, colorsAt := int64(r.U32("M2CI offset")), int64(r.U32("M2PI offset"))
	t.readOffsets(r, levels, t.span)
	if flags&hasConstants != 0 {
		t.constants = [2]texel.Texel{texel.FromWord(r.U32("constant")), texel.FromWord(r.U32("constant"))}
	}
	if flags&compressedFlag != 0 {
		t.chunks["M2CI"] = span{runsAt + 8, runsSize}
		t.runs = readRuns(r.At("M2CI", runsAt+8, runsSize))
	}
	if colorsAt != 0 {
		count := int64(1) << t.format.ColorDepth()
		t.readColors(r.At("M2PI", colorsAt+8, 4*count), count)
	}
	r.Check(levels > 0 || t.palette != nil, "there are neither levels nor a palette")
	return t
}
