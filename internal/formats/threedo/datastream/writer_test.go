package datastream

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func word(data []byte, at int) int { return int(binary.BigEndian.Uint32(data[at:])) }

// woven returns a stream's chunks of one type, and fails unless all lie within whole blocks.
func woven(t *testing.T, file []byte, block int, tag string) (found [][]byte) {
	t.Helper()
	for at := 0; at < len(file); {
		size := 4
		if (at+4)%block != 0 {
			size = word(file, at+4)
		}
		if size < 4 || at%block+size > block || len(file)%block != 0 {
			t.Fatalf("a chunk of %d bytes at %d crosses a block, in a file of %d", size, at, len(file))
		}
		if string(file[at:at+4]) == tag {
			found = append(found, file[at:at+size])
		}
		at += (size + 3) &^ 3
	}
	return found
}

func sameChunks(t *testing.T, a, b []byte, tag string) bool {
	t.Helper()
	return slices.EqualFunc(woven(t, a, 32768, tag), woven(t, b, 32768, tag), bytes.Equal)
}

func tone(rate int, seconds float64) *media.Sound {
	samples := make([]int16, int(seconds*float64(rate)))
	for i := range samples {
		samples[i] = int16(9000 * math.Sin(2000*float64(i)/float64(rate)))
	}
	return media.NewSound(rate, 1, samples)
}

// decibels returns how far the error lies below full scale.
func decibels[T byte | int16](got, want []T, full float64) float64 {
	var sum float64
	for i := range want {
		sum += (float64(got[i]) - float64(want[i])) * (float64(got[i]) - float64(want[i]))
	}
	return 10 * math.Log10(full*full*float64(len(want))/sum)
}

func movieOf(t *testing.T, file []byte) *media.Movie {
	t.Helper()
	return testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", file)))
}

func TestADubLeavesPicturesAndSeekPointsAlone(t *testing.T) {
	for name, seconds := range map[string][]float64{"NuPlayer.Stream": {3, 16}, "CPakTestStream": {14}} {
		old := testkit.CorpusFile(t, "3do-movies/"+name)
		for _, seconds := range seconds {
			dubbed := testkit.Must(testkit.Encode(Format, testkit.Source("a", old), tone(22050, seconds), "beam=1")).Data
			if !sameChunks(t, dubbed, old, "FILM") || seconds < 12 && len(dubbed) != len(old) {
				t.Errorf("%s with %v s: the pictures or the length changed", name, seconds)
			}
			got, want := testkit.Must(movieOf(t, dubbed).Sound.Samples()), testkit.Must(tone(22050, seconds).Samples())
			if len(got) != max(len(want), 270332) || decibels(got, want, 32768) < 50 {
				t.Errorf("%s with %v s: %d samples at %.1f dB", name, seconds, len(got), decibels(got, want, 32768))
			}
		}
	}
}

func TestALongerDubMovesJumpsWithTheirBlocks(t *testing.T) {
	block := func(chunks ...any) []byte {
		data := testkit.Bytes(chunks...)
		return testkit.Bytes(data, "FILL", 2048-len(data), make([]byte, 2040-len(data)))
	}
	last := block(chunkOf("CTRL", 200, 0, "SYNC", 200), greyFrame(200, 2), chunkOf("CTRL", 216, 0, "GOTO", 2048))
	first := block(chunkOf("DACQ", 0, 0, "MTBL", 0, 0, 200, 2048), filmHeader, soundHeader(1), greyFrame(0, 1), samples(0, 1, 1))
	old := testkit.Bytes(first, last)
	dubbed := testkit.Must(testkit.Encode(Format, testkit.Source("a", old), tone(22050, 0.2))).Data
	table, jump := woven(t, dubbed, 2048, "DACQ")[0], woven(t, dubbed, 2048, "CTRL")[1]
	if len(dubbed) != 4*2048 || word(table, 24) != 0 || word(table, 32) != 3*2048 || word(jump, 20) != 3*2048 ||
		!bytes.Equal(dubbed[3*2048:][:40], last[:40]) {
		t.Errorf("%d bytes, with the seek points %v and the jump %v", len(dubbed), table[20:], jump[20:])
	}
}

func TestALongerDubIsNotHiddenByTheStreamsTail(t *testing.T) {
	dubAfter := func(tail ...any) (testkit.Written, error) {
		old := testkit.Bytes(filmHeader, soundHeader(1), greyFrame(0, 1), samples(0, 1, 1), testkit.Bytes(tail...))
		return testkit.Encode(Format, testkit.Source("a", old), tone(22050, 0.2))
	}
	for _, stale := range [][]any{{"\f"}, {"junk", 50000}, {-1, 50000}, {"FILL\x00"}} {
		_, err := dubAfter(stale...)
		testkit.WantError(t, err, fault.ErrDamaged, "stray bytes")
	}
	for _, filling := range [][]any{{0}, {"FILL"}, {"FILL", 12, 0}, {"FILL", 2000, 0}, {"FILL", 2000, "\x00"}} {
		dubbed := testkit.Must(dubAfter(filling...)).Data
		if got := testkit.Must(movieOf(t, dubbed).Sound.Samples()); len(got) != 4410 {
			t.Errorf("after %q, the sound has %d samples", filling, len(got))
		}
	}
}

