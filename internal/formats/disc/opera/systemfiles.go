package opera

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// SystemFiles are those by which a console starts a disc. They have no magic numbers, and the console fixes their names.
var SystemFiles = []*format.Format{
	romTags,
	systemFile("opera-signatures", "Digests of a 3DO disc", signaturesName),
	systemFile("boot-code", "3DO boot code", "boot_code"),
	systemFile("os-code", "3DO operating system", "os_code"),
	systemFile("misc-code", "3DO start-up helper code", "misc_code"),
}

func systemFile(id, title, name string) *format.Format {
	return &format.Format{
		ID: id, Title: title + " (identified only)", Kind: media.KindOther, Evidence: format.Documented,
		Probe: func(src *format.Source) format.Match {
			named := strings.EqualFold(src.Name(), name)
			return format.MatchIf(named && (name != signaturesName || src.Beside(tagsName) != nil), format.Guess)
		},
	}
}

var romTags = &format.Format{
	ID:       "rom-tags",
	Title:    "ROM tags of a 3DO or M2 disc",
	Kind:     media.KindTable,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		named, head := strings.EqualFold(src.Name(), tagsName), src.Head()
		return format.MatchIf(named && len(head) > 0 && (isSubsystem(head[0]) || head[0] == 0), format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		table, err := readTagTable(src)
		return format.Facts{"tags": len(table.Rows)}, err
	},
	Parts: format.OnePart(readTagTable),
}

// isSubsystem tells a tag from the end of the table, and from the signature that follows M2's at once.
func isSubsystem(b byte) bool { return b == tagSubsystem || b == tagSubsystem+1 }

var tagMeanings = map[uint8]string{
	tagLaunchMe: launchMeName, tagDigests: signaturesName, tagOS: "os_code", tagDate: "mastering date", tagBootCode: "boot_code",
	tagEarlyMisc: "misc_code", tagMisc: "misc_code", tagBanner: bannerName,
	0x87: "M2 system", 0x90: "M2 miscellaneous code", 0x92: "M2 driver", 0x93: "M2 device check", 0x94: "M2 banner",
}

func readTagTable(src *format.Source) (*media.Table, error) {
	table := &media.Table{Columns: []string{
		"subsystem", "type", "meaning", "version", "revision", "flags", "type_specific", "offset", "size", "date",
	}}
	r := src.BigEndian()
	if sequel := src.Sequel(); len(sequel) > 0 && !src.Traced() {
		r = binio.FromBytes(slices.Concat(src.Head(), sequel), binio.BigEndian)
	}
	for r.Remaining() > 0 && r.Pos() < format.HeadSize && slices.ContainsFunc(r.Peek(1), isSubsystem) {
		r.Group("tag", func() {
			if row := readTagRow(r); r.Err() == nil {
				table.Rows = append(table.Rows, row)
			}
		})
	}
	return table, r.Err()
}

func readTagRow(r *binio.Reader) []any {
	subsystem, kind := r.U8("subsystem"), r.U8("type")
	version, revision := int(r.U8("version")), int(r.U8("revision"))
	flags, specific := int(r.U8("flags")), int(r.U8("type-specific"))
	r.Skip("reserved", 2)
	offset, size := int64(r.S32("offset")), int64(r.U32("size"))
	r.Skip("reserved", 16)
	var meaning, date any
	if subsystem == tagSubsystem && tagMeanings[kind] != "" {
		meaning = tagMeanings[kind]
	}
	if subsystem == tagSubsystem && kind == tagDate {
		offset = int64(uint32(offset))
		date = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(offset) * time.Second).Format(time.DateTime)
	}
	hex := func(b byte) string { return fmt.Sprintf("0x%02X", b) }
	return []any{hex(subsystem), hex(kind), meaning, version, revision, flags, specific, offset, size, date}
}

// restOfTags gives the rest of the block that the file rom_tags starts, as on 3DO discs its record can be shorter than the table.
func (v *Volume) restOfTags(at, size int64) func() []byte {
	if v.label.isM2() || size == 0 || size >= blockSize {
		return nil
	}
	return func() []byte {
		rest := v.peek(at+size, blockSize-size)
		unfinished := (int(size) + len(rest)) % tagSize
		return rest[:max(len(rest)-unfinished, 0)]
	}
}
