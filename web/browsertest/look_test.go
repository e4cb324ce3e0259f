package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestTextStaysText(t *testing.T) {
	b := open(t, "own/"+markup+".txt")
	b.text(".line", "first|"+markup)
	b.text(title, markup+".txt")
	b.see(`all('img[src="x"]').length`, 0)
}

func TestTable(t *testing.T) {
	b := open(t, "tables/OBJETS.ITD")
	const bodies = `text("[role=cell]:nth-child(3)")`
	b.text(".head > :nth-child(3)", "body")
	b.see(bodies, "9|100|-1")
	b.click(".head > :nth-child(3) button")
	b.see(bodies, "-1|9|100")
	b.click(".head > :nth-child(3) button")
	b.see(bodies, "100|9|-1")
}

func TestHexSpansADisc(t *testing.T) {
	b := open(t, "sparse.bin", "view=hex")
	b.text(".hex-row:first-child .address", "00000000")
	b.drag(".scrollbar", "left", 0, 350)
	b.text(".hex-row:last-child .letters", "····the very end")
	b.text(".hex-row:last-child .address", fmt.Sprintf("%08X", discSize-16))
	b.click("[aria-label=Offset]")
	b.press("0x10000005" + kb.Enter)
	b.text(".hex-row:has(.cursor) .address", "10000000")
}

func TestFieldsAndBytesAreLinked(t *testing.T) {
	b := open(t, "demo.iso/Art/amphora.cel", "view=hex")
	b.see(`(all(".field").find((field) => field.textContent === "width").click(), true)`, true)
	b.text(".bytes .marked", "00|00|00|48")
	b.text(".fields [aria-selected=true] code", "72")
	b.click(".bytes i")
	b.text(".fields [aria-selected=true] code", `"CCB "`)
	b.text(".letters .marked", "C|C|B|")
}

func TestGuessesAboutPixels(t *testing.T) {
	b := open(t, "own/sheet.dat")
	b.click(".guess[value=pixels]")
	b.see(`$(".knobs [aria-label=width]").value`, sheetWide)
	b.see(`count("canvas") > 20000 && count(".guess[value=pixels] img") > 1000`, true)
	b.changes(func() { b.set("width", 100) })
	b.changes(func() { b.set("offset", 7) })
	b.changes(func() { b.set("pixels", "4bit") })
	b.click(".evidence a")
	b.see(`[text("code.tag"), $(".panel [aria-label=width]").value]`, "raw-image,100")
}

func TestGuessesAboutTables(t *testing.T) {
	b := open(t, "own/pack.dat")
	b.see(`[all(".members .row").length, text(".layout").includes("struct")]`, "12,true")
	b.click(".members .row:nth-child(4)")
	b.text(".line:first-child", "member 3")
}

func TestListingLinks(t *testing.T) {
	b := open(t, "own/program")
	b.click(`.functions a[href$="address=100"]`)
	b.see(`/mov\s+r0, #5/.test(text(".code"))`, true)
	b.click(`.code a[href$="address=110"]`)
	b.see(`/add\s+r0, r0, #42/.test(text(".code"))`, true)
	b.see(`$(".functions [aria-current=true]").href.endsWith("address=110")`, true)
	b.click("[value=pseudo]")
	b.see(`/return \w+ \+ (42|0x2a)/i.test(text(".code"))`, true)
	eval[any](b, "history.back()")
	b.see(`/mov\s+r0, #5/.test(text(".code"))`, true)
}

func TestScriptShowsItsSourceFirst(t *testing.T) {
	b := open(t, "demo.iso/Mods/dig.ufo/scripts/digger.cob")
	b.see(`text(".text").includes("Create()")`, true)
	b.click("[value=listing]")
	b.see(`text(".text").includes("Create:")`, true)
}
