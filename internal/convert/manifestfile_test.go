package convert

import (
	"bytes"
	"testing"
)

func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"version": 1, "assets": [{"path": "a", "outputs": ["a.png"], "made": [{"target": "png"}], "settings": {"k": "v"}}],
		"earlier": [{"path": "b"}]}`))
	f.Add([]byte(`{"version": 1, "assets": [null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ReadManifest(bytes.NewReader(data))
		if err != nil {
			return
		}
		for _, asset := range m.All() {
			if asset.Path == "" || len(asset.Made) != len(asset.Outputs) {
				t.Errorf("an incomplete asset is read: %+v", asset)
			}
		}
	})
}
