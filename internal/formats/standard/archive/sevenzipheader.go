package archive

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/bodgit/sevenzip"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const sevenZipMagic = "7z\xBC\xAF\x27\x1C"

// The marks of a header's sections.
const (
	markEnd          = 0x00
	markPlainHeader  = 0x01
	markStreams      = 0x04
	markFiles        = 0x05
	markPackInfo     = 0x06
	markUnpackInfo   = 0x07
	markSubstreams   = 0x08
	markSizes        = 0x09
	markCRCs         = 0x0A
	markBlocks       = 0x0B
	markUnpackSizes  = 0x0C
	markStreamCounts = 0x0D
	markPackedHeader = 0x17
)

// A vettedArchive is a 7z file that is safe to read.
type vettedArchive struct {
	*sevenzip.Reader
	unsupported map[int]error // by block
}

// openSevenZip hands the library only a header that is vetted. It allocates whatever a count or a dictionary
// size asks for, and running out of memory cannot be recovered from.
func openSevenZip(src *format.Source) (*vettedArchive, error) {
	r := src.LittleEndian()
	r.Magic("magic", sevenZipMagic)
	r.U16("version")
	r.U32("CRC of the next three fields")
	at, size, crc := int64(r.U64("header offset")), int64(r.U64("header size")), r.U32("header CRC")
	r.Goto("header (a 7z ends with it, so this one may be cut short)", r.Pos()+at)
	if err := src.Limits().CheckMemory("the header", min(size, r.Remaining())); err != nil {
		return nil, err
	}
	header := bytes.Clone(r.Bytes("header", size))
	r.Check(crc32.ChecksumIEEE(header) == crc, "its CRC does not match")
	if r.Err() != nil {
		return nil, r.Err()
	} else if size == 0 {
		return &vettedArchive{Reader: new(sevenzip.Reader)}, nil
	}
	if header[0] == markPackedHeader {
		var err error
		if header, err = unpackHeader(src, header[1:]); err != nil {
			return nil, err
		}
	}
	return openWith(src, header)
}

// unpackHeader reads a packed header as the only file of an archive.
func unpackHeader(src *format.Source, streams []byte) ([]byte, error) {
	ofOneFile := slices.Concat([]byte{markPlainHeader, markStreams}, streams, []byte{markFiles, 1, markEnd, markEnd})
	archive, err := openWith(src, ofOneFile)
	if err != nil {
		return nil, err
	} else if len(archive.File) != 1 {
		return nil, fault.Damaged("the packed header is not one stream")
	} else if err := archive.unsupported[0]; err != nil {
		return nil, err
	}
	limits := src.Limits()
	if size := archive.File[0].UncompressedSize; size > uint64(min(src.Size()*limits.Expansion, limits.MemberBytes/4)) {
		return nil, fault.OverLimit("its header unpacks to %d bytes", size)
	}
	var header bytes.Buffer
	err = unpackFile(&header, archive.File[0])
	return header.Bytes(), err
}

// openWith opens the file as if it ended with this header.
func openWith(src *format.Source, header []byte) (*vettedArchive, error) {
	const startSize = 32 // the header's offset counts from here
	v := vetter{
		Reader:      binio.FromBytes(header, binio.LittleEndian),
		header:      header,
		limits:      src.Limits(),
		unclaimed:   uint64(src.Size()),
		unsupported: make(map[int]error),
	}
	v.vet()
	if v.refusal != nil || v.Err() != nil {
		return nil, fault.Join(v.refusal, v.Err())
	}
	header = withPrivateIDs(header, v.coders)
	fields := binio.NewWriter(binio.LittleEndian)
	fields.U64(uint64(src.Size() - startSize))
	fields.U64(uint64(len(header)))
	fields.U32(crc32.ChecksumIEEE(header))
	start := binary.LittleEndian.AppendUint32([]byte(sevenZipMagic+"\x00\x04"), crc32.ChecksumIEEE(fields.Data()))
	archive, err := sevenzip.NewReader(reheaded{src, append(start, fields.Data()...), header}, src.Size()+int64(len(header)))
	if err != nil {
		return nil, sevenZipError(err)
	}
	return &vettedArchive{archive, v.unsupported}, nil
}

// reheaded is a file with another start, and more bytes after its end.
type reheaded struct {
	*format.Source
	start, header []byte
}

func (f reheaded) ReadAt(p []byte, at int64) (n int, err error) {
	if at < f.Size() {
		n, err = f.Source.ReadAt(p, at)
		if at >= 0 && at < int64(len(f.start)) {
			copy(p, f.start[at:])
		}
		if err != io.EOF || at < 0 {
			return n, err
		}
	}
	more, err := bytes.NewReader(f.header).ReadAt(p[n:], at+int64(n)-f.Size())
	return n + more, err
}
