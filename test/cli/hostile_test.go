//go:build linux && !race

package cli_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/formats/riptide/dat"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/testkit"
)

const (
	climbs   = "../../../ran"
	controls = "\x1B[2J\a\r\u009B\u202E."
	content  = "some text\n"
)

// Each has 12 bytes, the most that every container holds.
var hostileNames = []string{climbs, `..\..\..\ran`, `C:\ran\a.txt`, "/../../a.txt", controls}

// hostileFiles returns a file of each format that stores names, with this one in it.
func hostileFiles(name string) map[string][]byte {
	const standIn = "STANDINN.TXT"
	packed := func(f *format.Format, settings ...string) []byte {
		file := testkit.Must(testkit.Pack(f, []format.Member{format.MemberOf(standIn, []byte(content))}, settings...)).Data
		return bytes.ReplaceAll(file, []byte(standIn), []byte(name))
	}
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	testkit.Must(w.Create(name)).Write([]byte(content))
	link := &zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink | 0o777)
	testkit.Must(w.CreateHeader(link)).Write([]byte(climbs))
	w.Close()
	text, size := []byte(name+"\x00"), len(content)
	resources := testkit.Bytes("RTBL", 48, 1, 0, name[:4], 1, 96, size, make([]byte, 16))
	return map[string][]byte{
		"a.zip":  zipped.Bytes(),
		"b.7z":   testkit.SevenZip([]byte(content), testkit.SevenZipHeader(name, "\x01\x00", uint64(size), uint64(size))),
		"c.iso":  packed(opera.Format), // a.cue would take an a.iso for its track
		"a.hpi":  packed(hpi.Format, "key=0"),
		"a.dat":  packed(dat.Format),
		"a.pak":  testkit.Little(0, 8, 0, size, size, words(0, 15, 0), text, content),
		"a.rsrc": testkit.Bytes("RSRC", 48, 2, 0, 48, 48, make([]byte, 24), resources, content),
		"a.gaf":  testkit.Little(0x10100, 1, 0, 16, 1, 0, text, make([]byte, 19), 64, 1, 0x10001, 0, 9, 0, 88, 0, byte(1)),
		"a.3do":  texturedTriangle(name),
		"a.cue":  []byte("FILE \"" + strings.ReplaceAll(name, "\r", "") + "\" BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n"),
		"a.fbi":  []byte("[UNITINFO]{Name=" + name + ";UnitName=" + name + ";}"),
	}
}

// A cell is a working folder so deep in a temporary one that a name which climbs out is still seen.
type cell struct {
	*testing.T
	top, dir string
}

func newCell(t *testing.T) cell {
	t.Parallel()
	top := t.TempDir()
	return cell{t, top, filepath.Dir(testkit.Write(t, top, "1/2/3/4/outside/kept", []byte(content))) + "/.."}
}

func (c cell) has(name string) bool {
	_, err := os.Stat(filepath.Join(c.dir, name))
	return err == nil
}

func drives(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	})
}

// run returns what a command says. It may change only what lies in the folder out.
func (c cell) run(args ...string) string {
	c.Helper()
	outside := func() map[string]string {
		files := make(map[string]string)
		filepath.WalkDir(c.top, func(path string, entry fs.DirEntry, _ error) error {
			if drives(path) && !strings.Contains(path, "/in/") || strings.ContainsAny(path, `\:`) {
				c.Errorf("%q made %q", args, path)
			}
			if !strings.HasPrefix(path, filepath.Join(c.dir, "out")+"/") && entry.Name() != "out" {
				data, _ := os.ReadFile(path)
				files[path] = testkit.Sum(data)
			}
			return nil
		})
		return files
	}
	before, cmd := outside(), exec.Command("trowel", args...)
	cmd.Dir = c.dir
	said, _ := cmd.CombinedOutput()
	if drives(string(said)) || bytes.Contains(said, []byte("internal error")) || bytes.Contains(said, []byte("--help` for help")) {
		c.Errorf("%q says %.2000q", args, said)
	}
	if after := outside(); !maps.Equal(before, after) {
		c.Errorf("%q changed what lies outside: %q", args, slices.Sorted(maps.Keys(after)))
	}
	return string(said)
}

func TestNamesLeadNowhere(t *testing.T) {
	c := newCell(t)
	for n, name := range hostileNames {
		for file, data := range hostileFiles(name) {
			testkit.Write(t, c.dir, fmt.Sprintf("in/%d/%s", n, file), data)
		}
	}
	if said := c.run("ls", "in/0"); strings.Contains(said, "unknown") || !strings.Contains(said, "ta-model") {
		t.Errorf("some of the files are not read: %s", said)
	}
	c.run("extract", "-r", "in", "-o", "out/extracted")
	c.run("convert", "in", "-o", "out/sorted", "--by-type", "--dedupe", "--to", "obj,png,txt")
	c.run("convert", "in", "-o", "out/work", "--editable")
	for _, folder := range []string{"out/extracted/4/c.iso", "out/sorted/models"} {
		if !c.has(folder) {
			t.Errorf("%s was not written, so its names were not tried", folder)
		}
	}
	edited := 0
	filepath.WalkDir(filepath.Join(c.dir, "out/work"), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); string(data) == content && os.WriteFile(path, []byte("edited text\n"), 0o666) == nil {
			edited++
		}
		return nil
	})
	if said := c.run("rebuild", "in", "out/work", "-o", "out/rebuilt"); edited < 5*len(hostileNames) || !c.has("out/rebuilt/4/c.iso") {
		t.Errorf("with %d edits, rebuild says %s", edited, said)
	}
	for n := range hostileNames {
		c.run("probe", fmt.Sprintf("in/%d/a.dat", n), "--extract", "out/probed")
	}
}

