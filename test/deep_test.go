package whole_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

// deepSound has ffmpeg save a wave that needs every bit, in an odd number of frames.
func deepSound(t *testing.T, path, codec, wave string) string {
	testkit.Run(t, "ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", "aevalsrc="+wave+":s=8000",
		"-af", "atrim=end_sample=9001", "-c:a", codec, path)
	return path
}

func levelsOf(t *testing.T, path string) []byte {
	return testkit.Run(t, "ffmpeg", "-v", "error", "-i", path, "-f", "f64le", "-")
}

func TestSoundsOfMoreThan16BitsConvertExactly(t *testing.T) {
	dir := t.TempDir()
	for name, c := range map[string]struct{ codec, wave string }{
		"s24.aiff":  {"pcm_s24be", "0.7*sin(999*t)"},
		"s32.aiff":  {"pcm_s32be", "0.7*sin(999*t)|0.3*sin(77*t)"},
		"loud.aiff": {"pcm_f32be", "1.7*sin(999*t)"},
		"f64.aiff":  {"pcm_f64be", "0.7*sin(999*t)"},
		"s24.flac":  {"flac", "0.7*sin(999*t)|0.3*sin(77*t)"},
	} {
		in := deepSound(t, filepath.Join(dir, name), c.codec, c.wave)
		report := convert(t, in, filepath.Join(dir, "out"), trowel.ConvertOptions{To: []string{"wav"}})
		if asset := report.Assets[0]; asset.Err != nil || len(asset.Warnings) > 0 {
			t.Errorf("%s gives %v and %q", name, asset.Err, asset.Warnings)
		}
		if !bytes.Equal(levelsOf(t, filepath.Join(dir, "out", name+".wav")), levelsOf(t, in)) {
			t.Errorf("%s comes out with other samples", name)
		}
	}
}

func TestAnEditKeepsTheDepthOfItsOriginal(t *testing.T) {
	for _, codec := range []string{"pcm_s24", "pcm_f32"} {
		d := desk{t, t.TempDir(), "a.aiff"}
		convert(t, deepSound(t, d.at("a.aiff"), codec+"be", "0.000007*sin(999*t)"), d.at("work"), editable)
		edit := deepSound(t, d.at("work/a.aiff.wav"), codec+"le", "0.000007*sin(555*t)") // in 16 bits both are silence
		testkit.Must(d.rebuild("new.aiff", trowel.WriteOptions{}))
		if !bytes.Equal(levelsOf(t, d.at("new.aiff")), levelsOf(t, edit)) {
			t.Errorf("%s: the file does not have the samples of the edit", codec)
		}
	}
	input := open(t, deepSound(t, filepath.Join(t.TempDir(), "a.wav"), "pcm_s24le", "0.7*sin(999*t)"))
	written := testkit.Must(trowel.Encode(t.Context(), []*trowel.Node{input}, "aiff", "", trowel.WriteOptions{DryRun: true}))
	testkit.WantEqual(t, "the losses of a new file", written.Changes[0].Losses, "samples of 24 bits were rounded to 16")
}
