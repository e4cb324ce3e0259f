package archive

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/bodgit/sevenzip"

	"github.com/trowel/trowel/internal/codec/deflate64"
	"github.com/trowel/trowel/internal/fault"
)

// The ids of the 7z methods that need our attention.
const (
	sevenZipDelta     = "\x03"
	sevenZipDeflate64 = "\x04\x01\x09"
	sevenZipZstd      = "\x04\xF7\x11\x01"
	sevenZipLZMA      = "\x03\x01\x01"
	sevenZipLZMA2     = "\x21"
	sevenZipPPMd      = "\x03\x04\x01"
	sevenZipAES       = "\x06\xF1\x07\x01"
)

// sevenZipMethods are all that can be unpacked.
var sevenZipMethods = []string{
	sevenZipDelta, sevenZipDeflate64, sevenZipZstd, sevenZipLZMA, sevenZipLZMA2, sevenZipPPMd,
	"\x00", "\x04\x01\x08", "\x04\x02\x02", "\x04\xF7\x11\x02", "\x04\xF7\x11\x04", // copy, Deflate, bzip2, Brotli, LZ4
	"\x03\x03\x01\x03", "\x03\x03\x01\x1B", // the two filters for x86
	"\x03\x03\x02\x05", "\x03\x03\x05\x01", "\x03\x03\x08\x05", "\x0A", // those for PowerPC, ARM, SPARC and ARM64
}

// checkMethods says why a block cannot be unpacked, if so.
func checkMethods(coders []coder) error {
	if slices.ContainsFunc(coders, func(c coder) bool { return c.method == sevenZipAES }) {
		return errEncrypted
	}
	for _, c := range coders {
		if !slices.Contains(sevenZipMethods, c.method) {
			return fault.Unsupported("7z method %X; unpack the archive with another program first", c.method)
		}
	}
	return nil
}

// privateIDs gives the ids under which the library finds our own decoders. Its table of methods serves the whole
// program, so the real ids stay as they are. 7z sets those that start with 3F aside for private use.
var privateIDs = sync.OnceValue(func() map[string]string {
	const prefix = "\x3F\x9C\x54\xE1\x7B\x26\x00"
	ids := map[string]string{sevenZipDelta: prefix + "\x01", sevenZipZstd: prefix + "\x02", sevenZipDeflate64: prefix + "\x03"}
	sevenzip.RegisterDecompressor([]byte(ids[sevenZipDelta]), openDelta)
	sevenzip.RegisterDecompressor([]byte(ids[sevenZipZstd]), openZstd)
	sevenzip.RegisterDecompressor([]byte(ids[sevenZipDeflate64]), openDeflate64)
	return ids
})

func openDeflate64(_ []byte, _ uint64, inputs []io.ReadCloser) (io.ReadCloser, error) {
	if len(inputs) != 1 {
		return nil, errors.New("a Deflate64 coder has one input")
	}
	return io.NopCloser(deflate64.NewReader(inputs[0])), nil
}

// withPrivateIDs returns a header whose coders, given in their order, name our own decoders where there are any.
func withPrivateIDs(header []byte, coders []coder) (changed []byte) {
	var copied int64
	for _, c := range coders {
		if id, isOurs := privateIDs()[c.method]; isOurs {
			changed = append(changed, header[copied:c.at]...)
			changed = append(changed, header[c.at]&^idSizeMask|byte(len(id)))
			changed = append(changed, id...)
			copied = c.at + 1 + int64(len(c.method))
		}
	}
	return append(changed, header[copied:]...)
}
