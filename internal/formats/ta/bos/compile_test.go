package bos

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// compiled returns the instructions of a source as one line, and the warnings.
// Further texts are files to include, by turns with their names.
func compiled(o Options, source string, includes ...string) (code string, warnings []string, err error) {
	var open func(path string) (*File, error)
	open = func(path string) (*File, error) {
		if at := slices.Index(includes, path); at >= 0 {
			return &File{path, includes[at+1], open}, nil
		}
		return nil, errors.New("no " + path)
	}
	o.Warn = func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	p, err := Compile(&File{"a.bos", source, open}, o)
	if err != nil {
		return "", nil, err
	}
	var words []string
	for at := 0; at < len(p.Code); {
		op, inline := p.Instruction(at)
		words = append(words, strings.TrimPrefix(strings.TrimSpace(op.Name+" "+strings.Trim(fmt.Sprint(inline), "[]")), "push "))
		at += 1 + len(inline)
	}
	return strings.Join(words, ", "), warnings, nil
}

func inScript(statements string) string {
	return "piece base, gun, Leg1-1; static-var s;\nF() {\n" + statements + "\n}"
}

func wantCode(t *testing.T, o Options, statements, want string) (warnings []string) {
	t.Helper()
	code, warnings, err := compiled(o, inScript(statements))
	if code = strings.TrimSuffix(code, ", 0, return"); code != want || err != nil {
		t.Errorf("%s\n got %s (%v)\nwant %s", statements, code, err, want)
	}
	return warnings
}

func TestStatements(t *testing.T) {
	for source, want := range map[string]string{
		"move gun to z-axis [-1.4] speed [300];":       "49152000, -229376, move 1 2",
		"TURN Gun TO Y-Axis <90> NOW;":                 "16384, turn-now 1 1",
		"spin gun around x-axis speed 5;":              "0, 5, spin 1 0",
		"spin gun around x-axis speed 5 accelerate 6;": "6, 5, spin 1 0",
		"stop-spin gun around y-axis decelerate 7;":    "7, stop-spin 1 1",
		"wait-for-move leg1-1 along z-axis;":           "wait-for-move 2 2",
		"emit-sfx 256 | 1 from gun; dont-shade base;":  "256, 1, bitwise-or, emit-sfx 1, dont-shade 0",
		"set 5 to TRUE; attach-unit 7 to gun;":         "5, 1, set, 7, 1, 0, attach-unit",
		"call-script f(1, 2);":                         "1, 2, call-script 0 2",
		"var shade; shade = Leg1-1-1; --s;":            "declare-local, 2, 1, subtract, store-local 0, push-static 0, 1, subtract, store-static 0",
		"s = get 7(gun) + rand(0x10, 97.0.500000);":    "7, 1, 0, 0, 0, get-with, 16, 97, random, add, store-static 0",
		"s = get UNKNOWN_UNIT_VALUE(71);":              "71, get, store-static 0",
		"s = NOT s AND s-1<=<1>;":                      "push-static 0, not, push-static 0, 1, subtract, 182, less-or-equal, and, store-static 0",
		`play-sound("a/b", 3);`:                        "3, play-sound 0, discard",
		"if (1) show gun; else hide gun;":              "1, jump-if-zero 8, show 1, jump 10, hide 1",
		"while (1) { if (2) break; continue; }":        "1, jump-if-zero 14, 2, jump-if-zero 10, jump 14, jump 0, jump 0",
		"for (;;) sleep 1;":                            "1, sleep, jump 0",
		"for (s = 1; 2; s = 3;) continue;":             "1, store-static 0, 2, jump-if-zero 16, jump 10, 3, store-static 0, jump 4",
	} {
		testkit.WantEqual(t, source, wantCode(t, Options{}, source, want))
	}
}

