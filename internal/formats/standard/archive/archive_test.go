package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bodgit/sevenzip"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// filters are the coders of Delta, x86, PowerPC, ARM, SPARC and ARM64.
var filters = []string{
	"\x21\x03\x01\x08", "\x04\x03\x03\x01\x03", "\x04\x03\x03\x02\x05", "\x04\x03\x03\x05\x01", "\x04\x03\x03\x08\x05", "\x01\x0A",
}

func TestEveryWayOfPacking7z(t *testing.T) {
	dir, want := t.TempDir(), map[string]string{"a.exe": "MZ short", "b": strings.Repeat("long text, ", 3000), "empty": ""}
	for name, content := range want {
		testkit.Write(t, dir, name, []byte(content))
	}
	for _, way := range []string{"-mx9", "-ms=off", "-mhc=off", "-m0=LZMA:lc=0", "-m0=PPMd:o=32", "-m0=Copy", "-m0=BZip2", "-mf=BCJ2",
		"-m0=Deflate64", "-mf=Delta:1", "-mf=Delta:7", "-mf=Delta:256", "-psecret", "-psecret -m0=Copy", "-psecret -mhe"} {
		path := filepath.Join(t.TempDir(), "a.7z")
		testkit.Run(t, "7z", append([]string{"a", path, dir + "/*"}, strings.Fields(way)...)...)
		members, err := SevenZip.Members(testkit.Source("a.7z", testkit.Must(os.ReadFile(path))))
		got := make(map[string]string)
		for _, member := range members {
			var content strings.Builder
			err = fault.Join(err, member.CopyTo(&content))
			got[member.Path[0]] = content.String()
		}
		if strings.HasPrefix(way, "-p") {
			wantUnsupported(t, err, "password")
		} else if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s gives other files: %v", way, err)
		}
	}
}

// Few packed bytes get little memory, and repeated noise of two values makes a large model of them.
func TestPPMdModelThatGrowsFast(t *testing.T) {
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]byte, 20000)
	for i := range noise {
		noise[i] = byte(random.IntN(2))
	}
	path, want := filepath.Join(t.TempDir(), "a.7z"), bytes.Repeat(noise, 30)
	testkit.Run(t, "7z", "a", "-m0=PPMd:o=32", path, testkit.Write(t, t.TempDir(), "a", want))
	var got bytes.Buffer
	err := testkit.Must(SevenZip.Members(testkit.Source("a.7z", testkit.Must(os.ReadFile(path)))))[0].CopyTo(&got)
	if err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("it gives other bytes: %v", err)
	}
}

func TestFiltersStopWhereTheirInputEnds(t *testing.T) {
	for _, coder := range filters {
		file := testkit.SevenZip([]byte("some text"), testkit.SevenZipHeader("a", coder, 9, 100))
		err := testkit.Must(SevenZip.Members(testkit.Source("a.7z", file)))[0].CopyTo(io.Discard)
		testkit.WantError(t, err, fault.ErrDamaged, "9 bytes, not its stated 100")
	}
}

func TestAnUnknownMethodIsNoDamage(t *testing.T) {
	file := testkit.SevenZip([]byte("some text"), testkit.SevenZipHeader("a", "\x03\x04\x01\x07", 9, 100))
	wantUnsupported(t, testkit.Must(SevenZip.Members(testkit.Source("a.7z", file)))[0].CopyTo(io.Discard), "method 040107")
}

func wantUnsupported(t *testing.T, err error, cause string) {
	t.Helper()
	if testkit.WantError(t, err, fault.ErrUnsupported, cause); errors.Is(err, fault.ErrDamaged) {
		t.Errorf("it is called damaged: %v", err)
	}
}

// The library keeps one table of methods for the whole program.
func TestAProgramKeepsItsOwnDecoderAndWeKeepOurs(t *testing.T) {
	errTheirs := errors.New("the program's own")
	theirs := func([]byte, uint64, []io.ReadCloser) (io.ReadCloser, error) { return nil, errTheirs }
	sevenzip.RegisterDecompressor([]byte(sevenZipDelta), theirs)
	file := testkit.SevenZip([]byte("a\x01\x01"), testkit.SevenZipHeader("a", "\x21\x03\x01\x00", 3, 3))
	if got, err := testkit.Content(testkit.Must(SevenZip.Members(testkit.Source("a.7z", file)))[0]); string(got) != "abc" {
		t.Errorf("it gives %q: %v", got, err)
	}
	_, err := testkit.Must(sevenzip.NewReader(bytes.NewReader(file), int64(len(file)))).File[0].Open()
	testkit.WantError(t, err, errTheirs)
}

