package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	root := testkit.Root(t)
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages = append(pages, testkit.Must(filepath.Glob(filepath.Join(root, pattern)))...)
	}
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`)
	for _, page := range pages {
		prose := code.ReplaceAllString(string(testkit.Must(os.ReadFile(page))), "")
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.Contains(anchorsOf(target), found[2]) {
				t.Errorf("%s has a dead link: %s", filepath.Base(page), found[0])
			}
		}
	}
}

func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(string(testkit.Must(os.ReadFile(page)))) {
		if strings.HasPrefix(line, "#") {
			words := strings.TrimSpace(punctuation.ReplaceAllString(line, ""))
			anchors = append(anchors, strings.ReplaceAll(strings.ToLower(words), " ", "-"))
		}
	}
	return anchors
}
