package format_test

import (
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func TestASplicerTellsWhereEverythingLands(t *testing.T) {
	s := format.NewSplicer(testkit.Source("a", []byte("0123456789")))
	late := s.Replace(6, 2, format.MemberOf("", []byte("abc")))
	s.Replace(1, 3)
	first := s.Replace(10, 0, format.MemberOf("", []byte("x")))
	second := s.Replace(10, 0, format.MemberOf("", []byte("y")))
	written, err := testkit.Writing(&format.Format{}, nil, s.Write)
	if string(written.Data) != "045abc89xy" || err != nil {
		t.Errorf("it wrote %q, %v", written.Data, err)
	}
	got := []int64{s.Moved(0), s.Moved(5), late.Offset(), s.Moved(9), first.Offset(), second.Offset(), s.Size()}
	testkit.WantEqual(t, "the offsets", got, 0, 2, 3, 7, 8, 9, 10)
}
