// Package dat reads and writes RIPTIDE.DAT, the archive of In Search of Dr. Riptide.
package dat

import (
	"bytes"
	"encoding/binary"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/sprite"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/media"
)

// Format is the archive: a count, a table, and the members in the table's order.
var Format = &format.Format{
	ID:       "riptide-dat",
	Title:    "Dr. Riptide archive",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Options:  []format.Option{sprite.MemoryOption},
	Probe:    probe,
	Members:  members,
	Write:    format.Writers{Container: format.PackOrRebuild(pack, rebuild), Packs: true},
}

const (
	countSize  = 2
	recordSize = 25
	nameSize   = 13

	offsetAt = 8 // in a record
	nameAt   = 12
)

// formatsByEnding names the members that have no magic, so that a damaged one is an error and not unknown.
var formatsByEnding = map[string]string{".L": "riptide-sprite", ".M": "riptide-map", ".PCS": "riptide-pcs", ".TXT": "riptide-text"}

type record struct {
	size, offset int64
	time, date   uint16
	name         string
}

func tableEnd(count int) int64 { return countSize + recordSize*int64(count) }

func readTable(src *format.Source) ([]record, error) {
	r := src.LittleEndian()
	count := r.Fits(int64(r.U16("members")), recordSize)
	table := make([]record, 0, count)
	for range count {
		f := r.Section("record", recordSize)
		next := record{size: int64(f.U32("size")), time: f.U16("time"), date: f.U16("date"), offset: int64(f.U32("offset"))}
		next.name = f.Padded("name", nameSize)
		if !f.Check(isName(next.name), "%q is no DOS name", next.name) {
			break
		}
		table = append(table, next)
	}
	return table, r.Err()
}

func isName(name string) bool {
	return name != "" && len(name) < nameSize && binio.IsPrintable(name)
}

func probe(src *format.Source) format.Match {
	head := src.Head()
	if len(head) < countSize+recordSize {
		return format.Match{}
	}
	count, first := int(binary.LittleEndian.Uint16(head)), head[countSize:][:recordSize]
	if count == 0 || int64(binary.LittleEndian.Uint32(first[offsetAt:])) != tableEnd(count) || bytes.IndexByte(first[nameAt:], 0) < 1 {
		return format.Match{}
	}
	table, err := readTable(src)
	if err != nil {
		return format.NearMiss("%v", err)
	}
	end, chained, inside := tableEnd(count), true, true
	for _, r := range table {
		chained = chained && r.offset == end
		end = r.offset + r.size
		inside = inside && end <= src.Size()
	}
	switch {
	case chained && end == src.Size():
		return format.Match{Score: format.Certain}
	case inside || chained && count > 1: // the latter is cut short, which its members report
		return format.Match{Score: format.Likely}
	}
	return format.NearMiss("members lie outside the file")
}

func members(src *format.Source) ([]format.Member, error) {
	table, err := readTable(src)
	list := make([]format.Member, len(table))
	end := tableEnd(len(table))
	for i, r := range table {
		end = max(end, r.offset+r.size)
		list[i] = src.Stored([]string{r.name}, r.offset, r.size)
		list[i].ModTime, list[i].Format = r.modTime(), formatsByEnding[strings.ToUpper(path.Ext(r.name))]
		if strings.EqualFold(r.name, titleName) {
			list[i].Rules = format.Settings{pcx.FixedColors.Key: strconv.Itoa(menuColours)}
		}
	}
	if err == nil {
		src.EndsAt(end)
	}
	return list, err
}

const firstYear = 1980

// modTime takes the time as UTC, since DOS knew no zones. A date that never was gives none.
func (r record) modTime() time.Time {
	year, month, day := firstYear+int(r.date>>9), time.Month(r.date>>5&15), int(r.date&31)
	hour, minute, second := int(r.time>>11), int(r.time>>5&63), 2*int(r.time&31)
	t := time.Date(year, month, day, hour, minute, second, 0, time.UTC)
	if clock, date := dosTime(t); clock != r.time || date != r.date {
		return time.Time{}
	}
	return t
}

// dosTime gives the first day of DOS for a time that it cannot hold.
func dosTime(t time.Time) (clock, date uint16) {
	t = t.UTC()
	if t.Year() < firstYear || t.Year() > firstYear+127 {
		return 0, 1<<5 | 1
	}
	clock = uint16(t.Hour()<<11 | t.Minute()<<5 | t.Second()/2)
	date = uint16((t.Year()-firstYear)<<9 | int(t.Month())<<5 | t.Day())
	return clock, date
}