func TestADubOfOneLanguageLeavesTheOther(t *testing.T) {
	old := testkit.Bytes(filmHeader, soundHeader(1), soundHeader(2), greyFrame(0, 1), samples(0, 1, 1), samples(0, 2, 2))
	for _, settings := range [][]string{nil, {"codec=s16"}} { // in place, and woven anew
		edit := format.EditOf(1, media.NewSound(22050, 1, slices.Repeat([]int16{7 << 8}, 2000)))
		dubbed := testkit.Must(testkit.EncodeEdits(Format, testkit.Source("a", old), []format.Edit{edit}, settings...)).Data
		for language, want := range map[string][]int16{
			"language=1": slices.Repeat([]int16{1 << 8}, 920),
			"language=2": slices.Repeat([]int16{7 << 8}, 2000),
		} {
			movie := testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", dubbed, language)))
			if got := testkit.Must(movie.Sound.Samples()); !slices.Equal(got, want) {
				t.Errorf("with %q, %s has %d samples of %d", settings, language, len(got), got[0])
			}
		}
	}
}

func TestTwoLongerDubsShareTheStreamsEnd(t *testing.T) {
	const block = 4096
	header := testkit.Bytes("SHDR", streamHeaderSize, make([]byte, blockSizeAt-8), block, make([]byte, streamHeaderSize-blockSizeAt-4))
	play := testkit.Bytes(header, filmHeader, soundHeader(1), soundHeader(2), greyFrame(0, 1), samples(0, 1, 1), samples(0, 2, 2))
	stop := chunkOf("CTRL", 10, 0, "STOP")
	edits := []format.Edit{format.EditOf(0, level(9200, 7)), format.EditOf(1, level(4600, 9))}
	for name, old := range map[string][]byte{
		"a closing stop":     testkit.Bytes(play, filler(int64(block-len(play))), stop, filler(int64(block-len(stop)))),
		"a short last block": play,
	} {
		dubbed := testkit.Must(testkit.EncodeEdits(Format, testkit.Source("a", old), edits)).Data
		var times []int
		for _, chunk := range woven(t, dubbed, block, "SNDS") {
			times = append(times, word(chunk, timeAt))
		}
		if !slices.IsSorted(times) {
			t.Errorf("%s: the sounds' chunks are due at %v", name, times)
		}
		for _, chunk := range woven(t, dubbed, block, "CTRL") {
			if at := word(chunk, timeAt); at != 100 {
				t.Errorf("%s: the stream stops at tick %d, and the longer sound at 100", name, at)
			}
		}
		for language, want := range map[string]int64{"language=1": 9200, "language=2": 4600} {
			movie := testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", dubbed, language)))
			if movie.Sound.Length != want {
				t.Errorf("%s: %s has %d samples", name, language, movie.Sound.Length)
			}
		}
	}
}

func TestMarkersAreLostOnlyIfAsked(t *testing.T) {
	sound := level(100, 1)
	sound.Markers = []media.Marker{{Name: "here", Position: 5}}
	old := testkit.Source("a", testkit.Bytes(soundHeader(1), samples(0, 1, 1)))
	for _, original := range []*format.Source{old, nil} {
		_, err := testkit.Encode(Format, original, sound)
		testkit.WantError(t, err, fault.ErrDoesNotFit, "cues=drop")
		losses := testkit.Must(testkit.Encode(Format, original, sound, "cues=drop")).Losses
		if !strings.Contains(strings.Join(losses, "\n"), "marker") {
			t.Errorf("the losses are %q", losses)
		}
	}
}

// wantConsoleFrames holds a stream to what the console's player and decoder accept.
func wantConsoleFrames(t *testing.T, file []byte, block int) {
	t.Helper()
	if string(file[:4]) != "SHDR" || word(file, 20) != 2 || word(file, 24) != block || string(file[block+16:][:4]) != "SYNC" {
		t.Fatalf("the stream starts with %x", file[:48])
	}
	for _, chunk := range woven(t, file, block, "FILM")[1:] {
		frame := chunk[28:]
		if string(chunk[16:20]) != "FRME" || word(frame, 0)&0xFFFFFF != len(frame)-8 || frame[9] > 2 || frame[10] != 0xFE {
			t.Fatalf("a frame starts with %x", chunk[:44])
		}
		for at := 16; at < len(frame); {
			size := word(frame, at) & 0xFFFFFF
			if size%4 != 0 || size == 0 {
				t.Fatalf("an atom has %d bytes", size)
			} else if frame[at] < 0x20 { // go into a strip
				size = 12
			}
			at += size
		}
	}
}

func allPixels(movie *media.Movie) (pixels []byte) {
	for n, frames := 0, movie.Open(); n < len(movie.Times); n++ {
		pixels = append(pixels, testkit.Pixels(testkit.Must(frames.Frame(n)))...)
	}
	return pixels
}

