package server

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/testkit"
)

// packOfPicture is a file of no format, with a PNG at offset 4.
func packOfPicture(side int) []byte {
	pack := bytes.NewBufferString("\x7F\x01\x02\x03")
	png.Encode(pack, image.NewGray(image.Rect(0, 0, side, side)))
	return pack.Bytes()
}

func TestTheGalleryShowsWhatIsFound(t *testing.T) {
	pack := packOfPicture(4)
	s := newSite(t, map[string]string{"pack": string(pack)})
	for _, query := range []string{"deep", "path=pack"} {
		if e := s.list(query)["pack/00000004.png"]; !e.Found || e.Format != "png" {
			t.Errorf("with %s the find is %+v", query, e)
		}
	}
	if node := s.get("/api/node?path=pack").Body.String(); !strings.Contains(node, `"container":true`) {
		t.Errorf("the pack has no gallery: %s", node)
	}
	if raw := s.get("/api/raw?path=pack/00000004.png").Body.Bytes(); !bytes.Equal(raw, pack[4:]) {
		t.Errorf("the find's bytes are %q", raw)
	}
}

func TestAListedFindCanBeEdited(t *testing.T) {
	s := newSite(t, map[string]string{"pack": string(packOfPicture(40))})
	s.list("path=pack")
	want := packOfPicture(4)
	edit := s.replacing("pack/00000004.png", "new.png", string(want[4:]))
	if got, log := s.fetch("save?form=changed&edits="+s.uploadSteps(edit), ""); !bytes.HasPrefix(got, want) {
		t.Errorf("the pack is %q: %s", got, log)
	}
}

// A watchedFile tells of each read.
type watchedFile struct {
	data   []byte
	onRead func(at int64, size int)
}

func (f watchedFile) ReadAt(p []byte, at int64) (int, error) {
	f.onRead(at, len(p))
	return bytes.NewReader(f.data).ReadAt(p, at)
}

func TestADroppedRequestStopsDigging(t *testing.T) {
	const size = 12 << 20
	ctx, drop := context.WithCancel(t.Context())
	var furthest atomic.Int64
	file := watchedFile{append(packOfPicture(4), testkit.Noise(1, size)...), func(at int64, _ int) {
		if at > size/8 && at < size*3/4 { // identifying reads only the ends
			if furthest.Store(at); ctx.Err() == nil {
				drop()
				time.Sleep(50 * time.Millisecond) // the news travels in a goroutine
			}
		}
	}}
	s := newSite(t, nil)
	s.Handler = New(s.root.Tree().OpenReader("pack", file, int64(len(file.data))), Options{})
	s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, "GET", "http://localhost/api/list", nil))
	if at := furthest.Load(); at == 0 || at > size/2 {
		t.Errorf("digging went on to offset %d of %d", at, size)
	}
	if finds := s.list(""); !finds["00000004.png"].Found {
		t.Errorf("the next request finds %+v", finds)
	}
}
