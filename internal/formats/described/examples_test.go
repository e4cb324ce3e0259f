package described

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

var big, little = testkit.Bytes, testkit.Little

func load(t testing.TB, text string) *format.Format {
	t.Helper()
	f, err := Load("test.star", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// reading makes a description of the lines of its read function.
func reading(t testing.TB, lines ...string) *format.Format {
	t.Helper()
	return load(t, "format(\"test\")\ndef read(f):\n    "+strings.Join(lines, "\n    ")+"\n")
}

func example(t testing.TB, name string) *format.Format {
	return load(t, string(testkit.Must(os.ReadFile(filepath.Join(testkit.Root(t), "examples/descriptions", name+".star")))))
}

func contents(t testing.TB, f *format.Format, src *format.Source) (all [][]byte) {
	t.Helper()
	members, err := f.Members(src)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range members {
		data, err := testkit.Content(m)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data)
	}
	return all
}

func wantContents(t testing.TB, got [][]byte, want ...[]byte) {
	t.Helper()
	if !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("the members are %.40q, not %.40q", got, want)
	}
}

func padded(data []byte, unit int) []byte {
	return append(slices.Clip(data), make([]byte, (unit-len(data)%unit)%unit)...)
}

func named(n, size int) []byte { return padded(fmt.Appendf(nil, "file%d", n), size) }

func deflated(data []byte) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	w.Write(data)
	w.Close()
	return packed.Bytes()
}

// placed lays members out from an offset, and returns them with a table of one record each.
func placed(members [][]byte, base, unit int, record func(n, offset, size int) []byte) (table, data []byte) {
	for n, m := range members {
		table = append(table, record(n, base+len(data), len(m))...)
		data = append(data, padded(m, unit)...)
	}
	return table, data
}

func chained(members [][]byte, record func(n int, m []byte) []byte) (all []byte) {
	for n, m := range members {
		all = append(all, record(n, m)...)
	}
	return all
}

const memberCount = 17 // as a Quake map has

