// Package browsertest drives the built binary's viewer in headless Chromium.
// It is a module of its own, so that users of the library do not depend on the browser's driver.
package browsertest

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var (
	work    string // holds the binary and the game
	binary  string
	chrome  context.Context
	game    string // the folder that the tests browse
	address string // of its server
)

func TestMain(m *testing.M) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("CI") != "" {
			log.Fatal(err)
		}
		log.Print("skipped: chromium is not on the PATH")
		return
	}
	work = must(os.MkdirTemp("", "trowel-browsertest-"))
	defer os.RemoveAll(work)
	binary, game = filepath.Join(work, "trowel"), filepath.Join(work, "game")
	run("go", "build", "-C", "../..", "-o", binary, "./cmd/trowel")
	writeGame()
	server, at := serve(game)
	defer stop(server)
	address = at

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1360, 860), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-accelerated-2d-canvas", true), chromedp.Flag("disable-gpu-compositing", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
		chromedp.Flag("mute-audio", true), chromedp.Flag("autoplay-policy", "no-user-gesture-required"))
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	defer cancel()
	chrome, cancel = chromedp.NewContext(allocator)
	defer cancel()
	check(chromedp.Do(chrome))
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func run(program string, args ...string) []byte {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	return must(cmd.Output())
}

// serve starts the viewer on a free port, and returns its address.
func serve(paths ...string) (*exec.Cmd, string) {
	if staticTest != nil {
		return nil, hostStaticPage(staticTest, append([]string{}, paths...))
	}
	cmd := exec.Command(binary, append([]string{"serve", "--quiet", "--no-open", "--listen", "127.0.0.1:0"}, paths...)...)
	cmd.Stderr = os.Stderr
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	return cmd, strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n')))
}

func stop(server *exec.Cmd) {
	if server != nil { // a static page has none
		server.Process.Kill()
		server.Wait()
	}
}

//go:embed helpers.js
var helpers string

// A tab fails its test on any error in the console.
type tab struct {
	testing.TB
	ctx context.Context
}

func newTab(t testing.TB) tab {
	ctx, cancel := chromedp.NewContext(chrome)
	messages := chromedp.Console(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			tab{t, ctx}.answerStart(m.Text)
			if m.Type == "error" || m.Type == chromedp.ConsoleException {
				t.Errorf("in the console: %s (%s)", m.Text, m.URL)
			}
		}
	})
	t.Cleanup(func() {
		chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void]("localStorage.clear()"))
		cancel()
		watcher.Wait()
	})
	b := tab{t, ctx}
	b.addScript(helpers)
	return b
}

// addScript has each page of the tab run a script before its own.
func (b tab) addScript(source string) {
	must(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source}))
}

// open shows a path of the game in a new tab. Each further argument is a KEY=VALUE of the address.
func open(t testing.TB, path string, view ...string) tab { return openAt(t, address, path, view...) }

func openAt(t testing.TB, server, path string, view ...string) tab {
	b := newTab(t)
	b.do(chromedp.Navigate(server + "?" + strings.Join(append(view, "path="+url.QueryEscape(path)), "&")))
	return b
}

func (b tab) visit(path string) {
	b.Helper()
	b.do(chromedp.Navigate(address + "?path=" + url.QueryEscape(path)))
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// eval returns the value of a JavaScript expression, which may await and may use helpers.js.
func eval[T any](b tab, format string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("(async () => "+fmt.Sprintf(format, args...)+")()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", fmt.Sprintf(format, args...), err)
	}
	return value
}

// patience only bounds a test that fails.
const patience = time.Minute

// see waits until an expression, as text, is what is wanted.
func (b tab) see(expression string, want any) {
	b.Helper()
	got := eval[string](b, "until(async () => %s, %q, %d)", expression, fmt.Sprint(want), patience.Milliseconds())
	if got != fmt.Sprint(want) {
		b.Fatalf("%s\n is %s\nnot %v", expression, got, want)
	}
}

func (b tab) text(selector, want string) {
	b.Helper()
	b.see(fmt.Sprintf("text(%q)", selector), want)
}

// point returns a place in an element, given as shares of its width and height.
func (b tab) point(selector string, across, down float64) (x, y float64) {
	b.Helper()
	b.see(fmt.Sprintf("reachable(%q)", selector), true)
	box := eval[[4]float64](b, "box(%q)", selector)
	return box[0] + across*box[2], box[1] + down*box[3]
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, 0.5, 0.5)))
}

func (b tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b tab) drag(selector string, button input.MouseButton, dx, dy float64) {
	b.Helper()
	x, y := b.point(selector, 0.5, 0.5)
	held := func(p *input.DispatchMouseEventParams) { p.Button, p.ClickCount = button, 1 }
	b.do(chromedp.MouseEvent("mousePressed", x, y, held), chromedp.MouseEvent("mouseMoved", x+dx, y+dy, held),
		chromedp.MouseEvent("mouseReleased", x+dx, y+dy, held))
}

// set gives a value to the control with a label.
func (b tab) set(label string, value any) {
	b.Helper()
	b.see(fmt.Sprintf("set(%q, %q)", label, fmt.Sprint(value)), true)
}
