package whole_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func flattened(img image.Image, background color.Color) *image.NRGBA {
	flat := image.NewNRGBA(img.Bounds())
	draw.Draw(flat, flat.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, image.Point{}, draw.Over)
	return flat
}

// badge is a red square with a white glint, on a transparent ground.
func badge() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	draw.Draw(img, image.Rect(2, 2, 6, 6), image.NewUniform(testkit.RGB(0xFF0000)), image.Point{}, draw.Src)
	img.Set(3, 3, color.White)
	return img
}

func TestAFlattenedSpriteTurnsOpaqueOnlyWhenAsked(t *testing.T) {
	painted := badge()
	painted.Set(0, 0, testkit.RGB(0x00FF00)) // outside the old outline
	painted.Set(5, 5, color.Transparent)
	d := newDesk(t, "game", editable, "game/a.cel", celOf(badge()))
	d.save("work/a.cel.png", flattened(painted, color.White))
	d.refuses("new", trowel.WriteOptions{}, "a.cel", "#ffffff", "transparency=keep", "transparency=drop")
	d.rebuildWith("transparency", "keep", "kept")
	d.shows("kept/a.cel", painted)
	d.rebuildWith("transparency", "drop", "dropped")
	d.shows("dropped/a.cel", flattened(painted, color.White))
}

func TestAnotherPictureMayBeOpaque(t *testing.T) {
	plain := flattened(image.NewNRGBA(badge().Rect), color.White)
	for _, other := range []image.Image{checks(), checks().SubImage(badge().Rect), plain} {
		d := newDesk(t, "game", editable, "game/a.cel", celOf(badge()))
		d.save("work/a.cel.png", other)
		testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
		d.shows("new/a.cel", flattened(other, color.White))
	}
}

func TestTransparencyIsNotMadeUpForAnotherPicture(t *testing.T) {
	dir, keep := t.TempDir(), trowel.Options{Set: map[string]string{"transparency": "keep"}}
	original := openUnder(t, keep, testkit.Write(t, dir, "a.cel", celOf(badge())))
	for _, other := range []image.Image{checks(), checks().SubImage(badge().Rect)} {
		with := open(t, testkit.Write(t, dir, "b.png", pngOf(other)))
		_, err := trowel.Replace(t.Context(), original, with, dir+"/new.cel", trowel.ReplaceOptions{})
		testkit.WantError(t, err, fault.ErrDoesNotFit, "cannot find", "transparency=drop")
	}
}

func TestAFlattenedAnimationGetsItsTransparencyBackByEveryTarget(t *testing.T) {
	coin := sampleFile(t, "Art/coin.anim")
	// These frames are opaque, so only the canvas around them is transparent.
	var moving bytes.Buffer
	testkit.Must(0, cel.Write(&moving, &media.Picture{Frames: []media.Frame{
		{Image: checks(), Duration: time.Second}, {Image: checks(), Offset: image.Pt(9, 5), Duration: time.Second}}}))
	for _, c := range []struct {
		original       []byte
		target, output string
	}{{coin, "png", "/0003.png"}, {coin, "sheet", ".sheet.png"}, {coin, "apng", ".apng"}, {moving.Bytes(), "apng", ".apng"}} {
		d := newDesk(t, "game", trowel.ConvertOptions{To: []string{c.target}}, "game/a.anim", c.original)
		picture := testkit.Must(png.Read(readFile(d.at("work/a.anim"+c.output)), testkit.Budget()))
		for n, frame := range picture.Frames {
			picture.Frames[n].Image = flattened(frame.Image, color.Black)
		}
		file := pngOf(picture.Frames[0].Image)
		if len(picture.Frames) > 1 {
			var animation bytes.Buffer
			testkit.Must(0, png.WriteAnimation(&animation, len(picture.Frames), func(n int) (image.Image, time.Duration, error) {
				return picture.Frames[n].Image, picture.Frames[n].Duration, nil
			}))
			file = animation.Bytes()
		}
		d.write("work/a.anim"+c.output, string(file))
		d.refuses("new", trowel.WriteOptions{}, "a.anim", "#000000", "transparency=keep")
		d.rebuildWith("transparency", "keep", "new")
		if !bytes.Equal(d.read("new/a.anim"), c.original) {
			t.Errorf("by way of %s, the animation has changed", c.target)
		}
	}
}
