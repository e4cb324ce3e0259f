package aitd_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// The fields of an object's record that tests set.
const (
	bodyField, boxField, nameField, xField, yField, zField, turnField = 1, 3, 5, 8, 9, 10, 12
	floorField, roomField, scriptField, animationField                = 14, 15, 17, 19
)

// recordsOf leaves the other numbers that name something at -1.
func recordsOf(objects ...map[int]int) []byte {
	data := words(len(objects))
	for _, fields := range objects {
		record := []int{-1, -1, 0, 1, -1, -1, 0, -1, 0, 0, 0, 0, 0, 0, -1, -1, 0, -1, -1, -1, 0, 0, -1, 0, -1, 0}
		for field, value := range fields {
			record[field] = value
		}
		data = append(data, words(record...)...)
	}
	return data
}

// In scriptedGame object 0 gives object 1 a script, which gives it body 1 and animations.
var scriptedGame = files{
	"LISTBODY.PAK": pakOf(chain(3), chain(3), chain(3), chain(3)),
	"LISTANIM.PAK": pakOf(animOf(3), animOf(2), animOf(4), animOf(3), animOf(5), animOf(3)),
	"LISTLIFE.PAK": pakOf(words(0x8000+31, 1, 1, 17, 7, 33, 2, 35, 0, 0, 12),
		words(3, -1, 1, 14, 1, 2, -1, 1, -1, -1, -1, 36, -1, 0, 5, 0, 12)),
	"FRANCAIS.PAK": pakOf([]byte("@7:Ferm\x82 \t\x7F[0m\r\n@9:Une lampe\r\n\x1A"), []byte("#CLe livre\r\n#Pde sable\x1A")),
	"OBJETS.ITD": recordsOf(map[int]int{scriptField: 0}, map[int]int{bodyField: 0, animationField: 4},
		map[int]int{bodyField: 2, nameField: 9}, map[int]int{bodyField: 3, nameField: 9, boxField: tables.StandIn}),
}

func TestCommentsComeFromTheGamesFiles(t *testing.T) {
	text := decode[*media.Text](t, scriptedGame.open(t, "LISTLIFE.PAK/000.script")).Content
	testkit.WantEqual(t, "the lines", strings.Split(text, "\n"), "aitd-script 1 aitd1", "# Run by object0.", "",
		"object1.script 1  # object1: the hero", `message 7  # "Fermé [0m"`, "take object2  # object2: Une lampe",
		`read 0, 0  # "Le livre de sable"`, "end", "")
}

func TestAnEditedScriptIsWarnedOfWhatTheGameLacks(t *testing.T) {
	game := maps.Clone(scriptedGame)
	game["VARS.ITD"], game["LISTTRAK.PAK"] = words(0, 0), pakOf(words(5, 2))
	original := game.open(t, "LISTLIFE.PAK/000.script").Source()
	for text, want := range map[string][]string{
		"script 1 message 9 read 0, 0 body 3 anim_once 5, -1 take 3 inc v1 move_mode 3, 0 move_mode 0, 77 body v0": nil,

		"move\nscript 2\nscript 2":  {"line 2: LISTLIFE.PAK has no script 2"},
		"message 8 item_name 10":    {"FRANCAIS.PAK has no message 8", "no message 10"},
		"read 0, 1":                 {"FRANCAIS.PAK has no book 1"},
		"body 4":                    {"LISTBODY.PAK has no body 4"},
		"anim_once 0, 6":            {"LISTANIM.PAK has no animation 6"},
		"move_mode 3, 1":            {"LISTTRAK.PAK has no track 1"},
		"take 4 move_mode 2, 5":     {"OBJETS.ITD has no object 4", "no object 5"},
		"object9.set v2, object1.y": {"no object 9", "VARS.ITD has no variable 2"},
	} {
		written := testkit.Must(testkit.Encode(script.Format, original, &media.Text{Content: text + "\nend"}))
		wantWarned(t, written.Warnings, want...)
	}
}

func TestTooManyScriptsAreNotFollowed(t *testing.T) {
	game, long := maps.Clone(scriptedGame), join(make([]byte, 250_000), words(12))
	game["LISTLIFE.PAK"] = pakOf(slices.Repeat([][]byte{long}, 20)...)
	src, before := game.open(t, "LISTBODY.PAK/002.body").Source(), testkit.Allocated()
	testkit.Must(testkit.Decode[*media.Model](t, body.Format, src))
	wantWarned(t, src.Warnings(), "the scripts are too long to follow")
	if used := testkit.Allocated() - before; used > 100<<20 {
		t.Errorf("%d MB were allocated", used>>20)
	}
}

func TestAnArchiveHasOneDialect(t *testing.T) {
	game := files{"LISTLIFE.PAK": pakOf(words(0, 12), words(37, 300, 88, 12))}
	facts := testkit.Must(game.open(t, "LISTLIFE.PAK/000.script").Describe()).Facts
	testkit.WantEqual[any](t, "the dialect", []any{facts["dialect"], facts["dialect_evidence"]}, "aitd2", "documented")
}

