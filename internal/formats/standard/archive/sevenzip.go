package archive

import (
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/bodgit/sevenzip"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/media"
)

// SevenZip is a 7z file.
var SevenZip = &format.Format{
	ID:       "7z",
	Title:    "7z archive",
	Kind:     media.KindArchive,
	Endings:  []string{".7z"},
	Write:    format.Writers{Shape: format.Folder},
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, sevenZipMagic), format.Certain)
	},
	Describe: listingOnly(sevenZipMembers),
	Members:  sevenZipMembers,
	Verify:   format.Checks{Sums: "their CRCs"},
}

func sevenZipMembers(src *format.Source) (members []format.Member, err error) {
	defer blameTheFile(&err)
	archive, err := openSevenZip(src)
	if errors.Is(err, fault.ErrDamaged) && isFirstPiece(src) {
		return nil, errSplit
	} else if err != nil {
		return nil, err
	}
	blocks := make(map[int]*solidBlock)
	for _, file := range archive.File {
		member := newMember(file.Name, file.FileInfo())
		if refusal := archive.unsupported[file.Stream]; refusal != nil && member.Size > 0 {
			member.Open = func() (io.ReaderAt, error) { return nil, refusal }
		} else if member.Size > 0 {
			block := blocks[file.Stream]
			if block == nil {
				block = new(solidBlock)
				blocks[file.Stream] = block
			}
			inBlock := block.add(file)
			member.Open, member.Salvage = inBlock.open, inBlock.salvage
		}
		members = append(members, member)
	}
	src.OnRelease(func() {
		for _, block := range blocks {
			block.free()
		}
	})
	return members, nil
}

// blameTheFile turns a panic of the library, which trusts some sizes in the header, into an error.
func blameTheFile(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Damaged("the 7z data makes no sense: %v", cause)
	}
}

func sevenZipError(err error) error {
	if errors.Is(err, fault.ErrDamaged) {
		return err
	}
	return fault.Damaged("%w", err)
}

// A solidBlock is files compressed as one stream. Reaching one means unpacking all before it,
// so what has been unpacked is kept, and reading in any order costs one pass.
type solidBlock struct {
	files []*sevenzip.File

	mu       sync.RWMutex
	unpacked spool.Spool
	done     []unpackedFile
	failure  error // nothing after it can be unpacked
}

type unpackedFile struct {
	offset, size int64 // the size is that of what could be unpacked
	err          error
}

func (b *solidBlock) add(file *sevenzip.File) solidMember {
	b.files = append(b.files, file)
	return solidMember{b, len(b.files) - 1}
}

type solidMember struct {
	block *solidBlock
	index int
}

// open keeps nothing of a file that is alone in its block, or the archive's memory would grow with each such file.
func (m solidMember) open() (io.ReaderAt, error) {
	size := int64(m.block.files[m.index].UncompressedSize)
	if len(m.block.files) == 1 {
		return spooled(size, m.salvage)
	}
	return io.NewSectionReader(m, 0, size), nil
}

func (m solidMember) salvage(dst io.Writer) error {
	if len(m.block.files) == 1 {
		return unpackFile(dst, m.block.files[0])
	}
	file := m.lockUnpacked()
	defer m.block.mu.RUnlock()
	_, err := io.Copy(dst, io.NewSectionReader(&m.block.unpacked, file.offset, file.size))
	return cmp.Or(err, file.err)
}

func (m solidMember) ReadAt(p []byte, at int64) (int, error) {
	file := m.lockUnpacked()
	defer m.block.mu.RUnlock()
	if file.err != nil {
		return 0, file.err
	}
	return m.block.unpacked.ReadAt(p, file.offset+at)
}

// lockUnpacked unpacks the block as far as the member, and returns with the block locked for reading.
func (m solidMember) lockUnpacked() unpackedFile {
	b := m.block
	b.mu.RLock()
	for m.index >= len(b.done) { // the block may be freed between the locks
		b.mu.RUnlock()
		b.unpackThrough(m.index)
		b.mu.RLock()
	}
	return b.done[m.index]
}

func (b *solidBlock) unpackThrough(index int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.done) <= index {
		file := b.files[len(b.done)]
		next := unpackedFile{offset: b.unpacked.Size(), err: b.failure}
		if b.failure == nil {
			next.err = unpackFile(&b.unpacked, file)
			next.size = b.unpacked.Size() - next.offset
			if next.size != int64(file.UncompressedSize) {
				b.failure = next.err
			}
		}
		b.done = append(b.done, next)
	}
}

func unpackFile(dst io.Writer, file *sevenzip.File) (err error) {
	defer blameTheFile(&err)
	stream, err := file.Open()
	if err != nil {
		return sevenZipError(err)
	}
	defer stream.Close()
	if file.CRC32 == 0 { // a 7z, unlike a zip, may leave it out
		return format.CopyExactly(dst, stream, int64(file.UncompressedSize))
	}
	return copyChecked(dst, stream, int64(file.UncompressedSize), file.CRC32)
}

func (b *solidBlock) free() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unpacked.Close()
	b.done, b.failure = nil, nil
}
