package mpeg

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/mpeg1"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/media"
)

// A picture's packet holds the headers before it too.
type picture struct {
	video.Packet
	sequence *mpeg1.Sequence
	time     time.Duration
	stamped  bool
	// isAnchor marks I and P pictures, which others are predicted from, and which show after the B pictures that follow them.
	isAnchor bool
	// anchor is the number of this picture if it is one, and otherwise of the last before it.
	anchor int
}

// An index lists a stream's pictures in stored order.
type index struct {
	stream        *Stream
	data          *io.SectionReader
	pictures      []picture
	shown         []int // the picture of each frame
	width, height int   // of the largest

	sequence    *mpeg1.Sequence
	stamps      stampsLeft
	headersAt   int64 // where the next picture's packet starts, or -1
	end         int64 // after an end code that no picture follows, or 0
	open        bool  // the last picture has no size yet
	closedGroup bool
	anchors     int
	early       int // pictures left out, as they are predicted from before the stream's start
	losses      fault.Losses
}

// largestPacket is far more than a real picture takes. Of a longer one only so much is read.
const largestPacket = 1 << 25

// Picture reads the stream as video. An empty stream gives nothing and no error.
func (s *Stream) Picture(src *format.Source) (*video.Picture, error) {
	if s.pieces.Size() == 0 {
		return nil, nil
	}
	x := &index{stream: s, data: s.pieces.In(src), stamps: s.stamps, headersAt: -1}
	if err := x.scan(); err != nil {
		return nil, err
	}
	if len(x.pictures) == 0 {
		return nil, fault.Join(x.losses.Err(), fault.Damaged("the MPEG video has no sequence header with an I picture after it"))
	}
	if s.bare && x.end > 0 {
		start := s.pieces.FileOffset(0)
		src.Unused(start+x.end, start+s.pieces.Size())
	}
	if x.early > 0 {
		src.Warn("%d pictures at the start are left out, as they depend on some that the file was cut from", x.early)
	}
	movie := &media.Movie{Open: func() media.FrameReader { return &frames{index: x, newest: -1, drawn: -1} }}
	oneSize, first := true, x.pictures[0].sequence
	for _, p := range x.pictures {
		movie.Width, movie.Height = max(movie.Width, p.sequence.Width), max(movie.Height, p.sequence.Height)
		oneSize = oneSize && p.sequence.Width == first.Width && p.sequence.Height == first.Height
	}
	if err := video.Afford(src, movie.Width, movie.Height, len(x.pictures)); err != nil {
		return nil, err
	}
	x.width, x.height = movie.Width, movie.Height
	x.putInOrder()
	if oneSize && x.early == 0 {
		movie.Stored = x.stored()
	}
	video.SetTimes(src, movie, x.times(), first.Period)
	return &video.Picture{Movie: movie, Channel: s.Channel}, x.losses.Err()
}

func (x *index) scan() error {
	const step, overlap = 64 << 10, len(mpeg1.Prefix) + 1 + mpeg1.LongestHeader
	buffer := make([]byte, min(int64(step+overlap), x.data.Size()))
	for base := int64(0); base < x.data.Size(); base += step {
		block := buffer[:min(int64(len(buffer)), x.data.Size()-base)]
		if err := binio.ReadFull(x.data, block, base); err != nil {
			x.losses.Add(fmt.Errorf("data at offset %d: %w", x.stream.pieces.FileOffset(base), err))
			continue
		}
		for at := 0; ; at += len(mpeg1.Prefix) {
			found := bytes.Index(block[at:], []byte(mpeg1.Prefix))
			at += found
			if found < 0 || at >= step || at+8 > len(block) {
				break
			}
			if err := x.note(block[at+3], block[at+4:], base+int64(at)); err != nil {
				return err
			}
		}
	}
	x.endPicture(x.data.Size())
	return nil
}

// note takes in the start code at an offset.
func (x *index) note(code byte, header []byte, at int64) error {
	const sequenceExtension, sequenceEnd = 1, 0xB7
	if code == mpeg1.ExtensionCode && len(x.pictures) == 0 && header[0]>>4 == sequenceExtension {
		return fault.Unsupported("the video codec MPEG-2")
	}
	if code == sequenceEnd {
		x.end = at + 4
	}
	if code != mpeg1.SequenceCode && code != mpeg1.GroupCode && code != mpeg1.PictureCode {
		return nil
	}
	x.endPicture(at)
	if x.headersAt < 0 {
		x.headersAt = at
	}
	switch code {
	case mpeg1.SequenceCode:
		if sequence, err := mpeg1.ReadSequence(header); err != nil {
			x.losses.Add(video.Packet{Offset: x.stream.pieces.FileOffset(at)}.Blame(err))
		} else if x.sequence == nil || sequence != *x.sequence {
			x.sequence = &sequence
		}
	case mpeg1.GroupCode:
		x.closedGroup = mpeg1.ClosedGroup(header)
	case mpeg1.PictureCode:
		x.addPicture(mpeg1.PictureType(header), at)
		x.headersAt, x.end = -1, 0
	}
	return nil
}

func (x *index) addPicture(kind mpeg1.Type, at int64) {
	stamp, stamped := x.stamps.take(at)
	p := picture{
		Packet:   video.Packet{Offset: x.headersAt, Key: kind == mpeg1.I},
		sequence: x.sequence,
		time:     stamp.time,
		stamped:  stamped,
		isAnchor: kind == mpeg1.I || kind == mpeg1.P,
		anchor:   len(x.pictures),
	}
	lacksPast := x.anchors == 0 && !p.Key || x.anchors == 1 && kind == mpeg1.B && !x.closedGroup
	if x.sequence == nil || lacksPast {
		x.early++
		return
	}
	if p.isAnchor {
		x.anchors++
	} else {
		p.anchor = x.pictures[len(x.pictures)-1].anchor
	}
	x.pictures, x.open = append(x.pictures, p), true
}

func (x *index) endPicture(at int64) {
	if x.open {
		last := &x.pictures[len(x.pictures)-1]
		last.Size, x.open = int32(min(at-last.Offset, largestPacket)), false
	}
}

// putInOrder shows each anchor after the B pictures that are stored behind it.
func (x *index) putInOrder() {
	waiting := 0
	for n := 1; n < len(x.pictures); n++ {
		if x.pictures[n].isAnchor {
			x.shown, waiting = append(x.shown, waiting), n
		} else {
			x.shown = append(x.shown, n)
		}
	}
	x.shown = append(x.shown, waiting)
}

// times fills in between the stamps at the sequence's own rate.
func (x *index) times() []time.Duration {
	var next time.Duration
	if first := slices.IndexFunc(x.shown, func(n int) bool { return x.pictures[n].stamped }); first >= 0 {
		p := x.pictures[x.shown[first]]
		next = p.time - time.Duration(first)*p.sequence.Period
	}
	times := make([]time.Duration, len(x.shown))
	for frame, n := range x.shown {
		if x.pictures[n].stamped {
			next = x.pictures[n].time
		}
		times[frame], next = next, next+x.pictures[n].sequence.Period
	}
	return times
}

func (x *index) stored() *media.StoredVideo {
	order := make([]int, len(x.shown))
	for frame, n := range x.shown {
		order[n] = frame
	}
	return &media.StoredVideo{FourCC: "mpg1", Order: order, Packet: func(n int) ([]byte, bool, error) {
		data, err := x.pictures[n].Read(x.data, nil)
		return data, x.pictures[n].Key, err
	}}
}
