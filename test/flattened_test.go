package whole_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/mediaops/compose"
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

func wantWarningOf(t *testing.T, change trowel.Change, file, text string) {
	t.Helper()
	isIt := func(warning string) bool { return strings.HasPrefix(warning, file) && strings.Contains(warning, text) }
	if !slices.ContainsFunc(change.Warnings, isIt) {
		t.Errorf("the warnings are %q, want %q of %s", change.Warnings, text, file)
	}
}

func TestAnotherPictureMayBeOpaque(t *testing.T) {
	plain := flattened(image.NewNRGBA(badge().Rect), color.White)
	for _, other := range []image.Image{checks(), checks().SubImage(badge().Rect), plain} {
		d := newDesk(t, "game", editable, "game/a.cel", celOf(badge()))
		d.save("work/a.cel.png", other)
		wantWarningOf(t, testkit.Must(d.rebuild("new", trowel.WriteOptions{})).Changes[0], "a.cel.png", "keeps no transparency")
		d.shows("new/a.cel", flattened(other, color.White))
		d.rebuildWith("transparency", "keep", "kept")
		d.shows("kept/a.cel", flattened(other, color.White))
	}
}

func TestAnOpaqueFrameIsNamedInItsWarning(t *testing.T) {
	d := newDesk(t, "game", trowel.ConvertOptions{To: []string{"png"}}, "game/a.anim", sampleFile(t, "Art/coin.anim"))
	const frame = "work/a.anim/0003.png"
	d.save(frame, flattened(image.NewNRGBA(d.picture(frame).Rect), color.Black))
	wantWarningOf(t, testkit.Must(d.rebuild("new", trowel.WriteOptions{})).Changes[0], "0003.png", "keeps no transparency")
}

func TestHolesInASpriteAreWarnedOf(t *testing.T) {
	moved := badge()
	moved.Set(4, 4, color.White)
	_, change, err := replaced(t, celOf(badge()), pngOf(flattened(moved, color.White)), map[string]string{"transparency": "keep"})
	if err != nil {
		t.Fatal(err)
	}
	wantWarningOf(t, change, "", "become transparent too")
}

func TestAFewTransparentPixelsDoNotHideAFlattening(t *testing.T) {
	ruby := sampleFile(t, "Art/ruby.cel")
	flat := flattened(testkit.Must(png.Read(export(t, nodeOf(t, ruby), "png")[0], testkit.Budget())).Frames[0].Image, color.White)
	flat.Set(0, 0, color.Transparent)
	_, _, err := replaced(t, ruby, pngOf(flat), nil)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "#ffffff")
	if kept, _, err := replaced(t, ruby, pngOf(flat), map[string]string{"transparency": "keep"}); !bytes.Equal(kept, ruby) {
		t.Errorf("the sprite has changed: %v", err)
	}
}

func TestAFlattenedSpriteMayHaveMoved(t *testing.T) {
	moved := image.NewNRGBA(badge().Rect)
	draw.Draw(moved, image.Rect(0, 0, 2, 2), image.NewUniform(testkit.RGB(0xFF0000)), image.Point{}, draw.Src)
	d := newDesk(t, "game", editable, "game/a.cel", celOf(badge()))
	d.save("work/a.cel.png", flattened(moved, testkit.RGB(0xFF00FF)))
	d.rebuildWith("transparency", "keep", "kept")
	d.shows("kept/a.cel", moved)
}

func TestAnAPNGWithoutTransparencyStaysOpaque(t *testing.T) {
	const movingBox = "-v error -f lavfi -i color=black:64x16:r=10:d=1[a];color=red:8x8:r=10:d=1[b];[a][b]overlay=x=t*40:y=4:format=rgb"
	file := savedByFFmpeg(t, "a.apng", movingBox+" -pix_fmt rgb24")
	for rest := file; bytes.Contains(rest, []byte("fcTL")); rest = rest[4:] { // have every frame clear its area
		const disposeAt, crcAt = 28, 30
		rest = rest[bytes.Index(rest, []byte("fcTL")):]
		rest[disposeAt] = 1
		binary.BigEndian.PutUint32(rest[crcAt:], crc32.ChecksumIEEE(rest[:crcAt]))
	}
	want := testkit.Run(t, "ffmpeg", "-i", testkit.Write(t, t.TempDir(), "a.apng", file), "-pix_fmt", "rgba", "-f", "rawvideo", "-")
	var got []byte
	for _, frame := range testkit.Must(png.Read(file, testkit.Budget())).Frames {
		got = append(got, compose.NRGBA(frame.Image).Pix...)
	}
	if !bytes.Equal(got, want) {
		t.Error("the frames are not as ffmpeg reads them")
	}
}

func TestASpriteThatWasFlattenedToAJPEGIsRefused(t *testing.T) {
	ruby := sampleFile(t, "Art/ruby.cel")
	picture := testkit.Must(png.Read(export(t, nodeOf(t, ruby), "png")[0], testkit.Budget()))
	for _, quality := range []int{50, 75, 90, 100} {
		var file bytes.Buffer
		testkit.Must(0, jpeg.Encode(&file, flattened(picture.Frames[0].Image, color.White), &jpeg.Options{Quality: quality}))
		for _, set := range []map[string]string{nil, {"transparency": "keep"}} {
			_, _, err := replaced(t, ruby, file.Bytes(), set)
			testkit.WantError(t, err, fault.ErrDoesNotFit, "blurred", "transparency=drop")
		}
		if _, _, err := replaced(t, ruby, file.Bytes(), map[string]string{"transparency": "drop"}); err != nil {
			t.Error(err)
		}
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
