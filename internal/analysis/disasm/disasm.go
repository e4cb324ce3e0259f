// Package disasm finds the functions of a program, and lists them as assembly or as pseudocode.
package disasm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/analysis/disasm/arm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/disasm/ppc"
	"github.com/trowel/trowel/internal/analysis/disasm/pseudo"
	"github.com/trowel/trowel/internal/analysis/program"
)

// A Listing is a program with its code told from its data. It is safe for concurrent use.
type Listing struct {
	program *program.Program
	decoder ir.Decoder
	blocks  []Block

	marks    [][]mark // by section and word
	symbols  map[uint32]*program.Symbol
	uses     map[uint32][]uint32 // by address, the instructions and pointers that refer to it
	accessed map[uint32]uint8    // the size of what is loaded or stored there
	written  map[uint32]bool
	taken    map[uint32]bool // the addresses that the program holds as values, and so may use in ways that cannot be seen
	labels   func() []uint32 // the addresses that are named or used, in order

	decompiler func() *pseudo.Decompiler
}

// The kinds of Block.
const (
	Function = "function"
	Data     = "data"
	Import   = "import"
)

// A Block is a function with the constants that follow it, a stretch of data, or an import.
type Block struct {
	Name, Kind    string
	Address, Size uint32
}

// New analyses a program.
func New(p *program.Program) *Listing {
	l := &Listing{program: p, symbols: map[uint32]*program.Symbol{},
		uses: map[uint32][]uint32{}, accessed: map[uint32]uint8{}, written: map[uint32]bool{}, taken: map[uint32]bool{}}
	if p.Machine == program.ARM {
		l.decoder = arm.Decoder{Program: p}
	} else {
		l.decoder = ppc.New(p)
	}
	named := map[string]bool{}
	for _, symbol := range p.Symbols {
		if l.symbols[symbol.Address] == nil && symbol.Name != "" {
			symbol.Name = identifier(symbol.Name)
			if named[symbol.Name] {
				symbol.Name += fmt.Sprintf("_%x", symbol.Address)
			}
			l.symbols[symbol.Address], named[symbol.Name] = &symbol, true
		}
	}
	l.labels = sync.OnceValue(l.findLabels)
	l.decompiler = sync.OnceValue(func() *pseudo.Decompiler { return pseudo.New(p, l.decoder, source{l}, l.functionStarts()) })
	l.discover()
	l.divide()
	return l
}

// identifier keeps a name from a file to characters that are safe anywhere.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || strings.ContainsRune(".$#@:", r) {
			return r
		}
		return '_'
	}, name)
}

// divide cuts the program into blocks.
func (l *Listing) divide() {
	for _, at := range l.functionStarts() {
		l.blocks = append(l.blocks, Block{Kind: Function, Address: at})
	}
	for at := range l.symbols {
		if l.isImport(at) {
			l.blocks = append(l.blocks, Block{Kind: Import, Address: at})
		}
	}
	for _, s := range l.program.Sections {
		if s.Size > 0 && !l.startsFunction(s.Address) && !l.isImport(s.Address) {
			l.blocks = append(l.blocks, Block{Name: identifier(s.Name), Kind: Data, Address: s.Address})
		}
	}
	slices.SortFunc(l.blocks, func(a, b Block) int { return cmp.Compare(a.Address, b.Address) })
	for i := range l.blocks {
		b := &l.blocks[i]
		section := l.program.SectionAt(b.Address)
		b.Size = section.Address + section.Size - b.Address
		if i+1 < len(l.blocks) {
			b.Size = min(b.Size, l.blocks[i+1].Address-b.Address)
		}
		if b.Kind != Data {
			b.Name = l.name(b.Address)
		}
	}
}

func (l *Listing) startsFunction(at uint32) bool { return l.is(at, isFunction) && l.is(at, isCode) }

// Blocks returns all blocks, in the order of their addresses. The caller must not change them.
func (l *Listing) Blocks() []Block { return l.blocks }

// BlockAt returns the block that holds an address.
func (l *Listing) BlockAt(at uint32) (Block, bool) {
	i, found := slices.BinarySearchFunc(l.blocks, at, func(b Block, at uint32) int { return cmp.Compare(b.Address, at) })
	if !found {
		i--
	}
	if i < 0 || at-l.blocks[i].Address >= l.blocks[i].Size {
		return Block{}, false
	}
	return l.blocks[i], true
}

// Find returns the address that a name of the listing, or a number in hex, stands for.
func (l *Listing) Find(name string) (uint32, bool) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if i := slices.IndexFunc(l.blocks, func(b Block) bool { return same(b.Name, name) }); i >= 0 {
			return l.blocks[i].Address, true
		}
	}
	name = strings.ToLower(name)
	for _, prefix := range []string{"0x", "sub_", "loc_", "g_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	at, err := strconv.ParseUint(name, 16, 32)
	return uint32(at), err == nil
}

// name returns what the listing calls an address.
func (l *Listing) name(at uint32) string {
	prefix := "g_"
	switch {
	case l.symbols[at] != nil:
		return l.symbols[at].Name
	case at == l.program.Entry && at != 0:
		return "start"
	case l.startsFunction(at):
		prefix = "sub_"
	case l.is(at, isCode):
		prefix = "loc_"
	case l.program.SectionAt(at) == nil:
		prefix = "0x"
	default:
		if b, _ := l.BlockAt(at); b.Kind == Import {
			return fmt.Sprintf("%s+%d", b.Name, at-b.Address)
		}
	}
	return prefix + strconv.FormatUint(uint64(at), 16)
}

// Symbols returns a name for every function and import, and for the data that is named or used.
func (l *Listing) Symbols() (symbols []program.Symbol) {
	add := func(at, size uint32, kind program.SymbolKind) {
		symbols = append(symbols, program.Symbol{Routine: program.Routine{Name: l.name(at)}, Address: at, Size: size, Kind: kind})
	}
	for _, b := range l.blocks {
		switch b.Kind {
		case Import:
			add(b.Address, b.Size, program.Import)
		case Function:
			size := b.Size &^ 3
			for !l.is(b.Address+size-4, isCode) {
				size -= 4
			}
			add(b.Address, size, program.Function)
		}
	}
	for _, at := range l.labels() {
		if b, ok := l.BlockAt(at); ok && b.Kind != Import && !l.is(at&^3, isCode) {
			add(at, 0, program.Unsure)
		}
	}
	return symbols
}

// IsCode reports whether an instruction was found at an address.
func (l *Listing) IsCode(at uint32) bool { return l.is(at, isCode) }
