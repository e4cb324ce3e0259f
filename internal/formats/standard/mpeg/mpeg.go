// Package mpeg reads MPEG-1 video and layer II sound: bare, in program streams, in M1VC files, and for DataStreamer.
package mpeg

import (
	"image"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/media"
)

// The formats differ only in how their streams are found.
var (
	Video = newFormat("mpeg1", "MPEG-1 video or program stream", media.KindMovie, format.Verified, probeVideo,
		func(src *format.Source) (Streams, error) { return readVideo(src, src.BigEndian()) })
	Sound = newFormat("mp2", "MPEG-1 layer II sound", media.KindSound, format.Verified, probeSound, readSound)
	M1VC  = newFormat("m1vc", "M2 M1VC picture or movie", media.KindMovie, format.Documented, probeM1VC, readM1VC)
)

func newFormat(id, title string, kind media.Kind, evidence format.Evidence,
	probe func(*format.Source) format.Match, find func(*format.Source) (Streams, error)) *format.Format {
	open := func(src *format.Source) ([]video.Programme, error) {
		streams, lost := find(src)
		all, err := streams.programmes(src)
		err = fault.Join(lost, err)
		if len(all) == 0 && err == nil {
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
