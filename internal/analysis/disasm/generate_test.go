package disasm_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/formats/m2/elf"
	"github.com/trowel/trowel/internal/formats/threedo/aif"
	"github.com/trowel/trowel/internal/testkit"
)

func list(t testing.TB, data []byte) *disasm.Listing {
	t.Helper()
	f := aif.Format
	if data[0] == 0x7F {
		f = elf.Format
	}
	p, err := f.Program(testkit.Source("program", data))
	if p == nil {
		t.Fatal(err)
	}
	return disasm.New(p)
}

// A machine has templates for random functions of four arguments. In them, {a|b} is a choice, and a capital after % is:
// R a register, N a number below 32, B a byte, W the offset of a word in the frame, L a label, and F an earlier function.
type machine struct {
	name, tools     string
	build           func(t testing.TB, code, pointers string) []byte
	registers       []string
	enter, leave    string
	steps           []string
	branch, jump    string
	label           string // it counts down, so that every loop ends
	call, selection string
}

const armCondition = "{eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le}"

var arm = machine{
	name: "arm", tools: testkit.ARMTools, build: testkit.AssembleAIF,
	registers: []string{"r0", "r1", "r2", "r3", "r4", "r5"},
	enter: `mov ip, sp; push {r4-r7, fp, ip, lr, pc}; sub fp, ip, #4; sub sp, sp, #16; stm sp, {r0-r3}
		mov r4, r1; eor r5, r0, r2; mov r7, #20; cmp r0, r3`,
	leave: "eor r0, r0, r1, ror #3; add r0, r0, r2; eor r0, r0, r3; add r0, r0, r4; sub r0, r0, r5; ldmdb fp, {r4-r7, fp, sp, pc}",
	steps: []string{
		"{and|eor|sub|rsb|add|adc|sbc|rsc|orr|bic}{|s}{|||" + armCondition + "} %R, %R, " +
			"{%R|#%B|#0xff000000|%R, {lsl|lsr|asr|ror} #%N|%R, rrx}",
		"{mov|mvn}{|s}{|" + armCondition + "} %R, {%R|#%B|%R, {lsl|lsr|asr|ror} #%N|%R, {lsr|asr} #32}",
		"{cmp|cmn|tst|teq}{||" + armCondition + "} %R, {%R|#0|#%B}",
		"and r6, %R, #15; add r6, r6, #1; {add|ands} %R, %R, %R, {lsl|lsr|asr|ror} r6",
		"moveq %R, #1; movne %R, #0; addeq %R, %R, #%B",
		"mov r6, %R; {mul %R, r6, %R|mla %R, r6, %R, %R}",
		"{ldr|str}{|" + armCondition + "} %R, [sp, #%W]",
		"{push {r1, r4}; pop {r2, r3}|stmib sp, {r0, r5}|ldmia sp, {r1, r2}|str %R, [sp, #-4]!; ldr %R, [sp], #4}",
		"mov r6, %R, lsl #{16|24}; mov %R, r6, {asr|lsr} #{16|24}",
	},
	branch: "{cmp %R, %R; |cmp %R, #%B; |}b" + armCondition + " %L", jump: "b %L",
	label:     "subs r7, r7, #1; bmi %E; cmp %R, %R",
	call:      "bl %F; mov r1, r4; mov r2, r5; mov r3, #%B; cmp r0, r1",
	selection: "and r6, %R, #7; cmp r6, #3; addls pc, pc, r6, lsl #2; b %L; b %L; b %L; b %L; b %L",
}

