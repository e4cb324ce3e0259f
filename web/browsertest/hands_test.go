package browsertest

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// openAlone shows a path of a game that has a server, and so a workplace, of its own.
func openAlone(t *testing.T, served, path string, view ...string) tab {
	server, at := serve(served)
	t.Cleanup(func() { stop(server) })
	return openAt(t, at, path, view...)
}

func demoDisc() string { return filepath.Join(game, "demo.iso") }

// cutDisc is the sample disc without its last quarter.
func cutDisc(t *testing.T) string {
	disc := must(os.ReadFile(demoDisc()))
	return scratch(t, "cut.iso", disc[:len(disc)*3/4])
}

// downloads returns the folder in which the browser saves from now on.
func (b tab) downloads() string {
	dir := must(os.MkdirTemp(work, "downloads-")) // it outlasts the browser, which may still be writing when a test ends
	must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}))
	return dir
}

func namesIn(archive []byte) string {
	var names []string
	for _, file := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File {
		names = append(names, file.Name)
	}
	return strings.Join(names, " ")
}

// dragOver holds a file over an element, and with drop lets it go.
func (b tab) dragOver(selector, name string, data []byte, drop bool) {
	b.Helper()
	b.see(fmt.Sprintf("$(%q) !== null", selector), true)
	eval[any](b, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%q), (letter) => letter.charCodeAt(0))], %q));
		for (const type of %t ? ["dragover", "drop"] : ["dragover"]) {
			$(%q).dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
		}
	}`, base64.StdEncoding.EncodeToString(data), name, drop, selector)
}

func (b tab) drop(selector, name string, data []byte) {
	b.Helper()
	b.dragOver(selector, name, data, true)
}

// fill types a text in the place of what a field holds.
func (b tab) fill(selector, text string) {
	b.Helper()
	b.click(selector)
	eval[any](b, "$(%q).select()", selector)
	must(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

// goTo moves within the page, as a link does.
func (b tab) goTo(query string) {
	b.Helper()
	b.see(`$("main[aria-busy=false]") !== null`, true)
	eval[any](b, `(history.pushState(null, "", "?" + %q), dispatchEvent(new PopStateEvent("popstate")))`, query)
}

func (b tab) has(selector, words string) {
	b.Helper()
	b.see(fmt.Sprintf("text(%q).includes(%q) || text(%[1]q)", selector, words), true)
}

// look checks that nothing sticks out of the window. It leaves a screenshot in the folder that SCREENSHOTS names, if any.
func (b tab) look(name string) {
	b.Helper()
	b.see(`all("header > *, .toolbar > *, .tools > *, .bar > *, .menu, dialog[open], .notice").filter((element) => {
		const { left, right, top, bottom } = element.getBoundingClientRect();
		const holder = element.matches(".menu") ? null : element.closest(".bar, .toolbar");
		const edge = holder?.getBoundingClientRect().right ?? innerWidth;
		return left < 0 || top < 0 || right > edge + 1 || bottom > innerHeight + 1;
	}).map((element) => element.className)`, "")
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		b.see(`$(".spinner") === null`, true)
		shot := must(chromedp.Call(b.ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{}))
		check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d-%s.png", eval[int](b, "innerWidth"), name)), shot.Data, 0o666))
	}
}
