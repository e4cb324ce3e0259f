package whole_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestTodaysPicturesAreCopiedAndConvertWhole(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "in/red.TGA", []byte("\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x01\x00\x18\x00\x00\x00\xFF"))
	testkit.Write(t, dir, "in/other.tga", bytes.Repeat([]byte{0, 1, 77}, 20))
	frame := image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{color.Black})
	var animation bytes.Buffer
	gif.EncodeAll(&animation, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{5, 5}})
	testkit.Write(t, dir, "in/two.gif", animation.Bytes())
	for to, want := range map[string]string{"": "red.TGA two.gif", "png": "red.TGA.png two.gif/0000.png two.gif/0001.png"} {
		report := convert(t, filepath.Join(dir, "in"), filepath.Join(dir, "out"+to), trowel.ConvertOptions{To: strings.Fields(to)})
		if got := strings.Join(outputs(report), " "); got != want {
			t.Errorf("--to %q gives %s", to, got)
		}
	}
}

func TestFloatsBeyondFullScaleAreRefused(t *testing.T) {
	for peak, want := range map[float32]string{1: "", -2: "1 samples are beyond full scale, and are cut off; lower the volume by 6.1 dB"} {
		little, _ := binary.Append(nil, binary.LittleEndian, []float32{0.5, peak})
		big, _ := binary.Append(nil, binary.BigEndian, []float32{0.5, peak})
		wavFormat := testkit.Little("fmt ", 16, uint16(3), uint16(1), 44100, 4*44100, uint16(4), uint16(32))
		common := testkit.Chunk("COMM", uint16(1), 2, uint16(32), 0x400EAC44, 0, uint16(0), "fl32")
		for name, file := range map[string][]byte{
			"a.wav":  testkit.Little("RIFF", 44, "WAVE", wavFormat, "data", 8, little),
			"a.aifc": testkit.Chunk("FORM", "AIFC", common, testkit.Chunk("SSND", 0, 0, big)),
		} {
			input := open(t, testkit.Write(t, t.TempDir(), name, file))
			_, got := trowel.Encode(t.Context(), []*trowel.Node{input}, "aiff", "", trowel.WriteOptions{DryRun: true})
			if (got == nil) != (want == "") || got != nil && !strings.Contains(got.Error(), want) {
				t.Errorf("%s with a peak of %v gives %v", name, peak, got)
			}
		}
	}
}

func TestAFailedExportOrAnEditorsOwnFileIsNotPutInAsItIs(t *testing.T) {
	dir := t.TempDir()
	cel := open(t, testkit.Write(t, dir, "a.cel", celOf(dot(0))))
	for name, content := range map[string]string{"a.psd": "8BPS\x00\x01", "a.tmj": "{\x00", "empty": ""} {
		with := open(t, testkit.Write(t, dir, name, []byte(content)))
		options := trowel.ReplaceOptions{WriteOptions: trowel.WriteOptions{DryRun: true}}
		if _, err := trowel.Replace(t.Context(), cel, with, "", options); err == nil {
			t.Errorf("%s took the place of a cel", name)
		}
		options.Raw = true
		testkit.Must(trowel.Replace(t.Context(), cel, with, "", options))
	}
}

func TestAnEmptyTextIsStillEncoded(t *testing.T) {
	dir := t.TempDir()
	old, empty := testkit.Write(t, dir, "000.text", []byte("@1:a\r\n\x1A")), testkit.Write(t, dir, "new.txt", nil)
	out := filepath.Join(dir, "out")
	testkit.Must(trowel.Replace(t.Context(), open(t, old), open(t, empty), out, trowel.ReplaceOptions{}))
	if got := readFile(out); string(got) != "\x1A" {
		t.Errorf("the text is %q", got)
	}
}
