package opera_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

const block = 2048

// The members of retail().
const (
	discLabel = iota
	romTags
	launchMe
	banner
	level
	twin
	otherTwin
	empty
	signatures
)

func padded(text string, size int) []byte {
	return append([]byte(text), make([]byte, size-len(text))...)
}

// retail lays out a disc of 240 blocks as the SDK does, with spare copies of all but two equal files, which share one.
func retail() []byte {
	disc := make([]byte, 240*block)
	put := func(data []byte, addresses ...int) {
		for _, address := range addresses {
			copy(disc[address*block:], data)
		}
	}
	var records []byte
	file := func(name string, data []byte, addresses ...int) {
		blocks := (len(data) + block - 1) / block
		records = testkit.Bytes(records, 2, len(records), "    ", block, len(data), blocks, 1, 0, padded(name, 32), len(addresses)-1)
		for _, address := range addresses {
			records = testkit.Bytes(records, address)
		}
		put(data, addresses...)
	}
	tag := func(kind byte, offset, size int) []byte {
		return testkit.Bytes(byte(0x0F), kind, uint16(0x0205), 0, offset, size, 0, 0, 0, 0)
	}
	root := testkit.Bytes(1, 1, block, 1, 2, 3, 0, 0, 0, 0, 0, 0)
	file("Disc label", testkit.Bytes("\x01ZZZZZ\x01\x00", padded("", 32), padded("CD-ROM", 32), 77, block, 240, root), 0, 225)
	file("rom_tags", testkit.Bytes(tag(0x02, 10, 2), tag(0x0C, 19, 0), tag(0x14, 19, 100), padded("", 32), strings.Repeat("S", 64)), 1, 226)
	file("LaunchMe", bytes.Repeat([]byte("L"), 3000), 10, 12)
	file("BannerScreen", bytes.Repeat([]byte("B"), 100), 20)
	file("level", bytes.Repeat([]byte("l"), 1000), 30, 40, 50)
	file("twin", []byte("same"), 60)
	file("other twin", []byte("same"), 60)
	file("empty", nil, 0)
	file("signatures", []byte("digests"), 70)
	put(testkit.Bytes(-1, -1, 0, 20+len(records), 20, records), 2, 3)
	return disc
}

func contents(disc []byte) (all []string) {
	for _, member := range testkit.Must(opera.Format.Members(testkit.Source("disc.iso", disc))) {
		var data strings.Builder
		testkit.Must(0, member.CopyTo(&data))
		all = append(all, data.String())
	}
	return all
}

// rebuild checks that only the changed members differ, besides the label and the tags.
func rebuild(t *testing.T, disc []byte, changed map[int][]byte) testkit.Written {
	t.Helper()
	got, err := testkit.Rebuild(opera.Format, testkit.Source("disc.iso", disc), changed)
	if err != nil {
		t.Fatal(err)
	}
	want := contents(disc)
	for i, data := range changed {
		want[i] = string(data)
	}
	if !slices.Equal(contents(got.Data)[launchMe:], want[launchMe:]) {
		t.Errorf("the members are not as expected")
	}
	return got
}

func blockOf(disc []byte, n int) []byte { return disc[n*block:][:block] }
func word(data []byte, at int) int      { return int(binary.BigEndian.Uint32(data[at:])) }

func warns(got testkit.Written, text string) bool {
	return strings.Contains(strings.Join(got.Warnings, "\n"), text)
}

func TestAFileThatFitsChangesEveryCopyAndNothingElse(t *testing.T) {
	for _, size := range []int{0, 10, block} {
		disc, data := retail(), strings.Repeat("n", size)
		got := rebuild(t, disc, map[int][]byte{level: []byte(data)})
		for _, address := range []int{30, 40, 50} {
			copy(blockOf(disc, address), padded(data, block))
		}
		for _, root := range []int{2, 3} {
			directory := blockOf(disc, root)
			binary.BigEndian.PutUint32(directory[bytes.Index(directory, []byte("level"))-16:], uint32(size))
		}
		if !bytes.Equal(got.Data, disc) || len(got.Warnings) > 0 {
			t.Errorf("%d bytes: the image differs, or the warnings are %q", size, got.Warnings)
		}
	}
}

