package translate_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func applied(t *testing.T, old, patch []byte) []byte {
	dir := t.TempDir()
	return testkit.Run(t, "xdelta3", "-d", "-c", "-s", testkit.Write(t, dir, "old", old), testkit.Write(t, dir, "patch", patch))
}

const audioTrack = " TRACK 02 AUDIO\n INDEX 01 %s\n"

// sources returns a folder with one disc in many forms, and its image in plain and in raw sectors.
func sources(t *testing.T, level []byte) (dir string, plain, raw, audio []byte) {
	dir, plain = t.TempDir(), discOf(map[string][]byte{"Level": level, "Other": testkit.Noise(2, 90_000)})
	raw, audio = inRawSectors(plain), testkit.Noise(3, 2352*40)
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	testkit.Must(testkit.Must(archive.Create("disc/game.iso")).Write(plain))
	testkit.Must(archive.Create("notes.txt"))
	archive.Close()
	sheet := func(file string) string {
		return "FILE \"" + file + "\" BINARY\n TRACK 01 MODE1/2352\n INDEX 01 00:00:00\n"
	}
	sectors := len(raw) / 2352
	for name, data := range map[string][]byte{
		"game.iso": plain, "game.bin": raw, "audio.bin": audio, "joined.bin": slices.Concat(raw, audio), "game.zip": zipped.Bytes(),
		"game.cue":   []byte(sheet("game.bin")),
		"split.cue":  []byte(sheet("game.bin") + "FILE \"audio.bin\" BINARY\n" + fmt.Sprintf(audioTrack, "00:00:00")),
		"joined.cue": []byte(sheet("joined.bin") + fmt.Sprintf(audioTrack, fmt.Sprintf("00:%02d:%02d", sectors/75, sectors%75))),
	} {
		testkit.Write(t, dir, name, data)
	}
	for _, name := range []string{"game", "split"} {
		testkit.Run(t, "chdman", "createcd", "-c", "none", "-i", filepath.Join(dir, name+".cue"), "-o", filepath.Join(dir, name+".chd"))
	}
	return dir, plain, raw, audio
}

func TestXdelta3MakesTheRebuiltDiscOfAPatch(t *testing.T) {
	level := testkit.Noise(1, 100_000)
	grown := slices.Concat(level[:501], testkit.Noise(4, 3000), level[501:])
	dir, plain, raw, audio := sources(t, level)
	whole := func(source, out, file string) []byte {
		files, _, err := saved(t, replacing(t, open(t, filepath.Join(dir, source)), "Level", grown), out, trowel.WriteOptions{})
		return testkit.Must(files[file], err)
	}
	newPlain, newRaw := whole("game.iso", "new.iso", "new.iso"), whole("game.cue", "new.cue", "new.bin")
	for _, c := range []struct {
		source, appliesTo string
		old, want         []byte
	}{
		{"game.iso", "game.iso", plain, newPlain},
		{"game.zip/disc/game.iso", "game.iso", plain, newPlain},
		{"game.cue", "game.bin", raw, newRaw},
		{"split.cue", "game.bin", raw, newRaw},
		{"joined.cue", "joined.bin", slices.Concat(raw, audio), slices.Concat(newRaw, audio)},
		{"game.chd", "game.bin", raw, newRaw},
		{"split.chd", "split (Track 1).bin", raw, newRaw},
	} {
		t.Run(c.source, func(t *testing.T) {
			edits := replacing(t, open(t, filepath.Join(dir, c.source)), "Level", grown)
			files, written, err := saved(t, edits, "fix.xdelta", trowel.WriteOptions{})
			patch := testkit.Must(files["fix.xdelta"], err)
			sum := fmt.Sprintf("%x", sha1.Sum(c.old))
			want := trowel.Patch{Size: int64(len(patch)), Source: c.appliesTo, SourceSize: int64(len(c.old)), SourceSHA1: sum}
			if *written.Patch != want || !bytes.Equal(applied(t, c.old, patch), c.want) {
				t.Errorf("it makes another disc, or is told as %+v, want %+v", *written.Patch, want)
			}
			most := 3500
			if len(c.old) != len(plain) { // each new sector has 304 bytes of address and checks
				most += 330 * (len(c.want) - len(c.old)) / 2352
			}
			if len(patch) > most {
				t.Errorf("it has %d bytes, want at most %d", len(patch), most)
			}
			var sheet []byte // which a patch needs beside it only if it moves a track
			wantFiles := 1
			if c.source == "joined.cue" {
				sheet = bytes.ReplaceAll(whole(c.source, "new.cue", "new.cue"), []byte("new.bin"), []byte("fix.bin"))
				wantFiles++
			}
			if len(files) != wantFiles || !bytes.Equal(files["fix.cue"], sheet) {
				t.Errorf("the sheet beside it is %q", files["fix.cue"])
			}
		})
	}
}

func TestAPatchIsForOneFile(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "a", []byte("one"))
	testkit.Write(t, dir, "sub/b", []byte("two"))
	edits := replacing(t, open(t, dir), "sub/b", []byte("three"))
	files, _, err := saved(t, edits, "fix.xdelta", trowel.WriteOptions{})
	if err != nil || string(applied(t, []byte("two"), files["fix.xdelta"])) != "three" {
		t.Errorf("the patch of a folder's one edited file is wrong: %v", err)
	}
	edits = testkit.Must(edits.Apply(t.Context(), trowel.Edit{Action: trowel.ActionRemove, Path: "a"}))
	_, _, err = saved(t, edits, "fix.xdelta", trowel.WriteOptions{})
	testkit.WantError(t, err, trowel.ErrUnsupported, "a patch changes one file")
}

func TestANameMayNotPromiseAnotherFormat(t *testing.T) {
	image, dir := discOf(map[string][]byte{"Level": []byte("old")}), t.TempDir()
	disc := inMemory(newTree(t, nil), "game.iso", image)
	for _, name := range []string{"a.ips", "a.BPS", "a.ppf", "a.chd", "a.zip", "a.7z", "a.iso.gz", "a.png", "a.cso", "a.po", "a.txt"} {
		for _, source := range []*trowel.Node{disc, open(t, asCue(t, image))} {
			if _, err := replacing(t, source, "Level", nil).Save(t.Context(), filepath.Join(dir, name), trowel.WriteOptions{}); err == nil {
				t.Errorf("%s comes out as %s", source.Name(), name)
			}
		}
	}
	if _, err := trowel.Pack(t.Context(), disc, "opera", filepath.Join(dir, "a.xdelta"),
		trowel.WriteOptions{}); !strings.Contains(fmt.Sprint(err), "needs an original") {
		t.Errorf("packing to a patch gives %v", err)
	}
	if left := testkit.Must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	for _, name := range []string{"a.iso", "a.img", "Game v1.1", "plain"} {
		if _, err := replacing(t, disc, "Level", nil).Save(t.Context(), filepath.Join(dir, name), trowel.WriteOptions{}); err != nil {
			t.Error(err)
		}
	}
}
