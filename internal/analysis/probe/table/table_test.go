package table

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func recovered(file []byte) (table Table, members [][]byte) {
	tables, _ := Infer(bytes.NewReader(file), int64(len(file)))
	if len(tables) == 0 {
		return table, nil
	}
	for _, m := range tables[0].Members {
		members = append(members, file[m.Offset:m.Offset+m.Size])
	}
	return tables[0], members
}

func TestGeneratedArchives(t *testing.T) {
	t.Parallel()
	const count = 120
	missed := 0
	for seed := range uint64(count) {
		r := rand.New(rand.NewPCG(seed, 1))
		recipe := randomRecipe(r)
		file, want := recipe.build(r)
		if table, got := recovered(file); !slices.EqualFunc(got, want, bytes.Equal) {
			missed++
			t.Logf("seed %d: %+v\ngives %d members, %.0f bits: %s\n%s", seed, recipe, len(got), table.Bits, table.Shape, table.Layout)
		}
	}
	if t.Logf("%d of %d are recovered exactly", count-missed, count); missed > count/20 {
		t.Fail()
	}
}

func TestRealArchives(t *testing.T) {
	t.Parallel()
	for _, row := range slices.Concat(testkit.Rows(t, "unknown-archives"), testkit.Rows(t, "riptide")) {
		if row.Kind == "archive" {
			table, members := recovered(testkit.Must(os.ReadFile(row.File)))
			t.Logf("%s: %.0f bits\n%s", row.Name, table.Bits, table.Layout)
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
		member := content(r, 1+r.IntN(30000))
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
		if table, members := recovered(file); members != nil {
			t.Errorf("%s: %.0f bits for %s\n%s%q", name, table.Bits, table.Shape, table.Layout, table.Evidence)
		}
	}
}

func FuzzInfer(f *testing.F) {
	f.Add(testkit.Bytes(2, "one.txt\x00", 36, 20, "two.txt\x00", 56, 17, "the first one's text", "the second's text"))
	f.Fuzz(func(t *testing.T, file []byte) {
		tables, _ := Infer(bytes.NewReader(file), int64(len(file)))
		for _, table := range tables {
			for _, m := range table.Members {
				if m.Offset < 0 || m.Size < 0 || m.Offset+m.Size > int64(len(file)) {
					t.Errorf("a member is %+v", m)
				}
			}
		}
	})
}
