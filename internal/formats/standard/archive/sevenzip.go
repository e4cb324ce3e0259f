package archive

import (
	"errors"
	"hash/crc32"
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
	if err != nil {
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
			member.Open = block.add(file)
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
	offset int64
	err    error
}

func (b *solidBlock) add(file *sevenzip.File) func() (io.ReaderAt, error) {
	member := solidMember{b, len(b.files)}
	b.files = append(b.files, file)
	return func() (io.ReaderAt, error) {
		if len(b.files) == 1 {
			return unpackAlone(file)
		}
		return io.NewSectionReader(member, 0, int64(file.UncompressedSize)), nil
	}
}

// unpackAlone keeps nothing for the archive, whose memory would otherwise grow with each file that is not solid.
func unpackAlone(file *sevenzip.File) (io.ReaderAt, error) {
	data := new(spool.Spool)
	if err := unpackFile(data, file); err != nil {
		data.Close()
		return nil, err
	}
	return data, nil
}

type solidMember struct {
	block *solidBlock
	index int
}

func (m solidMember) ReadAt(p []byte, at int64) (int, error) {
	b := m.block
	b.mu.RLock()
	defer b.mu.RUnlock()
	for m.index >= len(b.done) {
		b.mu.RUnlock()
		b.unpackThrough(m.index)
		b.mu.RLock()
	}
	if err := b.done[m.index].err; err != nil {
		return 0, err
	}
	return b.unpacked.ReadAt(p, b.done[m.index].offset+at)
}

func (b *solidBlock) unpackThrough(index int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.done) <= index {
		file, next := b.files[len(b.done)], unpackedFile{offset: b.unpacked.Size()}
		if next.err = b.failure; next.err == nil {
			next.err = unpackFile(&b.unpacked, file)
			if b.unpacked.Size()-next.offset != int64(file.UncompressedSize) {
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
	sum := crc32.NewIEEE()
	err = format.CopyExactly(io.MultiWriter(dst, sum), stream, int64(file.UncompressedSize))
	if errors.Is(err, fault.ErrDamaged) {
		return sevenZipError(err)
	} else if err == nil && file.CRC32 != 0 && sum.Sum32() != file.CRC32 {
		return fault.Damaged("its CRC is %08x, not the stated %08x", sum.Sum32(), file.CRC32)
	}
	return err
}

func (b *solidBlock) free() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unpacked.Close()
	b.done, b.failure = nil, nil
}
