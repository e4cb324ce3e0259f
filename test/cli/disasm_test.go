package cli_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestDisasmAndStandardELF(t *testing.T) {
	dir := t.TempDir()
	arm := testkit.Write(t, dir, "LaunchMe",
		testkit.AssembleAIF(t, `bl 1f; svc 0x11; 1: adr r0, 2f; svc 0x1000e; mov r0, #0; mov pc, lr; 2: .asciz "Hello"; .balign 4, 0`, ""))
	powerPC := testkit.Assemble(t, testkit.PowerPCTools,
		`.type greet, @function; greet: lis r3,1f@ha; addi r3,r3,1f@l; b printf; 1: .asciz "Hello"`)
	wants := func(got []byte, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(strings.Join(strings.Fields(string(got)), " "), text) {
				t.Errorf("%q is not in\n%s", text, got)
			}
		}
	}
	wants(testkit.Run(t, "trowel", "disasm", arm), "100 eb000000 bl sub_108", "svc 0x0001000e ; kprintf", `.string "Hello"`)
	wants(testkit.Run(t, "trowel", "disasm", "--pseudo", "-f", "0X108", arm),
		`// used by start int sub_108(void) { kprintf("Hello"); return 0; }`)
	wants(testkit.Run(t, "trowel", "disasm", "--list", powerPC), "function greet", "import printf")

	var block struct{ Lines []trowel.Line }
	if err := json.Unmarshal(testkit.Run(t, "trowel", "disasm", "--json", "--pseudo", "-f", "GREET", powerPC), &block); err != nil {
		t.Fatal(err)
	}
	if call := block.Lines[2]; call.Text != `    return printf("Hello");` || len(call.Links) != 2 || call.Links[1].Address != 0x10000C {
		t.Errorf("the call is %+v", call)
	}

	out := filepath.Join(dir, "out")
	testkit.Run(t, "trowel", "convert", arm, powerPC, "--to", "elf", "-o", out)
	standard := func(name string) string {
		found := testkit.Must(filepath.Glob(filepath.Join(out, name+".elf")))
		if len(found) != 1 {
			t.Fatalf("there is no %s.elf", name)
		}
		return found[0]
	}
	wants(testkit.Run(t, testkit.ARMTools+"objdump", "-d", standard("LaunchMe")), "bl 108 <sub_108>", "<g_118>: 118: 48656c6c")
	wants(testkit.Run(t, testkit.PowerPCTools+"objdump", "-d", standard("code.o")), "<greet>:", "<printf>")

	for says, args := range map[string][]string{"--list names them": {"-f", "nothing", arm},
		"holds no code": {testkit.Write(t, dir, "a.txt", []byte("text\n"))}} {
		said, err := exec.Command("trowel", append([]string{"disasm"}, args...)...).CombinedOutput()
		if wants(said, says); err == nil {
			t.Errorf("%q succeeds", args)
		}
	}
}