func TestDialects(t *testing.T) {
	for _, c := range []struct {
		source, inC, inScriptor string
		warned                  bool
	}{
		{"sleep 1 - 2 * 3 - 4;", "1, 2, 3, multiply, subtract, 4, subtract, sleep",
			"1, 2, 3, multiply, 4, subtract, subtract, sleep", true},
		{"sleep 1 || 2 && 3;", "1, 2, 3, and, or, sleep", "1, 2, or, 3, and, sleep", true},
		{"sleep get 4 == 1;", "4, get, 1, equal, sleep", "4, 1, equal, get, sleep", true},
		{"sleep 1 | 2 | 3;", "1, 2, bitwise-or, 3, bitwise-or, sleep", "1, 2, bitwise-or, 3, bitwise-or, sleep", false},
		{"sleep <90>;", "16384, sleep", "16380, sleep", false},
		{"return;", "0, return", "declare-local, return", false},
	} {
		for dialect, want := range map[Dialect]string{"": c.inC, Cavedog: c.inC, Scriptor: c.inScriptor} {
			warnings := wantCode(t, Options{Dialect: dialect}, c.source, want)
			if warned := len(warnings) == 1 && strings.HasPrefix(warnings[0], "a.bos:3:"); warned != (c.warned && dialect != Cavedog) {
				t.Errorf("%s as %q has the warnings %q", c.source, dialect, warnings)
			}
		}
	}
	wantCode(t, Options{Dialect: Cavedog}, "hide flare;", "hide 3")
	wantCode(t, Options{Linear: "65536", Angle: "182.044"}, "sleep [1] + <90>;", "65536, 16383, add, sleep")
	slips := wantCode(t, Options{Dialect: Scriptor}, "sleep [32000];`\n#if 1", "947912704, sleep")
	testkit.WantEqual(t, "warnings of slips", []int{len(slips)}, 3)
}

func TestScriptsThatRunOn(t *testing.T) {
	const source = "A() {} B() {} C() { if (1) return 2; } D() { if (1) return 2; else return 3; }"
	code, warnings, _ := compiled(Options{Dialect: Scriptor}, source)
	if want := "0, return, 1, jump-if-zero 10, 2, return, 1, jump-if-zero 19, 2, return, jump 22, 3, return"; code != want {
		t.Errorf("the code is %s", code)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], `"B" no code`) || !strings.Contains(warnings[1], `"C" runs on`) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestPreprocessor(t *testing.T) {
	for source, want := range map[string]string{
		"#define N 1\n#define N 2\nsleep <N>;":                                                  "364, sleep",
		"#define S 4\ns = S;":                                                                   "4, store-static 0",
		"#define s s + 1\n#define ID(x) x\nsleep ID(s);":                                        "push-static 0, 1, add, sleep",
		"#define BOTH(p, x) show p; \\ \n turn p to x-axis x now;\nBOTH(gun, (1))":              "show 1, 1, turn-now 1 0",
		"#define TWICE(x) x*2\n#define T TWICE\nsleep T(TWICE(1));":                             "1, 2, multiply, 2, multiply, sleep",
		"#define A\n#undef A\n #IFDEF A\n#nonsense\n#else\nsleep 1;\n#endif":                    "1, sleep",
		"#define N 3\n#if N < 2\n#if 1\nx\n#endif\n#elif defined(N) && !M\nsleep 2;\n#endif":    "2, sleep",
		"/* #error\n */ sleep 1; // a \\\nsleep 2;":                                             "1, sleep, 2, sleep",
		"#if 1\nsleep 1;\n#elif 1\nsleep 2;\n#else\nsleep 3;\n#endif // a comment of \xE9poque": "1, sleep",
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			wantCode(t, Options{}, strings.ReplaceAll(source, "\n", lineEnd), want)
		}
	}
	code, _, err := compiled(Options{}, "F() {\n#include \"a\\b.h\"\n#include \"a\\b.h\"\n}\x1A",
		"a/b.h", "#ifdef B\nsleep 2;\n#endif\n#define B")
	testkit.WantEqual(t, "a file included twice", []any{code, err}, "2, sleep, 0, return", nil)
}

