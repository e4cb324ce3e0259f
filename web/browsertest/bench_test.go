//go:build linux

package browsertest

import (
	"bytes"
	bin "encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	benchFiles   = 10_000
	movieMinutes = 20
)

// longMovie repeats a stream, each time with later times in its chunks.
func longMovie(stream []byte, seconds float64, times int) (long []byte) {
	const ticksASecond = 240
	for n := range times {
		round := slices.Clone(stream)
		for chunk := range chunks(round) {
			switch {
			case bytes.HasPrefix(chunk, []byte("FILL")):
			case isFrame(chunk) || string(chunk[16:20]) == "SSMP":
				bin.BigEndian.PutUint32(chunk[8:], bin.BigEndian.Uint32(chunk[8:])+uint32(n*int(seconds*ticksASecond)))
			case n > 0:
				copy(chunk, "FILL")
			}
		}
		long = append(long, round...)
	}
	return long
}

// smallAssets returns some pictures and a sound of the extracted sample disc.
func smallAssets(sample string) (files []string) {
	for _, glob := range []string{"Art/*", "Screens/d*", "Sounds/coin*"} {
		files = append(files, must(filepath.Glob(filepath.Join(sample, glob)))...)
	}
	return files
}

const firstScreenShows = `all(".thumb").length >= 12 &&
	all(".thumb").every((thumb) => thumb.getBoundingClientRect().top > innerHeight || thumb.querySelector("img")?.complete)`

// benchDisc writes a disc of the sample's pictures and sounds, a hundred to a folder, and a long movie.
func benchDisc(b *testing.B) string {
	dir := b.TempDir()
	sample, files, disc := filepath.Join(dir, "sample"), filepath.Join(dir, "files"), filepath.Join(dir, "disc.iso")
	run(binary, "extract", "--quiet", filepath.Join(game, "demo.iso"), "-o", sample)
	assets := smallAssets(sample)
	for n := range benchFiles - 1 {
		folder, asset := filepath.Join(files, fmt.Sprintf("%02d", n/100)), assets[n%len(assets)]
		check(os.MkdirAll(folder, 0o777))
		check(os.Link(asset, filepath.Join(folder, fmt.Sprint(n, "-", filepath.Base(asset)))))
	}
	movie := longMovie(must(os.ReadFile(sample+"/Movies/journey.stream")), 4, movieMinutes*15)
	check(os.WriteFile(filepath.Join(files, "long.stream"), movie, 0o666))
	run(binary, "pack", "--quiet", files, "--to", "opera", "-o", disc)
	return disc
}

// cpuOf returns the milliseconds of CPU that a process and its living descendants have taken.
func cpuOf(pid string) (total float64) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0 // it has ended
	}
	const userTime, systemTime, tick = 11, 12, 10
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	total = tick * (must(strconv.ParseFloat(fields[userTime], 64)) + must(strconv.ParseFloat(fields[systemTime], 64)))
	for _, list := range must(filepath.Glob("/proc/" + pid + "/task/*/children")) {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += cpuOf(child)
		}
	}
	return total
}

func BenchmarkViewer(b *testing.B) {
	disc := benchDisc(b)
	page := newTab(b)
	page.do(chromedp.Navigate("about:blank")) // the browser is running before Trowel starts
	for b.Loop() {
		cpu, start := cpuOf("self"), time.Now()
		server, at := serve(disc)
		b.Cleanup(func() { stop(server) }) // after a failure
		page.do(chromedp.Navigate(at))
		page.see(firstScreenShows, true)
		b.ReportMetric(float64(time.Since(start).Milliseconds()), "first-screen-ms")
		b.ReportMetric(cpuOf("self")-cpu, "first-screen-cpu-ms")
		b.ReportMetric(cpuOf(strconv.Itoa(server.Process.Pid)), "first-screen-server-cpu-ms")
		page.see(`$(".gallery[data-done]") !== null`, true)
		b.ReportMetric(time.Since(start).Seconds(), "all-checked-s")
		for screen := range 20 {
			eval[any](page, `$(".gallery .rows").scrollTo(0, %d * $(".gallery .rows").scrollHeight / 20)`, screen)
			page.see(`(await new Promise(requestAnimationFrame), $(".thumb:empty"))`, "null")
		}

		opened := time.Now()
		page.do(chromedp.Navigate(at + "?path=long.stream"))
		page.click("[aria-label=Play]")
		page.see(`$(".timeline canvas") !== null`, true)
		b.ReportMetric(float64(time.Since(opened).Milliseconds()), "sound-decoded-ms")
		var pictures, sounds []float64
		for _, minute := range []float64{19, 3, 11, 17, 1, 14, 7, 18, 5} {
			times := eval[[2]float64](page, `{
				const start = performance.now(), since = async (get) => (await until(get, "true", 30000), performance.now() - start);
				heard.length = 0;
				set("Position", %v);
				const shown = since(async () => Math.abs($("canvas").dataset.frame - %[1]v * 12) < 24);
				return Promise.all([shown, since(async () => heard.length > 0)]);
			}`, minute*60+2.5)
			pictures, sounds = append(pictures, times[0]), append(sounds, times[1])
		}
		b.ReportMetric(slices.Max(pictures), "worst-seek-ms")
		b.ReportMetric(slices.Max(sounds), "worst-seek-sound-ms")

		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)))
		b.ReportMetric(must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64))/1024, "server-MB")
		page.do(chromedp.Navigate("about:blank"))
		stop(server)
	}
}
