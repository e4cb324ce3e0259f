// Package mpeg reads MPEG-1 video and layer II sound: bare, in program streams, in M1VC files, and for DataStreamer.
package mpeg

import (
	"bytes"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/mpeg1"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/video"
	"github.com/trowel/trowel/media"
)

// The formats differ only in how their streams are found.
var (
	Video = newFormat("mpeg1", "MPEG-1 video or program stream", media.KindMovie, format.Verified, probeVideo,
		func(src *format.Source) (Streams, error) { return readVideo(src.BigEndian()) })
	Sound = newFormat("mp2", "MPEG-1 layer II sound", media.KindSound, format.Verified, probeSound, readSound)
	M1VC  = newFormat("m1vc", "M2 M1VC picture or movie", media.KindMovie, format.Documented, probeM1VC, readM1VC)
)

const sequenceStart = mpeg1.Prefix + "\xB3"

func newFormat(id, title string, kind media.Kind, evidence format.Evidence, probe func(*format.Source) format.Match, find func(*format.Source) (Streams, error)) *format.Format {
	open := func(src *format.Source) ([]video.Programme, error) {
		streams, lost := find(src)
		all, err := streams.programmes(src)
		if err = fault.Join(lost, err); len(all) == 0 && err == nil {
			err = fault.Damaged("it holds neither pictures nor sound")
		}
		return all, err
	}
	f := &format.Format{ID: id, Title: title, Kind: kind, Evidence: evidence, Probe: probe,
		Describe: func(src *format.Source) (format.Facts, error) {
			all, err := open(src)
			if len(all) > 0 && isStill(all[0]) {
				return format.StillFacts(all[0].Picture.Width, all[0].Picture.Height), err
			}
			return video.Facts(all), err
		},
		Parts: func(src *format.Source) ([]format.Part, error) {
			all, err := open(src)
			parts := video.Parts(all)
			for n, p := range all {
				if isStill(p) {
					parts[n] = format.NewPart(p.Name, func() (*media.Picture, error) { return still(p.Picture.Open().Frame(0)) })
				}
			}
			return parts, err
		},
	}
	if kind == media.KindMovie {
		f.Options, f.Targets, f.KindOf = video.Options, Targets(find), kindOf
	}
	return f
}

// isStill tells the photos and menus that M2 discs keep as a single picture.
func isStill(p video.Programme) bool { return p.Sound == nil && len(p.Picture.Times) == 1 }

func still(img image.Image, err error) (*media.Picture, error) {
	if img == nil {
		return nil, err
	}
	return media.Still(img), err
}

func kindOf(facts format.Facts) media.Kind {
	if facts["frames"] == 1 && facts["rate"] == nil {
		return media.KindImage
	}
	return video.KindOf(facts)
}

// afterZeros drops the zeros that may come before a start code's own two.
func afterZeros(head []byte) []byte {
	const most = 64
	return head[max(min(len(head), most)-len(bytes.TrimLeft(head[:min(len(head), most)], "\x00"))-2, 0):]
}

func probeVideo(src *format.Source) format.Match {
	if !src.Has(0, "\x00\x00") {
		return format.Match{}
	}
	head := afterZeros(src.Head())
	if len(head) < 12 {
		return format.Match{}
	}
	switch string(head[:4]) {
	case packStart:
		if head[4]>>6 == 0b01 {
			return format.NearMiss("it is an MPEG-2 program stream")
		}
		return format.MatchIf(head[4]&0xF1 == 0x21 && head[6]&head[8]&head[11]&1 == 1, format.Certain)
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
func readVideo(r *binio.Reader) (Streams, error) {
	if bytes.HasPrefix(afterZeros(r.Peek(min(r.Remaining(), 128))), []byte(packStart)) {
		return readProgram(r)
	}
	s := new(Stream)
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
	h := headerOf(head)
	return format.MatchIf(h.Valid() && len(head) >= h.Size()+4 && follows(head, 4), format.Likely)
}

func readSound(src *format.Source) (Streams, error) {
	s := new(Stream)
	s.Take(src.BigEndian())
	return Streams{Sound: []*Stream{s}}, nil
}
