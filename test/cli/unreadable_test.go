package cli_test

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// wantAnswer runs trowel with the words of a line, and checks its status and a piece of what it says.
func wantAnswer(t *testing.T, line string, status int, piece string) string {
	t.Helper()
	cmd := exec.Command("trowel", strings.Fields(line)...)
	said, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !bytes.Contains(said, []byte(piece)) {
		t.Errorf("trowel %s gives status %d, want %d and %q:\n%s", line, got, status, piece, said)
	}
	return string(said)
}

// zipOfOne stores one file, with these flags in its header.
func zipOfOne(name string, flags uint16, content []byte) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	testkit.Must(testkit.Must(w.CreateHeader(&zip.FileHeader{Name: name, Flags: flags, Method: zip.Deflate})).Write(content))
	testkit.Must(0, w.Close())
	return file.Bytes()
}

// withWrongCRC spoils the checksum in the directory of a zip of one file.
func withWrongCRC(archive []byte) []byte {
	const crcInRecord = 16
	archive[bytes.LastIndex(archive, []byte("PK\x01\x02"))+crcInRecord] ^= 1
	return archive
}

// zippedDiscs moves to a folder with a small disc in good.zip, locked.zip and damaged.zip.
func zippedDiscs(t *testing.T) {
	const encrypted = 1
	t.Chdir(t.TempDir())
	testkit.Must(0, os.Mkdir("files", 0o777))
	testkit.Write(t, "files", "ReadMe", []byte("The game is over.\n"))
	wantAnswer(t, "pack files --to opera -o game.iso", 0, "")
	disc := testkit.Must(os.ReadFile("game.iso"))
	testkit.Write(t, ".", "good.zip", zipOfOne("game.iso", 0, disc))
	testkit.Write(t, ".", "locked.zip", zipOfOne("game.iso", encrypted, disc))
	testkit.Write(t, ".", "damaged.zip", withWrongCRC(zipOfOne("game.iso", 0, disc)))
}

func TestIncludeDoesNotHideADiscThatCannotBeRead(t *testing.T) {
	zippedDiscs(t)
	for archive, cause := range map[string]string{"locked.zip": "it has a password", "damaged.zip": "its CRC is"} {
		for call, status := range map[string]int{
			"convert -o out-" + archive: 1, "extract -r -o files-" + archive: 1,
			"ls -r": 1, "strings": 1, "grep over": 2, "diff good.zip": 2,
		} {
			wantAnswer(t, call+" "+archive+" --include ReadMe", status, cause)
		}
		wantAnswer(t, "ls -r "+archive+" --include ReadMe --exclude game.iso", 0, "")
		wantAnswer(t, "convert -o none "+archive+" --include ReadMe --exclude game.iso", 0, "")
	}
}

func TestIncludePassesOverADamagedMemberThatIsNoContainer(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, ".", "notes.zip", withWrongCRC(zipOfOne("notes.txt", 0, []byte("Some notes on the game.\n"))))
	wantAnswer(t, "convert notes.zip -o out --include *.cel", 0, "")
	wantAnswer(t, "extract -r notes.zip -o files --include *.cel", 0, "")
}

func TestAPathThroughAClosedFileNamesTheCause(t *testing.T) {
	zippedDiscs(t)
	wantAnswer(t, "cat locked.zip/game.iso/ReadMe", 1, "it has a password")
	wantAnswer(t, "cat damaged.zip/game.iso/ReadMe", 1, "its CRC is")

	testkit.Write(t, ".", "noise.pak", testkit.Noise(0, 1000))
	wantAnswer(t, "cat noise.pak/ReadMe", 1, "the file's format is unknown")

	wantAnswer(t, "convert damaged.zip -o work --editable", 1, "its CRC is")
	if said := wantAnswer(t, "rebuild damaged.zip work -o new.iso", 1, "its CRC is"); strings.Contains(said, "another source") {
		t.Errorf("rebuild blames the manifest: %s", said)
	}
}

func TestADiscDoesNotTakeTheEndingOfItsZip(t *testing.T) {
	zippedDiscs(t)
	testkit.Must(0, os.Rename("good.zip", "game.exe"))
	wantAnswer(t, "rebuild game.exe --remove game.iso/ReadMe -o new.exe", 1, "comes out unzipped")
	wantAnswer(t, "rebuild game.exe --remove game.iso/ReadMe -o new.iso", 0, "")

	testkit.Must(0, os.Rename("game.exe", "zipped.iso"))
	wantAnswer(t, "rebuild zipped.iso --remove game.iso/ReadMe -o plain.iso", 0, "")
	wantAnswer(t, "identify plain.iso", 0, "opera")
}

func TestEveryJobNamesALinkThatItPassesOver(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, ".", "elsewhere/ReadMe", []byte("The game is over.\n"))
	testkit.Write(t, ".", "games/3do/notes.txt", []byte("Some notes.\n"))
	if err := os.Symlink("../../elsewhere", "games/3do/more"); err != nil {
		t.Skip(err)
	}
	for call, status := range map[string]int{
		"convert -o out": 0, "extract -r -o files": 0, "ls -r": 0, "strings": 0, "grep over": 1, "diff games": 0,
	} {
		wantAnswer(t, call+" games", status, "games/3do: more is left out: it is a link to a folder")
	}
}

func TestDiffNamesWhyAZippedDiscCannotBeRead(t *testing.T) {
	zippedDiscs(t)
	if said := wantAnswer(t, "diff game.iso locked.zip", 2, "it has a password"); strings.Contains(said, "removed") {
		t.Errorf("it also says %s", said)
	}
}
