package testkit

import (
	"encoding/binary"
	"hash/crc32"
	"unicode/utf16"
)

// SevenZip lays out a 7z file of packed data and a header, with the right CRCs.
func SevenZip(packed, header []byte) []byte {
	le := binary.LittleEndian
	fields := le.AppendUint32(le.AppendUint64(le.AppendUint64(nil, uint64(len(packed))), uint64(len(header))), crc32.ChecksumIEEE(header))
	return Bytes(le.AppendUint32([]byte("7z\xBC\xAF\x27\x1C\x00\x04"), crc32.ChecksumIEEE(fields)), fields, packed, header)
}

// SevenZipHeader is that of one file, which one coder unpacks from packed to size bytes.
func SevenZipHeader(name, coder string, packed, size uint64) []byte {
	number := func(n uint64) []byte { return binary.LittleEndian.AppendUint64([]byte{0xFF}, n) }
	text := Must(binary.Append([]byte{0}, binary.LittleEndian, utf16.Encode([]rune(name+"\x00"))))
	return Bytes("\x01\x04\x06\x00\x01\x09", number(packed), "\x00\x07\x0B\x01\x00\x01", coder, "\x0C", number(size), "\x00\x00",
		"\x05\x01\x11", number(uint64(len(text))), text, "\x00\x00")
}
