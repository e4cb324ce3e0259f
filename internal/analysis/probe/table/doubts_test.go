package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/probe/archivetest"
	"github.com/trowel/trowel/internal/testkit"
)

func someMembers(count int) (members [][]byte) {
	r := rand.New(rand.NewPCG(4, uint64(count)))
	for range count {
		members = append(members, archivetest.Content(r, 100+r.IntN(3000)))
	}
	return members
}

func TestOffsetsCountFromPastAChunksHeader(t *testing.T) {
	want := someMembers(60)
	var records, body []byte
	for n, member := range want {
		records, body = testkit.Bytes(records, len(body), fmt.Sprintf("TEXT%03d\x00", n)), append(body, member...)
	}
	table, got := recovered(testkit.Bytes("KEYS", len(records), records, "BODY", len(body), body))
	if table.Confidence < Sure || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d members are found at %.2f, or others", len(got), table.Confidence)
	}
}

func TestMembersAfterHeadersOfVaryingLengthAreNotClaimed(t *testing.T) {
	const count = 24
	var records, body []byte
	for n, member := range someMembers(count) {
		name := strings.Repeat("N", 4+n*n%7) + ".BIN"
		records = testkit.Bytes(records, 8*count+len(body), len(member))
		body = slices.Concat(body, []byte{byte(len(name))}, []byte(name), member)
	}
	if table, _ := recovered(slices.Concat(records, body)); table.Confidence >= Sure {
		t.Errorf("it is claimed at %.2f: %q", table.Confidence, table.Doubts)
	}
}

func TestSizesBetweenAnotherTableAndOtherData(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	file, want := testkit.Bytes("PACK", 120), someMembers(40)
	for range 120 {
		file = testkit.Bytes(file, r.IntN(40), r.IntN(9), 0x0F001F00)
	}
	file = testkit.Bytes(file, len(want))
	for _, member := range want {
		copy(member, "TILE")
		file = testkit.Bytes(file, 0x7FE64220, 128, 64, len(member))
	}
	table, got := recovered(slices.Concat(file, slices.Concat(want...), archivetest.Content(r, 700)))
	if table.Confidence < Sure || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d members are found at %.2f, or others: %q", len(got), table.Confidence, table.Doubts)
	}
}

func TestMembersThatStartLaterAreADoubt(t *testing.T) {
	members := someMembers(20)
	copy(members[3], testkit.Bytes("SONG", len(members[3])))
	var records, body []byte
	for n, member := range members {
		records, body = testkit.Bytes(records, fmt.Sprintf("PART%03d\x00", n), len(body)), append(body, member...)
	}
	file := testkit.Bytes(len(members), records, "\xDE\xAD\xBE\xEF", body)
	length := func(at int64) int64 { return int64(binary.BigEndian.Uint32(file[at+4:])) }
	tables, _ := Infer(fileOf(file), nil, []Known{{Magic: "SONG", Length: length}})
	if len(tables) == 0 || tables[0].Confidence >= Sure || !strings.Contains(fmt.Sprint(tables[0].Doubts), "starts 4 bytes later") {
		t.Errorf("got %+v", tables)
	}
}

func TestWhatFollowsATableIsNotTakenForPadding(t *testing.T) {
	var records, body []byte
	for n, member := range someMembers(20) {
		if n%5 == 2 {
			copy(member[8:], "\x01\x02\x03") // so that a few start alike where padding to 16 bytes would put them
		}
		records, body = testkit.Bytes(records, fmt.Sprintf("PICTURE%03d\x00\x00", n), len(body)), append(body, member...)
	}
	table, _ := recovered(testkit.Bytes(20, records, "\xDE\xAD\xBE\xEF", body))
	if table.Confidence >= Sure || !slices.Contains(table.Doubts, "what should be padding after the table is not") {
		t.Errorf("it has %.2f and %q:\n%s", table.Confidence, table.Doubts, table.Layout)
	}
}

func TestOffsetsAreAsWideAsSizes(t *testing.T) {
	r := &reading{search: &search{index: &file{data: bytes.NewReader(testkit.Bytes(16, 5, 21, 9)), size: 16, work: new(int64)}}}
	r.columns = columns{rows: &rows{stride: 8}, offset: field{at: 2, width: 2, big: true}, size: field{at: 4, width: 4, big: true}}
	r.extents = []extent{{record: 0}, {record: 1}}
	if r.widenOffsets(); r.offset != (field{width: 4, big: true}) {
		t.Errorf("the offsets are %+v", r.offset)
	}
}

func TestANumberThatNoFieldGivesIsMarked(t *testing.T) {
	const count = 30
	var records, body []byte
	for _, member := range someMembers(count) {
		copy(member, "TILE")
		records, body = testkit.Bytes(records, len(member), len(body)), append(body, member...)
	}
	table, _ := recovered(testkit.Bytes(count, records, bytes.Repeat([]byte("unknown"), 51), body))
	if text := table.ReadFunction(); !strings.Contains(text, "base = 601  # no field") {
		t.Errorf("the description is\n%s", text)
	}
}

