package elf

import (
	"debug/elf"
	"encoding/binary"

	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/fault"
)

// addressOf gives an import an address.
func (l *linker) addressOf(routine program.Routine, kind elf.R_PPC) uint32 {
	if l.placed[routine.Name] == 0 {
		size := uint32(4)
		if kind != elf.R_PPC_REL24 && routine.Signature == "" && l.next < importsEnd {
			size = variableSize
		}
		l.program.Symbols = append(l.program.Symbols, program.Symbol{Routine: routine, Address: l.next, Size: size, Kind: program.Import})
		l.placed[routine.Name] = l.next
		l.next += size
	}
	return l.placed[routine.Name]
}

// resolve returns the address that a relocation's info names, or 0, and its type as standard ELF numbers it.
func (l *linker) resolve(table *section, info uint32) (uint32, elf.R_PPC) {
	// The M2 has kinds of its own, whose top three bits say what the rest of info is: a section, or a module and its export.
	const bySection, byImport, wholeWord = 0xA0, 0xC0, 0x1A
	kind := elf.R_PPC(info & 0x1F)
	switch info & 0xE0 {
	case bySection:
		if kind == wholeWord {
			kind = elf.R_PPC_ADDR32
		}
		return l.base(info >> 8), kind
	case byImport:
		if index := int(info >> 24); index < len(l.imports) {
			return l.addressOf(exported(l.imports[index], info>>8&0xFFFF), kind), kind
		}
		return 0, kind
	}
	s, ok := l.symbol(table.link, info>>8)
	kind = elf.R_PPC(info & 0xFF)
	if ok && l.base(s.section) != 0 {
		return l.base(s.section) + s.value, kind
	}
	if s.name != "" {
		return l.addressOf(program.Routine{Name: s.name, Signature: systemRoutines()[s.name]}, kind), kind
	}
	return 0, kind
}

// relocate applies one entry of a table, which is an offset, an info and a number to add.
func (l *linker) relocate(table *section, entry []byte) error {
	offset := binary.BigEndian.Uint32(entry)
	info := binary.BigEndian.Uint32(entry[4:])
	target, kind := l.resolve(table, info)
	if target == 0 {
		return fault.Damaged("%s: a relocation's info %08X names no section, import or symbol", table.name, info)
	}
	target += binary.BigEndian.Uint32(entry[8:])
	at := l.base(table.info) + offset
	// Most change a half word, and the others some bits of a word.
	size, part := 2, program.High
	value, mask := target, uint32(0xFFFF)
	switch kind {
	case elf.R_PPC_ADDR32:
		size, part = 4, program.Whole
		mask = 0xFFFFFFFF
	case elf.R_PPC_ADDR16_LO:
		part = program.Low
	case elf.R_PPC_ADDR16_HI:
		value >>= 16
	case elf.R_PPC_ADDR16_HA: // the low half that is added to it counts as signed
		value = (value + 0x8000) >> 16
	case elf.R_PPC_REL24:
		size, part = 4, program.Branch
		value, mask = target-at, 0x03FFFFFC
	case elf.R_PPC_REL14, elf.R_PPC_REL14_BRTAKEN, elf.R_PPC_REL14_BRNTAKEN:
		size, part = 4, program.Branch
		value, mask = target-at, 0xFFFC
		if value+0x8000 > 0xFFFF {
			return fault.Unsupported("%s: a conditional branch cannot reach its import", table.name)
		}
	default:
		return fault.Unsupported("%s: relocations of type %#x are left undone", table.name, info&0xFF)
	}
	if int64(offset)+int64(size) > int64(len(l.sections[table.info].data)) || len(l.program.From(at)) < size {
		return fault.Damaged("%s: a relocation at %d lies outside its section", table.name, offset)
	}
	if field := l.program.From(at); size == 2 {
		binary.BigEndian.PutUint16(field, uint16(value))
		at &^= 3
	} else {
		binary.BigEndian.PutUint32(field, binary.BigEndian.Uint32(field)&^mask|value&mask)
	}
	l.program.Relocations[at] = program.Relocation{Target: target, Part: part}
	return nil
}