func TestAFileThatGrowsMovesWithItsTag(t *testing.T) {
	got := rebuild(t, retail(), map[int][]byte{launchMe: make([]byte, 5*block+1), banner: make([]byte, 200)})
	if len(got.Data) != 256*block || !bytes.Equal(blockOf(got.Data, 2), blockOf(got.Data, 3)) {
		t.Errorf("%d bytes, or the roots differ", len(got.Data))
	}
	for _, address := range []int{0, 225} {
		label, tags := blockOf(got.Data, address), blockOf(got.Data, address+1)
		figures := []int{word(label, 80), word(tags, 8), word(tags, 12), word(tags, 40), word(tags, 44), word(tags, 72), word(tags, 76)}
		if want := []int{256, 240, 6, 19, 0, 19, 200}; !slices.Equal(figures, want) {
			t.Errorf("at block %d, the count and the tags are %v, want %v", address, figures, want)
		}
	}
}

func TestTheTagOfLaunchMeKeepsItsEncoding(t *testing.T) {
	for _, c := range []struct {
		size        int
		old, wanted [2]int
	}{
		{3000, [2]int{10, 2}, [2]int{10, 2}}, {4000, [2]int{12, 2}, [2]int{12, 2}}, {100, [2]int{10, 2}, [2]int{10, 1}},
		{3000, [2]int{9, 3000}, [2]int{9, 3000}}, {4000, [2]int{9, 3000}, [2]int{9, 4000}}, {5000, [2]int{9, 3000}, [2]int{239, 5000}},
	} {
		disc := retail()
		copy(disc[block+8:], testkit.Bytes(c.old[0], c.old[1]))
		tags := blockOf(rebuild(t, disc, map[int][]byte{launchMe: make([]byte, c.size)}).Data, 1)
		if got := [2]int{word(tags, 8), word(tags, 12)}; got != c.wanted {
			t.Errorf("with %d bytes, the tag %v becomes %v, want %v", c.size, c.old, got, c.wanted)
		}
	}
}

func TestATagOfAnUnlistedCopyTurnsToTheEdit(t *testing.T) {
	disc := retail()
	binary.BigEndian.PutUint32(blockOf(disc, 1)[72:], 99)
	if got := rebuild(t, disc, map[int][]byte{banner: make([]byte, 100)}); word(blockOf(got.Data, 1), 72) != 19 {
		t.Error("the console would show the old banner")
	}
}

func TestFilesWithoutBytesOfTheirOwnMove(t *testing.T) {
	for _, member := range []int{twin, otherTwin, empty} {
		rebuild(t, retail(), map[int][]byte{member: []byte("new")})
	}
}

func TestCatapultIsWarnedOf(t *testing.T) {
	disc := retail()
	copy(disc[bytes.Index(disc, []byte("other twin"))-24:], "*zap")
	if got := rebuild(t, disc, map[int][]byte{level: nil}); !warns(got, "other twin holds second copies") {
		t.Errorf("the warnings are %q", got.Warnings)
	}
}

func raw(disc []byte, layout cdsector.Layout) (image []byte) {
	for n := range len(disc) / block {
		sector := make([]byte, layout.Stride)
		copy(sector[layout.Offset:], blockOf(disc, n))
		layout.Mend(sector, int64(n))
		image = append(image, sector...)
	}
	return image
}

