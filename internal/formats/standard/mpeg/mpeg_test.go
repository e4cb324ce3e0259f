package mpeg

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// made returns what ffmpeg writes for some arguments.
func made(t testing.TB, args string) []byte {
	return testkit.Run(t, "ffmpeg", strings.Fields(args+" -")...)
}

// decoded returns what ffmpeg makes of a file.
func decoded(t testing.TB, file []byte, args string) []byte {
	return testkit.Run(t, "ffmpeg", append([]string{"-i", testkit.Write(t, t.TempDir(), "in", file)}, strings.Fields(args+" -")...)...)
}

func planes(p *image.YCbCr) (all []byte) {
	size := p.Rect.Max
	for y := range size.Y {
		all = append(all, p.Y[y*p.YStride:][:size.X]...)
	}
	for _, plane := range [][]byte{p.Cb, p.Cr} {
		for y := range (size.Y + 1) / 2 {
			all = append(all, plane[y*p.CStride:][:(size.X+1)/2]...)
		}
	}
	return all
}

func psnr(a, b []byte) float64 {
	var sum int
	for i := range a {
		sum += (int(a[i]) - int(b[i])) * (int(a[i]) - int(b[i]))
	}
	return 10 * math.Log10(255*255*float64(len(a))/float64(sum))
}

func wantPicturesOfFFmpeg(t *testing.T, file []byte) {
	t.Helper()
	src := testkit.Source("a", file)
	movie := testkit.Must(testkit.Must(readVideo(src, src.BigEndian())).Video[0].Picture(src))
	want, reader, worst := decoded(t, file, "-vsync 0 -f rawvideo"), movie.Open().(*frames), math.Inf(1)
	size := len(want) / len(movie.Times)
	for n := range movie.Times {
		got := planes(testkit.Must(reader.decode(n)))
		if len(got) != size {
			t.Fatalf("%d frames of %d bytes, and ffmpeg gives %d bytes", len(movie.Times), len(got), len(want))
		}
		worst = min(worst, psnr(got, want[n*size:]))
	}
	if t.Logf("the worst frame has %.1f dB", worst); worst < 45 {
		t.Fail()
	}
}

func wantSoundOfFFmpeg(t *testing.T, file []byte, sound *media.Sound) {
	t.Helper()
	got, want, worst := testkit.Must(sound.Samples()), decoded(t, file, "-f s16le"), 0
	if 2*len(got) != len(want) || slices.Max(got) < 1000 {
		t.Fatalf("%d samples up to %d, and ffmpeg gives %d", len(got), slices.Max(got), len(want)/2)
	}
	for i, sample := range got {
		off := int(sample) - int(int16(want[2*i])|int16(want[2*i+1])<<8)
		worst = max(worst, off, -off)
	}
	if t.Logf("the worst sample is off by %d", worst); worst > 2 {
		t.Fail()
	}
}

// saved returns the corpus stream's chunks of one type, joined by a walk that shares nothing with the product.
func saved(t *testing.T, name, tag string) (stream []byte) {
	skip := map[string]int{"FRAM": 24, "FRM[": 24, "FRM]": 20, "1FRM": 20}
	for rest := testkit.CorpusFile(t, "3do-movies/"+name); len(rest) >= 20; {
		size := max(int(rest[5])<<16|int(rest[6])<<8|int(rest[7]), 4)
		if rest[4] != 0 {
			size = 4
		}
		if from := skip[string(rest[16:20])]; string(rest[:4]) == tag && from > 0 {
			stream = append(stream, rest[from:size]...)
		}
		rest = rest[(size+3)&^3:]
	}
	return stream
}

func TestTheCorpusDecodesAsInFFmpeg(t *testing.T) {
	wantPicturesOfFFmpeg(t, testkit.CorpusFile(t, "3do-movies/still.mpg"))
	for _, name := range []string{"sample.stream", "made/mpeg1-mp2.stream"} {
		wantPicturesOfFFmpeg(t, saved(t, name, "MPVD"))
	}
	for _, name := range []string{"bob.stream", "made/mpeg1-mp2.stream"} {
		file := saved(t, name, "MPAU")
		wantSoundOfFFmpeg(t, file, testkit.Must(testkit.Decode[*media.Sound](t, Sound, testkit.Source("a", file))))
	}
}

const moving = "-f lavfi -i testsrc2=s=200x150:d=1.2,scroll=h=0.03:v=0.02,scale=%s -c:v mpeg1video -g 9 -bf 2 "

