package aif

import (
	_ "embed"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

var (
	//go:embed swis.txt
	swiTable string
	//go:embed vectors.txt
	vectorTable string

	swis    = sync.OnceValue(func() map[uint32]program.Routine { return program.Routines(swiTable) })
	vectors = sync.OnceValue(func() map[uint32]program.Routine { return program.Routines(vectorTable) })
)

// load gives the image at address 0, so that an address is an offset in it.
func load(src *format.Source) (*program.Program, error) {
	f, err := read(src)
	if f == nil || err != nil && len(f.code()) == 0 {
		return nil, err
	}
	f.relocateToZero()
	p := &program.Program{Machine: program.ARM, Entry: uint32(f.entry), SystemCalls: swis(),
		Symbols: embeddedNames(f.code()), Relocations: make(map[uint32]program.Relocation, len(f.relocations))}
	add := func(name, member string, at, size int64, data []byte) {
		if size > 0 {
			p.Sections = append(p.Sections, program.Section{
				Name: name, Member: member, Address: uint32(at), Size: uint32(size), Data: data, Code: name == ".text"})
		}
	}
	data := f.part(f.readOnly, f.data)
	add(".text", "code", headersSize, int64(len(f.code())), f.code())
	add(".data", "data", f.readOnly, int64(len(data)), data)
	add(".bss", "", f.readOnly+f.data, f.bss, nil)
	for _, at := range f.relocations {
		if len(p.From(at)) >= 4 { // the others are in the debug area
			p.Relocations[at] = program.Relocation{Target: p.Word(at), Part: program.Whole}
		}
	}
	nameKernelCalls(p)
	return p, err
}

// relocateToZero does what the program's own relocation code would. The SDK links for 0, but homebrew often for 0x80.
func (f *file) relocateToZero() {
	if f.base == 0 {
		return
	}
	f.image = slices.Clone(f.image) // it may be the source's own bytes
	for _, at := range f.relocations {
		if word := f.part(int64(at), 4); len(word) == 4 {
			binary.BigEndian.PutUint32(word, binary.BigEndian.Uint32(word)-f.base)
		}
	}
}

// embeddedNames finds the names that the compiler can put before functions.
func embeddedNames(code []byte) (symbols []program.Symbol) {
	for at := 4; at+4 < len(code); at += 4 {
		size := int(binary.BigEndian.Uint32(code[at:]) ^ program.NameMark)
		if size <= 0 || size > min(at, program.LongestName) || size%4 != 0 {
			continue
		}
		name := strings.TrimRight(string(code[at-size:at]), "\x00")
		if zeros := size - len(name); name != "" && binio.IsPrintable(name) && zeros >= 1 && zeros <= 4 {
			address := uint32(headersSize + at + 4)
			symbols = append(symbols, program.Symbol{Routine: program.Routine{Name: name}, Address: address, Kind: program.Function})
		}
	}
	return symbols
}

// Instructions, with zeros for their registers and offsets.
const (
	movRegister = 0xE1A00000
	movLRPC     = 0xE1A0E00F
	loadWord    = 0xE5900000
	storeWord   = 0xE5800000
	loadPCBelow = 0xE510F000
	pushWithLR  = 0xE92D4000
)

// loadedAddress returns the pointer that "ldr rN, [pc, #k]" loads, and N.
func loadedAddress(p *program.Program, at uint32) (address, register uint32) {
	const loadBelowPC, upwards = 0xE51F0000, 1 << 23
	word := p.Word(at)
	if word&^(upwards|0xFFFF) != loadBelowPC {
		return 0, 0
	}
	offset := word & 0xFFF
	if word&upwards == 0 {
		offset = -offset
	}
	return p.Relocations[at+8+offset].Target, word >> 12 & 15
}

// kernelBase finds the variable in which the start-up code keeps r7.
func kernelBase(p *program.Program) uint32 {
	const searched = 64 // bytes from the entry point
	held := uint32(7)   // the register that has the base
	for at := p.Entry; at < p.Entry+searched; at += 4 {
		if word := p.Word(at); word&^0xF000 == movRegister|7 {
			held = word >> 12 & 15
		}
		if address, r := loadedAddress(p, at); address != 0 && p.Word(at+4) == storeWord|r<<16|held<<12 {
			return address
		}
	}
	return 0
}

// nameKernelCalls names the stubs that do nothing but go through the table below the kernel's base.
func nameKernelCalls(p *program.Program) {
	base := kernelBase(p)
	if p.SectionAt(base) == nil {
		return
	}
	p.Symbols = append(p.Symbols, program.Symbol{Routine: program.Routine{Name: "KernelBase"}, Address: base})
	for at := uint32(headersSize); p.InCode(at); at += 4 {
		address, r := loadedAddress(p, at)
		if address != base || p.Word(at+4) != loadWord|r<<16|r<<12 {
			continue
		}
		start, jump := at, p.Word(at+8)
		if jump == movLRPC && p.Word(at-4) == pushWithLR|1<<r {
			start, jump = at-4, p.Word(at+12)
		}
		const kernel = 1 << 16 // its group in the table
		routine, known := vectors()[kernel|jump&0xFFF/4]
		if known && jump&^0xFFF == loadPCBelow|r<<16 && endsCode(p, start-4) {
			p.Symbols = append(p.Symbols, program.Symbol{Routine: routine, Address: start, Kind: program.Function})
		}
	}
}

// endsCode reports whether a word cannot run on into the next: it is a pointer, a jump or a return.
func endsCode(p *program.Program, at uint32) bool {
	word := p.Word(at)
	switch {
	case p.Relocations[at].Part != 0,
		word>>24 == 0xEA,              // b
		word == 0xE1A0F00E,            // mov pc, lr
		word&0xFE108000 == 0xE8108000: // ldm with pc
		return true
	}
	return word&0xFC10F000 == 0xE410F000 && p.Word(at-4) != movLRPC // ldr pc, unless it is a call
}
