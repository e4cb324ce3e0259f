//go:build linux && !race

package cli_test

import (
	"bytes"
	"compress/zlib"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// wantEndInLittle is wantRefusedInLittle for any exit status.
func wantEndInLittle(t *testing.T, status int, says string, args ...string) {
	t.Helper()
	const capped = `ulimit -d 262144 -t 5 && exec trowel "$@"`
	command := exec.Command("bash", append([]string{"-c", capped, "-"}, args...)...)
	said, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !bytes.Contains(said, []byte(says)) {
		t.Errorf("%v, where %q was wanted: %.600s", err, says, said)
	}
}

// A search that runs out is no failure, but it says where it stopped.
func TestDiggingStopsAtItsLimitsInLittleMemoryAndTime(t *testing.T) {
	const flags, packed = 0x47660020, 0x200
	falseHeader := testkit.Bytes(flags|packed, 0xFFC5, 0x0F003F)
	tile := testkit.Bytes(flags, 0x1D6, 0x00021007, bytes.Repeat([]byte{0x12, 0x34}, 64))
	for name, c := range map[string]struct {
		start         []byte
		size          int64 // if zeros follow
		command, says string
	}{
		"cels":          {start: bytes.Repeat(tile, 50_100), command: "probe", says: "the search stopped after 50000"},
		"false headers": {start: bytes.Repeat(falseHeader, 80_000), command: "ls --format found", says: "used up its allowance"},
		"stretches":     {size: 33 << 20, command: "ls --format found", says: "only within stretches of 32 MB"},
		"magic numbers": {start: bytes.Repeat([]byte("RIFF"), 250_000), command: "ls --format carved", says: "only the first 781 KB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := testkit.Write(t, t.TempDir(), "pack", c.start)
			if err := os.Truncate(file, max(c.size, int64(len(c.start)))); err != nil {
				t.Fatal(err)
			}
			wantEndInLittle(t, 0, c.says, append(strings.Fields(c.command), file)...)
		})
	}
}

func TestADescriptionOverALimitIsAWrongCall(t *testing.T) {
	for says, text := range map[string]string{
		"at most 262144 bytes":      strings.Repeat("#", 256<<10+1),
		"nested more than 500 deep": "x = 1" + strings.Repeat("+1", 100_000),
		"align is at most 1048576":  "format('a', align=1 << 40)",
	} {
		description := testkit.Write(t, t.TempDir(), "a.star", []byte(text))
		wantEndInLittle(t, 2, says, "ls", "--using", description, description)
	}
}

func TestLimitsOfDescriptionsHoldInLittleMemoryAndTime(t *testing.T) {
	var bomb bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&bomb, zlib.BestSpeed)
	packer.Write(make([]byte, 70<<20))
	packer.Close()
	const opening = "format('a')\ndef read(f):\n "
	for name, c := range map[string]struct {
		text string
		file []byte
		says string
	}{
		"string":   {opening + "member(f, f.string('name'))", bytes.Repeat([]byte("x"), 2<<20), "no zero ends it in the next 1048576 bytes"},
		"unpacked": {opening + "member(f.unpack('zlib'))", bomb.Bytes(), "unpacks to more than"},
		"stated":   {opening + "member(f, codec='lzma', size=200000000)", nil, "are said to unpack to 200000000"},
		"pixels":   {opening + "picture(f, 60000, 60000)", nil, "over a limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			description, file := testkit.Write(t, dir, "a.star", []byte(c.text)), testkit.Write(t, dir, "a", testkit.Bytes(c.file, "."))
			wantRefusedInLittle(t, []string{"convert", "--using", description, "--format", "a", file, "-o", dir + "/out"}, c.says)
		})
	}
}
