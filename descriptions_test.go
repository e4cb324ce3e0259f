package trowel_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func ExampleNode_Using() {
	description, err := trowel.ParseDescription("pairs.star", []byte(`
format("pairs")

def read(f):
    while f.left:
        name = f.string("name", 3)
        member(f.take(f.digits("size", 1)), name)
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	tree, _ := trowel.NewTree(trowel.Options{})
	defer tree.Close()
	const data = "one2hitwo5there"
	members, _ := tree.OpenReader("a.pak", strings.NewReader(data), int64(len(data))).Using(description).Children()
	for _, member := range members {
		fmt.Println(member.Path(), member.Size())
	}
	// Output:
	// a.pak/one 2
	// a.pak/two 5
}

func TestDescriptionWithAnIndexBesideTheFile(t *testing.T) {
	text := testkit.Must(os.ReadFile("examples/descriptions/wolf-audio.star"))
	description := testkit.Must(trowel.ParseDescription("wolf-audio.star", text))
	tree := testkit.Must(trowel.NewTree(trowel.Options{Descriptions: []*trowel.Description{description}}))
	defer tree.Close()
	files := fstest.MapFS{
		"audiot.wl1":       {Data: []byte("aabbb")},
		"AudioHed.wl1":     {Data: testkit.Little(0, 2, 2, 5)},
		"below/audiot.wl1": {Data: []byte("aabbb")},
	}
	root := testkit.Must(tree.OpenFS(files, "."))
	if got := testkit.Must(io.ReadAll(testkit.Must(root.Open("audiot.wl1/002")).Reader())); string(got) != "bbb" {
		t.Errorf("the member is %q", got)
	}
	_, err := testkit.Must(root.Open("below/audiot.wl1")).Children()
	if err == nil || !strings.Contains(err.Error(), `no file "AUDIOHED.WL1" beside`) {
		t.Errorf("it looked above the file's folder: %v", err)
	}
}