func TestScriptsGiveABodyItsClips(t *testing.T) {
	for name, want := range map[string][]string{
		"000": {"4", "1 stand", "2 walk"}, "001": {"4", "1 stand", "2 walk"}, "002": {"0 (guessed)", "3 (guessed)", "5 (guessed)"},
	} {
		src := scriptedGame.open(t, "LISTBODY.PAK/"+name+".body").Source()
		var clips []string
		for _, clip := range testkit.Must(testkit.Decode[*media.Model](t, body.Format, src)).Clips {
			clips = append(clips, clip.Name)
		}
		if testkit.WantEqual(t, name, clips, want...); (len(src.Warnings()) > 0) != (name == "002") {
			t.Errorf("body %s has the warnings %q", name, src.Warnings())
		}
	}
}

func TestLabelsComeFromItemsAndUses(t *testing.T) {
	var labels []string
	for _, path := range []string{"LISTBODY.PAK/002.body", "LISTBODY.PAK/003.body", "LISTANIM.PAK/002.anim"} {
		labels = append(labels, scriptedGame.open(t, path).Label())
	}
	testkit.WantEqual(t, "the labels", labels, "Une lampe", "", "walk")
}

func jsonOf(t *testing.T, f *format.Format, src *format.Source) string {
	table, out := testkit.Must(testkit.Decode[*media.Table](t, f, src)), testkit.Files{}
	if err := (export.Job{Context: t.Context(), Out: out}).Write(export.Choose(nil, table)[0], table); err != nil {
		t.Fatal(err)
	}
	return string(out[".json"])
}

func fromJSON(f *format.Format, original *format.Source, text string) (testkit.Written, error) {
	return testkit.EncodeEdits(f, original, []format.Edit{testkit.FileEdit(0, testkit.Source("a.JSON", []byte(text)))})
}

func TestTablesComeBackFromTheirJSON(t *testing.T) {
	for _, c := range []struct {
		format     *format.Format
		name       string
		data, want []byte
	}{
		{tables.Table, "vars.itd", words(-2, 77), words(-2, 78)},
		{tables.Table, "DEFINES.ITD", join([]byte{0, 77}, filled(1, 88)), join([]byte{0, 78}, filled(1, 88))},
		{tables.Table, "PRIORITY.ITD", []byte{200, 77, 1}, []byte{200, 78, 1}},
		{tables.Objects, "OBJETS.ITD", recordsOf(map[int]int{zField: 77}), recordsOf(map[int]int{zField: 78})},
		{tables.Objects, "OBJETS.ITD", join(recordsOf(nil), words(77)), join(recordsOf(nil), words(78))},
	} {
		src := testkit.Source(c.name, c.data)
		text := "\uFEFF" + strings.Replace(jsonOf(t, c.format, src), ": 77", ": 78", 1)
		for _, original := range []*format.Source{src, nil} {
			if written, err := fromJSON(c.format, original, text); err != nil || !bytes.Equal(written.Data, c.want) {
				t.Errorf("%s came back as % x: %v", c.name, written.Data, err)
			}
		}
	}
}

func TestMistakesInATableAreNamed(t *testing.T) {
	const first = `[{"variable": 0, "value": 1}`
	for text, want := range map[string]string{
		first + `, {"variable": 1, "value": 40000}]`:         `variable 1 must have as "value" a whole number from -32768 to 32767`,
		first + `, {"variable": 1}]`:                         `variable 1 must have as "value"`,
		first + `, {"variable": 1, "value": 1, "vlaue": 2}]`: `the key "vlaue"`,
		first + `, {"variable": 2, "value": 1}]`:             "by their order",
		first + "]":                                          "all 2 of the original",
		first + ",\n]":                                       "line 2",
	} {
		_, err := fromJSON(tables.Table, testkit.Source("VARS.ITD", words(1, 2)), text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
	_, err := fromJSON(tables.Table, testkit.Source("000.table", words(1)), first+"]")
	testkit.WantError(t, err, fault.ErrUnsupported, "layout")
}

func FuzzTableJSON(f *testing.F) {
	f.Add(`[{"variable": 0, "value": 1}]`)
	f.Fuzz(func(t *testing.T, text string) {
		if written, err := fromJSON(tables.Table, nil, text); err == nil && len(written.Data) == 0 {
			t.Error("an empty table was written")
		}
		fromJSON(tables.Objects, nil, text)
	})
}

func FuzzTableComesBack(f *testing.F) {
	f.Add(words(-2, 77))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) == 0 || len(data)%2 != 0 || len(data) > 200 {
			return
		}
		for _, name := range []string{"VARS.ITD", "DEFINES.ITD", "PRIORITY.ITD"} {
			src := testkit.Source(name, data)
			if written, err := fromJSON(tables.Table, src, jsonOf(t, tables.Table, src)); !bytes.Equal(written.Data, data) {
				t.Errorf("%s came back as % x: %v", name, written.Data, err)
			}
		}
	})
}

// FuzzScriptedBody reaches what a body and a script make of the other files of their game.
func FuzzScriptedBody(f *testing.F) {
	f.Add(scriptedGame["OBJETS.ITD"], words(3, -1, 0, 13, 0, 0x8000+31, 1, 0, 17, 7, 12), animOf(3))
	f.Fuzz(func(t *testing.T, objects, program, anim []byte) {
		game := maps.Clone(scriptedGame)
		game["OBJETS.ITD"], game["LISTLIFE.PAK"], game["LISTANIM.PAK"] = objects, pakOf(program), pakOf(anim)
		testkit.Exercise(t, body.Format, game.inMemory(t, "LISTBODY.PAK").Child("000.body").Source())
		if n := game.inMemory(t, "LISTLIFE.PAK").Child("000.script"); n != nil {
			testkit.Exercise(t, script.Format, n.Source())
		}
	})
}
