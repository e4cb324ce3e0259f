// Package elf reads the M2's dialect of ELF, and the object files that it is linked from.
package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"maps"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/executable"
	"github.com/trowel/trowel/media"
)

// Format is a program, a shared module or an object file.
var Format = &format.Format{
	ID:       "elf",
	Title:    "M2 executable (PowerPC ELF)",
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
	magic          = elf.ELFMAG + "\x01\x02" // of 32 bits, and big-endian
	compressedFlag = 8
	signedFlag     = 0x40
	maxSections    = 255 // an export has one byte for the index
	longestName    = 256
	mostExpansion  = 9 // of LZSS: 18 bytes from a little over 2
)

func probe(src *format.Source) format.Match {
	const typeAt, objectFile = 16, "\x00\x01"
	const machineAt, m2, powerPC = 18, "\x00\x11", "\x00\x14"
	if !src.Has(0, magic) || !src.Has(machineAt, m2) && !src.Has(machineAt, powerPC) {
		return format.Match{}
	}
	// PowerPC's usual number is on the programs of many systems. Of those files, the M2 has only object files.
	if src.Has(machineAt, powerPC) && !src.Has(typeAt, objectFile) {
		if f, _ := read(src); f == nil || f.header == nil {
			return format.NearMiss("it is a PowerPC program with no 3DO header")
		}
	}
	return format.Match{Score: format.Certain}
}

type section struct {
	name                     string
	nameAt                   uint32
	kind                     elf.SectionType
	flags                    elf.SectionFlag
	offset, size, link, info uint32
	data                     []byte // unpacked
	err                      error
}

func (s *section) stored() bool {
	return s.kind != elf.SHT_NULL && s.kind != elf.SHT_NOBITS && s.size > 0
}

func (s *section) compressed() bool { return s.stored() && s.flags&compressedFlag != 0 }

type file struct {
	entry    uint32
	end      int64 // of the last table or section
	sections []section
	header   *executable.Header // nil in an object file
	imports  []module
	module   uint32
	exports  []uint32
}

func (f *file) isSigned() bool { return f.header != nil && f.header.Flags&signedFlag != 0 }

type module struct {
	id   uint32
	name string
}

// read gives nothing if the tables are unreadable, and otherwise every section that is sound.
func read(src *format.Source) (*file, error) {
	r := src.BigEndian()
	f, trueSizes, nameTable := readTables(r)
	if r.Err() != nil {
		return nil, r.Err()
	}
	if err := f.checkSizes(src); err != nil {
		return nil, err
	}
	var losses fault.Losses
	for i := range f.sections {
		s := &f.sections[i]
		s.name = textAt(nameTable, s.nameAt)
		if s.name == "" {
			s.name = fmt.Sprint("section", i)
		}
		if s.stored() {
			f.readSection(r.At(s.name, int64(s.offset), int64(s.size)), s, trueSizes[s.offset])
			s.err = fault.Join(r.Recover(), s.err)
			losses.Add(s.err)
			f.end = max(f.end, int64(s.offset)+int64(s.size))
		}
	}
	f.reportLeftover(src)
	return f, losses.Err()
}

// checkSizes refuses sections that would take more memory than the file justifies.
func (f *file) checkSizes(src *format.Source) error {
	if len(f.sections) > maxSections {
		return fault.Unsupported("it has %d sections, and an M2 executable has at most %d", len(f.sections), maxSections)
	}
	var total int64
	for _, s := range f.sections {
		if !s.stored() {
			continue
		}
		total += int64(s.size)
		if total > 2*src.Size() && int64(s.size) <= src.Size() { // one that is larger than the file fails by itself
			return fault.Damaged("its sections overlap")
		}
	}
	return src.Limits().CheckMemory("unpacking its sections", min(total, 2*src.Size())*mostExpansion)
}

// textAt reads an entry of a table of names.
func textAt(table []byte, offset uint32) string {
	rest := table[min(int64(offset), int64(len(table))):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), longestName)], []byte{0})
	return string(text)
}

