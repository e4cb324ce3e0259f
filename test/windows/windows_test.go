//go:build linux && amd64

package windows_test

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

const game = `G:\ゲーム [日本]\demo.iso`

func TestUnderWine(t *testing.T) {
	m := newMachine(t)
	m.exits(t, 0, "sample", "-o", game)
	t.Run("convert, edit and rebuild", m.convertEditRebuild)
	t.Run("names", m.names)
	t.Run("wildcards", m.wildcards)
	t.Run("large data", m.largeData)
	t.Run("viewer", m.viewer)
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// open reads a path of the drive with the library, as it is built for this system.
func (m machine) open(t *testing.T, path string) *trowel.Node {
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	t.Cleanup(tree.Close)
	return testkit.Must(tree.Open(filepath.Join(m.drive, path)))
}

func (m machine) convertEditRebuild(t *testing.T) {
	m.exits(t, 0, "convert", game, "-o", `G:\作業\work`, "--editable")
	native := t.TempDir()
	disc := m.open(t, "ゲーム [日本]/demo.iso")
	report := testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{disc}, native, trowel.ConvertOptions{Editable: true}))
	compared := 0
	for _, asset := range report.Assets {
		for _, name := range asset.Outputs {
			compared++
			if !bytes.Equal(m.read("作業/work/"+name), testkit.Must(os.ReadFile(filepath.Join(native, name)))) {
				t.Errorf("%s differs between the systems", name)
			}
		}
	}
	if compared < 20 {
		t.Errorf("only %d files were compared", compared)
	}

	testkit.Write(t, m.drive, "作業/work/ReadMe.txt", []byte("Edited on Windows"))
	testkit.Write(t, m.drive, "作業/new.bin", []byte("added"))
	m.exits(t, 0, "rebuild", game, `作業\work`, "--add", `Art\new.bin=作業\new.bin`, "--remove", `Sounds\coin.aifc`, "-o", `g:\完成\new.iso`)
	contains(t, m.exits(t, 0, "cat", `完成\new.iso\ReadMe`, `G:\完成\new.iso\art\NEW.BIN`), "Edited on Windows", "added")
	if _, err := m.open(t, "完成/new.iso").Open("Sounds/coin.aifc"); err == nil {
		t.Error("the removed file is still there")
	}
	// Wine 8 has no way to delete that Go's RemoveAll takes, so a folder's draft stays, and must not fail the job.
	m.exits(t, 0, "rebuild", `作業`, "--remove", "work", "-o", `完成\`)
	contains(t, string(m.read("完成/new.bin")), "added")
}

func (m machine) names(t *testing.T) {
	files := fstest.MapFS{
		"CON":       {Data: []byte("1")},
		"aux.txt":   {Data: []byte("2")},
		"nul/a:b?.": {Data: []byte("3")},
		"セーブ.txt":   {Data: []byte("4")},
	}
	testkit.Write(t, m.drive, "names.zip", zipOf(files))
	m.exits(t, 0, "extract", `.\names.zip`, "-o", "names")
	for name, want := range map[string]string{"%43ON": "1", "%61ux.txt": "2", "%6Eul/a%3Ab%3F%2E": "3", "セーブ.txt": "4"} {
		if got := string(m.read("names/" + name)); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if got := m.exits(t, 0, "cat", `names.zip\CON`, `G:\names.zip\aux.txt`, `names.zip\nul\a:b?.`, `names.zip\セーブ.txt`); got != "1234" {
		t.Errorf("the members hold %q", got)
	}
}

func (m machine) wildcards(t *testing.T) {
	for name, text := range map[string]string{"w [1]/a.TXT": "a*", "w [1]/b.txt": "b", "w [1]/c": "c", "w [2]/b.txt": "d"} {
		testkit.Write(t, m.drive, name, []byte(text))
	}
	for path, want := range map[string]string{`w [1]\*.txt`: "a*b", `G:\w [?]\b.txt`: "bd", `w [1]/*.*`: "a*bc"} {
		if got := m.exits(t, 0, "cat", path); got != want {
			t.Errorf("%s gives %q, want %q", path, got, want)
		}
	}
	contains(t, m.exits(t, 1, "cat", "*.none"), "*.none")
	contains(t, m.exits(t, 2, "probe", `w [1]\*`), "one argument too many")
	contains(t, m.exits(t, 0, "grep", "-F", "*", `w*\*.txt`), "a.TXT")
	listed := m.exits(t, 0, "ls", "-r", `ゲ*\*.ISO`, "--include", `Art\*.anim`)
	if !strings.Contains(listed, "coin.anim") || strings.Contains(listed, ".cel") {
		t.Errorf("the filter lists:\n%s", listed)
	}
}

func (m machine) largeData(t *testing.T) {
	large := bytes.Repeat([]byte("large"), trowel.SpoolMemory/4)
	testkit.Write(t, m.drive, "large.zip", zipOf(fstest.MapFS{"inner.zip": {Data: storedZipOf("a.bin", large)}}))
	m.exits(t, 0, "extract", `large.zip\inner.zip`, "-o", "large")
	if !bytes.Equal(m.read("large/a.bin"), large) {
		t.Error("the file differs")
	}
	left := testkit.Must(filepath.Glob(m.prefix + "/drive_c/users/*/Temp/trowel*"))
	if left = append(left, testkit.Must(filepath.Glob(m.drive+"/large/.trowel*"))...); len(left) > 0 {
		t.Errorf("temporary files are left: %q", left)
	}
}

// get asks a viewer that is started with some arguments.
func (m machine) get(t *testing.T, route string, args ...string) string {
	cmd := m.command(t, args...)
	out := testkit.Must(cmd.StdoutPipe())
	testkit.Must(0, cmd.Start())
	defer cmd.Wait()
	defer cmd.Process.Kill()
	address := testkit.Must(bufio.NewReader(out).ReadString('\n'))
	// Wine sometimes never hands over a connection that comes in just as a program starts to listen.
	client, request := http.Client{Timeout: 15 * time.Second}, strings.TrimSpace(address)+"api/"+route
	response, err := client.Get(request)
	if err != nil {
		response = testkit.Must(client.Get(request))
	}
	defer response.Body.Close()
	return string(testkit.Must(io.ReadAll(response.Body)))
}

func (m machine) viewer(t *testing.T) {
	contains(t, m.get(t, "thumbnail?path=Art/coin.anim", "serve", game, "--no-open", "--listen", "127.0.0.1:0"), "\x89PNG")
	contains(t, m.get(t, "about"), `"name":"sample.iso"`, "windows/amd64")
	contains(t, m.get(t, "about", game), `"name":"demo.iso"`)

	testkit.Write(t, m.drive, "ゲーム [日本]/demo.cue", []byte("FILE \"demo.iso\" BINARY\r\nTRACK 01 MODE1/2048\r\nINDEX 01 00:00:00\r\n"))
	contains(t, m.get(t, "about", game, `G:\ゲーム [日本]\demo.cue`), `"name":"demo.cue"`)
	contains(t, m.exits(t, 2, "covert"), "unknown command")
}
