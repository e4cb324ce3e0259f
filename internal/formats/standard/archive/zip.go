package archive

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zip"

	"github.com/trowel/trowel/internal/binio"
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
	Probe:    probeZip,
	Describe: listingOnly(zipMembers),
	Members:  zipMembers,
	Verify:   format.Checks{Sums: "their CRCs"},
	Options:  []format.Option{text.NameCharset},
}

// The marks with which a zip's records start.
const (
	zipMemberMark = "PK\x03\x04"
	zipEndMark    = "PK\x05\x06"
	zipSplitMark  = "PK\x07\x08" // opens the first piece of a split zip
	zipWholeMark  = "PK00"       // takes its place where one piece turned out to be enough
)

func probeZip(src *format.Source) format.Match {
	for _, start := range []string{zipMemberMark, zipEndMark, zipSplitMark + zipMemberMark, zipWholeMark + zipMemberMark} {
		if src.Has(0, start) {
			return format.Match{Score: format.Certain}
		}
	}
	// Other zips show only at their end, which is too dear to read of every file.
	const programMark = "MZ"
	if !src.Has(0, programMark) && !src.HasEnding(".zip") {
		return format.Match{}
	}
	archive, err := openZip(src)
	return format.MatchIf(err == errSplit || hasFirstMember(archive), format.Likely)
}

// openZip reads the directory. The library allows for a program before the first member, as a self-extracting zip has.
func openZip(src *format.Source) (*zip.Reader, error) {
	archive, err := zip.NewReader(src, src.Size())
	if errors.Is(err, zip.ErrInsecurePath) { // the tree makes every name safe
		err = nil
	}
	switch {
	case hasFirstMember(archive):
		return archive, nil
	case src.Has(0, zipSplitMark) || isFirstPiece(src) || isLastPiece(src):
		return nil, errSplit
	case err != nil:
		return nil, fault.Damaged("the directory at the end of the zip cannot be read, so it may be cut short: %w", err)
	}
	return archive, nil
}

// hasFirstMember reports whether a member's header stands where the directory puts the first. archive may be nil.
func hasFirstMember(archive *zip.Reader) bool {
	if archive == nil || len(archive.File) == 0 {
		return false
	}
	_, err := archive.File[0].DataOffset()
	return err == nil
}

// isLastPiece reports whether the zip's end record counts other pieces before this file. The library ignores that number.
func isLastPiece(src *format.Source) bool {
	const recordSize, longestComment = 22, 0xFFFF
	const inZip64Record = 0xFFFF
	size := min(src.Size(), recordSize+longestComment)
	tail := src.LittleEndian().Trace(nil).At("end", src.Size()-size, size).Bytes("end", size)
	at := bytes.LastIndex(tail, []byte(zipEndMark))
	if at < 0 {
		return false
	}
	record := binio.FromBytes(tail[at:], binio.LittleEndian)
	record.Tag("mark")
	piece := record.U16("number of this piece")
	record.Skip("directory", 14)
	endsFile := int64(record.U16("comment size")) == record.Remaining()
	return record.Err() == nil && endsFile && piece != 0 && piece != inZip64Record
}

func zipMembers(src *format.Source) ([]format.Member, error) {
	archive, err := openZip(src)
	if err != nil {
		return nil, err
	}
	var members []format.Member
	for _, file := range archive.File {
		member := zipMember(src, file)
		size := member.Size
		unpack := func(dst io.Writer) error { return unzip(dst, file, src.Limits()) }
		member.Open = func() (io.ReaderAt, error) { return spooled(size, unpack) }
		member.Salvage = unpack
		members = append(members, member)
	}
	return members, nil
}
