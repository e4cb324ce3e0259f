package archive

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func sourceAt(path string) *format.Source {
	return testkit.Source(filepath.Base(path), testkit.Must(os.ReadFile(path)))
}

func TestAZipIsReadAfterOtherBytes(t *testing.T) {
	dir := t.TempDir()
	testkit.Run(t, "zip", "-qj", dir+"/a.zip", testkit.Write(t, dir, "a", zippedText))
	plain, program := testkit.Must(os.ReadFile(dir+"/a.zip")), append([]byte("MZ"), testkit.Noise(0, 5000)...)
	adjusted := testkit.Write(t, dir, "adjusted.exe", slices.Concat(program, plain))
	testkit.Run(t, "zip", "-qA", adjusted) // its offsets now count from the program's start
	for name, file := range map[string][]byte{
		"joined.exe":   slices.Concat(program, plain),
		"adjusted.exe": testkit.Must(os.ReadFile(adjusted)),
		"script.ZIP":   slices.Concat([]byte("#!/bin/sh\n"), plain),
		"one-piece":    slices.Concat([]byte("PK00"), plain),
		"spanned":      slices.Concat([]byte("PK\x07\x08"), plain),
	} {
		src := testkit.Source(name, file)
		members, err := Zip.Members(src)
		if score := Zip.Probe(src).Score; score < format.Likely || err != nil || len(members) != 1 {
			t.Errorf("%s scores %d, and has %d members: %v", name, score, len(members), err)
		} else if got, err := testkit.Content(members[0]); err != nil || !bytes.Equal(got, zippedText) {
			t.Errorf("%s gives other bytes: %v", name, err)
		}
	}
	for _, file := range [][]byte{program, slices.Concat(program, []byte(zipEndMark), make([]byte, 18))} {
		if score := Zip.Probe(testkit.Source("game.exe", file)).Score; score > 0 {
			t.Errorf("a program that holds no file scores %d", score)
		}
	}
}

func TestAPieceOfASplitArchiveIsNoDamage(t *testing.T) {
	dir := t.TempDir()
	large := testkit.Write(t, dir, "a", testkit.Noise(0, 100_000))
	testkit.Run(t, "zip", "-qj", "-s", "64k", dir+"/a.zip", large, testkit.Write(t, dir, "b", zippedText))
	testkit.Run(t, "7z", "a", "-v64k", dir+"/b.zip", large)
	testkit.Run(t, "7z", "a", "-v64k", dir+"/c.7z", large)
	for name, f := range map[string]*format.Format{"a.z01": Zip, "a.zip": Zip, "b.zip.001": Zip, "c.7z.001": SevenZip} {
		src := sourceAt(filepath.Join(dir, name))
		if score := f.Probe(src).Score; score < format.Likely {
			t.Errorf("%s scores %d", name, score)
		}
		_, err := f.Members(src)
		wantUnsupported(t, err, "one piece of a split archive")
	}
}
