package formats

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// TestEveryFormatIsFuzzed looks for each format of the list in a fuzz target of its package, or of its family.
func TestEveryFormatIsFuzzed(t *testing.T) {
	list := string(testkit.Must(os.ReadFile("formats.go")))
	targets := regexp.MustCompile(`(?m)^func Fuzz(.*\}$|(?s:.*?)^\}$)`)
	found := 0
	for _, imported := range regexp.MustCompile(`(?m)^\t(?:(\w+) )?".*/internal/((?:formats/.*/)?(\w+))"`).FindAllStringSubmatch(list, -1) {
		alias, dir, pkg := imported[1], filepath.Join("..", imported[2]), imported[3]
		if alias == "" {
			alias = pkg
		}
		fuzzed := func(dir, name string) bool {
			for _, file := range testkit.Must(filepath.Glob(filepath.Join(dir, "*_test.go"))) {
				if regexp.MustCompile(`\b` + name + `\b`).MatchString(strings.Join(targets.FindAllString(string(testkit.Must(os.ReadFile(file))), -1), "")) {
					return true
				}
			}
			return false
		}
		for _, use := range regexp.MustCompile(`\b`+alias+`\.([A-Z]\w*)`).FindAllStringSubmatch(list, -1) {
			if pkg == "format" || use[0] == "signatures.All" || use[0] == "probe.Knowledge" {
				continue
			}
			if found++; !fuzzed(dir, use[1]) && !fuzzed(filepath.Dir(dir), pkg+`\.`+use[1]) {
				t.Errorf("no fuzz target names %s", use[0])
			}
		}
	}
	if found < 60 {
		t.Errorf("only %d formats were found in the list", found)
	}
}
