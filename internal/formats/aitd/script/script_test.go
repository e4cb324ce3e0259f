package script

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func words(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint16(data, uint16(v))
	}
	return data
}

func listed(t *testing.T, f *format.Format, data []byte, settings ...string) (string, error) {
	t.Helper()
	text, err := testkit.Decode[*media.Text](t, f, testkit.Source("a", data, settings...))
	return text.Content, err
}

func assembled(f *format.Format, text string) ([]byte, error) {
	written, err := testkit.Encode(f, nil, &media.Text{Content: text})
	return written.Data, err
}

// These are texts of version 1, which every later release must assemble to the same words.
var kept = []struct {
	format        *format.Format
	heading, text string
	words         []int
}{
	{Format, "aitd-script 1 aitd1", "if object1.trigger == 2 { set v169, 0 } else { set v169, 1 } end",
		[]int{4, -32766, 1, -1, 2, 6, 19, 169, -1, 0, 10, 4, 19, 169, -1, 1, 12}},
	{Format, "aitd-script 1 aitd1", "switch hit_by case object3 { move } else cases object4, -1 { return } else { rise } end",
		[]int{25, 5, 26, 3, 3, 0, 10, 9, 29, 2, 4, -1, 3, 11, 10, 1, 68, 12}},
	{Format, "aitd-script 1 aitd1", "object7.hit 1, 2, 3, 4, carried(v9), -1 if distance(object1) < random(5) { } end",
		[]int{0x8010, 7, 1, 2, 3, 4, 17, 0, 9, -1, 9, 15, 1, 29, 5, 0, 12}},
	{Format, "aitd-script 1 aitd1", "at0: dec v1 if v1 <= 0 else goto at0 goto at20 at20: end",
		[]int{21, 1, 8, 0, 1, -1, 0, -8, 10, 0, 12}},
	{Format, "aitd-script 1 aitd1-cd", "read 1, 2, 300 end", []int{35, 1, 2, 300, 12}},
	{Format, "aitd-script 1 aitd2", "sound 300 delete v2 set_define 1, material film_sounds 1, 2, 3, 4 end",
		[]int{37, 300, 30, 0, 2, 87, 1, 39, 97, 2, 1, 2, 3, 4, 12}},
	{Format, "aitd-script 1 jack", "sound 300 open_inventory end", []int{37, -1, 300, 88, 12}},
	{Track, "aitd-track 1 aitd1", "steer 4, 850, 1000 face 256 stop trailer stop", []int{1, 4, 850, 1000, 9, 256, 2, 20, 2}},
	{Track, "aitd-track 1 aitd2", "wait face 256 angles 100, 200, 300 repeat", []int{5, 6, 256, 16, 100, 200, 300, 3}},
}

func TestTextOfVersionOne(t *testing.T) {
	for _, c := range kept {
		text, err := listed(t, c.format, words(c.words...))
		var bare []string
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			bare = append(bare, strings.Fields(line)...)
		}
		want := c.heading + " " + c.text
		if got := strings.Join(bare, " "); got != want || err != nil {
			t.Errorf("%v is listed as %q, want %q: %v", c.words, got, want, err)
		}
		for _, text := range []string{text, c.heading + "\n" + c.text, strings.ToUpper(c.heading + "\r\n\t" + c.text)} {
			if data, err := assembled(c.format, text); err != nil || !bytes.Equal(data, words(c.words...)) {
				t.Errorf("%q gives % x, want %v: %v", text, data, c.words, err)
			}
		}
	}
}

// randomProgram has every operation sooner or later, and jumps to any instruction.
func randomProgram(random *rand.Rand, l *language, d *dialect) []byte {
	var all, starts, jumpWords []int
	var call func(among vocabulary) *operation
	call = func(among vocabulary) (o *operation) {
		for o == nil || among[0] != nil && d.properties != nil && !o.isTest() && o.form != jumps && random.IntN(8) > 0 {
			o = among[random.IntN(len(among))]
		}
		if all = append(all, o.code); d.properties != nil && random.IntN(5) == 0 {
			all = append(all[:len(all)-1], o.code|hasTarget, random.IntN(9)-1)
		}
		for _, p := range o.parameters {
			if p.computed && random.IntN(3) == 0 {
				call(d.properties)
			} else if all = append(all, random.IntN(20)-2); p.computed {
				all = append(all[:len(all)-1], -random.IntN(2), random.IntN(1<<16))
			}
		}
		return o
	}
	for range random.IntN(24) {
		starts = append(starts, len(all))
		o := call(d.instructions)
		if n := random.IntN(3); o.form == matchAny {
			all = append(append(all, n), make([]int, n)...)
		} else if o.form == pairs {
			all = append(append(all, n), make([]int, 2*n)...)
		}
		if o.isTest() || o.form == jumps {
			jumpWords, all = append(jumpWords, len(all)), append(all, len(starts))
		}
	}
	starts, all = append(starts, len(all)), append(all, d.instructions.byName(l.last[0]).code)
	for _, at := range jumpWords {
		all[at] = starts[min(max(all[at]+random.IntN(7)-1, 0), len(starts)-1)] - at - 1
	}
	return words(all...)
}

