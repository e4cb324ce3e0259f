// Package archive opens zip and 7z files, in which games are passed around.
package archive

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/media"
)

// Zip is a zip file.
var Zip = &format.Format{
	ID:       "zip",
	Title:    "Zip archive",
	Kind:     media.KindArchive,
	Endings:  []string{".zip"},
	Write:    format.Writers{Shape: format.Folder},
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "PK\x03\x04") || src.Has(0, "PK\x05\x06"), format.Certain)
	},
	Describe: listingOnly(zipMembers),
	Members:  zipMembers,
	Verify:   format.Checks{Sums: "their CRCs"},
	Options:  []format.Option{text.NameCharset},
}

// listingOnly has no facts, but lets identify tell of an archive that is cut short.
func listingOnly(members func(*format.Source) ([]format.Member, error)) func(*format.Source) (format.Facts, error) {
	return func(src *format.Source) (format.Facts, error) {
		_, err := members(src)
		return nil, err
	}
}

func zipMembers(src *format.Source) ([]format.Member, error) {
	archive, err := zip.NewReader(src, src.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the tree makes every name safe
		return nil, fault.Damaged("the directory at the end of the zip cannot be read, so it may be cut short: %w", err)
	}
	var members []format.Member
	for _, file := range archive.File {
		member := zipMember(src, file)
		member.Open = func() (io.ReaderAt, error) { return openZipped(file, src.Limits()) }
		members = append(members, member)
	}
	return members, nil
}

func openZipped(file *zip.File, limits fault.Limits) (io.ReaderAt, error) {
	if file.Flags&1 != 0 {
		return nil, errEncrypted
	}
	stream, err := unzip(file, limits)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return format.Unpack(stream, int64(file.UncompressedSize64))
}

var errEncrypted = fault.Unsupported("it has a password; unpack the archive with another program first")

// splitPath takes both kinds of slash, since Windows tools write their own.
func splitPath(name string) []string {
	path := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	path = slices.DeleteFunc(path, func(element string) bool { return element == "." })
	if len(path) == 0 {
		return []string{name}
	}
	return path
}

func newMember(name string, info fs.FileInfo) format.Member {
	member := format.Member{Path: splitPath(name), Folder: info.IsDir() || strings.HasSuffix(name, `\`), ModTime: info.ModTime()}
	if !member.Folder {
		member.Size = int64(min(uint64(info.Size()), math.MaxInt64)) // it is stored without a sign
	}
	return member
}