func TestALostFractionIsAWarning(t *testing.T) {
	warnings := wantCode(t, Options{}, "sleep 0.5; sleep [0.5]; sleep 2.0; sleep 1.5;", "0, sleep, 81920, sleep, 2, sleep, 1, sleep")
	testkit.WantEqual(t, "the warnings", warnings,
		`a.bos:3:7: "0.5" comes to 0, as scripts have only whole numbers; a distance is written as [0.5], and an angle as <0.5>`,
		`a.bos:3:42: "1.5" comes to 1, as scripts have only whole numbers; a distance is written as [1.5], and an angle as <1.5>`)
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"sleep 1\nsleep 2;":          `a.bos:3:8: expected ";" before "sleep"`,
		"\thide gnu;":                `a.bos:3:7: there is no piece "gnu"`,
		"/* é */ x = 1;":             `a.bos:3:9: there is no variable "x"`,
		"#define M nope\n\nsleep M;": `a.bos:5:7: there is no variable, piece or macro "nope"`,
		"call-script G();":           `a.bos:3:13: there is no script "G"`,
		"turn gun to w-axis 0 now;":  `a.bos:3:13: expected x-axis`,
		"sleep [32000];":             `a.bos:3:8: "32000" comes to`,
		"sleep 1e3;":                 `a.bos:3:7: expected a number`,
		"s++;":                       `a.bos:3:1: BOS has no x++, x += and the like; write "++s" or "s = s + 1"`,
		"for (;; s += 2) {}":         `a.bos:3:9: BOS has no x++`,
		"set ARMORED to 1;":          `a.bos:3:5: there is no variable, piece or macro "ARMORED"; include the header that defines it, or add "#define ARMORED 20"`,
		"break;":                     `a.bos:3:1: this break is in no loop`,
		"if (1) {":                   `a.bos:2:5: this "{" has no "}"`,
		"/* open":                    `a.bos:3:1: this comment has no end`,
		"#ifdef A":                   `a.bos:3:1: this has no #endif`,
		"#include \"bad.h\"":         `bad.h:2:3: expected a statement, and found "\x1b"`,
		"#include \"lost.h\"":        `a.bos:3:1: no lost.h`,
		"#define M(a) a\nM(1, 2)":    `a.bos:4:1: "M" takes 1 arguments, not 2`,
		"// Trowel BOS 2: new=1":     `a.bos:3:1: unsupported: it is marked as version "2"`,
	} {
		if _, _, err := compiled(Options{}, inScript(source), "bad.h", "\r\n  \x1B"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v", source, err)
		}
	}
}

func TestMarkWinsOverSettings(t *testing.T) {
	warnings := wantCode(t, Options{Angle: "100"}, "// Trowel BOS 1: angle-scale=182\r\nsleep <1>;", "182, sleep")
	testkit.WantEqual(t, "warnings", []int{len(warnings)}, 1)
}

func TestMarkMayBeIndented(t *testing.T) {
	wantCode(t, Options{}, " \t// Trowel BOS 1: angle-scale=100\nsleep <1>;", "100, sleep")
	wantCode(t, Options{}, "// once // Trowel BOS 1: angle-scale=50\n// Trowel BOS 1: angle-scale=100\nsleep <1>;", "100, sleep")
}

func TestExplosionsAreStopped(t *testing.T) {
	doubling := func(leaf string) string {
		source := "#define M0 " + leaf + "\n"
		for n := range 60 {
			source += fmt.Sprintf("#define M%d M%d M%d\n", n+1, n, n)
		}
		return source + "M60"
	}
	includes := []string{"cycle", `#include "cycle"`, "wide", strings.Repeat("#include \"leaf\"\n", 100), "leaf", ""}
	for source, cause := range map[string]string{
		doubling(";"): "words and signs",
		doubling(""):  "words and signs",
		"#define D(x) x x\n" + strings.Repeat("D(", 60) + ";" + strings.Repeat(")", 60): "words and signs",
		`#include "cycle"`:                            "cycle",
		strings.Repeat("#include \"wide\"\n", 100):    "1024 includes",
		inScript("s = " + strings.Repeat("(", 10000)): "nested",
		inScript(strings.Repeat("{", 10000)):          "nested",
	} {
		_, _, err := compiled(Options{}, source, includes...)
		testkit.WantError(t, err, fault.ErrLimit, cause)
	}
}

func FuzzCompile(f *testing.F) {
	seeds := [][]byte{[]byte("#define M(a) a-1\n#if defined M && 2 > 1\n" + inScript("for (s = M(2); s; ++s) sleep get 4;") + "\n#endif")}
	for seed := range uint64(4) {
		seeds = append(seeds, []byte(generate(seed)))
	}
	limits := fault.DefaultLimits()
	limits.Members = 10_000
	testkit.FuzzReader(f, func(data []byte) (string, error) {
		p, err := Compile(&File{Name: "a.bos", Text: string(data)}, Options{Limits: limits, Dialect: Scriptor})
		if err != nil {
			return "", err
		}
		source, _ := Decompile(p, Options{})
		return source, nil
	}, seeds...)
}
