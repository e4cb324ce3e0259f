package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var (
	guideStep = regexp.MustCompile("(?s)(?:this as `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")
	shellWord = regexp.MustCompile(`"[^"]*"|\S+`)
)

// follow saves a guide's files and runs its commands, in a new folder that starts with some files.
// A text block is what the command before it prints, with "..." for anything. Only such a command may end with status 1.
func follow(t *testing.T, name string, files map[string][]byte) {
	guide := strings.ReplaceAll(string(testkit.Must(os.ReadFile(filepath.Join(testkit.Root(t), "docs", name)))), "\r", "")
	t.Chdir(t.TempDir())
	for path, data := range files {
		testkit.Write(t, ".", path, data)
	}
	var printed []byte
	steps := guideStep.FindAllStringSubmatch(guide, -1)
	for i, step := range steps {
		switch file, kind, content := step[1], step[2], step[3]; {
		case file != "":
			testkit.Write(t, ".", file, []byte(content))
		case kind == "text":
			if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(content), `\.\.\.`, ".*") + "$").Match(printed) {
				t.Errorf("the guide shows\n%s\nand the command prints\n%s", content, printed)
			}
		default:
			for line := range strings.Lines(content) {
				printed = runLine(t, line, i+1 < len(steps) && steps[i+1][2] == "text" && strings.HasSuffix(content, line))
			}
		}
	}
}

func runLine(t *testing.T, line string, mayFail bool) []byte {
	words := shellWord.FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	var said strings.Builder
	cmd := exec.Command(testkit.Tool(t, words[0]), words[1:]...)
	cmd.Stderr = &said
	printed, err := cmd.Output()
	if err != nil && !(mayFail && cmd.ProcessState.ExitCode() == 1) || strings.Contains(said.String(), "warning") {
		t.Fatalf("%s%v\n%s", line, err, &said)
	}
	return printed
}

func TestCheckADump(t *testing.T) { follow(t, "check-a-dump.md", nil) }

func TestMakeAUnit(t *testing.T) {
	follow(t, "make-a-unit.md", map[string][]byte{
		"tank.glb":    testkit.CorpusFile(t, "../cases/new-unit/tank.glb"),
		"picture.png": testkit.CorpusFile(t, "../cases/new-unit/picture.png"),
	})
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	defer tree.Close()
	part := testkit.Must(testkit.Must(tree.Open("tank.ufo/objects3d/tank.3do")).Parts())[0]
	tank := testkit.Must(part.Decode()).(*media.Model)
	testkit.WantEqual(t, "the warnings", part.Warnings())
	aim := slices.IndexFunc(tank.Clips, func(c media.Clip) bool { return c.Name == "aim" })
	if aim < 0 {
		t.Fatal("the tank has no clip called aim")
	}
	var turned []string
	for _, track := range tank.Clips[aim].Tracks {
		turned = append(turned, tank.Nodes[track.Node].Name)
	}
	testkit.WantEqual(t, "the pieces that aim", slices.Compact(turned), "turret", "barrel")
}
