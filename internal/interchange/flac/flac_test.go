package flac

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Sound, error) { return Read(data, fault.DefaultLimits()) }

// varied has a tone, silence and loud noise, for each of which an encoder picks another kind of subframe.
func varied(channels int) []int16 {
	samples, r := append(testkit.Tone(9000, channels, 0.01), make([]int16, 9000*channels)...), rand.New(rand.NewPCG(1, 1))
	for range 9001 * channels {
		samples = append(samples, int16(r.Uint32()))
	}
	return samples
}

func TestWhatFFmpegSaves(t *testing.T) {
	want := varied(2)
	files := testkit.SavedSounds(t, 22050, 2, want, ".flac", "-sample_fmt s32 .flac", "-seekable 0 .flac", "-frame_size 16 .flac",
		"-ch_mode indep .flac", "-ch_mode left_side .flac", "-ch_mode right_side .flac", "-ch_mode mid_side .flac",
		"-compression_level 0 .flac", "-compression_level 12 .flac", "-lpc_type none .flac")
	files["tagged"] = testkit.Bytes("ID3\x03\x00\x00", 2, uint16(0), files[".flac"], "TAG", make([]byte, 125))
	files["tag with a footer"] = testkit.Bytes("ID3\x04\x00\x10", 0, "3DI\x04\x00\x10", 0, files[".flac"])
	files["piped and tagged"] = testkit.Bytes(files["-seekable 0 .flac"], "TAG", make([]byte, 125))
	for way, data := range files {
		if sound, err := read(data); err != nil || sound.Rate != 22050 || !slices.Equal(testkit.Must(sound.Samples()), want) {
			t.Errorf("%s comes back different: %v", way, err)
		}
	}
}

func TestAgreesWithTheReferenceEncoder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	pick := func(values ...int) int { return values[r.IntN(len(values))] }
	for range 60 {
		rate := pick(8000, 11025, 37000, 44100, 96000, 100010, 700001)
		shape := Shape{Rate: rate, Channels: pick(1, 2, 2, 2, 3, 8), Bits: pick(8, 16, 24, 32)}
		var want []int64
		var raw []byte
		for _, sample := range varied(shape.Channels) {
			value := (int64(sample)<<16 | int64(uint16(sample)*77)) >> (32 - shape.Bits)
			want = append(want, value)
			for shift := 0; shift < shape.Bits; shift += 8 {
				raw = append(raw, byte(value>>shift))
			}
		}
		args := strings.Fields("-s -c --lax --force-raw-format --endian=little --sign=signed")
		for option, value := range map[string]int{"--sample-rate=": shape.Rate, "--channels=": shape.Channels, "--bps=": shape.Bits,
			"--blocksize=": pick(33, 192, 256, 1152, 4096, 5000, 65535), "--max-lpc-order=": pick(0, 1, 8, 32)} {
			args = append(args, option+strconv.Itoa(value))
		}
		stated, _, data, err := readMetadata(testkit.Run(t, "flac", append(args, testkit.Write(t, t.TempDir(), "raw", raw))...))
		var got []int64
		for decoder := (Decoder{Shape: stated}); err == nil && len(data) > 0; {
			var channels [][]int64
			if channels, data, err = decoder.Next(data); err == nil {
				for i := range len(channels) * len(channels[0]) {
					got = append(got, channels[i%len(channels)][i/len(channels)])
				}
			}
		}
		if err != nil || stated != shape || !slices.Equal(got, want) {
			t.Errorf("%v comes back different: %v", args, err)
		}
	}
}

// Neither encoder writes residuals without a Rice code, so ffmpeg judges a frame that is built bit by bit.
func TestPlainResiduals(t *testing.T) {
	var w binio.BitWriter
	put := func(width int, values ...int) {
		for _, value := range values {
			w.Write(uint32(value), width)
		}
	}
	put(8, 0xFF, 0xF8, 0x64, 0x08, 0, 15, 0xCE) // 16 samples, mono, of 16 bits at 8000 Hz
	put(8, 9<<1)                                // each follows from the one before
	put(16, 100)
	put(6, 1) // two partitions
	put(9, 15<<5|3)
	put(3, 1, 2, 3, -4, -3, -2, -1)
	put(9, 15<<5)
	header := testkit.Bytes("fLaC\x80\x00\x00\x22\x00\x10\x00\x10", make([]byte, 6), "\x01\xF4\x00\xF0", 16, make([]byte, 16))
	file := testkit.Bytes(header, w.Data(), crc16(w.Data()))
	want := []int16{100, 101, 103, 106, 102, 99, 97, 96, 96, 96, 96, 96, 96, 96, 96, 96}
	if got := testkit.Must(testkit.Must(read(file)).Samples()); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	theirs := testkit.Run(t, "ffmpeg", "-i", testkit.Write(t, t.TempDir(), "a.flac", file), "-f", "s16be", "-")
	if !bytes.Equal(theirs, testkit.Must(binary.Append(nil, binary.BigEndian, want))) {
		t.Errorf("ffmpeg gives % x", theirs)
	}
}

func TestDamageIsNamed(t *testing.T) {
	whole := testkit.SavedSounds(t, 22050, 2, varied(2), ".flac")[".flac"]
	changed := func(at int, mask byte) []byte {
		data := bytes.Clone(whole)
		data[at] ^= mask
		return data
	}
	for cause, data := range map[string][]byte{
		"ends too soon":       whole[:len(whole)-9],
		"within its metadata": whole[:30],
		"fails its CRC":       changed(len(whole)-1, 1),
		"unlike its stream":   changed(18, 1),
		"frames are there":    changed(22, 1),
		"more sound follows":  testkit.Bytes(whole, whole),
		"does not start":      []byte("ID3 and nothing else"),
	} {
		_, err := read(data)
		testkit.WantError(t, err, fault.ErrDamaged, cause)
	}
}

func FuzzFLAC(f *testing.F) {
	const way = "-metadata_header_padding 0 .flac"
	testkit.FuzzReader(f, read, testkit.SavedSounds(f, 8000, 2, testkit.Tone(40, 2, 0.1), way)[way])
}
