package cd

import (
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/media"
)

// Other is the image of a disc for another machine, which Trowel names and does not open.
var Other = &format.Format{
	ID:       "other-disc",
	Title:    "Disc image of another machine",
	Kind:     media.KindOther,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(systemOfImage(src) != "", format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		system := systemOfImage(src)
		src.Warn("this is a disc for %s: it has no Opera volume", system)
		return format.Facts{"system": system}, nil
	},
	Members: func(src *format.Source) ([]format.Member, error) { return nil, noVolume(systemOfImage(src)) },
	Verify:  format.Checks{Whole: verifyOther, Dumps: opera.ImageDumps},
}

const isoDescriptor = 16 * cdsector.DataSize

// marks are tried in order, so the plain ISO 9660 mark comes after those of the machines that use it.
var marks = []struct {
	at           int64
	text, system string
}{
	{0, "SEGA SEGASATURN", "Sega Saturn"},
	{0, "SEGA SEGAKATANA", "Sega Dreamcast"},
	{0, "SEGADISCSYSTEM", "Sega CD"},
	{0, "PC-FX:Hu_CD-ROM", "NEC PC-FX"},
	{0x18, "\x5D\x1C\x9E\xA3", "Nintendo Wii"},
	{0x1C, "\xC2\x33\x9F\x3D", "Nintendo GameCube"},
	{cdsector.DataSize + 32, "PC Engine CD-ROM SYSTEM", "NEC PC Engine"},
	{isoDescriptor, "\x01CD001\x01\x00PLAYSTATION", "Sony PlayStation"},
	{isoDescriptor, "\x01CD001\x01\x00CDTV", "Amiga CD32 or CDTV"},
	{isoDescriptor, "\x01CD-I ", "Philips CD-i"},
	{isoDescriptor, "\x01CD001\x01", "a PC or another ISO 9660 machine"},
}

func systemOfImage(src *format.Source) string {
	layout, raw := cdsector.Raw(src.Head())
	switch {
	case raw:
	case src.Size()%cdsector.DataSize == 0:
		return systemOf(src)
	case src.Size()%cdsector.Mode2Size == 0:
		layout = cdsector.Mode2
	default:
		return ""
	}
	sectors := layout.Reader(src, src.Size())
	return systemOf(src.View(sectors, sectors.Size()))
}

func systemOf(data *format.Source) string {
	r := data.BigEndian().Trace(nil)
	for _, mark := range marks {
		r.Goto("mark", mark.at)
		if string(r.Peek(int64(len(mark.text)))) == mark.text {
			return mark.system
		}
		r.Recover()
	}
	return ""
}

func noVolume(system string) error {
	if system == "" {
		system = "an unknown machine"
	}
	return fault.Unsupported("this is a disc for %s: it has no Opera volume", system)
}
