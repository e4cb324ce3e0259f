package text

import (
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, data := range []string{"a é\nb\n", "\xEF\xBB\xBFa é\r\nb\r\n", "a é\rb\r\x1A", "\xFF\xFEa\x00 \x00\xE9\x00\n\x00b\x00\n\x00"} {
		src := testkit.Source("a", []byte(data))
		if got := testkit.Must(Read(src, charsetOption)).Content; !Looks([]byte(data)) || got != "a é\nb\n" || len(src.Warnings()) > 0 {
			t.Errorf("%q gives %q, with the warnings %q", data, got, src.Warnings())
		}
	}
}

func TestAnotherCharacterSetIsAskedFor(t *testing.T) {
	src := testkit.Source("a", []byte("caf\x8E "))
	if Read(src, charsetOption); len(src.Warnings()) != 1 {
		t.Errorf("the warnings are %q", src.Warnings())
	}
	if got := testkit.Must(Read(testkit.Source("a", []byte("caf\x8E "), "charset=Mac-Roman"), charsetOption)).Content; got != "café " {
		t.Errorf("the text is %q", got)
	}
}

func FuzzText(f *testing.F) {
	testkit.Fuzz(f, Format, []byte("caf\x82\r\n\x1A"), []byte("\xFF\xFEa\x00\n\x00"))
}

func TestUTF8ReadInAGamesCharacterSetGivesAWarning(t *testing.T) {
	for data, want := range map[string]int{"café": 1, "caf\xE9": 0, "cafe": 0, "\uFEFFcafé": 0} {
		src := testkit.Source("a", []byte(data))
		if Read(src, Charset("windows-1252")); len(src.Warnings()) != want {
			t.Errorf("%q gives the warnings %q", data, src.Warnings())
		}
	}
}
