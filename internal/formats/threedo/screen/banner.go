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

type bannerHeader struct {
	width, height int
	size          int // of the stored pixels
}

func describeBanner(src *format.Source) (format.Facts, error) {
	r := src.BigEndian()
	h, err := readBannerHeader(r)
	if err != nil {
		return nil, err
	}
	facts := format.StillFacts(h.width, h.height)
	facts["signed"] = r.Remaining() >= int64(h.size)+signatureSize
	return facts, nil
}

func readBannerHeader(r *binio.Reader) (h bannerHeader, err error) {
	r.U8("version")
	r.String("tag", 7)
	stated := int(r.U32("size"))
	h.height, h.width = int(r.U16("height")), int(r.U16("width"))
	depth := r.U8("bits a pixel")
	r.U8("type")
	r.Skip("reserved", 6)
	if r.Err() == nil && depth != 16 {
		return h, fault.Unsupported("a banner of %d bits a pixel", depth)
	}
	// With an odd height, a tool may stop halfway through the last pair of rows.
	h.size = rgb555.LRForm.Size(h.width, h.height)
	if stated >= rgb555.Linear.Size(h.width, h.height) {
		h.size = min(h.size, stated)
	}
	return h, r.Err()
}

func decodeBanner(src *format.Source) (*media.Picture, error) {
	r := src.BigEndian()
	h, err := readBannerHeader(r)
	if err == nil {
		err = src.PixelBudget().Take(h.width, h.height)
	}
	if err != nil {
		return nil, err
	}
	data, err := readPixels(r, h.size)
	if err == nil {
		data = blackUpTo(data, rgb555.LRForm.Size(h.width, h.height))
		src.EndsAt(r.Offset() + signatureSize)
	}
	return media.Still(rgb555.LRForm.Decode(data, h.width, h.height)), err
}
