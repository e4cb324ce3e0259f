package everyday

import (
	"bytes"
	"image/gif"
	"image/jpeg"
	"image/png"
	"testing"

	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzFormats(f *testing.F) {
	var pictures [3]bytes.Buffer
	png.Encode(&pictures[0], testkit.Card(1))
	gif.Encode(&pictures[1], testkit.Card(1), &gif.Options{NumColors: 4})
	jpeg.Encode(&pictures[2], testkit.Card(1), nil)
	testkit.FuzzEach(f, Formats, pictures[0].Bytes(), pictures[1].Bytes(), pictures[2].Bytes(), append(wav.Header(8000, 1, 2), "abcd"...))
}