// archives holds a writer of each example's format, which shares nothing with repacking.
var archives = map[string]struct {
	name   string
	unit   int  // that every member's size is a multiple of
	packed bool // so that another compressor gives other bytes
	build  func(m [][]byte) []byte
}{
	"godot-pck": {build: func(m [][]byte) []byte {
		table, data := placed(m, 0, 16, func(n, at, size int) []byte { return little(8, named(n, 8), at, 0, size, 0, make([]byte, 20)) })
		head := padded(little(make([]byte, 64), len(m), table), 16)
		return little("GDPC", 2, 4, 0, 0, 0, 32+len(head), 0, head, data)
	}},
	"valve-vpk": {build: func(m [][]byte) []byte {
		table, data := placed(m, 0, 1, func(n, at, size int) []byte {
			return little(fmt.Sprint("file", n, "\x00"), int(crc32.ChecksumIEEE(m[n])), uint16(0), uint16(0x7FFF), at, size, uint16(0xFFFF))
		})
		tree := little("txt\x00docs\x00", table, "\x00\x00\x00")
		return little(0x55AA1234, 2, len(tree), len(data), 0, 0, 0, tree, data)
	}},
	"fallout-dat": {name: "a.dat", packed: true, build: func(m [][]byte) []byte {
		stored := slices.Clone(m)
		for n := 1; n < len(m); n += 2 {
			stored[n] = deflated(m[n])
		}
		table, data := placed(stored, 0, 1, func(n, at, size int) []byte { return little(8, named(n, 8), byte(n%2), len(m[n]), size, at) })
		return little(data, len(m), table, 4+len(table), len(data)+len(table)+12)
	}},
	"minecraft-region": {name: "r.0.0.mca", packed: true, build: func(m [][]byte) []byte {
		var chunks [][]byte
		for _, member := range m {
			chunks = append(chunks, big(len(deflated(member))+1, byte(2), deflated(member)))
		}
		table, data := placed(chunks, 8192, 4096, func(_, at, size int) []byte { return big(at/4096<<8|(size+4095)/4096, 0) })
		return big(padded(table, 8192), data)
	}},
	"lucasarts-gob": {build: func(m [][]byte) []byte {
		table, data := placed(m, 8, 1, func(n, at, size int) []byte { return little(at, size, named(n, 13)) })
		return little("GOB\n", 8+len(data), data, len(m), table)
	}},
	"lucasarts-lfd": {build: func(m [][]byte) []byte {
		header := func(n int, data []byte) []byte { return little("DELT", named(n, 8), len(data)) }
		body := chained(m, func(n int, data []byte) []byte { return little(header(n, data), data) })
		return little("RMAPresource", 16*len(m), chained(m, header), body)
	}},
	"bioware-erf": {build: func(m [][]byte) []byte {
		table, data := placed(m, 160+32*len(m), 1, func(_, at, size int) []byte { return little(at, size) })
		keys := chained(m, func(n int, _ []byte) []byte { return little(named(n, 16), n, 2029) })
		return little(padded(little("ERF V1.0", 0, 0, len(m), 160, 160, 160+len(keys)), 160), keys, table, data)
	}},
	"nintendo-narc": {build: func(m [][]byte) []byte {
		table, data := placed(m, 0, 4, func(_, at, size int) []byte { return little(at, at+size) })
		body := little("BTAF", 12+len(table), len(m), table, "BTNF", 16, 4, 0x10000, "GMIF", 8+len(data), data)
		return little("NARC", 0x100FFFE, 16+len(body), 0x30010, body)
	}},
	"cri-afs": {build: func(m [][]byte) []byte {
		table, data := placed(m, 2048, 2048, func(_, at, size int) []byte { return little(at, size) })
		return little(padded(little("AFS\x00", len(m), table, 2048+len(data), 5), 2048), data, "names")
	}},
	"gta-img": {unit: 2048, build: func(m [][]byte) []byte {
		table, data := placed(m, 2048, 2048, func(n, at, size int) []byte { return little(at/2048, size/2048, named(n, 24)) })
		return little(padded(little("VER2", len(m), table), 2048), data)
	}},
	"gta-col": {build: func(m [][]byte) []byte {
		return chained(m, func(_ int, data []byte) []byte { return little("COLL", len(data), data) })
	}},
	"wolf-vswap": {name: "VSWAP.WL6", build: func(m [][]byte) []byte {
		offsets, data := placed(m, 512, 512, func(_, at, _ int) []byte { return little(at) })
		sizes := chained(m, func(_ int, data []byte) []byte { return little(uint16(len(data))) })
		return little(padded(little(uint16(len(m)), 0, offsets, sizes), 512), data)
	}},
	"genie-campaign": {name: "a.cpn", build: func(m [][]byte) []byte {
		table, data := placed(m, 264+520*len(m), 1, func(n, at, size int) []byte { return little(size, at, named(n, 255), named(n, 257)) })
		return little("1.00", named(0, 256), len(m), table, data)
	}},
	"quake3-bsp": {build: func(m [][]byte) []byte {
		table, data := placed(m, 8+8*len(m), 4, func(_, at, size int) []byte { return little(at, size) })
		return little("IBSP", 46, table, data)
	}},
	"palm-prc": {name: "a.prc", build: func(m [][]byte) []byte {
		table, data := placed(m, 80+10*len(m), 1, func(n, at, _ int) []byte { return big("code", uint16(n), at) })
		return big(named(0, 76), uint16(len(m)), table, uint16(0), data)
	}},
	"loaf-blocks": {unit: 4, build: func(m [][]byte) []byte {
		table, data := placed(m, 0, 1, func(_, _, size int) []byte { return big(make([]byte, 20), size) })
		return big("LOAF", 2, 1, 0, 0, 0, len(m), table, data, 1, 4, 0x7FFF, 2)
	}},
	"star-fighter-bank": {name: "Game.Earth", unit: 4, build: func(m [][]byte) []byte {
		table, data := placed(m, 4*len(m), 1, func(_, at, _ int) []byte { return big(at) })
		return big(table, data)
	}},
	"windows-icon": {name: "a.ico", build: func(m [][]byte) []byte {
		table, data := placed(m, 6+16*len(m), 1, func(n, at, size int) []byte { return little(byte(n), byte(n), 0, uint16(32), size, at) })
		return little(0x10000, uint16(len(m)), table, data)
	}},
	"unix-ar": {build: func(m [][]byte) []byte {
		return little("!<arch>\n", chained(m, func(n int, data []byte) []byte {
			return little(fmt.Sprintf("%-48s%-10d`\n", fmt.Sprint(n, ".o/"), len(data)), padded(data, 2))
		}))
	}},
}

