package importer

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

const gifTick = 10 * time.Millisecond

// pictureOf decodes a part, or returns nil if it gives no picture.
func pictureOf(part format.Part) *media.Picture {
	if part.Kind != media.KindImage {
		return nil
	}
	m, _ := part.Decode()
	picture, _ := m.(*media.Picture)
	return picture
}

// LikePart makes an edit's picture come with what its file could not carry of the part: offsets, hidden frames and regions.
func (im Importer) LikePart(edit format.Edit, part format.Part) format.Edit {
	plain := edit.Import
	edit.Import = func() (media.Media, error) {
		m, err := plain()
		if picture, ok := m.(*media.Picture); ok && err == nil {
			if then := pictureOf(part); then != nil {
				return im.allFrames(restore(picture, then), then)
			}
		}
		return m, err
	}
	return edit
}

// allFrames refuses an animation that has lost frames, as one does in an editor that knows only stills.
func (im Importer) allFrames(now, then *media.Picture) (media.Media, error) {
	if len(now.Frames) >= len(then.Frames) {
		return now, nil
	}
	switch im.Option(FramesOption) {
	case "keep":
		now.Frames = append(now.Frames, then.Frames[len(now.Frames):]...)
	case "refuse":
		return nil, fault.DoesNotFit("it has %d of the original's %d frames; %s", len(now.Frames), len(then.Frames), framesHint)
	}
	return now, nil
}

const framesHint = "--set frames=drop leaves the others out, and --set frames=keep keeps them as they were"

// Sheet imports a part from the two files of its sheet.
func (im Importer) Sheet(index, sheet *tree.Node, part format.Part) (media.Media, error) {
	picture, err := im.sheet(index.Source(), sheet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", index.Name(), err)
	}
	if then := pictureOf(part); then != nil {
		return im.allFrames(keepPace(picture, then), then)
	}
	return picture, nil
}

// Frames imports a part of which some frames have files of their own, by number, and others have been deleted.
func (im Importer) Frames(edited map[int]*tree.Node, deleted []int, part format.Part) (media.Media, error) {
	picture := pictureOf(part)
	if picture == nil {
		return nil, fault.Unsupported("single frames of a %s cannot be written back; convert --editable writes what can be", part.Kind)
	}
	if len(deleted) > 0 && im.Option(FramesOption) == "refuse" {
		return nil, fault.DoesNotFit("the files of %d of its frames are gone, the first that of frame %d; %s", len(deleted), deleted[0], framesHint)
	}
	for _, n := range slices.Sorted(maps.Keys(edited)) {
		frame, err := im.EditOf(format.WholeFile, edited[n]).Picture()
		if err != nil {
			return nil, err
		}
		if len(frame.Frames) > 1 {
			return nil, fault.DoesNotFit("%s stands for one frame, and has %d", edited[n].Name(), len(frame.Frames))
		}
		for n >= len(picture.Frames) {
			picture.Frames = append(picture.Frames, picture.Frames[len(picture.Frames)-1])
		}
		picture.Frames[n].Image = frame.Frames[0].Image
	}
	if im.Option(FramesOption) == "drop" {
		for _, n := range slices.Backward(deleted) {
			if n < len(picture.Frames) {
				picture.Frames = slices.Delete(picture.Frames, n, n+1)
			}
		}
	}
	return picture, nil
}

// restore undoes the laying of frames on one canvas, as APNG and GIF need it.
func restore(now, then *media.Picture) *media.Picture {
	out := &media.Picture{Frames: slices.Clone(then.Frames), Regions: now.Regions}
	if out.Regions == nil {
		out.Regions = then.Regions
	}
	var shown []*media.Frame
	var bounds image.Rectangle
	anyShown := slices.ContainsFunc(then.Frames, func(f media.Frame) bool { return f.Duration > 0 })
	for i, frame := range out.Frames {
		if frame.Duration > 0 || !anyShown || len(now.Frames) == len(then.Frames) {
			shown, bounds = append(shown, &out.Frames[i]), bounds.Union(frame.Image.Bounds().Add(frame.Offset))
		}
	}
	placed := slices.ContainsFunc(now.Frames, func(f media.Frame) bool { return f.Offset != image.Point{} })
	if len(shown) != len(now.Frames) || placed {
		out.Frames = slices.Clone(now.Frames)
		for i := range out.Frames {
			if frame := &out.Frames[i]; !placed {
				frame.Offset = bounds.Min
			}
		}
		return keepPace(out, then)
	}
	onCanvas := !slices.ContainsFunc(now.Frames, func(f media.Frame) bool { return f.Image.Bounds().Size() != bounds.Size() })
	for i, frame := range shown {
		img := now.Frames[i].Image
		if area := frame.Image.Bounds().Add(frame.Offset.Sub(bounds.Min)); onCanvas {
			area = area.Union(drawn(img))
			img, frame.Offset = compose.Crop(img, area), area.Min.Add(bounds.Min)
		} else if now.Frames[i].Duration > 0 { // an animation whose canvas has changed
			frame.Offset = bounds.Min
		}
		frame.Image, frame.Duration = img, now.Frames[i].Duration
	}
	return keepPace(out, then)
}

// keepPace takes the original's durations where the edit has none, or has only rounded them as GIF must.
func keepPace(now, then *media.Picture) *media.Picture {
	for i := range now.Frames {
		frame, old := &now.Frames[i], then.Frames[min(i, len(then.Frames)-1)].Duration
		if frame.Duration == 0 || (frame.Duration-old).Abs() < gifTick {
			frame.Duration = old
		}
	}
	return now
}

// drawn returns the area of the pixels that are not transparent.
func drawn(img image.Image) (area image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if _, _, _, alpha := img.At(x, y).RGBA(); alpha > 0 {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}
