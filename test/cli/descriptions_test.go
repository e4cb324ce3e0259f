//go:build linux && !race

package cli_test

import (
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestRunawayDescriptionsAreStopped(t *testing.T) {
	const values, doubled = "MB of values", "x = [1]\n for _ in range(80): x = [x, x]\n "
	for body, says := range map[string]string{
		"while True: pass":                                   "more than 20000000 steps",
		"read(f)":                                            "nested more than 200 deep",
		"while True: member(f)":                              "more members and parts than the file has bytes",
		"'x' * 900000000":                                    values,
		"[0] * 900000000":                                    values,
		"list(range(900000000))":                             values,
		"max(range(1 << 60))":                                values,
		"print(*range(900000000))":                           values,
		"[n for n in range(900000000)]":                      "over a limit",
		"{n: n for n in range(900000000)}":                   values,
		"x = 'x'\n while True: x += x":                       values,
		"x = [1]\n while True: x.extend(x)":                  values,
		"x = []\n while True: x.append(f.u8)":                values,
		"x = 'x' * 99999\n x.replace('x', x)":                values,
		"x = 'x' * 99999\n getattr(x, 'join')([''] * 99999)": values,
		"x = 'x' * 99999\n ('{0}' * 99999).format(x)":        values,
		"x = 'x' * 99999\n '%(a)s' * 99999 % {'a': x}":       values,
		doubled + "str(x)":                                   values,
		"x = 3\n while True: x *= x":                         "more than 1024 bits",
		"x = 3\n while True: x += x":                         "more than 1024 bits",
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			description := testkit.Write(t, dir, "runaway.star", []byte("format('a', magic='A')\ndef read(f):\n "+body+"\n member(f)\n"))
			file := testkit.Write(t, dir, "a", []byte("A"))
			wantRefusedInLittle(t, []string{"ls", "--using", description, file}, "runaway.star:", says)
		})
	}
}
