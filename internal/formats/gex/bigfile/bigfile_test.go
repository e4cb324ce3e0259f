package bigfile

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func sectors(fill string, pieces ...any) []byte {
	data := testkit.Bytes(pieces...)
	return append(data, strings.Repeat(fill, -len(data)&2047)...)
}

var (
	// three has junk between its members, and none after the last.
	three = testkit.Bytes(sectors("?", 3, 0, 0, 0, 0x2A39723E, 3, 2048, 7, 0, 4096, 8, 4, 4096), sectors("?", "one"), "last")
	alpha = testkit.Bytes(2, 0, 0, 0, 0x2A39723E, 1, 2, 0x2E636261, 3, 4, "paralli/carton1b.par\x00abc.x\x00\x00")
)

func TestDetectionIsStrict(t *testing.T) {
	if Format.Probe(testkit.Source("bigfile", three)).Score != format.Certain || Names.Probe(testkit.Source("a.big", three)).Score != 0 {
		t.Error("a bigfile is not taken for one")
	}
	with := func(at int, b byte) []byte { return testkit.Bytes(three[:at], b, three[at+1:]) }
	for name, data := range map[string][]byte{
		"no members": with(3, 0), "reserved word": with(9, 1), "first offset": with(26, 0x10), "unaligned": with(51, 1),
		"cut": three[:len(three)-1], "long tail": testkit.Bytes(three, make([]byte, 2049)), "zeros": make([]byte, 8192),
	} {
		if Format.Probe(testkit.Source("bigfile", data)).Score != 0 {
			t.Errorf("%s: it is taken for a bigfile", name)
		}
	}
}

func TestDataAfterTheLastMemberIsReported(t *testing.T) {
	whole, longer := testkit.Source("a", three), testkit.Source("a", testkit.Bytes(three, "a stowaway"))
	testkit.Must(members(whole))
	testkit.Must(members(longer))
	testkit.WantEqual(t, "the warnings", whole.Warnings())
	if said := longer.Warnings(); len(said) != 1 || !strings.Contains(said[0], "the 10 bytes from offset 4100") {
		t.Errorf("the warnings are %q", said)
	}
}

func TestZerosAreNoEmptyBigfile(t *testing.T) {
	_, err := members(testkit.Source("a", make([]byte, 100)))
	testkit.WantError(t, err, fault.ErrDamaged, "count at offset 0")
}

func TestNames(t *testing.T) {
	src := testkit.Source("grave1.big", alpha)
	facts, rows := testkit.Must(Names.Describe(src)), testkit.Must(testkit.Decode[*media.Table](t, Names, src)).Rows
	if Names.Probe(src).Score == 0 || facts["hash_rule"] != "whole-words" || facts["hashes_confirmed"] != 2 || rows[0][1] != "2A39723E" {
		t.Errorf("the facts are %v, and the rows %v", facts, rows)
	}
	got := testkit.Must(members(testkit.Source("bigfile", three, "names=x, paralli/carton1b.par")))
	if got[0].Label != "paralli/carton1b.par" || got[1].Label != "" {
		t.Errorf("the members are %+v", got)
	}
}

func TestRebuild(t *testing.T) {
	src := testkit.Source("bigfile", three)
	if got := testkit.Must(testkit.Rebuild(Format, src, nil)).Data; !bytes.Equal(got, three) {
		t.Error("with no change it is another file")
	}
	long := bytes.Repeat([]byte{9}, 2049)
	want := testkit.Bytes(sectors("?", 3, 0, 0, 0, 0x2A39723E, 3, 2048, 7, 2049, 4096, 8, 2, 8192), sectors("?", "one"),
		sectors("\x00", long), "hi")
	if got := testkit.Must(testkit.Rebuild(Format, src, map[int][]byte{1: long, 2: []byte("hi")})).Data; !bytes.Equal(got, want) {
		t.Errorf("the table is %x, and the size %d", got[:52], len(got))
	}
}

func TestPack(t *testing.T) {
	file := func(path string) format.Member { return format.MemberOf(path, []byte(path)) }
	inner := testkit.Bytes(sectors("\x00", 1, 0, 0, 0, 1, 7, 2048), sectors("\x00", "002/001"))
	want := testkit.Bytes(sectors("\x00", 2, 0, 0, 0, 1, 5, 2048, 2, 4096, 4096), sectors("\x00", "1.bin"), inner)
	if got := testkit.Must(testkit.Pack(Format, []format.Member{file("002/001"), file("1.bin")})).Data; !bytes.Equal(got, want) {
		t.Errorf("the table is %x, and the size %d", got[:40], len(got))
	}
	if got := testkit.Must(testkit.Pack(Format, []format.Member{file("paralli/carton1b.par")})).Data; !bytes.HasPrefix(got[2048+16:],
		testkit.Bytes(0x2A39723E)) {
		t.Error("a named member's id is not its hash")
	}
	_, err := testkit.Pack(Format, []format.Member{file("001"), file("003")})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "003 stands where member 002", "--dedupe")
}

func FuzzFormat(f *testing.F) { testkit.Fuzz(f, Format, three) }
func FuzzNames(f *testing.F)  { testkit.Fuzz(f, Names, alpha) }
