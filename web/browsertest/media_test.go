package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	red  = "200,0,0,255"
	blue = "0,0,200,255"
)

func TestPicture(t *testing.T) {
	b := open(t, "own/halves.png")
	const middle = `[colour("canvas", -2), colour("canvas", 1)].join(" ")`
	b.see(middle, red+" "+blue) // crisp, at ten times the size
	b.text(".zoom", "1000%")
	b.see(`all(".palette i").length`, 3)
	x, y := b.point("canvas", 0.5, 0.5)
	b.do(chromedp.MouseEvent("mouseMoved", x+15, y+5))
	b.text(".readout span", "5, 4|#0000c8|index 2")
	b.see(`$(".palette [data-marked]").title`, "2: #0000c8ff")

	b.click("[aria-label=Black]")
	b.see(`colour("canvas", 0, -35)`, "0,0,0,255")
	b.set("Another colour", "#00ff00")
	b.see(`count("canvas", (r, g) => g === 255)`, 8*10*10)
	b.press("+")
	b.see(`count("canvas", (r, g) => g === 255)`, 8*12*12)
	b.drag("canvas", "left", 20, 0)
	b.see(middle, red+" "+red)
	b.press("0")
	b.see(middle, red+" "+blue)
}

func TestALargeMapLoadsOnlyWhatItShows(t *testing.T) {
	b := open(t, "own/map.png")
	b.see(`count("canvas") > 100000`, true)
	b.press("1")
	const isSharp = `[colour("canvas"), colour("canvas", 1)].sort().join(" ")`
	b.see(isSharp, blue+" "+red)
	b.drag("canvas", "left", 400, 0)
	b.see(`[colour("canvas", -400), colour("canvas", -399)].sort().join(" ")`, blue+" "+red)
	tiles := eval[int](b, `performance.getEntriesByType("resource").filter(({ name }) => name.includes("level=0")).length`)
	if tiles == 0 || tiles > 12 {
		t.Errorf("%d of 72 full-size tiles were loaded", tiles)
	}
}

func TestAnimation(t *testing.T) {
	b := open(t, "demo.iso/Art/coin.anim")
	b.see(`parseInt(text(".frame")) > 1`, true)
	b.press(kb.Home)
	b.text(".frame", "1 / 16 · 67 ms")
	b.click(`[aria-label="Frame 3"]`)
	b.text(".frame", "3 / 16 · 67 ms")
	b.see(`count("canvas", (r, g, b) => r - b > 80) > 50000`, true)
	third := eval[uint32](b, `checksum("canvas")`)
	b.press(".")
	b.text(".frame", "4 / 16 · 67 ms")
	b.see(fmt.Sprintf(`checksum("canvas") !== %d`, third), true)

	// With the page's clock in hand, half a second must be seven and a half frames.
	eval[any](b, `{
		const repaint = requestAnimationFrame;
		globalThis.clock = 0;
		performance.now = () => clock;
		globalThis.requestAnimationFrame = (tick) => repaint(() => tick(clock));
	}`)
	b.click("[aria-label=Play]")
	b.see(`$("[aria-label=Pause]") && (clock = 500)`, 500)
	b.text(".frame", "11 / 16 · 67 ms")
}

func TestMipLevels(t *testing.T) {
	b := openCorpus(t, "m2-textures", "sdk/cow.utf")
	b.see(`text(".facts").includes("Width128")`, true)
	b.see(`count("canvas") > 0`, true)
	large := eval[int](b, `count("canvas")`)
	b.set("mip", "2")
	b.see(fmt.Sprintf(`count("canvas") < %d / 2`, large), true)
}

