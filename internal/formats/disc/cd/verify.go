package cd

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/formats/disc/sweep"
)

// Name is what messages call the track.
func (t Track) Name() string { return fmt.Sprintf("track %d", t.Number) }

// Verify reads and checks every track, in order.
func Verify(v *format.Verifying, src *format.Source, tracks []Track) {
	first := slices.IndexFunc(tracks, isData)
	for i, track := range tracks {
		if i == first { // the others are members, whose faults their listing tells
			v.Fail("length", track.Err)
		}
		if track.Content == nil {
			continue
		}
		var files []string
		if i != first {
			files = track.member().Path
		} else if volume, _, _ := openVolume(src, track); volume != nil {
			volume.Verify(v, track.Content, track.Name())
			continue
		}
		swept := sweep.Track{Track: track.Content, Name: track.Name(), FilesIn: func(_, _ int64) []string { return files }}
		if left := track.Content.Remainder(); left != 0 && track.Err == nil && !track.FromWAV {
			v.FindIn(files, format.Wrong, "length", "%s ends %d bytes into a sector", track.Name(), left)
		}
		if track.Audio {
			sweep.Audio(v, swept)
		} else {
			sweep.Data(v, swept)
		}
	}
	v.AllRead = true
}

// DataDump gives the bare data of a disc with one track of raw sectors, which is how some lists have it.
func DataDump(tracks []Track) []format.Dump {
	if len(tracks) != 1 || tracks[0].Content == nil || tracks[0].Audio || !tracks[0].Layout.HasEDC() {
		return nil
	}
	return []format.Dump{{{Name: "the track's data", Data: tracks[0].Content.SectionReader}}}
}

func verifyOther(v *format.Verifying, src *format.Source) {
	layout, _ := opera.Layout(src)
	if layout == cdsector.Plain && src.Size()%cdsector.DataSize != 0 {
		layout = cdsector.Mode2
	}
	track := layout.Open(src, src.Size())
	if left := track.Remainder(); left != 0 {
		v.Find(format.Wrong, "length", "the image ends %d bytes into a sector", left)
	}
	sweep.Data(v, sweep.Track{Track: track, Name: "the image", FilesIn: func(_, _ int64) []string { return nil }})
}
