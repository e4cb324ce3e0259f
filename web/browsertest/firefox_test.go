package browsertest

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

//go:embed smoke.js
var smoke string

// firefoxSettings let a sound start by itself, and keep the browser from calling anyone.
const firefoxSettings = `
user_pref("media.autoplay.default", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// The static page has all of the viewer, and uses the most of a browser. It drives itself, so Firefox needs no driver.
func TestFirefox(t *testing.T) {
	firefox, err := exec.LookPath("firefox-esr")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	outcome, exported := make(chan []byte, 1), make(chan []byte, 1)
	mux := http.NewServeMux()
	mux.Handle("/", staticFiles(t))
	mux.HandleFunc(subPath+"{$}", func(w http.ResponseWriter, _ *http.Request) {
		index := must(os.ReadFile(filepath.Join(staticFolder(), "index.html")))
		w.Write(bytes.Replace(index, []byte("</head>"), []byte(`<script type="module" src="/smoke.js"></script></head>`), 1))
	})
	mux.HandleFunc("/smoke.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, "{\n%s\n}\n%s", helpers, smoke)
	})
	mux.Handle("/demo.iso", http.FileServer(http.Dir(game)))
	mux.HandleFunc("POST /exported", func(_ http.ResponseWriter, r *http.Request) { exported <- must(io.ReadAll(r.Body)) })
	mux.HandleFunc("POST /outcome", func(_ http.ResponseWriter, r *http.Request) { outcome <- must(io.ReadAll(r.Body)) })
	host := httptest.NewServer(mux)
	defer host.Close()

	profile := must(os.MkdirTemp(work, "firefox"))
	check(os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o666))
	cmd := exec.Command(firefox, "--headless", "--no-remote", "--profile", profile, host.URL+subPath)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	check(cmd.Start())
	defer stop(cmd)
	select {
	case said := <-outcome:
		if string(said) != "passed" {
			t.Fatal(string(said))
		}
	case <-time.After(5 * patience):
		t.Fatal("the page told nothing")
	}
	if !bytes.Equal(<-exported, converted(t, "demo.iso/Art/coin.anim", "gif")("coin.anim.gif")) {
		t.Error("the GIF differs from the command's")
	}
}
