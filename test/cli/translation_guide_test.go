package cli_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestTranslateAGame(t *testing.T) {
	run := func(line string) string { return string(runLine(t, line, false)) }
	load := func(path string) image.Image {
		return testkit.Must(png.Decode(bytes.NewReader(testkit.Must(os.ReadFile(path)))))
	}
	var edited *image.NRGBA
	editFiles := func(string) {
		title := load("work/Screens/title.imag.png")
		edited = image.NewNRGBA(title.Bounds())
		draw.Draw(edited, edited.Rect, title, image.Point{}, draw.Src)
		draw.Draw(edited, image.Rect(80, 180, 240, 220), image.NewUniform(color.NRGBA{254, 205, 2, 255}), image.Point{}, draw.Src)
		var file bytes.Buffer
		png.Encode(&file, edited)
		testkit.Write(t, "work", "Screens/title.imag.png", file.Bytes())
		testkit.Write(t, "work", "ReadMe.txt", []byte("LIES MICH\n"))
	}
	translateEntry := func(translated string) {
		entry, _, _ := strings.Cut(translated, "msgstr")
		catalogue := string(testkit.Must(os.ReadFile("demo.po")))
		testkit.Write(t, ".", "demo.po", []byte(strings.Replace(catalogue, entry+"msgstr \"\"\n", translated, 1)))
		testkit.Run(t, "msgfmt", "-c", "demo.po")
	}
	follow(t, "translate-a-game.md", nil, byHand{"## 2. Translate": editFiles, "po": translateEntry})

	if got, want := testkit.PictureDigest(load("check/title.imag.png")), testkit.PictureDigest(edited); got["pixels5"] != want["pixels5"] {
		t.Error("the new disc does not show the edit")
	}
	if run("trowel cat patched.iso/ReadMe") != "LIES MICH\r" ||
		run("trowel cat title-only.iso/Screens/title.imag") != run("trowel cat patched.iso/Screens/title.imag") {
		t.Error("the text is not the edit, or replace and rebuild differ")
	}
	if run("trowel cat translated.iso") != run("trowel cat patched.iso") ||
		!strings.Contains(run("trowel cat translated.iso/LaunchMe"), "Taler gefunden") {
		t.Error("the patch does not make the rebuilt disc, or its program is not translated")
	}
}
