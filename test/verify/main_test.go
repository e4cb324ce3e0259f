// Package verify_test tries verify, diff and grep through the public package.
package verify_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

type files map[string][]byte

func (f files) paths() []string { return slices.Sorted(maps.Keys(f)) }

// with returns a copy in which a file is replaced or, for nil, removed.
func (f files) with(path string, data []byte) files {
	changed := maps.Clone(f)
	changed[path] = data
	if data == nil {
		delete(changed, path)
	}
	return changed
}

func (f files) open(t testing.TB, path string) *trowel.Node {
	return f.openWith(t, path, trowel.Options{})
}

func (f files) openWith(t testing.TB, path string, options trowel.Options) *trowel.Node {
	tree := testkit.Must(trowel.NewTree(options))
	t.Cleanup(tree.Close)
	system := fstest.MapFS{}
	for name, data := range f {
		system[name] = &fstest.MapFile{Data: data}
	}
	return testkit.Must(tree.OpenFS(system, path))
}

func (f files) disc() []byte {
	var members []format.Member
	for _, path := range f.paths() {
		members = append(members, format.MemberOf(path, f[path]))
	}
	var image bytes.Buffer
	testkit.Must(0, opera.Write(&image, members))
	return image.Bytes()
}

func (f files) zip(method uint16) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, path := range f.paths() {
		testkit.Must(w.CreateHeader(&zip.FileHeader{Name: path, Method: method})).Write(f[path])
	}
	w.Close()
	return archive.Bytes()
}

func raw(image []byte) []byte {
	sectors := make([]byte, len(image)/cdsector.DataSize*cdsector.RawSize)
	for block := range len(image) / cdsector.DataSize {
		sector := sectors[block*cdsector.RawSize:][:cdsector.RawSize]
		copy(sector[16:], image[block*cdsector.DataSize:][:cdsector.DataSize])
		cdsector.Mode1.Mend(sector, int64(block))
	}
	return sectors
}

// flipped returns a copy with one bit changed, some bytes after the first place of a mark.
func flipped(data []byte, mark string, after int) []byte {
	data = slices.Clone(data)
	data[bytes.Index(data, []byte(mark))+after] ^= 1
	return data
}

func verify(t *testing.T, n *trowel.Node, list *trowel.DiscList) []trowel.Verification {
	return testkit.Must(trowel.Verify(t.Context(), n, trowel.VerifyOptions{List: list})).Verifications
}

// wantFindings checks the verdict, and that the findings that are wrong hold the texts, one each. A finding reads "check files: text".
func wantFindings(t *testing.T, v trowel.Verification, verdict string, texts ...string) {
	t.Helper()
	var wrong []string
	for _, f := range v.Findings {
		if f.Verdict == "wrong" {
			wrong = append(wrong, fmt.Sprintf("%s %s: %s", f.Check, strings.Join(f.Files, ","), f.Text))
		}
	}
	if v.Verdict != verdict || !slices.EqualFunc(wrong, texts, strings.Contains) {
		t.Errorf("%s is %s, want %s with %q:\n%+v", v.Path, v.Verdict, verdict, texts, v.Findings)
	}
}

func has(v trowel.Verification, verdict, text string) bool {
	return slices.ContainsFunc(v.Findings, func(f trowel.Finding) bool { return f.Verdict == verdict && strings.Contains(f.Text, text) })
}
