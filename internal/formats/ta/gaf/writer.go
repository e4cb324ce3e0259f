package gaf

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/stored"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

type encoder struct {
	*File
	w       *format.Writing
	colors  color.Palette
	texture bool
}

func encode(w *format.Writing, edits []format.Edit) (err error) {
	around := w.Surroundings()
	e := &encoder{&File{version: indexedVersion}, w, palette.For(around), isTexture(around, w.Option(usageOption))}
	if w.Original != nil {
		if e.File, err = Open(w.Original); err != nil {
			return err
		}
	}
	shown := e.shown()
	for _, edit := range edits {
		entry, err := e.entryOf(edit, shown)
		if err != nil {
			return err
		}
		picture, err := edit.Picture()
		if err == nil {
			err = e.replace(entry, picture)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	data, err := e.bytes()
	return fault.Join(err, w.Put(data))
}

func (e *encoder) entryOf(edit format.Edit, shown []*Entry) (*Entry, error) {
	switch {
	case edit.Part != format.WholeFile:
		return shown[edit.Part], nil
	case len(shown) == 1:
		return shown[0], nil
	case len(shown) > 1:
		return nil, fault.DoesNotFit("it has %d entries; add the name of one to the path, as in %s/%s", len(shown), e.w.Name, shown[0].Name)
	}
	raw, err := stored.Encode(edit.Name)
	if err == nil && len(raw) >= nameSize {
		err = fault.DoesNotFit("the name %q has %d letters, and an entry's has at most %d; rename the file", edit.Name, len(raw), nameSize-1)
	}
	if err == nil && slices.ContainsFunc(e.Entries, func(other *Entry) bool { return strings.EqualFold(other.Name, edit.Name) }) {
		err = fault.DoesNotFit("two entries would be called %q, and the game sees only the first; rename one, or join them in an APNG", edit.Name)
	}
	entry := &Entry{Name: edit.Name, rawName: raw, loop: 1}
	e.Entries = append(e.Entries, entry)
	return entry, err
}

func (e *encoder) replace(entry *Entry, picture *media.Picture) error {
	if len(picture.Frames) > math.MaxUint16 {
		return fault.DoesNotFit("it has %d frames, and the limit is %d", len(picture.Frames), math.MaxUint16)
	}
	steps := make([]step, len(picture.Frames))
	for n, edited := range picture.Frames {
		like := step{ticks: 2}
		if len(entry.steps) > 0 {
			like = entry.steps[min(n, len(entry.steps)-1)]
		}
		f, err := e.frame(edited, like.frame)
		if err != nil {
			return fmt.Errorf("frame %d: %w", n, err)
		}
		steps[n] = step{f, like.ticks}
		ticks := uint32(max(math.Round(edited.Duration.Seconds()*ticksPerSecond), 1))
		isTimed := edited.Duration > 0 && e.version != trueColourVersion
		if isTimed && ticks != max(like.ticks, 1) {
			steps[n].ticks = ticks
		}
	}
	entry.steps = steps
	return nil
}

// frame makes a frame in the manner of like, which may be nil, and is like itself if nothing has changed.
func (e *encoder) frame(edited media.Frame, like *frame) (*frame, error) {
	f := &frame{size: edited.Image.Bounds().Size(), anchor: image.Point{}.Sub(edited.Offset), key: usualKey}
	if max(f.size.X, f.size.Y) > math.MaxUint16 || !f.anchor.In(image.Rect(math.MinInt16, math.MinInt16, math.MaxInt16+1, math.MaxInt16+1)) {
		return nil, fault.DoesNotFit("its size %v or its anchor %v does not fit in 16 bits", f.size, f.anchor)
	}
	var before image.Image
	if like != nil {
		before, _ = e.image(like, e.colors, e.texture) // a damaged frame has nothing to keep
		if before != nil && f.anchor == like.anchor && fit.Same(before, edited.Image) {
			return like, nil
		}
		f.key, f.packing, f.spare, f.junk = like.key, like.packing, like.spare, like.junk
		if like.layers != nil {
			f.packing = like.layers[0].packing
			e.w.Note("edited frames are written whole, without their subframes")
		}
	}
	if e.version == trueColourVersion {
		pixels := fit.Pixels(edited.Image)
		if !pixels.Opaque() {
			f.key = max(f.key, 1)
		}
		f.fresh = packTrueColour(pixels, 3+int(min(f.key, 1)))
		return f, nil
	}
	var kept []value
	if before != nil {
		kept, _ = e.values(like, e.colors, e.texture) // they have just been decoded
	}
	values, err := e.index(edited.Image, before, kept)
	if err != nil {
		return nil, err
	}
	return f, e.store(f, values, like == nil)
}

func (e *encoder) store(f *frame, values []value, isNew bool) error {
	holes, keyShows := slices.Contains(values, hole), slices.Contains(values, value(f.key))
	switch {
	case e.texture && holes && f.packing == 0:
		return fault.DoesNotFit("it has transparent pixels, and a texture has none; fill them, or give --set usage=sprite")
	case !e.texture && (keyShows || isNew && holes):
		f.packing = 1
	}
	if f.packing != 0 {
		if f.fresh = packRows(values, f.size.X); f.fresh == nil {
			return fault.DoesNotFit("a row packs to more than %d bytes; make the picture narrower", math.MaxUint16)
		}
		return nil
	}
	f.fresh = make([]byte, len(values))
	for i, v := range values {
		f.fresh[i] = byte(v)
		if v == hole {
			f.fresh[i] = f.key
		}
	}
	return nil
}

// avoided are the key and the spare entries that mods redefine. Only a pixel of exactly their colour gets one.
func avoided(index int) bool { return index >= usualKey && index <= 15 || index >= 240 && index <= 245 }

// index finds the palette entry of each pixel. Those that look as they did before keep their values.
func (e *encoder) index(img, before image.Image, kept []value) ([]value, error) {
	offered, onlyAvoided := slices.Clone(e.colors), map[color.Color]value{}
	for i := len(offered) - 1; i >= 0; i-- {
		if avoided(i) {
			onlyAvoided[offered[i]], offered[i] = value(i), color.NRGBA{}
		}
	}
	for _, c := range offered {
		delete(onlyAvoided, c)
	}
	pixels, err := fit.Alpha(e.w, img, true)
	if err != nil {
		return nil, err
	}
	values, settled := make([]value, len(pixels.Pix)/4), fit.Unchanged(pixels, before)
	for i := range values {
		x, y := i%pixels.Rect.Dx(), i/pixels.Rect.Dx()
		if settled[i] && len(kept) > 0 {
			values[i] = kept[y*before.Bounds().Dx()+x]
		} else {
			values[i], settled[i] = onlyAvoided[pixels.NRGBAAt(x, y)]
		}
		if settled[i] {
			pixels.SetNRGBA(x, y, color.NRGBA{})
		}
	}
	hint, _ := img.(*image.Paletted)
	mapped, err := fit.ToPalette(e.w, pixels, offered, hint)
	if err != nil {
		return nil, err
	}
	for i, index := range mapped.Pix {
		if !settled[i] && avoided(int(index)) {
			values[i] = hole
		} else if !settled[i] {
			values[i] = value(index)
		}
	}
	return values, nil
}

type layout struct {
	*binio.Writer
	file   *File
	frames map[*frame]uint32
	pixels map[string]uint32
	losses fault.Losses
}

func (f *File) bytes() ([]byte, error) {
	w := &layout{Writer: binio.NewWriter(binio.LittleEndian), file: f, frames: map[*frame]uint32{}, pixels: map[string]uint32{}}
	w.U32(f.version, uint32(len(f.Entries)), 0)
	table := w.Len()
	w.Zeros(4 * len(f.Entries))
	for n, e := range f.Entries {
		w.SetU32(table+4*n, uint32(w.Len()))
		w.U16(uint16(len(e.steps)), e.loop)
		w.U32(e.spare)
		w.Padded(e.rawName, nameSize)
		steps := w.Len()
		w.Zeros(stepSize * len(e.steps))
		for i, s := range e.steps {
			w.SetU32(steps+i*stepSize, w.frame(s.frame))
			w.SetU32(steps+i*stepSize+4, s.ticks)
		}
	}
	return w.Data(), w.losses.Err()
}

// frame writes a frame, if it is not there yet, and returns its offset.
func (w *layout) frame(f *frame) uint32 {
	if at := w.frames[f]; at != 0 {
		return at
	}
	var content uint32
	if f.layers != nil {
		offsets := make([]uint32, len(f.layers))
		for i, layer := range f.layers {
			offsets[i] = w.frame(layer)
		}
		content = uint32(w.Len())
		w.U32(offsets...)
	} else {
		data, err := w.file.data(f)
		w.losses.Add(err)
		if w.pixels[string(data)] == 0 {
			w.pixels[string(data)] = uint32(w.Len())
			w.Bytes(data)
		}
		content = w.pixels[string(data)]
	}
	w.frames[f] = uint32(w.Len())
	w.U16(uint16(f.size.X), uint16(f.size.Y), uint16(f.anchor.X), uint16(f.anchor.Y))
	w.U8(f.key, f.packing, byte(len(f.layers)), f.blend)
	w.U32(f.spare, content, f.junk)
	return w.frames[f]
}
