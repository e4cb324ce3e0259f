//go:build linux && !race

package cli_test

import (
	"bytes"
	"compress/zlib"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// describing runs a command on a file, with a description whose function read has this body.
func describing(body string, content []byte, command, says string) trial {
	description := files{"a.star": []byte("format('a', magic='A')\ndef read(f):\n " + body + "\n")}
	return try("input.bin", content, command+" --using a.star", says).beside(description)
}

func TestRunawayDescriptionsAreStopped(t *testing.T) {
	var trials []trial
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
		trials = append(trials, describing(body+"\n member(f)", []byte("A"), "ls FILE", says).blaming("a.star:"))
	}
	endless := describing("while True: member(f.at(0, 1))", []byte("A"), "ls FILE", "more than 250000 members").ofSize(3 << 20)
	wantRefusedInLittle(t, append(trials, endless)...)
}

func TestADescriptionOverALimitIsAWrongCall(t *testing.T) {
	const load = "ls --using FILE FILE"
	wantEndInLittle(t, 2,
		try("long.star", strings.Repeat("#", 256<<10+1), load, "at most 262144 bytes"),
		try("deep.star", "x = 1"+strings.Repeat("+1", 100_000), load, "nested more than 500 deep"),
		try("aligned.star", "format('a', align=1 << 40)", load, "align is at most 1048576"),
	)
}

func TestLimitsOnWhatADescriptionDecodes(t *testing.T) {
	var bomb bytes.Buffer
	packer := testkit.Must(zlib.NewWriterLevel(&bomb, zlib.BestSpeed))
	packer.Write(make([]byte, 70<<20))
	packer.Close()
	short, long := bytes.Repeat([]byte("A"), 100), bytes.Repeat([]byte("A"), 2<<20)
	asA := convertAs("a")
	wantRefusedInLittle(t,
		describing("member(f, f.string('name'))", long, asA, "no zero ends it in the next 1048576 bytes"),
		describing("member(f.unpack('zlib'))", testkit.Bytes(bomb.Bytes(), "."), asA, "unpacks to more than"),
		describing("for _ in range(99): member(f.at(1), codec='zlib')", testkit.Bytes("A", bomb.Bytes()), "ls FILE", "that are left to it"),
		describing("member(f, codec='lzma', size=200000000)", []byte("."), asA, "are said to unpack to 200000000"),
		describing("member(f, codec='lz77-hpi', size=900000000)", short, convert, "are said to unpack to"),
		describing("member(f, codec='lz77-hpi', size=1500000000)", long, convert, "the unpacked data takes"),
		describing("picture(f, 60000, 60000)", []byte("."), asA, "over a limit"),
		describing("for _ in range(50): picture(f.at(0), 2048, 2048, '1bit')", short, convert, "its pictures add up to more than"),
	)
}
