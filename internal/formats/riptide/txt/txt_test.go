package txt

import (
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const stored, shown = "\xDB\x82 \x0E\t\x1F\r\n", "█é ♫\t▼\n"

func TestTheScreensCharactersGoBothWays(t *testing.T) {
	src := testkit.Source("t_exit.txt", []byte(stored))
	if got := testkit.Must(decode(src)).Content; got != shown {
		t.Errorf("it reads as %q", got)
	}
	for _, original := range []*format.Source{src, nil} {
		got := testkit.Must(testkit.Encode(Format, original, &media.Text{Content: shown}))
		if string(got.Data) != stored || len(got.Warnings) > 0 {
			t.Errorf("it is written as %q, with %q", got.Data, got.Warnings)
		}
	}
	_, err := testkit.Encode(Format, src, &media.Text{Content: "a\n5 €"})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "€", "line 2")
	got := testkit.Must(testkit.Encode(Format, src, &media.Text{Content: "Привет!"}, "charset=cp866"))
	if string(got.Data) != "\x8F\xE0\xA8\xA2\xA5\xE2!" || len(got.Warnings) != 1 {
		t.Errorf("a longer line in Russian is %q, with %q", got.Data, got.Warnings)
	}
}

func TestProbeLeavesOtherTextsAlone(t *testing.T) {
	for file, want := range map[[2]string]bool{{"t_exit.txt", stored}: true, {"notes.txt", stored}: false, {"T_HELP.TXT", shown}: false} {
		if got := probe(testkit.Source(file[0], []byte(file[1]))).Score > 0; got != want {
			t.Errorf("%q: %t", file, got)
		}
	}
}

func FuzzText(f *testing.F) { testkit.Fuzz(f, Format, []byte(stored)) }
