package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// polish drops unwanted labels and what cannot be reached, and gives ifs and loops their usual shapes.
func polish(nodes []*Node, wanted map[int]bool) (out []*Node) {
	for _, node := range nodes {
		node.Body, node.Else = polish(node.Body, wanted), polish(node.Else, wanted)
		switch {
		case node.Kind == Label && !wanted[node.Label]:
		case ends(out) && node.Kind != Case && !holds([]*Node{node}, Label):
		case node.Kind == If:
			out = append(out, shapeIf(node)...)
		case node.Kind == While && node.Value == nil:
			out = append(out, shapeLoop(node))
		default:
			out = append(out, node)
		}
	}
	return out
}

// ends reports whether control cannot run off the end of some nodes.
func ends(nodes []*Node) bool {
	if len(nodes) == 0 {
		return false
	}
	last := nodes[len(nodes)-1]
	return last.Kind >= Return || last.Kind == If && ends(last.Body) && ends(last.Else) ||
		last.Kind == While && last.Value == nil && !holds(last.Body, Break)
}

// holds reports whether nodes have one of a kind. Breaks and continues that belong to an inner statement do not count.
func holds(nodes []*Node, kind Kind) bool {
	return slices.ContainsFunc(nodes, func(n *Node) bool {
		inner := kind != Label && (n.Kind == While || n.Kind == DoWhile) || kind == Break && n.Kind == Switch
		return n.Kind == kind || !inner && (holds(n.Body, kind) || holds(n.Else, kind))
	})
}

// shorter compares the numbers of nodes, without counting far past the smaller.
func shorter(a, b []*Node) bool {
	var count func(nodes []*Node, most int) int
	count = func(nodes []*Node, most int) (n int) {
		for i := 0; i < len(nodes) && n < most; i++ {
			n += 1 + count(nodes[i].Body, most-n-1)
			n += count(nodes[i].Else, most-n)
		}
		return n
	}
	const enough = 200
	return count(a, enough) < count(b, enough)
}

// shapeIf puts the arm that ends first, so that the other can follow the if.
func shapeIf(node *Node) []*Node {
	isIf := func(nodes []*Node) bool { return len(nodes) == 1 && nodes[0].Kind == If }
	bodyEnds := ends(node.Body)
	elseEndsSooner := ends(node.Else) && (!bodyEnds || shorter(node.Else, node.Body))
	makesElseIf := !bodyEnds && len(node.Else) > 0 && isIf(node.Body) && !isIf(node.Else)
	if len(node.Body) == 0 || elseEndsSooner || makesElseIf {
		node.Value = ir.New(ir.IsZero, node.Value)
		node.Body, node.Else = node.Else, node.Body
	}
	rest := node.Else
	if !ends(node.Body) {
		return []*Node{node}
	}
	node.Else = nil
	return append([]*Node{node}, rest...)
}

// shapeLoop makes a test that leaves an endless loop, at its start or its end, the loop's own.
func shapeLoop(loop *Node) *Node {
	exit := func(n *Node) bool {
		return n.Kind == If && len(n.Body) == 1 && n.Body[0].Kind == Break && len(n.Else) == 0
	}
	switch last := len(loop.Body) - 1; {
	case last < 0:
	case exit(loop.Body[0]):
		loop.Value = ir.New(ir.IsZero, loop.Body[0].Value)
		loop.Address = loop.Body[0].Address
		loop.Body = loop.Body[1:]
	case exit(loop.Body[last]) && !holds(loop.Body, Continue):
		loop.Kind = DoWhile
		loop.Value = ir.New(ir.IsZero, loop.Body[last].Value)
		loop.Body = loop.Body[:last]
	}
	return loop
}
