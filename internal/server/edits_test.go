package server

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/testkit/signer"
)

func (s site) post(target string, body io.Reader, change func(*http.Request)) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest("POST", "http://127.0.0.1:8330"+target, body), httptest.NewRecorder()
	if change != nil {
		change(r)
	}
	s.ServeHTTP(w, r)
	return w
}

func (s site) upload(data string) string {
	var answer struct{ ID string }
	json.Unmarshal(s.post("/api/upload", strings.NewReader(data), nil).Body.Bytes(), &answer)
	return answer.ID
}

func (s site) uploadSteps(steps ...step) string {
	return s.upload(string(testkit.Must(json.Marshal(steps))))
}

func (s site) replacing(path, name, content string) step {
	return step{Action: trowel.ActionReplace, Path: path, Files: []namedFile{{name, s.upload(content)}}}
}

// fetch posts to a route that prepares a download, and returns the file and all the lines.
func (s site) fetch(route, body string) (data []byte, log string) {
	live := httptest.NewServer(s)
	defer live.Close()
	answer := testkit.Must(http.Post(live.URL+"/api/"+route, "application/json", strings.NewReader(body)))
	defer answer.Body.Close()
	var all bytes.Buffer
	for decoder := json.NewDecoder(io.TeeReader(answer.Body, &all)); ; {
		var line struct{ URL string }
		if decoder.Decode(&line) != nil {
			return data, all.String()
		} else if line.URL != "" {
			data = s.get(line.URL).Body.Bytes()
		}
	}
}

func unzip(data []byte, name string) string {
	return string(testkit.Must(fs.ReadFile(testkit.Must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), name)))
}

func (s site) inside(disc []byte, path string) string {
	file := testkit.Must(s.root.Tree().OpenReader("saved.iso", bytes.NewReader(disc), int64(len(disc))).Open(path))
	return string(testkit.Must(io.ReadAll(file.Reader())))
}

func TestSavingAFolder(t *testing.T) {
	s := newSite(t, map[string]string{"other/note": "untouched", "gone": "soon"})
	edits := s.uploadSteps(s.replacing("demo.iso/ReadMe", "new.txt", "\uFEFFone\ntwo\n"), step{Action: trowel.ActionRemove, Path: "gone"})
	if got := s.get("/api/raw?path=demo.iso/ReadMe&edits=" + edits).Body.String(); got != "one\rtwo\r" {
		t.Errorf("the edited text is %q", got)
	}
	disc, log := s.fetch("save?form=changed&edits="+edits, "")
	if disc == nil || s.inside(disc, "ReadMe") != "one\rtwo\r" || !strings.Contains(log, "gone is removed") {
		t.Fatalf("the changed files gave %s", log)
	}
	whole, log := s.fetch("save?edits="+edits, "")
	if unzip(whole, "demo.iso") != string(disc) || unzip(whole, "other/note") != "untouched" {
		t.Errorf("the whole folder gave %s", log)
	}
	served := testkit.Must(os.ReadFile(filepath.Join(s.dir, "demo.iso")))
	if !bytes.Equal(served, sampleDisc()) || len(testkit.Must(os.ReadDir(s.dir))) != 3 {
		t.Error("what is served has changed")
	}
}

func TestAFileThatAnEditLeavesAsItWasIsNoChangedFile(t *testing.T) {
	s := newSite(t, map[string]string{"same": "one\n", "other": "two\n"})
	readMe := s.get("/api/raw?path=demo.iso/ReadMe").Body.String()
	edits := s.uploadSteps(
		s.replacing("same", "a.txt", "one\n"), s.replacing("demo.iso/ReadMe", "a.txt", readMe), s.replacing("other", "a.txt", "new\n"))
	if data, log := s.fetch("save?form=changed&edits="+edits, ""); string(data) != "new\n" {
		t.Errorf("the changed files are %.40q: %s", data, log)
	}
}

