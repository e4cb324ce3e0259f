package colorspace

import (
	"bytes"
	"compress/zlib"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// greyProfile has one tone curve, which is a power in 256ths.
func greyProfile(power uint16) []byte {
	return testkit.Bytes(make([]byte, 128), 1, "kTRC", 144, 14, "curv", 0, 1, power)
}

// filesWith returns the starts of a PNG, a JPEG and a BMP that hold a profile.
func filesWith(profile []byte) [][]byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	w.Write(profile)
	w.Close()
	return [][]byte{
		testkit.Bytes("\x89PNG\r\n\x1A\n", 3+packed.Len(), "iCCPa\x00\x00", packed.Bytes(), 0),
		testkit.Bytes("\xFF\xD8\xFF\xFF\xE2", uint16(16+len(profile)), "ICC_PROFILE\x00\x01\x01", profile, "\xFF\xDA"),
		testkit.Little("BM", make([]byte, 12), 124, make([]byte, 52), "DEBM", make([]byte, 52), 124, len(profile), 0, profile),
	}
}

func TestAProfileIsFoundInEachFormat(t *testing.T) {
	const linear, nearSRGB = 256, 563
	for power, want := range map[uint16]string{linear: otherProfile, nearSRGB: ""} {
		for _, file := range filesWith(greyProfile(power)) {
			if got := Foreign(file); got != want {
				t.Errorf("%q with a power of %d/256 gives %q", file[:2], power, got)
			}
		}
	}
}

func FuzzForeign(f *testing.F) {
	colorful := testkit.Bytes(make([]byte, 128), 2, "rXYZ", 156, 20, "rTRC", 176, 24,
		"XYZ ", 0, 28574, 14549, 918, "para", 0, 3<<16, 1, 2, 3)
	seeds := append(filesWith(greyProfile(256)), filesWith(colorful)...)
	seeds = append(seeds, testkit.Bytes("\x89PNG\r\n\x1A\n", 4, "gAMA", 45455, 0, 8, "cHRM", 31270, 32900, 0))
	testkit.FuzzReader(f, func(file []byte) (string, error) { return Foreign(file), nil }, seeds...)
}
