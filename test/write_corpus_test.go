package whole_test

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// A fileTest tries one corpus file. reopen reads another file as it does that one.
type fileTest func(t *testing.T, f *format.Format, file string, reopen func(string) *trowel.Node)

// eachWritable runs a test on the corpus files of the formats that can picks.
func eachWritable(t *testing.T, can func(*format.Format) bool, test fileTest) {
	picked := make(map[string]*format.Format)
	for _, f := range formats.All {
		if can(f) {
			picked[f.ID] = f
		}
	}
	for _, row := range testkit.RowsWhere(t, "*", func(row testkit.Row) bool { return picked[row.Format] != nil }) {
		t.Run(row.Name, func(t *testing.T) {
			t.Parallel()
			test(t, picked[row.Format], row.File, func(path string) *trowel.Node {
				var options trowel.Options
				if path != row.File { // the companions stay behind
					options.With = []string{filepath.Dir(row.File), filepath.Dir(filepath.Dir(row.File))}
				}
				node := openUnder(t, options, path)
				if row.Force {
					node = testkit.Must(node.As(row.Format, nil))
				}
				return node
			})
		})
	}
}

func rebuilds(f *format.Format) bool { return f.Write.Container != nil }

func TestCorpusContainersRebuildToTheSameBytes(t *testing.T) {
	inOneFile := func(f *format.Format) bool { return rebuilds(f) && f.Write.Shape != format.Sheet }
	eachWritable(t, inOneFile, func(t *testing.T, f *format.Format, file string, _ func(string) *trowel.Node) {
		data := readFile(file)
		if got, err := testkit.Rebuild(f, testkit.Source(filepath.Base(file), data), nil); err != nil || !bytes.Equal(got.Data, data) {
			t.Errorf("its %d bytes became %d others: %v", len(data), len(got.Data), err)
		}
	})
}

// TestCorpusDiscsRebuildToTheSameSectors holds a cue sheet against its own files, and a CHD against what chdman makes of it.
func TestCorpusDiscsRebuildToTheSameSectors(t *testing.T) {
	eachWritable(t, func(f *format.Format) bool { return f.Write.Shape == format.Sheet },
		func(t *testing.T, f *format.Format, file string, reopen func(string) *trowel.Node) {
			work, want := t.TempDir(), filepath.Dir(file)
			out := filepath.Join(t.TempDir(), outputName(file))
			testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{reopen(file)}, work, trowel.ConvertOptions{To: []string{"txt"}}))
			written := testkit.Must(trowel.Rebuild(t.Context(), reopen(file), work, out, trowel.WriteOptions{}))
			if f.ID == "chd" {
				want = t.TempDir()
				// Older versions of chdman have no Zstandard, and the corpus has the same disc with Deflate.
				testkit.Run(t, "chdman", "extractcd", "-i", strings.Replace(file, "cdzs", "cdzl", 1),
					"-o", filepath.Join(want, filepath.Base(written.Outputs[0])))
			}
			for _, output := range written.Outputs {
				got, then := readFile(output), readFile(filepath.Join(want, filepath.Base(output)))
				if f.ID == "chd" && output == written.Outputs[0] {
					got = bytes.ReplaceAll(got, []byte("\r"), nil)
				}
				if !bytes.Equal(got, then) {
					t.Errorf("%s differs", filepath.Base(output))
				}
			}
			if len(written.Outputs) < 2 {
				t.Errorf("it came out as %q", written.Outputs)
			}
		})
}

func outputName(source string) string {
	return strings.Replace(filepath.Base(source), ".chd", ".cue", 1)
}

// files lists a container in stored order, without the two files of a disc that describe the others.
func files(t *testing.T, node *trowel.Node) (nodes []*trowel.Node, contents []string) {
	for _, child := range testkit.Must(node.Children()) {
		if child.IsFolder() {
			below, inside := files(t, child)
			nodes, contents = append(nodes, below...), append(contents, inside...)
		} else if child.Name() != "Disc label" && child.Name() != "rom_tags" && child.Size() > 0 {
			nodes, contents = append(nodes, child), append(contents, string(testkit.Must(io.ReadAll(child.Reader()))))
		}
	}
	return nodes, contents
}

