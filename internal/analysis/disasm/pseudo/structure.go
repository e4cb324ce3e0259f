package pseudo

import (
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// Kind says what a Node is. Each means what it does in C.
type Kind uint8

// The kinds. Those from Return on do not go on to the next node.
const (
	Plain Kind = iota
	If
	While // for ever, if it has no Value
	DoWhile
	Switch // its Body has a Case before each entry
	Case   // the default, if it has no Value
	Label
	Return // a Tuple
	Break
	Continue
	Goto
	Stop // after a call that does not return
)

// A Node is a statement of structured code.
type Node struct {
	ir.Stmt
	Kind       Kind
	Address    uint32
	Body, Else []*Node
	Label      int
}

// A context holds the blocks that can be reached without a goto.
type context struct{ next, breaks, continues *block }

func (c context) before(blocks []*block) context {
	if len(blocks) > 0 {
		c.next = blocks[0]
	}
	return c
}

type nester struct {
	places
	blocks []*block
}

func structure(blocks []*block) []*Node {
	n := nester{arrange(blocks), blocks}
	body := n.code(blocks[0], context{})
	for range 2 { // dropping what cannot be reached can free more labels
		wanted := map[int]bool{}
		Walk(body, func(node *Node) { wanted[node.Label] = wanted[node.Label] || node.Kind == Goto })
		body = polish(body, wanted)
	}
	if last := len(body) - 1; last >= 0 && body[last].Kind == Return && len(body[last].Value.Args) == 0 {
		body = body[:last]
	}
	return body
}

// Walk visits nodes and all within them.
func Walk(nodes []*Node, visit func(*Node)) {
	for _, node := range nodes {
		visit(node)
		Walk(node.Body, visit)
		Walk(node.Else, visit)
	}
}

// code returns a block and all that it dominates.
func (n nester) code(b *block, c context) []*Node {
	nodes := []*Node{{Kind: Label, Address: b.at, Label: b.index}}
	if n.of(b).loop != b {
		return append(nodes, n.within(b, c)...)
	}
	after := n.of(b).after
	loop := &Node{Kind: While, Address: b.at, Body: n.within(b, context{b, c.before(after).next, b})}
	return append(append(nodes, loop), n.sequence(after, c)...)
}

func (n nester) sequence(blocks []*block, c context) (nodes []*Node) {
	for i, b := range blocks {
		nodes = append(nodes, n.code(b, c.before(blocks[i+1:]))...)
	}
	return nodes
}

func plain(b *block) (nodes []*Node) {
	for _, s := range b.body() {
		nodes = append(nodes, &Node{Stmt: s.Stmt, Address: s.at})
	}
	if last := b.last(); b.ending == returns {
		nodes = append(nodes, &Node{Kind: Return, Stmt: last.Stmt, Address: last.at})
	} else if b.ending == stops {
		nodes = append(nodes, &Node{Kind: Stop, Address: last.at})
	}
	return nodes
}

func (n nester) within(b *block, c context) []*Node {
	nodes, joins := plain(b), n.of(b).joins
	switch last := b.last(); b.ending {
	case jumps:
		nodes = append(nodes, n.jump(b, b.next[0], c.before(joins))...)
	case branches:
		yes := n.jump(b, b.next[0], c.before(joins))
		no := n.jump(b, b.next[1], c.before(joins))
		test := last.Value
		if b.next[1].at < b.next[0].at {
			test, yes, no = ir.New(ir.IsZero, test), no, yes
		}
		nodes = append(nodes, &Node{Kind: If, Stmt: ir.Stmt{Value: test}, Address: last.at, Body: yes, Else: no})
	case switches:
		var node *Node
		node, joins = n.choose(b, c)
		nodes = append(nodes, node)
	}
	return append(nodes, n.sequence(joins, c)...)
}

func (n nester) jump(from, to *block, c context) []*Node {
	if n.of(to).inline && n.of(to).dominator == from {
		return n.code(to, c)
	}
	if nodes, ok := n.reach(from.last().at, to, c, true); ok {
		return nodes
	}
	return []*Node{{Kind: Goto, Address: from.last().at, Label: to.index}}
}

// reach finds a way to a block that stands elsewhere, other than a goto. It may repeat a few statements.
func (n nester) reach(at uint32, to *block, c context, repeat bool) ([]*Node, bool) {
	const mostRepeated = 2
	switch {
	case to == c.next:
		return nil, true
	case to == c.breaks:
		return []*Node{{Kind: Break, Address: at}}, true
	case to == c.continues:
		return []*Node{{Kind: Continue, Address: at}}, true
	case to.copiable():
		return plain(to), true
	case !repeat || len(to.body()) > mostRepeated:
	case len(to.next) == 0:
		return plain(to), true
	case to.ending == jumps:
		rest, ok := n.reach(at, to.next[0], c, false)
		return append(plain(to), rest...), ok
	}
	return nil, false
}

// choose returns a switch, and the blocks that are to follow it.
func (n nester) choose(b *block, c context) (*Node, []*block) {
	var otherwise *block
	if len(b.next) > len(b.keys) {
		otherwise = b.next[len(b.keys)]
	}
	inside, after := slices.Clone(n.of(b).joins), []*block(nil)
	if i := len(inside) - 1; i >= 0 && (inside[i] == otherwise || len(inside[i].preds) > 2 || !slices.Contains(b.next, inside[i])) {
		inside, after = inside[:i:i], inside[i:]
	}
	c = c.before(after)
	c.breaks = c.next
	value, first := b.last().Value, uint32(0)
	if value.Op == ir.Add && value.Args[1].Op == ir.Const && b.keys[0].Op == ir.Const {
		value, first = value.Args[0], -value.Args[1].Value
	}
	cases := map[*block][]*Node{}
	var elsewhere []*block
	for i, to := range b.next {
		if to == otherwise && (i < len(b.keys) || to == c.breaks) {
			continue
		}
		if cases[to] == nil && n.of(to).inline && n.of(to).dominator == b {
			inside = append(inside, to)
		} else if cases[to] == nil && !slices.Contains(inside, to) {
			elsewhere = append(elsewhere, to)
		}
		label := &Node{Kind: Case, Address: to.at}
		if i < len(b.keys) {
			label.Value = b.keys[i].With(ir.Add, first)
		}
		cases[to] = append(cases[to], label)
	}
	node := &Node{Kind: Switch, Stmt: ir.Stmt{Value: value}, Address: b.last().at}
	c.next = nil
	for _, to := range elsewhere {
		node.Body = slices.Concat(node.Body, cases[to], n.jump(b, to, c))
	}
	slices.SortStableFunc(inside, func(x, y *block) int { return cmp.Compare(x.at, y.at) })
	for i, to := range inside {
		node.Body = append(append(node.Body, cases[to]...), n.code(to, c.before(inside[i+1:]))...)
	}
	return node, after
}
