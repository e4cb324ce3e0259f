package described

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A solver undoes a description's arithmetic: it finds what fields must hold for numbers to come out as wanted.
// A number that has once been settled stays so.
type solver struct {
	settled map[*number]int64
	changed []*number // fields
	main    *file
}

// get settles a number, with those of its fields that are still open as they were.
func (s *solver) get(a amount) int64 {
	n := a.origin
	if n == nil {
		return a.value
	}
	value, done := s.settled[n]
	if done {
		return value
	}
	value = n.old
	if n.field == nil {
		if x, y := s.get(n.x), s.get(n.y); x != n.x.value || y != n.y.value {
			var result amount
			if v, err := starlark.Binary(n.op, starlark.MakeInt64(x), starlark.MakeInt64(y)); err == nil && result.Unpack(v) == nil {
				value = result.value
			}
		}
	}
	s.settled[n] = value
	return value
}

// isOpen reports whether a number has a field that is not yet settled.
func (s *solver) isOpen(a amount) bool {
	n := a.origin
	if _, done := s.settled[n]; n == nil || done {
		return false
	}
	if n.field != nil || s.isOpen(n.y) || s.isOpen(n.x) {
		return true
	}
	s.get(a) // so that it is not searched again
	return false
}

// set makes a number come out as want, by changing at most one field.
func (s *solver) set(a amount, want int64) error {
	n := a.origin
	if !s.isOpen(a) {
		if got := s.get(a); got != want {
			return fmt.Errorf("it must become %d, and %s", want, s.whyNot(a, got))
		}
		return nil
	}
	if n.field != nil {
		return s.setField(n, want)
	}
	open, other, isLeft := n.x, n.y, true
	if s.isOpen(n.y) && (!s.isOpen(n.x) || n.y.latest() >= n.x.latest()) {
		open, other, isLeft = n.y, n.x, false
	}
	operand, err := open.value, error(nil)
	if known := s.get(other); want != n.old || known != other.value {
		operand, err = undo(n.op, want, known, isLeft)
	}
	if err != nil {
		return fmt.Errorf("%s %w", fieldOf(open), err)
	}
	if err := s.set(open, operand); err != nil {
		return err
	}
	s.settled[n] = want
	return nil
}

func (s *solver) whyNot(a amount, got int64) string {
	if f := fieldOf(a); f != nil {
		return fmt.Sprintf("%s already makes it %d", f, got)
	}
	return fmt.Sprintf("the description has no field for it, so it stays %d", got)
}

// fieldOf returns the last field that went into a number, or nil.
func fieldOf(a amount) *field {
	for a.origin != nil && a.origin.field == nil {
		if n := a.origin; n.x.latest() > n.y.latest() {
			a = n.x
		} else {
			a = n.y
		}
	}
	if a.origin == nil {
		return nil
	}
	return a.origin.field
}

func (s *solver) setField(n *number, want int64) error {
	switch f := n.field; {
	case want == n.old:
	case f.file != s.main:
		return fmt.Errorf("%s would have to change, and only the file itself is written", f)
	case !f.holds(want):
		return fmt.Errorf("%s cannot hold %d", f, want)
	default:
		s.changed = append(s.changed, n)
	}
	s.settled[n] = want
	return nil
}

var errOneWay = errors.New("goes through arithmetic that cannot be undone")

// undo returns the operand that gives result together with the known one.
func undo(op syntax.Token, result, known int64, isLeft bool) (int64, error) {
	if op == syntax.LTLT && isLeft && known >= 0 && known < 56 {
		op, known = syntax.STAR, 1<<known
	}
	switch {
	case op == syntax.PLUS:
		return result - known, nil
	case op == syntax.MINUS && isLeft:
		return result + known, nil
	case op == syntax.MINUS:
		return known - result, nil
	case op == syntax.CIRCUMFLEX:
		return result ^ known, nil
	case op == syntax.STAR && known != 0 && result%known == 0:
		return result / known, nil
	case op == syntax.STAR && known != 0:
		return 0, unitError{known}
	}
	return 0, fmt.Errorf("%w (%s)", errOneWay, op)
}

// A unitError says that a field counts in units, and that the wanted value is no whole number of them.
type unitError struct{ unit int64 }

func (e unitError) Error() string { return fmt.Sprintf("counts in units of %d", e.unit) }

// keepEqual gives a field that was compared with a changed number that number's new value.
func (s *solver) keepEqual(pairs [][2]*number) error {
	for _, pair := range pairs {
		sides := []amount{{value: pair[0].old, origin: pair[0]}, {value: pair[1].old, origin: pair[1]}}
		if s.isOpen(sides[0]) {
			slices.Reverse(sides)
		}
		if !s.isOpen(sides[0]) && s.isOpen(sides[1]) && s.get(sides[0]) != sides[0].value {
			if err := s.set(sides[1], s.get(sides[0])); err != nil {
				return err
			}
		}
	}
	return nil
}
