// Package elf writes a program as a standard ELF executable.
package elf

import (
	"debug/elf"
	"encoding/binary"

	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/binio"
)

const headerSize, segmentSize, sectionSize, symbolSize = 52, 32, 40, 16

// names is a string table.
type names []byte

func (n *names) add(name string) uint32 {
	at := len(*n)
	*n = append(append(*n, name...), 0)
	return uint32(at)
}

// Encode returns the file. isCode tells instructions from the data among them, which ARM's tools want marked.
func Encode(p *program.Program, symbols []program.Symbol, isCode func(address uint32) bool) []byte {
	body := binio.NewWriter(binio.BigEndian)
	body.Zeros(headerSize + segmentSize*len(p.Sections))
	put := func(data []byte) (offset uint32) {
		body.Align(4)
		offset = uint32(body.Len())
		body.Bytes(data)
		return offset
	}
	strings := names{0}
	sections := []elf.Section32{{}}
	var segments []elf.Prog32
	for _, s := range p.Sections {
		kind := elf.SHT_PROGBITS
		flags := elf.SHF_ALLOC | elf.SHF_WRITE
		access := elf.PF_R | elf.PF_W
		if s.Code {
			flags, access = elf.SHF_ALLOC|elf.SHF_EXECINSTR, elf.PF_R|elf.PF_X
		} else if s.Data == nil {
			kind = elf.SHT_NOBITS
		}
		offset := put(s.Data)
		sections = append(sections, elf.Section32{
			Name: strings.add(s.Name), Type: uint32(kind), Flags: uint32(flags), Addr: s.Address, Off: offset, Size: s.Size, Addralign: 1,
		})
		segments = append(segments, elf.Prog32{
			Type: uint32(elf.PT_LOAD), Off: offset, Vaddr: s.Address, Paddr: s.Address,
			Filesz: uint32(len(s.Data)), Memsz: s.Size, Flags: uint32(access), Align: 1,
		})
	}
	table, locals := symbolTable(p, symbols, isCode, &strings)
	stringsIndex := len(sections) + 1
	sections = append(sections, elf.Section32{
		Name: strings.add(".symtab"), Type: uint32(elf.SHT_SYMTAB), Off: put(table), Size: uint32(len(table)),
		Link: uint32(stringsIndex), Info: locals, Addralign: 4, Entsize: symbolSize,
	})
	ownName := strings.add(".strtab") // before the table is written
	sections = append(sections, elf.Section32{
		Name: ownName, Type: uint32(elf.SHT_STRTAB), Off: put(strings), Size: uint32(len(strings)), Addralign: 1,
	})
	header := elf.Header32{
		Type: uint16(elf.ET_EXEC), Machine: uint16(machines[p.Machine]), Version: uint32(elf.EV_CURRENT),
		Entry: p.Entry, Ehsize: headerSize,
		Phoff: headerSize, Phentsize: segmentSize, Phnum: uint16(len(segments)),
		Shoff: put(records(sections)), Shentsize: sectionSize, Shnum: uint16(len(sections)), Shstrndx: uint16(stringsIndex),
	}
	copy(header.Ident[:], elf.ELFMAG+"\x01\x02\x01") // of 32 bits, big-endian, and of version 1
	copy(body.Data(), records(header))
	copy(body.Data()[headerSize:], records(segments))
	return body.Data()
}

var machines = map[program.Machine]elf.Machine{program.ARM: elf.EM_ARM, program.PowerPC: elf.EM_PPC}

// records returns the bytes of a record of package elf, or of a slice of them.
func records(values any) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, values) // which fails only for types of no fixed size
	return data
}

var symbolTypes = map[program.SymbolKind]elf.SymType{
	program.Function: elf.STT_FUNC,
	program.Unsure:   elf.STT_OBJECT,
	program.Import:   elf.STT_NOTYPE,
}

// symbolTable also returns how many of its symbols are local, which come first.
func symbolTable(p *program.Program, symbols []program.Symbol, isCode func(uint32) bool, strings *names) (table []byte, locals uint32) {
	w := binio.NewWriter(binio.BigEndian)
	w.Zeros(symbolSize)
	add := func(name, address, size uint32, bind elf.SymBind, kind elf.SymType) {
		for i, s := range p.Sections {
			if address-s.Address < s.Size {
				w.U32(name, address, size)
				w.U8(elf.ST_INFO(bind, kind), 0)
				w.U16(uint16(i + 1))
			}
		}
	}
	if p.Machine == program.ARM {
		marker := map[bool]uint32{true: strings.add("$a"), false: strings.add("$d")}
		for _, s := range p.Sections {
			for at := s.Address; s.Code && at < s.Address+s.Size; at += 4 {
				if at == s.Address || isCode(at) != isCode(at-4) {
					add(marker[isCode(at)], at, 0, elf.STB_LOCAL, elf.STT_NOTYPE)
				}
			}
		}
	}
	locals = uint32(w.Len() / symbolSize)
	for _, s := range symbols {
		add(strings.add(s.Name), s.Address, s.Size, elf.STB_GLOBAL, symbolTypes[s.Kind])
	}
	return w.Data(), locals
}
