// Package elf writes a program as a standard ELF executable.
package elf

import (
	"debug/elf"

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
	segments := binio.NewWriter(binio.BigEndian)
	sections := binio.NewWriter(binio.BigEndian)
	body.Zeros(headerSize + segmentSize*len(p.Sections))
	sections.Zeros(sectionSize)
	strings := names{0}
	for _, s := range p.Sections {
		kind, flags, access := elf.SHT_PROGBITS, elf.SHF_ALLOC|elf.SHF_WRITE, elf.PF_R|elf.PF_W
		if s.Code {
			flags, access = elf.SHF_ALLOC|elf.SHF_EXECINSTR, elf.PF_R|elf.PF_X
		} else if s.Data == nil {
			kind = elf.SHT_NOBITS
		}
		body.Align(4)
		sections.U32(strings.add(s.Name), uint32(kind), uint32(flags), s.Address, uint32(body.Len()), s.Size, 0, 0, 1, 0)
		segments.U32(uint32(elf.PT_LOAD), uint32(body.Len()), s.Address, s.Address, uint32(len(s.Data)), s.Size, uint32(access), 1)
		body.Bytes(s.Data)
	}
	table, locals := symbolTable(p, symbols, isCode, &strings)
	last := uint32(len(p.Sections) + 2)
	body.Align(4)
	sections.U32(strings.add(".symtab"), uint32(elf.SHT_SYMTAB), 0, 0, uint32(body.Len()), uint32(len(table)), last, locals, 4, symbolSize)
	body.Bytes(table)
	own := strings.add(".strtab")
	sections.U32(own, uint32(elf.SHT_STRTAB), 0, 0, uint32(body.Len()), uint32(len(strings)), 0, 0, 1, 0)
	body.Bytes(strings)
	body.Align(4)

	machine := elf.EM_PPC
	if p.Machine == program.ARM {
		machine = elf.EM_ARM
	}
	header := binio.NewWriter(binio.BigEndian)
	header.Padded(elf.ELFMAG+"\x01\x02\x01", elf.EI_NIDENT)
	header.U16(uint16(elf.ET_EXEC), uint16(machine))
	header.U32(uint32(elf.EV_CURRENT), p.Entry, headerSize, uint32(body.Len()), 0)
	header.U16(headerSize, segmentSize, uint16(len(p.Sections)), sectionSize, uint16(last+1), uint16(last))
	header.Bytes(segments.Data())
	body.Bytes(sections.Data())
	copy(body.Data(), header.Data())
	return body.Data()
}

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
	kinds := map[program.SymbolKind]elf.SymType{program.Function: elf.STT_FUNC, program.Unsure: elf.STT_OBJECT, program.Import: elf.STT_NOTYPE}
	for _, s := range symbols {
		add(strings.add(s.Name), s.Address, s.Size, elf.STB_GLOBAL, kinds[s.Kind])
	}
	return w.Data(), locals
}
