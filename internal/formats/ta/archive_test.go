package ta_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/testkit"
)

// unpack returns the files that can be read, and the errors of the listing and of the others.
func unpack(archive []byte) (files, error) {
	found := files{}
	members, err := hpi.Format.Members(testkit.Source("a.ufo", archive))
	for _, m := range members {
		if m.Folder {
			continue
		}
		data, lost := testkit.Content(m)
		if err = fault.Join(err, lost); lost == nil {
			found[strings.Join(m.Path, "/")] = data
		}
	}
	return found, err
}

func wantFiles(t *testing.T, archive []byte, want files) {
	t.Helper()
	if got, err := unpack(archive); err != nil || !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d files differ from the %d wanted: %v", len(got), len(want), err)
	}
}

// oneFile is an archive of d/a, stored and with no cipher.
var oneFile = le("HAPI", 0x10000, 67, 0, 20,
	1, 28, 37, 39, byte(1), "d\x00",
	1, 47, 56, 58, byte(0), "a\x00",
	67, 5, byte(0), "hello", "Copyright 1997 Cavedog Entertainment")

func TestPackLaysOutAsTheGamesPackerDoes(t *testing.T) {
	one := files{"d/a": []byte("hello")}
	testkit.WantEqual(t, "with no key", one.packed("compression=stored", "key=0"), oneFile...)
	enciphered := patched(oneFile, 12, 0x7D)
	for at := 20; at < 72; at++ {
		enciphered[at] ^= 0xF5 ^ byte(at)
	}
	testkit.WantEqual(t, "with a key", one.packed("compression=stored", "key=125"), enciphered...)
	wantFiles(t, patched(oneFile, 12, 0xFF), one)
}

func TestArchivesSurvivePackingAndRebuilding(t *testing.T) {
	noise := testkit.Noise(0, 70_000)
	for _, method := range []string{"stored", "lz77", "zlib"} {
		all := files{"a/b/Café.txt": []byte("x"), "a/empty": nil, "chunk": make([]byte, 65536), "noise": noise,
			"text": bytes.Repeat([]byte("tank "), 30_000)}
		archive := all.packed("compression=" + method)
		wantFiles(t, archive, all)

		all["a/b/Café.txt"] = noise[:66_000]
		rebuilt := testkit.Must(testkit.Rebuild(hpi.Format, testkit.Source("a.ufo", archive), map[int][]byte{2: all["a/b/Café.txt"]}))
		if !bytes.Equal(rebuilt.Data, all.packed("compression="+method)) {
			t.Errorf("%s: rebuilding and packing differ", method)
		}
		wantFiles(t, rebuilt.Data, all)
	}
}

func TestPackRefusesWhatTheGameCannotFind(t *testing.T) {
	for want, all := range map[string]files{
		"letter case": {"d/a": nil, "D/A": nil}, "Windows-1252": {"戦車": nil}, "backslash": {`a\b`: nil},
	} {
		_, err := testkit.Pack(hpi.Format, all.members())
		testkit.WantError(t, err, fault.ErrDoesNotFit, want)
	}
}

func TestDamagedChunkCostsOnlyItsFile(t *testing.T) {
	archive := files{"a": []byte("first"), "b": []byte("second")}.packed("key=0")
	archive[bytes.Index(archive, []byte("SQSH"))+20]++
	got, err := unpack(archive)
	testkit.WantError(t, err, fault.ErrDamaged, "checksum")
	if len(got) != 1 || string(got["b"]) != "second" {
		t.Errorf("what is left: %q", got)
	}
}

func TestDamagedDirectories(t *testing.T) {
	huge := patched(oneFile, 62, 1<<31)
	huge[66] = 2
	for want, archive := range map[string][]byte{
		"cycle": patched(oneFile, 32, 20), "entries": patched(oneFile, 39, 1<<30), "name": patched(oneFile, 47, 1<<20),
		"cannot be packed": huge,
	} {
		_, err := unpack(archive)
		testkit.WantError(t, err, fault.ErrDamaged, want)
	}
}

func TestLastOfTwoEqualNamesKeepsIt(t *testing.T) {
	archive := bytes.Replace(files{"a.x": []byte("old"), "b.x": []byte("new")}.packed("key=0"), []byte("b.x"), []byte("A.X"), 1)
	wantFiles(t, archive, files{"a~2.x": []byte("old"), "A.X": []byte("new")})
}

func TestKingdomsHoldsWhatTheFirstVersionDoes(t *testing.T) {
	want := testkit.Must(unpack(corpus(t, "archives/stored.ufo")))
	for _, method := range []string{"stored", "zlib"} {
		wantFiles(t, corpus(t, fmt.Sprintf("archives/kingdoms-%s.hpi", method)), want)
	}
}

func FuzzArchive(f *testing.F) {
	kingdoms := le("HAPI", 0x20000, 32, 44, 76, 3, 79, 0, 0, 0, 0, 20, 1, 1, 79, 2, 0, 0, 0, "\x00a\x00", "hi")
	some := files{"d/a": []byte("hello, hello")}
	testkit.Fuzz(f, hpi.Format, oneFile, kingdoms, some.packed("key=0"), some.packed("compression=zlib"))
}