func TestRawImagesEqualPlainOnesUnderAnyEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, layout := range []cdsector.Layout{cdsector.Mode1, cdsector.Mode2,
		{Stride: 2352, Offset: 24, Length: block}, {Stride: 2448, Offset: 16, Length: block}} {
		disc := retail()
		for round := range 4 {
			changed := make(map[int][]byte)
			for range 3 {
				changed[launchMe+random.IntN(signatures-launchMe)] = bytes.Repeat([]byte{byte('a' + round)}, random.IntN(3*block))
			}
			got := rebuild(t, raw(disc, layout), changed)
			if disc = rebuild(t, disc, changed).Data; !bytes.Equal(got.Data, raw(disc, layout)) {
				t.Fatalf("%v differs in round %d", layout, round)
			}
		}
	}
}

func TestRebuildRefuses(t *testing.T) {
	large := map[int][]byte{level: make([]byte, 30*block)}
	absurd := retail()
	absurd[bytes.Index(absurd, []byte("level"))-20] = 0x7F
	for cause, c := range map[string]struct {
		image   []byte
		changed map[int][]byte
	}{
		"gives it blocks of": {absurd, large},
		"cut short":          {retail()[:65*block], large},
		"name its cue sheet": {append(raw(retail(), cdsector.Mode1), make([]byte, 2352)...), large},
		"up to date":         {retail(), map[int][]byte{discLabel: nil}},
	} {
		_, err := testkit.Rebuild(opera.Format, testkit.Source("disc.iso", c.image), c.changed)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v, want %q", err, cause)
		}
	}
}

func TestSavedGamesStayARingThatFillsTheMemory(t *testing.T) {
	memory := testkit.CorpusFile(t, "discs/saves.nvram")
	got := testkit.Must(testkit.Rebuild(opera.Format, testkit.Source("saves", memory), map[int][]byte{0: make([]byte, 5000)})).Data
	at, total := 132, 132
	for range 4 { // the anchor, two files and what is free
		next := word(got, at+4)
		if total += word(got, at+12); word(got, next+8) != at {
			t.Errorf("the node after %d does not link back", at)
		}
		at = next
	}
	if now := contents(got); at != 132 || total != len(memory) || len(now[0]) != 5000 || now[1] != contents(memory)[1] {
		t.Errorf("the ring ends at %d and covers %d bytes, or the files differ", at, total)
	}
	_, err := testkit.Rebuild(opera.Format, testkit.Source("saves", memory), map[int][]byte{0: memory})
	if !errors.Is(err, fault.ErrDoesNotFit) {
		t.Errorf("too large a file gave %v", err)
	}
}

func TestSavedGamesBehindAHeaderAreRebuiltInTheirPlace(t *testing.T) {
	const header = "an emulator's header"
	memory, changed := testkit.CorpusFile(t, "discs/saves.nvram"), map[int][]byte{0: []byte("new")}
	bare := testkit.Must(testkit.Rebuild(opera.Format, testkit.Source("saves", memory), changed)).Data
	got := testkit.Must(testkit.Rebuild(opera.Format, testkit.Source("saves", testkit.Bytes(header, memory)), changed)).Data
	if !bytes.Equal(got, testkit.Bytes(header, bare)) {
		t.Error("it is not the header and then the rebuilt memory")
	}
}

// withNewFile rebuilds a disc with one more file in its root.
func withNewFile(disc []byte) (testkit.Written, error) {
	src := testkit.Source("disc.iso", disc)
	members, _ := opera.Format.Members(src)
	list := append(format.ListOf(members, format.Kept), format.Entry{Member: format.MemberOf("added", []byte("new")), Fate: format.Added})
	return testkit.Writing(opera.Format, src, func(w *format.Writing) error { return opera.Format.Write.Container(w, list) })
}

func TestNothingIsAddedToARootOfAbsurdBlocks(t *testing.T) {
	const rootBlocksAt = 88
	for _, blocksAndTheirSize := range [][]any{{0, 0}, {0, 30}, {1, 1 << 26}} {
		disc := retail()
		copy(disc[rootBlocksAt:], testkit.Bytes(blocksAndTheirSize...))
		_, err := withNewFile(disc)
		testkit.WantError(t, err, fault.ErrDamaged, "has blocks of")
	}
}

