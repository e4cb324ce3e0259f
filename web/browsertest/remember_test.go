package browsertest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestReadingsStayWithTheirFiles(t *testing.T) {
	b := open(t, "own/pack.dat")
	dir := b.downloads()
	b.click(".members .row:nth-child(4)") // which accepts the table
	b.text(".line:first-child", "member 3")
	b.set("Open as", "pcm")
	b.set("rate", 1000)
	b.goTo("path=own/sheet.dat")
	b.click(".guess[value=pixels]")
	b.set("width", 48)
	b.goTo("path=own/halves.png")
	b.text(title, "halves.png")
	eval[any](b, "history.back()")
	b.text(title, "sheet.dat")
	b.do(chromedp.Reload())
	b.see(`$(".knobs [aria-label=width]").value`, 48)
	b.click(".evidence a")
	b.text("code.tag", "raw-image")

	b.goTo("path=own/pack.dat/NOTE03.TXT")
	b.see(`[text("code.tag"), $(".panel [aria-label=rate]").value]`, "pcm,1000")
	b.goTo("path=own")
	b.text(".chip[value=sound], .chip[value=unknown]", "Sounds 3")
	b.click("[aria-label=Download]")
	b.click(".menu [value=usual]")
	names := namesIn(saved(t, filepath.Join(dir, "own.zip")))
	for _, want := range []string{"pack.dat/NOTE03.TXT.wav", "pack.dat/NOTE04.TXT", "sheet.dat.png", "bank/1.wav"} {
		if !strings.Contains(" "+names, " "+want) {
			t.Errorf("%s is not among %s", want, names)
		}
	}
}

func TestAGuessBecomesADescription(t *testing.T) {
	b := openAlone(t, filepath.Join(game, "own/pack.dat"), "")
	dir := b.downloads()
	b.click(".evidence [value=describe]")
	b.see(`all(".result .row").length`, 12)
	b.fill("textarea", "format(\"notes\"\n")
	b.has(".damage", "description:2")
	const two = "format(\"notes\", \"My notes\")\n\ndef read(f):\n    f.skip(4)\n    for _ in range(2):\n" +
		"        name = f.string(\"name\", 16)\n        member(f.at(f.u32(\"offset\"), f.u32(\"size\")), name)\n"
	b.fill("textarea", two)
	b.text(".result .row .clipped", "NOTE00.TXT|NOTE01.TXT")
	b.click("[value=star]")
	if got := string(saved(t, filepath.Join(dir, "notes.star"))); got != two {
		t.Errorf("the file holds %q", got)
	}
	b.click("[value=keep]")
	b.text("[value=keep]", "In use")
	b.look("describe")
	b.do(chromedp.Reload())
	b.text("code.tag", "notes")

	b.goTo("path=NOTE01.TXT&view=edit")
	b.fill("[aria-label=Text]", "changed\n")
	b.click("[value=apply]")
	b.click(pending)
	b.click(".edits [value=save]")
	want := filepath.Join(t.TempDir(), "pack.dat")
	named := strings.Replace(two, `notes")`, `notes", names="*.dat")`, 1)
	run(binary, "replace", "--quiet", "--using", scratch(t, "notes.star", []byte(named)),
		filepath.Join(game, "own/pack.dat/NOTE01.TXT"), scratch(t, "new.txt", []byte("changed\n")), "-o", want)
	if !bytes.Equal(saved(t, filepath.Join(dir, "pack.dat")), must(os.ReadFile(want))) {
		t.Error("the archive differs from the command's")
	}
}

func TestWorkOfALaterVersionIsLeftAlone(t *testing.T) {
	b := open(t, "own/halves.png")
	b.set("Open as", "pcm")
	const stored = `localStorage[Object.keys(localStorage).find((key) => key.startsWith("workplace"))]`
	b.see("JSON.parse("+stored+").version", 1)
	eval[any](b, "%s = '{\"version\":2}'", stored)
	b.do(chromedp.Reload())
	b.has("body > .damage", "A later Trowel")
	b.set("Open as", "raw-image")
	b.text("code.tag", "raw-image")
	b.see(stored, `{"version":2}`)
}

func TestSearchLooksInContents(t *testing.T) {
	b := open(t, "demo.iso", "search=composed")
	b.text(".matches .row > :not(code), .matches mark", "ReadMe|line 3|composed")
	b.click(".matches .row")
	b.has(".line[aria-current=true]", "composed by code")
	b.goTo("path=demo.iso&search=47+41+4d+45+20+4f")
	b.click(".matches .row")
	b.text(".letters .cursor", "G")
}

func TestADiscShowsItsVerify(t *testing.T) {
	b := openAlone(t, cutDisc(t), "", "view=verify")
	b.text(".verify h2", "cut.iso is faulty")
	b.has(".verify .wrong a", "Sounds/theme.aifc")
}

func TestASectionIsGuessedAt(t *testing.T) {
	b := open(t, "demo.iso/LaunchMe/code")
	b.text("[role=tab][aria-selected=true]", "Guesses")
}

// The descriptions of both guesses have the id "my-dat".
func TestTunedGuessesBecomeDescriptionsOfTheirOwn(t *testing.T) {
	b := open(t, "own/pack.dat", "view=describe")
	b.see(`all(".result .row").length`, 12)
	b.click("[value=keep]")
	b.goTo("path=own/sheet.dat")
	b.click(".guess[value=pixels]")
	b.set("width", 48)
	b.click(".evidence [value=describe]")
	b.see(`[$("textarea").value.includes("width=48"), count(".result canvas") > 0]`, "true,true")
	b.click("[value=keep]")
	b.text("[value=keep]", "In use")
	b.goTo("path=own/pack.dat")
	b.has(".gallery .bar .status", "12 files")
}
