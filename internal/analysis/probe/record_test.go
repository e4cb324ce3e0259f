package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

// FuzzRecord reads what a manifest keeps of a find or of a table, and puts a find back as it is.
func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"offset":4,"size":8,"format":"png"}`))
	f.Add([]byte(`{"offset":4,"size":8,"cel":{"pre0":3,"width":4,"height":1,"palette_offset":16,"palette_size":32,"own_colours":16}}`))
	f.Add([]byte(`{"offset":4,"size":8,"cel":{"pre0":3,"width":4,"height":1,"chosen_palette":"7c0003e0"}}`))
	f.Add([]byte(`{"offset":4,"size":8,"cel":{"flags":4194304,"pre0":3,"pre1":3,"width":4,"height":1,"chosen_palette":"7c0003e0"}}`))
	f.Add([]byte(`{"offset":4,"size":8,"cel":{"flags":4194304,"pre0":3,"pre1":3,"width":4,"height":1,"chosen_palette":"` +
		strings.Repeat("7c00", 70) + `"}}`))
	f.Add([]byte(`{"description":"","members":[{"name":"a/b","offset":4,"size":8}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		src, records := testkit.Source("pack", make([]byte, 64)), []json.RawMessage{data}
		found := Found(Knowledge{}).Recall(records)
		finds, _ := found.Members(src)
		members, _ := Inferred(Knowledge{}, noDescription).Recall(records).Members(src)
		for _, member := range append(members, finds...) {
			if err := member.CopyTo(io.Discard); err != nil {
				t.Errorf("a record that was taken cannot be read: %v", err)
			}
		}
		if len(finds) > 0 {
			testkit.Rebuild(found, src, map[int][]byte{0: testkit.Must(testkit.Content(finds[0]))}) // it may refuse
		}
	})
}

// noDescription leaves descriptions to the targets of their own package.
func noDescription(string, []byte) (*format.Format, error) { return nil, errors.ErrUnsupported }

// failsPast is a file whose later bytes cannot be read.
type failsPast struct {
	data []byte
	good int
}

func (f failsPast) ReadAt(p []byte, at int64) (int, error) {
	if n := copy(p, f.data[min(int(at), f.good):f.good]); n < len(p) {
		return n, errors.New("the disc is scratched")
	}
	return len(p), nil
}

func TestATableThatCannotBeReadIsNotCalledMissing(t *testing.T) {
	file := failsPast{make([]byte, 40_000), 39_000}
	_, err := Inferred(Knowledge{}, nil).Members(format.NewSource("pack", file, 40_000, nil, format.Env{}))
	if !strings.Contains(fmt.Sprint(err), "at offset 39000: the disc is scratched") {
		t.Errorf("got %v", err)
	}
}
