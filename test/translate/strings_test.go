package translate_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

const table = "\x00\x00\x00\x07Are you sure that you want to leave?\x00Yes\x00No\x00You have %d of %s\n\x00It is 100% safe to go on\x00" +
	"\x01\x02\x13The end of the game\x81\x02"

func tableDisc() []byte {
	return discOf(map[string][]byte{"Data/my texts@1": slices.Concat(testkit.Noise(1, 3000), []byte(table), testkit.Noise(2, 3000)),
		"Noise": testkit.Noise(3, 200_000)})
}

func find(t *testing.T, n *trowel.Node, earlier trowel.Catalogue) trowel.Catalogue {
	found := testkit.Must(trowel.FindStrings(t.Context(), n, trowel.StringsOptions{Earlier: earlier}))
	if len(found.Errs) > 0 {
		t.Error(found.Errs)
	}
	return found.Catalogue
}

func translated(c trowel.Catalogue, pairs ...string) trowel.Catalogue {
	c.Strings = slices.Clone(c.Strings)
	for pair := range slices.Chunk(pairs, 2) {
		i := slices.IndexFunc(c.Strings, func(s trowel.String) bool { return strings.HasPrefix(s.Text, pair[0]) })
		c.Strings[i].Translation = pair[1]
	}
	return c
}

func poOf(c trowel.Catalogue) []byte {
	var file bytes.Buffer
	testkit.Must(0, c.WritePO(&file))
	return file.Bytes()
}

