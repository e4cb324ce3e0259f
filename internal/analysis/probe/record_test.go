package probe

import (
	"encoding/json"
	"io"
	"testing"

	"github.com/trowel/trowel/internal/format"
)

func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"offset":4,"size":8,"format":"png"}`))
	f.Add([]byte(`{"offset":4,"size":8,"cel":{"pre0":3,"width":4,"height":1,"palette_offset":16,"palette_size":32,"own_colours":16}}`))
	f.Add([]byte(`{"offset":4,"size":8,"cel":{"pre0":3,"width":4,"height":1,"chosen_palette":"7c0003e0"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		src := format.FromBytes("pack", make([]byte, 64), format.Env{})
		members, _ := Found(Knowledge{}).Recall([]json.RawMessage{data}).Members(src)
		for _, member := range members {
			if err := member.CopyTo(io.Discard); err != nil {
				t.Errorf("a record that was taken cannot be read: %v", err)
			}
		}
	})
}
