// Package opera reads and writes the file system of 3DO and M2 discs, and reads the console's saved-game memory.
package opera

import (
	"bytes"
	"fmt"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is an Opera volume in any sector layout.
var Format = &format.Format{
	ID:       "opera",
	Title:    "3DO or M2 disc image (Opera volume)",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		volume, layout, err := locate(src)
		if err != nil {
			return nil, err
		}
		facts := volume.Facts()
		if volume.label.blockSize == cdsector.DataSize {
			facts["sector_size"] = layout.Stride
		}
		return facts, volume.CheckLength()
	},
	Members: func(src *format.Source) ([]format.Member, error) {
		volume, _, err := locate(src)
		if err != nil {
			return nil, err
		}
		return volume.Members()
	},
	Verify:  format.Checks{Whole: verifyImage, Dumps: ImageDumps},
	Endings: ImageEndings,
	Write:   format.Writers{Container: format.PackOrRebuild(pack, rebuild), Packs: true, Shape: format.DiscImage},
	Options: []format.Option{sectorSize},
}

const labelID = "opera-label"

// Label is a volume's first block alone, which every disc lists among its files.
var Label = &format.Format{
	ID:       labelID,
	Title:    "Label of a 3DO or M2 disc",
	Kind:     media.KindOther,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		if src.Size() > cdsector.DataSize || !src.Has(0, magic) {
			return format.Match{}
		}
		volume, err := Open(src)
		return format.MatchIf(err == nil && volume.label.structure != linkedMemory, format.Certain)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		volume, err := Open(src)
		if err != nil {
			return nil, err
		}
		return volume.Facts(), nil
	},
}

func probe(src *format.Source) format.Match {
	layout, marked := Layout(src)
	if !marked && !src.HasEnding(ImageEndings...) {
		return format.Match{}
	}
	_, err := Open(withoutHeaders(src, layout))
	if err != nil && src.Has(int(layout.Offset), magic) {
		return format.NearMiss("%v", err)
	}
	return format.MatchIf(err == nil, format.Certain)
}

// Layout tells the sector layout by content, since every name ending is used for every layout.
// marked is false where neither a sync nor a label shows it.
func Layout(src *format.Source) (layout cdsector.Layout, marked bool) {
	if layout, raw := cdsector.Raw(src.Head()); raw {
		return layout, true
	}
	if src.Has(int(cdsector.Mode2.Offset), magic) {
		return cdsector.Mode2, true
	}
	return cdsector.Plain, src.Has(0, magic)
}

// withoutHeaders returns the data in an image's sectors.
func withoutHeaders(src *format.Source, layout cdsector.Layout) *format.Source {
	if layout == cdsector.Plain {
		return src
	}
	sectors := layout.Open(src, src.Size())
	return src.CheckedView(sectors, sectors.Size(), sectors.Damage)
}

func locate(src *format.Source) (*Volume, cdsector.Layout, error) {
	layout, marked := Layout(src)
	volume, err := Open(withoutHeaders(src, layout))
	if err != nil && !marked {
		if inROM := searchROM(src); inROM != nil {
			return inROM, layout, nil
		}
	}
	return volume, layout, err
}

// searchROM finds the volume that a console's ROM holds somewhere in its first MiB.
func searchROM(src *format.Source) *Volume {
	start := src.BigEndian().Trace(nil).Bytes("ROM", min(src.Size(), 1<<20))
	for at := 0; ; at++ {
		next := bytes.Index(start[at:], []byte(magic))
		if next < 0 {
			return nil
		}
		at += next
		rest := src.Slice(int64(at), src.Size()-int64(at))
		if found, err := readLabel(rest.BigEndian(), 0); err == nil {
			return &Volume{src: rest, label: found, start: int64(at)}
		}
	}
}

// A Volume is a file system whose label has been read.
type Volume struct {
	src   *format.Source
	label label
	start int64 // in a ROM, or after an emulator's header
}

// Open reads the label of the volume that src holds without sector headers, or else a spare copy of it.
func Open(src *format.Source) (*Volume, error) {
	found, err := readLabel(src.BigEndian(), 0)
	damage := fault.Join(src.Damage(0, labelSize), err)
	if damage == nil {
		return &Volume{src: src, label: found}, nil
	}
	for _, block := range spareLabels {
		if spare, spareErr := readLabel(src.BigEndian(), block*cdsector.DataSize); spareErr == nil && spare.isSpareAt(src, block) {
			src.Warn("the spare label in block %d is used, as the first is unreadable: %v", block, damage)
			return &Volume{src: src, label: spare}, nil
		}
	}
	if err != nil {
		return nil, damage
	}
	return &Volume{src: src, label: found}, nil // the file that stands for the label reports its bad sector
}

// CheckLength says whether files are lost because the image ends before the volume does.
func (v *Volume) CheckLength() error {
	short := v.shortfall()
	if short == "" {
		return nil
	}
	members, err := v.list()
	if err != nil {
		return fault.Damaged("%s, and not all of its files can be listed", short)
	}
	if cut := countCut(members); cut > 0 {
		return fault.Damaged("%s, and %d of its files are not whole", short, cut)
	}
	return nil
}

// shortfall says how much of the volume the image has, or is "" if it has all.
func (v *Volume) shortfall() string {
	blocks := v.src.Size() / v.label.blockSize
	if blocks >= int64(v.label.blocks) {
		return ""
	}
	return fmt.Sprintf("the image is cut short: it has %d of its %d blocks", blocks, v.label.blocks)
}

func countCut(members []format.Member) (cut int) {
	for _, member := range members {
		if member.Err != nil {
			cut++
		}
	}
	return cut
}

// Facts returns what the label says.
func (v *Volume) Facts() format.Facts {
	system := "3DO"
	switch {
	case v.label.structure == linkedMemory:
		system = "3DO saved games"
	case v.label.isM2():
		system = "M2"
	}
	return format.Facts{"system": system, "volume": decodeName(v.label.name), "volume_id": v.label.id,
		"block_size": v.label.blockSize, "blocks": v.label.blocks}
}

// Members lists every record of the volume, and warns if the image is cut short.
func (v *Volume) Members() ([]format.Member, error) {
	members, err := v.list()
	// The M2's tools state more blocks than they write.
	if short := v.shortfall(); short != "" && err == nil && !v.label.isM2() {
		if countCut(members) == 0 {
			short += ", though all of its files are whole"
		}
		v.src.Warn("%s", short) // a job with a filter may meet none of the files that are cut
	}
	return members, err
}

func (v *Volume) list() ([]format.Member, error) {
	if v.label.structure == linkedMemory {
		return v.savedGames()
	}
	walked, err := v.walk()
	return walked.members, err
}

// ImageEndings are those of disc images, each of which is used for every sector layout.
var ImageEndings = []string{".iso", ".bin", ".img"}