func TestATrailerAfterOffsetsAloneIsADoubt(t *testing.T) {
	const count, header = 20, 12
	members := someMembers(count)
	var offsets, body []byte
	for _, member := range members {
		copy(member, testkit.Bytes("SONG", len(member)))
		offsets, body = testkit.Bytes(offsets, header+4*count+len(body)), append(body, member...)
	}
	end := header + len(offsets) + len(body)
	for says, c := range map[string]struct {
		pointer, trailer int
		measured         bool
		most             float64
	}{
		"only the file's end":             {trailer: 300, most: 0.95},
		"points into the last member":     {trailer: 300, pointer: end, most: Sure},
		"far longer than any other":       {trailer: 14_000, most: Sure},
		"longer than its own format says": {trailer: 300, measured: true, most: Sure},
	} {
		file := testkit.Bytes("PACK", c.pointer, count, offsets, body, bytes.Repeat([]byte("?!"), c.trailer/2))
		var known []Known
		if c.measured {
			known = []Known{{Magic: "SONG", Length: func(at int64) int64 { return int64(binary.BigEndian.Uint32(file[at+4:])) }}}
		}
		tables, _ := Infer(fileOf(file), nil, known)
		if len(tables) == 0 || tables[0].Confidence >= c.most || !strings.Contains(fmt.Sprint(tables[0].Doubts), says) {
			t.Errorf("where %q is wanted: %.2v", says, tables)
		}
	}
}

func TestBytesThatMayBeAChecksumAreNamed(t *testing.T) {
	const count = 20
	sum := func(member []byte) int { return int(crc32.ChecksumIEEE(member)) }
	name := func(n int) []byte { return append(fmt.Appendf(nil, "FILE%d.BIN", n), make([]byte, 8)...)[:16] }
	for _, c := range []struct {
		want         string
		header       int
		record, lead func(n int, member []byte) []byte
	}{
		{want: "", header: 2, record: func(n int, _ []byte) []byte { return testkit.Bytes(n % 3) }},
		{want: "", record: func(n int, _ []byte) []byte { return testkit.Bytes(n + 1) }},
		{want: "", record: func(n int, _ []byte) []byte { return name(n) }},
		{want: "the 4 bytes at 8 of each record", record: func(_ int, m []byte) []byte { return testkit.Bytes(sum(m)) }},
		{want: "the 9 bytes at 19 of each record", record: func(n int, m []byte) []byte { return testkit.Bytes(name(n), sum(m)) }},
		{want: "the 4 bytes at offset 4", header: 0xC1A5F00D},
		{want: "", lead: func(_ int, m []byte) []byte { return testkit.Bytes("HEAD", len(m)) }},
		{want: "some of the 8 bytes before each member", lead: func(_ int, m []byte) []byte { return testkit.Bytes(sum(m), len(m)) }},
	} {
		optional := func(bytesOf func(int, []byte) []byte, n int, member []byte) []byte {
			if bytesOf == nil {
				return nil
			}
			return bytesOf(n, member)
		}
		base := 12 + count*(8+len(optional(c.record, 0, nil)))
		var records, body []byte
		for n, member := range someMembers(count) {
			body = append(body, optional(c.lead, n, member)...)
			records = testkit.Bytes(records, base+len(body), len(member), optional(c.record, n, member))
			body = append(body, member...)
		}
		table, _ := recovered(testkit.Bytes("PACK", c.header, count, records, body))
		if got := strings.Join(table.reading.unknownBytes(), "; "); got != c.want {
			t.Errorf("got %q, not %q:\n%s", got, c.want, table.Layout)
		}
	}
}

// plainArchive has a header, an offset and a size for each member, and members of noise of least to twice least bytes.
func plainArchive(seed uint64, header []byte, count, least int) []byte {
	r := rand.New(rand.NewPCG(seed, seed))
	records, at := header, len(header)+8*count
	for range count {
		size := least + r.IntN(least)
		records = binary.BigEndian.AppendUint64(records, uint64(at)<<32|uint64(size))
		at += size
	}
	return append(records, testkit.Noise(0, at-len(records))...)
}

func TestATableOfMoreRecordsThanAreReadIsNotClaimed(t *testing.T) {
	const count = maxRecords + 20_000
	table, _ := recovered(plainArchive(6, testkit.Bytes(count), count, 70))
	if table.Confidence >= Sure || !strings.Contains(strings.Join(table.Doubts, "; "), "reads only 524288 records") {
		t.Errorf("%d members are found at %.2f: %q", len(table.Members), table.Confidence, table.Doubts)
	}
}

// Small members repeat their sizes, and the size of a tiny one may equal the place of a record.
func TestNoRecordOfManySmallMembersIsTakenForAHeader(t *testing.T) {
	const count = 2000
	for least, header := range map[int][]byte{200: testkit.Bytes(count), 12: []byte("PACK")} {
		for seed := range uint64(100) {
			table, _ := recovered(plainArchive(seed, slices.Clip(header), count, least))
			if len(table.Members) != count || table.Confidence < Sure {
				t.Errorf("from %d bytes, seed %d: %d members are found at %.2f", least, seed, len(table.Members), table.Confidence)
			}
		}
	}
}
