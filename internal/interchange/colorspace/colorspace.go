// Package colorspace tells whether a picture's numbers mean other colours than they do in sRGB, which is what games assume.
package colorspace

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zlib"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/interchange/jpeg"
)

// Foreign names what a PNG, JPEG or BMP file says of its colours, such as "a gamma of 1.0". It returns "" for sRGB.
func Foreign(file []byte) string {
	switch {
	case bytes.HasPrefix(file, []byte("\x89PNG")):
		return inPNG(pngChunks(file))
	case bytes.HasPrefix(file, []byte("\xFF\xD8")):
		return inProfile(jpegProfile(file))
	case bytes.HasPrefix(file, []byte("BM")):
		return inProfile(bmpProfile(file))
	}
	return ""
}

func pngChunks(file []byte) map[string][]byte {
	chunks := make(map[string][]byte)
	r := binio.FromBytes(file, binio.BigEndian)
	r.Skip("signature", 8)
	for r.Remaining() > 0 {
		size, tag := int64(r.U32("size")), r.Tag("tag")
		chunks[tag] = r.Bytes(tag, size)
		r.U32("CRC")
	}
	return chunks
}

// srgbPoints are the x and y of white, red, green and blue, in PNG's hundred-thousandths.
var srgbPoints = []float64{31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000}

// inPNG asks the chunks in the order in which they overrule each other.
func inPNG(chunks map[string][]byte) string {
	const srgbCodes, maxProfile = "\x01\x0D", 4 << 20
	switch {
	case len(chunks["cICP"]) > 0 && !bytes.HasPrefix(chunks["cICP"], []byte(srgbCodes)):
		return "a colour space other than sRGB"
	case len(chunks["cICP"]) > 0:
		return ""
	case len(chunks["iCCP"]) > 0:
		_, packed, _ := bytes.Cut(chunks["iCCP"], []byte{0, 0})
		stream, err := zlib.NewReader(bytes.NewReader(packed))
		if err != nil {
			return otherProfile
		}
		profile, _ := io.ReadAll(io.LimitReader(stream, maxProfile))
		return inProfile(profile)
	case len(chunks["sRGB"]) > 0:
		return ""
	}
	gamma := float64(binio.FromBytes(chunks["gAMA"], binio.BigEndian).U32("gamma")) / 100_000
	if gamma > 0 && math.Abs(gamma-1/2.2) > 0.01 {
		return fmt.Sprintf("a gamma of %.2f", 1/gamma)
	}
	points := binio.FromBytes(chunks["cHRM"], binio.BigEndian)
	for _, usual := range srgbPoints {
		if got := float64(points.U32("point")); points.Err() == nil && math.Abs(got-usual) > 1000 {
			return "other primary colours than those of sRGB"
		}
	}
	return ""
}

func jpegProfile(file []byte) (profile []byte) {
	const profileMarker = 0xE2
	for marker, segment := range jpeg.Segments(file) {
		if piece, ok := bytes.CutPrefix(segment, []byte("ICC_PROFILE\x00")); ok && marker == profileMarker && len(piece) > 2 {
			profile = append(profile, piece[2:]...) // after its number and the count
		}
	}
	return profile
}

func bmpProfile(file []byte) []byte {
	const headerAt, version5, spaceAt, profileAt = 14, 124, 56, 112
	r := binio.FromBytes(file, binio.LittleEndian)
	header := r.At("header", headerAt, version5)
	if header.U32("size") != version5 || header.At("space", spaceAt, 4).Tag("space") != "DEBM" {
		return nil
	}
	header.Goto("profile", profileAt)
	offset, size := int64(header.U32("offset")), int64(header.U32("size"))
	return r.At("profile", headerAt+offset, size).Bytes("profile", size)
}
