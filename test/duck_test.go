package whole_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// duckFolder copies a corpus movie's files under the names given, and returns their paths.
func duckFolder(t *testing.T, names ...string) (dir string, paths []string) {
	dir = t.TempDir()
	for _, name := range names {
		data := testkit.CorpusFile(t, "duck/type3"+strings.ToLower(name[len(name)-4:]))
		paths = append(paths, testkit.Write(t, dir, name, data))
	}
	return dir, paths
}

func TestADuckMovieIsConvertedOnce(t *testing.T) {
	dir, files := duckFolder(t, "a.duk", "A.FRM", "a.Hdr", "A.tbl")
	for _, c := range []struct {
		inputs  []string
		options trowel.BatchOptions
		want    string
	}{
		{[]string{dir}, trowel.BatchOptions{}, "a.duk.avi"},
		{files, trowel.BatchOptions{}, "a.duk.avi"},
		{files[1:2], trowel.BatchOptions{}, "A.FRM.avi"},
		{files[2:], trowel.BatchOptions{}, "a.Hdr.avi"},
		{[]string{dir}, trowel.BatchOptions{Include: []string{"*.tbl"}}, "A.tbl.avi"},
		{[]string{dir}, trowel.BatchOptions{Exclude: []string{"*.duk"}}, "A.FRM.avi"},
	} {
		var nodes []*trowel.Node
		for _, input := range c.inputs {
			nodes = append(nodes, open(t, input))
		}
		options := trowel.ConvertOptions{BatchOptions: c.options, To: []string{"avi"}}
		report := testkit.Must(trowel.Convert(t.Context(), nodes, t.TempDir(), options))
		if got := outputs(report); !slices.Equal(got, []string{c.want}) || len(report.Failed()) > 0 {
			t.Errorf("the outputs are %q, want %s; failed: %v", got, c.want, report.Failed())
		}
	}
}

func TestAMissingDuckFileIsNamed(t *testing.T) {
	for missing, want := range map[string][]string{
		"A.DUK": nil,
		"A.FRM": {"A.DUK.avi", "A.DUK.wav"},
		"A.HDR": {"A.DUK.wav"},
		"A.TBL": {"A.DUK.wav"},
	} {
		left := slices.DeleteFunc([]string{"A.DUK", "A.FRM", "A.HDR", "A.TBL"}, func(name string) bool { return name == missing })
		_, files := duckFolder(t, left...)
		report := convert(t, files[0], t.TempDir(), trowel.ConvertOptions{To: []string{"avi", "wav"}})
		testkit.WantError(t, report.Assets[0].Err, trowel.ErrDamaged, missing, "missing")
		if got := slices.Sorted(slices.Values(outputs(report))); !slices.Equal(got, want) {
			t.Errorf("without %s, the outputs are %q", missing, got)
		}
	}
}

func TestADamagedDuckFrameRepeatsThePicture(t *testing.T) {
	dir, files := duckFolder(t, "a.duk", "a.frm", "a.hdr", "a.tbl")
	play := func() *media.Movie {
		return testkit.Must(testkit.Must(open(t, files[0]).Parts())[0].Decode()).(*media.Movie)
	}
	frame := func(movie *media.Movie, n int) ([]byte, error) {
		img, err := movie.Open().Frame(n)
		return testkit.Pixels(img), err
	}
	whole := play()
	third, sixth := testkit.Must(frame(whole, 3)), testkit.Must(frame(whole, 6))
	data, index := readFile(files[0]), readFile(files[1])
	for _, n := range []int{0, 4, 5} {
		copy(data[binary.BigEndian.Uint32(index[4*n:]):], bytes.Repeat([]byte{0xEE}, 20))
	}
	testkit.Write(t, dir, "a.duk", data)

	damaged := play()
	got, err := frame(damaged, 5)
	testkit.WantError(t, err, trowel.ErrDamaged, "frame 5")
	if !bytes.Equal(got, third) || !bytes.Equal(testkit.Must(frame(damaged, 6)), sixth) {
		t.Error("frame 5 is not frame 3 again, or frame 6 has changed")
	}
	samples, err := damaged.Sound.Samples()
	testkit.WantError(t, err, trowel.ErrDamaged, "sound of frame 0")
	if !slices.Equal(damaged.Times, whole.Times) || len(samples) != 2*15080 ||
		slices.Max(samples[2*4*1508:2*6*1508]) != 0 || slices.Max(samples[2*6*1508:]) == 0 {
		t.Error("the sound is out of step")
	}
}
