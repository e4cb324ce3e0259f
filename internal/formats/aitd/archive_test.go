package aitd_test

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/archive"
	"github.com/trowel/trowel/internal/formats/aitd/pak"
	"github.com/trowel/trowel/internal/formats/aitd/sounds"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

func listing(n *tree.Node) (lines []string) {
	for _, child := range testkit.Must(n.Children()) {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(child.Name(), " ", child.Identify().ID(), " ", child.Label())))
	}
	return lines
}

func TestMajorityClassesAnArchive(t *testing.T) {
	junk, sprites := filled(0xA7, 41), words(4, 14, 0, 0, 2, 1, 0x0707, 0, 0, 0, 0)
	for _, c := range []struct {
		name, holds string
		entries     [][]byte
		want        []string
	}{
		{"a", "bodies", [][]byte{chain(3), junk, chain(11), nil},
			[]string{"000.body aitd-body", "001.body aitd-body", "002.body aitd-body", "003.bin empty"}},
		{"a", "various", [][]byte{junk, chain(3), junk, sprites},
			[]string{"000.bin unknown", "001.body aitd-body", "002.bin unknown", "003.sprites aitd-sprites"}},
		{"anim03.pak", "room animations", [][]byte{junk, junk, chain(3)},
			[]string{"000.room-anim aitd-room-anim", "001.room-anim aitd-room-anim", "002.room-anim aitd-room-anim"}},
		{"MASK03.PAK", "masks", [][]byte{junk, bitmapMasks, chain(3)},
			[]string{"000.table aitd-table", "001.masks aitd-masks", "002.table aitd-table"}},
		{"LISTBODY.PAK", "bodies", [][]byte{junk, chain(3)}, []string{"000.body aitd-body", "001.body aitd-body"}},
		{"a", "scripts", [][]byte{words(4, 9, 12), words(12)}, []string{"000.script aitd-script", "001.script aitd-script"}},
		{"a", "texts", [][]byte{[]byte("#CBook\r\n\x1A")}, []string{"000.text aitd-text"}},
		{"3LSTHYB.PAK", "tables", [][]byte{junk}, []string{"000.table aitd-table"}},
	} {
		n := files{c.name: pakOf(c.entries...)}.open(t, c.name)
		testkit.WantEqual(t, "it holds", []any{testkit.Must(n.Describe()).Facts["holds"]}, any(c.holds))
		testkit.WantEqual(t, c.holds, listing(n), c.want...)
	}
}

func TestLabelsComeFromAListThatFits(t *testing.T) {
	list := func(infos ...string) []byte {
		for i, info := range infos {
			infos[i] = fmt.Sprintf(`"%d": {"info": %q, "type": 7}`, i, info)
		}
		return []byte("\uFEFF{\r\n" + `"all_PAKs": {"LISTBODY.PAK": {` + strings.Join(infos, ",") + "}}}")
	}
	game := files{"listbody.pak": pakOf(chain(3), chain(3)), "CD_PAK_DB.json": list("a", "b", "c"), "bad_PAK_DB.json": []byte("{")}
	n := game.open(t, "listbody.pak")
	testkit.WantEqual(t, "with no list that fits", listing(n), "000.body aitd-body", "001.body aitd-body")
	if said := fmt.Sprint(n.ListingWarnings()); !strings.Contains(said, "CD_PAK_DB.json") || !strings.Contains(said, "bad_PAK_DB.json") {
		t.Errorf("the warnings are %s", said)
	}
	game["../floppy_pak_db.JSON"] = list("?", "Emily")
	testkit.WantEqual(t, "with one a folder up", listing(game.open(t, "listbody.pak")), "000.body aitd-body", "001.body aitd-body Emily")
}

func TestDamagedEntryCostsOnlyItself(t *testing.T) {
	entries := [][]byte{[]byte("first"), []byte("second"), []byte("third"), []byte("fourth")}
	const second = 20 + 16 + 5
	for says, damage := range map[string]func([]byte){
		"entry 1 at offset 8: its offset is 999": func(d []byte) { copy(d[8:], longs(999)) },
		"its offset is 0":                        func(d []byte) { copy(d[8:], longs(0)) },
		"entry 1 method at offset 53":            func(d []byte) { d[second+12] = 9 },
		"implode cannot make 4000000000 bytes":   func(d []byte) { copy(d[second+8:], longs(-294967296, 1)) },
		"runs into entry 2":                      func(d []byte) { copy(d[second+4:], longs(30, 30)) },
		"imploded data":                          func(d []byte) { d[second+12] = 1 },
		"unpack":                                 func(d []byte) { d[second+12] = 4 },
	} {
		data := pakOf(entries...)
		damage(data)
		n := files{"a": data}.open(t, "a")
		for i, member := range testkit.Must(n.Identify().Format.Members(n.Source())) {
			if got, err := testkit.Content(member); i == 1 {
				testkit.WantError(t, err, fault.ErrDamaged, says)
			} else if err != nil || !bytes.Equal(got, entries[i]) {
				t.Errorf("%s: entry %d is %q, %v", says, i, got, err)
			}
		}
	}
}

