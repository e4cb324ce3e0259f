package format_test

import (
	"image"
	"image/color"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestAnIndexBeyondThePaletteIsDamage(t *testing.T) {
	img := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.White})
	img.Pix[1] = 7
	saved, err := format.Check(&media.Picture{Frames: []media.Frame{{Image: img}}})
	testkit.WantError(t, err, fault.ErrDamaged, "colour 7", "only 1")
	got := testkit.Pixels(saved.(*media.Picture).Frames[0].Image)
	testkit.WantEqual(t, "the pixels", got, 255, 255, 255, 255, 0, 0, 0, 255)
}

func TestMediaThatBreakTheirRulesAreRefused(t *testing.T) {
	triangle := &media.Mesh{Primitives: []media.Primitive{{Positions: make([]media.Vec3, 2), Indices: []uint32{0, 1, 2}}}}
	for want, m := range map[string]media.Media{
		"no frames":         &media.Picture{},
		"no pixels":         &media.Picture{Frames: []media.Frame{{}}},
		"at 0 Hz":           &media.Sound{Channels: 1},
		"backwards":         &media.Movie{Width: 1, Height: 1, Times: []time.Duration{1, 0}},
		"before its parent": &media.Model{Nodes: []media.Node{{Parent: 0}}},
		"beyond its 2":      &media.Model{Nodes: []media.Node{{Parent: media.NoParent, Mesh: triangle}}},
	} {
		saved, err := format.Check(m)
		if testkit.WantError(t, err, fault.ErrDamaged, want); saved != nil {
			t.Errorf("media with %q are passed on", want)
		}
	}
}
