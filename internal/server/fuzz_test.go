package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

// smallSite serves a few tiny files from memory.
func smallSite(t *testing.T) site {
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	t.Cleanup(tree.Close)
	files := fstest.MapFS{"a/note": {Data: []byte("a note\n")}, "a/b.png": {Data: packOfPicture(3)[4:]}, "pack": {Data: packOfPicture(2)}}
	root := testkit.Must(tree.OpenFS(files, "."))
	return site{T: t, Handler: New(root, Options{}), root: root}
}

// wantAnswer fails for a status that the docs do not name, and for a refusal without its cause.
func (s site) wantAnswer(route, query string) {
	r, w := httptest.NewRequest("GET", "http://localhost/api/"+route, nil), httptest.NewRecorder()
	r.URL.RawQuery = query
	s.ServeHTTP(w, r)
	if w.Code == http.StatusOK || w.Code == http.StatusNoContent {
		return
	}
	var refusal struct{ Error string }
	json.Unmarshal(w.Body.Bytes(), &refusal)
	if !slices.Contains([]int{400, 404, 409, 422}, w.Code) || refusal.Error == "" {
		s.Errorf("%s?%s gave %d %s", route, query, w.Code, w.Body)
	}
}

func FuzzQuery(f *testing.F) {
	routes := strings.Fields("node list raw thumbnail media tile pixel frames samples peaks fields decoded code search strings")
	for route, query := range map[string]string{
		"list":    `deep&check&search=b&read={"at":"pack","as":"raw-image","set":["width=4"]}`,
		"tile":    "path=a/b.png&level=1&column=0&row=0&frame=0",
		"pixel":   "path=pack/00000004.png&every&x=1&y=1",
		"samples": "path=a/note&at=a/note&as=pcm&set=rate=8000&block=0",
		"search":  "path=a&hex=6E+??+74",
	} {
		f.Add(byte(slices.Index(routes, route)), query)
	}
	f.Fuzz(func(t *testing.T, route byte, query string) {
		smallSite(t).wantAnswer(routes[int(route)%len(routes)], query)
	})
}

// In FuzzSteps, @ stands for the id of an upload.
func FuzzSteps(f *testing.F) {
	f.Add(`[{"action":"add","path":"a","files":[{"name":"c","id":"@"}]},{"action":"remove","path":"a/b.png"}]`, false)
	f.Add(`[{"action":"replace","path":"a/note","read":[{"at":"a","set":["charset=utf-8"]}],"files":[{"name":"c.txt","id":"@"}]}]`, true)
	f.Add(`[{"action":"translate","path":"pack","charset":"ascii","strings":[{"offset":5,"text":"PNG","translation":"x"}]}]`, false)
	f.Fuzz(func(t *testing.T, list string, repeated bool) {
		s := smallSite(t)
		if repeated && len(list) > 2 { // which makes a batch
			list = "[" + strings.Repeat(list[1:len(list)-1]+",", minBatch-1) + list[1:]
		}
		list = strings.ReplaceAll(list, "@", s.upload("new\n"))
		edits := s.upload(list)
		s.wantAnswer("list", "edits="+edits)
		var steps []step
		if got := s.outcomes(edits); got != nil && (json.Unmarshal([]byte(list), &steps) != nil || len(got) != len(steps)) {
			t.Errorf("%d steps have %d outcomes", len(steps), len(got))
		}
	})
}
