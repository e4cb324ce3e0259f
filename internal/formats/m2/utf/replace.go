package utf

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
)

// A change is a new picture for one view.
type change struct {
	view
	picture image.Image
}

// replace changes only the bytes that the edits bear on, so formats, level counts, SSBs and other chunks all stay.
func replace(w *format.Writing, edits []format.Edit) error {
	f, err := readFile(w.Original)
	if err != nil {
		return err
	}
	views, changes := f.views(w.Original), make(map[*form][]change)
	for _, edit := range edits {
		if edit.Part == format.WholeFile && len(views) > 1 {
			return fault.DoesNotFit("it holds %d pictures; name one of them, such as %s", len(views), views[0].part)
		}
		c := change{view: views[max(edit.Part, 0)]}
		picture, err := edit.Picture()
		if err == nil {
			c.picture, err = fit.Still(picture)
		}
		if err != nil {
			return c.blame(err)
		}
		changes[c.form] = append(changes[c.form], c)
	}
	p, budget := new(patcher), w.Original.PixelBudget()
	if f.bundle {
		p.measure(4, span{8, w.Original.Size() - 8})
	}
	for rest := f.textures; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].form == rest[0].form {
			count++
		}
		if own := changes[rest[0].form]; own != nil {
			if err := replaceInForm(w, p, budget, rest[:count], own); err != nil {
				return err
			}
		}
		rest = rest[count:]
	}
	return p.write(w)
}

func (t *texture) blame(err error) error {
	if err == nil || t.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", t.name, err)
}

func openDraft(src *format.Source, budget *fault.PixelBudget, t *texture) (*draft, error) {
	own := *t // a draft may change its size and run types
	painter, err := newPainter(src, &own)
	painter.plane = planeOption.Default
	d := &draft{painter: painter, planned: make([]level, len(t.levels))}
	for n := 0; n < len(d.planned) && err == nil; n++ {
		if err = budget.Take(t.size(n)); err == nil {
			d.planned[n].texels, err = t.texels(src, n)
		}
	}
	return d, cmp.Or(err, t.checkSpans())
}

// checkSpans refuses levels that lie on the table of their offsets, which writing them would destroy.
func (t *texture) checkSpans() error {
	tableEnd := t.chunks["M2TD"].offset + 4 + 4*int64(len(t.levels))
	if t.old {
		tableEnd = oldRunsPointer + 8 + 4*int64(len(t.levels))
	}
	for n, stored := range t.levels {
		if !t.page && stored.offset < tableEnd {
			return fault.DamagedAt("texels", stored.offset, "level %d lies inside a header", n)
		}
	}
	return nil
}

// replaceInForm takes all textures of a FORM, as those of a page share their palette.
func replaceInForm(w *format.Writing, p *patcher, budget *fault.PixelBudget, textures []*texture, changes []change) (err error) {
	f := textures[0].form
	colors := &paletteDraft{entries: slices.Clone(f.palette), loadOffset: f.loadOffset, grows: !f.page && !f.old}
	drafts := make([]*draft, len(textures))
	for i, t := range textures {
		if drafts[i], err = openDraft(w.Original, budget, t); err != nil {
			return t.blame(err)
		}
	}
	for _, c := range changes {
		if len(c.levels) == 0 {
			err = editPalette(w, c.texture, c.picture, colors)
		} else {
			err = drafts[slices.Index(textures, c.texture)].take(w, c)
		}
		if err != nil {
			return c.blame(err)
		}
	}
	reserveColors(w, drafts, colors)
	for i, d := range drafts {
		if err = d.settle(w, colors); err == nil {
			err = d.patch(w, p, textures[i])
		}
		if err != nil {
			return d.blame(err)
		}
	}
	if colors.added > 0 {
		w.Note("the palette has %d new colours", colors.added)
	}
	if !slices.Equal(colors.entries, f.palette) {
		p.replace(span{f.colorsAt, 4 * int64(len(f.palette))}, paletteBytes(colors.entries))
	}
	measureForm(w.Original, p, textures[0])
	return nil
}

