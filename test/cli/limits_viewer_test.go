//go:build linux && !race

package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// A cappedViewer is the address of the API of a `trowel serve` that has the caps of inLittle.
type cappedViewer string

func serveInLittle(t *testing.T, path string) cappedViewer {
	cmd := inLittle("serve", "--quiet", "--no-open", "--listen", "127.0.0.1:0", path)
	cmd.Stderr = os.Stderr
	out := testkit.Must(cmd.StdoutPipe())
	testkit.Must(0, cmd.Start())
	t.Cleanup(func() {
		cmd.Process.Kill()
		cmd.Wait()
	})
	return cappedViewer(strings.TrimSpace(testkit.Must(bufio.NewReader(out).ReadString('\n'))) + "api/")
}

// bodyOf returns an answer, or why there was none.
func bodyOf(answer *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	return string(body)
}

func (v cappedViewer) get(route string) string { return bodyOf(http.Get(string(v) + route)) }

func (v cappedViewer) upload(data string) (id string) {
	var answer struct{ ID string }
	json.Unmarshal([]byte(bodyOf(http.Post(string(v)+"upload", "", strings.NewReader(data)))), &answer)
	return answer.ID
}

func TestLimitsOfTheViewer(t *testing.T) {
	const mebibyte = 1 << 20
	tooLong := strings.Repeat(" ", 32*mebibyte+1)
	text := testkit.Write(t, t.TempDir(), "lines.txt", bytes.Repeat([]byte("a line\n"), 100_000))
	for name, c := range map[string]struct {
		ask  func(cappedViewer) string
		says string
	}{
		"a huge upload": {func(v cappedViewer) string {
			request := testkit.Must(http.NewRequest("POST", string(v)+"upload", strings.NewReader(tooLong)))
			request.ContentLength = 1<<30 + 1
			request.Header.Set("Expect", "100-continue") // so that the refusal comes before the body is sent
			return bodyOf(http.DefaultClient.Do(request))
		}, "an upload has at most 1024 MiB"},
		"millions of steps": {func(v cappedViewer) string {
			return v.get("edits?edits=" + v.upload("["+strings.Repeat("{},", 5_000_000)+"{}]"))
		}, "the limit is 5000"},
		"long steps":         {func(v cappedViewer) string { return v.get("edits?edits=" + v.upload(tooLong)) }, "at most 32 MiB"},
		"a long description": {func(v cappedViewer) string { return v.get("description?id=" + v.upload(tooLong)) }, "at most 32 MiB"},
		"a long download": {func(v cappedViewer) string {
			return bodyOf(http.Post(string(v)+"download", "", strings.NewReader(tooLong)))
		}, "at most 32 MiB"},
		"many matches": {func(v cappedViewer) string { return v.get("search?text=line") }, `"truncated":true`},
		"more uploads than memory": {func(v cappedViewer) string {
			for n := range 30 {
				if v.upload(fmt.Sprint(n)+tooLong[:7*mebibyte]) == "" {
					return fmt.Sprint("upload ", n, " was refused")
				}
			}
			return v.get("about")
		}, "upload_limit"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := c.ask(serveInLittle(t, filepath.Dir(text))); !strings.Contains(got, c.says) {
				t.Errorf("%q was wanted: %.300s", c.says, got)
			}
		})
	}
}
