package described

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func TestMistakesInTheText(t *testing.T) {
	const read = "\ndef read(f): pass\n"
	for text, says := range map[string]string{
		`format("a")` + "\ndef read(f)\n":           "test.star:3:1: got newline, want ':'",
		`format("a")` + "\ndef read(f): membr(f)\n": "test.star:2:14: undefined: membr",
		`format("a")`:                                  "needs a function `def read(f):`",
		read:                                           "starts with a line such as",
		`format("My Pack")` + read:                     `test.star:1: format: "My Pack" cannot be an id`,
		`format("a", order="le")` + read:               `it is "little" or "big", not "le"`,
		`format("a", magik="A")` + read:                "did you mean magic?",
		`format("a", names="[")` + read:                "is no pattern",
		`format("a", new=1, language=2)` + read:        "knows language 1, not 2",
		`format("a", magic="\xFF")` + read:             `needs a b before the quotes`,
		`load("b.star", "c")` + read:                   "cannot load other files",
		`format("a")` + "\nx = beside('b')" + read:     "test.star:2: beside: it can be called only while",
		`format("a")` + "\ndef read(): pass":           "test.star:2:1: read takes one parameter",
		"x = 1" + strings.Repeat("+1", 100_000) + read: "nested more than 500 deep",
		strings.Repeat("#", MaxText+1):                 "at most 262144 bytes",
	} {
		if _, err := Load("test.star", []byte(text)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.60q: got %v, want %s", text, err, says)
		}
	}
}

func TestMistakesInReadingGiveLineFieldAndOffset(t *testing.T) {
	for line, says := range map[string]string{
		`f.u32("size")`:                  "damaged: test.star:5: size at offset 2: it needs 4 bytes, and the file has 3 left",
		`f.take(1).u16("size")`:          "test.star:5: size at offset 2: it needs 2 bytes, and the span has 1 left",
		`f.string("name")`:               "test.star:5: name at offset 2: no zero ends it",
		`f.digits("size", 2)`:            `test.star:5: size at offset 2: "ab" is no number`,
		`f.goto(n)`:                      "test.star:5: offset 513 lies outside the file, which ends at 5 (after count at offset 0)",
		`f.at(4, end=1)`:                 "has the size -3 (after count at offset 0)",
		`check(n == 1, "a bad count")`:   "damaged: test.star:5: a bad count (after count at offset 0)",
		`n + "a"`:                        "test.star:5: unknown binary op: int + string (after count at offset 0)",
		`f.bytes("tag", 2) == "ab"`:      "test.star:5: bytes never equal a string",
		`f.at(n / 2)`:                    "divide with //",
		`f.u31("a")`:                     "test.star:5: span has no .u31 field or method (did you mean .u32?)",
		`member("name", f)`:              "test.star:5: member: for parameter data: got string, want span",
		`member(f, codec="zip")`:         `there is no codec "zip"; there are deflate,`,
		`member(f, codec="implode")`:     "needs the unpacked size",
		`f.unpack("zlib")`:               "test.star:5: it cannot be unpacked",
		`beside("../secret")`:            `there is no file "../secret" beside this one`,
		`picture(f, 1, pixels="rgb")`:    `there is no kind of pixel "rgb"`,
		`table(["a", "b"], [[1, 2], 3])`: "row 1 is not a list of 2 values",
	} {
		members, err := reading(t, `n = f.u16("count")`, `member(f)`, line).Members(testkit.Source("a", []byte("\x01\x02abc")))
		if len(members) != 1 || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %d members and %v, want %s", line, len(members), err, says)
		}
	}
}

func TestAMemberThatIsCutShortCostsOnlyItself(t *testing.T) {
	members, err := reading(t, `member(f.at(3, 9))`, `member(f.at(99, 1))`,
		`member(f.at(0, 2), crc32=1)`, `member(f, "a\\b/c")`).Members(testkit.Source("a", []byte("abcde")))
	if err != nil || members[0].Size != 2 || members[1].Size != 0 {
		t.Fatalf("got %v and %v", members, err)
	}
	testkit.WantError(t, members[0].Err, fault.ErrDamaged, "test.star:3: content at offset 3: only 2 of its 9 bytes")
	testkit.WantError(t, members[1].Err, fault.ErrDamaged, "test.star:4")
	_, err = testkit.Content(members[2])
	testkit.WantError(t, err, fault.ErrDamaged, "test.star:5", "CRC-32 is 9e83486d")
	testkit.WantEqual(t, "the path", members[3].Path, "a", "b", "c")
}

