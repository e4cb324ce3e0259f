package server

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/sample"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var sampleDisc = sync.OnceValue(func() []byte {
	var disc bytes.Buffer
	sample.Write(&disc)
	return disc.Bytes()
})

type site struct {
	*testing.T
	http.Handler
	root         *trowel.Node
	dir, scratch string
}

// newSite serves a folder with the sample disc and further files.
func newSite(t *testing.T, files map[string]string) site {
	s := site{T: t, dir: filepath.Join(t.TempDir(), "served"), scratch: t.TempDir()}
	testkit.Write(t, s.dir, "demo.iso", sampleDisc())
	for name, content := range files {
		testkit.Write(t, s.dir, name, []byte(content))
	}
	tree := testkit.Must(trowel.NewTree(trowel.Options{Confined: true}))
	t.Cleanup(tree.Close)
	s.root = testkit.Must(tree.Open(s.dir))
	t.Setenv("TMPDIR", s.scratch)
	s.Handler = New(s.root, Options{})
	return s
}

// get takes headers as pairs of name and value.
func (s site) get(target string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest("GET", "http://127.0.0.1:8330"+target, nil)
	for pair := range slices.Chunk(headers, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			r.Host = pair[1]
		}
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func (s site) list(query string) (entries map[string]entry) {
	entries = make(map[string]entry)
	for line := range strings.Lines(s.get("/api/list?" + query).Body.String()) {
		var e entry
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			s.Fatal(err)
		} else if e.Path != "" {
			entries[e.Path] = e
		}
	}
	return entries
}

func decodeAt[M media.Media](s site, path string) M {
	return testkit.Must(testkit.Must(testkit.Must(s.root.Open(path)).Parts())[0].Decode()).(M)
}

func TestOnlyItsOwnPageGetsIn(t *testing.T) {
	s := newSite(t, nil)
	for _, c := range []struct {
		target, header, value string
		want                  int
	}{
		{"/", "Host", "localhost:1", 200},
		{"/", "Host", "[::1]:8330", 200},
		{"/", "Sec-Fetch-Site", "cross-site", 200}, // a link to the page
		{"/api/about", "Origin", "http://127.0.0.1:8330", 200},
		{"/", "Host", "other.example:8330", 403},
		{"/api/about", "Host", "localhost.other.example", 403},
		{"/api/about", "Host", "192.0.2.1:8330", 403},
		{"/api/about", "Origin", "http://127.0.0.1:9000", 403},
		{"/api/about", "Origin", "null", 403},
		{"/api/about", "Sec-Fetch-Site", "cross-site", 403},
		{"/api/about", "Sec-Fetch-Site", "same-site", 403},
	} {
		w := s.get(c.target, c.header, c.value)
		if w.Code != c.want || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v gave %d with %v", c, w.Code, w.Header())
		}
	}
	s.Handler = New(s.root, Options{Hosts: []string{"attic"}})
	for host, want := range map[string]int{"Attic:1": 200, "192.0.2.1:1": 200, "other.example": 403} {
		if got := s.get("/", "Host", host).Code; got != want {
			t.Errorf("on an open address, %s gave %d", host, got)
		}
	}
}

func TestNothingOutsideIsServed(t *testing.T) {
	const cue = "FILE \"../outside.txt\" BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n"
	s := newSite(t, map[string]string{"inside.txt": "inside", "a.cue": cue})
	outside := testkit.Write(t, filepath.Dir(s.dir), "outside.txt", bytes.Repeat([]byte("private "), 588))
	for link, to := range map[string]string{"file": outside, "folder": filepath.Dir(s.dir), "fine": "inside.txt"} {
		if err := os.Symlink(to, filepath.Join(s.dir, link)); err != nil {
			t.Skip(err)
		}
	}
	paths := []string{"../outside.txt", "..%5Coutside.txt", outside, "file", "folder/outside.txt", "demo.iso/../../outside.txt"}
	for _, path := range paths {
		if w := s.get("/api/raw?path=" + path); w.Code != http.StatusNotFound {
			t.Errorf("%s gave %d", path, w.Code)
		}
	}
	for path := range s.list("deep") {
		if strings.Contains(s.get("/api/raw?path="+strings.ReplaceAll(path, " ", "+")).Body.String(), "private") {
			t.Errorf("%s holds the file outside", path)
		}
	}
	if got := s.get("/api/raw?path=fine").Body.String(); got != "inside" {
		t.Errorf("a link that stays inside gave %q", got)
	}
	if got := s.get("/api/node").Body.String(); !strings.Contains(got, "file is left out") {
		t.Errorf("no warning names the link: %s", got)
	}
}

