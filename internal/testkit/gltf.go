package testkit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// validate prints each error and warning, and then how many files it has seen.
const validate = `
const [library, ...files] = process.argv.slice(1);
(async () => {
	for (const file of files) {
		const { issues } = await require(library).validateBytes(new Uint8Array(require("fs").readFileSync(file)));
		for (const m of issues.messages.filter((m) => m.severity <= 1)) console.log(file, m.code, m.pointer, m.message);
	}
	console.log(files.length);
})();`

// ValidateGLB fails for each error or warning that the Khronos validator has about the files.
func ValidateGLB(t testing.TB, files ...string) {
	t.Helper()
	library := filepath.Join(Root(t), "tools", "node_modules", "gltf-validator")
	if _, err := os.Stat(library); err != nil {
		absent(t, "the glTF validator is not installed; run: npm --prefix tools ci")
	}
	said := Run(t, "node", append([]string{"-e", validate, library}, files...)...)
	if len(files) == 0 || strings.TrimSpace(string(said)) != strconv.Itoa(len(files)) {
		t.Errorf("of %d files, the validator says:\n%s", len(files), said)
	}
}
