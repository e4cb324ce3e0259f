//go:build linux && !race

package cli_test

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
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

// ilbmOf is the start of a picture of eight planes, up to its body.
func ilbmOf(side uint16, body int) []byte {
	header := testkit.Chunk("BMHD", side, side, 0, "\x08\x00\x01\x00", 0x0101, 0)
	return testkit.Bytes("FORM", 12+len(header)+body, "ILBM", header, "BODY", body)
}

func TestLimitsOfPictures(t *testing.T) {
	const side, longBody = 16000, 3 << 29
	wideScreen := slowGIF()
	copy(wideScreen[6:], words(2000, 2000))
	bmp := testkit.Little("BM", 0, 0, 58, 40, side, side, words(1, 8), 1, make([]byte, 26))
	tga := testkit.Little("\x00\x00\x0A", make([]byte, 9), words(side, side), "\x18\x00\xFFrgb")
	pcx := testkit.Little("\x0A\x05\x01\x08", words(0, 0, side-1, side-1), make([]byte, 53), byte(1), words(side), make([]byte, 900))
	const endless = " --set fps=60 --set encoder=builtin"
	wantRefusedInLittle(t,
		try("frames.gif", wideScreen, convert+" --to apng", tooManyPixels),
		try("slow.gif", slowGIF(), encodeTo("datastream")+endless, "frames, and the limit is"),
		try("large.bmp", bmp, convert+" --to png", tooManyPixels),
		try("large.tga", tga, convert+" --to png", tooManyPixels),
		try("large.pcx", pcx, convertAs("pcx"), tooManyPixels),
		try("large.lbm", testkit.Bytes(ilbmOf(side, 4), 0), convertAs("ilbm"), tooManyPixels),
		try("long.lbm", ilbmOf(16, longBody), encodeTo("cel"), "the body takes").ofSize(48+longBody),
		try("large.raw", "", convertAs("raw-image")+" --set width=8 --set height=20000", "16384 a side").ofSize(8*20000),
	)
}

func TestLimitsOfSounds(t *testing.T) {
	const (
		vocHeader = "Creative Voice File\x1A\x1A\x00\x0A\x01\x29\x11"
		silences  = "\x06\x02\x00\x00\x00\x10" + "\x03\x03\x00\x00\xFF\xFF\x83" + "\x07\x00\x00\x00\x00" // one long one, repeated
		longChunk = 3 << 29
	)
	rest := testkit.Little("CTMF\x01\x01", words(40, 40, 1, 1), make([]byte, 26), "\xC0\x00\xFF\x2F\x00")
	common := testkit.Chunk("COMM", uint16(1), 1, uint16(16), 0x400EAC44, 0, uint16(0))
	sound := testkit.Bytes("AIFF", common, testkit.Chunk("SSND", 0, 0, "ab"))
	withLongChunk := testkit.Bytes("FORM", len(sound)+8+longChunk, sound, "APPL", longChunk)
	wav := testkit.Little("RIFF", 38, "WAVEfmt ", 16, words(1, 1), 44100, 88200, words(2, 16), "data", 2, "cd")
	wantRefusedInLittle(t,
		try("stated.flac", silentFLAC(2000*65535), convert+" --to wav", "bytes may play"),
		try("piped.flac", silentFLAC(0), convert+" --to wav", "bytes may play"),
		try("long.flac", silentFLAC(2000*65535), convert+" --to wav", "the sound takes").ofSize(4<<20),
		try("hours.voc", vocHeader+silences, convertAs("voc"), "the sound is longer than"),
		try("hours.cmf", rest, convertAs("cmf"), "the song lasts 8192 seconds"),
		try("chunk.aiff", withLongChunk, "replace FILE a.wav -o out", `the chunk "APPL" takes`).
			ofSize(int64(len(withLongChunk)+longChunk)).beside(files{"a.wav": wav}),
	)
}