func TestSound(t *testing.T) {
	b := open(t, "own/bank/1.wav")
	b.text(".loop", "Loop 400–1,000")
	b.see(`[colour(".waveform canvas", -300, -70), colour(".waveform canvas", 300, -70)].map((c) => c.endsWith(",255"))`, "false,true")
	b.click("[aria-label=Play]")
	aroundTheJoin := fmt.Sprintf("%d,%d,%d,%d", 30*(rampEnd-2), 30*(rampEnd-1), 30*rampLoop, 30*(rampLoop+1))
	b.see(fmt.Sprintf("heard.slice(%d, %d)", rampEnd-2, rampEnd+2), aroundTheJoin)
	b.click("[aria-label=Pause]")
	b.click("[aria-label=Loop]")
	b.click(".waveform")
	b.text(".clock", "0:00.06 / 0:00.13")
	eval[any](b, "heard.length = 0")
	b.click("[aria-label=Play]")
	b.see("[Math.round(heard[0] / 300), heard.at(-1)]", fmt.Sprint(rampEnd/20, ",", 30*(rampEnd-1)))
	b.text(".clock", "0:00.13 / 0:00.13")
	b.press(kb.ArrowDown)
	b.see(`text(".bank [aria-current=true] .grow")`, "2.wav")
}

const journey = "demo.iso/Movies/journey.stream"

func TestMovie(t *testing.T) {
	b := open(t, journey)
	frames := converted(t, journey, "png")
	shows := func(frame, picture int) {
		t.Helper()
		b.see(`$("canvas").dataset.frame`, frame)
		b.see(`checksum("canvas")`, checksum(frames(fmt.Sprintf("journey.stream/%04d.png", picture))))
	}
	shows(0, 0)
	b.see(`count(".timeline canvas") > 100`, true)
	b.set("Position", 3.04)
	shows(36, 36)
	b.press(",")
	shows(35, 35)
	b.click(`[aria-label="Next frame"]`)
	b.text(".frame", "37 / 48")
	b.click("[aria-label=Play]")
	shows(47, 47)
	b.see("heard.some((sample) => sample > 1000)", true)

	b.visit("movies/two.stream")
	b.see(`$("[aria-label=Channel]").options.length`, 2)
	b.set("Channel", eval[string](b, `$("[aria-label=Channel]").options[1].value`))
	b.see(`text(".frame").endsWith("/ 24")`, true)
	b.press(",")
	b.set("Position", 0)
	shows(0, 24)
}

// changes does something, and waits for the canvas to differ.
func (b tab) changes(action func()) {
	b.Helper()
	before := eval[uint32](b, `{
		await new Promise(requestAnimationFrame);
		await new Promise(requestAnimationFrame);
		return checksum("canvas");
	}`)
	action()
	b.see(fmt.Sprintf(`checksum("canvas") !== %d`, before), true)
}

func TestModel(t *testing.T) {
	b := open(t, "demo.iso", "kind=model")
	b.see(`count(".tile img") > 1000`, true)
	b.click(".tile a")
	b.see(`count("canvas.model") > 10000`, true)
	b.set("Position", 0)
	b.changes(func() { b.set("Position", 0.3) })
	home := eval[uint32](b, `checksum("canvas")`)
	b.changes(func() { b.drag("canvas", "left", 80, 10) })
	b.changes(func() { b.drag("canvas", "right", 40, 0) })
	b.changes(func() { eval[any](b, `$("canvas").dispatchEvent(new WheelEvent("wheel", { deltaY: 300 }))`) })
	b.click(`[aria-label="Reset the view"]`)
	b.see(`checksum("canvas")`, home)

	b.click("[value=shaded]")
	b.see(`[count("canvas") > 10000, count("canvas", (r, g, b) => Math.abs(r - b) > 45)]`, "true,0")
	b.click("[value=wireframe]")
	b.see(`count("canvas") > 100 && count("canvas", (r, g, b) => r - b < 100) < 100`, true)
	b.click("[value=textured]")
	b.changes(func() { b.click(".option [aria-label=script]") })
	b.click(".pieces .rows input")
	b.see(`count("canvas")`, 0)
}

func TestCamerasAndLayers(t *testing.T) {
	b := openCorpus(t, "aitd/game", "ETAGE00.PAK")
	b.see(`count("canvas.model") > 100`, true)
	b.changes(func() { b.click(".pieces > .row input") })
	b.changes(func() { b.set("Camera", 0) })
}
