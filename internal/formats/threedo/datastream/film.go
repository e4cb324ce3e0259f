package datastream

import (
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/video"
)

// A filmTrack is FILM chunks: a header, and Cinepak frames.
type filmTrack struct {
	fourCC        string
	width, height int
	packets       []video.Packet
	ticks         []int64
}

func (t *filmTrack) codec() string { return t.fourCC }

func (t *filmTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "FHDR":
		r.U32("version")
		t.fourCC = r.Tag("codec")
		// Movies joined end to end repeat the header.
		t.height, t.width = max(t.height, int(r.S32("height"))), max(t.width, int(r.S32("width")))
		r.U32("scale")
		r.U32("frames")
	case "FRME", "DFRM":
		r.U32("duration")
		size := int64(r.Fits(int64(r.U32("frame size")), 1))
		packet := video.Packet{Offset: r.Offset(), Size: int32(size), Key: cinepak.IsKey(r.Peek(min(size, cinepak.KeyPeek)))}
		if r.Skip("frame", size); r.Err() == nil {
			t.packets, t.ticks = append(t.packets, packet), append(t.ticks, c.time)
		}
	}
}

func (t *filmTrack) picture(src *format.Source) (*timedPicture, error) {
	switch {
	case len(t.packets) == 0:
		return nil, nil
	case t.fourCC == "":
		return nil, fault.Damaged("its frames have no FHDR chunk")
	case t.fourCC != "cvid":
		return nil, fault.Unsupported("the video codec %q", t.fourCC)
	}
	if err := src.PixelBudget().Take(t.width, t.height); err != nil {
		return nil, err
	}
	return &timedPicture{Movie: video.Cinepak(src, t.width, t.height, t.packets), ticks: t.ticks}, nil
}
