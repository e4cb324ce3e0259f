package cel

import (
	"image"

	"github.com/trowel/trowel/internal/format"
)

var chainOption = format.Option{Key: "chain", Help: "what the cels of a file are; auto goes by how alike they are",
	Default: "auto", Choices: []string{"auto", "animation", "pictures"}}

// isAnimation tells frames from a set of pictures that merely share a file.
func (c *chain) isAnimation(src *format.Source) bool {
	if len(c.frames) < 2 || src.AsFirstReleased() {
		return true
	}
	if chosen := src.Option(chainOption); chosen != "auto" {
		return chosen == "animation"
	}
	var steps, smooth int
	before := c.frames[0]
	for n, f := range c.frames {
		if n == 0 || c.isMask(src, n) {
			continue
		}
		steps++
		if f.follows(before) {
			smooth++
		}
		before = f
	}
	return c.declared || steps == 0 || 2*smooth > steps
}

// follows reports whether f could be the next frame: one of the same size, or one that was trimmed and placed to match.
func (f frame) follows(before frame) bool {
	if f.layout.Depth != before.layout.Depth {
		return false
	}
	now, then := f.area(), before.area()
	return now.Size() == then.Size() || now.Min != then.Min && now.Overlaps(then)
}

func (f frame) area() image.Rectangle {
	return image.Rect(0, 0, f.layout.Width, f.layout.Height).Add(f.position)
}

// isMask reports whether frame n is the second of an anti-aliased pair.
func (c *chain) isMask(src *format.Source, n int) bool {
	return n > 0 && c.frames[n].fitsAsMask(c.frames[n-1]) && (c.frames[n].layout.Blends() || src.AsFirstReleased())
}

func (f frame) fitsAsMask(before frame) bool {
	return before.layout.Depth == 16 && f.layout.Depth == 4 && f.area() == before.area()
}
