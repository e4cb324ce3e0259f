package cli_test

import (
	"cmp"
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
	guideStep = regexp.MustCompile("(?ms)(?:this as `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```|^(## [^\n]*)")
	shellWord = regexp.MustCompile(`"[^"]*"|\S+`)
)

// byHand holds what a guide's reader does without a command: at a heading, or with each block of a language.
type byHand map[string]func(block string)

// follow saves a guide's files and runs its commands, in a new folder that starts with some files.
// A text block is what the command before it prints. Only such a command may end with status 1.
func follow(t *testing.T, name string, files map[string][]byte, actions byHand) {
	guide := readGuide(t, name)
	t.Chdir(t.TempDir())
	for path, data := range files {
		testkit.Write(t, ".", path, data)
	}
	var printed []byte
	steps := guideStep.FindAllStringSubmatch(guide, -1)
	if !slices.ContainsFunc(steps, func(step []string) bool { return strings.Contains(step[3], "trowel ") }) {
		t.Fatalf("%s has no block with a command", name)
	}
	for i, step := range steps {
		file, language, content, heading := step[1], step[2], step[3], step[4]
		switch action := actions[cmp.Or(heading, language)]; {
		case action != nil:
			action(content)
		case file != "":
			testkit.Write(t, ".", file, []byte(content))
		case language == "console":
			replay(t, content)
		case language == "text":
			wantShown(t, content, printed)
		default:
			isShown := i+1 < len(steps) && steps[i+1][2] == "text"
			for line := range strings.Lines(content) {
				printed = runLine(t, line, isShown && strings.HasSuffix(content, line))
			}
		}
	}
}

func readGuide(t *testing.T, name string) string {
	guide := testkit.Must(os.ReadFile(filepath.Join(testkit.Root(t), "docs", name)))
	return strings.ReplaceAll(string(guide), "\r", "")
}

// wantShown compares a command's output with a guide's, in which "..." is anything.
func wantShown(t *testing.T, shown string, printed []byte) {
	t.Helper()
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".*")
	if !regexp.MustCompile("(?s)^" + pattern + "$").Match(printed) {
		t.Errorf("the guide shows\n%s\nand the command prints\n%s", shown, printed)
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

// replay runs each line of a console block that starts with "$", and compares all that it prints with what follows.
func replay(t *testing.T, block string) {
	for _, call := range strings.Split("\n"+block, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(strings.TrimSuffix(call, "\n")+"\n", "\n")
		words := strings.Fields(line)
		printed, err := exec.Command(words[0], words[1:]...).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
		wantShown(t, shown, printed)
	}
}

func TestConvertAGame(t *testing.T) { follow(t, "convert-a-game.md", nil, nil) }

func TestCheckADump(t *testing.T) { follow(t, "check-a-dump.md", nil, nil) }

func TestMakeAUnit(t *testing.T) {
	follow(t, "make-a-unit.md", map[string][]byte{
		"tank.glb":    testkit.CorpusFile(t, "../cases/new-unit/tank.glb"),
		"picture.png": testkit.CorpusFile(t, "../cases/new-unit/picture.png"),
	}, nil)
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
