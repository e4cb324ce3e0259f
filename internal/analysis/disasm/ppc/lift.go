package ppc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// The variables that follow the 32 general registers.
const (
	f0      ir.Var = 32
	cr0     ir.Var = 64 // one for each bit
	carry   ir.Var = 96
	link    ir.Var = 97
	counter ir.Var = 98
	scratch ir.Var = 99 // holds a value within one instruction
)

var convention = func() *ir.Convention {
	c := &ir.Convention{Stack: stackPointer, Link: link, Words: ir.Span(3, 10), Floats: ir.Span(f0+1, f0+8),
		Scratch:    slices.Concat([]ir.Var{0}, ir.Span(3, 12), ir.Span(f0, f0+13), ir.Span(cr0, cr0+7), ir.Span(cr0+20, scratch)),
		FirstFloat: f0, Flag: cr0, EndOfFlags: link, StackArguments: 8}
	for i := range ir.Var(32) {
		c.Names[i] = fmt.Sprint("r", i)
		c.Names[f0+i] = fmt.Sprint("f", i)
		c.Names[cr0+i] = fmt.Sprint("cr", i/4, "_", bitNames[i%4])
	}
	c.Names[carry] = "ca"
	c.Names[link] = "lr"
	c.Names[counter] = "ctr"
	return c
}()

// Convention implements ir.Decoder.
func (Decoder) Convention() *ir.Convention { return convention }

// A lifter turns one instruction into statements.
type lifter struct {
	ir.Instruction
	word
	*form
	decoder Decoder
	at      uint32
}

func gpr(n uint32) *ir.Expr { return ir.Var(n).Expr() }
func fpr(n uint32) *ir.Expr { return (f0 + ir.Var(n)).Expr() }
func crb(n uint32) *ir.Expr { return (cr0 + ir.Var(n)).Expr() }

// Lift implements ir.Decoder.
func (d Decoder) Lift(at uint32, callee string) ir.Instruction {
	l := lifter{word: d.word(at), form: d.word(at).form(), decoder: d, at: at}
	switch {
	case l.operands == "J" || l.operands == "j":
		l.branch(callee)
	case l.overflows && l.word&overflowBit != 0:
		l.unknown()
	case l.accesses() && l.transfer(), l.integer(), l.floating(), l.special():
	default:
		l.unknown()
	}
	return l.Instruction
}

// unknown keeps an instruction as assembly, with the registers that it reads and writes.
func (l *lifter) unknown() {
	var reads []*ir.Expr
	var writes []ir.Var
	d, a, b := ir.Var(l.d()), ir.Var(l.a()), ir.Var(l.b())
	for _, letter := range l.operands {
		read := map[rune]ir.Var{'S': d, 'G': f0 + d, 'A': a, '0': a, 'M': a, 'B': b, 'X': f0 + a, 'Y': f0 + b, 'Z': f0 + ir.Var(l.c())}
		if v, ok := read[letter]; ok && (v != 0 || letter != '0' && letter != 'M') {
			reads = append(reads, v.Expr())
		}
		writes = append(writes, map[rune][]ir.Var{'D': {d}, 'F': {f0 + d}, 'a': {a}, 'C': ir.Span(cr0+d, cr0+d+3)}[letter]...)
	}
	switch {
	case l.updates:
		writes = append(writes, a)
	case l.name == "lswi" || l.name == "stswi":
		for i := ir.Var(1); i <= (b+31)%32/4; i++ {
			if l.name == "lswi" {
				writes = append(writes, (d+i)%32)
			} else {
				reads = append(reads, ((d + i) % 32).Expr())
			}
		}
	case l.name == "mtspr" && specialNames[l.spr()] == "xer", l.overflows && strings.ContainsAny(l.name[3:], "ce"):
		writes = append(writes, carry)
	}
	if l.records && l.recordBit() {
		field := cr0
		if l.opcode() != 31 {
			field += 4
		}
		writes = append(writes, ir.Span(field, field+3)...)
	}
	l.Do(ir.Named(ir.Asm, string(l.decoder.AppendText(nil, l.at)), reads...), writes...)
}

// frameHelper matches the kernel's routines that save and restore registers. Those that end in _l also return.
var frameHelper = regexp.MustCompile(`^_(save|rest)(gprs?_|fprs?_|f)(\d\d)(_l)?$`)

