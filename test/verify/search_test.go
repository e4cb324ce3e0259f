package verify_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/codec/aifpack"
	"github.com/trowel/trowel/internal/testkit"
)

func picture(width int) []byte {
	var file bytes.Buffer
	png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 2)))
	return file.Bytes()
}

func diff(t *testing.T, all files, old, now string) (lines []string) {
	options := trowel.DiffOptions{Exclude: []string{"Disc label"}}
	compared := testkit.Must(trowel.Diff(t.Context(), all.open(t, old), all.open(t, now), options))
	testkit.WantEqual(t, "the errors", compared.Errs)
	for _, d := range compared.Differences {
		facts := slices.DeleteFunc(d.Facts, func(f trowel.ChangedFact) bool { return f.Key == "size" })
		lines = append(lines, fmt.Sprint(d.Change, " ", d.Path, " ", facts, " ", d.Bytes))
	}
	return lines
}

func TestDiffGoesThroughContainers(t *testing.T) {
	zipped := func(width int) []byte { return files{"a.png": picture(width)}.zip(zip.Store) }
	old := files{"Same": []byte("same"), "Gone/file": []byte("x"), "byte": []byte("abcd"), "in.zip": zipped(2)}
	now := files{"SAME": []byte("same"), "New": []byte("y"), "byte": []byte("abed"), "in.zip": zipped(300)}
	all := files{"a.iso": old.disc(), "a.bin": raw(old.disc()), "b.iso": now.disc()}
	testkit.WantEqual(t, "the same disc", diff(t, all, "a.iso", "a.bin"))
	testkit.WantEqual(t, "the differences", diff(t, all, "a.bin", "b.iso"),
		"removed Gone/file [] 0", "changed byte [] 1", "changed in.zip [] 0", "changed in.zip/a.png [{width 2 300}] 0", "added New [] 0")
}

func TestDiffSeesBehindEqualCueSheets(t *testing.T) {
	sheet := []byte("FILE \"g.bin\" BINARY\n TRACK 01 MODE1/2048\n  INDEX 01 00:00:00\n")
	all := files{"a/g.cue": sheet, "a/g.bin": files{"x": []byte("1")}.disc(), "b/g.cue": sheet, "b/g.bin": files{"x": []byte("2")}.disc()}
	testkit.WantEqual(t, "the sheets", diff(t, all, "a/g.cue", "b/g.cue"), "changed x [] 1")
	if got := diff(t, all, "a", "b"); !slices.Contains(got, "changed g.cue/x [] 1") {
		t.Errorf("the folders give %q", got)
	}
}

func TestDiffFindsAnEarlyChangeInAFileThatGrew(t *testing.T) {
	all := files{"a": []byte("abc"), "b": []byte("aXcd"), "c": []byte("abcd")}
	for other, want := range map[string]int64{"b": 1, "c": 3} {
		d := testkit.Must(trowel.Diff(t.Context(), all.open(t, "a"), all.open(t, other), trowel.DiffOptions{})).Differences
		if len(d) != 1 || d[0].FirstByte != want {
			t.Errorf("a and %s: %+v", other, d)
		}
	}
}

