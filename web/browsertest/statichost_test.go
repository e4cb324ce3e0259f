package browsertest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

func releaseWeb(into string) *exec.Cmd {
	return exec.Command("go", "run", "-C", "../..", "./internal/release", "-o", into, "web")
}

var staticFolder = sync.OnceValue(func() string {
	release := releaseWeb(work)
	release.Stderr = os.Stderr
	check(release.Run())
	return filepath.Join(work, "web")
})

const subPath = "/some/where/"

// staticFiles is a host that only has files. It fails a test whose page asks for anything else.
func staticFiles(t testing.TB) http.Handler {
	files := http.StripPrefix(subPath, http.FileServer(http.Dir(staticFolder())))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isBelow := strings.CutPrefix(r.URL.Path, subPath)
		if _, absent := os.Stat(filepath.Join(staticFolder(), name)); r.Method != http.MethodGet || !isBelow || absent != nil {
			t.Errorf("the page asked its host for %s %s", r.Method, r.URL)
		}
		files.ServeHTTP(w, r)
	})
}

// choices holds, by the address of a static page, the paths that a user would drop on it.
var choices sync.Map

// hostStaticPage returns the address of a static page. Unless paths is nil, each tab that shows its first screen has
// them dropped on it, or with none opens the sample.
func hostStaticPage(t testing.TB, paths []string) string {
	host := httptest.NewServer(staticFiles(t))
	at := host.URL + subPath
	if paths != nil {
		choices.Store(at, paths)
	}
	t.Cleanup(func() {
		host.Close()
		choices.Delete(at)
	})
	return at
}

// staticTest is the test in which serve gives a static page.
var staticTest testing.TB

func useStaticPage(t testing.TB) {
	served := address
	staticTest, address = t, hostStaticPage(t, []string{game})
	t.Cleanup(func() { staticTest, address = nil, served })
}

// answerStart makes the user's choice once helpers.js tells that a static page waits for one.
func (b tab) answerStart(message string) {
	at, waits := strings.CutPrefix(message, "waiting for a game at ")
	paths, known := choices.Load(strings.Trim(at, `"`))
	if !waits || !known {
		return
	}
	// An error means that the test has moved on, or else shows as a page that never opens.
	if len(paths.([]string)) == 0 {
		chromedp.Do(b.ctx, chromedp.Evaluate[chromedp.Void](`$("#sample").click()`))
	} else {
		b.dropOnPage(paths.([]string)...)
	}
}

func (b tab) dropOnPage(paths ...string) error {
	const copying = 1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: copying}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		event := input.DispatchDragEventParams{Type: step, X: 100, Y: 100, Data: data}
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, event); err != nil {
			return err
		}
	}
	return nil
}
