//go:build linux && !race

package cli_test

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// silentFLAC has 2,000 frames of 65,535 samples in 8 channels, each in 34 bytes. A length of 0 is what a pipe leaves.
func silentFLAC(statedLength int) []byte {
	const rate8000In8Channels16Bits = 8000<<12 | 7<<9 | 15<<4
	frame := testkit.Bytes("\xFF\xF8\x70\x78\x00\xFF\xFE\x00", make([]byte, 8*3))
	var crc uint16
	for _, b := range frame {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x8005
		}
	}
	header := testkit.Bytes("fLaC\x80\x00\x00\x22", make([]byte, 10), rate8000In8Channels16Bits, statedLength, make([]byte, 16))
	return append(header, bytes.Repeat(testkit.Bytes(frame, crc), 2000)...)
}

// slowGIF has frames of one pixel, which each last eleven minutes.
func slowGIF() []byte {
	const frames = 3000
	dot := image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{color.Black})
	var file bytes.Buffer
	gif.EncodeAll(&file, &gif.GIF{Image: slices.Repeat([]*image.Paletted{dot}, frames), Delay: slices.Repeat([]int{0xFFFF}, frames)})
	return file.Bytes()
}

func TestLimitsOnTodaysMediaHoldInLittleMemoryAndTime(t *testing.T) {
	const side = 16000
	wideScreen := slowGIF()
	copy(wideScreen[6:], testkit.Little(uint16(2000), uint16(2000)))
	const tooManyPixels = "the most that its size allows"
	for name, c := range map[string]struct {
		file     []byte
		to, says string
	}{
		"stated.flac": {silentFLAC(2000 * 65535), "wav", "bytes may play"},
		"piped.flac":  {silentFLAC(0), "wav", "bytes may play"},
		"frames.gif":  {wideScreen, "apng", tooManyPixels},
		"large.bmp":   {testkit.Little("BM", 0, 0, 58, 40, side, side, uint16(1), uint16(8), 1, make([]byte, 26)), "png", tooManyPixels},
		"large.tga":   {testkit.Little("\x00\x00\x0A", make([]byte, 9), uint16(side), uint16(side), "\x18\x00\xFFrgb"), "png", tooManyPixels},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := testkit.Write(t, t.TempDir(), name, c.file)
			wantRefusedInLittle(t, []string{"convert", file, "--to", c.to, "-o", t.TempDir()}, "error: "+name, c.says)
		})
	}
}

func TestAnEndlessAnimationIsNotWoven(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := testkit.Write(t, dir, "slow.gif", slowGIF())
	args := []string{"encode", file, "--to", "datastream", "--set", "fps=60", "--set", "encoder=builtin", "-o", filepath.Join(dir, "out")}
	wantRefusedInLittle(t, args, "slow.gif", "frames, and the limit is")
}
