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
				return im.likePicture(edit.Files[0].Source, picture, then)
			}
		}
		return m, err
	}
	return edit
}

func (im Importer) likePicture(file *format.Source, now, then *media.Picture) (media.Media, error) {
	shown, canvas := framesOnCanvas(then.Frames, len(now.Frames))
	laidOut := !hasOffsets(now)
	err := im.unflatten(file, now, then, func(n int) image.Image {
		frame := shown[min(n, len(shown)-1)]
		if laidOut && now.Frames[n].Image.Bounds().Size() == canvas.Size() {
			return onCanvas(frame, canvas)
		}
		return frame.Image
	})
	if err != nil {
		return nil, err
	}
	return im.allFrames(restore(now, then), then)
}

func hasOffsets(picture *media.Picture) bool {
	return slices.ContainsFunc(picture.Frames, func(f media.Frame) bool { return f.Offset != image.Point{} })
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

// Sheet imports a part from the two files of its sheet, which are among the edit's.
func (im Importer) Sheet(edit format.Edit, index, sheet *tree.Node, part format.Part) (media.Media, error) {
	picture, err := im.sheet(index.Source(), sheet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", index.Name(), err)
	}
	then := pictureOf(part)
	if then == nil {
		return picture, nil
	}
	original := func(n int) image.Image { return then.Frames[min(n, len(then.Frames)-1)].Image }
	if err := im.unflatten(sourceIn(edit, sheet), picture, then, original); err != nil {
		return nil, fmt.Errorf("%s: %w", sheet.Name(), err)
	}
	return im.allFrames(keepPace(picture, then), then)
}

// sourceIn returns the source of one of an edit's files, whose warnings reach the user.
func sourceIn(edit format.Edit, file *tree.Node) *format.Source {
	isIt := func(f format.EditedFile) bool { return f.Name() == file.Name() }
	return edit.Files[max(slices.IndexFunc(edit.Files, isIt), 0)].Source
}

// Frames imports a part of which some frames have files of their own, by number, and others have been deleted.
func (im Importer) Frames(edit format.Edit, edited map[int]*tree.Node, deleted []int, part format.Part) (media.Media, error) {
	picture := pictureOf(part)
	if picture == nil {
		return nil, fault.Unsupported("single frames of a %s cannot be written back; convert --editable writes what can be", part.Kind)
	}
	if len(deleted) > 0 && im.Option(FramesOption) == "refuse" {
		return nil, fault.DoesNotFit("the files of %d of its frames are gone, the first that of frame %d; %s",
			len(deleted), deleted[0], framesHint)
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
		picture.Frames[n].Image, err = im.unflattened(sourceIn(edit, edited[n]), frame.Frames[0].Image, picture.Frames[n].Image, picture)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", edited[n].Name(), err)
		}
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
	shown, canvas := framesOnCanvas(out.Frames, len(now.Frames))
	switch {
	case hasOffsets(now):
		out.Frames = slices.Clone(now.Frames)
	case len(shown) != len(now.Frames): // so nothing says which old frame a new one stands for
		out.Frames = slices.Clone(now.Frames)
		for i := range out.Frames {
			out.Frames[i].Offset = canvas.Min
		}
	default:
		cutOut(shown, now.Frames, canvas)
	}
	return keepPace(out, then)
}

// framesOnCanvas returns those of the original's frames that an edit with so many stands for, and the area that they cover.
// An animation was exported without the frames that it never shows.
func framesOnCanvas(frames []media.Frame, edited int) (shown []*media.Frame, canvas image.Rectangle) {
	anyShown := slices.ContainsFunc(frames, func(f media.Frame) bool { return f.Duration > 0 })
	for i, frame := range frames {
		if frame.Duration > 0 || !anyShown || edited == len(frames) {
			shown = append(shown, &frames[i])
			canvas = canvas.Union(frame.Image.Bounds().Add(frame.Offset))
		}
	}
	return shown, canvas
}

// cutOut gives each frame its edited image, cut to its old area and whatever has been drawn beyond that.
func cutOut(frames []*media.Frame, edited []media.Frame, canvas image.Rectangle) {
	sameCanvas := !slices.ContainsFunc(edited, func(f media.Frame) bool { return f.Image.Bounds().Size() != canvas.Size() })
	for i, frame := range frames {
		img := edited[i].Image
		if sameCanvas {
			area := frame.Image.Bounds().Add(frame.Offset.Sub(canvas.Min)).Union(drawn(img))
			img = compose.Crop(img, area)
			frame.Offset = area.Min.Add(canvas.Min)
		} else if edited[i].Duration > 0 {
			frame.Offset = canvas.Min
		}
		frame.Image, frame.Duration = img, edited[i].Duration
	}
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
