package format

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// Check holds what a decoder gave to the rules of package media, so that nothing further on has to.
// With an error it returns what can be saved, or nil.
func Check(m media.Media) (media.Media, error) {
	var broken error
	switch m := m.(type) {
	case *media.Picture:
		if broken = checkFrames(m); broken == nil {
			return m, completePalettes(m)
		}
	case *media.Sound:
		broken = checkSound(m)
	case *media.Movie:
		broken = checkMovie(m)
	case *media.Model:
		broken = checkModel(m)
	case *media.Table:
		if slices.ContainsFunc(m.Rows, func(row []any) bool { return len(row) != len(m.Columns) }) {
			broken = fault.Damaged("a row does not have the table's %d columns", len(m.Columns))
		}
	}
	if broken != nil {
		return nil, broken
	}
	return m, nil
}

func checkFrames(picture *media.Picture) error {
	if len(picture.Frames) == 0 {
		return fault.Damaged("the picture has no frames")
	}
	for n, frame := range picture.Frames {
		if frame.Image == nil || frame.Image.Bounds().Empty() {
			return fault.Damaged("frame %d has no pixels", n)
		}
	}
	return nil
}

// completePalettes gives black to the indices that a palette lacks, and reports the first.
func completePalettes(picture *media.Picture) (first error) {
	for n, frame := range picture.Frames {
		img, indexed := frame.Image.(*image.Paletted)
		if !indexed || len(img.Palette) >= 256 {
			continue
		}
		highest := highestIndex(img)
		if highest < len(img.Palette) {
			continue
		}
		if first == nil {
			first = fault.Damaged("frame %d uses colour %d, and its palette has only %d; black stands in", n, highest, len(img.Palette))
		}
		mended := *img
		blacks := slices.Repeat(color.Palette{color.NRGBA{A: 0xFF}}, highest+1-len(img.Palette))
		mended.Palette = slices.Concat(img.Palette, blacks)
		picture.Frames[n].Image = &mended
	}
	return first
}

func highestIndex(img *image.Paletted) int {
	var highest uint8
	for y := range img.Rect.Dy() {
		highest = max(highest, slices.Max(img.Pix[y*img.Stride:][:img.Rect.Dx()]))
	}
	return int(highest)
}

func checkSound(sound *media.Sound) error {
	if sound.Rate <= 0 || sound.Channels <= 0 || sound.Length < 0 {
		return fault.Damaged("a sound of %d samples in %d channels at %d Hz", sound.Length, sound.Channels, sound.Rate)
	}
	return nil
}

func checkMovie(movie *media.Movie) error {
	switch {
	case movie.Width <= 0 || movie.Height <= 0 || len(movie.Times) == 0:
		return fault.Damaged("a movie of %d frames of %d x %d pixels", len(movie.Times), movie.Width, movie.Height)
	case !slices.IsSorted(movie.Times):
		return fault.Damaged("the times of the movie's frames go backwards")
	case movie.Sound != nil:
		return checkSound(movie.Sound)
	}
	return nil
}

func checkModel(model *media.Model) error {
	checked := make(map[*media.Mesh]bool)
	for i, node := range model.Nodes {
		if node.Parent < media.NoParent || node.Parent >= i {
			return fault.Damaged("the node %q comes before its parent", node.Name)
		}
		if node.Mesh == nil || checked[node.Mesh] {
			continue
		}
		checked[node.Mesh] = true
		for _, primitive := range node.Mesh.Primitives {
			if len(primitive.Indices) > 0 && int(slices.Max(primitive.Indices)) >= len(primitive.Positions) {
				return fault.Damaged("the node %q uses a vertex beyond its %d", node.Name, len(primitive.Positions))
			}
		}
	}
	for _, clip := range model.Clips {
		for _, track := range clip.Tracks {
			if track.Node < 0 || track.Node >= len(model.Nodes) {
				return fault.Damaged("the clip %q moves node %d, and there are %d", clip.Name, track.Node, len(model.Nodes))
			}
		}
	}
	return nil
}
