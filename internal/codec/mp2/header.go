// Package mp2 decodes MPEG-1 audio layer II (ISO/IEC 11172-3), in fixed point so that every machine gives the same samples.
// It is our own because no Go library for it could be had as a dependency, and the one for MP3 reads only layer III.
package mp2

// FrameLength is how many samples of each channel a frame holds.
const FrameLength = 1152

// HeaderSize is the length of a Header in bytes.
const HeaderSize = 4

// LongestFrame is the most bytes that a frame takes.
const LongestFrame = 1729

// A Header is the first four bytes of a frame, big-endian.
type Header uint32

var (
	kilobits = [16]int{1: 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384}
	rates    = [4]int{44100, 48000, 32000}
)

const (
	jointStereo = 1
	mono        = 3
)

// Valid reports whether the header is one that this package decodes.
func (h Header) Valid() bool { return h>>17 == 0xFFFC>>1 && h.Bitrate() > 0 && h.Rate() > 0 }

// Codec names the kind of MPEG audio that the header starts, valid or not, or is "" if it starts none.
func (h Header) Codec() string {
	version, layer := [4]string{"2.5", "", "2", "1"}[h>>19&3], [4]string{"", "III", "II", "I"}[h>>17&3]
	if h>>21 != 0x7FF || version == "" || layer == "" {
		return ""
	}
	return "MPEG-" + version + " layer " + layer
}

// Bitrate returns the bits a second.
func (h Header) Bitrate() int { return 1000 * kilobits[h>>12&15] }

// Rate returns the samples a second.
func (h Header) Rate() int { return rates[h>>10&3] }

// Channels returns 1 or 2.
func (h Header) Channels() int {
	if h.mode() == mono {
		return 1
	}
	return 2
}

// Size returns the length of a valid header's frame in bytes.
func (h Header) Size() int { return FrameLength/8*h.Bitrate()/h.Rate() + int(h>>9&1) }

func (h Header) mode() int         { return int(h >> 6 & 3) }
func (h Header) hasChecksum() bool { return h>>16&1 == 0 }

// A band lists the numbers of levels that its samples may have. The first, 0, is silence.
type band []int64

var (
	lowBand    = band{0, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 2047, 4095, 8191, 16383, 32767, 65535}
	middleBand = band{0, 3, 5, 7, 9, 15, 31, 63, 127, 255, 511, 1023, 2047, 4095, 8191, 65535}
	highBand   = band{0, 3, 5, 7, 9, 15, 31, 65535}
	topBand    = band{0, 3, 5, 65535}
	thinBand   = band{0, 3, 5, 9, 15, 31, 63, 127, 255, 511, 1023, 2047, 4095, 8191, 16383, 32767}
)

// bands returns how many bands a frame codes. Twelve or fewer are laid out for thin bit rates.
func (h Header) bands() int {
	switch each, rate := h.Bitrate()/1000/h.Channels(), h.Rate(); {
	case each > 80 && rate != 48000:
		return 30
	case each >= 56:
		return 27
	case rate == 32000:
		return 12
	}
	return 8
}

func bandAt(n, bands int) band {
	switch {
	case bands <= 12 && n < 2:
		return thinBand
	case bands <= 12:
		return thinBand[:8]
	case n < 3:
		return lowBand
	case n < 11:
		return middleBand
	case n < 23:
		return highBand
	}
	return topBand
}