func TestFilms(t *testing.T) {
	runs := []byte{1, 7, 2, 0, 3, 2, 8, 4, 1, 0, 9, 0}
	for name, c := range map[string]struct {
		entries [][]byte
		want    []string
	}{
		"first": {[][]byte{join([]byte("VP"), filled(1, 64768)), runs, {2, 5, 9, 9, 9}, {1, 0, 1, 6, 0}},
			[]string{"01010101010101", "07010108080901", "07010108080901 frame 2: damaged: run at offset 2: its opcode is 9",
				"07060108080901"}},
		"second": {[][]byte{join(filled(1, 64768), words(3)), join(longs(len(runs)), runs), filled(3, 64000)},
			[]string{"01010101010101", "07010108080901", "03030303030303"}},
	} {
		movie := decode[*media.Movie](t, files{"a": pakOf(c.entries...)}.open(t, "a"))
		var got []string
		for n, reader := 0, movie.Open(); n < len(movie.Times); n++ {
			frame, err := reader.Frame(n)
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%x %v", frame.(*image.Paletted).Pix[:7], err), " <nil>"))
		}
		testkit.WantEqual(t, name, got, c.want...)
	}
}

func noise(count int) []byte {
	data := make([]byte, count)
	rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func methodsOf(data []byte) (methods []pak.Method) {
	for _, e := range testkit.Must(pak.Read(testkit.Source("a", data))) {
		methods = append(methods, e.Method)
	}
	return methods
}

func contentsOf(f *format.Format, data []byte) (all []string) {
	for _, member := range testkit.Must(f.Members(testkit.Source("a", data))) {
		all = append(all, string(testkit.Must(testkit.Content(member))))
	}
	return all
}

func TestPackOrdersByNumberAndStoresWhatTheGameWouldHangOn(t *testing.T) {
	// The second shrinks, but its end does not, so decoding in place would overtake the payload.
	contents := []string{strings.Repeat("ab", 200), string(join(make([]byte, 3000), noise(2000))), string(noise(300)), ""}
	var members []format.Member
	for _, i := range []int{3, 1, 0, 2} {
		members = append(members, format.MemberOf(fmt.Sprint(i, ".bin"), []byte(contents[i])))
	}
	written := testkit.Must(testkit.Pack(archive.PAK, members))
	testkit.WantEqual(t, "the entries", contentsOf(archive.PAK, written.Data), contents...)
	testkit.WantEqual(t, "the methods", methodsOf(written.Data), pak.Imploded, pak.Stored, pak.Stored, pak.Stored)
	_, err := testkit.Pack(archive.PAK, members[:3])
	testkit.WantError(t, err, fault.ErrDoesNotFit, "3.bin would become entry 2")
	_, err = testkit.Pack(archive.PAK, []format.Member{format.MemberOf("a/b", nil)})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "folder")
}

func TestRebuildChangesOneEntry(t *testing.T) {
	edit := bytes.Repeat([]byte("an edit "), 99)
	for _, name := range []string{"HEADERS", "DEFLATE", "STORED", "ZEROEND", "PKZIP11"} {
		data := corpus(t, "pak/"+name+".PAK")
		src := testkit.Source("a", data)
		if same := testkit.Must(testkit.Rebuild(archive.PAK, src, nil)); !bytes.Equal(same.Data, data) {
			t.Errorf("%s changes without an edit", name)
		}
		for i, old := range testkit.Must(pak.Read(src)) {
			rebuilt := testkit.Must(testkit.Rebuild(archive.PAK, src, map[int][]byte{i: edit})).Data
			testkit.WantEqual(t, name, contentsOf(archive.PAK, rebuilt),
				slices.Replace(contentsOf(archive.PAK, data), i, i+1, string(edit))...)
			testkit.WantEqual(t, "the methods", methodsOf(rebuilt), methodsOf(data)...)
			testkit.WantEqual(t, "the name", []string{testkit.Must(pak.Read(testkit.Source("a", rebuilt)))[i].Name}, old.Name)
		}
	}
}

