// Package cue reads cue sheets as people have them, with the files that they name, and writes them.
package cue

import (
	"bytes"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/media"
)

// Format is a cue sheet, which stands for the whole disc.
var Format = &format.Format{
	ID:       "cue",
	Title:    "Cue sheet",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Options:  []format.Option{text.NameCharset},
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		if last := tracks[len(tracks)-1]; last.Audio && last.Err == nil && last.Sectors.Size()%last.Layout.Stride != 0 {
			src.Warn("track %d ends inside a sector, so its file may be cut short", last.Number)
		}
		return cd.Describe(src, tracks)
	},
	Members: func(src *format.Source) ([]format.Member, error) {
		tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		return cd.Members(src, tracks)
	},
	Verify:  format.Checks{Whole: verify, Dumps: dumps},
	Endings: []string{cd.SheetEnding},
	Write: format.Writers{
		Container: format.PackOrRebuild(pack, rebuild), Packs: true,
		Shape: format.Sheet, SheetName: cd.SheetName, Track: changedFile,
	},
	Claims: &format.Claims{Endings: []string{".cue"}, Files: claimed},
}

func probe(src *format.Source) format.Match {
	if src.Size() > maxSheetSize || !mentionsTrack(src.Head()) {
		return format.Match{}
	}
	all, _ := lines(src)
	sawFile := false
	for i, line := range all {
		line = strings.TrimSpace(line)
		switch {
		case fileLine.MatchString(line):
			sawFile = true
		case sawFile && trackLine.MatchString(line):
			// A manual that quotes a sheet opens with prose, and a sheet with commands.
			return format.MatchIf(src.HasEnding(".cue") || !slices.ContainsFunc(all[:i], isProse), format.Likely)
		}
	}
	return format.Match{}
}

// mentionsTrack is the cheap test that spares most files from being parsed.
func mentionsTrack(head []byte) bool {
	if start := head[:min(len(head), 32)]; bytes.Contains(start, []byte{0, 0}) { // not even UTF-16
		return false
	}
	for _, word := range []string{"RACK", "rack", "R\x00A\x00C\x00K", "r\x00a\x00c\x00k"} {
		if bytes.Contains(head, []byte(word)) {
			return true
		}
	}
	return false
}

// openingCommands are those that may come before the first track.
var openingCommands = []string{"FILE", "REM", "CATALOG", "TITLE", "PERFORMER", "SONGWRITER", "CDTEXTFILE"}

func isProse(line string) bool {
	words := strings.Fields(strings.ToUpper(line))
	return len(words) > 0 && !slices.Contains(openingCommands, words[0])
}
