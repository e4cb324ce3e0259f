package convert

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
)

func TestMembersShareOneAllowance(t *testing.T) {
	limits := fault.DefaultLimits()
	limits.MemberBytes, limits.Expansion = 1<<20+1<<10, 1 // room for 32 of the silences, which take 128 KB each
	for _, kinds := range []int{1, 50} {                  // equal members are copied, not decoded
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		for n := range 50 {
			testkit.Must(w.Create(fmt.Sprint(n, ".voc"))).Write(
				testkit.Bytes("Creative Voice File\x1A\x1A\x00\x0A\x01\x29\x11\x03\x03\x00\x00\xFF\xFF", byte(n%kinds), byte(0)))
		}
		w.Close()
		files := testkit.Must(tree.New(tree.Config{Formats: formats.All, Limits: limits}))
		written, refused := 0, 0
		record := func(asset *Asset) {
			if written += len(asset.Outputs); errors.Is(asset.Err, fault.ErrLimit) {
				refused++
			}
		}
		input := files.OpenReader("a.zip", bytes.NewReader(file.Bytes()), int64(file.Len()))
		err := Convert(t.Context(), []*tree.Node{input}, t.TempDir(), ConvertOptions{Options: Options{Record: record}})
		if err != nil || written != 32 || refused != 18 {
			t.Errorf("of %d kinds, %d are written and %d refused: %v", kinds, written, refused, err)
		}
	}
}
