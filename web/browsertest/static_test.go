package browsertest

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// TestStaticPage runs tests of the server's page again, with no server.
func TestStaticPage(t *testing.T) {
	useStaticPage(t)
	for _, test := range []func(*testing.T){
		TestTheSampleNeedsNoPath, TestDownloads, TestHexSpansADisc,
		TestAWholeTranslation, TestAddingRemovingAndUndoing, TestReadingsStayWithTheirFiles, TestAGuessBecomesADescription,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".Test")+len(".Test"):], test)
	}
}

// openStart shows the static page's first screen, on which the test itself chooses what to open.
func openStart(t *testing.T) tab {
	b := newTab(t)
	b.do(chromedp.Navigate(hostStaticPage(t, nil)))
	return b
}

func TestStaticPageOpensWhatIsChosen(t *testing.T) {
	dir := t.TempDir()
	cue, track := filepath.Join(dir, "ゲーム.cue"), filepath.Join(dir, "track.bin")
	check(os.Link(filepath.Join(game, "demo.iso"), track))
	check(os.WriteFile(cue, []byte("FILE \"track.bin\" BINARY\nTRACK 01 MODE1/2048\nINDEX 01 00:00:00\n"), 0o666))
	twin := filepath.Join(dir, "1.wav")
	check(os.WriteFile(twin, nil, 0o666))

	b := openStart(t)
	b.do(chromedp.SetUploadFiles("#files", []string{filepath.Join(game, "own/bank/1.wav"), twin}))
	b.text("#status", "two of the files are called 1.wav; put them in folders, and open those")
	b.do(chromedp.SetUploadFiles("#files", []string{track, cue}))
	b.text(title, "ゲーム.cue")
	b.click(`.tree a[href$=ReadMe]`)
	b.text(title, "ReadMe")

	b.do(chromedp.Reload())
	b.text("#status", "Open ゲーム.cue again to go on where you were. Your edits are kept.")
	check(b.dropOnPage(cue, track))
	b.text(title, "ReadMe")

	b.click(`[aria-label="Open another game"]`)
	b.do(chromedp.WaitVisible("#sample"))
	check(b.dropOnPage(filepath.Join(game, "own/halves.png"), filepath.Join(game, "own/bank")))
	b.text(".tile .name", "1.wav|2.wav|halves.png")
}

func TestStaticPagePlaysAMovie(t *testing.T) {
	useStaticPage(t)
	b := open(t, journey) // it starts by itself, as the user has dropped something
	b.see(`$("canvas").dataset.frame`, 47)
	b.see(`checksum("canvas")`, checksum(converted(t, journey, "png")("journey.stream/0047.png")))
	b.see("heard.some((sample) => sample > 1000)", true)
	b.click("[aria-label=Download]")
	b.see(`text(".menu [value=mp4]:disabled").includes("needs ffmpeg, which a web page cannot run")`, true)
}

// Data that a server would put in a temporary file goes to the browser's private storage.
func TestStaticPageSpillsLargeData(t *testing.T) {
	large := make([]byte, 40<<20)
	rand.NewChaCha8([32]byte{}).Read(large[:1<<20])
	copy(large[len(large)-12:], "the very end")
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	must(must(archive.Create("大.bin")).Write(large))
	check(archive.Close())
	file := filepath.Join(t.TempDir(), "large.zip")
	check(os.WriteFile(file, packed.Bytes(), 0o666))

	b := newTab(t)
	downloads := b.downloads()
	b.do(chromedp.Navigate(hostStaticPage(t, []string{file}) + "?view=hex&path=大.bin"))
	b.text(title, "大.bin")
	eval[any](b, `trowelHost.save("api/raw?path=大.bin", "")`)
	if !bytes.Equal(saved(t, filepath.Join(downloads, "大.bin")), large) {
		t.Error("the download differs from the member")
	}
	b.see(`(await navigator.storage.estimate()).usage > 20 << 20`, true)
}

func TestStaticPageOutlastsItsEngine(t *testing.T) {
	b := newTab(t)
	const keepWorker = `Worker = class extends Worker { constructor(url) { super(url); globalThis.worker = this; } }`
	b.addScript(keepWorker)
	b.do(chromedp.Navigate(hostStaticPage(t, []string{filepath.Join(game, "demo.iso")})))
	b.text(title, "demo.iso")
	eval[any](b, `void worker.dispatchEvent(new ErrorEvent("error", { message: "out of memory" }))`)
	b.click(`.tree a[href$=ReadMe]`)
	b.text(title, "ReadMe")
}

func TestReleaseKeepsOutOfTheSource(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(filepath.Join(dir, "web"), os.DirFS("../src/static")))
	said, err := releaseWeb(dir).CombinedOutput()
	if _, gone := fs.Stat(os.DirFS(dir), "web/start.ts"); err == nil || gone != nil {
		t.Errorf("a folder that is no static page was replaced: %s", said)
	}
}
