package whole_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// toyCheck runs beside the format of docs/adding-a-format.md.
const toyCheck = `package toy

import (
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func TestToy(t *testing.T) {
	file := testkit.Bytes("TOY1", "a\x00\x00\x00\x00\x00\x00\x00", 2, "hi")
	src := testkit.Source("a.toy", file)
	members := testkit.Must(Format.Members(src))
	if Format.Probe(src).Score != format.Certain || string(testkit.Must(testkit.Content(members[0]))) != "hi" {
		t.Error("the file is not read")
	}
	testkit.WantEqual(t, "the packed file", testkit.Must(testkit.Pack(Format, members)).Data, file...)
}
`

func TestTheToyFormatOfTheDocsCompilesAndWorks(t *testing.T) {
	t.Parallel()
	root, dir := testkit.Root(t), t.TempDir()
	_, code, _ := strings.Cut(string(readFile(filepath.Join(root, "docs/adding-a-format.md"))), "```go\n")
	code, _, _ = strings.Cut(code, "```")
	// An overlay puts the package inside the module, from where it may import what is internal.
	overlay := map[string]map[string]string{"Replace": {
		filepath.Join(root, "internal/formats/toy/toy.go"):      testkit.Write(t, dir, "toy.go", []byte(code)),
		filepath.Join(root, "internal/formats/toy/toy_test.go"): testkit.Write(t, dir, "toy_test.go", []byte(toyCheck)),
	}}
	list, program := testkit.Write(t, dir, "overlay.json", testkit.Must(json.Marshal(overlay))), filepath.Join(dir, "toy.exe")
	testkit.Run(t, "go", "test", "-C", root, "-c", "-vet=off", "-overlay", list, "-o", program, "./internal/formats/toy")
	if said := testkit.Run(t, program, "-test.v"); !bytes.Contains(said, []byte("PASS: TestToy")) {
		t.Errorf("the test says %s", said)
	}
}