func TestZipNames(t *testing.T) {
	const soft = "\x83\x5C\x83\x74\x83\x67\x95\x5C" // in Shift-JIS, with two backslashes
	field := func(of, name string) []byte {
		return testkit.Little(uint16(0x7075), uint16(5+len(name)), byte(1), int(crc32.ChecksumIEEE([]byte(of))), name)
	}
	for _, c := range []struct {
		stored, setting, want string
		extra                 []byte
		warnings              int
	}{
		{stored: "???/a", extra: field("???/a", "ゲーム/a"), want: "ゲーム|a"},
		{stored: "renamed", extra: field("old", "ゲーム"), want: "renamed"},
		{stored: soft + `\` + soft, setting: "charset=shift-jis", want: "ソフト表|ソフト表"},
		{stored: "é", setting: "charset=shift-jis", want: "é"},
		{stored: "caf\x82", want: "café", warnings: 1},
		{stored: "caf\x82", setting: "charset=utf-8", want: "caf\x82", warnings: 1},
	} {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		testkit.Must(w.CreateHeader(&zip.FileHeader{Name: c.stored, Extra: c.extra}))
		w.Close()
		src := testkit.Source("a.zip", file.Bytes(), c.setting)
		member := testkit.Must(Zip.Members(src))[0]
		if got := strings.Join(member.Path, "|"); got != c.want || member.Folder || len(src.Warnings()) != c.warnings {
			t.Errorf("%q gives %q, with the warnings %q", c.stored, got, src.Warnings())
		}
	}
}

func TestZstdIn7z(t *testing.T) {
	file := testkit.SevenZip([]byte("\x28\xB5\x2F\xFD\x00\x58\x23\x00\x00a"), testkit.SevenZipHeader("a", "\x04\x04\xF7\x11\x01", 10, 4))
	var got strings.Builder
	if err := testkit.Must(SevenZip.Members(testkit.Source("a.7z", file)))[0].CopyTo(&got); err != nil || got.String() != "aaaa" {
		t.Errorf("it gives %q: %v", &got, err)
	}
}

func FuzzZip(f *testing.F) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	testkit.Must(w.Create("a/b")).Write([]byte("text, text, text"))
	testkit.Must(w.CreateHeader(&zip.FileHeader{Name: "caf\x82"})).Write([]byte("stored"))
	w.Close()
	testkit.Fuzz(f, Zip, file.Bytes(), append([]byte("MZ program"), file.Bytes()...), append([]byte(zipSplitMark), file.Bytes()...))
}

// FuzzSevenZip makes the CRCs right, or no change to a header would be looked at.
func FuzzSevenZip(f *testing.F) {
	methods := []string{
		"\x01\x00", "\x21\x21\x01\x10", "\x23\x03\x01\x01\x05\x5D\x00\x10\x00\x00", "\x23\x03\x04\x01\x05\x06\x00\x00\x01\x00",
		"\x03\x04\x01\x08", "\x03\x04\x01\x09", "\x03\x04\x02\x02", "\x04\x04\xF7\x11\x01", "\x04\x04\xF7\x11\x02", "\x04\x04\xF7\x11\x04",
		"\x24\x06\xF1\x07\x01\x03\x58\x00\x00",
	}
	for _, coder := range append(methods, filters...) {
		f.Add([]byte("\x01\x00\x03text\x00"), testkit.SevenZipHeader("a", coder, 8, 4))
	}
	solid := []byte("\x01\x04\x06\x00\x01\x09\x04\x00\x07\x0B\x01\x00\x01\x01\x00\x0C\x04\x00\x08\x0D\x02\x09\x01\x00\x00\x05\x02\x00\x00")
	f.Add([]byte("text"), solid)
	f.Add(solid, []byte("\x17\x06\x00\x01\x09\x1D\x00\x07\x0B\x01\x00\x01\x01\x00\x0C\x1D\x00\x00"))
	f.Fuzz(func(t *testing.T, packed, header []byte) {
		testkit.Exercise(t, SevenZip, testkit.Source("fuzz", testkit.SevenZip(packed, header)))
	})
}
