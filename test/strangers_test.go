package whole_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

// TestOtherProgramsFilesAreNotAGames identifies all that comes with Go and with the system.
func TestOtherProgramsFilesAreNotAGames(t *testing.T) {
	t.Parallel()
	general := strings.Fields("unknown empty text zip 7z gzip iff aiff pcx voc pict elf mp2 mpeg1 other-disc " +
		"png jpeg gif bmp tga tiff webp wav flac ogg mp3 midi avi mp4 mkv glb pdf")
	tree := newTree(t, trowel.Options{})
	seen := 0
	for _, root := range []string{strings.TrimSpace(string(testkit.Run(t, "go", "env", "GOROOT"))), "/usr/share"} {
		filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil
			}
			if node, err := tree.Open(path); err == nil {
				if seen++; !slices.Contains(general, node.Format()) {
					t.Errorf("%s is taken for %s", path, node.Format())
				}
				node.Release()
			}
			return nil
		})
	}
	if t.Logf("%d files", seen); seen < 5000 {
		t.Error("that is too few")
	}
}
