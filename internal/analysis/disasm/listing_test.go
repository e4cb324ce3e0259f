package disasm_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/disasm/pseudo"
	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the listings in testdata")

// whole lists every block, and checks what the viewer relies on.
func whole(t testing.TB, l *disasm.Listing, list func(disasm.Block, func(ir.Line))) string {
	var all strings.Builder
	for _, b := range l.Blocks() {
		list(b, func(line ir.Line) {
			end := 0
			for _, link := range line.Links {
				if link.Start < end || link.End > len(line.Text) {
					t.Errorf("the links of %q are %v", line.Text, line.Links)
				}
				end = link.End
			}
			if line.Text == "" || strings.ContainsFunc(line.Text, func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Errorf("%q is no printable line", line.Text)
			}
			all.WriteString(line.Text + "\n")
		})
		all.WriteString("\n")
	}
	return all.String()
}

func sample(t testing.TB, m machine) []byte {
	code, pointers, _ := strings.Cut(string(testkit.Must(os.ReadFile(filepath.Join("testdata", m.name+".s")))), "pointers:")
	return m.build(t, code, strings.TrimSpace(pointers))
}

func TestSamples(t *testing.T) {
	for _, m := range machines {
		l := list(t, sample(t, m))
		for suffix, got := range map[string]string{".listing": whole(t, l, l.Assembly), ".pseudo": whole(t, l, l.Pseudocode)} {
			path := filepath.Join("testdata", m.name+suffix)
			if *update {
				testkit.Write(t, ".", filepath.ToSlash(path), []byte(got))
			}
			if want := strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\r", ""); got != want {
				t.Errorf("%s differs; -update rewrites it:\n%s", path, got)
			}
		}
	}
}

func TestAFunctionPastTheLimitStaysAssembly(t *testing.T) {
	l := list(t, testkit.AssembleAIF(t, "bl 1f; svc 0x11; 1: .rept 10001; add r0, r0, r1; .endr; mov pc, lr", ""))
	got := whole(t, l, l.Pseudocode)
	if !strings.Contains(got, "exit(sub_108(") || !strings.Contains(got, "// sub_108 stays assembly") ||
		strings.Count(got, "add ") <= pseudo.MostInstructions {
		t.Errorf("the listing starts\n%.400s", got)
	}
}

// A table of cases that many possible functions lead to must not be read anew for each of them without end.
func TestTrialsOfOneLargeSwitchStayInProportion(t *testing.T) {
	const start, count = 0x1000, 4000
	const branch, branchToCounter = 0x48000000, 0x4E800420
	var code []byte
	for n := range count {
		code = append(code, testkit.Bytes(branch|4*(count-n))...)
	}
	p := programOf(program.PowerPC, start, testkit.Bytes(code, branchToCounter, make([]byte, 4*count)))
	p.Relocations = map[uint32]program.Relocation{}
	const table = start + 4*count + 4
	for n := range uint32(count) { // each case is data, so every trial fails
		p.Relocations[table+4*n] = program.Relocation{Target: table, Part: program.Whole}
	}
	if allocations := testing.AllocsPerRun(1, func() { disasm.New(p) }); allocations > 4*count {
		t.Errorf("it takes %v allocations", allocations)
	}
}

// FuzzCode takes any bytes for code, with a function at every sixteenth word. It keeps them short, for the sake of speed.
func FuzzCode(f *testing.F) {
	const longest = 512
	for _, m := range machines {
		machine := program.Machine(m.name)
		code := list(f, sample(f, m)).Program().Sections[0].Data
		for piece := range slices.Chunk(slices.Concat(randomProgram(machine, 0, 1000).Sections[0].Data, code), longest/4) {
			f.Add(machine == program.ARM, piece)
		}
		f.Add(machine == program.ARM, code)
	}
	f.Fuzz(func(t *testing.T, isARM bool, code []byte) {
		code = code[:min(len(code), longest)]
		p := programOf(program.PowerPC, 0x100, code)
		if isARM {
			p.Machine = program.ARM
		}
		for at := 0; at < len(code); at += 64 {
			p.Symbols = append(p.Symbols, program.Symbol{Address: 0x100 + uint32(at), Kind: program.Function})
		}
		l := disasm.New(p)
		whole(t, l, l.Assembly)
		whole(t, l, l.Pseudocode)
	})
}
