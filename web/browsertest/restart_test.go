package browsertest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// A relay passes requests on to a server that a test may stop, and start anew.
type relay struct {
	to atomic.Pointer[url.URL]
	// cutList breaks off the next deep listing after its first line.
	cutList atomic.Bool
	// signed has saving refused as that of a signed disc is where 3dt is absent. The binary trusts no key that a test has.
	signed bool
}

func (r *relay) start(t *testing.T) (stopServer func()) {
	server, at := serve(demoDisc())
	t.Cleanup(func() { stop(server) })
	r.to.Store(must(url.Parse(at)))
	return func() {
		r.to.Store(nil)
		stop(server)
	}
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.signed && request.URL.Path == "/api/save" && !request.URL.Query().Has("unsigned") {
		w.Write([]byte(`{"end":true,"error":"3dt is not installed; --unsigned writes it all the same"}` + "\n"))
		return
	}
	to := r.to.Load()
	if strings.Contains(request.URL.RawQuery, "deep") && r.cutList.Swap(false) {
		w.Write([]byte(`{"path":"ReadMe","size":1,"format":"text","kind":"text"}` + "\n"))
		http.NewResponseController(w).Flush()
		to = nil
	}
	if to == nil {
		panic(http.ErrAbortHandler)
	}
	proxy := httputil.NewSingleHostReverseProxy(to)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy.ServeHTTP(w, request)
}

func TestThePageOutlastsItsServer(t *testing.T) {
	r := new(relay)
	stopServer := r.start(t)
	r.cutList.Store(true)
	front := httptest.NewServer(r)
	defer front.Close()
	// The console is not watched here, as the browser reports each failed request in it.
	ctx, cancel := chromedp.NewContext(chrome)
	defer cancel()
	b := tab{t, ctx}
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: helpers}))
	b.do(chromedp.Navigate(front.URL))
	b.has(".gallery[data-done] .chips", "Sounds 2")
	b.drop(".chips", "extra.txt", []byte("more to read\n"))
	b.has(pending, "1 edit")
	b.do(chromedp.Reload()) // so that only the browser's database has the file
	b.has(".gallery[data-done] .chips", "Sounds 2")

	stopServer()
	b.click(`.tree a[href$=Art]`)
	b.has("body > .damage", "does not answer")
	r.start(t)
	b.see(`[all(".tile img").length, all(".damage").length]`, "7,0")
	b.click(`.tree a[href$="extra.txt"]`)
	b.text(".line", "more to read")
}

func TestARefusalToSaveOffersItsWayOut(t *testing.T) {
	r := &relay{signed: true}
	r.start(t)
	front := httptest.NewServer(r)
	t.Cleanup(front.Close)
	b := openAt(t, front.URL, "")
	dir := b.downloads()
	b.drop(".chips", "extra.txt", []byte("more to read\n"))
	b.click(pending)
	b.click(".edits [value=save]")
	b.has(".refused", "“Save unsigned” writes it")
	b.look("unsigned")
	b.click("[value=unsigned]")
	b.has(".saved", "Saved demo.iso")
	saved(t, filepath.Join(dir, "demo.iso"))
}
