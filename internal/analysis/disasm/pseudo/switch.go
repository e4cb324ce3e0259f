package pseudo

import (
	"maps"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// comparedWithConstant returns the variable that a block's branch compares with a constant, or nil.
func comparedWithConstant(b *block) *ir.Expr {
	if test := b.last().Value; b.ending == branches && test.Op.Compares() && test.Args[0].Op == ir.Variable && test.Args[1].Op == ir.Const {
		return test.Args[0]
	}
	return nil
}

// joinComparisons makes a switch of a tree of tests of one variable, as compilers make of a switch with few or sparse cases.
func joinComparisons(root *block) bool {
	const mostTests, longestRange, fewestTargets = 256, 16, 3
	v := comparedWithConstant(root)
	if v == nil {
		return false
	}
	tests := []*block{root}
	edges := []uint32{0, 1 << 31} // between two of these, all values go the same way
	for i := 0; i < len(tests); i++ {
		constant := tests[i].last().Value.Args[1].Value
		edges = append(edges, constant, constant+1)
		for _, n := range tests[i].next {
			if n.bare() && len(n.preds) == 1 && v.Equal(comparedWithConstant(n)) && len(tests) < mostTests && !slices.Contains(tests, n) {
				tests = append(tests, n)
			}
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	var otherwise *block
	cases := map[int32]*block{}
	for i, first := range edges {
		last, to := uint32(math.MaxUint32), root
		if i+1 < len(edges) {
			last = edges[i+1] - 1
		}
		for moved := false; !moved || to != root && slices.Contains(tests, to); moved = true {
			truth := to.last().Value.Map(replacing(v.Var(), ir.Number(first))).Value
			to = to.next[1-truth]
		}
		if last-first < longestRange {
			for n := range last - first + 1 {
				cases[int32(first+n)] = to
			}
		} else if otherwise != nil && otherwise != to {
			return false
		} else {
			otherwise = to
		}
	}
	maps.DeleteFunc(cases, func(_ int32, to *block) bool { return to == otherwise })
	targets := map[*block]bool{}
	for _, to := range cases {
		targets[to] = true
	}
	searches := len(tests) > len(cases) || len(tests) > fewestTargets // as only a compiler's tree for a switch does
	if len(targets) < fewestTargets && !(searches && len(targets) == 2) {
		return false
	}
	for _, test := range tests[1:] {
		test.ending, test.next = stops, nil
	}
	root.ending = switches
	root.last().Value = v
	root.next = nil
	root.keys = nil
	for _, key := range slices.Sorted(maps.Keys(cases)) {
		root.keys = append(root.keys, ir.Number(uint32(key)))
		root.next = append(root.next, cases[key])
	}
	root.next = append(root.next, otherwise)
	return true
}

// shareReturns leads the cases that only return the same value to one block.
func shareReturns(b *block) {
	const mostKinds = 16
	var kinds []*block
	for i, n := range b.next {
		if !n.bare() || n.ending != returns {
			continue
		}
		if same := slices.IndexFunc(kinds, func(k *block) bool { return k.last().Value.Equal(n.last().Value) }); same >= 0 {
			b.next[i] = kinds[same]
		} else if len(kinds) < mostKinds {
			kinds = append(kinds, n)
		}
	}
}

// findIndex makes a switch on the address of a case into one on its number.
func (f *function) findIndex(b *block) bool {
	place, listed := b.last().Value, false
	if place.Op == ir.Load && place.Type == ir.Word {
		place, listed = place.Args[0], true
	}
	if place.Op == ir.Address && b.keys[0].Op == ir.Address {
		target := place.Value
		if listed {
			target = f.program.Word(target)
		}
		i := slices.IndexFunc(b.keys, ir.Pointer(target).Equal)
		if i >= 0 {
			b.ending = jumps
			b.last().Value = nothing
			b.next = b.next[i : i+1]
		}
		return i >= 0
	}
	if b.keys[0].Op != ir.Address || place.Op != ir.Add || place.Args[1].Op != ir.Address {
		return false
	}
	index := place.Args[0].With(ir.Shr, 2)
	if offset := place.Args[0]; offset.Op == ir.Shl && offset.Args[1].Is(2) {
		index = offset.Args[0]
	}
	keys := make([]*ir.Expr, len(b.keys))
	for i, key := range b.keys {
		target := place.Args[1].Value + 4*uint32(i)
		if listed {
			target = f.program.Word(target)
		}
		keys[i] = ir.Number(uint32(i))
		if target != key.Value {
			return false
		}
	}
	b.last().Value, b.keys = index, keys
	return true
}

// joinDefault takes in the switch that a branch keeps in range.
func joinDefault(b *block) bool {
	for side, n := range b.next {
		if n.ending != switches || !n.bare() || len(n.preds) != 1 || len(n.next) != len(n.keys) || n.keys[0].Op != ir.Const {
			continue
		}
		test := b.last().Value
		index := n.last().Value
		count := uint32(len(n.keys))
		if side == 1 {
			test = ir.New(ir.IsZero, test)
		}
		if !index.Pure() || !test.Equal(index.With(ir.LtU, count)) && !test.Equal(index.With(ir.LeU, count-1)) {
			continue
		}
		b.ending = switches
		b.keys = n.keys
		b.next = append(slices.Clone(n.next), b.next[1-side])
		b.last().Value = index
		return true
	}
	return false
}
