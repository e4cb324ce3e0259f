package importer

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

var (
	mediaOutputs = []string{".png", ".apng", ".gif", ".wav"}
	textOutputs  = []string{".txt", ".bos", ".json", ".obj", ".mtl", ".tmx", ".tmj", ".tsx"}
)

// CanCompare reports whether Same can tell anything of an output with this suffix.
func CanCompare(suffix string) bool { return endsIn(suffix, mediaOutputs, textOutputs) }

// Same reports whether an editor has only saved an output again, with the same pixels, samples or text.
func Same(then, now *tree.Node) bool {
	if then.Source().HasEnding(textOutputs...) {
		old, oldErr := importText(then.Source())
		text, err := importText(now.Source())
		if oldErr != nil || err != nil {
			return false
		}
		return sameText(old.Content, text.Content) || hasEnding(then, ".json") && sameJSON(old.Content, text.Content)
	}
	im := Importer{format.Settings{profileOption.Key: "ignore"}} // an editor may add its screen's profile to the same numbers
	old, _ := im.decode(then, then.Source())
	switch m, _ := im.decode(now, now.Source()); old := old.(type) {
	case *media.Picture:
		picture, ok := m.(*media.Picture)
		return ok && slices.EqualFunc(old.Frames, picture.Frames, func(a, b media.Frame) bool {
			return a.Offset == b.Offset && (a.Duration-b.Duration).Abs() < gifTick && samePixels(a.Image, b.Image)
		})
	case *media.Sound:
		sound, ok := m.(*media.Sound)
		return ok && SameSound(old, sound)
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
			a := color.NRGBAModel.Convert(then.At(x, y)).(color.NRGBA)
			b := color.NRGBAModel.Convert(now.At(x, y)).(color.NRGBA)
			if a != b && a.A|b.A != 0 {
				return false
			}
		}
	}
	return true
}

// SameSound compares samples, and allows for the editors that drop loops and markers.
func SameSound(then, now *media.Sound) bool {
	switch {
	case then.Rate != now.Rate || then.Channels != now.Channels || then.Length != now.Length,
		len(now.Loops) > 0 && !slices.Equal(then.Loops, now.Loops),
		len(now.Markers) > 0 && !slices.Equal(then.Markers, now.Markers),
		now.BaseNote != 0 && now.BaseNote != then.BaseNote:
		return false
	}
	if then.Deep != nil && now.Deep != nil {
		return sameLevels(then, now)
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

func sameLevels(then, now *media.Sound) bool {
	nextOld, nextNew := wav.Levels(then.Deep), wav.Levels(now.Deep)
	for range then.Length * int64(then.Channels) {
		old, oldErr := nextOld()
		level, err := nextNew()
		if oldErr != nil || err != nil || old != level {
			return false
		}
	}
	return true
}
