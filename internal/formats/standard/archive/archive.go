// Package archive opens the zip, 7z, gzip and zlib files in which games are passed around.
package archive

import (
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

var (
	errEncrypted = fault.Unsupported("it has a password; unpack the archive with another program first")
	errSplit     = fault.Unsupported("it is one piece of a split archive; join the pieces, or unpack them with another program first")
)

// isFirstPiece goes by the name that 7-Zip gives, since the piece itself looks like an archive that is cut short.
func isFirstPiece(src *format.Source) bool { return src.HasEnding(".001") }

// listingOnly has no facts, but lets identify tell of an archive that is cut short.
func listingOnly(members func(*format.Source) ([]format.Member, error)) func(*format.Source) (format.Facts, error) {
	return func(src *format.Source) (format.Facts, error) {
		_, err := members(src)
		return nil, err
	}
}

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

// spooled keeps what unpack writes, for random access, unless unpack fails.
func spooled(size int64, unpack func(io.Writer) error) (io.ReaderAt, error) {
	data := new(spool.Spool)
	err := data.Expect(size)
	if err == nil {
		err = unpack(data)
	}
	if err != nil {
		data.Close()
		return nil, err
	}
	return data, nil
}

// copyChecked copies a member's unpacked bytes, and then holds them to their size and CRC.
func copyChecked(dst io.Writer, stream io.Reader, size int64, crc uint32) error {
	sum := crc32.NewIEEE()
	if err := format.CopyExactly(io.MultiWriter(dst, sum), stream, size); err != nil {
		return err
	}
	if sum.Sum32() != crc {
		return fault.Damaged("its CRC is %08x, not the stated %08x", sum.Sum32(), crc)
	}
	return nil
}
