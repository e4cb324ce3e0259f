package described

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func TestRepacking(t *testing.T) {
	const table = `for _ in range(2): member(f.at(f.u8("offset"), f.u8("size")))`
	for name, c := range map[string]struct {
		read                string
		before, with, after string // the first member is replaced
		says                string // in the refusal, or else in the report
	}{
		"bits of a word": {
			read:   `for n in [f.u16("a"), f.u16("b")]: member(f.at(n >> 4, n & 15))`,
			before: "\x41\x00\x52\x00abb", with: "xyz", after: "\x43\x00\x72\x00xyzbb"},
		"a flag beside the size": {
			read:   `member(f.take(f.u8("size") & 0x7F))`,
			before: "\x81a", with: "xyz", after: "\x83xyz"},
		"a masked size": {
			read:   `member(f.take(f.u8("size") ^ 0xFF))`,
			before: "\xFEa", with: "xyz", after: "\xFCxyz"},
		"a running sum": {
			read: "at = 2\n    for _ in range(2):\n      size = f.u8('size')\n" +
				"      member(f.at(at, size))\n      at += (size + 3) // 4 * 4",
			before: "\x01\x02a\x00\x00\x00bb", with: "vwxyz", after: "\x05\x02vwxyz\x00\x00\x00bb"},
		"a base that is read after the offsets": {
			read: "rows = [(f.u8('offset'), f.u8('size')) for _ in range(2)]\n    base = f.u8('base')\n" +
				"    for at, size in rows[::-1]: member(f.at(at + base, size))",
			before: "\x01\x02\x00\x01\x05abb", with: "xyz", after: "\x03\x02\x00\x03\x05xyzbb"},
		"sorted offsets, compared and used as keys": {
			read: "at = sorted([f.u8('a'), f.u8('b'), f.size])\n    for i in (0, 1):\n" +
				"      if at[i] != 0 and at[i] in {at[i]: 1}: member(f.at(at[i], end=min(at[i+1], 99)))",
			before: "\x03\x02abb", with: "xy", after: "\x04\x02xybb"},
		"octal digits": {
			read:   `member(f.take(f.digits("size", 4, base=8)))`,
			before: "001\x00a", with: "123456789", after: "011\x00123456789"},
		"an empty member": {
			read:   table,
			before: "\x04\x00\x04\x03bbb", with: "xy", after: "\x04\x02\x08\x03xy\x00\x00bbb"},
		"bytes that nothing explains": {
			read:   table,
			before: "\x04\x01\x08\x01aKEYb", with: "xy", after: "\x04\x02\x0C\x01xy\x00\x00\x00KEYb"},
		"sectors": {
			read:   `for _ in range(2): member(f.at(f.u8("offset"), 3 * f.u8("sectors")))`,
			before: "\x04\x01\x07\x01aaabbb", with: "wxyz", after: "\x04\x02\x0A\x01wxyz\x00\x00bbb", says: "padded with 2 zeros"},
		"one-way arithmetic, and a member that fits": {
			read:   `for _ in range(2): member(f.at(f.u8("offset") % 10, f.u8("size")))`,
			before: "\x0E\x03\x11\x01aaab", with: "x", after: "\x0E\x01\x11\x01x\x00\x00b"},
		"one-way arithmetic, and one that does not": {
			read:   `for _ in range(2): member(f.at(f.u8("offset") % 10, f.u8("size")))`,
			before: "\x0E\x03\x11\x01aaab", with: "wxyz",
			says: "has 4 bytes, and its old place holds 3; nothing can move, because of this: " +
				"test.star:3: the start at offset 7: offset at offset 2 goes through arithmetic that cannot be undone (%)"},
		"a field that is too narrow": {
			read:   table,
			before: "\x04\x01\x05\x01ab", with: strings.Repeat("x", 300), says: "size at offset 1 cannot hold 300"},
		"a constant size": {
			read:   `member(f.take(2))`,
			before: "aab", with: "xyz", says: "the description has no field for it"},
		"shared bytes": {
			read:   table,
			before: "\x04\x01\x04\x01a!", with: "x", after: "\x08\x01\x04\x01a\x00\x00\x00x!"},
		"members that overlap": {
			read:   table,
			before: "\x04\x02\x05\x01ab", with: "xy", says: "001: it overlaps 000"},
		"content that changes the listing": {
			read:   "data = f.take(f.u8('size'))\n    for _ in range(data.u8('copies')): member(data)",
			before: "\x01\x01", with: "\x00", says: "has 0 members and parts in place of 1"},
		"a size that the description leaves out": {
			read:   "f.skip(4)\n    member(f.take())",
			before: "\x04\x01\x00\x00" + strings.Repeat("a", 256), with: "x", after: "\x04\x01\x00\x00x",
			says: "offset 0 equals the file's old size"},
	} {
		t.Run(name, func(t *testing.T) {
			src := testkit.Source("a", []byte(c.before))
			written, err := testkit.Rebuild(reading(t, c.read), src, map[int][]byte{0: []byte(c.with)})
			if c.after == "" {
				testkit.WantError(t, err, fault.ErrDoesNotFit, c.says)
			} else if err != nil || string(written.Data) != c.after || !strings.Contains(fmt.Sprint(written.Report), c.says) {
				t.Errorf("got %q, %v and %v; want %q", written.Data, written.Report, err, c.after)
			}
		})
	}
}

func TestEveryCodecThatPacksReadsBack(t *testing.T) {
	old, now := bytes.Repeat([]byte("old "), 50), bytes.Repeat([]byte("a new one"), 99)
	for _, name := range slices.Sorted(maps.Keys(codecs)) {
		if codecs[name].pack == nil {
			continue
		}
		f := reading(t, `size = f.u32("size")`, fmt.Sprintf(`member(f.take(f.u32("stored")), codec=%q, size=size)`, name),
			`member(f.take())`)
		packed := codecs[name].pack(old)
		src := testkit.Source("a", little(len(old), len(packed), packed, "tail"))
		wantContents(t, contents(t, f, src), old, []byte("tail"))
		written, err := testkit.Rebuild(f, src, map[int][]byte{0: now})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		wantContents(t, contents(t, f, testkit.Source("a", written.Data)), now, []byte("tail"))
	}
}

func TestUnknownBytesStopAnEditUnlessTheyMayStay(t *testing.T) {
	f := reading(t, `unknown("the first 2 bytes")`, `f.skip(2)`, `member(f.take())`)
	src, edit := testkit.Source("a", []byte("??old")), map[int][]byte{0: []byte("newer")}
	_, err := testkit.Rebuild(f, src, edit)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "test.star:3: the first 2 bytes are not understood", "unknown=keep")
	written, err := testkit.Rebuild(f, src, edit, "unknown=keep")
	if err != nil || string(written.Data) != "??newer" || len(written.Warnings) != 1 {
		t.Errorf("got %+v and %v", written, err)
	}
}
