// Package aitd_test tries the formats of Alone in the Dark together, as they need each other's files.
package aitd_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

var join = slices.Concat[[]byte]

func words(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint16(data, uint16(v))
	}
	return data
}

func longs(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(v))
	}
	return data
}

// pakOf lays out stored entries.
func pakOf(entries ...[]byte) []byte {
	table, body := longs(0), []byte{}
	for _, entry := range entries {
		table = append(table, longs(4+4*len(entries)+len(body))...)
		body = join(body, longs(0, len(entry), len(entry), 0), entry)
	}
	return join(table, body)
}

func corpus(t testing.TB, name string) []byte {
	return testkit.CorpusFile(t, "aitd/"+name)
}

type files map[string][]byte

// open writes files into a folder, and opens a path below it with settings given as KEY, VALUE.
func (all files) open(t *testing.T, path string, settings ...string) *tree.Node {
	t.Helper()
	dir := t.TempDir() + "/up/game"
	config := tree.Config{Formats: formats.All, Limits: fault.DefaultLimits(), Settings: format.Settings{}}
	for name, data := range all {
		testkit.Write(t, dir, name, data)
	}
	for pair := range slices.Chunk(settings, 2) {
		if pair[0] == "--with" {
			config.With = append(config.With, dir+"/"+pair[1])
		} else {
			config.Settings[pair[0]] = pair[1]
		}
	}
	whole := testkit.Must(tree.New(config))
	t.Cleanup(whole.Close)
	return testkit.Must(whole.Open(dir + "/" + path))
}

// inMemory is open without a disk, which is quick enough to fuzz.
func (all files) inMemory(t *testing.T, name string) *tree.Node {
	folder := fstest.MapFS{}
	for name, data := range all {
		folder[name] = &fstest.MapFile{Data: data}
	}
	whole := testkit.Must(tree.New(tree.Config{Formats: formats.All, Limits: fault.DefaultLimits()}))
	t.Cleanup(whole.Close)
	return testkit.Must(whole.OpenFS(folder, ".")).Child(name)
}

// wantWarned fails unless there is one warning for each of the texts, which holds it.
func wantWarned(t *testing.T, warnings []string, texts ...string) {
	t.Helper()
	if !slices.EqualFunc(warnings, texts, strings.Contains) {
		t.Errorf("the warnings are %q, want %q", warnings, texts)
	}
}

func decode[M media.Media](t *testing.T, n *tree.Node) M {
	t.Helper()
	m, err := testkit.Decode[M](t, &format.Format{Parts: n.Parts}, n.Source())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func indexed(p *media.Picture) *image.Paletted { return p.Frames[0].Image.(*image.Paletted) }

func filled(value byte, count int) []byte { return bytes.Repeat([]byte{value}, count) }
