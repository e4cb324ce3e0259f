package colorspace

import (
	"math"

	"github.com/trowel/trowel/internal/binio"
)

const otherProfile = "a colour profile that is not sRGB"

// srgbColorants are the X, Y and Z of the primary colours, as ICC profiles give them.
var srgbColorants = map[string][3]float64{"rXYZ": {0.436, 0.222, 0.014}, "gXYZ": {0.385, 0.717, 0.097}, "bXYZ": {0.143, 0.061, 0.714}}

// inProfile goes by an ICC profile's numbers, since every maker has its own name for sRGB.
func inProfile(profile []byte) string {
	if len(profile) == 0 {
		return ""
	}
	tags := readTags(profile)
	curves := []string{"kTRC"}
	if tags["kTRC"] == nil {
		curves = []string{"rTRC", "gTRC", "bTRC"}
		for name, usual := range srgbColorants {
			r := binio.FromBytes(tags[name], binio.BigEndian)
			r.Skip("type", 8)
			for _, want := range usual {
				if math.Abs(fixed(r)-want) > 0.01 {
					return otherProfile
				}
			}
		}
	}
	for _, name := range curves {
		const srgbMiddle = 0.214
		if light := middleOf(tags[name]); !(math.Abs(light-srgbMiddle) < 0.01) {
			return otherProfile
		}
	}
	return ""
}

func readTags(profile []byte) map[string][]byte {
	const headerSize, entrySize = 128, 12
	tags := make(map[string][]byte)
	r := binio.FromBytes(profile, binio.BigEndian)
	r.Skip("header", headerSize)
	for range r.Fits(int64(r.U32("tags")), entrySize) {
		name, offset, size := r.Tag("name"), int64(r.U32("offset")), int64(r.U32("size"))
		tags[name] = r.At(name, offset, size).Bytes(name, size)
	}
	return tags
}

func fixed(r *binio.Reader) float64 { return float64(r.S32("number")) / 65536 }

// middleOf returns the light that a tone curve gives for half of the full value.
func middleOf(curve []byte) float64 {
	r := binio.FromBytes(curve, binio.BigEndian)
	kind := r.Tag("type")
	r.U32("reserved")
	if kind == "para" {
		shape, _, power := r.U16("shape"), r.U16("reserved"), fixed(r)
		if shape == 0 {
			return math.Pow(0.5, power)
		}
		slope, offset := fixed(r), fixed(r)
		return math.Pow(slope*0.5+offset, power)
	}
	switch points := int64(r.U32("points")); points {
	case 0:
		return 0.5
	case 1:
		return math.Pow(0.5, float64(r.U16("power"))/256)
	default:
		r.Skip("first half", (points-1)/2*2)
		below := float64(r.U16("point"))
		if points%2 == 1 {
			return below / 65535
		}
		return (below + float64(r.U16("point"))) / 2 / 65535
	}
}
