package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestACountOfFrames(t *testing.T) {
	const frames = "/api/frames?path=demo.iso/Movies/journey.stream&frame=40"
	s := newSite(t, nil)
	rest, two := s.get(frames).Body.Bytes(), s.get(frames+"&count=2").Body.Bytes()
	if len(two) == 0 || !bytes.Equal(two, rest[:len(rest)/4]) {
		t.Errorf("two of the last eight frames are %d of %d bytes, or differ", len(two), len(rest))
	}
	if code := s.get(frames + "&count=9").Code; code != 400 {
		t.Errorf("a count past the end gives status %d", code)
	}
}

func TestAPixelOfEveryFrame(t *testing.T) {
	s := newSite(t, nil)
	coin := decodeAt[*media.Picture](s, "demo.iso/Art/coin.anim")
	var answer struct{ Frames []struct{ Color string } }
	json.Unmarshal(s.get("/api/pixel?path=demo.iso/Art/coin.anim&every&x=14&y=20").Body.Bytes(), &answer)
	var got, want []string
	for _, pixel := range answer.Frames {
		got = append(got, pixel.Color)
	}
	for _, frame := range coin.Frames {
		at := coin.Bounds().Min.Add(image.Pt(14, 20)).Sub(frame.Offset)
		want = append(want, hexColors(frame.Image.At(at.X, at.Y)))
	}
	testkit.WantEqual(t, "the colours", got, want...)
}

func TestDetachedFieldsHaveTheirBytes(t *testing.T) {
	s := newSite(t, map[string]string{
		"raw.bin":    string(testkit.CorpusFile(t, "discs/data.bin")),
		"packed.chd": string(testkit.CorpusFile(t, "discs/data-default.chd")),
	})
	plain := testkit.CorpusFile(t, "discs/data.iso")
	for _, name := range []string{"raw.bin", "packed.chd"} {
		fields := testkit.Must(testkit.Must(s.root.Open(name)).Inspect()).Fields
		if len(detachedAmong(fields)) != 1 {
			t.Fatalf("%s has %d detached fields", name, len(detachedAmong(fields)))
		}
		if got := s.get("/api/decoded?number=1&path="+name, "Range", "bytes=2000-4999").Body.Bytes(); !bytes.Equal(got, plain[2000:5000]) {
			t.Errorf("%s: the decoded bytes are not those of the plain image", name)
		}
		for _, number := range []int{0, 2} {
			if code := s.get(fmt.Sprint("/api/decoded?path=", name, "&number=", number)).Code; code != 400 {
				t.Errorf("%s: the number %d gives status %d", name, number, code)
			}
		}
	}
}

func TestTheSamplesModelsTakeTheTeamsColour(t *testing.T) {
	s := newSite(t, nil)
	for _, name := range []string{"digger", "beacon"} {
		node := testkit.Must(s.root.Open("demo.iso/Mods/dig.ufo/objects3d/" + name + ".3do"))
		glb := func(node *trowel.Node) []byte { return testkit.Must(exportFirst(t.Context(), node, "glb")) }
		if bytes.Equal(glb(node), glb(testkit.Must(node.As("", map[string]string{"team": "red"})))) {
			t.Errorf("the %s is the same in red", name)
		}
	}
}
