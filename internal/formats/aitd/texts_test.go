package aitd_test

import (
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/formats/aitd/texts"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const messages = "@1:\xA9 Fr\x82d\x82rick\r\n@2:Stra\xE1e \xC0 \xE6\r\n\x1A"

func TestTextIsInTheFontsCharacters(t *testing.T) {
	text := decode[*media.Text](t, files{"a": []byte(messages)}.open(t, "a"))
	testkit.WantEqual(t, "the text", []string{text.Content}, "@1:© Frédérick\n@2:Straße À æ\n")
	src := testkit.Source("a", []byte(messages))
	want := strings.Replace(messages, "\xE6", "\x91", 1) // the same glyph
	for _, original := range []*format.Source{src, nil} {
		testkit.WantEqual(t, "the bytes", testkit.Must(testkit.Encode(texts.Format, original, text)).Data, []byte(want)...)
	}

	russian := &media.Text{Content: "@1:a\n@2:Ж\n"}
	_, err := testkit.Encode(texts.Format, src, russian)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "'Ж' (U+0416) in line 2", "--set charset=")
	written := testkit.Must(testkit.Encode(texts.Format, src, russian, "charset=cp866"))
	testkit.WantEqual(t, "in another set", []string{string(written.Data)}, "@1:a\r\n@2:\x86\r\n\x1A")
}

func TestEveryCharacterSurvives(t *testing.T) {
	var data []byte
	for i := range 9000 { // longer than any buffer
		data = append(data, byte(32+i%224))
	}
	text := testkit.Must(testkit.Decode[*media.Text](t, texts.Format, testkit.Source("a", data)))
	again := testkit.Must(testkit.Encode(texts.Format, nil, text)).Data
	got := testkit.Must(testkit.Decode[*media.Text](t, texts.Format, testkit.Source("a", again)))
	if *got != *text || len(again) != len(data)+1 {
		t.Errorf("%d bytes came back as %d", len(data), len(again))
	}
}

func TestObjects(t *testing.T) {
	one := objectsOf([2]int{12, 4})
	for columns, data := range map[int][]byte{27: one, 28: join(one, words(7))} {
		table := decode[*media.Table](t, files{"objets.itd": data}.open(t, "objets.itd"))
		row := make(map[string]any)
		for i, name := range table.Columns {
			row[name] = table.Rows[0][i]
		}
		testkit.WantEqual[any](t, "columns, body, x and animation",
			[]any{len(row), row["body"], row["x"], row["animation"]}, columns, 12, -1234, 4)
	}
	cut := files{"OBJETS.ITD": objectsOf([2]int{}, [2]int{})[:80]}.open(t, "OBJETS.ITD")
	table, err := testkit.Decode[*media.Table](t, cut.Identify().Format, cut.Source())
	if testkit.WantError(t, err, fault.ErrDamaged, "offset 54"); len(table.Rows) != 1 {
		t.Errorf("a cut table has %d rows", len(table.Rows))
	}
}

func TestIdentifiedOnly(t *testing.T) {
	game := files{"a.16X": []byte("PAGES: 3"), "b": []byte("PAGES:\x00\x03"), "c.txt": []byte("PAGES: 3\n"), "vars.itd": words(0, 1)}
	testkit.WantEqual(t, "the formats", listing(game.open(t, "")), "a.16X aitd-16x", "b aitd-16x", "c.txt text", "vars.itd aitd-table")
}

func FuzzText(f *testing.F) { testkit.Fuzz(f, texts.Format, []byte(messages)) }

func FuzzObjects(f *testing.F) { testkit.Fuzz(f, tables.Objects, objectsOf([2]int{1, 2})) }
