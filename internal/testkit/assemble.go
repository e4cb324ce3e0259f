package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// The prefixes of Debian's binutils.
const (
	ARMTools     = "arm-none-eabi-"
	PowerPCTools = "powerpc-linux-gnu-"
)

// Assemble returns the path of a big-endian object file.
func Assemble(t testing.TB, tools, source string) string {
	t.Helper()
	dir := t.TempDir()
	object := filepath.Join(dir, "code.o")
	flags := map[string][]string{ARMTools: {"-EB", "-march=armv3", "-W"}, PowerPCTools: {"-mregnames", "-m603"}}[tools]
	Run(t, tools+"as", append(flags, "-o", object, Write(t, dir, "code.s", []byte(source+"\n")))...)
	return object
}

// AssembleAIF returns a 3DO program that is entered at the start of some ARM code.
// The code's words that hold addresses need labels, which are given as pointers.
func AssembleAIF(t testing.TB, code, pointers string) []byte {
	t.Helper()
	object := Assemble(t, ARMTools, `.syntax unified
		aif_start: mov r0, r0; bl aif_relocate; mov r0, r0; bl aif_entry; svc 0x11
		.long aif_relocate - aif_start, 0, 0, 256, 0, 0, 0, 32
		.org 0x100
		aif_entry: `+code+`
		.ltorg; .balign 4, 0
		aif_relocate: .space 184
		bss = aif_relocate
		.long `+pointers+`
		.long -1`)
	Run(t, ARMTools+"ld", "-EB", "-Ttext=0", "-e0", "-o", object+".elf", object)
	Run(t, ARMTools+"objcopy", "-Obinary", "-j.text", object+".elf", object+".aif")
	return Must(os.ReadFile(object + ".aif"))
}
