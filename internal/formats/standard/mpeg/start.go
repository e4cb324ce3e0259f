package mpeg

import (
	"bytes"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/mp2"
	"github.com/trowel/trowel/internal/codec/mpeg1"
	"github.com/trowel/trowel/internal/format"
)

const sequenceStart = mpeg1.Prefix + "\xB3"

// afterZeros moves past the zeros that may come before a start code's own two, and peeks at what follows.
func afterZeros(r *binio.Reader) []byte {
	const most = 128 << 10 // a Video CD's track opens with 30 empty sectors
	for start := r.Pos(); ; {
		ahead := r.Peek(min(r.Remaining(), format.HeadSize/2))
		padding := len(ahead) - len(bytes.TrimLeft(ahead, "\x00")) - 2
		if padding <= 0 || r.Pos()-start > most {
			return ahead
		}
		r.Skip("padding", int64(padding))
	}
}

func probeVideo(src *format.Source) format.Match {
	if !src.Has(0, "\x00\x00") {
		return format.Match{}
	}
	head := afterZeros(src.BigEndian())
	if len(head) < 12 {
		return format.Match{}
	}
	switch string(head[:4]) {
	case packStart:
		if head[4]>>6 == 0b01 {
			return format.NearMiss("it is an MPEG-2 program stream")
		}
		hasMarkerBits := head[4]&head[6]&head[8]&head[11]&1 == 1
		return format.MatchIf(head[4]>>4 == 0b0010 && hasMarkerBits, format.Certain)
	case sequenceStart:
		if _, err := mpeg1.ReadSequence(head[4:]); err != nil {
			return format.NearMiss("%v", err)
		}
		next := bytes.Index(head[4:], []byte(mpeg1.Prefix))
		if next >= 0 && bytes.HasPrefix(head[4+next+3:], []byte{mpeg1.ExtensionCode}) {
			return format.NearMiss("it is MPEG-2 video")
		}
		return format.MatchIf(next >= 0, format.Certain)
	}
	return format.Match{}
}

// readVideo takes a program stream or a bare one.
func readVideo(src *format.Source, r *binio.Reader) (Streams, error) {
	if bytes.HasPrefix(afterZeros(r), []byte(packStart)) {
		return readProgram(src, r)
	}
	s := &Stream{bare: true}
	s.pieces.Add(r.Offset(), r.Remaining())
	if string(r.Peek(4)) == sequenceStart {
		r.Skip("start code", 4)
		r.U24("width and height")
		r.U8("pixel shape and frame rate")
	}
	r.Skip("pictures", r.Remaining())
	return Streams{Video: []*Stream{s}}, r.Err()
}

func probeSound(src *format.Source) format.Match {
	head := src.Head()
	if h := headerOf(head); h.Valid() && len(head) >= h.Size()+mp2.HeaderSize && follows(head, 4) {
		return format.Match{Score: format.Likely}
	}
	// Any format that knows the bytes before the frames should win.
	return format.MatchIf(firstFrame(src) > 0, format.Generic)
}

// firstFrame returns where in the head a long run of frames starts, or 0.
// Before it may stand an encoder's own header, or the rest of a frame that the file was cut from.
func firstFrame(src *format.Source) int {
	const run = 8
	head := src.Head()
	var ahead []byte
	for at := 0; ; at++ {
		found := bytes.IndexByte(head[at:], 0xFF)
		at += found
		if found < 0 {
			return 0
		}
		h := headerOf(head[at:])
		if !h.Valid() || !follows(head[at:], run) {
			continue
		}
		if ahead == nil {
			ahead = make([]byte, len(head)+run*mp2.LongestFrame)
			n, _ := src.ReadAt(ahead, 0) // too little proves no run
			ahead = ahead[:n]
		}
		// A picture's flat area can repeat what looks like a header.
		if len(ahead) >= at+run*h.Size() && h != headerOf(ahead[at+mp2.HeaderSize:]) && follows(ahead[at:], run) {
			return at
		}
	}
}

func readSound(src *format.Source) (Streams, error) {
	r, s := src.BigEndian(), new(Stream)
	// A header at the very start makes a bad run damage, which must be told as such.
	if lead := firstFrame(src); lead > 0 && !headerOf(src.Head()).Valid() {
		src.Warn("the first %d bytes are not sound, and are left out", lead)
		r.Skip("lead", int64(lead))
	}
	s.Take(r)
	return Streams{Sound: []*Stream{s}}, nil
}