func fileWith(t *testing.T, source *trowel.Node, c trowel.Catalogue, path string) []byte {
	t.Helper()
	edits, err := trowel.NewEdits(source).Translate(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return bytesOf(testkit.Must(edits.Open(path)))
}

func TestCataloguesWorkAsEditorsSaveThem(t *testing.T) {
	disc := inMemory(newTree(t, map[string]string{"charset": "windows-1252"}), "game.iso", tableDisc())
	c := translated(find(t, disc, trowel.Catalogue{}),
		"Are you", `Willst du "wirklich" schön \ gehen?`, "Yes", "Ja", "No", "Nö",
		"You have", "%d von %s\n", "It is", "100% gefahrlos", "The end", "Ende")
	c.Strings[2].Fuzzy = true
	want := "\x00\x00\x00\x07Willst du \"wirklich\" sch\xF6n \\ gehen?\x00\x00Ja\x00\x00No\x00" +
		"%d von %s\n\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		"100% gefahrlos\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x02\x13Ende               \x81\x02"
	own := poOf(c)
	path := testkit.Write(t, t.TempDir(), "game.po", own)
	testkit.Run(t, "msgfmt", "-c", "-o", path+".mo", path)
	utf16 := []byte{0xFF, 0xFE}
	for _, r := range string(own) {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	plain := inMemory(newTree(t, nil), "game.iso", tableDisc()) // the catalogue knows its character set
	for name, file := range map[string][]byte{
		"ours":       own,
		"Notepad":    slices.Concat([]byte("\uFEFF"), bytes.ReplaceAll(own, []byte("\n"), []byte("\r\n"))),
		"UTF-16":     utf16,
		"decomposed": bytes.ReplaceAll(own, []byte("ö"), []byte("o\u0308")),
		"wrapped":    testkit.Run(t, "msgcat", "--width=20", "--sort-output", "--indent", path),
		"Latin-1":    testkit.Run(t, "msgcat", "--to-code=ISO-8859-1", path),
	} {
		got := fileWith(t, plain, testkit.Must(trowel.ReadCatalogue(inMemory(newTree(t, nil), "game.po", file))), "Data/my texts@1")
		if !bytes.Equal(got, slices.Concat(testkit.Noise(1, 3000), []byte(want), testkit.Noise(2, 3000))) {
			t.Errorf("%s gives %q", name, got[3000:len(got)-3000])
		}
	}
}

func TestAllRefusalsComeAtOnceWithTheRoom(t *testing.T) {
	disc := inMemory(newTree(t, nil), "game.iso", tableDisc())
	c := translated(find(t, disc, trowel.Catalogue{}),
		"Are you", "Café?", "Yes", "Jawohl", "No", "%s", "You have", "%s: %d\n", "It is", "a\x00b")
	c.Strings[1].Room = 99
	c.Strings = append(c.Strings,
		trowel.String{Path: "Noise", Offset: 5, Text: "Elsewhere", Translation: "x"},
		trowel.String{Path: "Gone", Translation: "x"})
	_, err := trowel.NewEdits(disc).Translate(t.Context(), c)
	refused, _ := errors.AsType[*trowel.Refused](err)
	wanted := []string{"ASCII has no 'é'", "it takes 6 bytes; the room is 3 bytes", `conversions are "%s", and must be none; the room is 2`,
		`must be "%d %s"`, "U+0000", `does not have "Elsewhere" there`, "made from game.iso"}
	if refused == nil || len(refused.Changes) != len(wanted) {
		t.Fatal(err)
	}
	for i, want := range wanted {
		if !strings.Contains(refused.Changes[i].Err.Error(), want) {
			t.Errorf("%v, want %q", refused.Changes[i].Err, want)
		}
	}
}

func TestShiftJISIsFoundAndWritten(t *testing.T) {
	inShiftJIS := func(text string) []byte { return testkit.Must(japanese.ShiftJIS.NewEncoder().Bytes([]byte(text))) }
	file := slices.Concat(testkit.Noise(1, 5000), inShiftJIS("\x00ゲームを終了しますか？\x00はい\x00表示\x00"), testkit.Noise(2, 5000))
	source := inMemory(newTree(t, map[string]string{"charset": "Shift-JIS"}), "texts", file)
	c := find(t, source, trowel.Catalogue{})
	if len(c.Strings) < 2 || c.Strings[0].Text != "ゲームを終了しますか？" || c.Strings[0].Room != 22 || c.Strings[1].Text != "はい" {
		t.Fatalf("it finds %+v", c.Strings)
	}
	got := fileWith(t, source, translated(c, "ゲーム", "Quit the game？", "はい", "Yes"), "")
	if !bytes.Contains(got, inShiftJIS("\x00Quit the game？\x00\x00\x00\x00\x00\x00\x00\x00Yes\x00\x00表示")) {
		t.Errorf("the file has %q", got[5000:5040])
	}
}

func TestFindingAgainKeepsATranslatorsWork(t *testing.T) {
	disc := inMemory(newTree(t, nil), "game.iso", tableDisc())
	c := translated(find(t, disc, trowel.Catalogue{}), "Yes", "Ja", "No", "Ne")
	c.Strings[1].Comments, c.Strings[2].Fuzzy = []string{"or Jo?"}, true
	file := bytes.Replace(poOf(c), []byte("Language: "), []byte("Language: de"), 1)
	earlier := testkit.Must(trowel.ReadCatalogue(inMemory(newTree(t, nil), "game.po", file)))
	if again := poOf(find(t, disc, earlier)); !bytes.Equal(again, file) {
		t.Errorf("the catalogue becomes\n%s", again)
	}
	if elsewhere := poOf(find(t, testkit.Must(disc.Open("Noise")), earlier)); !bytes.Equal(elsewhere, file) {
		t.Errorf("after a search of another file, it is\n%s", elsewhere)
	}
	moved := inMemory(newTree(t, nil), "game.iso", discOf(map[string][]byte{"Data/my texts@1": []byte(table)}))
	path := testkit.Write(t, t.TempDir(), "game.po", poOf(find(t, moved, earlier)))
	testkit.Run(t, "msgfmt", "-c", "-o", path+".mo", path)
	var got []string
	for _, s := range testkit.Must(trowel.ReadCatalogue(open(t, path))).Strings {
		if s.Translation == "Ja" {
			got = append(got, fmt.Sprint(s.Offset, s.Fuzzy, s.Obsolete))
		}
	}
	testkit.WantEqual(t, "a string that has moved", got, "41 true false", "3041 false true")
}

func TestBadCataloguesNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"msgctxt \"a@1\"\nmsgid \"a\"\nmsgstr \"say \"hi\"\"":      "line 3: text stands outside",
		"msgctxt \"a@1\"\nmsgid \"a\"\nmsgstr \"open":              "line 3: the closing quote",
		"msgctxt \"a@1\"\nmsgid \"a\"\nmsgstr \"C:\\dos\"":         "line 3: \"\\\\d\" is no escape",
		"msgctxt \"a@1\"\nmsgid \"a\"\nmsgstr \"caf\xE9\"":         "line 3 cannot be read as UTF-8",
		"msgctxt \"a@1\"\nmsgid \"a\"\n":                           "has no msgstr",
		"msgid \"a\"\nmsgstr \"b\"":                                "is no place",
		"msgid \"\"\nmsgstr \"X-Trowel-Catalogue: 2\\n\"":          "version \"2\"",
		"msgctxt \"a@1\"\nmsgid \"a\"\nmsgid_plural \"b\"\nmsgstr": "line 3: \"msgid_plural\"",
		"": "no catalogue",
	} {
		if _, err := trowel.ReadCatalogue(inMemory(newTree(t, nil), "game.po", []byte(text))); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestAProgramsStringsHaveTheirUsersAndRoom(t *testing.T) {
	program := testkit.AssembleAIF(t, `
		push {lr}; bl second; adr r0, hello; adr r1, world; adr r2, number; pop {pc}
		.balign 4; hello: .ascii "Hello, my "; world: .asciz "world"
		.balign 4, 0; number: .asciz "%d/%d"
		.balign 4, 0; second: ldr r0, table; mov pc, lr
		table: .long first_row; first_row: .long sword; second_row: .long axe
		sword: .asciz "Long sword"; .balign 4, 0; axe: .asciz "Axes"`, "table, first_row, second_row")
	source := inMemory(newTree(t, nil), "LaunchMe", program)
	c := find(t, source, trowel.Catalogue{})
	var got []string
	for _, s := range c.Strings {
		got = append(got, fmt.Sprintf("%s %q %d %v %v", s.Path, s.Text, s.Room, s.Padded, s.UsedBy))
	}
	testkit.WantEqual(t, "the strings", got, `code "Hello, my " 10 true [start]`, `code "world" 5 false [start]`,
		`code "Long sword" 11 false [sub_130]`, `code "Axes" 7 false [sub_130]`)
	want := strings.NewReplacer("Hello, my ", "Hallo     ", "Axes\x00\x00\x00", "Streita").Replace(string(program))
	if got := fileWith(t, source, translated(c, "Hello", "Hallo", "Axes", "Streita"), ""); string(got) != want {
		t.Errorf("the program is %q", got[0x100:])
	}
}

func FuzzCatalogue(f *testing.F) {
	f.Add([]byte("#, fuzzy\nmsgctxt \"@0x29\"\nmsgid \"Yes\"\nmsgstr \"\\x4a\"\n\"a\"\n\n" +
		"msgctxt \"@4\"\nmsgid \"Are\"\nmsgstr \"\\101\"\n#~ msgctxt \"@1\"\n#~ msgid \"a\"\n#~ msgstr \"b\""))
	f.Fuzz(func(t *testing.T, file []byte) {
		tree := newTree(t, nil)
		c, err := trowel.ReadCatalogue(inMemory(tree, "game.po", file))
		if err != nil {
			return
		}
		edits, err := trowel.NewEdits(inMemory(tree, "texts", []byte(table))).Translate(t.Context(), c)
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		} else if err == nil && testkit.Must(edits.Open("")).Size() != int64(len(table)) {
			t.Error("the file changed its length")
		}
	})
}

func TestShiftJISTakesItsOtherNamesAndCodePoints(t *testing.T) {
	for _, name := range []string{"SJIS", "Shift_JIS", "cp932"} {
		source := inMemory(newTree(t, map[string]string{"charset": name}), "texts", []byte(table))
		got := fileWith(t, source, translated(find(t, source, trowel.Catalogue{}), "Are you", "\u301C\uFF5E\u2212\u00A5\uFA19"), "")
		if !bytes.Contains(got, []byte("\x07\x81\x60\x81\x60\x81\x7C\x5C\xEE\x62\x00")) {
			t.Errorf("%s gives % X", name, got[:16])
		}
	}
}

func zippedTableDisc() []byte {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	testkit.Must(testkit.Must(archive.Create("Game/game.iso")).Write(tableDisc()))
	archive.Close()
	return zipped.Bytes()
}

func TestACatalogueFitsItsDiscZippedOrNot(t *testing.T) {
	bare, packed := inMemory(newTree(t, nil), "game.iso", tableDisc()), inMemory(newTree(t, nil), "game.zip", zippedTableDisc())
	for path, pair := range map[string][2]*trowel.Node{"Game/game.iso/Data/my texts@1": {bare, packed}, "Data/my texts@1": {packed, bare}} {
		c := translated(find(t, pair[0], trowel.Catalogue{}), "Yes", "Ja")
		if !bytes.Contains(fileWith(t, pair[1], c, path), []byte("\x00Ja\x00\x00No")) {
			t.Errorf("%s is not translated", path)
		}
	}
}

func TestFindingAgainInTheZippedDiscKeepsTheTranslations(t *testing.T) {
	bare, packed := inMemory(newTree(t, nil), "game.iso", tableDisc()), inMemory(newTree(t, nil), "game.zip", zippedTableDisc())
	for path, pair := range map[string][2]*trowel.Node{"Game/game.iso/Data/my texts@1": {bare, packed}, "Data/my texts@1": {packed, bare}} {
		earlier := translated(find(t, pair[0], trowel.Catalogue{}), "Yes", "Ja")
		again := find(t, pair[1], earlier).Strings
		if yes := again[1]; len(again) != len(earlier.Strings) || yes.Path != path || yes.Translation != "Ja" || yes.Fuzzy {
			t.Errorf("the strings become %+v", again)
		}
	}
}

func TestStringsInBadSectorsAreAnError(t *testing.T) {
	program := testkit.AssembleAIF(t, `adr r0, 1f; mov pc, lr; 1: .asciz "Are you sure that you want to leave?"`, "")
	for name, data := range map[string][]byte{"Texts": []byte(table), "LaunchMe": program} {
		sectors := inRawSectors(discOf(map[string][]byte{name: data}))
		sectors[bytes.Index(sectors, []byte("you sure"))] = 'Y'
		disc := inMemory(newTree(t, nil), "game.bin", sectors)
		found := testkit.Must(trowel.FindStrings(t.Context(), disc, trowel.StringsOptions{}))
		testkit.WantError(t, errors.Join(found.Errs...), trowel.ErrDamaged, "game.bin/"+name, "sector")
		_, err := trowel.NewEdits(disc).Translate(t.Context(), translated(found.Catalogue, "Are You", "Sicher?"))
		testkit.WantError(t, err, trowel.ErrDamaged, "sector")
	}
}

func TestTheHeaderMayNameTheCharacterSetInAnyWay(t *testing.T) {
	const file = "msgid \"\"\nmsgstr \"X-Trowel-Charset: CP1252\\n\"\n\nmsgctxt \"@0x29\"\nmsgid \"Yes\"\nmsgstr \"Sí\"\n"
	tree := newTree(t, nil)
	c := testkit.Must(trowel.ReadCatalogue(inMemory(tree, "game.po", []byte(file))))
	if got := fileWith(t, inMemory(tree, "texts", []byte(table)), c, ""); !bytes.Contains(got, []byte("\x00S\xED\x00\x00No")) {
		t.Errorf("the file is %q", got)
	}
}
