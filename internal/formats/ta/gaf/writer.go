package gaf

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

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
		return nil, fault.DoesNotFit("it has %d entries; add the name of one to the path, as in %s/%s",
			len(shown), e.w.Name, shown[0].Name)
	}
	return e.add(edit.Name)
}

// add appends an entry that has no frames yet.
func (e *encoder) add(name string) (*Entry, error) {
	raw, err := stored.Encode(name)
	switch {
	case err != nil:
		return nil, err
	case len(raw) >= nameSize:
		return nil, fault.DoesNotFit("the name %q has %d letters, and an entry's has at most %d; rename the file",
			name, len(raw), nameSize-1)
	case slices.ContainsFunc(e.Entries, func(other *Entry) bool { return strings.EqualFold(other.Name, name) }):
		return nil, fault.DoesNotFit("two entries would be called %q, and the game sees only the first; "+
			"rename one, or join them in an APNG", name)
	}
	entry := &Entry{Name: name, rawName: raw, loop: 1}
	e.Entries = append(e.Entries, entry)
	return entry, nil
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
	anchors := image.Rect(math.MinInt16, math.MinInt16, math.MaxInt16+1, math.MaxInt16+1)
	if max(f.size.X, f.size.Y) > math.MaxUint16 || !f.anchor.In(anchors) {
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
		f.fresh = packTrueColour(pixels, f.channels())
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
		switch {
		case settled[i]:
		case avoided(int(index)): // these were offered as transparent
			values[i] = hole
		default:
			values[i] = value(index)
		}
	}
	return values, nil
}
