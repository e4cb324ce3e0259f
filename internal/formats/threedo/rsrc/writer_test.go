package rsrc_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/rsrc"
	"github.com/trowel/trowel/internal/testkit"
)

func header(layout, table, records int) []byte {
	return testkit.Bytes("RSRC", 48, layout, 0, table, 16+32*records, make([]byte, 24))
}

func table(records ...[]byte) []byte {
	return testkit.Bytes("RTBL", 16+32*len(records), len(records), 0, bytes.Join(records, nil))
}

func record(id, offset, size int) []byte { return testkit.Bytes("CEL ", id, offset, size, 0, 0, 0, 0) }

func TestRebuildKeepsOrderGapsAndAlignment(t *testing.T) {
	const spare = "........"
	// The table comes last, and the first two records share their bytes.
	old := testkit.Bytes(header(2, 72, 3), spare, "one.", spare, "two.", table(record(1, 68, 3), record(2, 68, 3), record(3, 56, 3)))
	want := testkit.Bytes(header(2, 76, 3), spare, "longer\x00.", spare, "two.",
		table(record(1, 196, 1), record(2, 72, 3), record(3, 56, 6)), make([]byte, 8), "x")
	src := testkit.Source("bundle", old)
	got, err := testkit.Rebuild(rsrc.Format, src, map[int][]byte{0: []byte("x"), 2: []byte("longer")})
	if err != nil || !bytes.Equal(got.Data, want) {
		t.Errorf("%v:\n%q, want\n%q", err, got.Data, want)
	}
	if len(src.Warnings()) > 0 {
		t.Errorf("a sound bundle gave %q", src.Warnings())
	}
}

func TestPackTakesIdsAndTypesFromNames(t *testing.T) {
	one := format.MemberOf("7.CEL", []byte("one"))
	want := testkit.Bytes(header(0, 48, 2), table(record(7, 128, 3), record(-2, 132, 4)), "one\x00four")
	got, err := testkit.Pack(rsrc.Format, []format.Member{one, format.MemberOf("-2.CEL", []byte("four"))})
	if err != nil || !bytes.Equal(got.Data, want) {
		t.Errorf("%v:\n%q, want\n%q", err, got.Data, want)
	}
	for _, name := range []string{"title.CEL", "8", "8.LONGER", "007.CEL"} {
		if _, err := testkit.Pack(rsrc.Format, []format.Member{one, format.MemberOf(name, nil)}); !errors.Is(err, fault.ErrDoesNotFit) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzBundle(f *testing.F) {
	testkit.Fuzz(f, rsrc.Format, testkit.Bytes(header(2, 52, 2), "one.", table(record(1, 48, 3), record(2, 50, 2))))
}
