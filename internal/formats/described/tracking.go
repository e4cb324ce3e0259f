package described

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// tracking is what a run notes so that its file can be written back.
type tracking struct {
	anchors  []anchor
	fields   []*number
	equals   [][2]*number    // that the description compared, and found equal
	occupied []int64         // offsets at which something starts or ends
	padding  map[int64]int64 // where align went from each offset
	aligns   []int64
}

// An anchor is an offset that the description worked out, and that must move with what lies there.
type anchor struct {
	at    amount
	span  *span
	isEnd bool
	line  line
}

func (r *run) anchor(s *span, at amount, isEnd bool) {
	if r.tracking != nil && s.file == r.main {
		r.anchors = append(r.anchors, anchor{at, s, isEnd, r.line()})
		if !isEnd {
			r.occupy(s, at.value)
		}
	}
}

// anchorRest keeps what a description leaves unread right where it stopped, as the game may read on from there.
func (r *run) anchorRest(s *span, function *starlark.Function) {
	if s.base.origin != nil && s.pos < s.limit {
		r.anchors = append(r.anchors, anchor{at: s.here(), span: s, line: line{r.file, function.Position().Line}})
	}
}

func (r *run) occupy(s *span, offset int64) {
	if r.tracking != nil && s.file == r.main {
		r.occupied = append(r.occupied, offset)
	}
}

// remember returns the number of the field that was just read.
func (r *run) remember(value int64, f *field) (starlark.Value, error) {
	f.name, f.file, f.offset = r.lastName, r.lastFile, r.lastAt
	n := &number{old: value, field: f, latest: int64(len(r.fields))}
	r.fields = append(r.fields, n)
	return n, r.spend(2 * objectSize)
}

func (t *tracking) noteIfEqual(x, y starlark.Value) {
	a, _ := x.(*number)
	b, _ := y.(*number)
	if a != nil && b != nil && a.old == b.old {
		t.equals = append(t.equals, [2]*number{a, b})
	}
}

// isDistance reports whether an amount is the difference of two stored ones.
func (a amount) isDistance() bool {
	n := a.origin
	return n != nil && n.op == syntax.MINUS && n.x.origin != nil && n.y.origin != nil
}

// isFixed reports whether a span's size is a constant of the description.
func (s *span) isFixed() bool {
	end := s.end.origin
	return end == s.start.origin || end != nil && end.op == syntax.PLUS && end.x.origin == s.start.origin && end.y.origin == nil
}
