package mp3

import (
	"bytes"
	"encoding/binary"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/id3"
)

// A shape is what the frames of one file have in common.
type shape struct{ rate, channels int }

// lowRate tells the half-length frames of MPEG-2 and MPEG-2.5.
func (s shape) lowRate() bool { return s.rate < 32000 }

func (s shape) samples() int {
	if s.lowRate() {
		return 576
	}
	return 1152
}

// header returns a size of 0 unless a layer III frame starts data.
func header(data []byte) (s shape, size int) {
	if len(data) < 4 || data[0] != 0xFF || data[1]&0xE6 != 0xE2 {
		return s, 0
	}
	const mono = 3
	version, bitrateCode, rateCode, padding := data[1]>>3&3, data[2]>>4, data[2]>>2&3, int(data[2]>>1&1)
	quarters := [4]int{1, 0, 2, 4}[version] // of MPEG-1's rate, in MPEG-2.5, 2 and 1
	s = shape{rate: [4]int{44100, 48000, 32000}[rateCode] * quarters / 4, channels: 2}
	if data[3]>>6 == mono {
		s.channels = 1
	}
	kilobits := [16]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}[bitrateCode]
	if s.lowRate() {
		kilobits = [16]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}[bitrateCode]
	}
	if s.rate == 0 || kilobits == 0 {
		return s, 0
	}
	return s, s.samples()*kilobits*125/s.rate + padding
}

// startsRun tells frames from bytes that only look like a header.
func startsRun(data []byte) bool {
	first, _ := header(data)
	for range 3 {
		s, size := header(data)
		if size == 0 || size > len(data) || s != first {
			return false
		}
		data = data[size:]
		if len(data) == 0 {
			break
		}
	}
	return true
}

// split returns the whole frames, without the tags around them, in which a decoder would find headers.
func split(data []byte) (frames [][]byte, first shape, err error) {
	gapAt := -1 // of bytes that are neither a tag nor a frame
	for at := 0; at < len(data); {
		rest := data[at:]
		s, size := header(rest)
		inStep := len(frames) > 0 && gapAt < 0
		switch tag := id3.Size(rest); {
		case tag > 0 && gapAt < 0:
			at += tag
		case size == 0 || size > len(rest) || !(inStep && s == first) && !startsRun(rest):
			if gapAt < 0 {
				gapAt = at
			}
			at++
		case len(frames) > 0 && gapAt >= 0:
			return nil, s, fault.DamagedAt("frame", int64(gapAt), "the next %d bytes are no sound", at-gapAt)
		case len(frames) > 0 && s != first:
			return nil, s, fault.Unsupported("the rate or the channels change at offset %d; save it as WAV", at)
		default:
			frames, first, gapAt, at = append(frames, rest[:size]), s, -1, at+size
		}
	}
	if len(frames) == 0 {
		return nil, first, fault.Unsupported("it has no frames of MPEG layer III; save it as WAV")
	}
	return frames, first, nil
}

// A summary is what an encoder says in a first frame that holds no sound.
type summary struct {
	frames        int
	before, after int // the samples of a channel at each end that are not the recording's
}

func readSummary(frame []byte) (s summary, found bool) {
	const reach, gapsAt, decoderDelay = 42, 21, 529
	start := frame[:min(len(frame), reach)]
	at := max(bytes.Index(start, []byte("Xing")), bytes.Index(start, []byte("Info")))
	if at < 0 || len(frame) < at+12 {
		return s, bytes.Contains(start, []byte("VBRI"))
	}
	fields := frame[at+7]
	at += 8
	if fields&1 != 0 {
		s.frames = int(binary.BigEndian.Uint32(frame[at:]))
	}
	for bit, size := range []int{4, 4, 100, 4} { // frames, bytes, a table for seeking, and quality
		at += size * int(fields>>bit&1)
	}
	if len(frame) >= at+gapsAt+3 && frame[at] == 'L' { // LAME, Lavc or Lavf
		gaps := frame[at+gapsAt:]
		s.before = (int(gaps[0])<<4 | int(gaps[1]>>4)) + decoderDelay
		s.after = max((int(gaps[1]&15)<<8|int(gaps[2]))-decoderDelay, 0)
	}
	return s, true
}
