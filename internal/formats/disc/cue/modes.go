package cue

import (
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/opera"
)

// In a raw sector of mode 2, the subheader follows the header that mode 1 has too.
var rawMode2 = cdsector.Layout{Stride: cdsector.RawSize, Offset: cdsector.Mode1.Offset + cdsector.Mode2.Offset, Length: cdsector.DataSize}

var modes = map[cdsector.Layout]string{
	cdsector.Plain: "MODE1/2048", cdsector.Mode1: "MODE1/2352", cdsector.Mode2: "MODE2/2336", rawMode2: "MODE2/2352",
}

// layoutOf believes the sectors at an offset over the stated mode.
func layoutOf(image *format.Source, offset int64, t track) cdsector.Layout {
	for _, at := range []int64{offset, t.start.sector * sectorSizes[t.mode]} {
		sectors := image.Slice(max(at, 0), image.Size())
		layout, marked := opera.Layout(sectors)
		// A sync alone proves nothing of an audio track, whose pregap may begin with the data track's last sectors.
		if marked && (!t.isAudio() || t.number == 1 && opera.Format.Probe(sectors).Score == format.Certain) {
			return layout
		}
	}
	return statedLayout(t)
}

func statedLayout(t track) cdsector.Layout {
	switch size := sectorSizes[t.mode]; {
	case t.isAudio():
		return audioLayout(t)
	case size == cdsector.Mode2Size:
		return cdsector.Mode2
	case size == cdsector.DataSize:
		return cdsector.Plain
	case t.mode == "MODE1/2352":
		return cdsector.Mode1
	}
	return rawMode2
}

func audioLayout(t track) cdsector.Layout {
	return cdsector.Layout{Stride: max(sectorSizes[t.mode], cdsector.RawSize), Length: cdsector.RawSize}
}

// correctedMode returns the mode that a track's sectors show, or "" unless the sheet states another.
func correctedMode(listed track, found cd.Track) string {
	if found.Layout == statedLayout(listed) {
		return ""
	}
	return modes[found.Layout]
}