func TestAnyVideoIsWovenWithinTheConsolesRules(t *testing.T) {
	source := "-f lavfi -i testsrc=s=64x48:r=10:d=0.8,scroll=h=0.1,gblur=sigma=3,format=rgb24 "
	args := strings.Fields(source + "-f lavfi -i sine=d=0.8:r=22050 -c:v ffv1 -c:a flac -f matroska -")
	video := testkit.Source("clip.mkv", testkit.Run(t, "ffmpeg", args...))
	file := testkit.Must(testkit.EncodeEdits(Format, nil, []format.Edit{testkit.FileEdit(format.WholeFile, video)}, "quality=10")).Data
	wantConsoleFrames(t, file, 32768)
	movie := movieOf(t, file)
	want := testkit.Run(t, "ffmpeg", strings.Fields(source+"-pix_fmt rgba -f rawvideo -")...)
	got := allPixels(movie)
	if len(got) != len(want) || decibels(got, want, 255) < 28 || (movie.End-800*time.Millisecond).Abs() > 5*time.Millisecond {
		t.Errorf("%d frames in %v, at %.1f dB", len(movie.Times), movie.End, decibels(got, want, 255))
	}
	if instrument := word(file, 52); instrument != 0x02010201 {
		t.Errorf("the instrument is %08x", instrument)
	}
	theirs, ours := testkit.Run(t, "ffmpeg", "-f", "3dostr", "-i",
		testkit.Write(t, t.TempDir(), "a", file), "-f", "s16le", "-"), testkit.Must(movie.Sound.Samples())
	if got, _ := binary.Append(nil, binary.LittleEndian, ours); len(ours) != 17640 || !bytes.Equal(got, theirs) {
		t.Errorf("ffmpeg reads %d other samples than our %d", len(theirs)/2, len(ours))
	}
}

func sunrise(width, height int) *media.Picture {
	picture := new(media.Picture)
	for n := range 3 {
		img := image.NewNRGBA(image.Rect(0, 0, width, height))
		for i := 0; i < len(img.Pix); i += 4 {
			x, y := i/4%width, i/4/width
			copy(img.Pix[i:], []byte{byte(x + 20*n), byte(y), byte(x / 8 % 2 * 200), 0xFF})
		}
		picture.Frames = append(picture.Frames, media.Frame{Image: img, Duration: time.Second / 10})
	}
	return picture
}

func TestNewPicturesKeepTheOriginalsSoundAndBlocks(t *testing.T) {
	old := testkit.CorpusFile(t, "3do-movies/NuPlayer.Stream")
	picture := sunrise(160, 136)
	written := testkit.Must(testkit.Encode(Format, testkit.Source("a", old), picture, "encoder=builtin"))
	wantConsoleFrames(t, written.Data, 32768)
	if !bytes.Equal(written.Data[:244], old[:244]) || !sameChunks(t, written.Data, old, "SNDS") {
		t.Error("the header or the sound changed")
	}
	if got := decibels(allPixels(movieOf(t, written.Data)), testkit.Pixels(picture.Frames[0].Image), 255); got < 35 {
		t.Errorf("the first frame has %.1f dB", got)
	}
	if said := strings.Join(slices.Concat(written.Warnings, written.Losses), "\n"); !strings.Contains(said, "size=160x120") {
		t.Errorf("the report is %q", said)
	}
	controls := woven(t, written.Data, 32768, "CTRL")
	jump := controls[len(controls)-1]
	target := word(jump, 20)
	if string(jump[16:20]) != "GOTO" || target%32768 != 0 || target > 0 && string(written.Data[target+16:][:4]) != "SYNC" {
		t.Errorf("the last control chunk is %q", jump)
	}
}

func TestWhatDoesNotFitNamesTheOption(t *testing.T) {
	_, err := testkit.Encode(Format, nil, sunrise(640, 480), "encoder=builtin")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "640 x 480", "--set size=320x240")
	_, err = testkit.Encode(Format, nil, sunrise(200, 200), "encoder=builtin", "block=4096")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "--set block=")
	if movie := movieOf(t, testkit.Must(testkit.Encode(Format, nil, sunrise(640, 480), "size=30x30", "fps=20")).Data); movie.Width != 32 ||
		len(movie.Times) != 6 {
		t.Errorf("scaled, it has %d frames %d wide", len(movie.Times), movie.Width)
	}
}

func FuzzDub(f *testing.F) {
	f.Add(testkit.Bytes(chunkOf("DACQ", 0, 0, "MTBL", 0, 0), filmHeader, soundHeader(1),
		greyFrame(0, 1), chunkOf("SNDS", 0, 1, "SSMP", 4, 0), chunkOf("CTRL", 9, 0, "GOTO", 0)))
	f.Add(testkit.Bytes(soundHeader(1), chunkOf("SNDS", 0, 1, "SSMP", 4, 0), "\f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		edits := []format.Edit{format.EditOf(format.WholeFile, tone(22050, 0.01))}
		if written, err := testkit.EncodeEdits(Format, testkit.Source("a", data), edits, "beam=1"); err == nil {
			if _, err := scanLayout(testkit.Source("a", written.Data)); err != nil {
				t.Errorf("the dubbed stream is damaged: %v", err)
			}
		}
	})
}