func (l *lifter) branch(callee string) {
	options := l.options()
	if options&keepsCounter == 0 {
		l.Before = []ir.Stmt{{Vars: []ir.Var{counter}, Value: counter.Expr().With(ir.Sub, 1)}}
		l.Guard = counter.Expr().With(ir.Ne, 0)
		if options&ifZero != 0 {
			l.Guard = ir.New(ir.IsZero, l.Guard)
		}
	}
	if options&ignoresBit == 0 {
		test := crb(l.a())
		if options&ifTrue == 0 {
			test = ir.New(ir.IsZero, test)
		}
		if l.Guard != nil {
			test = ir.New(ir.AndAlso, l.Guard, test)
		}
		l.Guard = test
	}
	target := ir.Pointer(l.target(l.at))
	if l.name == "bclr" {
		target = link.Expr()
	} else if l.name == "bcctr" {
		target = counter.Expr()
	}
	switch helper := frameHelper.FindStringSubmatch(callee); {
	case helper != nil:
		l.frameHelper(helper[1] == "rest", helper[2][0] == 'f', helper[3], helper[4] != "")
	case !l.links():
		l.Target = target
	case target.Equal(ir.Pointer(l.at + 4)):
		l.Set(link, target)
	default:
		l.Do(ir.New(ir.Invoke, target))
	}
}

func (l *lifter) frameHelper(restores, floats bool, first string, leaves bool) {
	if !restores {
		return
	}
	n, _ := strconv.Atoi(first)
	for _, v := range ir.Span(ir.Var(n), 31) {
		if floats {
			v += f0
		}
		l.Set(v, v.Initial())
	}
	if leaves {
		l.Set(stackPointer, &ir.Expr{Op: ir.Frame})
		l.Target = link.Initial()
	} else if !l.links() {
		l.Target = link.Expr()
	}
}

// immediate returns the signed half word, as an address if it is the low half of one.
func (l *lifter) immediate() *ir.Expr {
	if _, ok := l.decoder.lowHalf(l.at); ok {
		return ir.Pointer(uint32(l.signed()))
	}
	return ir.Number(uint32(l.signed()))
}

func (l *lifter) base() *ir.Expr {
	if l.a() == 0 {
		return ir.Number(0)
	}
	return gpr(l.a())
}

var transfers = map[string]ir.Type{"lwz": ir.Word, "lbz": ir.U8, "lhz": ir.U16, "lha": ir.S16, "lfs": ir.Float,
	"stw": ir.Word, "stb": ir.U8, "sth": ir.U16, "stfs": ir.Float, "stfiw": ir.Word, "lmw": ir.Word, "stmw": ir.Word}

// transfer lifts a load or a store, and reports whether it is of a kind that C has.
func (l *lifter) transfer() bool {
	name := strings.TrimSuffix(strings.TrimSuffix(l.name, "x"), "u")
	kind, known := transfers[name]
	if !known {
		return false
	}
	address, first := ir.New(ir.Add, l.base(), l.immediate()), ir.Var(l.d())
	if l.operands[1] == '0' {
		address = ir.New(ir.Add, l.base(), gpr(l.b()))
	}
	if l.operands[0] == 'F' || l.operands[0] == 'G' {
		first += f0
	}
	last := first
	chains := l.name == "stwu" && l.a() == stackPointer && first == stackPointer
	if strings.HasSuffix(name, "mw") {
		last = 31
	}
	early := l.updates && first != ir.Var(l.a())
	if early {
		l.Set(ir.Var(l.a()), address)
		address = gpr(l.a())
	}
	for v := first; v <= last; v++ {
		switch at := address.With(ir.Add, 4*uint32(v-first)); {
		case name[0] == 'l':
			l.Set(v, ir.Memory(kind, at))
		case name == "stfiw":
			l.Store(kind, at, ir.Named(ir.Intrinsic, "as_int", v.Expr()))
		default:
			l.Store(kind, at, v.Expr())
			l.Stmts[len(l.Stmts)-1].Links = chains
		}
	}
	if l.updates && !early {
		l.Set(ir.Var(l.a()), address)
	}
	return true
}

