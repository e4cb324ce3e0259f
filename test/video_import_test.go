package whole_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

const smallVideo = "-v error -f lavfi -i testsrc=32x24:r=10:d=1 "

// savedByFFmpeg returns the file that ffmpeg writes under a name.
func savedByFFmpeg(t *testing.T, name, args string) []byte {
	path := t.TempDir() + "/" + name
	testkit.Run(t, "ffmpeg", append(strings.Fields(args), path)...)
	return readFile(path)
}

// woven makes a stream of a video, and returns its path.
func woven(t *testing.T, name string, video []byte, set map[string]string) (string, *trowel.Written, error) {
	dir := t.TempDir()
	input := openUnder(t, trowel.Options{Set: set}, testkit.Write(t, dir, name, video))
	written, err := trowel.Encode(t.Context(), []*trowel.Node{input}, "datastream", dir+"/new.stream", trowel.WriteOptions{})
	return dir + "/new.stream", written, err
}

func TestACutVideoIsRefused(t *testing.T) {
	for name, args := range map[string]string{
		"a.mkv":    "-c:v ffv1 -g 1 -cluster_time_limit 200",
		"live.mkv": "-c:v ffv1 -g 1 -cluster_time_limit 200 -live 1",
		"a.ogv":    "-g 1 -page_duration 100000",
		"a.flv":    "-g 1",
		"a.avi":    "-g 1",
		"a.wmv":    "-g 1 -packet_size 200",
		"a.mp4":    "-c:v mpeg4 -g 1 -movflags faststart",
		"live.mp4": "-c:v mpeg4 -g 1 -movflags frag_keyframe",
	} {
		whole := savedByFFmpeg(t, name, smallVideo+args)
		stream, _, err := woven(t, name, whole, nil)
		if err != nil || len(export(t, open(t, stream), "png")) != 10 {
			t.Fatalf("the whole %s gives %v, or not 10 frames", name, err)
		}
		cut := len(whole) * 7 / 10
		damaged := [][]byte{whole[:cut]}
		switch name {
		case "a.mkv": // between two clusters, and as a download that was given its room beforehand
			damaged = append(damaged, whole[:bytes.LastIndex(whole[:cut], []byte("\x1F\x43\xB6\x75"))],
				slices.Concat(whole[:cut], make([]byte, len(whole)-cut)))
		case "a.avi":
			damaged = append(damaged, slices.Concat(whole[:cut], make([]byte, len(whole)-cut)))
		case "a.ogv":
			damaged = append(damaged, whole[:bytes.LastIndex(whole[:cut], []byte("OggS"))])
		}
		for _, video := range damaged {
			_, _, err := woven(t, name, video, nil)
			testkit.WantError(t, err, fault.ErrDamaged, name, "cut short")
		}
	}
}

func TestAnyVideoThatFFmpegReadsReplacesAStream(t *testing.T) {
	original := sampleFile(t, "Movies/journey.stream")
	piped := testkit.Run(t, "ffmpeg", strings.Fields(smallVideo+"-f avi -")...)
	for name, video := range map[string][]byte{
		"a.flv": savedByFFmpeg(t, "a.flv", smallVideo), "a.ts": savedByFFmpeg(t, "a.ts", smallVideo+"-r 25"), "piped.avi": piped,
	} {
		dir := t.TempDir()
		stream, with := open(t, testkit.Write(t, dir, "a.stream", original)), open(t, testkit.Write(t, dir, name, video))
		if _, err := trowel.Replace(t.Context(), stream, with, dir+"/new.stream", trowel.ReplaceOptions{}); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if info := testkit.Must(open(t, dir+"/new.stream").Identify()); info.Format != "datastream" {
			t.Errorf("%s gives %s", name, info.Format)
		}
	}
}

func TestAVideoGivesItsDefaultSoundTrack(t *testing.T) {
	const tracks = smallVideo + "-f lavfi -i anullsrc=22050:cl=mono:d=1 -f lavfi -i sine=d=1:r=22050 " +
		"-map 0 -map 1 -map 2 -c:v ffv1 -c:a flac"
	marked := func(first, second string) []byte {
		return savedByFFmpeg(t, "a.mkv", tracks+" -disposition:a:0 "+first+" -disposition:a:1 "+second)
	}
	for _, c := range []struct {
		video        []byte
		chosen, lost string
		silent       bool
	}{
		{marked("0", "default"), "", "default one, number 2", false},
		{marked("default", "0"), "", "default one, number 1", true},
		{marked("0", "default"), "1", "only number 1", true},
		{marked("default", "default"), "2", "only number 2", false},
	} {
		set := map[string]string{}
		if c.chosen != "" {
			set["sound-track"] = c.chosen
		}
		stream, written, err := woven(t, "a.mkv", c.video, set)
		if err != nil {
			t.Fatal(err)
		}
		samples := testkit.Run(t, "ffmpeg", "-f", "3dostr", "-i", stream, "-f", "s16le", "-")
		silent := len(bytes.Trim(samples, "\x00")) == 0
		if losses := strings.Join(written.Changes[0].Losses, "; "); silent != c.silent || !strings.Contains(losses, c.lost) {
			t.Errorf("want %q; the sound is silent: %t, and the losses are %q", c.lost, silent, losses)
		}
	}
	_, _, err := woven(t, "a.mkv", marked("default", "default"), nil)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "a.mkv", "2 sound tracks", "sound-track=N")
	_, _, err = woven(t, "a.mkv", marked("default", "0"), map[string]string{"sound-track": "3"})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "no sound track 3")
}

func TestAVideosOtherTracksAreReportedAsLost(t *testing.T) {
	subtitles := testkit.Write(t, t.TempDir(), "a.srt", []byte("1\n00:00:00,500 --> 00:00:00,900\nHello\n"))
	video := savedByFFmpeg(t, "a.mkv", smallVideo+"-i "+subtitles+" -map 0 -map 0 -map 1 -c:v ffv1")
	_, written, err := woven(t, "a.mkv", video, nil)
	if err != nil {
		t.Fatal(err)
	}
	losses := strings.Join(written.Changes[0].Losses, "; ")
	if !strings.Contains(losses, "subtitles") || !strings.Contains(losses, "2 picture") {
		t.Errorf("the losses are %q", losses)
	}
}
