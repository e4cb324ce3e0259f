package browsertest

import "testing"

func TestAGuessCanBeDownloaded(t *testing.T) {
	b := open(t, "own/sheet.dat")
	b.click(".guess[value=pixels]")
	b.set("width", 100)
	b.look("guess")
	eval[any](b, `void (HTMLAnchorElement.prototype.click = async function () {
		globalThis.saved = await createImageBitmap(await (await fetch(this.href)).blob());
	})`)
	b.click(`[aria-label="Download guess"]`)
	b.click(".menu [value=png]")
	b.see("saved.width", 100)
	b.set("offset", 99999)
	b.has(".empty", "past the end")
}

func TestGuessesInAnAcceptedArchive(t *testing.T) {
	b := openCorpus(t, "unknown-archives", "quakespasm.pak")
	b.see(`(all(".members .row").find((row) => row.textContent.includes("gfx")).click(), true)`, true)
	b.see(`(all(".tile a").find((tile) => tile.href.includes("conback")).click(), true)`, true)
	b.click(".guess[value=pixels]")
	b.see(`count("canvas") > 20000`, true)
}

func TestAGuessShowsInALowWindow(t *testing.T) {
	b := open(t, "own/sheet.dat")
	b.click(".guess[value=pixels]")
	b.see(`count("canvas") > 20000`, true)
	b.resize(360, 400)
	b.see(`$("canvas").width <= 360 && count("canvas") > 5000`, true)
}