func (l *lifter) compare(field uint32, less, more, same ir.Op, a, b *ir.Expr) {
	last := ir.Named(ir.Intrinsic, "summary_overflow")
	if same == ir.FloatEq {
		last = ir.Named(ir.Intrinsic, "isunordered", a, b)
	}
	for i, bit := range []*ir.Expr{ir.New(less, a, b), ir.New(more, a, b), ir.New(same, a, b), last} {
		l.Set(cr0+ir.Var(field)+ir.Var(i), bit)
	}
}

// special lifts comparisons, the moves of special registers and system calls, and reports whether it is one of those.
func (l *lifter) special() bool {
	moved := map[string]ir.Var{"lr": link, "ctr": counter}[specialNames[l.spr()]]
	switch {
	case l.name == "cmpw":
		l.compare(l.d(), ir.Lt, ir.Gt, ir.Eq, gpr(l.a()), gpr(l.b()))
	case l.name == "cmpwi":
		l.compare(l.d(), ir.Lt, ir.Gt, ir.Eq, gpr(l.a()), ir.Number(uint32(l.signed())))
	case l.name == "cmplw":
		l.compare(l.d(), ir.LtU, ir.GtU, ir.Eq, gpr(l.a()), gpr(l.b()))
	case l.name == "cmplwi":
		l.compare(l.d(), ir.LtU, ir.GtU, ir.Eq, gpr(l.a()), ir.Number(uint32(l.word)&0xFFFF))
	case l.name == "fcmpu" || l.name == "fcmpo":
		l.compare(l.d(), ir.FloatLt, ir.FloatGt, ir.FloatEq, fpr(l.a()), fpr(l.b()))
	case l.name == "mfspr" && moved != 0:
		l.Set(ir.Var(l.d()), moved.Expr())
	case l.name == "mtspr" && moved != 0:
		l.Set(moved, gpr(l.d()))
	case l.name == "mcrf":
		for i := range uint32(4) {
			l.Set(cr0+ir.Var(l.d()+i), crb(l.a()+i))
		}
	case l.name == "mtcrf":
		for i := range uint32(32) {
			if l.word>>(19-i/4)&1 != 0 {
				l.Set(cr0+ir.Var(i), gpr(l.d()).With(ir.And, 1<<(31-i)).With(ir.Ne, 0))
			}
		}
	case l.name == "mfcr":
		l.Set(ir.Var(l.d()), l.conditionRegister())
	case l.operands == "xyz":
		l.Set(cr0+ir.Var(l.d()), l.logic())
	case l.name == "rfi":
		l.unknown()
		l.Target = link.Initial()
	case l.name == "sc" && l.decoder.returnsToCaller(l.at):
		l.Target = ir.Named(ir.Intrinsic, "system_call", gpr(0))
	case l.name == "sc":
		l.Do(ir.New(ir.Invoke, ir.Named(ir.Intrinsic, "system_call", gpr(0))))
	default:
		return false
	}
	return true
}

// conditionRegister gives only the bit that the next instruction keeps, where that is how a comparison becomes a number.
func (l *lifter) conditionRegister() *ir.Expr {
	if next := l.decoder.word(l.at + 4); next.opcode() == 21 && next.d() == l.d() && next.a() == l.d() && next.c() == next.e() {
		bit := (next.c() + next.b()) % 32
		return crb(bit).With(ir.Shl, 31-bit)
	}
	var compared []*ir.Expr
	for bit := range uint32(32) {
		if bitNames[bit%4] != "so" {
			compared = append(compared, crb(bit))
		}
	}
	return ir.Named(ir.Asm, string(l.decoder.AppendText(nil, l.at)), compared...)
}

func (l *lifter) logic() (value *ir.Expr) {
	a, b := crb(l.a()), crb(l.b())
	if strings.HasSuffix(l.name, "c") {
		b = ir.New(ir.IsZero, b)
	}
	switch {
	case l.name == "crxor" || l.name == "creqv":
		value = ir.New(ir.Ne, a, b)
		if l.a() == l.b() {
			value = ir.Number(0)
		}
	case a.Equal(b):
		value = a
	case strings.Contains(l.name, "and"):
		value = ir.New(ir.AndAlso, a, b)
	default:
		value = ir.New(ir.OrElse, a, b)
	}
	if l.name[2] == 'n' || l.name == "creqv" {
		return ir.New(ir.IsZero, value)
	}
	return value
}
