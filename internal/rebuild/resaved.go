package rebuild

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

var (
	mediaOutputs = []string{".png", ".apng", ".gif", ".wav"}
	textOutputs  = []string{".txt", ".json", ".obj", ".mtl", ".tmx", ".tmj", ".tsx"}
)

// dropResaved unmarks the outputs that an editor has saved again with the same content, which would only lose by being
// encoded. It makes them anew to compare, and reports whether all came out as the manifest remembers them.
func (j *job) dropResaved(n *tree.Node, groups []*group) (reproduced bool) {
	pending := make(map[string][]*output) // by the hash that convert recorded
	var targets []string
	for _, g := range groups {
		for i := range g.outputs {
			out := &g.outputs[i]
			if out.changed && out.Hash != "" && g.target != convert.Copied && out.file.Source().HasEnding(slices.Concat(mediaOutputs, textOutputs)...) {
				pending[out.Hash], targets = append(pending[out.Hash], out), append(targets, g.target)
			}
		}
	}
	if len(pending) == 0 {
		return true
	}
	// An error here leaves the outputs marked, and encoding them meets it again.
	convert.Export(j.ctx, n, slices.Compact(slices.Sorted(slices.Values(targets))), func(_ string, content *io.SectionReader) error {
		hash, err := hostfs.Hash(content)
		for _, out := range pending[hash] {
			then := n.Tree().OpenReader(out.file.Name(), content, content.Size())
			out.changed = !sameContent(then, out.file)
			then.Release()
		}
		delete(pending, hash)
		return err
	})
	return len(pending) == 0
}

func sameContent(then, now *tree.Node) bool {
	if then.Source().HasEnding(textOutputs...) {
		old, oldErr := importText(then.Source())
		text, err := importText(now.Source())
		if oldErr != nil || err != nil {
			return false
		}
		return sameText(old.Content, text.Content) || hasEnding(then, ".json") && sameJSON(old.Content, text.Content)
	}
	old, _ := importFile(then, then.Source())
	switch m, _ := importFile(now, now.Source()); old := old.(type) {
	case *media.Picture:
		picture, ok := m.(*media.Picture)
		return ok && slices.EqualFunc(old.Frames, picture.Frames, func(a, b media.Frame) bool {
			return a.Offset == b.Offset && (a.Duration-b.Duration).Abs() < gifTick && samePixels(a.Image, b.Image)
		})
	case *media.Sound:
		sound, ok := m.(*media.Sound)
		return ok && sameSound(old, sound)
	}
	return false
}

// sameText allows for the editors that end every file with a new line.
func sameText(then, now string) bool {
	return now == then || now == then+"\n" && !strings.HasSuffix(then, "\n")
}

func sameJSON(then, now string) bool {
	var a, b any
	return json.Unmarshal([]byte(then), &a) == nil && json.Unmarshal([]byte(now), &b) == nil && reflect.DeepEqual(a, b)
}

func samePixels(then, now image.Image) bool {
	if then.Bounds() != now.Bounds() {
		return false
	}
	if a, ok := then.(*image.Paletted); ok {
		// With the palette kept, another index of the same colour is meant.
		if b, ok := now.(*image.Paletted); ok && slices.Equal(a.Palette, b.Palette) && a.Stride == b.Stride {
			return bytes.Equal(a.Pix, b.Pix)
		}
	}
	for y := range then.Bounds().Dy() {
		for x := range then.Bounds().Dx() {
			a, b := color.NRGBAModel.Convert(then.At(x, y)).(color.NRGBA), color.NRGBAModel.Convert(now.At(x, y)).(color.NRGBA)
			if a != b && a.A|b.A != 0 {
				return false
			}
		}
	}
	return true
}

// sameSound allows for the editors that drop loops and markers.
func sameSound(then, now *media.Sound) bool {
	switch {
	case then.Rate != now.Rate || then.Channels != now.Channels || then.Length != now.Length,
		len(now.Loops) > 0 && !slices.Equal(then.Loops, now.Loops),
		len(now.Markers) > 0 && !slices.Equal(then.Markers, now.Markers),
		now.BaseNote != 0 && now.BaseNote != then.BaseNote:
		return false
	}
	a, b := then.Open(), now.Open()
	var old, samples [4096]int16
	for {
		n, err := b.ReadSamples(samples[:])
		if err != nil {
			return err == io.EOF
		}
		for rest := samples[:n]; len(rest) > 0; rest = rest[n:] {
			n, err = a.ReadSamples(old[:len(rest)])
			if err != nil || !slices.Equal(old[:n], rest[:n]) {
				return false
			}
		}
	}
}
