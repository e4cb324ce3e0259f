package table

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/probe/archivetest"
	"github.com/trowel/trowel/internal/testkit"
)

// recovered returns the best reading, even a mere lead, and its members.
func recovered(file []byte, indexes ...File) (table Table, members [][]byte) {
	tables, _ := Infer(fileOf(file), indexes, nil)
	if len(tables) == 0 {
		return table, nil
	}
	for _, m := range tables[0].Members {
		members = append(members, file[m.Offset:m.Offset+m.Size])
	}
	return tables[0], members
}

func generate(seed int) (archivetest.Recipe, archivetest.Archive, []File) {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	shape := archivetest.Shapes[seed%len(archivetest.Shapes)]
	recipe := archivetest.Random(r, shape[0], shape[1])
	archive := recipe.Build(r)
	if archive.Index == nil {
		return recipe, archive, nil
	}
	return recipe, archive, []File{fileOf(archive.Index)}
}

var rounds = flag.Int("rounds", 3, "how many archives of each shape to generate")

// TestGeneratedArchives holds every shape to being found, and the confidence to meaning what it says.
func TestGeneratedArchives(t *testing.T) {
	t.Parallel()
	total := *rounds * len(archivetest.Shapes)
	var claimed, exact, confident, confidentAndExact int
	found := make(map[[2]string]bool)
	for seed := range total {
		recipe, archive, indexes := generate(seed)
		table, got := recovered(archive.File, indexes...)
		right := slices.EqualFunc(got, archive.Members, bytes.Equal)
		if table.Confidence < Sure || !right {
			t.Logf("seed %d: %+v\ngives %d members at %.2f, right: %v", seed, recipe, len(got), table.Confidence, right)
		}
		if table.Confidence >= Sure {
			claimed++
		}
		if table.Confidence >= 0.9 {
			confident++
		}
		if table.Confidence >= Sure && right {
			exact, found[[2]string{recipe.Shape, recipe.Twist}] = exact+1, true
		}
		if table.Confidence >= 0.9 && right {
			confidentAndExact++
		}
	}
	t.Logf("of %d, %d are claimed and %d of those exact; at 90%% or more, %d of %d", total, claimed, exact, confidentAndExact, confident)
	if 100*exact < 85*total || 100*exact < 95*claimed || 100*confidentAndExact < 97*confident {
		t.Fail()
	}
	for _, shape := range archivetest.Shapes {
		if !found[shape] {
			t.Errorf("no archive of the shape %q is recovered", shape)
		}
	}
}

func TestRealArchives(t *testing.T) {
	t.Parallel()
	for _, row := range slices.Concat(testkit.Rows(t, "unknown-archives"), testkit.Rows(t, "riptide")) {
		if row.Kind == "archive" {
			table, members := recovered(testkit.Must(os.ReadFile(row.File)))
			t.Logf("%s: %.2f\n%s", row.Name, table.Confidence, table.Layout)
			row.Compare(t, testkit.ArchiveDigest(members...), "members", "contents")
		}
	}
}

func TestRiptideGivesNamesTimesAndItsStruct(t *testing.T) {
	table, _ := recovered(testkit.CorpusFile(t, "riptide/RIPTIDE.DAT"))
	want := "size; uint16_t dos_time; uint16_t dos_date; uint32_t offset; /* from byte 0 */ char name[13]; };"
	if got := strings.Join(strings.Fields(table.Layout), " "); !strings.HasSuffix(got, want) {
		t.Errorf("the layout is %s", got)
	}
	for _, m := range table.Members {
		if m.ModTime.Year() < 1992 || m.ModTime.Year() > 1994 || !strings.Contains(m.Name, ".") {
			t.Errorf("a member is %+v", m)
		}
	}
}

// TestGexBigfile has hashes for names, an empty record 0, and members on sector boundaries.
func TestGexBigfile(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	table, body := testkit.Bytes(40, 0, 0, 0), []byte{}
	var want [][]byte
	for range 40 {
		member := archivetest.Content(r, 1+r.IntN(30000))
		table = testkit.Bytes(table, int(r.Uint32()), len(member), 2048+len(body))
		body, want = slices.Concat(body, member, make([]byte, -len(member)&2047)), append(want, member)
	}
	if _, got := recovered(slices.Concat(table, make([]byte, 2048-len(table)), body)); !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d members are found", len(got))
	}
}

func TestNoTableInOtherFiles(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 3))
	files := map[string][]byte{"empty": nil, "zeros": make([]byte, 70000), "constant": bytes.Repeat([]byte{7}, 70000)}
	for _, size := range []int{100, 3000, 60000, 1 << 20} {
		noise := make([]byte, size)
		rand.NewChaCha8([32]byte{byte(r.Uint32())}).Read(noise)
		files[string(rune('a'+len(files)))] = noise
	}
	for _, path := range testkit.Must(filepath.Glob(testkit.Corpus(t, "riptide/*/*"))) {
		files[path] = testkit.Must(os.ReadFile(path))
	}
	for name, file := range files {
		if table, members := recovered(file); table.Confidence >= 0.5 || len(members) > 0 && len(name) == 1 {
			t.Errorf("%s: %.2f for %s\n%s%q", name, table.Confidence, table.Shape, table.Layout, table.Evidence)
		}
	}
}

// FuzzInfer keeps to short files, since the search tries a thousand things for each byte.
func FuzzInfer(f *testing.F) {
	const longest = 128
	const one, two, three = "the first one's text", "the second's text", "the last"
	f.Add(testkit.Bytes("DATA", 17, two, "DATA", 20, one, "DATA", 24, "and then the third ones."), []byte{})
	f.Add(testkit.Bytes(3, "a.txt\x00", 49, "second.txt\x00", 69, "third.c\x00", 86, ".....", one, two, three), []byte{})
	f.Add(testkit.Bytes(2, "one.txt\x00", 36, 20, "two.txt\x00", 56, 17, one, two), []byte{})
	f.Add(testkit.Bytes(3, 28, 20, 48, 17, 65, 8, one, two, three), []byte{})
	f.Add(testkit.Bytes(one, two, three), testkit.Bytes(3, 0, 20, 20, 17, 37, 8))
	f.Fuzz(func(t *testing.T, file, index []byte) {
		if len(file)+len(index) > longest {
			return
		}
		var indexes []File
		if len(index) >= 12 {
			indexes = append(indexes, fileOf(index))
		}
		tables, _ := Infer(fileOf(file), indexes, nil)
		for _, table := range tables {
			table.ReadFunction()
			for _, m := range table.Members {
				if m.Offset < 0 || m.Size < 0 || m.Offset+m.Size > int64(len(file)) {
					t.Errorf("a member is %+v", m)
				}
			}
		}
	})
}

func fileOf(data []byte) File { return File{Data: bytes.NewReader(data), Size: int64(len(data))} }
