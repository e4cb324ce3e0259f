package edit_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
)

var lines = testkit.LinesOf

type desk struct {
	*testing.T
	files *tree.Tree
}

func newDesk(t *testing.T) desk {
	d := desk{t, testkit.Must(tree.New(tree.Config{Formats: []*format.Format{testkit.Lines}, Limits: fault.DefaultLimits()}))}
	t.Cleanup(d.files.Close)
	return d
}

func (d desk) file(content string) *tree.Node {
	return d.files.OpenReader("file", strings.NewReader(content), int64(len(content)))
}

func (d desk) replacing(s edit.Set, path, content string) edit.Request {
	return edit.Replacing(testkit.Must(s.Root().Resolve(path)), d.file(content), false, nil)
}

func (d desk) removing(s edit.Set, path string) edit.Request {
	return edit.Removing(testkit.Must(s.Root().Resolve(path)), nil)
}

func (d desk) adding(s edit.Set, path, content string) edit.Request {
	return edit.Adding(s.Root(), path, d.file(content), nil)[0]
}

func (d desk) apply(s edit.Set, requests ...edit.Request) edit.Set {
	return testkit.Must(s.Apply(d.Context(), requests))
}

// wantBytes checks both the tree with the edits and what it is saved as.
func (d desk) wantBytes(s edit.Set, want string) {
	d.Helper()
	var saved []byte
	put := func(_ string, content *io.SectionReader) (err error) {
		saved, err = io.ReadAll(content)
		return err
	}
	testkit.Must(s.Save(d.Context(), edit.Output{Path: "out", Put: put}, nil))
	if shown := testkit.Must(io.ReadAll(s.Root().Reader())); string(shown) != want || string(saved) != want {
		d.Errorf("it shows %q and saves %q, want %q", shown, saved, want)
	}
}

func TestEarlierSetsStayAsTheyWere(t *testing.T) {
	d := newDesk(t)
	original := lines("a", "1", "in", lines("b", "2"))
	none := edit.New(d.file(original))
	one := d.apply(none, d.replacing(none, "in/b", "two"))
	left := d.apply(one, d.removing(one, "a"))
	right := d.apply(one, d.adding(one, "in/new/c", "3"))
	d.wantBytes(left, lines("in", lines("b", "two")))
	d.wantBytes(right, lines("a", "1", "in", lines("b", "two", "new/c", "3")))
	d.wantBytes(one, lines("a", "1", "in", lines("b", "two")))
	d.wantBytes(none, original)
}

func TestAFileThatChangesTwiceIsListedOnceBeforeItsContainer(t *testing.T) {
	d := newDesk(t)
	s := edit.New(d.file(lines("a", "1")))
	s = d.apply(s, d.replacing(s, "a", "22"))
	s = d.apply(s, d.replacing(s, "a", "333"))
	changes := s.Changes()
	if len(changes) != 2 || changes[0].Path != "file/a" || changes[0].OldSize != 1 || changes[0].Size != 3 || changes[1].Format != "lines" {
		t.Errorf("the changes are %+v", changes)
	}
}

func TestAllRefusalsComeAtOnce(t *testing.T) {
	d := newDesk(t)
	s := edit.New(d.file(lines("a", "1", "b", "2", "c", "3", "in", lines("d", "4"), "other", lines())))
	_, err := s.Apply(t.Context(), []edit.Request{
		d.adding(s, "A", "again"),
		d.adding(s, "b/below", "x"),
		d.replacing(s, "c", "x"), d.replacing(s, "c", "y"),
		d.removing(s, "in"), d.replacing(s, "in/d", "x"),
		d.replacing(s, "other", "no container"),
		d.adding(s, "../up", "x"),
	})
	refused, _ := errors.AsType[edit.Refusals](err)
	causes := []string{"there already", "b is no folder", "edited twice", "both it and what it holds", "--raw", "upwards"}
	if len(refused) != len(causes) {
		t.Fatalf("the error is %v", err)
	}
	for i, cause := range causes {
		if !strings.Contains(refused[i].Err.Error(), cause) {
			t.Errorf("%q lacks %q", refused[i].Err, cause)
		}
	}
}

func TestADryRunAndAnInputAreNeverWritten(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	input := testkit.Write(t, dir, "game", []byte(lines("a", "1")))
	s := edit.New(testkit.Must(d.files.Open(input)))
	s = d.apply(s, d.replacing(s, "a", "2"))
	_, err := s.Save(t.Context(), edit.Output{Path: input, Force: true}, nil)
	if err == nil || !strings.Contains(err.Error(), "is an input") {
		t.Errorf("saving over the input gave %v", err)
	}
	testkit.Must(s.Save(t.Context(), edit.Output{Path: filepath.Join(dir, "new"), DryRun: true}, nil))
	if len(testkit.Must(os.ReadDir(dir))) != 1 || string(testkit.Must(os.ReadFile(input))) != lines("a", "1") {
		t.Error("the folder has changed")
	}
}
