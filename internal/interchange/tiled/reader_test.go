package tiled

import (
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzLayers(f *testing.F) {
	testkit.FuzzReader(f, func(data []byte) (m Map, err error) {
		err = Unmarshal(data, &m)
		for _, layer := range m.Flat() {
			_, lost := layer.Tiles(2)
			err = fault.Join(err, lost)
		}
		return m, err
	}, []byte(`{"layers": [{"data": [1, 2]}, {"type": "group", "layers": [{"data": "eJxjYIAAAAAIAAE=", "compression": "zlib"}]}]}`))
}
