package screen

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Banner is the picture that shows while a disc boots.
var Banner = &format.Format{
	ID:       "banner",
	Title:    "3DO banner screen",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, bannerMagic) || src.Has(0, "\x01BOOTSCR"), format.Certain)
	},
	Describe: describeBanner,
	Options:  []format.Option{fit.Reduce},
	Write:    format.Writers{Encode: format.EncodePicture(encodeBanner)},
	Parts:    format.OnePart(decodeBanner),
}

const (
	bannerMagic   = "\x01APPSCRN"
	signatureSize = 64
)

func describeBanner(src *format.Source) (format.Facts, error) {
	r := src.BigEndian()
	width, height, err := readBannerHeader(r)
	if err != nil {
		return nil, err
	}
	facts := format.StillFacts(width, height)
	facts["signed"] = r.Remaining() >= int64(rgb555.LRForm.Size(width, height))+signatureSize
	return facts, nil
}

func readBannerHeader(r *binio.Reader) (width, height int, err error) {
	r.U8("version")
	r.String("tag", 7)
	r.U32("size")
	height, width = int(r.U16("height")), int(r.U16("width"))
	depth := r.U8("bits a pixel")
	r.U8("type")
	r.Skip("reserved", 6)
	if r.Err() == nil && depth != 16 {
		return 0, 0, fault.Unsupported("a banner of %d bits a pixel", depth)
	}
	return width, height, r.Err()
}

func decodeBanner(src *format.Source) (*media.Picture, error) {
	r := src.BigEndian()
	width, height, err := readBannerHeader(r)
	if err == nil {
		err = src.PixelBudget().Take(width, height)
	}
	if err != nil {
		return nil, err
	}
	data, err := readPixels(r, rgb555.LRForm.Size(width, height))
	return media.Still(rgb555.LRForm.Decode(data, width, height)), err
}
