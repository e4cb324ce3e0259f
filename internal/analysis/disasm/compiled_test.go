package disasm_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/testkit"
)

var seeds = flag.Uint64("seeds", 1, "how many programs TestCompiledPseudocode generates")

// A driver calls functions under Linux and writes their results.
var drivers = map[string]struct{ emulator, start, call, end string }{
	"arm": {"qemu-armeb", ".syntax unified; .globl _start; _start: sub r8, sp, #0x10000; mov r9, r8; sub sp, r8, #16",
		"adr r0, 1f; ldm r0, {r0-r3}; b 2f; 1: .long %d, %d, %d, %d; 2: bl fn%d; str r0, [r9], #4",
		"mov r0, #1; mov r1, r8; sub r2, r9, r8; mov r7, #4; svc 0; mov r0, #0; mov r7, #1; svc 0"},
	"powerpc": {"qemu-ppc", ".globl _start; _start: addis r14,r1,-1; addi r15,r14,-4; addi r1,r14,-64",
		"bl 1f; .long %d, %d, %d, %d; 1: mflr r7; lswi r3,r7,16; bl fn%d; stwu r3,4(r15)",
		"li r3,1; mr r4,r14; subf r5,r14,r15; addi r5,r5,4; li r0,4; sc; li r3,0; li r0,1; sc"},
}

const prelude = `#include <stdio.h>
typedef unsigned u32; typedef short s16; typedef signed char s8;
static int rotl(u32 x, int n) { return n ? x << n | x >> (32 - n) : x; }
static int clz(u32 x) { return x ? __builtin_clz(x) : 32; }
static int mulhw(int a, int b) { return (long long)a * b >> 32; }
static int mulhwu(u32 a, u32 b) { return (unsigned long long)a * b >> 32; }
#define _ 0
`

// TestCompiledPseudocode holds the text itself to the processor: gcc compiles it, and QEMU runs the code that it came from.
func TestCompiledPseudocode(t *testing.T) {
	const count, tries = 120, 8
	for seed := range *seeds {
		for _, m := range machines {
			code, random, d := generate(m, 100+seed, count), rand.New(rand.NewPCG(seed, 1)), drivers[m.name]
			l := list(t, m.build(t, code, ""))
			var functions []string
			calls, main := d.start+"\n", ""
			for _, b := range l.Blocks() {
				if b.Kind != disasm.Function || l.Program().Word(b.Address) != l.Program().Word(l.Blocks()[0].Address) {
					continue
				}
				source := ""
				l.Pseudocode(b, func(line ir.Line) { source += line.Text + "\n" })
				parameters := strings.Count(regexp.MustCompile(`(?m)^\w+ .*`).FindString(source), "int a")
				for range tries {
					var values []any
					for range 4 {
						kinds := []int32{random.Int32N(4), random.Int32N(256), -random.Int32N(4), int32(random.Uint32())}
						values = append(values, kinds[random.IntN(4)])
					}
					calls += fmt.Sprintf(d.call+"\n", append(values[:4:4], len(functions))...)
					arguments := strings.Join(strings.Fields(fmt.Sprintln(values[:parameters]...)), ",")
					main += fmt.Sprintf("printf(\"%%u\\n\", %s(%s));\n", b.Name, arguments)
				}
				functions = append(functions, source)
			}
			if len(functions) != count {
				t.Fatalf("%s: %d functions were found, want %d", m.name, len(functions), count)
			}
			object := testkit.Assemble(t, m.tools, calls+d.end+"\n"+code)
			testkit.Run(t, m.tools+"ld", "-EB", "-o", object+".elf", object)
			want := testkit.Run(t, d.emulator, object+".elf")
			compiled := filepath.Join(t.TempDir(), "compiled")
			testkit.Run(t, "gcc", "-w", "-fwrapv", "-o", compiled,
				testkit.Write(t, t.TempDir(), "pseudo.c", []byte(prelude+strings.Join(functions, "")+"int main(void) {\n"+main+"}\n")))
			got := strings.Fields(string(testkit.Run(t, compiled)))
			if len(got) != count*tries || len(want) != 4*len(got) {
				t.Fatalf("%s: %d results and %d bytes", m.name, len(got), len(want))
			}
			for i, result := range got {
				if expected := fmt.Sprint(binary.BigEndian.Uint32(want[4*i:])); result != expected {
					t.Fatalf("%s, seed %d: fn%d gives %s, want %s:\n%s", m.name, seed, i/tries, result, expected, functions[i/tries])
				}
			}
		}
	}
}
