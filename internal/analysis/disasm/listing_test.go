package disasm_test

import (
	"flag"
	"os"
	"path/filepath"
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
	if !strings.Contains(got, "exit(sub_108(") || !strings.Contains(got, "// sub_108 stays assembly") || strings.Count(got, "add ") <= pseudo.MostInstructions {
		t.Errorf("the listing starts\n%.400s", got)
	}
}

// FuzzCode takes any bytes for code, with a function at every sixteenth word.
func FuzzCode(f *testing.F) {
	for _, m := range machines {
		for seed := range uint64(4) {
			f.Add(m.name == "arm", randomProgram(program.Machine(m.name), seed, 1000).Sections[0].Data)
		}
		f.Add(m.name == "arm", list(f, sample(f, m)).Program().Sections[0].Data)
	}
	f.Fuzz(func(t *testing.T, isARM bool, code []byte) {
		p := &program.Program{Machine: program.PowerPC, Sections: []program.Section{{Name: ".text", Address: 0x100, Size: uint32(len(code)), Data: code, Code: true}}}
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
