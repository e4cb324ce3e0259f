package export

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

type memory map[string][]byte

func (m memory) File(suffix string, write func(io.WriteSeeker) error) error {
	var file spool.Spool
	err := write(&file)
	m[suffix] = file.Memory()
	return err
}

func (memory) Link(suffix string) string { return "a" + suffix }

func written(t *testing.T, target *Target, m media.Media) memory {
	t.Helper()
	out := memory{}
	if err := (Job{Context: t.Context(), Out: out, Limits: fault.DefaultLimits()}).Write(target, m); err != nil {
		t.Fatal(err)
	}
	return out
}

var red, blue = color.NRGBA{0xFF, 0, 0, 0xFF}, color.NRGBA{0, 0, 0xFF, 0xFF}

// hop is a red pixel, and then two blue ones to its right.
func hop() *media.Picture {
	palette := color.Palette{red, blue}
	first, second := image.NewPaletted(image.Rect(0, 0, 1, 1), palette), image.NewPaletted(image.Rect(0, 0, 2, 1), palette)
	second.Pix = []byte{1, 1}
	return &media.Picture{Frames: []media.Frame{
		{Image: first, Duration: time.Second / 15},
		{Image: second, Offset: image.Pt(1, 0), Duration: time.Second / 2},
	}}
}

const hopPixels = "\xFF\x00\x00\xFF\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\xFF\xFF\x00\x00\xFF\xFF"

func TestIndexedStaysIndexed(t *testing.T) {
	got, ok := testkit.Must(png.Decode(bytes.NewReader(written(t, pngTarget, hop())["/0001.png"]))).(*image.Paletted)
	if !ok || !bytes.Equal(got.Pix, []byte{1, 1}) || len(got.Palette) != 2 {
		t.Errorf("the frame is %v", got)
	}
}

func TestFFmpegPlaysAnAPNGWithItsOffsetsAndTimes(t *testing.T) {
	file := testkit.Write(t, t.TempDir(), "a.apng", written(t, apngTarget, hop())[".apng"])
	if got := testkit.Run(t, "ffmpeg", "-i", file, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgba", "-"); string(got) != hopPixels {
		t.Errorf("the pixels are %x", got)
	}
	got := testkit.Run(t, "ffprobe", "-show_entries", "packet=duration_time", "-of", "csv=p=0", file)
	if !bytes.HasPrefix(got, []byte("0.0666")) || !bytes.Contains(got, []byte("0.5000")) {
		t.Errorf("the durations are %q", got)
	}
}

func TestAGIFKeepsColoursTransparencyAndTime(t *testing.T) {
	got := testkit.Must(gif.DecodeAll(bytes.NewReader(written(t, gifTarget, hop())[".gif"])))
	pixels := append(testkit.Pixels(got.Image[0]), testkit.Pixels(got.Image[1])...)
	if string(pixels) != hopPixels || !slices.Equal(got.Delay, []int{7, 50}) {
		t.Errorf("the pixels are %x and the delays %v", pixels, got.Delay)
	}
}

func TestASheetSaysWhereItsFramesLie(t *testing.T) {
	out := written(t, sheetTarget, hop())
	var index sheetIndex
	json.Unmarshal(out[".sheet.json"], &index)
	sheet, second := testkit.Must(png.Decode(bytes.NewReader(out[".sheet.png"]))), index.Frames[1]
	if index.Image != "a.sheet.png" || second.Width != 2 || second.OffsetX != 1 ||
		second.Milliseconds != 500 || color.NRGBAModel.Convert(sheet.At(second.X, second.Y)) != blue {
		t.Errorf("the index is %+v", index)
	}
}

func TestATableKeepsTheOrderOfItsColumns(t *testing.T) {
	var got bytes.Buffer
	json.Compact(&got, written(t, jsonTarget, &media.Table{Columns: []string{"z", "a"}, Rows: [][]any{{1, "x"}}})[".json"])
	if got.String() != `[{"z":1,"a":"x"}]` {
		t.Errorf("the JSON is %s", &got)
	}
}
