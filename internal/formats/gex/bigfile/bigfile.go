// Package bigfile reads and writes Gex's archive, and reads the name tables of the game's alpha.
package bigfile

import (
	"fmt"
	"strconv"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const id = "gex-bigfile"

// Format is a bigfile, many of whose members are bigfiles in turn. The game
// opens them by number, counting from 1, and so that is their name.
var Format = &format.Format{
	ID:       id,
	Title:    "Gex bigfile",
	Kind:     media.KindArchive,
	Evidence: format.Documented,
	Options:  []format.Option{namesOption},
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		records, err := readTable(src, src.BigEndian())
		return format.Facts{"members": len(records)}, err
	},
	Members: members,
	Write:   format.Writers{Container: format.PackOrRebuild(pack, rebuild), Packs: true},
}

const (
	sector      = 2048
	recordSize  = 12
	emptyRecord = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
)

type record struct {
	id           uint32 // a hash of the name, or a counter
	size, offset int64
}

func tableSize(count int) int64 { return 4 + recordSize*int64(count+1) }

// opensTable reports whether a file starts with a count that fits it and the empty record.
func opensTable(src *format.Source) bool {
	if !src.Has(4, emptyRecord) {
		return false
	}
	count := int(src.BigEndian().U32("count"))
	return count > 0 && count <= src.Limits().Members && tableSize(count) <= src.Size()
}

// probe is strict, because a false positive would shred a sound into noise.
func probe(src *format.Source) format.Match {
	if src.Size() < sector || !opensTable(src) {
		return format.Match{}
	}
	r := src.BigEndian()
	count := int(r.U32("count"))
	if r.At("first record", tableSize(0)+8, 4).U32("offset") != uint32(binio.RoundUp(tableSize(count), sector)) {
		return format.Match{}
	}
	records, err := readTable(src, src.BigEndian())
	if err != nil {
		return format.NearMiss("%v", err)
	}
	if why := irregularity(records, src.Size()); why != "" {
		return format.NearMiss("%s; --format %s opens it all the same", why, id)
	}
	return format.Match{Score: format.Certain}
}

// irregularity says how the members fail to follow each other, sector by sector, to the file's end.
func irregularity(records []record, size int64) string {
	end := tableSize(len(records))
	for i, rec := range records {
		if want := binio.RoundUp(end, sector); rec.offset != want {
			return fmt.Sprintf("member %d is at offset %d, not %d", i+1, rec.offset, want)
		}
		end = rec.offset + rec.size
	}
	if end > size || size-end > sector {
		return fmt.Sprintf("its members end at %d, and the file at %d", end, size)
	}
	return ""
}

func readTable(src *format.Source, r *binio.Reader) ([]record, error) {
	count := r.Fits(int64(r.U32("count")), recordSize)
	r.Check(count > 0, "it is 0")
	if err := src.Limits().CheckMembers(count); err != nil {
		return nil, err
	}
	r.Magic("empty record", emptyRecord)
	records := make([]record, count)
	for i := range records {
		r.Group("record", func() { records[i] = record{r.U32("id"), int64(r.U32("size")), int64(r.U32("offset"))} })
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return records, nil
}

func members(src *format.Source) ([]format.Member, error) {
	records, err := readTable(src, src.BigEndian())
	list, label := make([]format.Member, len(records)), labeller(src)
	var end int64
	for i, rec := range records {
		end = max(end, rec.offset+rec.size)
		list[i] = src.Stored([]string{fmt.Sprintf("%03d", i+1)}, rec.offset, rec.size)
		list[i].Alias = []string{strconv.Itoa(i + 1)}
		list[i].Label = label(rec.id)
	}
	if end > 0 {
		src.EndsAt(end)
	}
	return list, err
}
