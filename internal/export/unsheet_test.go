package export

import (
	"image"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func FuzzSheet(f *testing.F) {
	testkit.FuzzReader(f, func(text []byte) (*media.Picture, error) {
		return ReadSheet(string(text), testkit.Budget(), func(string) (image.Image, error) { return testkit.Card(1), nil })
	}, []byte(`{"version": 1, "frames": [{"x": 1, "y": 2, "width": 3, "height": 4, "milliseconds": 5}],
		"regions": [{"x": 1, "width": 2}]}`))
}