func noise(random *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte('a' + random.IntN(26))
	}
	return data
}

func TestExamplesListAndRepack(t *testing.T) {
	for id, archive := range archives {
		t.Run(id, func(t *testing.T) {
			f, random := example(t, id), rand.New(rand.NewPCG(1, 2))
			member := func() []byte { return noise(random, padTo(30+random.IntN(9000), archive.unit)) }
			for range 4 {
				members := make([][]byte, memberCount)
				for n := range members {
					members[n] = member()
				}
				src := testkit.Source(archive.name, archive.build(members))
				if match := f.Probe(src); match.Score == 0 {
					t.Fatalf("it does not fit: %s", match.Reason)
				}
				wantContents(t, contents(t, f, src), members...)
				changed := make(map[int][]byte)
				for range 1 + random.IntN(4) {
					n := random.IntN(memberCount)
					changed[n] = member()
					members[n] = changed[n]
				}
				written, err := testkit.Rebuild(f, src, changed, "unknown=keep")
				if err != nil {
					t.Fatal(err)
				}
				wantContents(t, contents(t, f, testkit.Source(archive.name, written.Data)), members...)
				if want := archive.build(members); !archive.packed && !bytes.Equal(written.Data, want) {
					t.Fatalf("it has %d bytes, and is not the file of %d that a writer of the format makes", len(written.Data), len(want))
				}
			}
		})
	}
}

func TestExamplesRefuseToLeaveASumOrAnOffsetStale(t *testing.T) {
	members := slices.Repeat([][]byte{[]byte("old")}, memberCount)
	symbols := fmt.Sprintf("!<arch>\n%-48s%-10d`\n%s", "/", 4, "\x00\x00\x00\x00")
	for id, file := range map[string][]byte{"godot-pck": archives["godot-pck"].build(members), "unix-ar": []byte(symbols)} {
		_, err := testkit.Rebuild(example(t, id), testkit.Source("a", file), map[int][]byte{0: []byte("longer")})
		if err == nil || !strings.Contains(err.Error(), "unknown=keep") {
			t.Errorf("%s gives %v", id, err)
		}
	}
}

func padTo(size, unit int) int { return len(padded(make([]byte, size), max(unit, 1))) }

func TestEveryExampleIsShortAndTested(t *testing.T) {
	files := testkit.Must(filepath.Glob(filepath.Join(testkit.Root(t), "examples/descriptions/*.star")))
	if len(files) != len(archives)+1 { // wolf-audio has a test of its own
		t.Errorf("there are %d examples, and writers of %d", len(files), len(archives))
	}
	for _, file := range files {
		if lines := bytes.Count(testkit.Must(os.ReadFile(file)), []byte("\n")); lines > 25 {
			t.Errorf("%s has %d lines", file, lines)
		}
	}
}

func FuzzExamples(f *testing.F) {
	var formats []*format.Format
	for i, id := range slices.Sorted(maps.Keys(archives)) {
		formats = append(formats, example(f, id))
		f.Add(uint(i), archives[id].build([][]byte{named(1, 24), named(2, 28)}))
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		of, src, with := formats[which%uint(len(formats))], testkit.Source("fuzz", data), named(3, 40)
		if members, err := of.Members(src); err != nil || len(members) == 0 {
			return
		}
		written, err := testkit.Rebuild(of, src, map[int][]byte{0: with})
		if err != nil {
			return
		}
		members := testkit.Must(of.Members(testkit.Source("fuzz", written.Data)))
		if !bytes.HasPrefix(testkit.Must(testkit.Content(members[0])), with) {
			t.Errorf("%s: the new member does not read back", of.ID)
		}
	})
}