func TestClipsOfOddSizeWithBPicturesDecodeAsInFFmpeg(t *testing.T) {
	weights := "8" + strings.Repeat(",9,21,14", 21)
	for size, args := range map[string]string{
		"131:77":           "-qmin 1 -q 1 -f mpeg1video", // long escapes
		"17:201":           "-q 12 -mbd 2 -intra_matrix " + weights + " -inter_matrix " + weights + " -f mpeg1video",
		"199:149":          "-b:v 200k -lumi_mask 0.3 -scplx_mask 0.5 -ps 90 -f mpeg", // scales by macroblock, and slices in mid row
		"16:16,pad=718:46": "-f vcd",                                                  // long skips
	} {
		t.Run(size, func(t *testing.T) { wantPicturesOfFFmpeg(t, made(t, fmt.Sprintf(moving, size)+args)) })
	}
}

func TestEveryLayoutOfSoundDecodesAsInFFmpeg(t *testing.T) {
	const noisy = "-f lavfi -i aevalsrc=0.5*sin(9000*t*t)+0.2*random(0)|0.9*sin(2000*t)*random(1):d=0.4:s=48000 -f mp2 "
	for _, args := range []string{"-ar 44100 -b:a 384k", "-ar 48000 -b:a 256k", "-ar 32000 -b:a 64k", "-ar 44100 -ac 1 -b:a 48k",
		"-ar 44100 -ac 1 -b:a 64k", "-c:a libtwolame -mode joint_stereo -error_protection 1 -b:a 128k"} {
		t.Run(args, func(t *testing.T) {
			file := made(t, noisy+args)
			if Sound.Probe(testkit.Source("a", file)).Score == 0 {
				t.Error("the probe refuses it")
			}
			wantSoundOfFFmpeg(t, file, testkit.Must(testkit.Decode[*media.Sound](t, Sound, testkit.Source("a", file))))
		})
	}
}

func program(t testing.TB) []byte {
	return made(t, "-f lavfi -i sine=d=1.2,volume=4 "+fmt.Sprintf(moving, "96:64")+"-q 3 -b:a 128k -packetsize 512 -f mpeg")
}

func pixels(reader media.FrameReader, n int) ([]byte, error) {
	img, err := reader.Frame(n)
	return slices.Clone(img.(*image.NRGBA).Pix), err
}

func TestAProgramStreamHasFFmpegsColoursAndSoundAndCanBeSought(t *testing.T) {
	file := program(t)
	movie := testkit.Must(testkit.Decode[*media.Movie](t, Video, testkit.Source("a", file)))
	wantSoundOfFFmpeg(t, file, movie.Sound)
	if len(movie.Times) != 30 || movie.End-movie.Times[0] != 1200*time.Millisecond || movie.Times[0] > 12*time.Millisecond {
		t.Errorf("the times are %v", movie.Times)
	}
	var inOrder [][]byte
	reader := movie.Open()
	for n := range movie.Times {
		inOrder = append(inOrder, testkit.Must(pixels(reader, n)))
	}
	if got := psnr(slices.Concat(inOrder...), decoded(t, file, "-vsync 0 -f rawvideo -pix_fmt rgba")); got < 45 {
		t.Errorf("the colours have %.1f dB", got)
	}
	for random := range 200 {
		if n := rand.New(rand.NewPCG(1, uint64(random))).IntN(30); !bytes.Equal(testkit.Must(pixels(reader, n)), inOrder[n]) {
			t.Fatalf("frame %d differs after a seek", n)
		}
	}
}

func TestADamagedPictureRepeatsTheOneBefore(t *testing.T) {
	file := made(t, fmt.Sprintf(moving, "96:64")+"-q 3 -f mpeg1video")
	pictures := bytes.Split(file, []byte("\x00\x00\x01\x00"))
	copy(pictures[4][40:], "\x00\x00\x00\x80") // stored after I, P and B, so frame 2
	movie := testkit.Must(testkit.Decode[*media.Movie](t, Video, testkit.Source("a", file)))
	got, err := pixels(movie.Open(), 2)
	testkit.WantError(t, err, fault.ErrDamaged, "frame 2", "offset")
	if !bytes.Equal(got, testkit.Must(pixels(movie.Open(), 1))) || bytes.Equal(got, testkit.Must(pixels(movie.Open(), 3))) {
		t.Error("frame 2 is not frame 1")
	}
}

func TestSoundAndPictureStayInStepAfterAHole(t *testing.T) {
	file := program(t)
	whole := testkit.Must(testkit.Decode[*media.Movie](t, Video, testkit.Source("a", file)))
	copy(file[len(file)/3:], bytes.Repeat([]byte("hole"), len(file)/24))
	movie, err := testkit.Decode[*media.Movie](t, Video, testkit.Source("a", file))
	testkit.WantError(t, err, fault.ErrDamaged, "start code at offset")
	got, _ := movie.Sound.Samples()
	want := testkit.Must(whole.Sound.Samples())
	if len(got) != len(want) || !slices.Equal(got[len(got)-5000:], want[len(want)-5000:]) ||
		movie.Times[len(movie.Times)-1] != whole.Times[29] {
		t.Errorf("%d samples and a last frame at %v, want %d and %v", len(got), movie.Times[len(movie.Times)-1], len(want), whole.Times[29])
	}
}

