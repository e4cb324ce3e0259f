package whole_test

import (
	"io"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestAGexMemberOpensByItsPlainNumber(t *testing.T) {
	bigfile := nodeOf(t, packed(t, "gex-bigfile", "1", []byte("one"), "2/1", []byte("inner")))
	for path, want := range map[string]string{"1": "one", "001": "one", "2/1": "inner"} {
		member, err := bigfile.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(testkit.Must(io.ReadAll(member.Reader()))); got != want {
			t.Errorf("%s holds %q", path, got)
		}
	}
}
