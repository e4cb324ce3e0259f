package compressed

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

var poem = []byte(strings.Repeat("the quick brown fox jumps over the lazy dog ", 3))

func content(t *testing.T, file []byte) []byte {
	t.Helper()
	src := testkit.Source("a", file)
	if probe(src).Score == 0 {
		t.Fatal("it is not recognised")
	}
	return testkit.Must(testkit.Content(testkit.Must(members(src))[0]))
}

func TestEachLayoutIsReadAndKept(t *testing.T) {
	edited := testkit.Bytes(poem, poem, "!")
	for _, dialect := range []lzss.Dialect{lzss.ThreeDO, lzss.M2} {
		packed := lzss.Encode(dialect, poem)
		for _, c := range []struct{ word, before, after []byte }{
			{nil, poem, testkit.Bytes(edited, "\x00\x00\x00")},
			{testkit.Bytes(len(poem) - 1), poem[:len(poem)-1], edited},
			{[]byte("PACK"), poem, testkit.Bytes(edited, "\x00\x00\x00")},
		} {
			file := testkit.Bytes(c.word, packed)
			written := testkit.Must(testkit.Rebuild(Format, testkit.Source("a", file), map[int][]byte{0: edited})).Data
			if !bytes.Equal(content(t, file), c.before) || !bytes.Equal(content(t, written), c.after) {
				t.Errorf("dialect %d after %q gives other content", dialect, c.word)
			}
			if locate(testkit.Source("a", written)).dialect != dialect {
				t.Errorf("dialect %d is not kept", dialect)
			}
		}
	}
}

func TestOtherFilesAreNotTaken(t *testing.T) {
	files := [][]byte{
		poem,
		make([]byte, 64),
		testkit.Bytes(bytes.Repeat([]byte{0xFF}, 72), 0),
		testkit.Bytes(lzss.Encode(lzss.M2, poem), poem),
	}
	random := rand.NewChaCha8([32]byte{})
	for range 5000 {
		file := make([]byte, 36)
		random.Read(file[:32])
		files = append(files, file)
	}
	for _, file := range files {
		if probe(testkit.Source("a", file)).Score != 0 {
			t.Errorf("%x is taken", file)
		}
	}
}

func TestACutFileGivesItsStart(t *testing.T) {
	member := testkit.Must(members(testkit.Source("a", lzss.Encode(lzss.ThreeDO, poem)[:20])))[0]
	testkit.WantError(t, member.Err, fault.ErrDamaged, "end mark")
	got := testkit.Must(io.ReadAll(io.NewSectionReader(testkit.Must(member.Open()), 0, member.Size)))
	if len(got) < 16 || !bytes.HasPrefix(poem, got) {
		t.Errorf("the content is %q", got)
	}
}

func TestLargeContentIsRefused(t *testing.T) {
	limits := fault.DefaultLimits()
	limits.MemberBytes = 100
	_, err := members(format.FromBytes("a", lzss.Encode(lzss.M2, poem), format.Env{Limits: limits}))
	testkit.WantError(t, err, fault.ErrLimit, "content")
}

func FuzzCompressed(f *testing.F) {
	testkit.Fuzz(f, Format, lzss.Encode(lzss.ThreeDO, poem), testkit.Bytes(len(poem), lzss.Encode(lzss.M2, poem)))
}
