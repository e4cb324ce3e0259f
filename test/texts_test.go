package whole_test

import (
	"os"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func inUTF16(ascii string) string {
	return "\xFF\xFE" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestATextGoesInAlikeHoweverItWasSaved(t *testing.T) {
	const want = "New game\rGo on\r"
	saved := map[string]string{
		"LF": "New game\nGo on\n", "CRLF": "New game\r\nGo on\r\n", "CR": want,
		"a mark": "\uFEFFNew game\nGo on\n", "UTF-16": inUTF16("New game\r\nGo on\r\n"),
	}
	for _, original := range []string{"Start here\rContinue\r", "\x82\xB1\x82\xF1 START\r\x82\xCD\x82\xA2\r"} {
		for form, text := range saved {
			d := newDesk(t, "d.iso", trowel.ConvertOptions{}, "d.iso", packed(t, "opera", "Menu", []byte(original)))
			d.write("work/Menu.txt", text)
			testkit.Must(d.rebuild("rebuilt.iso", trowel.WriteOptions{}))
			menu, edited := open(t, d.at("d.iso/Menu")), open(t, d.at("work/Menu.txt"))
			testkit.Must(trowel.Replace(t.Context(), menu, edited, d.at("replaced.iso"), trowel.ReplaceOptions{}))
			testkit.WantEqual(t, form, []string{string(d.read("rebuilt.iso/Menu")), string(d.read("replaced.iso/Menu"))}, want, want)
		}
	}
}

func TestATextInTheGamesCharacterSetGetsItsLineEndsBack(t *testing.T) {
	d := newDesk(t, "d.iso", trowel.ConvertOptions{}, "d.iso", packed(t, "opera", "Menu", []byte("\x82\xB1\x82\xF1 START\r")))
	d.write("work/Menu.txt", "\x82\xCD\x82\xA2 START\r\n")
	testkit.Must(d.rebuild("out.iso", trowel.WriteOptions{}))
	testkit.WantEqual(t, "the text", []string{string(d.read("out.iso/Menu"))}, "\x82\xCD\x82\xA2 START\r")
}

func TestWhatAWordProcessorSavedIsNotLostOrTakenForText(t *testing.T) {
	const rich = "{\\rtf1\\ansi Hallo Welt}\n"
	d := newDesk(t, "d.iso", trowel.ConvertOptions{}, "d.iso", packed(t, "opera", "ReadMe", []byte("Hello world\n")))
	d.write("work/notes.rtf", rich)
	for _, name := range []string{"ReadMe.rtf", "readme.txt.docx"} {
		d.write("work/"+name, rich)
		d.refuses("out.iso", trowel.WriteOptions{}, name, "word processor")
		testkit.Must(0, os.Remove(d.at("work/"+name)))
	}
	d.write("work/ReadMe.txt", rich)
	d.refuses("out.iso", trowel.WriteOptions{}, "it is RTF")

	d.write("work/ReadMe.rtf", rich)
	d.write("work/ReadMe.txt", "Hallo Welt\n")
	testkit.Must(d.rebuild("out.iso", trowel.WriteOptions{}))
	testkit.WantEqual(t, "the exported text", []string{string(d.read("out.iso/ReadMe"))}, "Hallo Welt\n")
}

func TestMixedLineEndsStayOnlyWhereTheOriginalMixesThem(t *testing.T) {
	const edit = "one\r\ntwo\nthree\r\n"
	for original, want := range map[string]string{"a\r\nb\r\n": "one\r\ntwo\r\nthree\r\n", "a\r\nb\nc\r\n": edit} {
		if got, _, err := replaced(t, []byte(original), []byte(edit), nil); string(got) != want {
			t.Errorf("in the place of %q it gives %q, %v", original, got, err)
		}
	}
}