func TestSavingADiscFromAnyOfItsFolders(t *testing.T) {
	s := newSite(t, nil)
	for served, path := range map[string]string{"demo.iso": "Sounds/coin.aifc", "demo.iso/Sounds": "coin.aifc"} {
		s.Handler = New(testkit.Must(s.root.Tree().Open(filepath.Join(s.dir, served))), Options{})
		edit := s.replacing(path, "x", "raw bytes")
		edit.Raw = true
		disc, log := s.fetch("save?edits="+s.uploadSteps(edit), "")
		isWhole := disc != nil && s.inside(disc, "Sounds/coin.aifc") == "raw bytes" && s.inside(disc, "ReadMe") != ""
		if !isWhole || !strings.Contains(log, `"name":"demo.iso"`) {
			t.Errorf("%s gave %s", served, log)
		}
		if disc, log := s.fetch("save?form=changed&edits="+s.uploadSteps(edit), ""); disc != nil {
			t.Errorf("%s lost its unchanged files: %s", served, log)
		}
	}
}

func TestAStepThatLostItsFileIsRefusedAlone(t *testing.T) {
	s := newSite(t, nil)
	edits := s.uploadSteps(s.replacing("added.txt", "a.txt", "text\n"), step{Action: trowel.ActionRemove, Path: "demo.iso/ReadMe"})
	if got := s.outcomes(edits); len(got) != 2 || !strings.Contains(got[0].Error, "was not found") || got[1].Error != "" {
		t.Errorf("the outcomes are %+v", got)
	}
	if data, log := s.fetch("save?edits="+edits, ""); data != nil || !strings.Contains(log, "undo it first") {
		t.Errorf("saving gave %s", log)
	}
}

func TestSeveralFilesReplaceOne(t *testing.T) {
	s := newSite(t, nil)
	edit := step{Action: trowel.ActionReplace, Path: "demo.iso/Mods/dig.ufo/scripts/beacon.cob", Main: "b.bos", Files: []namedFile{
		{"b.bos", s.upload("#include \"nap.h\"\nCreate() { sleep NAP; }\n")}, {"nap.h", s.upload("#define NAP 77\n")},
	}}
	if got := s.get("/api/media?path=" + edit.Path + "&edits=" + s.uploadSteps(edit)).Body.String(); !strings.Contains(got, "sleep 77") {
		t.Errorf("the script is %s", got)
	}
}

func TestAnotherRunAsksForTheUploads(t *testing.T) {
	s := newSite(t, nil)
	edit := s.replacing("demo.iso/ReadMe", "new.txt", "new\n")
	target := "/api/raw?path=demo.iso/ReadMe&edits=" + s.uploadSteps(edit)
	s.Handler = New(s.root, Options{})
	for _, handOver := range []func() string{func() string { return s.uploadSteps(edit) }, func() string { return s.upload("new\n") }} {
		w := s.get(target)
		if id := handOver(); w.Code != http.StatusConflict || !strings.Contains(w.Body.String(), fmt.Sprintf(`"missing":[%q]`, id)) {
			t.Errorf("%s was not asked for: %d %s", id, w.Code, w.Body)
		}
	}
	if got := s.get(target).Body.String(); got != "new\r" { // the original's line end
		t.Errorf("with all handed over, it is %q", got)
	}
}

func TestUploadsAndStepsAreBounded(t *testing.T) {
	s := newSite(t, nil)
	huge := s.post("/api/upload", strings.NewReader("x"), func(r *http.Request) { r.ContentLength = maxUploadedBytes + 1 })
	if huge.Code != http.StatusUnprocessableEntity || !strings.Contains(huge.Body.String(), "at most 1024 MiB") {
		t.Errorf("a huge upload gave %d %s", huge.Code, huge.Body)
	}
	for list, want := range map[string]string{
		"[" + strings.Repeat("{},", maxSteps) + "{}]": "the limit is 5000",
		strings.Repeat(" ", maxWholeBytes+1):          "at most 32 MiB",
		"{":                                           "JSON list of steps",
		`[{"action": "replace", "path": "demo.iso"}]`:                                     "has no files",
		`[{"action": "add", "files": [{"name": "../x", "id": "` + s.upload("x") + `"}]}]`: "is no name",
	} {
		if got := s.get("/api/edits?edits=" + s.upload(list)).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%.60s gave %.200s", list, got)
		}
	}
}

