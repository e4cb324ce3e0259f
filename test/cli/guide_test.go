package cli_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

var codeBlock = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```|## 2. Edit")

// TestGuide runs the guide's commands, and compares what they print with its text blocks, in which "..." is anything.
func TestGuide(t *testing.T) {
	guide := testkit.Must(os.ReadFile(filepath.Join(testkit.Root(t), "docs", "translate-a-title-screen.md")))
	t.Chdir(t.TempDir())
	run := func(line string) string {
		words := strings.Fields(line)
		return string(testkit.Run(t, words[0], words[1:]...))
	}
	load := func(path string) image.Image {
		return testkit.Must(png.Decode(bytes.NewReader(testkit.Must(os.ReadFile(path)))))
	}
	var printed string
	var edited *image.NRGBA
	for _, block := range codeBlock.FindAllStringSubmatch(strings.ReplaceAll(string(guide), "\r", ""), -1) {
		switch block[1] {
		case "sh":
			for line := range strings.Lines(block[2]) {
				printed = run(line)
			}
		case "text":
			if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(block[2]), `\.\.\.`, ".*") + "$").MatchString(printed) {
				t.Errorf("the guide shows\n%s\nand the command prints\n%s", block[2], printed)
			}
		default:
			title := load("work/Screens/title.imag.png")
			edited = image.NewNRGBA(title.Bounds())
			draw.Draw(edited, edited.Rect, title, image.Point{}, draw.Src)
			draw.Draw(edited, image.Rect(80, 180, 240, 220), image.NewUniform(color.NRGBA{254, 205, 2, 255}), image.Point{}, draw.Src)
			var file bytes.Buffer
			png.Encode(&file, edited)
			testkit.Write(t, "work", "Screens/title.imag.png", file.Bytes())
			testkit.Write(t, "work", "ReadMe.txt", []byte("LIES MICH\n"))
		}
	}
	if got, want := testkit.PictureDigest(load("check/title.imag.png")), testkit.PictureDigest(edited); got["pixels5"] != want["pixels5"] {
		t.Error("the new disc does not show the edit")
	}
	if run("trowel cat patched.iso/ReadMe") != "LIES MICH\r" || run("trowel cat title-only.iso/Screens/title.imag") != run("trowel cat patched.iso/Screens/title.imag") {
		t.Error("the text is not the edit, or replace and rebuild differ")
	}
}
