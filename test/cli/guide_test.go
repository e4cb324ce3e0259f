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

var codeBlock = regexp.MustCompile("(?s)```(sh|text|po)\n(.*?)```|## 2. Translate")

// TestGuide runs the guide's commands, and compares what they print with its text blocks, in which "..." is anything.
func TestGuide(t *testing.T) {
	guide := testkit.Must(os.ReadFile(filepath.Join(testkit.Root(t), "docs", "translate-a-game.md")))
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
			pattern := strings.NewReplacer(`\.\.\.`+"\nThe patch", "(?s:.*)\nThe patch", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(block[2]))
			if !regexp.MustCompile("^" + pattern + "$").MatchString(printed) {
				t.Errorf("the guide shows\n%s\nand the command prints\n%s", block[2], printed)
			}
		case "po": // an entry as the catalogue has it, and then its translation
			entry, _, _ := strings.Cut(block[2], "msgstr")
			catalogue := string(testkit.Must(os.ReadFile("demo.po")))
			testkit.Write(t, ".", "demo.po", []byte(strings.Replace(catalogue, entry+"msgstr \"\"\n", block[2], 1)))
			run("msgfmt -c demo.po")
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
	if run("trowel cat patched.iso/ReadMe") != "LIES MICH\r" ||
		run("trowel cat title-only.iso/Screens/title.imag") != run("trowel cat patched.iso/Screens/title.imag") {
		t.Error("the text is not the edit, or replace and rebuild differ")
	}
	if run("trowel cat translated.iso") != run("trowel cat patched.iso") || !strings.Contains(run("trowel cat translated.iso/LaunchMe"), "Taler gefunden") {
		t.Error("the patch does not make the rebuilt disc, or its program is not translated")
	}
}
