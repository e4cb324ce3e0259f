package datastream

import (
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
)

// A filmTrack is FILM or EZFL chunks: a header, and frames.
type filmTrack struct {
	pictureHeader
	packets []video.Packet
	times   []time.Duration
}

type pictureHeader struct {
	fourCC        string
	version       uint32
	width, height int
}

func readPictureHeader(r *binio.Reader) (h pictureHeader) {
	h.version, h.fourCC = r.U32("version"), r.Tag("codec")
	h.height, h.width = int(r.S32("height")), int(r.S32("width"))
	r.U32("scale")
	r.U32("frames") // far too low on some discs
	return h
}

func (t *filmTrack) changedBy(header *binio.Reader) bool {
	h := readPictureHeader(header)
	return header.Err() == nil && t.fourCC != "" && (h.fourCC != t.fourCC || h.width != t.width || h.height != t.height)
}

func (t *filmTrack) sequel() track { return &filmTrack{pictureHeader: t.pictureHeader} }

func (t *filmTrack) codec() string { return t.fourCC }

func (t *filmTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "FHDR":
		h := readPictureHeader(r)
		if len(t.packets) > 0 { // films that are read as one may differ
			h.height, h.width = max(t.height, h.height), max(t.width, h.width)
		}
		t.pictureHeader = h
	case "FRME", "DFRM":
		r.U32("duration")
		size := int64(r.Fits(int64(r.U32("frame size")), 1))
		packet := video.Packet{Offset: r.Offset(), Size: int32(size), Key: cinepak.IsKey(r.Peek(min(size, cinepak.KeyPeek)))}
		r.Skip("frame", size)
		if r.Err() == nil {
			t.packets, t.times = append(t.packets, packet), append(t.times, c.time)
		}
	}
}

func (t *filmTrack) picture(src *format.Source) (*video.Picture, error) {
	switch {
	case len(t.packets) == 0:
		return nil, nil
	case t.fourCC == "":
		return nil, fault.Damaged("its frames have no FHDR chunk")
	case t.fourCC == "EZFL" && t.version == 0:
		return nil, fault.Unsupported("the 3DO's early version of EZFlix")
	}
	movie, err := video.Open(src, t.fourCC, t.width, t.height, t.packets)
	if err != nil {
		return nil, err
	}
	video.SetTimes(src, movie, t.times, usualGap)
	return &video.Picture{Movie: movie}, nil
}
