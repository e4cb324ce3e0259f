package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

func (b tab) resize(width, height int64) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

// meddle puts a function between the page and the answers of a route. It can call `ask`, or the `real` fetch.
func (b tab) meddle(route, body string) {
	b.Helper()
	eval[any](b, `{
		const real = fetch;
		globalThis.fetch = async (url, init) => {
			const ask = () => real(url, init);
			if (!String(url).includes("api/%s?")) return ask();
			%s
		};
	}`, route, body)
}

func TestTheTimelineHasRoom(t *testing.T) {
	b := open(t, journey)
	for _, width := range []int64{1400, 960, 360} {
		b.resize(width, 700)
		b.see(fmt.Sprintf(`innerWidth === %d && box(".timeline")[2] > 250`, width), true)
		b.look("movie")
	}
}

func TestSpacePlaysAfterAClick(t *testing.T) {
	b := open(t, journey)
	b.click(`[aria-label="Next frame"]`)
	b.text(".frame", "2 / 48")
	b.press(" ")
	b.text(".frame", "48 / 48")
}

func TestAnotherChannelKeepsTheTimeAndHasItsFacts(t *testing.T) {
	b := open(t, "movies/two.stream")
	b.see(`text(".frame").endsWith("/ 48") && text(".facts").includes("Frames48")`, true)
	b.press(",")
	b.set("Position", 3)
	b.see(`$("canvas").dataset.frame`, 36)
	b.set("Channel", eval[string](b, `$("[aria-label=Channel]").options[1].value`))
	b.see(`text(".facts").includes("Frames24")`, true)
	b.see(`[text(".clock").slice(0, 7), $(".play").ariaLabel]`, "0:03.00,Play")
}

func TestAMipLevelHasItsFactsAndIsInSight(t *testing.T) {
	b := openCorpus(t, "m2-textures", "sdk/cow.utf")
	b.see(`count("canvas") > 0`, true)
	b.press("+++++")
	b.drag("canvas", "left", -300, -250)
	b.set("mip", "3")
	b.see(`text(".facts").includes("Width16Height16")`, true)
	b.see(`count("canvas")`, 160*160)
}

func TestTheReadoutKeepsUpWithAnAnimation(t *testing.T) {
	b := open(t, "demo.iso/Art/coin.anim")
	b.see(`count("canvas", (r, g, b) => r - b > 80) > 1000`, true)
	x, y := b.point("canvas", 0.5, 0.5)
	b.do(chromedp.MouseEvent("mouseMoved", x+4, y+4))
	b.see(`all(".readout").length`, 1)
	b.meddle("pixel", `return new Promise(() => {})`)
	eval[any](b, `globalThis.colours = watch(() => text(".readout span:nth-of-type(2)"))`)
	b.see(`colours.size > 2`, true)
}

func TestASlowMovieDropsFrames(t *testing.T) {
	b := open(t, journey)
	b.see(`$("canvas").dataset.frame`, 0)
	b.press(",")
	b.meddle("frames", `globalThis.asked = (globalThis.asked ?? 0) + 1; await new Promise((done) => setTimeout(done, 300)); return ask()`)
	b.click("[aria-label=Play]")
	b.see(`$("canvas").dataset.frame`, 47)
	if asked := eval[int](b, "asked"); asked < 2 || asked > 24 {
		t.Errorf("%d of 48 frames were asked for, in the time that 13 take", asked)
	}
}

func TestViewsOutlastAFailedRequest(t *testing.T) {
	for name, failure := range map[string]string{
		"refused":    `new Response('{"error": "no room"}', { status: 422 })`,
		"broken off": `new Response(new ReadableStream({ start: (stream) => stream.error(new TypeError()) }))`,
	} {
		t.Run(name, func(t *testing.T) {
			once := `if (globalThis.failed) return ask(); globalThis.failed = true; return ` + failure
			b := open(t, journey)
			b.see(`$("canvas").dataset.frame`, 0)
			b.press(",")
			b.meddle("frames", once)
			b.set("Position", 3.04)
			b.see(`[failed, $("canvas").dataset.frame, text(".damage")]`, "true,36,")

			b = open(t, "own/halves.png", "view=hex")
			b.text(".hex-row:first-child .address", "000000")
			b.meddle("tile", once)
			b.click("[role=tab][value=preview]")
			b.see(`[failed, colour("canvas", -2), text(".damage")]`, "true,"+red+",")
		})
	}
}
