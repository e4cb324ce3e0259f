package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

type told struct {
	Changes []trowel.Change
	Error   string
}

func (s site) outcomes(edits string) []told {
	var answer struct{ Outcomes []told }
	json.Unmarshal(s.get("/api/edits?edits="+edits).Body.Bytes(), &answer)
	return answer.Outcomes
}

func (s site) adding(folder, name, content string) step {
	return step{Action: trowel.ActionAdd, Path: folder, Files: []namedFile{{name, s.upload(content)}}}
}

func TestManyStepsTakeLittleMemory(t *testing.T) {
	for count, folders := range map[int][]string{maxSteps: {"a"}, 400: {"a", "b"}} { // by turns they make no batch
		s := newSite(t, map[string]string{"a/note": "", "b/note": ""})
		var steps []step
		for n := range count {
			steps = append(steps, s.adding(folders[n%len(folders)], fmt.Sprint(n, ".txt"), "text\n"))
		}
		edits, before := s.uploadSteps(steps...), liveBytes()
		if got := s.outcomes(edits); len(got) != count || len(got[count-1].Changes) != 1 {
			t.Errorf("%d of %d steps have an outcome", len(got), count)
		}
		if grown := liveBytes() - before; grown > 24<<20 {
			t.Errorf("%d steps hold %d MB", count, grown>>20)
		}
		runtime.KeepAlive(s)
	}
}

func TestStepsInABatchComeOutAsTheyDoOneByOne(t *testing.T) {
	const folder, count, refused = "demo.iso/Mods/dig.ufo/units", 2*minBatch + 2, 3
	s := newSite(t, nil)
	var steps []step
	for n := range count {
		steps = append(steps, s.adding(folder, fmt.Sprint(n, ".txt"), "text\n"))
	}
	for n := range count {
		steps = append(steps, s.replacing(fmt.Sprint(folder, "/", n, ".txt"), "new.txt", fmt.Sprintln("text", n)))
	}
	steps[count+refused].Path = folder + "/absent"
	all := s.uploadSteps(steps...)
	summary := func() (lines []string) {
		for _, o := range s.outcomes(all) {
			line := o.Error
			for _, change := range o.Changes {
				line += " " + change.Path
			}
			lines = append(lines, line)
		}
		return append(lines, testkit.Sum(s.get("/api/raw?path=demo.iso/Mods/dig.ufo&edits="+all).Body.Bytes()))
	}
	together := summary()
	if want := " " + folder + "/0.txt demo.iso/Mods/dig.ufo"; together[0] != want || !strings.Contains(together[count+refused], "absent") {
		t.Errorf("the outcomes are %q", together)
	}
	s.Handler = New(s.root, Options{})
	for n, st := range steps {
		s.upload("text\n")
		s.upload(fmt.Sprintln("text", n-count))
		if len(s.outcomes(s.uploadSteps(steps[:n+1]...))) != n+1 {
			t.Fatalf("%+v was not made", st)
		}
	}
	testkit.WantEqual(t, "the outcomes and the archive", together, summary()...)
}

func TestARequestOutlastsAnotherThatBeganItsEdits(t *testing.T) {
	s := newSite(t, nil)
	ctx, drop := context.WithCancel(t.Context())
	var target string
	var second sync.WaitGroup
	interrupt := sync.OnceFunc(func() {
		second.Go(func() {
			if w := s.get(target); w.Code != http.StatusOK {
				t.Errorf("the second request gave %d %s", w.Code, w.Body)
			}
		})
		time.Sleep(50 * time.Millisecond) // for it to start waiting
		drop()
	})
	disc := watchedFile{sampleDisc(), func(int64, int) {
		if target != "" {
			interrupt()
		}
	}}
	s.Handler = New(s.root.Tree().OpenReader("demo.iso", disc, int64(len(disc.data))), Options{})
	target = "/api/edits?edits=" + s.uploadSteps(s.replacing("Screens/dawn.imag", "new", "not a picture"))
	s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, "GET", "http://localhost"+target, nil))
	if second.Wait(); ctx.Err() == nil {
		t.Error("the edit read nothing")
	}
}

func TestAReadingInAnotherLetterCaseIsNotRemembered(t *testing.T) {
	const coin = "/api/media?path=demo.iso/Art/coin.anim"
	s := newSite(t, nil)
	for query, kind := range map[string]string{"": "image", `&read={"at":"demo.iso/art/COIN.anim","as":"pcm"}`: "sound"} {
		if got := s.get(coin + query).Body.String(); !strings.Contains(got, `"kind":"`+kind+`"`) {
			t.Errorf("with %q it is no %s: %.200s", query, kind, got)
		}
	}
}