func TestTextFromFilesCannotDriveTheTerminal(t *testing.T) {
	c := newCell(t)
	for file, data := range hostileFiles(controls) {
		path := "in/" + controls + file
		testkit.Write(t, c.dir, path, data)
		testkit.Write(t, c.dir, "in/cut/"+controls+file, data[:len(data)-3])
		c.run("inspect", path)
	}
	path := "in/" + controls + "a.dat"
	for _, args := range [][]string{
		{"ls", "-r", "in"}, {"identify", path, "in/" + controls + "a.fbi", "in/" + controls + "a.3do"},
		{"convert", "in", "-o", "out/a"}, {"extract", "-r", "in", "-o", "out/b"},
		{"inspect", path}, {"probe", path}, {"disasm", path}, {"cat", path + "/" + controls + "x"}, {"ls", "no" + controls},
		{"pack", "--to", "riptide-dat", "in", "-o", "out/a.dat"},
		{"replace", path + "/" + controls, "in/" + controls + "a.fbi", "-o", "out/b.dat"},
	} {
		if said := c.run(args...); !strings.Contains(said, "1B") && !strings.Contains(said, "1b") {
			t.Errorf("%q does not show the name: %s", args, said)
		}
		c.run(append(args, "--json")...)
	}
}

func TestLinksInTheOutputFolderLeadNowhere(t *testing.T) {
	c := newCell(t)
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, name := range []string{"folder/a.txt", "file.txt"} {
		testkit.Must(w.Create(name)).Write([]byte(name + " has this text\n"))
	}
	w.Close()
	testkit.Write(t, c.dir, "in/a.zip", file.Bytes())
	testkit.Write(t, c.dir, "in/a.bin", testkit.Bytes("junk", file.Bytes()))
	c.run("convert", "in/a.zip", "-o", "out/work", "--editable")
	for _, text := range testkit.Must(filepath.Glob(c.dir + "/out/work/*.txt")) {
		os.WriteFile(text, []byte("edited\n"), 0o666)
	}
	for out, args := range map[string][]string{
		"converted": {"convert", "in/a.zip", "-o"}, "extracted": {"extract", "in/a.zip", "-o"},
		"probed": {"probe", "in/a.bin", "--extract"}, "rebuilt": {"rebuild", "in/a.zip", "out/work", "-o"},
	} {
		// A first run tells the names, and each in turn then becomes a link.
		args = append(args, "out/"+out, "--force")
		said, folder := c.run(args...), filepath.Join(c.dir, "out", out)
		entries, _ := os.ReadDir(folder)
		if len(entries) == 0 {
			t.Fatalf("%q makes nothing: %s", args, said)
		}
		for _, entry := range entries {
			path, targets := filepath.Join(folder, entry.Name()), []string{"../../outside/kept", filepath.Join(c.dir, "outside/new")}
			if entry.IsDir() {
				targets[0] = "../../outside"
			}
			for _, target := range targets {
				os.RemoveAll(path)
				testkit.Must(0, os.Symlink(target, path))
				c.run(args...)
			}
			os.RemoveAll(path)
		}
		testkit.Must(0, os.Symlink("../../outside", filepath.Join(folder, ".trowel-tmp")))
		c.run(args...)
	}
}

func TestSymbolsAndStringsCannotDriveTheTerminal(t *testing.T) {
	const standIn = "twelve_bytes"
	code := testkit.Assemble(t, testkit.PowerPCTools,
		`.section twelve_bytes, "ax"; .type twelve_bytes2, @function
		twelve_bytes2: lis r3,1f@ha; addi r3,r3,1f@l; b twelve_bytes3; 1: .asciz "Hello twelve_bytes"`)
	c := newCell(t)
	testkit.Write(t, c.dir, "in/a", bytes.ReplaceAll(testkit.Must(os.ReadFile(code)), []byte(standIn), []byte(controls)))
	for _, args := range [][]string{{"disasm"}, {"disasm", "--pseudo"}, {"disasm", "--list"}, {"disasm", "--json"}, {"inspect"}, {"ls"}} {
		if said := c.run(append(args, "in/a")...); !strings.Contains(said, "2J") {
			t.Errorf("%q does not show the name: %s", args, said)
		}
	}
}
