package mpeg

import (
	"bytes"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/mpeg1"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// The start codes of a program stream.
const (
	endCode     = 0xB9
	packCode    = 0xBA
	privateCode = 0xBD
	firstSound  = 0xC0
	firstVideo  = 0xE0
	lastVideo   = 0xEF

	packStart = mpeg1.Prefix + "\xBA"
)

type demuxer struct {
	Streams
	ended  bool // the last code was the end code
	gaps   int
	gapsAt map[*Stream]int // when each last had a time stamp
	losses fault.Losses
}

// readProgram sorts the packets of a program stream (ISO/IEC 11172-1) into their streams.
func readProgram(src *format.Source, r *binio.Reader) (Streams, error) {
	d := &demuxer{gapsAt: make(map[*Stream]int)}
	for r.Remaining() >= 4 {
		at := r.Pos()
		if head := r.Peek(3); head != nil && head[0]|head[1]|head[2] == 0 { // Video CDs pad their packs with zeros
			r.Skip("padding", zeros(r.Peek(min(r.Remaining(), 1024)))-2)
			continue
		}
		ended, offset := d.ended, r.Offset()
		d.readPacket(r)
		err := r.Recover()
		if err == nil {
			continue
		}
		findPack(r, at+1)
		if ended && r.Remaining() == 0 {
			src.Unused(offset, r.Offset())
			break
		}
		d.losses.Add(err)
		d.gaps++
	}
	return d.Streams, d.losses.Err()
}

// zeros counts those that start data. The caller has seen three, even if no more can be read.
func zeros(data []byte) int64 { return int64(max(len(data)-len(bytes.TrimLeft(data, "\x00")), 3)) }

func findPack(r *binio.Reader, from int64) {
	const step = 2044
	for ; from < r.Size(); from += step {
		r.Goto("pack", from)
		if found := bytes.Index(r.Peek(min(r.Remaining(), step+4)), []byte(packStart)); found >= 0 {
			r.Goto("pack", from+int64(found))
			return
		}
	}
	r.Goto("end", r.Size())
}

func (d *demuxer) readPacket(r *binio.Reader) {
	r.Magic("start code", mpeg1.Prefix)
	code := r.U8("stream")
	d.ended = code == endCode
	if !r.Check(code >= endCode, "%#02x is no stream", code) || d.ended {
		return
	}
	if code == packCode {
		r.Check(r.U64("clock and rate")>>60 == 0b0010, "it is not MPEG-1's")
		return
	}
	size := int64(r.U16("packet size"))
	if size > r.Remaining() && r.Err() == nil {
		d.losses.Add(fault.DamagedAt("packet size", r.Offset()-2, "it is %d, and the file has %d bytes left", size, r.Remaining()))
	}
	body := r.Section("packet", min(size, r.Remaining()))
	switch {
	case r.Err() != nil:
	case code == privateCode:
		d.losses.Add(fault.Unsupported("a private stream, such as AC-3 or PCM sound"))
	case code >= firstSound && code < firstVideo:
		d.take(&d.Sound, int(code-firstSound), body)
	case code >= firstVideo && code <= lastVideo:
		d.take(&d.Video, int(code-firstVideo), body)
	}
}

func (d *demuxer) take(streams *[]*Stream, channel int, r *binio.Reader) {
	const stuffing, noTimes = 0xFF, 0x0F
	lead := r.U8("flags")
	for lead == stuffing {
		lead = r.U8("flags")
	}
	if lead>>6 == 0b01 {
		r.U8("buffer size")
		lead = r.U8("flags")
	}
	var ticks int64
	if r.Check(lead == noTimes || lead>>5 == 0b001, "they are %#02x", lead) && lead != noTimes {
		rest := int64(r.U32("presentation time")) // with a marker after each 15 bits
		ticks = int64(lead)>>1&7<<30 | rest>>17<<15 | rest>>1&0x7FFF
		r.Skip("decoding time", 5*int64(lead>>4&1))
	}
	if r.Err() != nil {
		return
	}
	n := slices.IndexFunc(*streams, func(s *Stream) bool { return s.Channel == channel })
	if n < 0 {
		n, *streams = len(*streams), append(*streams, &Stream{Channel: channel})
	}
	s := (*streams)[n]
	if lead != noTimes {
		s.Stamp(ClockTime(ticks), d.gapsAt[s] != d.gaps)
		d.gapsAt[s] = d.gaps
	}
	s.Take(r)
}
