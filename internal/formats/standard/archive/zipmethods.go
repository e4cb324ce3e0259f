package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zip"
	"github.com/ulikunitz/xz/lzma"

	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
)

// The methods that the library lacks: PKZIP 1's, in which games of the time were passed around, and those of today's archivers.
const (
	zipImplode = 6
	zipBzip2   = 12
	zipLZMA    = 14
	zipZstd    = 93
)

// unzip returns a member's bytes. The last read fails if their CRC is wrong.
func unzip(file *zip.File, limits fault.Limits) (io.ReadCloser, error) {
	if file.Method == zip.Store || file.Method == zip.Deflate {
		stream, err := file.Open()
		return stream, damaged(err)
	}
	packed, err := file.OpenRaw()
	if err != nil {
		return nil, damaged(err)
	}
	var stream io.ReadCloser
	switch file.Method {
	case zipImplode:
		stream, err = explode(file, packed, limits)
	case zipBzip2:
		stream = io.NopCloser(bzip2.NewReader(packed))
	case zipLZMA:
		stream, err = unLZMA(file, packed, limits)
	case zipZstd:
		stream, err = unZstd(packed, min(file.UncompressedSize64, zstdExpansion*file.CompressedSize64))
	default:
		err = fault.Unsupported("zip method %d; unpack the archive with another program first", file.Method)
	}
	if err != nil {
		return nil, err
	}
	return &summed{stream, crc32.NewIEEE(), file.CRC32}, nil
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fault.Damaged("%w", err)
}

func explode(file *zip.File, packed io.Reader, limits fault.Limits) (io.ReadCloser, error) {
	if err := limits.CheckMemory("an imploded member", int64(min(max(file.UncompressedSize64, file.CompressedSize64), 1<<62))); err != nil {
		return nil, err
	}
	stream, err := io.ReadAll(packed)
	if err != nil {
		return nil, err
	}
	if file.UncompressedSize64 > uint64(len(stream))*implode.MaxExpansion {
		return nil, fault.Damaged("%d imploded bytes cannot hold %d", len(stream), file.UncompressedSize64)
	}
	data := make([]byte, file.UncompressedSize64)
	return io.NopCloser(bytes.NewReader(data)), implode.Decode(data, stream, implode.Flags(file.Flags&6))
}

// unLZMA gives the stream the header of a .lzma file, with no larger a dictionary than the member can use.
func unLZMA(file *zip.File, packed io.Reader, limits fault.Limits) (io.ReadCloser, error) {
	const mostExpansion = 8192
	var stored struct {
		Version, PropertiesSize uint16
		Properties              uint8
		Dictionary              uint32
	}
	if err := binary.Read(packed, binary.LittleEndian, &stored); err != nil {
		return nil, damaged(err)
	}
	dictionary := max(min(uint64(stored.Dictionary), file.UncompressedSize64, mostExpansion*file.CompressedSize64), lzma.MinDictCap)
	if err := limits.CheckMemory("an LZMA dictionary", int64(dictionary)); err != nil {
		return nil, err
	}
	header := binary.LittleEndian.AppendUint32([]byte{stored.Properties}, uint32(dictionary))
	header = binary.LittleEndian.AppendUint64(header, file.UncompressedSize64)
	stream, err := lzma.ReaderConfig{DictCap: int(dictionary)}.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), packed)))
	return io.NopCloser(stream), damaged(err)
}

type summed struct {
	io.ReadCloser
	sum  hash.Hash32
	want uint32
}

func (s *summed) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	s.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && s.sum.Sum32() != s.want {
		err = zip.ErrChecksum
	}
	return n, err
}
