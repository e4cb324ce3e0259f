// Package aif reads the 3DO's programs, which are in the ARM Image Format.
package aif

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/aifpack"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/executable"
	"github.com/trowel/trowel/media"
)

// Format is a program, folio or driver, compressed or not.
var Format = &format.Format{
	ID:       "arm-aif",
	Title:    "3DO executable (ARM AIF)",
	Kind:     media.KindOther,
	Evidence: format.Verified,
	Probe:    probe,
	Describe: describe,
	Members:  members,
	Holds:    format.Sections,
	Write:    format.Writers{Container: format.ReplacingOnly(rebuild)},
	Program:  load,
	Targets:  executable.Targets(load),
}

const (
	noOperation = 0xE1A00000

	headersSize     = 0x100   // the AIF header and the binary header, which the code follows
	hasBinaryHeader = 1 << 30 // in the header's workspace

	relocatorSize    = 184 // of the code that the list of relocations follows
	endOfRelocations = 0xFFFFFFFF

	unpackerSize       = 0x188
	unpackerFieldsSize = 16
	unpackerJump       = 0xEA000003 // its first word, which leads past its fields
)

func isCall(word uint32) bool { return word>>24 == 0xEB }

func probe(src *format.Source) format.Match {
	// The header starts with four calls, of which only the last is always there, and the system call that exits.
	const entryCallAt, exitAt, exit = 12, 16, "\xEF\x00\x00\x11"
	if !src.Has(exitAt, exit) {
		return format.Match{}
	}
	for at := 0; at < exitAt; at += 4 {
		if word := binary.BigEndian.Uint32(src.Head()[at:]); !isCall(word) && (word != noOperation || at == entryCallAt) {
			return format.NearMiss("the word at offset %d is %08X, which is no call", at, word)
		}
	}
	return format.Match{Score: format.Certain}
}

// A file is an executable, as far as it could be read.
type file struct {
	unpacker, relocator, entry int64 // 0 for none
	readOnly, data, debug, bss int64
	base                       uint32 // the address for which it was linked
	signed                     bool
	signatureEnd               int64
	facts                      format.Facts
	image                      []byte
	relocations                []uint32
}

func read(src *format.Source) (*file, error) {
	r := src.BigEndian()
	f := readHeaders(r)
	if r.Err() != nil {
		return nil, r.Err()
	}
	var err error
	if f.unpacker != 0 {
		f.image, err = unpack(src, r, f.unpacker)
		r = binio.FromBytes(f.image, binio.BigEndian)
	} else {
		f.image, err = src.Bytes()
	}
	if err != nil {
		return f, err
	}
	r.Goto("code", headersSize)
	r.Skip("code", f.readOnly-headersSize)
	r.Skip("data", f.data)
	r.Skip("debug area", f.debug)
	end := r.Pos()
	if f.relocator != 0 {
		r.Goto("relocation code", f.relocator)
		r.Skip("relocation code", relocatorSize)
		r.Group("relocations", func() {
			for offset := r.U32("offset"); offset != endOfRelocations && r.Err() == nil; offset = r.U32("offset") {
				f.relocations = append(f.relocations, offset)
			}
		})
	}
	end = max(end, r.Pos())
	if f.unpacker != 0 {
		end = f.unpacker + unpackerSize
	}
	if r.Err() == nil {
		src.EndsAt(max(end, f.signatureEnd))
	}
	return f, r.Err()
}