func TestGrep(t *testing.T) {
	const edge = 1 << 20
	long := slices.Concat(make([]byte, edge-3), []byte("ACROSS\x00"))
	disc := files{
		"data":   []byte("\x00\x01Hello World\x00\x02\x88\x83\x5a\x81\x5b\x83\x75\x00\x95\x5c\x00\xc9t\xe9\x00"),
		"in.zip": files{"wide.txt": []byte("\xff\xfeo\x00n\x00e\x00\n\x00h\x00e\x00l\x00l\x00o\x00"), "long": long}.zip(zip.Deflate),
	}.disc()
	for _, c := range []struct {
		pattern, charset string
		options          trowel.GrepOptions
		want             string
	}{
		{"hello", "", trowel.GrepOptions{}, "in.zip/wide.txt 2 -1"},
		{"hello", "", trowel.GrepOptions{IgnoreCase: true}, "data 0 2, in.zip/wide.txt 2 -1"},
		{"^H.*d$", "", trowel.GrepOptions{}, "data 0 2"},
		{"W(or|x)ld|ROSS", "", trowel.GrepOptions{}, "data 0 8, in.zip/long 0 1048575"},
		{"H.llo", "", trowel.GrepOptions{Fixed: true}, ""},
		{"ACROSS", "", trowel.GrepOptions{}, "in.zip/long 0 1048573"},
		{"41 43 ?? 4f", "", trowel.GrepOptions{Hex: true}, "in.zip/long 0 1048573"},
		{"セーブ", "shift-jis", trowel.GrepOptions{}, "data 0 16"},                            // after a stray first half of a character
		{`\`, "shift-jis", trowel.GrepOptions{Fixed: true, Include: []string{"data"}}, ""}, // 表 ends in that byte
		{"éTÉ", "windows-1252", trowel.GrepOptions{IgnoreCase: true}, "data 0 26"},
		{"l", "", trowel.GrepOptions{FirstOnly: true, Include: []string{"data"}}, "data 0 4"},
	} {
		set := map[string]string{}
		if c.charset != "" {
			set["charset"] = c.charset
		}
		var got []string
		root := files{"g.iso": disc}.openWith(t, "g.iso", trowel.Options{Set: set})
		errs := testkit.Must(trowel.Grep(t.Context(), root, c.pattern, c.options, func(m trowel.Match) error {
			got = append(got, fmt.Sprint(strings.TrimPrefix(m.Path, "g.iso/"), " ", m.Line, " ", m.Offset))
			return nil
		}))
		if strings.Join(got, ", ") != c.want || errs != nil {
			t.Errorf("%s gives %q and %v, want %s", c.pattern, got, errs, c.want)
		}
	}
}

func TestGrepRefusesWhatCannotMatch(t *testing.T) {
	root := files{"a": nil}.openWith(t, "a", trowel.Options{Set: map[string]string{"charset": "cp437"}})
	for pattern, want := range map[string]string{
		"(": "-F", "表": "cp437 has no", `a\x00`: "--hex", "": "from 1 to", strings.Repeat("a", 5000): "4096",
	} {
		_, err := trowel.Grep(t.Context(), root, pattern, trowel.GrepOptions{}, nil)
		testkit.WantError(t, err, trowel.ErrOption, want)
	}
	for _, pattern := range []string{"ABC", "0x4,0x1", "4:1"} {
		_, err := trowel.Grep(t.Context(), root, pattern, trowel.GrepOptions{Hex: true}, nil)
		testkit.WantError(t, err, trowel.ErrOption, "two hexadecimal digits")
	}
}

func TestGrepGivesAMatchInACompressedProgramOnce(t *testing.T) {
	const headers, noOperation = 0x100, 0xE1A00000
	body := []byte("in the code\x00in the tail\x00")
	stream, _ := aifpack.Encode(body, aifpack.Tables{})
	stream = append(stream, make([]byte, -len(stream)&3)...)
	unpacker := headers + len(stream)
	program := make([]byte, headers)
	copy(program, testkit.Bytes(0xEB000000|(unpacker-8)/4, noOperation, noOperation, 0xEB00003B, 0xEF000011, headers+12))
	program = testkit.Bytes(program, stream, 0xEA000003, 1, unpacker, headers+len(body), make([]byte, 0x178))
	var got []string
	testkit.Must(trowel.Grep(t.Context(), files{"a": program}.open(t, "a"), "in the", trowel.GrepOptions{}, func(m trowel.Match) error {
		got = append(got, m.Path+": "+m.Text)
		return nil
	}))
	testkit.WantEqual(t, "the matches", got, "a/code: in the code", "a/image: in the tail")
}

func TestDiffTakesWhatHoldsOneDiscForTheDisc(t *testing.T) {
	old := files{"x": []byte("1")}.disc()
	zipped := files{"game.iso": old, "notes.txt": []byte("some notes")}.zip(zip.Store)
	var gzipped bytes.Buffer
	packer := gzip.NewWriter(&gzipped)
	packer.Write(old)
	packer.Close()
	all := files{"a.zip": zipped, "a.iso.gz": gzipped.Bytes(), "folder/game.iso": old, "b.iso": files{"x": []byte("2")}.disc()}
	for _, holder := range []string{"a.zip", "a.iso.gz", "folder"} {
		testkit.WantEqual(t, "from "+holder, diff(t, all, holder, "b.iso"), "changed x [] 1")
		testkit.WantEqual(t, "to "+holder, diff(t, all, "b.iso", holder), "changed x [] 1")
	}
}

func TestDiffTakesADiscsOwnFilesForThemselvesThoughOneIsADisc(t *testing.T) {
	inner := files{"y": []byte("1")}.disc()
	all := files{"a.iso": files{"demo.iso": inner, "x": []byte("1")}.disc(), "folder/demo.iso": inner, "folder/x": []byte("2")}
	testkit.WantEqual(t, "the differences", diff(t, all, "a.iso", "folder"), "changed x [] 1")
}

func TestGrepFindsACharacterInEitherOfItsSpellings(t *testing.T) {
	data := files{"data": []byte("\x00\x01\x83\x5a\x81\x60\x00\x02")}
	for _, pattern := range []string{"セ\u301C", "セ\uFF5E"} {
		matches := 0
		file := data.openWith(t, "data", trowel.Options{Set: map[string]string{"charset": "shift-jis"}})
		_, err := trowel.Grep(t.Context(), file, pattern, trowel.GrepOptions{}, func(trowel.Match) error {
			matches++
			return nil
		})
		if matches != 1 || err != nil {
			t.Errorf("%+q gives %d matches and %v", pattern, matches, err)
		}
	}
}