func TestCorpusContainersTakeAnotherMember(t *testing.T) {
	eachWritable(t, rebuilds, func(t *testing.T, f *format.Format, file string, reopen func(string) *trowel.Node) {
		nodes, want := files(t, reopen(file))
		if len(nodes) == 0 {
			return // a stream with no files in it
		}
		dir := t.TempDir()
		replace := func(content string) (*trowel.Written, error) {
			want[0] = content
			with := open(t, testkit.Write(t, dir, "new", []byte(content)))
			return trowel.Replace(t.Context(), nodes[0], with, filepath.Join(dir, outputName(file)), trowel.ReplaceOptions{Raw: true})
		}
		last := want[len(want)-1]
		written, err := replace(want[0] + strings.Repeat("more", 600))
		if errors.Is(err, trowel.ErrDoesNotFit) { // it takes only files of its own kind
			written, err = replace(last)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, got := files(t, reopen(written.Outputs[0])); !slices.Equal(got, want) {
			t.Errorf("after replacing %s, its %d members are not the %d expected", nodes[0].Name(), len(got), len(want))
		}
	})
}

var outputHash = regexp.MustCompile(`("suffix":"[^"]*","hash":")[0-9a-f]+`)

// TestCorpusSurvivesWritingBack spoils the manifest's hashes, so that every output counts as edited.
func TestCorpusSurvivesWritingBack(t *testing.T) {
	lossless := func(f *format.Format) bool {
		return f.Write.Encode != nil && f.Members == nil && f.Kind != media.KindSound && f.Kind != media.KindMovie
	}
	eachWritable(t, lossless, func(t *testing.T, f *format.Format, file string, reopen func(string) *trowel.Node) {
		source, work := reopen(file), t.TempDir()
		folder := filepath.Base(filepath.Dir(file)) // whose name may say how a file is used
		out := filepath.Join(t.TempDir(), folder, filepath.Base(file))
		report := testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{source}, work, trowel.ConvertOptions{Editable: true}))
		if len(report.Failed()) > 0 || len(report.Assets[0].Outputs) == 0 {
			t.Fatalf("it does not convert whole: %+v", report.Assets[0])
		}
		manifest := readFile(filepath.Join(work, "manifest.json"))
		testkit.Write(t, work, "manifest.json", outputHash.ReplaceAll(manifest, []byte("${1}0")))
		written, err := trowel.Rebuild(t.Context(), source, work, out, trowel.WriteOptions{})
		fromGLB := slices.Equal(f.Write.Editable, []string{"glb"}) // one that comes to the same bytes counts as no edit
		if err != nil || len(written.Changes[0].From) == 0 && !fromGLB || len(written.Changes[0].Losses) > 0 {
			t.Fatalf("%v: %+v", err, written)
		}
		if want, got := meaning(t, source), meaning(t, reopen(out)); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("it decodes differently once written back")
		}
	})
}

// meaning returns all that a file decodes to, in a form that does not depend on how it is stored.
func meaning(t *testing.T, node *trowel.Node) (all []any) {
	for _, part := range testkit.Must(node.Parts()) {
		switch m := testkit.Must(part.Decode()).(type) {
		case *media.Picture:
			for _, frame := range m.Frames {
				all = append(all, testkit.Pixels(frame.Image), frame.Image.Bounds().Add(frame.Offset), frame.Duration)
			}
			all = append(all, m.Regions)
		case *media.Model:
			node.Export(t.Context(), []string{"obj"}, func(_ string, content *io.SectionReader) error {
				all = append(all, testkit.Must(io.ReadAll(content)))
				return nil
			})
		default:
			all = append(all, m)
		}
	}
	return all
}
