package wav

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) ([]int16, error) {
	info, err := ReadInfo(binio.FromBytes(data, binio.LittleEndian))
	if err != nil {
		return nil, err
	}
	return info.Sound(bytes.NewReader(data)).Samples()
}

func looped() (*media.Sound, []byte) {
	sound := media.NewSound(22050, 1, testkit.Tone(99, 1, 0.01))
	sound.Loops = []media.Loop{{Start: 5, End: 90, PingPong: true}}
	sound.Markers = []media.Marker{{Name: "go", Position: 7}}
	sound.BaseNote = 48
	var file bytes.Buffer
	Write(&file, sound)
	return sound, file.Bytes()
}

func TestWhatFFmpegSaves(t *testing.T) {
	tone := testkit.Tone(501, 2, 0.01)
	for way, data := range testkit.SavedSounds(t, 96000, 2, tone, "-c:a pcm_u8 .wav", "-write_bext 1 .wav", "-rf64 always .wav",
		"-c:a pcm_s24le .wav", "-c:a pcm_s32le .wav", "-c:a pcm_f32le .wav", "-c:a pcm_f64le .wav",
		"-seekable 0 .wav", "-c:a pcm_mulaw .wav") {
		got, err := read(data)
		if strings.Contains(way, "mulaw") {
			testkit.WantError(t, err, fault.ErrUnsupported, "save it as PCM")
		} else if miss := testkit.RMS(got, tone); err != nil || miss > 0 && !(strings.Contains(way, "u8") && miss < 160) {
			t.Errorf("%s is %.1f away: %v", way, miss, err)
		}
	}
}

func TestLoopsAndMarkersComeBack(t *testing.T) {
	sound, data := looped()
	info := testkit.Must(ReadInfo(binio.FromBytes(data, binio.LittleEndian)))
	if !slices.Equal(info.Loops, sound.Loops) || !slices.Equal(info.Markers, sound.Markers) || info.BaseNote != 48 {
		t.Errorf("it has %+v", info)
	}
}

func TestACutFileIsToldFromOneWithNoSizes(t *testing.T) {
	for _, c := range []struct {
		riff, data uint32
		missing    int64
	}{{236, 200, 0}, {1036, 1000, 800}, {0, 0, 0}, {0x7FFFF024, 0x7FFFF000, 0}, {244, 244, 0}} {
		data := append(Header(8000, 1, 100), make([]byte, 200)...)
		binary.LittleEndian.PutUint32(data[4:], c.riff)
		binary.LittleEndian.PutUint32(data[40:], c.data)
		info, err := ReadInfo(binio.FromBytes(data, binio.LittleEndian))
		if err != nil || info.Frames() != 100 || info.Missing != c.missing {
			t.Errorf("%+v gives %+v, %v", c, info, err)
		}
	}
}

// sparse is a file of zeros with other bytes at some offsets.
type sparse map[int64][]byte

func (s sparse) ReadAt(p []byte, at int64) (int, error) {
	clear(p)
	for start, data := range s {
		if start < at+int64(len(p)) && at < start+int64(len(data)) {
			copy(p[max(start-at, 0):], data[max(at-start, 0):])
		}
	}
	return len(p), nil
}

func TestASizeOfOver2GiBIsBelieved(t *testing.T) {
	const frames, end = 3 << 29, headerSize + 3<<30
	sound, _ := looped()
	trailer := loopsAndMarkers(sound)
	file := sparse{0: header(8000, 1, frames, len(trailer)), end: trailer}
	whole := testkit.Must(ReadInfo(binio.NewReader(file, end+int64(len(trailer)), nil, binio.LittleEndian)))
	if whole.Frames() != frames || !slices.Equal(whole.Loops, sound.Loops) {
		t.Errorf("it has %d frames, and the loops %v", whole.Frames(), whole.Loops)
	}
	if cut := testkit.Must(ReadInfo(binio.NewReader(file, end-1000, nil, binio.LittleEndian))); cut.Missing != 1000 {
		t.Errorf("a cut file lacks %d bytes", cut.Missing)
	}
}

func FuzzWAV(f *testing.F) {
	_, data := looped()
	testkit.FuzzReader(f, read, data)
}
