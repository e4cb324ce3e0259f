package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"github.com/ulikunitz/xz/lzma"

	"github.com/trowel/trowel/internal/codec/deflate64"
	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
)

// The methods that the library lacks: PKZIP 1's, in which games of the time were passed around, and those of today's archivers.
const (
	zipImplode   = 6
	zipDeflate64 = 9
	zipBzip2     = 12
	zipLZMA      = 14
	zipZstd      = 93
)

// unreadMethods names the other methods that users may meet.
var unreadMethods = map[uint16]string{1: "Shrink", 2: "Reduce", 3: "Reduce", 4: "Reduce", 5: "Reduce", 95: "XZ", 98: "PPMd"}

// unzip writes a member's bytes. With an error, it has written those that could be unpacked.
func unzip(dst io.Writer, file *zip.File, limits fault.Limits) error {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return errEncrypted
	}
	packed, err := file.OpenRaw() // Open holds back the last bytes of a stream that damage has made too long
	if err != nil {
		return fault.Damaged("its header is not where the zip's directory puts it: %w", err)
	}
	stream, err := unpacking(file, packed, limits)
	if err != nil {
		return err
	}
	defer stream.Close()
	return copyChecked(dst, stream, int64(file.UncompressedSize64), file.CRC32)
}

func unpacking(file *zip.File, packed io.Reader, limits fault.Limits) (io.ReadCloser, error) {
	switch file.Method {
	case zip.Store:
		return io.NopCloser(packed), nil
	case zip.Deflate:
		return inflate(packed)
	case zipDeflate64:
		return io.NopCloser(deflate64.NewReader(packed)), nil
	case zipImplode:
		return explode(file, packed, limits)
	case zipBzip2:
		return io.NopCloser(bzip2.NewReader(packed)), nil
	case zipLZMA:
		return unLZMA(file, packed, limits)
	case zipZstd:
		return unZstd(packed, min(file.UncompressedSize64, zstdExpansion*file.CompressedSize64))
	}
	name := cmp.Or(unreadMethods[file.Method], "unknown")
	return nil, fault.Unsupported("zip method %d (%s); unpack the archive with another program first", file.Method, name)
}

// idleInflaters spares each small member the setting up of a window.
var idleInflaters = sync.Pool{New: func() any { return flate.NewReader(bytes.NewReader(nil)) }}

type pooledInflater struct{ io.Reader }

func inflate(packed io.Reader) (io.ReadCloser, error) {
	stream := idleInflaters.Get().(io.Reader)
	return pooledInflater{stream}, stream.(flate.Resetter).Reset(packed, nil)
}

func (p pooledInflater) Close() error {
	idleInflaters.Put(p.Reader)
	return nil
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fault.Damaged("%w", err)
}

func explode(file *zip.File, packed io.Reader, limits fault.Limits) (io.ReadCloser, error) {
	const methodFlags = 6 // the size of the window, and the number of trees
	larger := min(max(file.UncompressedSize64, file.CompressedSize64), math.MaxInt64)
	if err := limits.CheckMemory("an imploded member", int64(larger)); err != nil {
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
	return io.NopCloser(bytes.NewReader(data)), implode.Decode(data, stream, implode.Flags(file.Flags&methodFlags))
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
	whole := bufio.NewReader(io.MultiReader(bytes.NewReader(header), packed))
	stream, err := lzma.ReaderConfig{DictCap: int(dictionary)}.NewReader(whole)
	return io.NopCloser(stream), damaged(err)
}