func TestMembersAreNeverPages(t *testing.T) {
	s := newSite(t, map[string]string{"a.html": "<html><b>hello</b></html>", "b.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`})
	for _, target := range []string{"raw?path=a.html", "raw?path=b.svg", "thumbnail?path=a.html", "media?path=b.svg", "node?path=<b>"} {
		h := s.get("/api/" + target).Header()
		inertTypes := []string{"application/octet-stream", "application/json", "text/plain; charset=utf-8"}
		inert := slices.Contains(inertTypes, h.Get("Content-Type"))
		if !inert || h.Get("X-Content-Type-Options") != "nosniff" || !strings.Contains(h.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%s: %v", target, h)
		}
	}
	w := s.get("/api/raw?path=a.html", "Range", "bytes=9-13")
	if w.Body.String() != "hello" || w.Header().Get("Content-Disposition") != "attachment; filename=a.html" {
		t.Errorf("a range gave %q with %v", w.Body, w.Header())
	}
}

func TestWrongRequestsNameTheirFault(t *testing.T) {
	s := newSite(t, map[string]string{"empty": ""})
	const coin, theme = "?path=demo.iso/Art/coin.anim", "?path=demo.iso/Sounds/theme.aifc"
	for target, want := range map[string]string{
		"node?path=demo.iso/none":       `\"none\" was not found`,
		"node" + coin + "&as=nonsense":  "there is no format",
		"node" + coin + "&set=fps":      "KEY=VALUE",
		"node" + coin + "&at=elsewhere": "does not lie at or below",
		"tile" + coin + "&frame=16":     "frame is a whole number from 0 to 15",
		"tile" + coin + "&column=1":     "column is a whole number from 0 to 0",
		"pixel" + coin + "&x=-1":        "x is a whole number",
		"samples" + theme + "&block=99": "block is a whole number",
		"tile" + theme:                  "holds no image",
		"frames" + coin:                 "holds no movie",
		"peaks?path=empty":              "holds no sound",
		"model" + coin:                  "holds no model",
		"functions" + coin:              "holds no code",
		"raw?path=demo.iso/Art":         "is a folder",
		"download/none":                 "does not exist",
	} {
		if w := s.get("/api/" + target); w.Code/100 != 4 || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s gave %d: %s", target, w.Code, w.Body)
		}
	}
}

func TestListingsEnterContainersAndFindDamage(t *testing.T) {
	var whole bytes.Buffer
	png.Encode(&whole, image.NewGray(image.Rect(0, 0, 9, 9)))
	s := newSite(t, map[string]string{"cut.png": whole.String()[:50]})
	if got := s.list(""); len(got) != 2 || !got["demo.iso"].Container || got["cut.png"].Error != "" {
		t.Errorf("the folder: %+v", got)
	}
	if got := s.list("deep&search=COIN+art"); len(got) != 1 || got["demo.iso/Art/coin.anim"].Facts["frames"] != 16.0 {
		t.Errorf("the search: %+v", got)
	}
	if got := s.list("deep&check"); len(got) != 1 || got["cut.png"].Error == "" {
		t.Errorf("the check: %+v", got)
	}
	w := s.get("/api/thumbnail?path=cut.png")
	if w.Code != http.StatusNoContent || !strings.Contains(w.Header().Get("Trowel-Error"), "cut.png") {
		t.Errorf("the thumbnail: %d %v", w.Code, w.Header())
	}
}

func TestTilesCoverALargePicture(t *testing.T) {
	img := image.NewPaletted(image.Rect(0, 0, 1100, 600), color.Palette{color.Black, color.White})
	img.SetColorIndex(1030, 520, 1)
	var file bytes.Buffer
	png.Encode(&file, img)
	s := newSite(t, map[string]string{"map.png": file.String()})
	corner := testkit.Must(png.Decode(s.get("/api/tile?path=map.png&column=2&row=1").Body))
	if r, _, _, _ := corner.At(6, 8).RGBA(); corner.Bounds().Size() != image.Pt(76, 88) || r != 0xFFFF {
		t.Errorf("the last tile is %v, with red %d", corner.Bounds(), r)
	}
	if whole := testkit.Must(png.Decode(s.get("/api/tile?path=map.png&level=2").Body)); whole.Bounds().Size() != image.Pt(275, 150) {
		t.Errorf("the overview is %v", whole.Bounds())
	}
	if got := s.get("/api/pixel?path=map.png&x=1030&y=520").Body.String(); got != `{"color":"ffffffff","index":1}` {
		t.Errorf("the pixel is %s", got)
	}
}

func TestSamplesInAnyOrder(t *testing.T) {
	samples := make([]int16, 2*(70*blockFrames+5)) // more than a tape holds in memory
	for i := range samples {
		samples[i] = int16(i % 32749)
	}
	want, sound, starts := testkit.Must(binary.Append(nil, binary.LittleEndian, samples)), media.NewSound(8000, 2, samples), 0
	open := sound.Open
	sound.Open = func() media.SampleReader { starts++; return open() }
	tape := newTape(sound)
	for _, wantStarts := range []int{1, 4} {
		for _, n := range []int64{3, 70, 0, 1, 69} {
			got := testkit.Must(tape.block(t.Context(), n))
			if !bytes.Equal(got.data, want[4*n*blockFrames:min(4*(n+1)*blockFrames, int64(len(want)))]) || got.damage != nil {
				t.Errorf("block %d differs: %v", n, got.damage)
			}
		}
		if starts > wantStarts {
			t.Errorf("decoding started %d times, not %d", starts, wantStarts)
		}
		tape.close() // as the cache may, under a request
	}
}

func TestPeaksOfEachChannel(t *testing.T) {
	samples := make([]int16, 2*3*blockFrames)
	samples[0], samples[2*blockFrames+1], samples[len(samples)-2] = 5, -6, 7
	got, err := newTape(media.NewSound(8000, 2, samples)).peaks(t.Context(), 3*blockFrames, 2)
	if fmt.Sprint(got, err) != "[[[0 5] [0 7]] [[-6 0] [0 0]]] <nil>" {
		t.Error(got, err)
	}
}

// dropper is a browser that goes away after the first bytes.
type dropper struct {
	*httptest.ResponseRecorder
	drop func()
}

func (d dropper) Write(p []byte) (int, error) {
	d.drop()
	return d.ResponseRecorder.Write(p)
}

type readerFunc func([]int16) (int, error)

func (f readerFunc) ReadSamples(dst []int16) (int, error) { return f(dst) }

func TestADroppedRequestStopsDecoding(t *testing.T) {
	s := newSite(t, nil)
	dropped := func(target string) string {
		ctx, cancel := context.WithCancel(t.Context())
		w := dropper{httptest.NewRecorder(), cancel}
		s.ServeHTTP(w, httptest.NewRequestWithContext(ctx, "GET", "http://localhost/api/"+target, nil))
		return w.Body.String()
	}
	const path = "demo.iso/Movies/journey.stream"
	if movie, got := decodeAt[*media.Movie](s, path), len(dropped("frames?path="+path)); got != 4+4*movie.Width*movie.Height {
		t.Errorf("%d bytes of frames were decoded", got)
	}
	if got := dropped("list?deep"); strings.Count(got, `"path"`) != 1 {
		t.Errorf("the listing went on: %s", got)
	}

	for name, work := range map[string]func(context.Context, *media.Sound){
		"peaks": func(ctx context.Context, sound *media.Sound) { newTape(sound).peaks(ctx, sound.Length, 2) },
		"seek":  func(ctx context.Context, sound *media.Sound) { newTape(sound).block(ctx, 99) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		reads := 0
		read := func(dst []int16) (int, error) { reads++; cancel(); return len(dst), nil }
		work(ctx, &media.Sound{Channels: 1, Length: 100 * blockFrames, Open: func() media.SampleReader { return readerFunc(read) }})
		if reads != 1 {
			t.Errorf("%s read %d times", name, reads)
		}
	}
}

func TestCacheKeepsToItsBudget(t *testing.T) {
	var evicted []string
	c := newCache(3500, func(value string) { evicted = append(evicted, value) })
	for _, key := range []string{"a", "b", "a", "c"} {
		c.put(key, key, 1000)
	}
	if !slices.Equal(evicted, []string{"b"}) || c.used > c.budget {
		t.Errorf("evicted %q, and holds %d", evicted, c.used)
	}
	c.put("huge", "huge", 9000)
	if _, found := c.get("huge"); !found || c.byAge.Len() != 1 {
		t.Errorf("a value over the budget is kept: %v, among %d", found, c.byAge.Len())
	}
}

func TestDownloads(t *testing.T) {
	s := newSite(t, map[string]string{"a/note": "one", "b/note": "two"})
	download := func(order string) ([]byte, string) { return s.fetch("download", order) }

	if data, _ := download(`{"paths": ["demo.iso/Art/coin.anim"], "to": ["gif"]}`); !bytes.HasPrefix(data, []byte("GIF89a")) {
		t.Errorf("one asset gave %.20q", data)
	}
	if data, _ := download(`{"paths": ["a/note", "b/note"], "raw": true}`); unzip(data, "a/note")+unzip(data, "b/note") != "onetwo" {
		t.Error("files of one name are mixed up")
	}
	data, log := download(`{"paths": ["demo.iso/Sounds"]}`)
	toldProgress := strings.Contains(log, `"convert"`) && strings.Contains(log, `{"done":1,"stage":"send"}`)
	if !strings.HasPrefix(unzip(data, "coin.aifc.wav"), "RIFF") || !toldProgress {
		t.Errorf("a folder gave %s", log)
	}
	if data, log := download(`{"paths": ["a"], "to": ["wav"]}`); data != nil || !strings.Contains(log, "nothing here gives") {
		t.Errorf("a target that fits nothing gave %s", log)
	}
	if left, served := testkit.Must(os.ReadDir(s.scratch)), testkit.Must(os.ReadDir(s.dir)); len(left) != 0 || len(served) != 3 {
		t.Errorf("left behind: %v and %v", left, served)
	}
}
