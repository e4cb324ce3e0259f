package arm

import (
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// transfer lifts a single load or store.
func (l *lifter) transfer() {
	n := ir.Var(l.n())
	d := ir.Var(l.d())
	kind := either(l.bytewise(), ir.U8, ir.Word)
	offset := ir.Number(uint32(l.word) & 0xFFF)
	if l.hasRegisterOffset() {
		offset, _ = l.shifter()
	}
	moved := ir.New(either(l.upwards(), ir.Add, ir.Sub), l.read(l.n()), offset)
	address := either(l.before(), moved, l.read(l.n()))
	updates := l.writesBack() || !l.before()
	if !l.loads() {
		l.Store(kind, address, l.stored(l.d()))
		if updates {
			l.Set(n, moved)
		}
		return
	}
	into := either(d == pc || updates && (d == n || l.hasRegisterOffset() && l.m() == l.d()), result, d)
	l.Set(into, ir.Memory(kind, address))
	if updates {
		l.Set(n, moved)
	}
	if d == pc {
		l.jump(result.Expr(), false)
	} else if into != d {
		l.Set(d, result.Expr())
	}
}

// transferMany lifts a load or store of several registers.
func (l *lifter) transferMany() {
	n, size := ir.Var(l.n()), 4*uint32(bits.OnesCount16(uint16(l.word)))
	var listed []ir.Var
	for r := range ir.Var(16) {
		if l.bit(int(r)) {
			listed = append(listed, r)
		}
	}
	if l.ofOtherMode() && !(l.loads() && l.bit(pc)) { // the registers of another mode
		reads := []*ir.Expr{l.read(l.n())}
		for i := 0; i < len(listed) && !l.loads(); i++ {
			reads = append(reads, l.stored(uint32(listed[i])))
		}
		l.Do(l.asm(reads...), slices.Concat(either(l.loads(), listed, nil), either(l.writesBack(), []ir.Var{n}, nil))...)
		return
	}
	from := l.read(l.n())
	if l.loads() && l.bit(int(n)) {
		l.Set(base, from)
		from = base.Expr()
	}
	offset := either(l.upwards(), 0, -size) + either[uint32](l.before() == l.upwards(), 4, 0)
	moved := from.With(ir.Add, either(l.upwards(), size, -size))
	const frameRegisters = 1<<fp | 1<<ip | 1<<lr | 1<<pc
	for i, r := range listed {
		if address := from.With(ir.Add, offset+4*uint32(i)); l.loads() {
			l.Set(either(r == pc, result, r), ir.Memory(ir.Word, address))
		} else {
			l.Store(ir.Word, address, either(r == n && i > 0 && l.writesBack(), moved, l.stored(uint32(r))))
			l.Stmts[i].Links = n == sp && l.word&frameRegisters == frameRegisters && (r == ip || r == pc)
		}
	}
	if l.writesBack() && !(l.loads() && l.bit(int(n))) {
		l.Set(n, moved)
	}
	if l.loads() && l.bit(pc) {
		if l.ofOtherMode() {
			l.Do(l.asm())
		}
		l.jump(result.Expr(), false)
	}
}
