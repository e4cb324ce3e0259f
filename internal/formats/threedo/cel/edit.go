package cel

import (
	"image"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
)

// users counts the frames that use each chunk.
func (d *draft) users() map[*chunks.Chunk]int {
	count := make(map[*chunks.Chunk]int)
	for _, f := range d.frames {
		count[f.ccb]++
		count[f.palette]++
		count[f.pdat]++
	}
	return count
}

// dropFrames removes the frames beyond those of the edit, and the chunks that only they use.
func (d *draft) dropFrames() {
	before := d.users()
	d.frames = d.frames[:min(len(d.frames), len(d.now))]
	after := d.users()
	d.Chunks = slices.DeleteFunc(d.Chunks, func(c *chunks.Chunk) bool { return before[c] > 0 && after[c] == 0 })
}

// addFrames repeats the last frame until there are as many as the edit has. What that one shares, they share too.
func (d *draft) addFrames() {
	last, users := d.frames[len(d.frames)-1], d.users()
	var own, added []*chunks.Chunk
	end := 0 // of the last frame's chunks
	for i, c := range d.Chunks {
		if c != last.ccb && c != last.palette && c != last.pdat {
			continue
		}
		end = i + 1
		if users[c] == 1 {
			own = append(own, c)
		}
	}
	for len(d.frames) < len(d.now) {
		next := last
		for _, c := range own {
			twin := &chunks.Chunk{Tag: c.Tag, Body: slices.Clone(c.Body)}
			switch c {
			case last.ccb:
				next.ccb = twin
			case last.palette:
				next.palette = twin
			default:
				next.pdat = twin
			}
			added = append(added, twin)
		}
		d.frames, d.then = append(d.frames, next), append(d.then, d.then[len(d.then)-1])
	}
	d.Chunks = slices.Insert(d.Chunks, end, added...)
}

// paletteGroups returns the numbers of the frames, those that share a palette together.
func (d *draft) paletteGroups() (groups [][]int) {
	groupOf := make(map[*chunks.Chunk]int)
	for n, f := range d.frames {
		group, seen := groupOf[f.palette]
		if hasPalette := f.layout.Coded && f.palette != nil; !hasPalette || !seen {
			group, groups = len(groups), append(groups, nil)
			if hasPalette {
				groupOf[f.palette] = group
			}
		}
		groups[group] = append(groups[group], n)
	}
	return groups
}

// repaint changes only the chunks that must change.
func (d *draft) repaint() error {
	repaints := make([]*repaint, len(d.frames))
	for _, group := range d.paletteGroups() {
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
	for n, r := range repaints {
		if !d.readsAsMeant(n, r) {
			return d.inFrame(n, fault.DoesNotFit("it shares its size and place with other frames; --set depth=smallest gives each its own"))
		}
	}
	return nil
}

// readsAsMeant is false of a frame whose CCB another frame has changed.
func (d *draft) readsAsMeant(n int, r *repaint) bool {
	f := d.frames[n]
	control := controlOf(f.ccb)
	got, _ := control.Layout(f.pdat.Body)
	if image.Pt(control.X, control.Y) != f.position.Add(d.shift(n)) {
		return false
	}
	if !r.changed { // its bytes are the old ones
		return got == f.layout
	}
	return got.Width == r.layout.Width && got.Height == r.layout.Height
}

// shift returns how far the edit moves a frame.
func (d *draft) shift(n int) image.Point { return d.now[n].Offset.Sub(d.then[n].Offset) }

// repaintGroup settles the pixels of frames that share a palette.
func (d *draft) repaintGroup(group []int, repaints []*repaint) (err error) {
	first := d.frames[group[0]]
	plut := celpix.Greys(first.layout.Depth)
	fixed := first.palette == nil || !first.layout.Coded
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
	move(ccb, d.shift(n))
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