func readHeaders(whole *binio.Reader) *file {
	r := whole.Section("AIF header", headersSize-executable.HeaderSize)
	call := func(name string) int64 {
		at := r.Pos()
		word := r.U32(name)
		if !isCall(word) {
			return 0
		}
		return at + 8 + int64(int32(word<<8)>>6) // a signed count of words, from two instructions on
	}
	f := &file{unpacker: call("call to unpack"), relocator: call("call to relocate")}
	call("call to clear the bss")
	f.entry = call("call to the entry point")
	r.U32("exit")
	f.readOnly = int64(r.U32("read-only size"))
	r.Check(f.readOnly >= headersSize, "%d bytes do not hold the headers", f.readOnly)
	f.data = int64(r.U32("data size"))
	f.debug = int64(r.U32("debug size"))
	f.bss = int64(r.U32("bss size"))
	r.Check(f.readOnly+f.data+f.bss < 1<<31, "the program would not fit in memory")
	r.U32("debug type")
	f.base = r.U32("base address")
	workspace := r.U32("workspace")
	r.U32("addressing mode")
	r.Skip("reserved", 12)
	r.Skip("code to clear the bss", r.Remaining())
	f.facts = format.Facts{"compressed": f.unpacker != 0, "entry": int(f.entry), "code_size": int(f.readOnly - headersSize),
		"ro_size": int(f.readOnly), "rw_size": int(f.data), "debug_size": int(f.debug), "bss_size": int(f.bss)}
	if workspace&hasBinaryHeader != 0 {
		header := executable.ReadHeader(whole)
		maps.Copy(f.facts, header.Facts)
		f.signed = header.SignatureSize != 0
		f.facts["signed"] = f.signed
		f.signatureEnd = int64(header.SignatureAt) + int64(header.SignatureSize)
	}
	return f
}

// unpack returns the image that the file's own code would make.
func unpack(src *format.Source, r *binio.Reader, at int64) ([]byte, error) {
	code := r.At("unpacker", at, unpackerFieldsSize)
	jump := code.U32("jump")
	version := code.U32("version")
	own := int64(code.U32("own offset"))
	size := int64(code.U32("image size"))
	if r.Err() != nil {
		return nil, r.Err()
	}
	if jump != unpackerJump || version != 1 || own != at {
		return nil, fault.Unsupported("it is packed by an unknown packer, whose code at offset %d starts %08X %08X %08X",
			at, jump, version, own)
	}
	if err := src.Limits().CheckMemory("the unpacked image", max(size, at)); err != nil {
		return nil, err
	}
	r.Goto("packed image", headersSize)
	body, err := aifpack.Decode(r.Bytes("packed image", at-headersSize))
	if r.Err() != nil {
		return nil, r.Err()
	}
	r.Goto("unpacker", at+unpackerFieldsSize)
	r.Skip("unpacking code", min(unpackerSize-unpackerFieldsSize, r.Remaining()))
	image := slices.Concat(binary.BigEndian.AppendUint32(nil, noOperation), src.Head()[4:headersSize], body)
	if err == nil && int64(len(image)) != size {
		err = fault.Damaged("it unpacks to %d bytes, not its stated %d", len(image), size)
	}
	return image, err
}

// part returns as much of a range of the image as is there.
func (f *file) part(at, size int64) []byte {
	held := int64(len(f.image))
	return f.image[min(at, held):min(at+size, held)]
}

func (f *file) code() []byte { return f.part(headersSize, f.readOnly-headersSize) }

func describe(src *format.Source) (format.Facts, error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	if err == nil {
		f.facts["relocations"] = len(f.relocations)
		f.facts["function_names"] = len(embeddedNames(f.code()))
		if f.unpacker != 0 {
			f.facts["image_size"] = len(f.image)
		}
	}
	return f.facts, err
}

// A section is a range of the image, which is a member unless it is empty.
type section struct {
	name         string
	offset, size int64
}

// wholeImage names the member that only a compressed program has.
const wholeImage = "image"

func (f *file) sections() []section {
	return []section{
		{"code", headersSize, f.readOnly - headersSize},
		{"data", f.readOnly, f.data},
		{"debug", f.readOnly + f.data, f.debug},
		{wholeImage, 0, int64(len(f.image))},
	}
}

func members(src *format.Source) (list []format.Member, err error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	for _, s := range f.sections() {
		if s.name == wholeImage && (f.unpacker == 0 || err != nil) {
			continue
		}
		member := format.MemberOf(s.name, f.part(s.offset, s.size))
		if member.Size < s.size {
			member.Err = fault.Damaged("only %d of its %d bytes are there", member.Size, s.size)
		}
		if member.Size > 0 {
			list = append(list, member)
		}
	}
	return list, err
}
