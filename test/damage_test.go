package whole_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var rounds = flag.Int("rounds", 4, "the damaged copies of each corpus file that TestDamagedFiles tries")

// damage cuts a file short, or overwrites some of it: mostly near its start, where the counts and offsets are.
func damage(file []byte, round int, r *rand.Rand) (damaged []byte, how string) {
	somewhere := func() int { return r.IntN(min(len(file), 16<<r.IntN(18))) }
	if round%4 == 0 {
		cut := [...]int{r.IntN(len(file)), somewhere()}[round/4%2]
		return file[:cut], fmt.Sprint("cut at ", cut)
	}
	damaged, how = bytes.Clone(file), "changed at"
	for range 1 + r.IntN(2*(round%4)) {
		extremes := []string{"\xFF\xFF\xFF\xFF", "\x7F\xFF\xFF\xFF", "\xFF\xFF\xFF\x7F",
			"\x00\x00\x00\x00", "\x80\x00", "\x3F\x3F", string([]byte{byte(r.Uint32())})}
		value := extremes[min(r.IntN(9), len(extremes)-1)]
		at := somewhere() / len(value) * len(value)
		copy(damaged[at:], value)
		how += fmt.Sprintf(" %d to %X", at, value)
	}
	return damaged, how
}

// use does to a file what a user can, and to the first of its members and parts.
func use(t *testing.T, node *trowel.Node, members int) (errs []error) {
	_, unidentified := node.Identify()
	parts, unlisted := node.Parts()
	errs = []error{unidentified, unlisted}
	for _, part := range parts[:min(len(parts), 3)] {
		m, err := part.Decode()
		errs = append(errs, err)
		if _, isModel := m.(*media.Model); isModel && len(parts) == 1 {
			_, err = node.Export(t.Context(), []string{"glb"}, func(string, *io.SectionReader) error { return nil })
			errs = append(errs, err)
		}
		for _, err := range testkit.Play(m, 4) {
			if err != nil { // a frame does not know its file
				errs = append(errs, fmt.Errorf("%s: %w", node.Path(), err))
			}
		}
	}
	children, err := node.Children()
	for _, child := range children[:min(len(children), members)] {
		errs = append(errs, use(t, child, members/2)...)
	}
	return append(errs, err)
}

// TestDamagedFiles runs alone, since it counts what the whole process allocates.
func TestDamagedFiles(t *testing.T) {
	refused := 0
	for _, row := range testkit.Rows(t, "*") {
		file := readFile(row.File)
		tree := testkit.Must(trowel.NewTree(trowel.Options{With: []string{filepath.Dir(row.File)}}))
		name, r := filepath.Base(row.File), rand.New(rand.NewPCG(xxh3.HashString(row.Name), 1))
		for round := 0; round < *rounds && len(file) > 0; round++ {
			damaged, how := damage(file, round, r)
			node := tree.OpenReader(name, bytes.NewReader(damaged), int64(len(damaged)))
			if row.Format != "unknown" && node.Format() != row.Format {
				node = testkit.Must(node.As(row.Format, nil))
			}
			before := testkit.Allocated()
			for _, err := range use(t, node, 4) {
				is := func(kind error) bool { return errors.Is(err, kind) }
				if err == nil {
					continue
				}
				if refused++; !strings.HasPrefix(err.Error(), name) || strings.Contains(err.Error(), "internal error") ||
					!slices.ContainsFunc([]error{trowel.ErrDamaged, trowel.ErrUnsupported, trowel.ErrLimit}, is) {
					t.Errorf("%s, %s: %v", row.Name, how, err)
				}
			}
			if used := testkit.Allocated() - before; used > 96<<20+1000*uint64(len(file)) {
				t.Errorf("%s, %s: %d MB are allocated", row.Name, how, used>>20)
			}
			node.Release()
		}
		tree.Close()
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
