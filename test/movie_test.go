package whole_test

import (
	"encoding/json"
	"math"
	"strconv"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestFFmpegFindsPictureAndSoundTogether(t *testing.T) {
	testkit.Tool(t, "ffmpeg")
	node := open(t, testkit.Corpus(t, "3do-movies/NuPlayer.Stream"))
	// 367 frames 8 ticks apart, and 270,332 samples at 22,050 Hz.
	want := []float64{367 * 8 * 184 / 44100.0, 270332 / 22050.0}
	for _, target := range []string{"avi", "mp4"} {
		file := testkit.Write(t, t.TempDir(), "movie."+target, export(t, node, target)[0])
		var probed struct {
			Packets []struct {
				Stream   int    `json:"stream_index"`
				Time     string `json:"dts_time"`
				Duration string `json:"duration_time"`
			}
		}
		json.Unmarshal(testkit.Run(t, "ffprobe", "-show_packets", "-of", "json", file), &probed)
		var ends [2]float64
		for _, p := range probed.Packets {
			ends[p.Stream] = testkit.Must(strconv.ParseFloat(p.Time, 64)) + testkit.Must(strconv.ParseFloat(p.Duration, 64))
		}
		for stream, end := range ends {
			if math.Abs(end-want[stream]) > 0.07 { // H.264 decodes two frames ahead
				t.Errorf("%s: stream %d ends at %.3f s, want %.3f", target, stream, end, want[stream])
			}
		}
	}
}

func TestFFmpegDecodesOurAVIWithoutLoss(t *testing.T) {
	for _, name := range []string{"made/two-strips.stream", "made/dfrm-adp4.stream", "NuPlayer.Stream"} {
		row := testkit.RowsWhere(t, "3do-movies", func(row testkit.Row) bool { return row.Name == "3do-movies/"+name })[0]
		file := testkit.Write(t, t.TempDir(), "movie.avi", export(t, open(t, row.File), "avi")[0])
		pixels := testkit.Run(t, "ffmpeg", "-i", file, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgba", "-")
		got := map[string]any{"pixels8": testkit.Sum(pixels)}
		if row.Values["pcm"] != nil {
			got["pcm"] = testkit.Sum(testkit.Run(t, "ffmpeg", "-i", file, "-f", "s16le", "-"))
		}
		row.Compare(t, got, "pixels8", "pcm")
	}
}