// take plans a texture after its new picture.
func (d *draft) take(w *format.Writing, c change) error {
	plane := w.Original.Option(planeOption)
	leads := c.level == 0 && w.Original.Option(mipOption) != "all" // the smaller levels follow from it
	if width, height := d.size(c.level); c.picture.Bounds().Size() != image.Pt(width, height) {
		// A page's command lists repeat its sizes.
		if d.page || !leads && len(d.planned) > 1 || plane != planeOption.Default {
			return fit.Size(c.picture, width, height)
		}
		if err := d.resize(c.picture.Bounds().Size()); err != nil {
			return err
		}
		d.checkMemory(w)
		if d.chunks["M2LR"].size > 0 {
			w.Warn("its load rectangles are still those of the old size")
		}
	}
	if err := d.want(c.level, c.picture, plane); err != nil {
		return err
	}
	if leads {
		d.deriveLevels()
	}
	return nil
}

// reserveColors protects what stays. A page's entries may share texels, and those that do follow the edit.
func reserveColors(w *format.Writing, drafts []*draft, colors *paletteDraft) {
	editors := make(map[int64]*draft) // by the offset of a level
	for _, d := range drafts {
		for n, l := range d.planned {
			if slices.Contains(l.stale, true) {
				editors[d.levels[n].offset] = d
			}
		}
	}
	for _, d := range drafts {
		for n := range d.planned {
			editor := editors[d.levels[n].offset]
			follows := editor != nil && d.planned[n].wanted == nil
			if follows {
				w.Warn("%s shares its texels with %s, and changes too", d.name, editor.name)
			}
			if !follows || editor.indexOffset != d.indexOffset || editor.format != d.format {
				colors.reserve(d, &d.planned[n])
			}
		}
	}
}

// patch replaces the levels that differ from those of the texture as it was.
func (d *draft) patch(w *format.Writing, p *patcher, was *texture) error {
	data := make([][]byte, len(d.planned))
	for n, l := range d.planned {
		if l.wanted == nil {
			continue
		}
		if before, _ := was.texels(w.Original, n); !d.resized && slices.Equal(before, l.texels) {
			continue
		}
		var held bool
		if data[n], held = d.levelBytes(n); held {
			continue
		}
		if d.page {
			return fault.DoesNotFit("the page's run types cannot give its new colours; use only those that it had")
		}
		// With new run types, every level has to be compressed anew.
		d.runs = d.chooseRuns()
		p.replace(d.chunks["M2CI"].first(runsSize), runsBytes(d.runs))
		for n := range data {
			data[n], _ = d.levelBytes(n)
		}
		break
	}
	if d.resized {
		p.replace(span{d.shapeAt, 4}, binary.BigEndian.AppendUint32(nil, uint32(d.width<<16|d.height)))
	}
	for n, stored := range was.levels {
		if width, height := was.size(n); d.runs == nil {
			stored = stored.first(d.format.Size(int64(width) * int64(height)))
		}
		spare := stored.size - int64(len(data[n]))
		switch {
		case data[n] == nil:
		case d.page && spare < 0:
			return fault.DoesNotFit("level %d compresses to %d bytes, and the page has room for %d; larger areas of one colour make it fit",
				n, len(data[n]), stored.size)
		case d.page:
			p.replace(stored, append(data[n], make([]byte, spare)...))
		default: // what follows stays as aligned as it was
			p.replace(stored, append(data[n], make([]byte, spare&3)...))
		}
	}
	return nil
}

// measureForm names the sizes and offsets that move when a level or the palette changes its length.
func measureForm(src *format.Source, p *patcher, t *texture) {
	if t.old {
		p.measure(4, t.span)
		p.measure(oldRunsPointer, span{0, t.chunks["M2CI"].offset})
		p.measure(oldRunsPointer+4, span{0, t.colorsAt})
		for n, stored := range t.levels {
			p.measure(oldRunsPointer+8+4*int64(n), span{0, stored.offset})
		}
		if r := src.BigEndian(); len(t.levels) > 0 && r.At("M2TD", t.levels[0].offset-8, 4).Tag("tag") == "M2TD" {
			p.measure(t.levels[0].offset-4, span{t.levels[0].offset, src.Size() - t.levels[0].offset})
		}
		return
	}
	p.measure(t.offset-4, t.span)
	for _, body := range t.chunks {
		p.measure(body.offset-4, body)
	}
	if body := t.chunks["M2TD"]; !t.page {
		for n, stored := range t.levels {
			p.measure(body.offset+4+4*int64(n), span{body.offset, stored.offset - body.offset})
		}
	}
}
