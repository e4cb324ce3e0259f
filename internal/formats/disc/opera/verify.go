package opera

import (
	"io"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/boot"
	"github.com/trowel/trowel/internal/formats/disc/sweep"
)

func verifyImage(v *format.Verifying, src *format.Source) {
	volume, layout, err := locate(src)
	if err != nil {
		v.Fail("members", err)
		return
	}
	if volume.start > 0 || volume.label.structure == linkedMemory || volume.label.blockSize != cdsector.DataSize {
		v.Fail("length", volume.CheckLength())
		v.Find(format.Unchecked, "members", "it is no CD, and keeps no checksums")
		return
	}
	track := layout.Open(src, src.Size())
	if volume, err = Open(src.CheckedView(track, track.Size(), track.Damage)); err != nil {
		v.Fail("members", err)
		return
	}
	volume.Verify(v, track, "the image")
}

// ImageDumps gives an image as it is and, if it has raw sectors, its bare data too.
func ImageDumps(src *format.Source) []format.Dump {
	dumps := []format.Dump{{{Name: "the image", Data: io.NewSectionReader(src, 0, src.Size())}}}
	if layout, _ := Layout(src); layout != cdsector.Plain {
		dumps = append(dumps, format.Dump{{Name: "the image's data", Data: layout.Reader(src, src.Size())}})
	}
	return dumps
}

// Verify checks all that can be checked of a volume that was opened on a track, in one reading of that.
func (v *Volume) Verify(report *format.Verifying, track *cdsector.Track, name string) {
	walked, _ := v.walk() // listing it reports the same damage
	disc := boot.Disc{Data: track.SectionReader, FilesIn: walked.filesIn}
	swept := sweep.Track{Track: track, Name: name, FilesIn: walked.filesIn}
	if disc.Sums = boot.NewSums(disc); disc.Sums != nil {
		swept.Use = disc.Sums.Add
	}
	v.verifyLength(report, track, name)
	sweep.Data(report, swept)
	report.AllRead = true
	walked.verifyCopies(report)
	checked, err := boot.Check(report.Context, disc)
	for _, f := range checked.Findings {
		report.FindIn(f.Files, f.Verdict, "boot", "%s", f.Text)
	}
	report.Fail("boot", err)
}

func (v *Volume) verifyLength(report *format.Verifying, track *cdsector.Track, name string) {
	blocks, stated := track.Size()/v.label.blockSize, int64(v.label.blocks)
	switch {
	case blocks < stated && !v.label.isM2():
		report.Find(format.Wrong, "length", "%s is cut short: it has %d of the %d blocks that its label states", name, blocks, stated)
	case track.Remainder() != 0:
		report.Find(format.Wrong, "length", "%s ends %d bytes into a sector", name, track.Remainder())
	case blocks < stated:
		report.Find(format.Unchecked, "length",
			"its label states %d blocks and it has %d, but the M2's tools state more than they write", stated, blocks)
	default:
		report.Find(format.Good, "length", "it has all %d blocks that its label states", stated)
	}
}
