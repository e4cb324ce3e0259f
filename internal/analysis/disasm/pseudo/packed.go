package pseudo

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// packed is a function's blocks as a row of numbers. All functions wait in this form between the steps that work on
// them, since as trees they take ten times the memory, which the garbage collector would go through again and again.
type packed struct {
	numbers []byte   // as varints
	names   []string // of expressions
	blocks  int
}

// The marks of a packed statement.
const (
	hasPlace = 1 << iota
	isLink
	isKept
)

func pack(blocks []*block) *packed {
	p := &packed{numbers: make([]byte, 0, 1024), blocks: len(blocks)}
	for _, b := range blocks {
		p.put(b.at, uint32(b.ending), uint32(len(b.next)))
		for _, n := range b.next {
			p.put(uint32(n.index))
		}
		p.putExprs(b.keys)
		p.put(uint32(len(b.stmts)))
		for i := range b.stmts {
			p.putStmt(&b.stmts[i], b.at)
		}
	}
	p.numbers = slices.Clone(p.numbers) // without the room to spare
	return p
}

func (p *packed) put(numbers ...uint32) {
	for _, n := range numbers {
		p.numbers = binary.AppendUvarint(p.numbers, uint64(n))
	}
}

func (p *packed) putStmt(s *stmt, blockAt uint32) {
	var marks uint32
	if s.Place != nil {
		marks |= hasPlace
	}
	if s.Links {
		marks |= isLink
	}
	if s.keep {
		marks |= isKept
	}
	p.put(s.at-blockAt, marks, uint32(len(s.Vars)))
	for _, v := range s.Vars {
		p.put(uint32(v))
	}
	p.putExpr(s.Value)
	if s.Place != nil {
		p.putExpr(s.Place)
	}
}

func (p *packed) putExpr(e *ir.Expr) {
	p.put(uint32(e.Op), e.Value)
	if e.IsLeaf() {
		return
	}
	p.put(uint32(e.Type))
	if e.IsNamed() {
		p.names = append(p.names, e.Name)
	}
	p.putExprs(e.Args)
}

func (p *packed) putExprs(list []*ir.Expr) {
	p.put(uint32(len(list)))
	for _, e := range list {
		p.putExpr(e)
	}
}

type unpacker struct {
	packed // what is left of it
	*room
}

// unpack returns a copy of the blocks, with their predecessors.
func (r *room) unpack(p *packed) []*block {
	u := unpacker{*p, r}
	all, list := r.blocks.take(p.blocks), r.edges.take(p.blocks)
	for i := range all {
		b := &all[i]
		*b = block{at: u.number(), ending: ending(u.number()), preds: b.preds[:0]}
		b.next = u.edges.take(int(u.number()))
		for j := range b.next {
			b.next[j] = &all[u.number()]
		}
		b.keys = u.exprList()
		b.stmts = u.stmts.take(int(u.number()))
		for j := range b.stmts {
			u.stmt(&b.stmts[j], b.at)
		}
		list[i] = b
	}
	link(list)
	return list
}

func (u *unpacker) number() uint32 {
	n, size := uint64(u.numbers[0]), 1
	if n >= 0x80 {
		n, size = binary.Uvarint(u.numbers)
	}
	u.numbers = u.numbers[size:]
	return uint32(n)
}

func (u *unpacker) stmt(s *stmt, blockAt uint32) {
	*s = stmt{at: blockAt + u.number()}
	marks := u.number()
	s.Links, s.keep = marks&isLink != 0, marks&isKept != 0
	s.Vars = u.vars.take(int(u.number()))
	for i := range s.Vars {
		s.Vars[i] = ir.Var(u.number())
	}
	s.Value = u.expr()
	if marks&hasPlace != 0 {
		s.Place = u.expr()
	}
}

func (u *unpacker) expr() *ir.Expr {
	head := ir.Expr{Op: ir.Op(u.number()), Value: u.number()}
	if head.IsLeaf() {
		return ir.Leaf(head.Op, head.Value)
	}
	e := &u.exprs.take(1)[0]
	*e = head
	e.Type = ir.Type(u.number())
	if e.IsNamed() {
		e.Name, u.names = u.names[0], u.names[1:]
	}
	e.Args = u.exprList()
	return e
}

func (u *unpacker) exprList() []*ir.Expr {
	list := u.args.take(int(u.number()))
	for i := range list {
		list[i] = u.expr()
	}
	return list
}