func TestOtherSitesCannotPost(t *testing.T) {
	s := newSite(t, nil)
	for _, route := range []string{"upload", "save", "download"} {
		for header, value := range map[string]string{"Origin": "http://other.example", "Sec-Fetch-Site": "cross-site"} {
			w := s.post("/api/"+route, strings.NewReader("x"), func(r *http.Request) { r.Header.Set(header, value) })
			if w.Code != http.StatusForbidden {
				t.Errorf("%s with %s gave %d", route, header, w.Code)
			}
		}
	}
}

func TestReadingsNestAndBearOnSearches(t *testing.T) {
	s := newSite(t, map[string]string{"a/pack": "\x00\x01\x02\x03gr\xfc\xdfe\n"})
	description := s.upload("format(\"mine\")\ndef read(f):\n    member(f.at(4, 6), \"note\")\n")
	query := url.Values{"read": {
		`{"at": "a/pack/note", "as": "text", "set": ["charset=windows-1252"]}`,
		`{"at": "a/pack", "using": "` + description + `"}`,
	}}.Encode()
	if got := s.list("deep&path=a&" + query); got["a/pack"].Format != "mine" || got["a/pack/note"].Format != "text" {
		t.Errorf("the listing is %+v", got)
	}
	matches := s.get("/api/search?path=a&text=GR%C3%9C&" + query).Body.String()
	if !strings.Contains(matches, `{"path":"a/pack/note","line":1`) {
		t.Errorf("the search gave %s", matches)
	}
	if data, log := s.fetch("download?"+query, `{"paths": ["a"]}`); string(data) != "grüße\n" {
		t.Errorf("the download is %q: %s", data, log)
	}
}

func TestBrowsingDoesNotWriteAnEditedDisc(t *testing.T) {
	var read atomic.Int64
	disc := watchedFile{sampleDisc(), func(_ int64, size int) { read.Add(int64(size)) }}
	s, size := newSite(t, nil), int64(len(disc.data))
	s.Handler = New(s.root.Tree().OpenReader("demo.iso", disc, size), Options{})
	edits := s.uploadSteps(step{Action: trowel.ActionAdd, Files: []namedFile{{"large", s.upload(strings.Repeat("text\n", 20000))}}})
	for _, route := range []string{"node?", "list?", "node?path=Art"} {
		if w := s.get("/api/" + route + "&edits=" + edits); w.Code != http.StatusOK || read.Load() > size/2 {
			t.Errorf("%s gave %d after reading %d bytes", route, w.Code, read.Load())
		}
	}
	var written entry
	json.Unmarshal(s.get("/api/node?written&edits="+edits).Body.Bytes(), &written)
	if raw := s.get("/api/raw?edits=" + edits).Body.Len(); written.Size != int64(raw) || written.Size <= size {
		t.Errorf("the written disc has %d bytes, and is said to have %d", raw, written.Size)
	}
}

func TestASignedDiscIsSavedUnsignedOnlyOnRequest(t *testing.T) {
	members := []format.Member{
		format.MemberOf("BannerScreen", bytes.Repeat([]byte("banner"), 10000)),
		format.MemberOf("LaunchMe", bytes.Repeat([]byte("program!"), 5000)),
	}
	for name, content := range signer.SystemFiles() {
		members = append(members, format.MemberOf(name, content))
	}
	var image bytes.Buffer
	testkit.Must(0, opera.Write(&image, members))
	signer.Sign(image.Bytes(), true)
	s := newSite(t, map[string]string{"signed.iso": image.String()})
	t.Setenv("PATH", t.TempDir()) // without 3dt
	edit := s.replacing("signed.iso/LaunchMe", "x", strings.Repeat("another!", 6000))
	edit.Raw = true
	route := "save?form=changed&edits=" + s.uploadSteps(edit)
	if disc, log := s.fetch(route, ""); disc != nil || !strings.Contains(log, "--unsigned") {
		t.Errorf("saving gave %s", log)
	}
	if disc, log := s.fetch(route+"&unsigned", ""); disc == nil || !strings.Contains(log, "a console may refuse") {
		t.Errorf("saving unsigned gave %s", log)
	}
}