func TestListingACutDiscWarns(t *testing.T) {
	for blocks, want := range map[int]string{
		240: "",
		200: "the image is cut short: it has 200 of its 240 blocks, though all of its files are whole",
	} {
		src := testkit.Source("disc.iso", retail()[:blocks*block])
		testkit.Must(opera.Format.Members(src))
		if got := strings.Join(src.Warnings(), "\n"); got != want {
			t.Errorf("with %d blocks, the warnings are %q", blocks, got)
		}
	}
}

func TestPackPointsTheTagsToTheNewPlaces(t *testing.T) {
	members := testkit.Must(opera.Format.Members(testkit.Source("disc.iso", retail())))
	got := testkit.Must(testkit.Pack(opera.Format, members))
	if !slices.Equal(contents(got.Data)[1:8], contents(retail())[launchMe:]) || !warns(got, "cannot be signed") {
		t.Errorf("the files differ, or the warnings are %q", got.Warnings)
	}
	var found []string
	for tags := blockOf(got.Data, 1); tags[0] != 0; tags = tags[32:] {
		address := word(tags, 8) + 1
		if tags[1] == 0x02 { // as it was, it counts from the start of the disc
			address--
		}
		if tags[1] != 0x0C {
			found = append(found, string(testkit.Bytes(tags[1:3], blockOf(got.Data, address)[0], tags[15])))
		}
	}
	if want := []string{"\x02\x02L\x02", "\x14\x02B\x64", "\x05\x00d\x07"}; !slices.Equal(found, want) {
		t.Errorf("the tags' types, versions, files and sizes are %q, want %q", found, want)
	}
	rawImage := testkit.Must(testkit.Pack(opera.Format, members, "sector-size=2352"))
	if !bytes.Equal(rawImage.Data, raw(got.Data, cdsector.Mode1)) {
		t.Error("the raw image differs")
	}
}

func TestPackRefusesNamesThatADiscCannotHold(t *testing.T) {
	for _, name := range []string{strings.Repeat("x", 32), "한글", "README"} {
		_, err := testkit.Pack(opera.Format, []format.Member{format.MemberOf("ReadMe", nil), format.MemberOf(name, nil)})
		if !errors.Is(err, fault.ErrDoesNotFit) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// FuzzAdd damages the label and the root directory. A file that is then added must be there to be read.
func FuzzAdd(f *testing.F) {
	whole := retail()[:72*block] // which lacks only spare copies
	testkit.Must(withNewFile(whole))
	f.Add(whole[:132], whole[2*block:][:800])
	f.Fuzz(func(t *testing.T, label, root []byte) {
		disc := slices.Clone(whole)
		copy(blockOf(disc, 0), label)
		copy(blockOf(disc, 2), root)
		written, err := withNewFile(disc)
		if err != nil {
			return
		}
		members, err := opera.Format.Members(testkit.Source("disc.iso", written.Data))
		i := slices.IndexFunc(members, func(m format.Member) bool { return m.SlashPath() == "added" })
		if i < 0 {
			t.Fatalf("the new file is not listed: %v", err)
		}
		if data, err := testkit.Content(members[i]); string(data) != "new" {
			t.Errorf("the new file holds %q: %v", data, err)
		}
	})
}

func TestAFileThatCoversItsOwnDiscIsOnlyALabel(t *testing.T) {
	const sizeOfFirstRecord = 20 + 16
	disc := retail()
	binary.BigEndian.PutUint32(blockOf(disc, 2)[sizeOfFirstRecord:], uint32(len(disc)))
	label := testkit.Must(opera.Format.Members(testkit.Source("disc.iso", disc)))[0]
	if label.Size != int64(len(disc)) || label.Format != opera.Label.ID {
		t.Errorf("%s has %d bytes, and the format %q", label.SlashPath(), label.Size, label.Format)
	}
}
