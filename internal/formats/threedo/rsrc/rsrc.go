// Package rsrc reads and writes Electronic Arts' resource bundles.
package rsrc

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is an RSRC bundle. Its members are named by id and type, as in "1000.AIFF".
var Format = &format.Format{
	ID:       "rsrc",
	Title:    "Electronic Arts resource bundle",
	Kind:     media.KindArchive,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		if !src.Has(0, "RSRC") {
			return format.Match{}
		}
		r := table(src)
		r.Magic("table tag", "RTBL")
		if r.Err() != nil {
			return format.NearMiss("%v", r.Err())
		}
		return format.Match{Score: format.Certain}
	},
	Members: members,
	Holds:   format.TaggedFiles,
	Write:   format.Writers{Container: format.PackOrRebuild(pack, rebuild), Packs: true},
}

const (
	headerSize      = 48
	tableHeaderSize = 16
	recordSize      = 32
	searched        = 1 << 20 // how far to look for a table that is not where the header says
)

// table returns a reader that stands at the table.
func table(src *format.Source) *binio.Reader {
	r := src.BigEndian()
	r.Magic("tag", "RSRC")
	r.U32("header size")
	r.U32("memory layout")
	r.U32("reserved")
	at := int64(r.U32("table offset"))
	r.U32("table size")
	r.Goto("table", at)
	if string(r.Peek(4)) == "RTBL" {
		return r
	}
	search := src.BigEndian()
	start := search.Peek(min(src.Size(), searched))
	for found := headerSize; found < len(start); found += 4 {
		if bytes.HasPrefix(start[found:], []byte("RTBL")) {
			src.Warn("the header puts the table at offset %d, and it is at %d", at, found)
			search.Goto("table", int64(found))
			return search
		}
	}
	return r
}

type record struct {
	kind         string
	id           int32
	offset, size int64
}

func (r record) name() string { return fmt.Sprintf("%d.%s", r.id, r.kind) }

func readTable(src *format.Source) (at int64, records []record, err error) {
	r := table(src)
	at = r.Pos()
	r.Magic("table tag", "RTBL")
	r.U32("table size")
	count := int(r.U32("records"))
	r.U32("reserved")
	r.Fits(min(int64(count), 1), recordSize)
	for i := 0; i < count && r.Err() == nil; i++ {
		if err := src.Limits().CheckMembers(i); err != nil {
			return 0, nil, err
		}
		fields := r.Section("record", recordSize)
		rec := record{kind: strings.TrimRight(fields.Tag("type"), " \x00"), id: fields.S32("id")}
		rec.offset, rec.size = int64(fields.U32("offset")), int64(fields.U32("size"))
		fields.U32("flags")
		if r.Err() == nil {
			records = append(records, rec)
		}
	}
	return at, records, r.Err()
}

func members(src *format.Source) (list []format.Member, err error) {
	at, records, err := readTable(src)
	end := at + tableHeaderSize + recordSize*int64(len(records))
	for _, rec := range records {
		list = append(list, src.Stored([]string{rec.name()}, rec.offset, rec.size))
		end = max(end, rec.offset+rec.size)
	}
	if err == nil {
		src.EndsAt(end)
	}
	return list, err
}
