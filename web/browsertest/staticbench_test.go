//go:build linux

package browsertest

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var keptCHDs = flag.String("chds", "", "keep the static page's CHDs in this `folder`, for the next run")

const (
	movieFPS     = 30
	movieSeconds = 10
)

// largeCHD writes a disc of 1,000 pictures and sounds, a Cinepak movie of noisy footage, and 600 MB of filling.
// With deflate that is noise, so the CHD itself has 600 MB. With LZMA, which would take minutes over noise, it is blank.
func largeCHD(b *testing.B, chd, codec string) {
	dir := b.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	run(binary, "extract", "--quiet", filepath.Join(game, "demo.iso"), "-o", in("sample"))
	check(os.MkdirAll(in("files/Art"), 0o777))
	check(os.MkdirAll(in("files/Data"), 0o777))
	assets := smallAssets(in("sample"))
	for n := range 1000 {
		asset := assets[n%len(assets)]
		check(os.Link(asset, in(fmt.Sprintf("files/Art/%03d-%s", n, filepath.Base(asset)))))
	}
	noise, random := make([]byte, 4_000_000), rand.NewChaCha8([32]byte{})
	for n := range 150 {
		if codec == "cdzl" {
			random.Read(noise)
		}
		check(os.WriteFile(in(fmt.Sprintf("files/Data/%03d", n)), noise, 0o666))
	}
	footage := fmt.Sprintf("testsrc2=320x240:%d,noise=alls=20:allf=t", movieFPS)
	run("ffmpeg", "-v", "error", "-f", "lavfi", "-i", footage, "-f", "lavfi", "-i", "sine=r=22050",
		"-t", "0.2", "-c:v", "ffv1", "-c:a", "flac", in("movie.mkv"))
	run(binary, "encode", "--quiet", in("movie.mkv"), "--to", "datastream", "-o", in("movie.stream"))
	check(os.WriteFile(in("files/movie.stream"), longMovie(must(os.ReadFile(in("movie.stream"))), 0.2, movieSeconds*5), 0o666))
	run(binary, "pack", "--quiet", in("files"), "--to", "opera", "-o", in("disc.iso"))
	check(exec.Command("chdman", "createcd", "-c", codec, "-i", in("disc.iso"), "-o", chd).Run())
}

// tabMegabytes returns the most memory that any of the browser's tabs has ever held, with its worker.
func tabMegabytes(pid string) (most float64) {
	if command, _ := os.ReadFile("/proc/" + pid + "/cmdline"); strings.Contains(string(command), "--type=renderer") {
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
			most = must(strconv.ParseFloat(string(peak[1]), 64)) / 1024
		}
	}
	for _, list := range must(filepath.Glob("/proc/" + pid + "/task/*/children")) {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			most = max(most, tabMegabytes(child))
		}
	}
	return most
}

func BenchmarkStaticPage(b *testing.B) {
	for _, codec := range []string{"cdzl", "cdlz"} {
		b.Run(codec, func(b *testing.B) {
			chd := filepath.Join(cmp.Or(*keptCHDs, b.TempDir()), codec+".chd")
			if _, absent := os.Stat(chd); absent != nil {
				largeCHD(b, chd, codec)
			}
			measureStaticPage(b, chd)
		})
	}
}

func measureStaticPage(b *testing.B, chd string) {
	b.Logf("the CHD has %d MB", must(os.Stat(chd)).Size()/1e6)
	page, at := newTab(b), hostStaticPage(b, nil)
	// timed reports the time that a step takes, and the CPU time of the whole browser.
	timed := func(name string, step func()) {
		cpu, start := cpuOf("self"), time.Now()
		step()
		b.ReportMetric(float64(time.Since(start).Milliseconds()), name+"-ms")
		b.ReportMetric(cpuOf("self")-cpu, name+"-cpu-ms")
	}
	const keepReady = `Worker = class extends Worker {
		constructor(url) { super(url); this.addEventListener("message", () => (globalThis.ready = true), { once: true }); }
	}`
	page.addScript(keepReady)
	for b.Loop() {
		timed("load", func() {
			page.do(chromedp.Navigate(at))
			page.see("globalThis.ready", true)
		})
		timed("first-screen", func() {
			check(page.dropOnPage(chd))
			page.see(firstScreenShows, true)
		})
		b.ReportMetric(tabMegabytes("self"), "first-screen-MB")
		timed("all-checked", func() { eval[any](page, `until(async () => $(".gallery[data-done]") !== null, "true", 600000)`) })

		page.goTo("path=movie.stream")
		page.see(`$(".timeline canvas") !== null`, true)
		eval[any](page, `void (globalThis.painted = watch(() => $("canvas").dataset.frame))`)
		timed("movie", func() {
			eval[any](page, `($("[aria-label=Play]")?.click(), set("Position", 0))`)
			page.see(`$("canvas").dataset.frame`, movieFPS*movieSeconds-1)
		})
		b.ReportMetric(eval[float64](page, "painted.size")/movieSeconds, "painted-frames/s")
		timed("movie-decoded", func() {
			eval[any](page, `(await trowelHost.fetch("api/frames?path=movie.stream&frame=0")).body.pipeTo(new WritableStream())`)
		})
		b.ReportMetric(tabMegabytes("self"), "peak-MB")
	}
}