func TestWhichFilesFit(t *testing.T) {
	const fits = "\ndef fits(f): return f.u8('first') == 65"
	for text, want := range map[string]format.Score{
		`format("a", magic=["X", b"B\xFF"], magic_at=1)`: format.Certain,
		`format("a", magic="B")`:                         0,
		`format("a", names="*.pak")`:                     format.Likely,
		`format("a", magic="A", names="*.dat")`:          0,
		`format("a", names=["x", "D*.Pak"])` + fits:      format.Certain,
		`format("a")` + fits:                             format.Likely,
		`format("a")` + fits + " and f.u32('second')":    0,
		`format("a")`: 0,
	} {
		if got := load(t, text+"\ndef read(f): pass").Probe(testkit.Source("DATA.PAK", []byte("AB\xFF"))); got.Score != want {
			t.Errorf("%s: got %v, want %d", text, got, want)
		}
	}
}

func TestAMistakeInFitsIsReportedOnReading(t *testing.T) {
	f := load(t, "format('a', names='*.pak')\ndef fits(f): return f.u61('x')\ndef read(f): member(f)")
	src := testkit.Source("DATA.PAK", []byte("abc"))
	_, err := f.Members(src)
	if f.Probe(src).Score != format.Generic || !strings.Contains(fmt.Sprint(err), "test.star:2: span has no .u61") {
		t.Errorf("got %v and %v", f.Probe(src), err)
	}
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	const text = "format('a', 'é')\ndef read(f):\n\tmember(f.at(1, \\\n 1))\n"
	utf16 := testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	for _, saved := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16, strings.TrimSpace(text)} {
		f := load(t, saved)
		if wantContents(t, contents(t, f, testkit.Source("a", []byte("abc"))), []byte("b")); f.Title != "é" {
			t.Errorf("the title is %q", f.Title)
		}
	}
}

func TestAPackedTable(t *testing.T) {
	f := reading(t, `index = f.at(2).unpack("zlib")`, `member(f.at(index.u8("offset"), index.u8("size")))`,
		`member(span(bytes([c ^ 1 for c in f.bytes("key", 2).elems()])))`)
	wantContents(t, contents(t, f, testkit.Source("a", big("ab", deflated([]byte{1, 1})))), []byte("b"), []byte("`c"))
}

// The operators are rewritten, and must still mean what Starlark says.
func TestOperatorsKeepTheirMeaning(t *testing.T) {
	f := reading(t, `a = [1]; b = a; b += [2]; n = 7; n //= 2; n <<= 2; d = {"k": 1}; d["k"] -= 3`,
		`g = lambda x, y=2, *rest, **named: x * y + len(rest) + len(named)`,
		`member(f, str([a, n, d, -n, ~n, 3 not in a, not n, 1 < 2 and 0 or 5, "abc"[::-1], {k: k % 2 for k in a if k}, g(3, *a, **d)]))`)
	const want = `[[1, 2], 12, {"k": -2}, -12, -13, True, False, 5, "cba", {1: 1, 2: 0}, 5]`
	if got := testkit.Must(f.Members(testkit.Source("a", nil)))[0].SlashPath(); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzLoad(f *testing.F) {
	for _, builtIn := range BuiltIn {
		f.Add(testkit.Must(builtinFiles.ReadFile("builtin/" + builtIn.ID + ".star")))
	}
	f.Add([]byte("format('a')\ndef read(f):\n picture(f, 2, 2, stride=3); sound(f, 9); text(f);" +
		" cel(f, 0); table('a', [[1]]); member(f.take(f.u8('n')))"))
	f.Fuzz(func(t *testing.T, text []byte) {
		described, err := Load("fuzz.star", text)
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		src := testkit.Source("fuzz", loaf())
		if described.Probe(src); described.Members != nil {
			if members, _ := described.Members(src); len(members) > 0 {
				testkit.Rebuild(described, src, map[int][]byte{0: []byte("new")})
			}
		}
		if described.Parts != nil {
			parts, _ := described.Parts(src)
			for _, part := range parts[:min(len(parts), 8)] {
				part.Decode()
			}
		}
	})
}

func BenchmarkList100000Members(b *testing.B) {
	const count = 100_000
	var table bytes.Buffer
	for n := range count {
		table.Write(little(8+n, 1, padded(fmt.Append(nil, n), 13)))
	}
	f, src := example(b, "lucasarts-gob"), testkit.Source("a", little("GOB\n", 8+count, make([]byte, count), count, table.Bytes()))
	for b.Loop() {
		if members, err := f.Members(src); len(members) != count {
			b.Fatal(err)
		}
	}
}
