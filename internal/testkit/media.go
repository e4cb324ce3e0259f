package testkit

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
)

// Budget returns the pixels that a small file may have.
func Budget() *fault.PixelBudget { return fault.DefaultLimits().PixelBudget(0) }

// Card returns a picture of eight pure colours, which every depth holds, and which no turn or mirror leaves alike.
func Card(seed int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 13, 7))
	for i := range 13 * 7 {
		c := i%13/3 + i/13*3 + i*i%7/6*seed
		img.SetNRGBA(i%13, i/13, color.NRGBA{uint8(c & 1 * 255), uint8(c >> 1 & 1 * 255), uint8(c >> 2 & 1 * 255), 255})
	}
	return img
}

// IsCard allows for the few levels that ffmpeg is off by when it changes a Card's depth.
func IsCard(img image.Image, card *image.NRGBA) bool {
	return slices.EqualFunc(Pixels(img), card.Pix, func(a, b byte) bool { return a>>5 == b>>5 })
}

// Tone returns interleaved sines, whose pitch in turns a frame is multiplied by the number of the channel from 1.
func Tone(frames, channels int, pitch float64) []int16 {
	samples := make([]int16, frames*channels)
	for i := range samples {
		samples[i] = int16(math.Round(12000 * math.Sin(2*math.Pi*pitch*float64(i/channels*(i%channels+1)))))
	}
	return samples
}

// RMS returns the root mean square of the differences, or infinity if the lengths differ.
func RMS(a, b []int16) float64 {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	var sum float64
	for i := range a {
		miss := float64(a[i]) - float64(b[i])
		sum += miss * miss
	}
	return math.Sqrt(sum / float64(len(a)))
}

// SavedPictures has ffmpeg save frames at 10 a second in several ways, each its options and then a file's name.
func SavedPictures(t testing.TB, frames []*image.NRGBA, ways ...string) map[string][]byte {
	var raw []byte
	for _, frame := range frames {
		raw = append(raw, frame.Pix...)
	}
	size := frames[0].Rect.Size()
	return saved(t, raw, fmt.Sprintf("-f rawvideo -pix_fmt rgba -r 10 -s %dx%d", size.X, size.Y), ways)
}

// SavedSounds is SavedPictures for samples.
func SavedSounds(t testing.TB, rate, channels int, samples []int16, ways ...string) map[string][]byte {
	raw := Must(binary.Append(nil, binary.LittleEndian, samples))
	return saved(t, raw, fmt.Sprintf("-f s16le -ar %d -ac %d", rate, channels), ways)
}

func saved(t testing.TB, raw []byte, layout string, ways []string) map[string][]byte {
	t.Helper()
	dir := t.TempDir()
	args := append(strings.Fields("-nostdin "+layout), "-i", Write(t, dir, "raw", raw))
	paths := make(map[string]string)
	for n, way := range ways {
		words := strings.Fields(way)
		paths[way] = filepath.Join(dir, strconv.Itoa(n)+words[len(words)-1])
		args = append(append(args, words[:len(words)-1]...), paths[way])
	}
	Run(t, "ffmpeg", args...)
	files := make(map[string][]byte)
	for way, path := range paths {
		files[way] = Must(os.ReadFile(path))
	}
	return files
}

// RGB returns the opaque colour 0xRRGGBB.
func RGB(v uint32) color.NRGBA { return color.NRGBA{byte(v >> 16), byte(v >> 8), byte(v), 0xFF} }
