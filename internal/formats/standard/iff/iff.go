// Package iff opens any IFF file that no other format knows, as its chunks.
package iff

import (
	"fmt"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a FORM, CAT or LIST. A group inside it is a member with its header, so that it can be identified in turn.
var Format = &format.Format{
	ID:       "iff",
	Title:    "IFF file, as its chunks",
	Kind:     media.KindArchive,
	Evidence: format.Documented,
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		r := src.BigEndian()
		group := strings.TrimSpace(r.Tag("tag"))
		r.U32("size")
		return format.Facts{"group": group, "type": strings.TrimSpace(r.Tag("type"))}, r.Err()
	},
	Members: members,
	Holds:   format.Sections,
}

// probe wants a group and a first chunk whose sizes start with bytes that no text has there.
func probe(src *format.Source) format.Match {
	head := src.Head()
	if len(head) < 20 || !isGroup(string(head[:4])) {
		return format.Match{}
	}
	size, kind, firstTag, firstSize := head[4:8], head[8:12], head[12:16], head[16:20]
	shaped := size[0] < ' ' && isTag(kind) && isTag(firstTag) && firstSize[0] < '\t'
	return format.MatchIf(shaped, format.Generic+1) // above text
}

func isGroup(tag string) bool {
	return tag == "FORM" || tag == "CAT " || tag == "LIST" || tag == "PROP"
}

func isTag(tag []byte) bool {
	return len(tag) == 4 && binio.IsPrintable(tag)
}

func members(src *format.Source) (list []format.Member, err error) {
	r := src.BigEndian()
	r.Tag("tag")
	end := 8 + int64(r.U32("size"))
	r.Tag("type")
	for r.Pos()+8 <= end && r.Err() == nil {
		if err := src.Limits().CheckMembers(len(list)); err != nil {
			return nil, err
		}
		tag := r.Tag("chunk tag")
		r.Check(isTag([]byte(tag)), "%q is no tag", tag)
		size := int64(r.U32("chunk size"))
		if r.Err() != nil {
			break
		}
		name, header := tag, int64(0)
		if isGroup(tag) {
			name, header = string(r.Peek(4)), 8
		}
		name = strings.TrimRight(fmt.Sprintf("%03d.%s", len(list), name), " .")
		list = append(list, src.Stored([]string{name}, r.Offset()-header, size+header))
		if size > r.Remaining() {
			return list, nil // the member says that it is cut
		}
		r.Skip(tag, size)
		// The standard pads to 2 bytes, and the M2's tools to 4.
		r.Align(2)
		if !isTag(r.Peek(4)) {
			r.Align(4)
		}
	}
	if r.Err() == nil && r.Remaining() >= 8 {
		list = append(list, src.Stored([]string{"trailing bytes"}, r.Offset(), r.Remaining()))
	}
	return list, r.Err()
}
