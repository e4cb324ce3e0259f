package browsertest

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestCountsAgreeWithConvert(t *testing.T) {
	dir := t.TempDir()
	run(binary, "convert", "--quiet", demoDisc(), "-o", dir)
	var manifest struct{ Assets []any }
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "manifest.json"))), &manifest))
	b := open(t, "demo.iso")
	b.text(".gallery[data-done] .bar .status", fmt.Sprintf("%d files + 8 parts", len(manifest.Assets)-1)) // but for the disc itself
	b.text(".census [value=ta-gaf] small", "2 + 8 parts")

	b = openAlone(t, cutDisc(t), "")
	b.see(`$(".gallery[data-done]") !== null`, true)
	b.see(`[all(".chip[value=failed]").length, all(".chip[value=unknown], .census [value=unknown]").length]`, "1,0")
}

func TestTicksAndFiltersMakeTheDownload(t *testing.T) {
	b := open(t, "demo.iso", "kind=sound")
	dir := b.downloads()
	take := func(menu, item, name string) string {
		t.Helper()
		b.click(fmt.Sprintf("[aria-label=%q]", menu))
		b.click(".menu [value=" + item + "]")
		defer os.Remove(filepath.Join(dir, name))
		return namesIn(saved(t, filepath.Join(dir, name)))
	}
	b.text(".tile .name", "theme.aifc|coin.aifc")
	if got := take("Download shown", "raw", "Sounds.zip"); got != "theme.aifc coin.aifc" {
		t.Errorf("the filter gave %s", got)
	}
	b.click(`[aria-label="Select coin.aifc"]`)
	b.click(".chip[value=image]")
	b.click(`[aria-label="Select ruby.cel"]`)
	b.click(`.tile[data-path$="amber.cel"] a`)
	b.text(title, "amber.cel")
	eval[any](b, "history.back()")
	b.text(".tile[aria-selected=true] .name", "ruby.cel")
	if got := take("Download selection", "usual", "demo.iso.zip"); got != "Sounds/coin.aifc.wav Art/ruby.cel.png" {
		t.Errorf("the ticks gave %s", got)
	}
	b.click(`.tile[data-path*="dig.gaf/"] .tick`)
	if got := take("Download selection", "raw", "demo.iso.zip"); got != "Sounds/coin.aifc Art/ruby.cel Mods/dig.ufo/textures/dig.gaf" {
		t.Errorf("with a part, the files are %s", got)
	}
}

func TestADownloadNamesWhatItLacks(t *testing.T) {
	b := openAlone(t, cutDisc(t), "", "scope=here")
	dir := b.downloads()
	b.see(`$(".gallery[data-done]") !== null`, true)
	for _, name := range []string{"Sounds", "ReadMe", "Disc label"} {
		b.click(fmt.Sprintf("[aria-label=%q]", "Select "+name))
	}
	b.click(`[aria-label="Download selection"]`)
	b.click(".menu [value=usual]")
	b.has(".problems .note", "Disc label is left out")
	b.has(".problems :not(.note)", "theme.aifc")
	b.look("left-out")
	if got := namesIn(saved(t, filepath.Join(dir, "cut.iso.zip"))); !strings.Contains(got, "ReadMe") {
		t.Errorf("the download holds %s", got)
	}
}

func TestMenusAndDrawersHoldTheKeys(t *testing.T) {
	b := open(t, "demo.iso/Art/ruby.cel")
	b.see(`$(".stepper") !== null`, true)
	b.click("[aria-label=Download]")
	b.press(kb.ArrowRight + kb.ArrowDown + kb.ArrowDown)
	b.see("document.activeElement.value", "original")
	b.press(kb.Escape)
	b.see(`[all(".menu").length, document.activeElement.ariaLabel, location.search]`, "0,Download,?path=demo.iso/Art/ruby.cel")

	b.do(chromedp.EmulateViewport(560, 700))
	b.see(`all("aside").length`, 0)
	b.press("t")
	b.text(".tree:focus [aria-selected=true]", "ruby.cel")
	b.press(kb.ArrowDown)
	b.text(".tree [aria-selected=true]", "emerald.cel")
	b.press(kb.ArrowDown)
	b.text(".tree [aria-selected=true]", "sapphire.cel")
	b.press("i")
	b.text(title, "sapphire.cel")
	b.press(kb.Escape)
	b.see(`[all("aside").length, location.search]`, "0,?path=demo.iso/Art/sapphire.cel")

	b.press(kb.Escape)
	b.click(`[aria-label="Select ruby.cel"]`)
	b.click(`[aria-label="Download selection"]`)
	b.see(`$(".menu") !== null`, true)
	b.look("menu")
}

func TestNamesKeepTheirEnds(t *testing.T) {
	b := open(t, "demo.iso/Art/amphora.cel", "view=hex")
	b.do(chromedp.EmulateViewport(960, 700))
	const isCut = "(element) => element.scrollWidth > element.clientWidth"
	b.see(`[all(".field").length > 10, all(".field > :last-child").some(`+isCut+`)]`, "true,false")
	b.look("fields")
	b.goTo("path=demo.iso")
	b.see(`[all(".census .grow").length > 10, all(".census .grow").some(`+isCut+`)]`, "true,false")
}

func TestMessagesSpeakOfThePage(t *testing.T) {
	b := open(t, "own/cut.png")
	b.see(`text(".notes.error").split(":")[0]`, "own/cut.png")
	b.see(`$('[aria-label="Open as"] [value=pcm]').parentElement.label`, "Sounds")
	b.drop("main .page", "new.bin", []byte{1, 2, 3})
	b.has(".refusal", "“Put in as it is”")
	if got := eval[string](b, "document.body.textContent"); strings.Contains(got, "--") || strings.Contains(got, work) {
		t.Errorf("the page says %s", got)
	}
}

func TestNoTabIsCut(t *testing.T) {
	b := open(t, "demo.iso/ReadMe", "as=text")
	const isCut = "(tab) => tab.getBoundingClientRect().right > tab.parentNode.getBoundingClientRect().right + 1"
	for _, width := range []int64{960, 901, 320} {
		b.resize(width, 700)
		b.see(fmt.Sprintf(`[innerWidth === %d, all(".tabs button").length, all(".tabs button").some(%s)]`, width, isCut), "true,5,false")
	}
}

func TestLabelsAreSpelledAsTheProse(t *testing.T) {
	b := open(t, "demo.iso/Mods/dig.ufo/unitpics/digger.pcx")
	b.drop("canvas", "new.png", pngOf(image.NewGray(image.Rect(0, 0, 96, 96))))
	b.click("[value=options]")
	b.has(".rewriting .option > span", "Colours")
}