var powerPC = machine{
	name: "powerpc", tools: testkit.PowerPCTools,
	build: func(t testing.TB, code, _ string) []byte {
		return testkit.Must(os.ReadFile(testkit.Assemble(t, testkit.PowerPCTools, code)))
	},
	registers: []string{"r3", "r4", "r5", "r6", "r30", "r31"},
	enter: `stwu r1,-48(r1); mflr r0; stmw r29,36(r1); stw r0,52(r1); stw r3,8(r1); stw r4,12(r1); stw r5,16(r1); stw r6,20(r1)
		mr r30,r4; addc r31,r3,r5; li r29,20; cmpw r3,r6; cmplw cr1,r4,r5`,
	leave: `rotlwi r4,r4,3; xor r3,r3,r4; add r3,r3,r5; xor r3,r3,r6; add r3,r3,r30; subf r3,r31,r3
		lwz r0,52(r1); lmw r29,36(r1); mtlr r0; addi r1,r1,48; blr`,
	steps: []string{
		"{add|subf|addc|subfc|adde|subfe|mullw|mulhw|mulhwu|and|andc|or|orc|xor|nor|nand|eqv}{|.} %R,%R,%R",
		"{addi|addis|addic|addic.|subfic|mulli} %R,%R,{%B|-%B|-1|0}",
		"{ori|oris|xori|xoris|andi.|andis.} %R,%R,{%B|0xffff}",
		"{neg|addze|addme|subfze|subfme|cntlzw|extsb|extsh|mr}{|.} %R,%R",
		"{rlwinm|rlwimi|rlwinm.} %R,%R,%N,%N,%N", "{srawi|slwi|srwi|clrlwi} %R,%R,%N",
		"andi. r12,%R,31; {slw|srw|sraw|rotlw} %R,%R,r12",
		"ori r12,%R,1; clrlwi r12,r12,20; {divw|divwu} %R,%R,r12",
		"{cmpw|cmplw} {cr0|cr1},%R,%R",
		"{cror|crand|crxor|crnor|creqv|crandc|crorc|crnand} {lt|eq|4*cr1+gt},{lt|gt|eq|4*cr1+lt},{gt|eq|4*cr1+eq}",
		"mfcr r12; rlwinm r12,r12,{1|2|3|5},31,31; add %R,%R,r12",
		"{lwz|stw} %R,8+%W(r1)", "li %R,%B",
		"li r12,3; mtctr r12; 1: add %R,%R,%R; bdnz 1b",
	},
	branch: "{cmpw %R,%R; |cmplwi %R,%B; |}b{eq|ne|lt|ge|gt|le} {cr0|cr0|cr1},%L", jump: "b %L",
	label: "addic. r29,r29,-1; blt %E",
	call:  "bl %F; mr r4,r30; addc r5,r31,r3; li r6,%B; cmpw r3,r4; cmplw cr1,r4,r5",
	selection: `andi. r12,%R,7; cmplwi r12,3; bgt %L; slwi r12,r12,2; addis r11,r12,2f@ha; lwz r11,2f@l(r11); mtctr r11; bctr
		2: .long %L, %L, %L, %L`,
}

var machines = []machine{arm, powerPC}

var choice, hole = regexp.MustCompile(`\{[^{}]*\|[^{}]*\}`), regexp.MustCompile(`%[A-Z]`)

// generate returns functions fn0, fn1 and so on, whose control flow is arbitrary.
func generate(m machine, seed uint64, count int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	lists := strings.NewReplacer("{r0, r5}", "<r0, r5>", "{r1, r2}", "<r1, r2>", "{r1, r4}", "<r1, r4>", "{r2, r3}", "<r2, r3>")
	var source strings.Builder
	for f := range count {
		labels := 1 + random.IntN(8)
		put := func(template string, here int) {
			for template = lists.Replace(template); choice.MatchString(template); {
				template = choice.ReplaceAllStringFunc(template, func(s string) string {
					options := strings.Split(s[1:len(s)-1], "|")
					return options[random.IntN(len(options))]
				})
			}
			template = strings.NewReplacer("<", "{", ">", "}").Replace(template)
			fmt.Fprintln(&source, hole.ReplaceAllStringFunc(template, func(s string) string {
				label := fmt.Sprintf(".L%d_%d", f, min(labels, here+1+random.IntN(3)))
				if random.IntN(5) == 0 {
					label = fmt.Sprintf(".Lback%d_%d", f, random.IntN(here+1))
				}
				return map[string]string{"%R": m.registers[random.IntN(len(m.registers))], "%N": fmt.Sprint(1 + random.IntN(31)),
					"%B": fmt.Sprint(random.IntN(256) >> random.IntN(8)), "%W": fmt.Sprint(4 * random.IntN(4)), "%L": label,
					"%E": fmt.Sprintf(".L%d_%d", f, labels), "%F": fmt.Sprint("fn", random.IntN(3))}[s]
			}))
		}
		fmt.Fprintf(&source, ".type fn%d, %%function\nfn%[1]d: %s\n", f, m.enter)
		for here := range labels {
			fmt.Fprintf(&source, ".L%d_%d:\n", f, here)
			for range random.IntN(5) {
				put(m.steps[random.IntN(len(m.steps))], here)
			}
			switch n := random.IntN(12); {
			case n == 0 && f >= 3:
				put(m.call, here)
			case n == 1:
				put(m.selection, here)
			case n < 4:
				put(m.branch+"; "+m.jump, here)
			default:
				put(m.branch, here)
			}
		}
		fmt.Fprintf(&source, ".L%d_%d: %s\n", f, labels, m.leave)
		for here := range labels {
			put(fmt.Sprintf(".Lback%d_%d: %s; b .L%[1]d_%[2]d", f, here, m.label), here)
		}
	}
	return source.String()
}
