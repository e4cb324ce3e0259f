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
	const kernel, firstOfRun = 1, 327
	key := uint32(kernel<<16 | firstOfRun)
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
	placed  map[string]uint32 // the addresses of the imports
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

// The areas of memory, in their order.
const (
	codeArea = iota
	dataArea
	zeroedArea
	noArea
)

func (s *section) area() int {
	switch {
	case s.flags&elf.SHF_ALLOC == 0:
		return noArea
	case s.kind == elf.SHT_NOBITS:
		return zeroedArea
	case s.kind != elf.SHT_PROGBITS:
		return noArea
	case s.flags&elf.SHF_EXECINSTR != 0:
		return codeArea
	}
	return dataArea
}

func (l *linker) layOut() error {
	for area := range noArea {
		for i := range l.sections {
			if l.sections[i].area() != area {
				continue
			}
			if err := l.loadSection(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadSection gives a section the next address.
func (l *linker) loadSection(index int) error {
	s := &l.sections[index]
	size := uint32(len(s.data))
	if s.area() == zeroedArea {
		size = s.size
	}
	if int64(l.next)+int64(size) > importsEnd/2 {
		return fault.Damaged("%s of %d bytes would not fit in an M2's memory", s.name, size)
	}
	isCode := s.area() == codeArea
	if isCode && l.header != nil && l.program.Entry == 0 {
		l.program.Entry = l.next + l.entry
	}
	l.bases[index] = l.next
	if size > 0 {
		loaded := program.Section{Name: s.name, Member: s.name, Address: l.next, Size: size, Data: slices.Clone(s.data), Code: isCode}
		l.program.Sections = append(l.program.Sections, loaded)
	}
	const gap, alignment = 4, 0x100 // the gap keeps a pointer to one section's end out of the next
	l.next = uint32(binio.RoundUp(int(l.next+size)+gap, alignment))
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
	// Its fields are the offset of the name, the value, the size, the kind, a spare byte and the section.
	const valueAt, kindAt, sectionAt = 4, 12, 14
	entry := l.sections[table].data[index*symbolSize:]
	s.value = binary.BigEndian.Uint32(entry[valueAt:])
	s.kind = elf.ST_TYPE(entry[kindAt])
	s.section = uint32(binary.BigEndian.Uint16(entry[sectionAt:]))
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
		routine := exported(module{l.module, "export"}, uint32(number))
		kind := program.Unsure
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
