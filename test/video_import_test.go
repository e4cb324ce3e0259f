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
		case "a.ogv":
			damaged = append(damaged, whole[:bytes.LastIndex(whole[:cut], []byte("OggS"))])
		}
		for _, video := range damaged {
			_, _, err := woven(t, name, video, nil)
			testkit.WantError(t, err, fault.ErrDamaged, name, "cut short")
		}
	}
}
