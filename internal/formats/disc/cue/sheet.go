package cue

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

// maxSheetSize is far beyond 99 tracks with all their remarks.
const maxSheetSize = 256 << 10

// maxFiles lets each track and each pregap have a file to itself.
const maxFiles = 2 * cd.MaxTracks

// A file is what a FILE line says.
type file struct {
	name string
	kind string // BINARY, MOTOROLA, WAVE ...
	line int
}

type track struct {
	number int
	mode   string
	line   int
	// start is index 1. gap is the first index, which may lie in the file before.
	start, gap *position
	indices    []*position
}

// A position is what an INDEX line says.
type position struct {
	file        *file
	sector      int64
	index, line int
}

var sectorSizes = map[string]int64{
	"AUDIO": cdsector.RawSize, "CDG": cdsector.FrameSize,
	"MODE1/2048": cdsector.DataSize, "MODE1/2352": cdsector.RawSize,
	"MODE2/2048": cdsector.DataSize, "MODE2/2336": cdsector.Mode2Size, "MODE2/2352": cdsector.RawSize,
	"CDI/2336": cdsector.Mode2Size, "CDI/2352": cdsector.RawSize,
}

func (t track) isAudio() bool { return t.mode == "AUDIO" || t.mode == "CDG" }

var (
	lineEnd   = regexp.MustCompile(`\r\n?|\n`)
	fileLine  = regexp.MustCompile(`(?i)^FILE\s*(?:"(.*)"|(\S.*?))(?:\s+(BINARY|MOTOROLA|WAVE|AIFF|MP3|FLAC|OGG))?$`)
	trackLine = regexp.MustCompile(`(?i)^TRACK\s+(\d{1,3})\s+(\S+)`)
	indexLine = regexp.MustCompile(`(?i)^INDEX\s+(\d{1,3})\s+(\d{1,3}):(\d{1,2}):(\d{1,2})`)
)

func lines(src *format.Source) ([]string, error) {
	if src.Size() > maxSheetSize {
		return nil, fault.Damaged("%d bytes are too many for a cue sheet", src.Size())
	}
	src.Explain("text", 0, src.Size())
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	// Without a byte-order mark the bytes stay as they are, to be compared with the names of files.
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return lineEnd.Split(string(text), -1), err
}

func parse(src *format.Source) (files []*file, tracks []track, err error) {
	all, err := lines(src)
	if err != nil {
		return nil, nil, err
	}
	for i, line := range all {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		line = strings.TrimSpace(line)
		wrong := func(cause string) error { return fault.Damaged("line %d, %q: %s", i+1, line, cause) }
		switch command, _, _ := strings.Cut(strings.ToUpper(words[0]), `"`); command {
		case "FILE":
			m := fileLine.FindStringSubmatch(line)
			if m == nil {
				return nil, nil, wrong("it names no file")
			}
			files = append(files, &file{name: m[1] + m[2], kind: strings.ToUpper(m[3]), line: i})
		case "TRACK":
			m := trackLine.FindStringSubmatch(line)
			if m == nil || len(files) == 0 {
				return nil, nil, wrong("a track needs a number, a mode and a FILE line before it")
			}
			mode := strings.ToUpper(m[2])
			if sectorSizes[mode] == 0 {
				return nil, nil, fault.Unsupported("line %d: the track mode %q", i+1, m[2])
			}
			tracks = append(tracks, track{number: number(m[1]), mode: mode, line: i})
		case "INDEX":
			m := indexLine.FindStringSubmatch(line)
			if m == nil || len(tracks) == 0 {
				return nil, nil, wrong("an index needs a number, a time as mm:ss:ff and a TRACK line before it")
			}
			seconds := number(m[2])*60 + number(m[3])
			sector := int64(seconds*cd.SectorsASecond + number(m[4]))
			tracks[len(tracks)-1].addIndex(&position{file: files[len(files)-1], sector: sector, index: number(m[1]), line: i})
		}
	}
	return files, tracks, complete(files, tracks)
}

func (t *track) addIndex(at *position) {
	t.indices = append(t.indices, at)
	if t.gap == nil {
		t.gap = at
	}
	if at.index == 1 {
		t.start = at
	}
}

// complete checks that every track has a start. The only track of a sheet may leave it out.
func complete(files []*file, tracks []track) error {
	if len(tracks) == 0 {
		return fault.Damaged("the sheet has no TRACK line")
	}
	if len(tracks) > cd.MaxTracks || len(files) > maxFiles {
		return fault.Damaged("the sheet has %s in %s, and a CD has at most %d tracks",
			format.Counted(len(tracks), "track"), format.Counted(len(files), "file"), cd.MaxTracks)
	}
	if len(tracks) == 1 && tracks[0].start == nil {
		tracks[0].addIndex(&position{file: files[0], index: 1})
	}
	for _, t := range tracks {
		if t.start == nil {
			return fault.Damaged("%s has no INDEX 01", t)
		}
	}
	return nil
}

func (t track) String() string { return fmt.Sprintf("track %d", t.number) }

// number converts what a pattern has matched as a few digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
