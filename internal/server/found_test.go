package server

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"
)

func TestTheGalleryShowsWhatIsFound(t *testing.T) {
	picture := bytes.NewBufferString("\x7F\x01\x02\x03")
	png.Encode(picture, image.NewGray(image.Rect(0, 0, 4, 4)))
	s := newSite(t, map[string]string{"pack": picture.String()})
	for _, query := range []string{"deep", "path=pack"} {
		if e := s.list(query)["pack/00000004.png"]; !e.Found || e.Format != "png" {
			t.Errorf("with %s the find is %+v", query, e)
		}
	}
	if node := s.get("/api/node?path=pack").Body.String(); !strings.Contains(node, `"container":true`) {
		t.Errorf("the pack has no gallery: %s", node)
	}
	if raw := s.get("/api/raw?path=pack/00000004.png").Body.Bytes(); !bytes.Equal(raw, picture.Bytes()[4:]) {
		t.Errorf("the find's bytes are %q", raw)
	}
}
