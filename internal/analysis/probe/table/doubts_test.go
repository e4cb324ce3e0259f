package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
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
