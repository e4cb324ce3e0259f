package translate_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/formats/disc/boot"
	"github.com/trowel/trowel/internal/interchange/threedt"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/testkit/signer"
)

const standInDoes = "STAND_IN_DOES"

// standIn is `3dt sign IMAGE`, with the tests' own key.
func standIn() {
	path := os.Args[2]
	image := read(path)
	switch os.Getenv(standInDoes) {
	case "fail":
		fmt.Fprintln(os.Stderr, "no room for \x1b[31mthat")
		os.Exit(1)
	case "hang":
		time.Sleep(time.Minute)
	case "nothing":
		return
	case "cut":
		image = image[:len(image)-2048]
	case "harm":
		image[bytes.Index(image, []byte("levellevel"))]++
	}
	const sizeBeforeName = 16 // in a record. 3dt cuts the banner's to what it signs
	image[bytes.Index(image, []byte("BannerScreen"))-sizeBeforeName+2]--
	signer.Sign(image, false)
	testkit.Must(0, os.WriteFile(path, image, 0o666))
}

func gameFiles() map[string][]byte {
	files := signer.SystemFiles()
	files["BannerScreen"] = bytes.Repeat([]byte("banner"), 10000)
	files["LaunchMe"] = bytes.Repeat([]byte("program!"), 5000)
	files["Level"] = bytes.Repeat([]byte("level"), 1000)
	return files
}

func signedDisc(digests bool) []byte {
	image := discOf(gameFiles())
	signer.Sign(image, digests)
	return image
}

func inRawSectors(image []byte) (raw []byte) {
	for block := range len(image) / 2048 {
		sector := make([]byte, cdsector.RawSize)
		copy(sector[16:], image[block*2048:][:2048])
		cdsector.Mode1.Mend(sector, int64(block))
		raw = append(raw, sector...)
	}
	return raw
}

func isValid(t *testing.T, image []byte) bool {
	data := io.NewSectionReader(bytes.NewReader(image), 0, int64(len(image)))
	return testkit.Must(boot.Check(t.Context(), boot.Disc{Data: data})).Valid()
}

func TestADiscIsSignedOnlyWhereAnEditBreaksItsChecks(t *testing.T) {
	program := bytes.Repeat([]byte("PROGRAM!"), 5000)
	for name, c := range map[string]struct {
		digests bool
		path    string
		data    []byte
		signs   bool
	}{
		"LaunchMe, without digests": {false, "LaunchMe", program, false},
		"LaunchMe, with digests":    {true, "LaunchMe", program, true},
		"the banner":                {false, "BannerScreen", bytes.Repeat([]byte("BANNER"), 10000), true},
		"a file that grows":         {false, "Level", program, true},
	} {
		t.Run(name, func(t *testing.T) {
			edits := replacing(t, inMemory(newTree(t, nil), "game.iso", signedDisc(c.digests)), c.path, c.data)
			files, written, err := saved(t, edits, "new.iso", trowel.WriteOptions{})
			if err != nil {
				t.Fatal(err)
			}
			disc := written.Changes[len(written.Changes)-1]
			signs := strings.Contains(fmt.Sprint(disc.Notes), "signed by 3dt")
			if signs != c.signs || !isValid(t, files["new.iso"]) || len(disc.Warnings) > 0 {
				t.Errorf("it is not valid, or the notes are %q and the warnings %q", disc.Notes, disc.Warnings)
			}
			got := bytesOf(testkit.Must(inMemory(newTree(t, nil), "new.iso", files["new.iso"]).Open(c.path)))
			if len(got) != len(c.data) || !bytes.HasPrefix(got, c.data[:len(c.data)-64]) {
				t.Error("the edit is not on the disc, or not whole")
			}
		})
	}
}

func TestRawSectorsAndSheetsAreSignedAlike(t *testing.T) {
	dir, image, grown := t.TempDir(), signedDisc(true), make([]byte, 50000)
	testkit.Write(t, dir, "game.iso", image)
	testkit.Write(t, dir, "game.bin", inRawSectors(image))
	testkit.Write(t, dir, "game.cue", []byte("FILE \"game.bin\" BINARY\n TRACK 01 MODE1/2352\n INDEX 01 00:00:00\n"))
	rebuilt := func(source, out, file string) []byte {
		files, _, err := saved(t, replacing(t, open(t, filepath.Join(dir, source)), "Level", grown), out, trowel.WriteOptions{})
		return testkit.Must(files[file], err)
	}
	plain := rebuilt("game.iso", "new.iso", "new.iso")
	if want := inRawSectors(plain); !isValid(t, plain) || !bytes.Equal(rebuilt("game.bin", "new.bin", "new.bin"), want) ||
		!bytes.Equal(rebuilt("game.cue", "new.cue", "new.bin"), want) {
		t.Error("the disc is not valid, or its raw sectors differ")
	}
}

func TestPackSignsAFolderWithBootCode(t *testing.T) {
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "new.iso")
	for path, data := range gameFiles() {
		if path != "signatures" {
			testkit.Write(t, dir, path, data)
		}
	}
	testkit.Must(trowel.Pack(t.Context(), open(t, dir), "opera", out, trowel.WriteOptions{}))
	if !isValid(t, read(out)) {
		t.Error("the disc is not valid")
	}
}

func TestNothingIsWrittenUnless3dtDoesItsJob(t *testing.T) {
	edits := replacing(t, inMemory(newTree(t, nil), "game.iso", signedDisc(true)), "LaunchMe", []byte("new"))
	for does, want := range map[string]string{
		"absent":  "https://github.com/trapexit/3dt",
		"fail":    "exit status 1: no room for",
		"hang":    "did not finish",
		"nothing": "after 3dt has signed it, the signature of the label",
		"cut":     "3dt made",
		"harm":    "3dt changed Level",
	} {
		t.Run(does, func(t *testing.T) {
			t.Setenv(standInDoes, does)
			if does == "absent" {
				t.Setenv("PATH", t.TempDir())
			} else if does == "hang" {
				defer func(usual time.Duration) { threedt.Patience = usual }(threedt.Patience)
				threedt.Patience = 200 * time.Millisecond
			}
			out := filepath.Join(t.TempDir(), "new.iso")
			_, err := edits.Save(t.Context(), out, trowel.WriteOptions{})
			testkit.WantError(t, err, trowel.ErrUnsigned, want, "--unsigned")
			if _, absent := os.Stat(out); !errors.Is(absent, os.ErrNotExist) || strings.Contains(err.Error(), "\x1b") {
				t.Errorf("there is an output, or the error is %q", err)
			}
		})
	}
}

func TestUnsignedDiscsNeedNo3dt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	broken := signedDisc(false)
	broken[bytes.Index(broken, []byte("bannerbanner"))]++
	for want, c := range map[string]struct {
		image    []byte
		unsigned bool
	}{"a console may refuse": {signedDisc(true), true}, "the original fails": {broken, false}, "[]": {discOf(gameFiles()), false}} {
		edits := replacing(t, inMemory(newTree(t, nil), "game.iso", c.image), "Level", slices.Repeat([]byte{1}, 9000))
		_, written, err := saved(t, edits, "new.iso", trowel.WriteOptions{Unsigned: c.unsigned})
		if warnings := fmt.Sprint(written.Changes[len(written.Changes)-1].Warnings); err != nil || !strings.Contains(warnings, want) {
			t.Errorf("the error is %v and the warnings are %s, want %q", err, warnings, want)
		}
	}
}