func checkComesBack(t *testing.T, l *language, d *dialect, data []byte) error {
	t.Helper()
	p, damage := l.read(data, d)
	text := p.text(new(Names), nil)
	a, err := l.assemble(text, l.dialects[0])
	if (damage == nil || err == nil) && len(data) <= 1000 && (err != nil || !bytes.Equal(a.bytes(), data[:len(data)&^1])) {
		t.Fatalf("% x came back as % x from\n%s%v", data, a.bytes(), text, err)
	}
	return damage
}

func TestRandomProgramsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, l := range []*language{scripts, tracks} {
		for i := range 2000 {
			d := l.dialects[i%len(l.dialects)]
			if err := checkComesBack(t, l, d, randomProgram(random, l, d)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestDamageIsListedAsFarAsItGoes(t *testing.T) {
	for want, data := range map[string][]byte{
		"offset 4: no instruction of the dialect aitd1 is known by the code 27": words(17, 5, 27, 12),
		"offset 4: the file ends within it":                                     words(17, 5, 19, 1),
		"offset 4: it jumps to offset 2":                                        words(17, 5, 10, -3, 12),
		"offset 4: the script is cut short":                                     words(17, 5),
		"offset 6: the script ends in half a word":                              append(words(17, 5, 12), 0),
		"offset 4: its expressions nest":                                        append(words(17, 5, 25), bytes.Repeat(words(17), 5000)...),
	} {
		text, err := listed(t, Format, data, "dialect=aitd1")
		if testkit.WantError(t, err, fault.ErrDamaged, want); !strings.Contains(text, "\nmessage 5\n") || !strings.Contains(text, want) {
			t.Errorf("the listing is %.300q", text)
		}
		checkComesBack(t, scripts, scripts.dialects[0], data)
	}
}

func TestMistakesHaveTheirLineAndColumn(t *testing.T) {
	for text, want := range map[string]string{
		"move\n  mesage 3\nend":        `line 2, column 3: "mesage" is no instruction`,
		"set v1\nend":                  `line 1, column 7: a comma and argument 2 of set must follow "v1"`,
		"sound\nbody 3\nend":           "line 1, column 6: an argument must follow",
		"set 1, 2\nend":                "line 1, column 5: expected a variable",
		"message 1, 2\nend":            "line 1, column 10: \"message\" has too many arguments",
		"message 32768\nend":           "line 1, column 9: \"32768\" does not fit a word",
		"if v1 = 2 {}\nend":            "line 1, column 7: expected one of ==",
		"# é\nif v1 == 2 {\nend":       "line 2, column 12: this block is never closed",
		"goto out\nend":                `line 1, column 6: there is no label "out"`,
		"a:\na:\nend":                  "line 2, column 1: the label \"a\" is there twice",
		"if v1 == 2 { end }":           "line 1, column 18: a script must close with end",
		"":                             "line 1, column 1: a script must close with end",
		"aitd-script 2 aitd1\nend":     "version 2",
		"aitd-track 1 aitd1\nstop":     "this takes an aitd-script",
		"aitd-script 1 aitd9\nend":     "line 1, column 15: the dialect is one of",
		"aitd-script 1 aitd2\nrise\n":  "no instruction of a script in the dialect aitd2",
		strings.Repeat("case 1 {", 99): "blocks may nest 64 deep",
	} {
		if data, err := assembled(Format, text); err == nil || !strings.Contains(err.Error(), want) || data != nil {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func TestAnEditPastTheCacheIsRefused(t *testing.T) {
	for _, c := range []struct {
		format     *format.Format
		word, last string
		cache      int
	}{{Format, "move\n", "end", 10_000}, {Track, "walk\n", "stop", 1000}} {
		if data := testkit.Must(assembled(c.format, strings.Repeat(c.word, c.cache/2-1)+c.last)); len(data) != c.cache {
			t.Errorf("a full cache has %d bytes", len(data))
		}
		_, err := assembled(c.format, strings.Repeat(c.word, c.cache/2)+c.last)
		testkit.WantError(t, err, fault.ErrDoesNotFit, "game's cache")
	}
	_, err := Format.Describe(testkit.Source("a", make([]byte, 1<<20)))
	testkit.WantError(t, err, fault.ErrLimit)
}

func FuzzScript(f *testing.F) {
	testkit.FuzzEach(f, []*format.Format{Format, Track}, words(kept[1].words...), words(kept[7].words...))
}

func FuzzListingComesBack(f *testing.F) {
	f.Add(words(kept[1].words...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) <= 1000 {
			checkComesBack(t, scripts, scripts.dialects[0], data)
			checkComesBack(t, scripts, scripts.dialects[2], data)
		}
	})
}

func FuzzAssembler(f *testing.F) {
	for _, c := range kept {
		f.Add(c.heading + "\n" + c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range []*language{scripts, tracks} {
			if a, err := l.assemble(text, l.dialects[0]); err == nil {
				checkComesBack(t, l, a.dialect, a.bytes())
			}
		}
	})
}
