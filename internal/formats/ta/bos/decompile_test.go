package bos

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/testkit"
)

const tank = `// Trowel BOS 1: linear-scale=163840 angle-scale=182
// A COB keeps the names of pieces and scripts. Those of variables and signals are guesses.

piece base, turret, flare;

static-var moving, restore_delay;

#define SIG_AIM_PRIMARY    2

#define HEALTH             4
#define PIECE_Y            8

#define SFXTYPE_BLACKSMOKE (256 | 2)

#define FALL               4
#define BITMAP1            256

StartMoving()
{
	moving = 1;
}

StopMoving()
{
	moving = 0;
}

SetMaxReloadTime(time)
{
	restore_delay = time * 2;
}

Watch(arg1)
{
	var health;

	while (TRUE)
	{
		health = get HEALTH;
		if (health < 66 && !moving)
		{
			emit-sfx SFXTYPE_BLACKSMOKE from base;
		}
		else if ((arg1 == 1) || (arg1 == 2) || (get PIECE_Y(turret) > 0))
		{
			break;
		}
		sleep 100 - (health * 2) - arg1;
	}
}

QueryPrimary(piecenum)
{
	piecenum = flare;
}

AimPrimary(heading, pitch)
{
	signal SIG_AIM_PRIMARY;
	set-signal-mask SIG_AIM_PRIMARY;
	turn turret to x-axis 0 - pitch speed <90>;
	move turret to z-axis [-1.4] now;
	return (TRUE);
}

Killed(severity, corpsetype)
{
	explode turret type FALL | BITMAP1;
	explode base type 288; // BITMAPONLY | BITMAP1
}
`

func programOf(source string, o Options) *cob.Program {
	return testkit.Must(Compile(&File{Name: "a.bos", Text: source}, o))
}

func TestSourceReadsAsItWasWritten(t *testing.T) {
	if got := testkit.Must(Decompile(programOf(tank, Options{}), Options{})); got != tank {
		t.Errorf("it became\n%s", got)
	}
}

// A generator writes programs at random. Its names collide with those that the decompiler makes up.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces each of the letters E, P, X, V and B with an expression, a piece, an axis, a variable and a block.
func (g generator) fill(pattern string, depth int, inLoop bool) (text string) {
	for _, letter := range pattern {
		switch letter {
		case 'E':
			text += g.expression(min(depth, 3))
		case 'P':
			text += g.pick("base", "FIRE", "moving", "leg-1")
		case 'X':
			text += g.pick(axes...)
		case 'V':
			text += g.pick("a", "b", "s", "t")
		case 'B':
			text += g.block(depth-1, inLoop || strings.HasPrefix(pattern, "while") || strings.HasPrefix(pattern, "for"))
		default:
			text += string(letter)
		}
	}
	return text
}

func (g generator) expression(depth int) string {
	if depth <= 0 || g.IntN(3) == 0 {
		return g.fill(g.pick("V", "P", "0", "1", "256", fmt.Sprint(g.IntN(20)), fmt.Sprint(int32(g.Uint32())),
			fmt.Sprintf("[%.3f]", g.NormFloat64()*50), fmt.Sprintf("<%.2f>", g.NormFloat64()*90)), 0, false)
	}
	if g.IntN(3) > 0 {
		return g.expression(depth-1) + " " + operators[g.IntN(len(operators))].text + " " + g.expression(depth-1)
	}
	return g.fill(g.pick("(E)", "(E)", "!E", "~E", "rand(E, E)", "get 4", "get (E)", "get 7(E)", "get V(E, 0, E)"), depth-1, false)
}

func (g generator) block(depth int, inLoop bool) string {
	text := "{\n"
	for range g.IntN(4) {
		pattern := g.pick("V = E;", "++V;", "move P to X E speed E;", "turn P to X E now;", "spin P around X speed E accelerate E;",
			"stop-spin P around X;", "wait-for-turn P around X;", "hide P;", "explode P type E;", "emit-sfx E from P;",
			"sleep E;", "signal E;",
			"set-signal-mask E;", "set E to E;", "attach-unit E to E;", "call-script f(E, E);", "return E;", "return;",
			"get 9(E);", `play-sound("s", E);`)
		if depth > 0 && g.IntN(2) == 0 {
			pattern = g.pick("if (E) B", "if (E) B else B", "if (E) B else if (E) B", "while (E) B", "for (;;) { hide P; B }")
		} else if inLoop && g.IntN(4) == 0 {
			pattern = g.pick("break;", "continue;")
		}
		text += g.fill(pattern, depth, inLoop) + "\n"
	}
	return text + "}\n"
}

func generate(seed uint64) string {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	return "piece base, FIRE, moving, leg-1; static-var s, t;\nf(a) { var b; " + g.block(4, false) + "}\nempty() {}\n" +
		"AimPrimary(a, b) " + g.block(3, false) + "SweetSpot(a, b) " + g.block(2, false)
}

func TestGeneratedProgramsComeBackInEveryDialect(t *testing.T) {
	dialects := []Dialect{C, Cavedog, Scriptor}
	for seed := range uint64(600) {
		p := programOf(generate(seed), Options{Dialect: dialects[seed%3]})
		source, err := Decompile(p, Options{})
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, generate(seed))
		}
		for _, dialect := range dialects {
			again := programOf(source, Options{Dialect: dialect, Warn: func(format string, args ...any) {
				if warning := fmt.Sprintf(format, args...); strings.Contains(warning, "parentheses") {
					t.Errorf("seed %d: %s", seed, warning)
				}
			}})
			if !bytes.Equal(again.Bytes(), p.Bytes()) {
				t.Fatalf("seed %d differs as %s:\n%s", seed, dialect, source)
			}
		}
	}
}

func TestBannerIsLeftOut(t *testing.T) {
	clean := programOf("A() {} B() { while (1) sleep 2; }", Options{})
	p := &cob.Program{Version: 4, Scripts: []cob.Script{{Name: "A"}, {Name: "B", Start: 5}},
		Code: slices.Concat(clean.Code[:3], []int32{0x6C697542, 0x79622064}, clean.Code[3:])}
	p.Code[8] += 2
	p.Code[13] += 2
	source := testkit.Must(Decompile(p, Options{}))
	if err := Compare(programOf(source, Options{}), clean); err != nil || !strings.Contains(source, "2 words that never run") {
		t.Errorf("%v in\n%s", err, source)
	}
}

func TestCodeWithoutSourceSaysWhy(t *testing.T) {
	for cause, code := range map[string][]int32{
		"jump at word 0 fits no": {cob.OpJump, 4, cob.OpShow, 0, cob.OpPush, 0, cob.OpReturn},
		"takes 1 values":         {cob.OpSleep},
		"word 0 is no":           {77},
		"names piece 9":          {cob.OpShow, 9},
		`code of "F" differs`:    {cob.OpShow, 0},
		"undeclared_local_3":     {cob.OpPushLocal, 3, cob.OpReturn},
		"nested":                 slices.Concat([]int32{cob.OpPush, 0}, slices.Repeat([]int32{cob.OpNot}, 100_000)),
	} {
		_, err := Decompile(&cob.Program{Version: 4, Scripts: []cob.Script{{Name: "F"}}, Pieces: []string{"base"}, Code: code}, Options{})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, and should say %q", err, cause)
		}
	}
}
