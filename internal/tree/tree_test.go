package tree_test

import (
	"errors"
	"io"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
)

func game(t *testing.T, limits fault.Limits) *tree.Node {
	inner := testkit.LinesOf("deep", "3")
	system := fstest.MapFS{
		"game/loose":     {Data: []byte("1")},
		"game/sub/outer": {Data: []byte(testkit.LinesOf("Art/one", "2", "Art/one", "again", "inner", inner))},
	}
	files := testkit.Must(tree.New(tree.Config{Formats: []*format.Format{testkit.Lines}, Limits: limits}))
	t.Cleanup(files.Close)
	return testkit.Must(files.OpenFS(system, "game"))
}

// leaves lists every file that is no container, as PATH=CONTENT.
func leaves(n *tree.Node) (all []string) {
	if !n.IsContainer() {
		return []string{n.Path() + "=" + string(testkit.Must(io.ReadAll(n.Reader())))}
	}
	for _, child := range testkit.Must(n.Children()) {
		all = append(all, leaves(child)...)
	}
	return all
}

func TestPathsRunThroughContainersInAnyFileSystem(t *testing.T) {
	root := game(t, fault.DefaultLimits())
	testkit.WantEqual(t, "the files", leaves(root),
		"game/loose=1", "game/sub/outer/Art/one=2", "game/sub/outer/Art/one~2=again", "game/sub/outer/inner/deep=3")
	deep := testkit.Must(root.Resolve("sub/outer/INNER/Deep"))
	if deep.Path() != "game/sub/outer/inner/deep" || deep.Container().Name() != "inner" || deep.HostPath() != "" {
		t.Errorf("it found %s, in %s", deep.Path(), deep.Container().Path())
	}
	if _, err := root.Resolve("sub/outer/none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestAContainerIsAFileSystem(t *testing.T) {
	outer := testkit.Must(game(t, fault.DefaultLimits()).Resolve("sub/outer"))
	if err := fstest.TestFS(outer.FS(), "Art/one", "inner"); err != nil {
		t.Error(err)
	}
}

func TestAnOverlayShowsInItsOwnNodeAlone(t *testing.T) {
	outer := testkit.Must(game(t, fault.DefaultLimits()).Resolve("sub/outer"))
	before := leaves(outer)
	changed, added := format.MemberOf("", []byte("changed")), format.MemberOf("new", []byte("added"))
	overlay := &tree.Overlay{
		Below: map[string]*tree.Overlay{
			"Art":   {Below: map[string]*tree.Overlay{"one": {Content: &changed}}},
			"inner": {Removed: true},
		},
		Added: map[string]*tree.Overlay{"new": {Content: &added, Member: added}},
	}
	testkit.WantEqual(t, "the edited files", leaves(outer.Overlaid(overlay)),
		"game/sub/outer/Art/one=changed", "game/sub/outer/Art/one~2=again", "game/sub/outer/new=added")
	testkit.WantEqual(t, "the original's files", leaves(outer), before...)

	var fates []format.Fate
	for _, entry := range testkit.Must(outer.List(overlay)) {
		fates = append(fates, entry.Fate)
	}
	testkit.WantEqual(t, "the fates", fates, format.Replaced, format.Kept, format.Removed, format.Added)
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	limits := fault.DefaultLimits()
	limits.Nesting = 1
	_, err := game(t, limits).Resolve("sub/outer/inner/deep")
	testkit.WantError(t, err, fault.ErrLimit, "inner")
}
