package browsertest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const title = ".heading h2"

func TestTheSampleNeedsNoPath(t *testing.T) {
	server, at := serve()
	t.Cleanup(func() { stop(server) })
	b := openAt(t, at, "")
	b.text(title, "sample.iso")
	b.see(`count('[data-path="BannerScreen"] img')`, 320*240)
	b.see(`["movie", "model", "sound", "archive"].every((kind) => $(".chip[value=" + kind + "]"))`, true)
}

func TestGalleryFiltersAndSearches(t *testing.T) {
	b := open(t, "own")
	b.see(`colour('[data-path="own/halves.png"] img', -1)`, "200,0,0,255")
	b.text(".chip[value=failed], .chip[value=unknown], .chip[value=sound], .chip[value=code]", "Sounds 2|Programs 1|Unknown 2|Failed 1")
	b.click(".chip[value=failed]")
	b.text(".tile .name", "cut.png")
	b.click(".tile a")
	b.see(`text("main [role=alert]").includes("cut.png")`, true)
	eval[any](b, "history.back()")
	b.text(".tile .name", "cut.png")
	b.click(".chip:first-child")
	b.set("Format", "wav")
	b.text(".tile .name", "1.wav|2.wav")
	b.text(`[aria-label=Format] [value=png]`, "png (3)")
	b.text(".census [aria-current=true]", "WAV sound2")
	b.click("[value=here]")
	b.text(".empty h2", "Nothing matches")

	b.click(".brand")
	b.text(title, "game")
	b.press("/COIN")
	b.text(".tile .name", "coin.anim|coin.aifc")
	b.do(chromedp.Reload())
	b.text(".tile .name", "coin.anim|coin.aifc")
	b.press(kb.ArrowRight)
	b.text("[data-cursor] .name", "coin.anim")
	b.press(kb.Enter)
	b.see("location.search", "?path=demo.iso/Art/coin.anim")
	b.text(".stepper", "1 of 2")
	b.press("]")
	b.text(title, "coin.aifc")
	b.press(kb.Escape)
	b.text("[data-cursor] .name", "coin.aifc")

	b.goTo("path=own")
	b.see(`$("[aria-label=Search]").placeholder`, "Search own")
	b.goTo("path=demo.iso/ReadMe")
	b.see(`$("[aria-label=Search]").placeholder`, "Search game")
}

func TestTreeThemesAndNarrowLayout(t *testing.T) {
	b := open(t, "")
	b.click(`.tree a[href$="demo.iso"]`)
	b.click(`.tree a[href$="demo.iso/Art"]`)
	b.see(`$('.tree a[href$="amphora.cel"]') !== null`, true)
	b.press(kb.ArrowDown)
	b.text(title, "amphora.cel")
	b.text(".crumbs a", "game|demo.iso|Art|amphora.cel")

	const ground = "getComputedStyle(document.body).backgroundColor"
	b.see(ground, "rgb(251, 249, 245)")
	b.click(`[aria-label="Switch theme"]`)
	b.see(ground, "rgb(24, 22, 20)")

	b.do(chromedp.EmulateViewport(390, 700))
	b.see(`[all("aside").length, $("main").clientWidth, document.body.scrollWidth]`, "0,390,390")
	b.click("[aria-label=Tree]")
	b.click(`.tree a[href$="own"]`)
	b.see(`[all("aside").length, text(".crumbs a:last-child")]`, "0,own")
}

