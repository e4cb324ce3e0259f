package pseudo

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// A set of variables.
type set []uint64

func (s set) has(v ir.Var) bool { return uint(v>>6) < uint(len(s)) && s[v>>6]>>(v&63)&1 != 0 }

func (s set) clone() set { return slices.Clone(s) }

func (s *set) add(vars ...ir.Var) {
	for _, v := range vars {
		for int(v>>6) >= len(*s) {
			*s = append(*s, 0)
		}
		(*s)[v>>6] |= 1 << (v & 63)
	}
}

func (s set) remove(vars ...ir.Var) {
	for _, v := range vars {
		if s.has(v) {
			s[v>>6] &^= 1 << (v & 63)
		}
	}
}

// join adds another set, and reports whether s grew.
func (s *set) join(other set) (grew bool) {
	for i, word := range other {
		if i == len(*s) {
			*s = append(*s, 0)
		}
		grew = grew || word&^(*s)[i] != 0
		(*s)[i] |= word
	}
	return grew
}

// meet keeps only what is also in another set, and reports whether s shrank.
func (s set) meet(other set) (shrank bool) {
	for i, word := range s {
		s[i] = 0
		if i < len(other) {
			s[i] = word & other[i]
		}
		shrank = shrank || s[i] != word
	}
	return shrank
}

func (s set) list() []ir.Var {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	list := make([]ir.Var, 0, count)
	for v := range s.all() {
		list = append(list, v)
	}
	return list
}

// drop removes all that is in another set.
func (s set) drop(other set) {
	for i := range min(len(s), len(other)) {
		s[i] &^= other[i]
	}
}

// copy makes s like another set, in its own memory.
func (s *set) copy(other set) { *s = append((*s)[:0], other...) }

func (s set) all() iter.Seq[ir.Var] {
	return func(yield func(ir.Var) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(ir.Var(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