// readTables also returns the unpacked sizes that the segments state, by file offset, and the names of the sections.
func readTables(whole *binio.Reader) (f *file, trueSizes map[uint32]uint32, nameTable []byte) {
	r := whole.Section("ELF header", 52)
	r.Magic("magic", magic)
	r.Skip("identification", 10)
	r.U16("type")
	r.U16("machine")
	r.U32("version")
	f = &file{entry: r.U32("entry")}
	segmentsAt := int64(r.U32("segment table offset"))
	sectionsAt := int64(r.U32("section table offset"))
	r.U32("flags")
	r.U16("header size")
	segmentSize := int64(r.U16("segment size"))
	segments := int64(r.U16("segments"))
	sectionSize := int64(r.U16("section size"))
	sections := int64(r.U16("sections"))
	r.Check(sections > 0 && sectionSize >= 40, "%d sections of %d bytes make no table", sections, sectionSize)
	namesIn := int(r.U16("section of names"))
	f.end = max(segmentsAt+segments*segmentSize, sectionsAt+sections*sectionSize)
	trueSizes = map[uint32]uint32{}
	for table := whole.At("segments", segmentsAt, segments*segmentSize); table.Remaining() > 0; {
		r := table.Section("segment", segmentSize)
		kind, offset := elf.ProgType(r.U32("type")), r.U32("offset")
		r.U32("address")
		r.U32("physical address")
		stored, size := r.U32("stored size"), r.U32("size")
		r.U32("flags")
		r.U32("alignment")
		if kind == elf.PT_LOAD && stored > 0 {
			trueSizes[offset] = size
		}
	}
	for table := whole.At("sections", sectionsAt, sections*sectionSize); table.Remaining() > 0; {
		r := table.Section("section", sectionSize)
		s := section{nameAt: r.U32("name offset"), kind: elf.SectionType(r.U32("type")), flags: elf.SectionFlag(r.U32("flags"))}
		r.U32("address")
		s.offset = r.U32("offset")
		s.size = r.U32("size")
		s.link = r.U32("link")
		s.info = r.U32("info")
		r.U32("alignment")
		r.U32("entry size")
		f.sections = append(f.sections, s)
	}
	if namesIn < len(f.sections) && whole.Err() == nil {
		quiet := *whole
		quiet.Trace(nil).Goto("names", int64(f.sections[namesIn].offset))
		nameTable = quiet.Peek(min(int64(f.sections[namesIn].size), 1<<16))
		whole.Recover() // reading the section itself reports it
	}
	return f, trueSizes, nameTable
}

func (f *file) readSection(r *binio.Reader, s *section, trueSize uint32) {
	if s.kind == elf.SHT_NOTE && !s.compressed() {
		s.data = r.Peek(r.Size())
		f.readNote(r)
		return
	}
	s.data = r.Bytes("content", r.Size())
	if !s.compressed() || r.Err() != nil {
		return
	}
	want := binio.RoundUp(int64(trueSize), 4)
	s.data, s.err = lzss.Decode(lzss.M2, s.data, len(s.data)*mostExpansion)
	if s.err == nil && want != 0 && int64(len(s.data)) != want {
		s.err = fault.Damaged("it unpacks to %d bytes, not its stated %d", len(s.data), want)
	}
	if s.err != nil {
		s.err = fmt.Errorf("%s at offset %d: %w", s.name, s.offset, s.err)
	}
}

// readNote reads the notes that the M2's linker adds, and passes over any other.
func (f *file) readNote(r *binio.Reader) {
	const header, imports, exports = 0x3D0, 0x69, 0x65
	if start := r.Peek(16); start == nil || string(start[12:]) != "SKH\x00" {
		return
	}
	r.U32("owner size")
	r.U32("body size")
	kind := r.U32("type")
	r.Padded("owner", 4)
	switch kind {
	case header:
		if h := executable.ReadHeader(r); r.Err() == nil {
			f.header = &h
		}
	case imports:
		var nameOffsets []uint32
		f.imports = make([]module, r.Fits(int64(r.U32("imports")), 12))
		for i := range f.imports {
			record := r.Section("import", 12)
			nameOffsets = append(nameOffsets, record.U32("name offset"))
			f.imports[i].id = record.U32("module")
			record.U8("version")
			record.U8("revision")
			record.U8("flags")
			record.U8("reserved")
		}
		names := r.Bytes("names", r.Remaining())
		for i, offset := range nameOffsets {
			f.imports[i].name = textAt(names, offset)
		}
	case exports:
		f.module = r.U32("module")
		f.exports = make([]uint32, r.Fits(int64(r.U32("exports")), 4))
		for i := range f.exports {
			f.exports[i] = r.U32("section and offset")
		}
	}
}

func describe(src *format.Source) (format.Facts, error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	facts := format.Facts{"sections": len(f.sections), "entry": int(f.entry)}
	compressed, relocations := false, 0
	for _, s := range f.sections {
		compressed = compressed || s.compressed()
		switch {
		case s.kind == elf.SHT_RELA:
			relocations += len(s.data) / relocationSize
		case s.name == ".text":
			facts["code_size"] = len(s.data)
		case s.name == ".data" && s.size > 0:
			facts["data_size"] = len(s.data)
		}
	}
	facts["compressed"], facts["relocations"] = compressed, relocations
	if f.header != nil {
		imports := []string{}
		for _, m := range f.imports {
			imports = append(imports, m.name)
		}
		maps.Copy(facts, f.header.Facts)
		facts["imports"] = imports
		facts["exports"] = len(f.exports)
		facts["signed"] = f.isSigned()
	}
	return facts, err
}

func members(src *format.Source) (list []format.Member, err error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	for _, s := range f.sections {
		if s.stored() {
			member := format.MemberOf("", s.data)
			member.Path, member.Err = []string{s.name}, s.err
			list = append(list, member)
		}
	}
	return list, nil
}