func TestPanel(t *testing.T) {
	b := open(t, "demo.iso/Art/coin.anim")
	b.text(".tag", "anim|Format verified")
	b.see(`text(".facts").includes("Width64Height64Frames16")`, true)

	b.set("Open as", "pcm")
	b.see(`$(".waveform canvas") !== null`, true)
	b.set("rate", 1000)
	size := len(run(binary, "cat", filepath.Join(game, "demo.iso/Art/coin.anim")))
	b.see(`text(".facts").match(/Seconds([\d.]+)Rate1000/)[1]`, float64(size)/1000)
	b.see(`text(".clock").split(" / ")[1].slice(0, 4)`, fmt.Sprintf("%d:%02d", size/60000, size/1000%60))
	b.see(`new URLSearchParams(location.search).get("set")`, "pcm.rate=1000")

	eval[any](b, "void (navigator.clipboard.writeText = async (text) => (globalThis.copied = text))")
	b.click("[value=copy]")
	b.see(`/^trowel .*\npath: game\/demo.iso\/Art\/coin.anim\n[^]*format: pcm .*\nset: pcm.rate=1000\n/.test(copied)`, true)

	b.set("Open as", "aiff")
	b.see(`text(".notes.error").includes("coin.anim")`, true)
}

// saved waits for a download to end.
func saved(t *testing.T, path string) []byte {
	t.Helper()
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if data, _ := os.ReadFile(path); len(data) > 0 {
			return data
		}
	}
	t.Fatalf("%s was not saved", path)
	return nil
}

func TestDownloads(t *testing.T) {
	b := open(t, "demo.iso/Art/coin.anim")
	dir := b.downloads()
	b.click("[aria-label=Download]")
	b.see(`[$(".menu [value=gif]") !== null, $(".menu [value=wav]") !== null]`, "true,false")
	eval[any](b, `void (globalThis.told = watch(() => [text(".download .status"), $(".download progress")?.value]))`)
	b.click(".menu [value=gif]")
	if !bytes.Equal(saved(t, filepath.Join(dir, "coin.anim.gif")), converted(t, "demo.iso/Art/coin.anim", "gif")("coin.anim.gif")) {
		t.Error("the GIF differs from the command's")
	}
	b.see(`[told.has("Starting,0"), told.has("Saved 1 file,1")]`, "true,true")

	member := func(archive, name string) []byte {
		data := saved(t, filepath.Join(dir, archive))
		return must(fs.ReadFile(must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), name))
	}
	b.click(`.crumbs a[href$=Art]`)
	b.see(`$(".gallery[data-done]") !== null`, true)
	b.click(`[aria-label="Select ruby.cel"]`)
	b.click(`[aria-label="Select amphora.cel"]`)
	b.click(`[aria-label="Download selection"]`)
	b.click(".menu [value=usual]")
	if !bytes.Equal(member("Art.zip", "ruby.cel.png"), converted(t, "demo.iso/Art/ruby.cel", "png")("ruby.cel.png")) {
		t.Error("the selection's PNG differs from the command's")
	}
	check(os.Remove(filepath.Join(dir, "Art.zip")))
	b.press(kb.Escape)
	b.click("[aria-label=Download]")
	b.see(`[$(".menu [value=gif]") !== null, $(".menu [value=wav]") !== null]`, "true,false")
	b.click(".menu [value=raw]")
	if !bytes.Equal(member("Art.zip", "Art/flame.anim"), run(binary, "cat", filepath.Join(game, "demo.iso/Art/flame.anim"))) {
		t.Error("the folder's file differs from the disc's")
	}
}

func TestTemporaryFilesStayOutOfWhatIsServed(t *testing.T) {
	served, cache := t.TempDir(), t.TempDir()
	run(binary, "sample", "--quiet", "-o", filepath.Join(served, "demo.iso"))
	before := must(os.Stat(served)).ModTime()
	t.Setenv("TMPDIR", served)
	t.Setenv("HOME", cache)
	t.Setenv("XDG_CACHE_HOME", cache)
	server, at := serve(served)
	t.Cleanup(func() { stop(server) })
	b := openAt(t, at, "")
	const download = `fetch("/api/download", { method: "POST", body: '{"paths": ["demo.iso/ReadMe"], "to": ["wav"]}' })`
	b.see(`(await (await `+download+`).text()).includes("nothing here gives")`, true)
	if after := must(os.Stat(served)).ModTime(); !after.Equal(before) {
		t.Errorf("the served folder changed at %v", after)
	}
}
