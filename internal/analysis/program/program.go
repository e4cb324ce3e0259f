// Package program describes an executable as it stands in memory, whatever file it came from.
package program

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// Machine is a big-endian processor of 32 bits.
type Machine string

// The processors.
const (
	ARM     Machine = "arm"
	PowerPC Machine = "powerpc"
)

// A Program is an executable, loaded and relocated.
type Program struct {
	Machine Machine
	// Sections are in the order of their addresses, and do not overlap.
	Sections []Section
	Entry    uint32 // 0 if there is none
	Symbols  []Symbol
	// Relocations are by the address of the word that they changed. They tell pointers from numbers.
	Relocations map[uint32]Relocation
	// SystemCalls are by the number in the instruction.
	SystemCalls map[uint32]Routine
}

// A Section is a range of memory. One with no Data is filled with zeros, or stands for other modules.
type Section struct {
	Name          string
	Address, Size uint32
	Data          []byte
	Code          bool
	// Member names the member of the file that holds its bytes, before relocation.
	Member string
}

// A Symbol is a name that the file gives to an address.
type Symbol struct {
	Routine
	Address, Size uint32 // the size may be 0
	Kind          SymbolKind
}

// SymbolKind says what a Symbol names.
type SymbolKind uint8

// The kinds of symbol. Unsure is for a name in a section of code that may as well be a table's.
const (
	Unsure SymbolKind = iota
	Function
	Import
)

// ARM's compiler can put a function's name before its code. The word between them is NameMark plus the name's padded size.
const (
	NameMark    = 0xFF000000
	LongestName = 256
)

// A Routine is a name, and how it is called if that is known.
type Routine struct {
	Name string
	// Signature is a letter for the result, a colon, and a letter for each argument: i for a word, f for a float,
	// v for no result, n for never returning, and a last dot for further arguments.
	Signature string
}

// A Relocation says that a word holds an address, or a part of one.
type Relocation struct {
	Target uint32
	Part   Part
}

// Part says how much of an address a word holds.
type Part uint8

// The parts.
const (
	Whole Part = iota + 1
	Low
	High
	Branch
)

// SectionAt returns the section that holds an address, or nil.
func (p *Program) SectionAt(address uint32) *Section {
	for i := range p.Sections {
		if s := &p.Sections[i]; address-s.Address < s.Size {
			return s
		}
	}
	return nil
}

// From returns the bytes from an address to the end of its section.
func (p *Program) From(address uint32) []byte {
	if s := p.SectionAt(address); s != nil && s.Data != nil {
		return s.Data[address-s.Address:]
	}
	return nil
}

// Word returns the word at an address, or 0.
func (p *Program) Word(address uint32) uint32 {
	if data := p.From(address); len(data) >= 4 {
		return binary.BigEndian.Uint32(data)
	}
	return 0
}

// InCode reports whether an instruction could stand at an address.
func (p *Program) InCode(address uint32) bool {
	s := p.SectionAt(address)
	return s != nil && s.Code && address%4 == 0 && s.Size-(address-s.Address) >= 4
}

// Routines reads a table of ours whose lines hold a group, a number, a name and perhaps a signature.
// The key is the group times 65536, plus the number.
func Routines(table string) map[uint32]Routine {
	routines := make(map[uint32]Routine, strings.Count(table, "\n"))
	for line := range strings.Lines(table) {
		fields := append(strings.Fields(line), "")
		if len(fields) < 4 || line[0] == '#' {
			continue
		}
		group, _ := strconv.Atoi(fields[0])
		number, _ := strconv.Atoi(fields[1])
		routines[uint32(group<<16|number)] = Routine{fields[2], fields[3]}
	}
	return routines
}
