package logiqx

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

const list = `<datafile><header><name>x</name></header><game name="Été"><rom name="a.bin" size="7" crc="1aB"/></game></datafile>`

func TestAListReadsAsEditorsSaveIt(t *testing.T) {
	declared := func(charset string) string { return `<?xml version="1.0" encoding="` + charset + "\"?>\r\n" + list }
	for _, text := range []string{
		list, "\uFEFF" + declared("UTF-8"),
		testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declared("UTF-16"))),
		testkit.Must(charmap.ISO8859_1.NewEncoder().String(declared("ISO-8859-1"))),
	} {
		games := testkit.Must(Read(strings.NewReader(text)))
		if g := games[0]; g.Name != "Été" || g.Files[0].Size != 7 || string(g.Files[0].CRC) != "\x00\x00\x01\xAB" {
			t.Errorf("%q gives %+v", text, games)
		}
	}
}

func TestWhatIsNoListIsRefused(t *testing.T) {
	refusal := func(text string) error {
		_, err := Read(strings.NewReader(text))
		return err
	}
	testkit.WantError(t, refusal("clrmamepro (\n)"), fault.ErrUnsupported, "ClrMamePro")
	testkit.WantError(t, refusal("<html></html>"), fault.ErrUnsupported, "no file with a hash")
	testkit.WantError(t, refusal(list[:len(list)-3]), fault.ErrDamaged, "line 1")
	testkit.WantError(t, refusal(strings.Replace(list, "1aB", "xyz", 1)), fault.ErrDamaged, `"xyz" is no crc`)
}

func FuzzRead(f *testing.F) {
	testkit.FuzzReader(f, func(data []byte) ([]Game, error) { return Read(bytes.NewReader(data)) }, []byte(list))
}
