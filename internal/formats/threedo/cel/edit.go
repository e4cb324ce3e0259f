package cel

import (
	"image"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
)

// setCount drops the last frames, or repeats the last one, until there are as many as the edit has.
func (d *draft) setCount() {
	users := func() map[*chunks.Chunk]int {
		count := make(map[*chunks.Chunk]int)
		for _, f := range d.frames {
			count[f.ccb]++
			count[f.palette]++
			count[f.pdat]++
		}
		return count
	}
	before := users()
	d.frames = d.frames[:min(len(d.frames), len(d.now))]
	after := users()
	d.Chunks = slices.DeleteFunc(d.Chunks, func(c *chunks.Chunk) bool { return before[c] > 0 && after[c] == 0 })
	last := d.frames[len(d.frames)-1]
	own := slices.DeleteFunc(slices.Clone(d.Chunks), func(c *chunks.Chunk) bool {
		return after[c] != 1 || c != last.ccb && c != last.palette && c != last.pdat
	})
	var added []*chunks.Chunk
	for len(d.frames) < len(d.now) {
		next := last
		for _, c := range own {
			twin := &chunks.Chunk{Tag: c.Tag, Body: slices.Clone(c.Body)}
			*map[string]**chunks.Chunk{"CCB ": &next.ccb, "PLUT": &next.palette, "PDAT": &next.pdat}[c.Tag] = twin
			added = append(added, twin)
		}
		d.frames, d.then = append(d.frames, next), append(d.then, d.then[len(d.then)-1])
	}
	end := max(slices.Index(d.Chunks, own[len(own)-1]), slices.Index(d.Chunks, last.palette))
	d.Chunks = slices.Insert(d.Chunks, end+1, added...)
}

// repaint changes only the chunks that must change.
func (d *draft) repaint() error {
	var order [][]int
	sharing := make(map[*chunks.Chunk]int)
	for n, f := range d.frames {
		if group, seen := sharing[f.palette]; seen && f.layout.Coded && f.palette != nil {
			order[group] = append(order[group], n)
			continue
		} else if f.layout.Coded {
			sharing[f.palette] = len(order)
		}
		order = append(order, []int{n})
	}
	repaints := make([]*repaint, len(d.frames))
	for _, group := range order {
		if err := fault.Join(d.repaintGroup(group, repaints), d.w.Context.Err()); err != nil {
			return err
		}
	}
	originals := make(map[*chunks.Chunk][]byte)
	for n, f := range d.frames {
		if originals[f.ccb] == nil {
			originals[f.ccb] = slices.Clone(f.ccb.Body)
		}
		if err := d.store(n, repaints[n], originals[f.ccb]); err != nil {
			return d.inFrame(n, err)
		}
	}
	for n, f := range d.frames {
		c, want := controlOf(f.ccb), repaints[n].layout
		got, _ := c.Layout(f.pdat.Body)
		if got.Width != want.Width || got.Height != want.Height || image.Pt(c.X, c.Y) != f.position.Add(d.now[n].Offset.Sub(d.then[n].Offset)) {
			return d.inFrame(n, fault.DoesNotFit("it shares its size and place with other frames; --set depth=smallest gives each its own"))
		}
	}
	return nil
}

// repaintGroup settles the pixels of frames that share a palette.
func (d *draft) repaintGroup(group []int, repaints []*repaint) (err error) {
	first := d.frames[group[0]]
	plut, fixed := celpix.Greys(first.layout.Depth), first.palette == nil || !first.layout.Coded
	if !fixed {
		*plut = *first.plut
	}
	var frames []*repaint
	for _, n := range group {
		if repaints[n], err = newRepaint(d.w, d.frames[n].frame, d.frames[n].pdat.Body, plut, d.now[n].Image); err != nil {
			return d.inFrame(n, err)
		}
		frames = append(frames, repaints[n])
	}
	if err := settle(d.w, frames, plut, fixed); err != nil && len(group) == 1 {
		return d.inFrame(group[0], err)
	} else if err != nil || fixed || *plut == *first.plut {
		return err
	}
	if first.layout.Flags&celpix.LoadPLUT == 0 {
		d.w.Warn("the palette has new colours, but the cel does not ask for it to be loaded, so the game may show others")
	}
	count := min(max(len(first.palette.Body)-4, 0)/2, len(plut))
	for i := range plut {
		if plut[i] != first.plut[i] {
			count = max(count, i+1)
		}
	}
	first.palette.Body = plutBody(plut[:count])
	return nil
}

// store writes one frame's pixels, and its CCB if that must differ from original.
func (d *draft) store(n int, r *repaint, original []byte) error {
	f, ccb := d.frames[n], &chunks.Chunk{Body: slices.Clone(original)}
	move(ccb, d.now[n].Offset.Sub(d.then[n].Offset))
	if r.changed {
		old := controlOf(ccb).WithPreamble(f.pdat.Body)
		control, err := old.Shaped(r.layout)
		if err == nil {
			f.pdat.Body, err = control.Store(r.pixels, d.w.Bool(overlapOption))
		}
		if err != nil {
			return err
		}
		d.note(r.layout)
		if control != old {
			setControl(ccb, control)
		}
	}
	if !slices.Equal(ccb.Body, original) {
		f.ccb.Body = ccb.Body
	}
	return nil
}
