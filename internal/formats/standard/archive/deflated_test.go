package archive

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func deflated(f *format.Format, content []byte) []byte {
	var file bytes.Buffer
	var w io.WriteCloser = zlib.NewWriter(&file)
	if f == Gzip {
		named := gzip.NewWriter(&file)
		named.Name, w = "title.cel", named
	}
	w.Write(content)
	w.Close()
	return file.Bytes()
}

func onlyContent(t *testing.T, f *format.Format, file []byte) (name string, content []byte) {
	t.Helper()
	src := testkit.Source("file", file)
	members := testkit.Must(f.Members(src))
	if f.Probe(src).Score < format.Likely || len(members) != 1 {
		t.Fatalf("%s scores %d, and has %d members", f.ID, f.Probe(src).Score, len(members))
	}
	return members[0].SlashPath(), testkit.Must(testkit.Content(members[0]))
}

func TestADeflatedFileHoldsOneMember(t *testing.T) {
	noise := make([]byte, 100_000)
	rand.NewChaCha8([32]byte{}).Read(noise)
	for f, wantName := range map[*format.Format]string{Gzip: "title.cel", Zlib: "content"} {
		for _, want := range [][]byte{[]byte("short"), noise} {
			file := append(deflated(f, want), 0, 0, 0)
			if name, got := onlyContent(t, f, file); name != wantName || !bytes.Equal(got, want) {
				t.Errorf("%s gives %s, of %d bytes", f.ID, name, len(got))
			}
			rebuilt := testkit.Must(testkit.Rebuild(f, testkit.Source("file", file), map[int][]byte{0: []byte("new")})).Data
			if name, got := onlyContent(t, f, rebuilt); name != wantName || string(got) != "new" {
				t.Errorf("a rebuilt %s gives %s, %q", f.ID, name, got)
			}
		}
		cut := testkit.Must(f.Members(testkit.Source("file", deflated(f, noise)[:90_000])))
		testkit.WantError(t, cut[0].Err, fault.ErrDamaged, "unpacking stopped")
	}
	joined := slices.Concat(deflated(Gzip, []byte("one ")), deflated(Gzip, []byte("two")))
	if _, got := onlyContent(t, Gzip, joined); string(got) != "one two" {
		t.Errorf("two streams give %q", got)
	}
}

func TestTwoBytesOfHeaderMakeNoZlibStream(t *testing.T) {
	pack := append(deflated(Zlib, []byte("first")), "and more of a pack"...)
	for _, file := range [][]byte{[]byte("x^2 + y^2 = z^2, said the text"), pack} {
		if score := Zlib.Probe(testkit.Source("file", file)).Score; score > 0 {
			t.Errorf("%q scores %d", file, score)
		}
	}
}

func FuzzDeflated(f *testing.F) {
	testkit.FuzzEach(f, []*format.Format{Gzip, Zlib}, deflated(Gzip, []byte("text")), deflated(Zlib, []byte("text")))
}
