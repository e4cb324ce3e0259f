//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/codec/mpeg1"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/mpeg"
	"github.com/trowel/trowel/internal/formats/threedo/datastream"
	"github.com/trowel/trowel/internal/interchange/avi"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// besideFFmpeg reports how many times as fast as ffmpeg decode is, by the least CPU time of five turns each.
// What ffmpeg takes to start and decode one frame is left out.
func besideFFmpeg(b *testing.B, unit, file string, frames int, flags, output string, decode func()) {
	run := func(extra string) time.Duration {
		before, after := flags+" -threads 1 -filter_threads 1 -i", output+extra+" -an -f null -"
		args := slices.Concat(strings.Fields(before), []string{file}, strings.Fields(after))
		return measure(b, "ffmpeg", args...).cpu
	}
	ours, theirs, startUp := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for range 5 {
		before := ownCPU()
		decode()
		ours, theirs, startUp = min(ours, ownCPU()-before), min(theirs, run("")), min(startUp, run(" -frames:v 1"))
	}
	b.ReportMetric(float64(theirs-startUp)/float64(ours), unit+"-times-ffmpeg")
	b.ReportMetric(float64(frames)/ours.Seconds(), unit+"-frames/s")
}

func firstMovie(b *testing.B, f *format.Format, file []byte) *media.Movie {
	return testkit.Must(testkit.Decode[*media.Movie](b, f, testkit.Source("movie", file)))
}

func playAll(movie *media.Movie) {
	reader := movie.Open()
	for n := range movie.Times {
		testkit.Must(reader.Frame(n))
	}
}

func BenchmarkCinepak(b *testing.B) {
	var keyFrames bytes.Buffer // of detailed footage, which is the most work a frame can be
	if err := datastream.Write(&keyFrames, firstMovie(b, datastream.Format, corpusStream(b, "mad.stream"))); err != nil {
		b.Fatal(err)
	}
	for name, stream := range map[string][]byte{
		"NuPlayer.Stream": longFilm(b, corpusStream(b, "NuPlayer.Stream"), 100),
		"key-frames":      longFilm(b, keyFrames.Bytes(), 60),
	} {
		b.Run(name, func(b *testing.B) {
			movie := firstMovie(b, datastream.Format, stream)
			movie.Sound = nil
			file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "movie.avi")))
			defer file.Close()
			if err := avi.Write(file, movie); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				besideFFmpeg(b, "rgb", file.Name(), len(movie.Times), "", "", func() { playAll(movie) })
			}
		})
	}
}

func BenchmarkMPEG1(b *testing.B) {
	clock := firstMovie(b, datastream.Format, corpusStream(b, "sample.stream"))
	var stream []byte
	for n := range clock.Times {
		packet, _, _ := clock.Stored.Packet(n)
		stream = append(stream, packet...)
	}
	const footage = "testsrc2=s=352x240:r=30:d=5,scroll=h=0.003:v=0.002,noise=alls=12:allf=t"
	busy := testkit.Run(b, "ffmpeg", strings.Fields("-f lavfi -i "+footage+" -bf 2 -g 15 -b:v 1150k -f mpeg1video -")...)
	for name, stream := range map[string][]byte{"sample.stream": bytes.Repeat(stream, 5), "video-cd": bytes.Repeat(busy, 5)} {
		b.Run(name, func(b *testing.B) {
			file, movie := testkit.Write(b, b.TempDir(), "movie.m1v", stream), firstMovie(b, mpeg.Video, stream)
			for b.Loop() {
				besideFFmpeg(b, "yuv", file, len(movie.Times), "-cpuflags 0", "", func() { decodeYUV(b, movie, stream) })
				besideFFmpeg(b, "rgb", file, len(movie.Times), "-cpuflags 0", "-pix_fmt rgba", func() { playAll(movie) })
			}
		})
	}
}

func decodeYUV(b *testing.B, movie *media.Movie, stream []byte) {
	sequence := testkit.Must(mpeg1.ReadSequence(stream[4:]))
	width, height := movie.Width, movie.Height
	older, newer, between := mpeg1.NewPicture(width, height), mpeg1.NewPicture(width, height), mpeg1.NewPicture(width, height)
	for n := range movie.Times {
		packet, _, _ := movie.Stored.Packet(n)
		_, header, _ := bytes.Cut(packet, []byte(mpeg1.Prefix+"\x00"))
		out := between
		if mpeg1.PictureType(header) != mpeg1.B {
			older, newer, out = newer, older, older
		}
		if err := mpeg1.Decode(&sequence, packet, out, older, newer); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkHalfHourMovie measures the largest process, which for MP4 may be ffmpeg.
func BenchmarkHalfHourMovie(b *testing.B) {
	binary := buildTrowel(b)
	for _, c := range []struct {
		name   string
		times  int
		target string
	}{{"NuPlayer.Stream", 147, "avi"}, {"NuPlayer.Stream", 147, "mp4"}, {"made/mpeg1-mp2.stream", 1800, "avi"}} {
		b.Run(filepath.Base(c.name)+"-to-"+c.target, func(b *testing.B) {
			file := testkit.Write(b, b.TempDir(), fmt.Sprint(c.times, "-times.stream"), longFilm(b, corpusStream(b, c.name), c.times))
			for b.Loop() {
				converted := measure(b, binary, "convert", file, "-o", b.TempDir(), "--to", c.target)
				b.ReportMetric(converted.cpu.Seconds(), "cpu-s")
				b.ReportMetric(converted.peakMB, "MB")
			}
		})
	}
}
