package pseudo

import (
	"sync"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// A room is the memory in which one function is worked on, and then the next. Allocating would be most of the work.
type room struct {
	builder  builder
	fillings []*filling

	blocks slab[block]
	edges  slab[*block]
	stmts  slab[stmt]
	values slab[*ir.Expr]
	words  slab[uint64]

	// What statements are made of.
	vars  slab[ir.Var]
	exprs slab[ir.Expr]
	args  slab[*ir.Expr]
}

var rooms = sync.Pool{New: func() any { return new(room) }}

// borrowRoom gives a function a room. Its blocks go when that is given back.
func (f *function) borrowRoom() (giveBack func()) {
	r := rooms.Get().(*room)
	for _, slab := range []interface{ reset() }{&r.blocks, &r.edges, &r.stmts, &r.words, &r.vars, &r.exprs, &r.args} {
		slab.reset()
	}
	f.room = r
	return func() {
		f.room, f.blocks = nil, nil
		rooms.Put(r)
	}
}

// keepStatements lets the expressions and the variables of the statements outlast the room.
func (r *room) keepStatements() {
	r.vars.keep()
	r.exprs.keep()
	r.args.keep()
}

// A slab hands out short slices of a long one.
type slab[T any] struct {
	items []T
	used  int
}

// take returns n items, which may hold old values, or nil for none. Appending to them does not touch their neighbours.
func (s *slab[T]) take(n int) []T {
	const least = 256
	if n == 0 {
		return nil
	}
	if s.used+n > len(s.items) {
		s.items, s.used = make([]T, max(n, least, 2*len(s.items))), 0
	}
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}

// reset takes back what was handed out.
func (s *slab[T]) reset() { s.used = 0 }

// keep gives up what was handed out for good.
func (s *slab[T]) keep() { s.items, s.used = s.items[s.used:], 0 }
