package ta_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/tdf"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const weapons = "// guns\n[GUN] /* first */\n{\n\tName = Big gun; // loud\n\trange=1;;\n\tRANGE=.4;\n\t[DAMAGE] { default=; }\n}\n"

func TestDefinitionsAsJSONHoweverTheyAreSaved(t *testing.T) {
	const want = `{"version":1,"sections":[{"name":"GUN","values":{"Name":"Big gun","RANGE":".4"},` +
		`"overridden":[{"key":"range","value":"1"}],` +
		`"sections":[{"name":"DAMAGE","values":{"default":""}}]}]}`
	for _, text := range []string{weapons, "\xEF\xBB\xBF" + weapons,
		strings.ReplaceAll(weapons, "\n", "\r\n") + "\x1A", strings.ReplaceAll(weapons, "\n", "\r")} {
		src := testkit.Source("A.TDF", []byte(text))
		var got bytes.Buffer
		json.Compact(&got, testkit.Must(testkit.Target(tdf.Format, "json", src))[".json"])
		if got.String() != want || tdf.Format.Probe(src).Score == 0 || len(src.Warnings()) > 0 {
			t.Errorf("%q gives %s, and warns %q", text, &got, src.Warnings())
		}
	}
}

func TestMistakesAreReadAsTheGameReadsThem(t *testing.T) {
	src := testkit.Source("a.tdf", []byte("[A]{\nx=1\ny=2;\nz=3;}"))
	a := testkit.Must(tdf.Read(src)).Section("a")
	testkit.WantEqual(t, "values", []string{a.Value("X"), a.Value("y"), a.Value("z")}, "1\ny=2", "", "3")
	wantWarning(t, src.Warnings(), "line 2", "no ;")

	_, err := tdf.Read(testkit.Source("a.tdf", bytes.Repeat([]byte("[a]{"), 1000)))
	testkit.WantError(t, err, fault.ErrLimit, "nested")
}

func TestDefinitionsGoBackInTheirCodePage(t *testing.T) {
	original := testkit.Source("a.fbi", []byte("[A]\r\n{}"))
	written := testkit.Must(testkit.Encode(tdf.Format, original, &media.Text{Content: "[A]\n{name=Café;"}))
	testkit.WantEqual(t, "bytes", written.Data, []byte("[A]\r\n{name=Caf\xE9;")...)
	wantWarning(t, written.Warnings, "no } closes [A]")
}

func FuzzDefinitions(f *testing.F) { testkit.Fuzz(f, tdf.Format, []byte(weapons)) }