func TestOtherCodecsAreNamed(t *testing.T) {
	movie, err := testkit.Decode[*media.Movie](t, Video,
		testkit.Source("a", made(t, "-f lavfi -i sine=d=1 "+fmt.Sprintf(moving, "32:32")+"-c:a libmp3lame -f mpeg")))
	if testkit.WantError(t, err, fault.ErrUnsupported, "layer III"); len(movie.Times) != 30 {
		t.Errorf("%d frames", len(movie.Times))
	}
	later := testkit.Source("a", made(t, "-f lavfi -i testsrc=s=32x32:d=0.1 -f mpeg2video"))
	_, err = Video.Parts(later)
	if testkit.WantError(t, err, fault.ErrUnsupported, "MPEG-2"); !strings.Contains(Video.Probe(later).Reason, "MPEG-2") {
		t.Errorf("the probe says %v", Video.Probe(later))
	}
}

// greyPicture is one macroblock whose six blocks hold nothing but an unchanged level of 128.
var greyPicture = testkit.Bytes(0x1B3, 0x01001013, 0xFFFFE018, 0x100, 0x000FFFF8, 0x101,
	byte(0b00001_0_1_1), byte(0b100_10_100), byte(0b10_100_10_1), byte(0b00_10_00_10), byte(0b00_10_0000))

func wrapped(depth int, data []byte) []byte {
	for range depth {
		body := testkit.Bytes("TAG0", 16, "sixteen letters.", "DATA", len(data), data, make([]byte, -len(data)&3))
		data = testkit.Bytes("M1VC", len(body), body)
	}
	return data
}

func TestM1VCUnwrapsToAStill(t *testing.T) {
	still := testkit.Must(testkit.Decode[*media.Picture](t, M1VC, testkit.Source("a", wrapped(6, greyPicture))))
	if got := testkit.Pixels(still.Frames[0].Image); !bytes.Equal(got, bytes.Repeat([]byte{130, 130, 130, 255}, 256)) {
		t.Errorf("the pixels are %v", got)
	}
	_, err := M1VC.Parts(testkit.Source("a", wrapped(33, greyPicture)))
	testkit.WantError(t, err, fault.ErrDamaged, "32 deep")
}

func TestZerosMayComeBeforeTheFirstStartCode(t *testing.T) {
	for _, zeros := range []int{1, 64, 2046, 2047, 4095, 30 * 2324} {
		src := testkit.Source("a", append(make([]byte, zeros), greyPicture...))
		if _, err := testkit.Decode[*media.Picture](t, Video, src); err != nil || Video.Probe(src).Score != format.Certain {
			t.Errorf("after %d zeros the probe says %v, and decoding %v", zeros, Video.Probe(src), err)
		}
	}
}

func TestSoundIsFoundAfterAForeignHeader(t *testing.T) {
	frames := bytes.Repeat(testkit.Bytes(0xFFFD14C0, make([]byte, 92)), 9)
	src := testkit.Source("a", testkit.Bytes(0xABCD0054, 0xFFFD14C0, make([]byte, 76), frames))
	sound := testkit.Must(testkit.Decode[*media.Sound](t, Sound, src))
	if Sound.Probe(src).Score == 0 || sound.Length != 9*1152 || !strings.Contains(fmt.Sprint(src.Warnings()), "first 84 bytes") {
		t.Errorf("the probe says %v, and there are %d samples, with the warnings %q", Sound.Probe(src), sound.Length, src.Warnings())
	}
	for name, other := range map[string][]byte{"a short run": frames[:7*96], "a flat colour": bytes.Repeat(frames[:4], 2000)} {
		if Sound.Probe(testkit.Source("a", testkit.Bytes("head", other))).Score != 0 {
			t.Errorf("%s is taken for sound", name)
		}
	}
}

func fuzz(f *testing.F, of *format.Format, args string) { testkit.Fuzz(f, of, made(f, args)) }

func FuzzVideo(f *testing.F) { fuzz(f, Video, fmt.Sprintf(moving, "33:17")+"-frames 5 -f mpeg1video") }
func FuzzProgram(f *testing.F) {
	fuzz(f, Video, "-f lavfi -i sine=d=0.1 "+fmt.Sprintf(moving, "16:16")+"-frames 3 -b:a 32k -packetsize 256 -f mpeg")
}
func FuzzSound(f *testing.F) { fuzz(f, Sound, "-f lavfi -i sine=d=0.1 -ac 2 -b:a 64k -f mp2") }
func FuzzM1VC(f *testing.F)  { testkit.Fuzz(f, M1VC, wrapped(2, greyPicture)) }
