package disasm_test

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/testkit"
)

var (
	dumped   = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\t([^@;\n]*)`)
	hint     = regexp.MustCompile(`^(b\w*)[-+]`)
	rotated  = regexp.MustCompile(`#\d+, \d+`)
	numeral  = regexp.MustCompile(`-?\b(0x[0-9a-f]+|\d+)\b`)
	objdumps = map[program.Machine][]string{program.ARM: {"-marm", "-Mreg-names-gcc"}, program.PowerPC: {"-mpowerpc", "-M603"}}
)

// canonical leaves out spacing, the base of numbers, and the hints of branches, which objdump also shows where they are the default.
func canonical(instruction string) string {
	instruction = rotated.ReplaceAllStringFunc(hint.ReplaceAllString(instruction, "$1"), func(s string) string {
		var value uint32
		var by int
		fmt.Sscanf(s, "#%d, %d", &value, &by)
		return fmt.Sprint("#", bits.RotateLeft32(value, -by))
	})
	return numeral.ReplaceAllStringFunc(strings.Join(strings.Fields(instruction), " "), func(s string) string {
		n, _ := strconv.ParseInt(s, 0, 64)
		return fmt.Sprint(uint32(n))
	})
}

// compareWithObjdump returns how many instructions of a program's first section it compared.
func compareWithObjdump(t *testing.T, tools string, l *disasm.Listing, skip func(at uint32, theirs string) bool) (count int) {
	section := l.Program().Sections[0]
	args := append([]string{"-Dz", "-bbinary", "-EB", "--no-show-raw-insn", fmt.Sprint("--adjust-vma=", section.Address),
		testkit.Write(t, t.TempDir(), "code", section.Data)}, objdumps[l.Program().Machine]...)
	wrong := 0
	for _, line := range dumped.FindAllStringSubmatch(string(testkit.Run(t, tools+"objdump", args...)), -1) {
		at := uint32(testkit.Must(strconv.ParseUint(line[1], 16, 32)))
		step, ours := l.Decoder().Step(at), string(l.Decoder().AppendText(nil, at))
		if step.Flow == ir.Invalid || skip(at, line[2]) {
			continue
		}
		if step.Flow == ir.Jump || step.Flow == ir.Call {
			ours += fmt.Sprint(step.Target)
		}
		count++
		if canonical(ours) != canonical(line[2]) {
			wrong++
			if wrong <= 40 {
				t.Errorf("%08x is %q, and objdump says %q", l.Program().Word(at), ours, line[2])
			}
		}
	}
	return count
}

func TestAssembledCodeAgreesWithObjdump(t *testing.T) {
	for _, m := range machines {
		l := list(t, m.build(t, generate(m, 2, 100), ""))
		if count := compareWithObjdump(t, m.tools, l, func(at uint32, _ string) bool { return !l.IsCode(at) }); count < 3000 {
			t.Errorf("%s: only %d instructions were found", m.name, count)
		}
	}
}

func randomProgram(machine program.Machine, seed uint64, words int) *program.Program {
	random, data := rand.New(rand.NewPCG(seed, 0)), []byte(nil)
	for range words {
		word := random.Uint32()
		if machine == program.PowerPC && random.IntN(2) == 0 { // most instructions share a few opcodes, and leave fields at 0
			word &^= 31 * uint32(random.IntN(2)) << 11
			word &^= 31 * uint32(random.IntN(2)) << 16
			word = word&0x03FFFFFF | []uint32{19, 31, 31, 31, 59, 63}[random.IntN(6)]<<26
		}
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return programOf(machine, 0x1000, data)
}

func programOf(machine program.Machine, at uint32, code []byte) *program.Program {
	text := program.Section{Name: ".text", Address: at, Size: uint32(len(code)), Data: code, Code: true}
	return &program.Program{Machine: machine, Sections: []program.Section{text}}
}

func TestRandomWordsAgreeWithObjdump(t *testing.T) {
	for _, m := range machines {
		l := disasm.New(randomProgram(program.Machine(m.name), 1, 30000))
		count := compareWithObjdump(t, m.tools, l, func(at uint32, theirs string) bool {
			return spelledOtherwise[m.name].MatchString(string(l.Decoder().AppendText(nil, at)) + " | " + theirs)
		})
		if count < 10000 {
			t.Errorf("%s: only %d instructions were compared", m.name, count)
		}
	}
}

// spelledOtherwise matches our text, a bar and objdump's, where compilers write no such instruction or objdump knows another processor.
var spelledOtherwise = map[string]*regexp.Regexp{
	"arm":     regexp.MustCompile(`^(\.inst|(tst|teq|cmp|cmn)p)`),
	"powerpc": regexp.MustCompile(`^(mfrom|esa|dsa|lswx|twi? |b.*\| (\.long|bc)|mftb .*,.*\|)`),
}
