package elf

import (
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

//go:embed exports.txt
var exportTable string

// systemExports are by module and number.
var systemExports = sync.OnceValue(func() map[uint32]program.Routine {
	routines := program.Routines(exportTable)
	// The kernel has a run of routines that save or restore the registers from each of 14 to 31 upwards.
	key := uint32(1<<16 | 327)
	for _, verb := range []string{"_rest", "_save"} {
		for _, family := range []string{"fpr_%d_l", "fprs_%d_l", "f%d", "gpr_%d", "gpr_%d_l", "gprs_%d_l"} {
			for register := 14; register < 32; register++ {
				routine := program.Routine{Name: fmt.Sprintf(verb+family, register)}
				if verb == "_rest" && strings.HasSuffix(family, "_l") { // it returns to the caller's caller
					routine.Signature = "n:"
				}
				routines[key] = routine
				key++
			}
		}
	}
	return routines
})

const (
	// The file gives every section the address 0. At this base an offset in .text can still be read off an address.
	textBase       = 0x100000
	importsEnd     = 1 << 25 // as far as a branch reaches
	variableSize   = 0x1000  // set aside for an import that is not just called, and may be a structure
	relocationSize = 12
	symbolSize     = 16
)

// A linker lays out a file's sections, followed by a place for each import.
type linker struct {
	*file
	program *program.Program
	bases   []uint32 // by section; 0 if it is not loaded
	next    uint32
	placed  map[string]uint32
	losses  fault.Losses
}

func load(src *format.Source) (*program.Program, error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	l := &linker{file: f, bases: make([]uint32, len(f.sections)), next: textBase, placed: map[string]uint32{},
		program: &program.Program{Machine: program.PowerPC, Relocations: map[uint32]program.Relocation{}}}
	l.losses.Add(err)
	if err := l.layOut(); err != nil {
		return nil, fault.Join(l.losses.Err(), err)
	}
	l.nameSymbols()
	imports := l.next
	for _, s := range f.sections {
		if s.kind == elf.SHT_RELA && l.base(s.info) != 0 {
			for entry := range slices.Chunk(s.data[:len(s.data)-len(s.data)%relocationSize], relocationSize) {
				l.losses.Add(l.relocate(&s, entry))
			}
		}
	}
	if l.next > imports {
		l.program.Sections = append(l.program.Sections, program.Section{Name: ".imports", Address: imports, Size: l.next - imports})
	}
	return l.program, l.losses.Err()
}

func (l *linker) base(section uint32) uint32 {
	if section >= uint32(len(l.bases)) {
		return 0
	}
	return l.bases[section]
}

func (l *linker) layOut() error {
	rank := func(s section) int {
		switch {
		case s.kind == elf.SHT_NOBITS:
			return 2
		case s.kind != elf.SHT_PROGBITS:
			return -1
		case s.flags&elf.SHF_EXECINSTR != 0:
			return 0
		}
		return 1
	}
	for turn := range 3 {
		for i, s := range l.sections {
			if rank(s) != turn || s.flags&elf.SHF_ALLOC == 0 {
				continue
			}
			placed := program.Section{Name: s.name, Address: l.next, Size: uint32(len(s.data)), Data: slices.Clone(s.data), Code: turn == 0}
			placed.Member = s.name
			if s.kind == elf.SHT_NOBITS {
				placed.Size = s.size
			}
			if int64(l.next)+int64(placed.Size) > importsEnd/2 {
				return fault.Damaged("%s of %d bytes would not fit in an M2's memory", s.name, placed.Size)
			}
			if placed.Code && l.header != nil && l.program.Entry == 0 {
				l.program.Entry = l.next + l.entry
			}
			l.bases[i] = l.next
			if placed.Size > 0 {
				l.program.Sections = append(l.program.Sections, placed)
			}
			l.next = uint32(binio.RoundUp(int(l.next+placed.Size)+4, 0x100))
		}
	}
	return nil
}

type symbol struct {
	name    string
	value   uint32
	kind    elf.SymType
	section uint32
}

// symbol reads an entry of a symbol table.
func (l *linker) symbol(table, index uint32) (s symbol, ok bool) {
	if table >= uint32(len(l.sections)) || index >= uint32(len(l.sections[table].data)/symbolSize) {
		return s, false
	}
	entry := l.sections[table].data[index*symbolSize:]
	s = symbol{value: binary.BigEndian.Uint32(entry[4:]), kind: elf.ST_TYPE(entry[12]), section: uint32(binary.BigEndian.Uint16(entry[14:]))}
	if names := l.sections[table].link; names < uint32(len(l.sections)) {
		s.name = textAt(l.sections[names].data, binary.BigEndian.Uint32(entry))
	}
	return s, true
}

func (l *linker) nameSymbols() {
	add := func(routine program.Routine, section, offset uint32, kind program.SymbolKind) {
		if base := l.base(section); base != 0 && routine.Name != "" {
			l.program.Symbols = append(l.program.Symbols, program.Symbol{Routine: routine, Address: base + offset, Kind: kind})
		}
	}
	for table, s := range l.sections {
		for index := 0; s.kind == elf.SHT_SYMTAB && index < len(s.data)/symbolSize; index++ {
			if entry, _ := l.symbol(uint32(table), uint32(index)); entry.kind == elf.STT_FUNC {
				add(program.Routine{Name: entry.name}, entry.section, entry.value, program.Function)
			} else if entry.kind < elf.STT_FUNC {
				add(program.Routine{Name: entry.name}, entry.section, entry.value, program.Unsure)
			}
		}
	}
	for number, export := range l.exports {
		routine, kind := exported(module{l.module, "export"}, uint32(number)), program.Unsure
		if routine.Signature != "" {
			kind = program.Function
		}
		add(routine, export>>24, export&0xFFFFFF, kind)
	}
}

func exported(m module, number uint32) program.Routine {
	if routine, known := systemExports()[m.id<<16|number]; known && m.id|number <= 0xFFFF {
		return routine
	}
	return program.Routine{Name: fmt.Sprintf("%s#%d", m.name, number)}
}

// systemRoutines are by name, for object files.
var systemRoutines = sync.OnceValue(func() map[string]string {
	signatures := map[string]string{}
	for _, routine := range systemExports() {
		signatures[routine.Name] = routine.Signature
	}
	return signatures
})

// addressOf gives an import an address.
func (l *linker) addressOf(routine program.Routine, kind elf.R_PPC) uint32 {
	if l.placed[routine.Name] == 0 {
		size := uint32(4)
		if kind != elf.R_PPC_REL24 && routine.Signature == "" && l.next < importsEnd {
			size = variableSize
		}
		l.program.Symbols = append(l.program.Symbols, program.Symbol{Routine: routine, Address: l.next, Size: size, Kind: program.Import})
		l.placed[routine.Name], l.next = l.next, l.next+size
	}
	return l.placed[routine.Name]
}

// resolve returns the address that a relocation's info names, or 0, and its type as standard ELF numbers it.
func (l *linker) resolve(table *section, info uint32) (uint32, elf.R_PPC) {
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
	} else if s.name != "" {
		return l.addressOf(program.Routine{Name: s.name, Signature: systemRoutines()[s.name]}, kind), kind
	}
	return 0, kind
}

func (l *linker) relocate(table *section, entry []byte) error {
	offset, info := binary.BigEndian.Uint32(entry), binary.BigEndian.Uint32(entry[4:])
	target, kind := l.resolve(table, info)
	if target == 0 {
		return fault.Damaged("%s: a relocation's info %08X names no section, import or symbol", table.name, info)
	}
	target += binary.BigEndian.Uint32(entry[8:])
	at := l.base(table.info) + offset
	size, value, mask, part := 2, target, uint32(0xFFFF), program.High
	switch kind {
	case elf.R_PPC_ADDR32:
		size, mask, part = 4, 0xFFFFFFFF, program.Whole
	case elf.R_PPC_ADDR16_LO:
		part = program.Low
	case elf.R_PPC_ADDR16_HI:
		value >>= 16
	case elf.R_PPC_ADDR16_HA:
		value = (value + 0x8000) >> 16
	case elf.R_PPC_REL24:
		size, value, mask, part = 4, target-at, 0x03FFFFFC, program.Branch
	case elf.R_PPC_REL14, elf.R_PPC_REL14_BRTAKEN, elf.R_PPC_REL14_BRNTAKEN:
		size, value, mask, part = 4, target-at, 0xFFFC, program.Branch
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
