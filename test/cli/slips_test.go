package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestSlipsWithACatalogueAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	wantAnswer(t, "sample -o demo.iso", 0, "")
	wantAnswer(t, "convert demo.iso -o work --include ReadMe", 0, "")
	wantAnswer(t, "strings demo.iso -o work/demo.po", 0, "")
	wantAnswer(t, "rebuild demo.iso work -n", 0, "")
	wantAnswer(t, "rebuild demo.iso --strings work/demo.po --remove ReadMe -n", 0, "it has no translation")

	catalogue := string(testkit.Must(os.ReadFile("work/demo.po")))
	translated := strings.Replace(catalogue, "\"GAME OVER\"\nmsgstr \"\"", "\"GAME OVER\"\nmsgstr \"ENDE\"", 1)
	testkit.Write(t, "work", "demo.po", []byte(translated))
	wantAnswer(t, "rebuild demo.iso work -n", 1, "demo.po has translations; give it to --strings")
	wantAnswer(t, "rebuild demo.iso work -n --exclude demo.po", 0, "nothing in work is edited")
	wantAnswer(t, "rebuild demo.iso work -n --strings work/demo.po", 0, "strings translated: 1")

	testkit.Run(t, "msgfmt", "-o", "demo.mo", "work/demo.po")
	wantAnswer(t, "rebuild demo.iso -n --strings demo.mo", 1, "give the .po file")
}

func TestAFileForAZippedDiscIsNotPutBesideIt(t *testing.T) {
	t.Chdir(t.TempDir())
	wantAnswer(t, "sample -o demo.iso", 0, "")
	testkit.Write(t, ".", "demo.zip", zipOfOne("demo.iso", 0, testkit.Must(os.ReadFile("demo.iso"))))
	testkit.Write(t, ".", "new", []byte("A new text.\n"))
	wantAnswer(t, "rebuild demo.zip -n --add Art/new=new", 1, "give the path as demo.zip/demo.iso/Art/new")
	wantAnswer(t, "rebuild demo.zip -n --add demo.zip/demo.iso/Art/new=new", 0, "demo.zip/demo.iso/Art/new")
	wantAnswer(t, "rebuild demo.zip -n --add Notes/new=new", 0, "demo.zip/Notes/new")
}
