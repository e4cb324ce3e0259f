package archive

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// zipCharset is what the zip standard says of a name that is not UTF-8.
const zipCharset = "cp437"

// zipMember decodes a name before it splits it, as the second byte of a Japanese letter may be that of a backslash.
func zipMember(src *format.Source, file *zip.File) format.Member {
	standard := file.Name
	if !utf8.ValidString(standard) {
		standard, _ = text.InCharset(standard, zipCharset)
	}
	name := cmp.Or(unicodePath(file), file.Name)
	if !utf8.ValidString(name) {
		name = inNamedCharset(src, name)
	}
	member := newMember(name, file.FileInfo())
	if name != file.Name {
		member.RawName = lastStoredName(file.Name, len(member.Path))
	}
	if alias := splitPath(standard); len(alias) == len(member.Path) && !slices.Equal(alias, member.Path) {
		member.Alias = alias
	}
	return member
}

func inNamedCharset(src *format.Source, stored string) string {
	charset := src.Option(text.NameCharset)
	name, fits := text.InCharset(stored, cmp.Or(charset, zipCharset))
	if charset == "" {
		src.Warn("some names are not UTF-8, and are read as %s; --set charset=NAME reads another character set", zipCharset)
	} else if !fits {
		src.Warn("some names are not %s, and keep their bytes", charset)
	}
	return name
}

// lastStoredName passes over a backslash unless the path's number of names shows that it separates two.
func lastStoredName(stored string, names int) string {
	stored = strings.TrimRight(stored, "/")
	if byBoth := splitPath(stored); len(byBoth) == names && strings.Count(stored, "/") < names-1 {
		return byBoth[names-1]
	}
	return stored[strings.LastIndexByte(stored, '/')+1:]
}

// unicodePath returns the name in Info-ZIP's extra field, or "". Its CRC shows whether the entry was renamed since.
func unicodePath(file *zip.File) string {
	const tag, version = 0x7075, 1
	for extra := binio.FromBytes(file.Extra, binio.LittleEndian); extra.Remaining() > 0; {
		kind := extra.U16("tag")
		field := extra.Section("field", int64(extra.U16("size")))
		if kind != tag || field.U8("version") != version || field.U32("CRC") != crc32.ChecksumIEEE([]byte(file.Name)) {
			continue
		}
		if name := field.Bytes("name", field.Remaining()); utf8.Valid(name) {
			return string(name)
		}
	}
	return ""
}
