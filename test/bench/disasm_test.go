//go:build linux

package bench

import (
	"path/filepath"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkDisasm lists about a megabyte of small functions. objdump gets the same program as a standard ELF.
func BenchmarkDisasm(b *testing.B) {
	binary := buildTrowel(b)
	programs := map[string]string{
		testkit.ARMTools: testkit.Write(b, b.TempDir(), "arm", testkit.AssembleAIF(b, `3: mov pc, lr
			.rept 12000
			mov ip, sp; push {r4, r5, fp, ip, lr, pc}; sub fp, ip, #4; mov r4, r0; mov r5, #0
			1: ldr r0, [r4, r5, lsl #2]; cmp r0, #0; addne r0, r0, r5; strne r0, [r4, #8]; blne 3b; add r5, r5, #1; cmp r5, #10; blt 1b
			adr r0, 2f; mov r1, r5; svc 0x1000e; mov r0, #0; ldmdb fp, {r4, r5, fp, sp, pc}
			2: .asciz "made %d\n"; .balign 4, 0
			.endr`, "")),
		testkit.PowerPCTools: testkit.Assemble(b, testkit.PowerPCTools, `.rept 10000
			stwu r1,-16(r1); mflr r0; stmw r30,8(r1); stw r0,20(r1); addi r30,r3,0; li r31,10
			1: lwzu r3,4(r30); cmpwi r3,0; beq 2f; add r3,r3,r31; stw r3,8(r30); bl DeleteItem
			2: addic. r31,r31,-1; bne 1b; lis r3,3f@ha; addi r3,r3,3f@l; addi r4,r30,0; bl printf
			lwz r0,20(r1); lmw r30,8(r1); mtlr r0; addi r1,r1,16; blr
			3: .asciz "made %d\n"; .balign 4, 0
			.endr`),
	}
	for _, tools := range []string{testkit.ARMTools, testkit.PowerPCTools} {
		b.Run(tools+"objdump", func(b *testing.B) {
			out := b.TempDir()
			testkit.Run(b, binary, "convert", programs[tools], "--to", "elf", "-o", out)
			standard := filepath.Join(out, filepath.Base(programs[tools])+".elf")
			race(b, 11, func(string) []string { return []string{binary, "disasm", programs[tools]} },
				func(string) []string { return []string{testkit.Tool(b, tools+"objdump"), "-d", standard} })
			pseudo := measure(b, binary, "disasm", "--pseudo", programs[tools])
			b.ReportMetric(pseudo.cpu.Seconds(), "pseudo-cpu-s")
			b.ReportMetric(pseudo.peakMB, "pseudo-MB")
		})
	}
}