func TestRebuildKeepsPrefixNameAndFiller(t *testing.T) {
	lay := func(content string) []byte {
		first := join(longs(7), []byte("xyz"), longs(len(content), len(content)), words(0, 6), []byte("I\x06A.B\x00"+content+"junk"))
		return join(longs(0, 12, 12+len(first)), first, longs(4, 1, 1, 0), []byte("!tail"))
	}
	written := testkit.Must(testkit.Rebuild(archive.PAK, testkit.Source("a", lay("old")), map[int][]byte{0: []byte("longer")}))
	testkit.WantEqual(t, "the bytes", written.Data, lay("longer")...)
}

func formOf(size int) []byte {
	return testkit.Bytes("FORM", size-8, "AIFF", filled(byte(size), size-12))
}

func sectors(pieces ...[]byte) (data []byte) {
	for _, piece := range pieces {
		data = join(data, piece, make([]byte, -len(piece)&2047))
	}
	return data
}

func TestCatalogueKeepsItsSectorsWhileSoundsFit(t *testing.T) {
	gap := []byte("FORM, but no sound")
	src := testkit.Source("a", sectors(formOf(3000), gap, formOf(100), formOf(200)))
	shorter := testkit.Must(testkit.Rebuild(sounds.Format, src, map[int][]byte{0: formOf(50), 2: formOf(5000)}))
	testkit.WantEqual(t, "the bytes", shorter.Data, sectors(formOf(50), make([]byte, 2048), gap, formOf(100), formOf(5000))...)
	testkit.WantEqual(t, "the warnings", shorter.Warnings)
	back := testkit.Must(testkit.Rebuild(sounds.Format, testkit.Source("a", shorter.Data), map[int][]byte{0: formOf(3000)}))
	testkit.WantEqual(t, "the bytes", back.Data, sectors(formOf(3000), gap, formOf(100), formOf(5000))...)
	longer := testkit.Must(testkit.Rebuild(sounds.Format, src, map[int][]byte{1: formOf(2100)}))
	if !bytes.Equal(longer.Data, sectors(formOf(3000), gap, formOf(2100), formOf(200))) || len(longer.Warnings) != 1 {
		t.Errorf("a longer sound gives %d bytes and the warnings %q", len(longer.Data), longer.Warnings)
	}
	_, err := testkit.Rebuild(sounds.Format, src, map[int][]byte{1: []byte("RIFF....WAVE")})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "001.aiff is no AIFF")
}

func TestCataloguePacksAndTellsACutSound(t *testing.T) {
	members := []format.Member{format.MemberOf("1.aiff", formOf(90)), format.MemberOf("0.aiff", formOf(2050))}
	packed := testkit.Must(testkit.Pack(sounds.Format, members)).Data
	testkit.WantEqual(t, "the bytes", packed, sectors(formOf(2050), formOf(90))...)
	n := files{"a": packed[:4096+40]}.open(t, "a")
	testkit.WantError(t, n.Child("001.aiff").Err(), fault.ErrDamaged, "only 40 of its 90 bytes")
}

func TestHugeEntriesAreRefusedAtOnce(t *testing.T) {
	const count = 16800 // whose shapes are all the zeros of the first one's zone
	manyMasks := join(words(0, 0, 0, 0, 0, 0, 300, 240, 200, 1, 0, 34, 32, 0, 0, 0, 0, count, 1, 6, 0, 0, 0, 0),
		bytes.Repeat(words(0, 6), count-1))
	for name, data := range map[string][]byte{
		"a.body":      join(chain(3), make([]byte, 300_000)),
		"ETAGE00.PAK": pakOf(tableOf(roomOf(0, 0, 0)), make([]byte, 600_000)),
		"ETAGE01.PAK": pakOf(tableOf(roomOf(0, 0, 0)), tableOf(manyMasks)),
	} {
		n := files{name: data}.open(t, name)
		_, err := testkit.Decode[*media.Model](t, n.Identify().Format, n.Source())
		testkit.WantError(t, err, fault.ErrLimit, "--raise-limits")
	}
}

func FuzzPAK(f *testing.F) {
	members := []format.Member{format.MemberOf("0", filled(1, 64770)), format.MemberOf("1", []byte{3, 9, 7, 1, 2, 0})}
	packed := testkit.Must(testkit.Pack(archive.PAK, members))
	testkit.Fuzz(f, archive.PAK, packed.Data, pakOf(chain(3), animOf(2), bitmapMasks, smallFont))
}

func FuzzSounds(f *testing.F) { testkit.Fuzz(f, sounds.Format, sectors(formOf(20), formOf(30))) }
