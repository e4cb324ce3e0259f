package bos

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// A node is an instruction with those that gave its values: an expression, or a whole statement.
type node struct {
	op     int32
	inline []int32
	values []*node
	height int

	// What a jump if zero encloses.
	body, otherwise []*node
	hasElse         bool
}

// The statements that are no instruction of their own.
const (
	opWhile = -1 - iota
	opEndless
	opBreak
	opContinue
	opBareReturn
)

func (n *node) isConstant() bool    { return n.op == cob.OpPush }
func (n *node) equals(v int32) bool { return n.isConstant() && n.inline[0] == v }
func (n *node) isZero() bool        { return n.equals(0) }

// walk visits nodes in the order in which their code runs, but for a statement's blocks, which follow it.
func walk(nodes []*node, visit func(*node)) {
	for _, n := range nodes {
		walk(n.values, visit)
		visit(n)
		walk(n.body, visit)
		walk(n.otherwise, visit)
	}
}

// A structurer finds the statements of one script.
type structurer struct {
	*cob.Program
	deepest int
	jumps   map[int]bool // where one stands
	// By target, the last jump and the last jump if zero that lead there.
	lastJump, innermost map[int]int
}

const jumpSize = 2

// A span is a range of the code.
type span struct{ start, end int }

func structure(p *cob.Program, script span, deepest int) ([]*node, error) {
	s := &structurer{Program: p, deepest: deepest, jumps: map[int]bool{}, lastJump: map[int]int{}, innermost: map[int]int{}}
	for at := script.start; at < script.end; {
		op, inline := p.Instruction(at)
		switch {
		case op.Name == "" || at+len(inline) >= script.end:
			return nil, fmt.Errorf("word %d is no instruction", at)
		case p.Code[at] == cob.OpJump:
			s.jumps[at], s.lastJump[int(inline[0])] = true, at
		case p.Code[at] == cob.OpJumpIfZero:
			s.innermost[int(inline[0])] = at
		}
		at += 1 + len(inline)
	}
	return s.block(script, nil, 0)
}

// block returns the statements of a span. loop is the innermost one around it, or nil.
func (s *structurer) block(b span, loop *span, depth int) (statements []*node, err error) {
	if depth > s.deepest {
		return nil, fmt.Errorf("the blocks at word %d are nested more than %d deep", b.start, s.deepest)
	}
	for start := b.start; start < b.end; {
		n, at, err := s.statement(span{start, b.end})
		if err != nil {
			return nil, err
		}
		next := at + 1 + len(n.inline)
		back, jumpedTo := s.lastJump[start]
		loops := jumpedTo && back >= start && back < b.end
		switch {
		case loops && (n.op != cob.OpJumpIfZero || int(n.inline[0]) != back+jumpSize): // with no condition
			n, next = &node{op: opEndless}, back+jumpSize
			if n.body, err = s.block(span{start, back}, &span{start, next}, depth+1); err != nil {
				return nil, err
			}
		case n.op == cob.OpJumpIfZero:
			if next, err = s.enclose(n, start, span{next, b.end}, loop, depth+1); err != nil {
				return nil, err
			}
		case n.op != cob.OpJump:
		case loop != nil && int(n.inline[0]) == loop.end:
			n.op = opBreak
		case loop != nil && int(n.inline[0]) == loop.start:
			n.op = opContinue
		default:
			return nil, fmt.Errorf("the jump at word %d fits no if, else or loop", at)
		}
		statements, start = append(statements, n), next
	}
	return statements, nil
}

// statement reads up to the first instruction that leaves no value, and returns where that stands.
func (s *structurer) statement(b span) (n *node, at int, err error) {
	var stack []*node
	for at = b.start; at < b.end; at += 1 + len(n.inline) {
		op, inline := s.Instruction(at)
		n = &node{op: s.Code[at], inline: inline}
		pops := op.Pops
		switch {
		case op.Name == "" || at+len(inline) >= b.end:
			return nil, 0, fmt.Errorf("a jump leads into the instruction at word %d", at)
		case n.op == cob.OpStart || n.op == cob.OpCall:
			pops = int(inline[1])
		case n.op == cob.OpDeclare && len(stack) == 0 && at+1 < b.end && s.Code[at+1] == cob.OpReturn:
			return &node{op: opBareReturn}, at + 1, nil
		}
		if pops < 0 || pops > len(stack) || !op.Pushes && pops < len(stack) {
			return nil, 0, fmt.Errorf("the %s at word %d takes %d values, and has %d", op.Name, at, pops, len(stack))
		}
		if !hasWords(op) {
			return nil, 0, fmt.Errorf("BOS has no way to say the %s at word %d", op.Name, at)
		}
		n.values, stack = slices.Clone(stack[len(stack)-pops:]), stack[:len(stack)-pops]
		for _, value := range n.values {
			n.height = max(n.height, value.height+1)
		}
		if n.height > s.deepest {
			return nil, 0, fmt.Errorf("the expression at word %d is nested more than %d deep", at, s.deepest)
		}
		if err := s.checkOperands(op, inline, at); err != nil || !op.Pushes {
			return n, at, err
		}
		stack = append(stack, n)
	}
	return nil, 0, fmt.Errorf("nothing takes the value that the code before word %d leaves", b.end)
}

// hasWords reports whether BOS has a statement or an operator for an instruction.
func hasWords(op cob.Operation) bool {
	return op.Name != "nothing" && op.Name != "carries-unit" && op.Name != "carrier" && op.Name != "mission-command"
}

func (s *structurer) checkOperands(op cob.Operation, inline []int32, at int) error {
	for i, value := range inline {
		var what string
		var count int
		switch kind := op.Inline[i]; {
		case kind == 'p':
			what, count = "piece", len(s.Pieces)
		case kind == 'a':
			what, count = "axis", len(axes)
		case kind == 's':
			what, count = "script", len(s.Scripts)
		case kind == 'w':
			what, count = "sound", len(s.Sounds)
		case s.Code[at] == cob.OpPushStatic || s.Code[at] == cob.OpStoreStatic:
			what, count = "static variable", s.Statics
		default:
			continue
		}
		if value < 0 || int(value) >= count {
			return fmt.Errorf("the %s at word %d names %s %d, and there are %d", op.Name, at, what, value, count)
		}
	}
	return nil
}

// enclose gives a jump if zero its blocks, and returns where they end. Its condition starts at test, and rest follows it.
// The jump that stands before its target, if any, tells a while and an else from a plain if.
func (s *structurer) enclose(n *node, test int, rest span, loop *span, depth int) (end int, err error) {
	at, target := rest.start-jumpSize, int(n.inline[0])
	if target < rest.start || target > rest.end {
		return 0, fmt.Errorf("the jump at word %d fits no if, else or loop", at)
	}
	if last := target - jumpSize; last >= rest.start && s.jumps[last] {
		onward := int(s.Code[last+1])
		if onward == test {
			n.op = opWhile
			n.body, err = s.block(span{rest.start, last}, &span{test, target}, depth)
			return target, err
		}
		if onward >= target && onward <= rest.end && s.innermost[target] == at {
			n.hasElse = true
			if n.body, err = s.block(span{rest.start, last}, loop, depth); err == nil {
				n.otherwise, err = s.block(span{target, onward}, loop, depth)
			}
			return onward, err
		}
	}
	n.body, err = s.block(span{rest.start, target}, loop, depth)
	return target, err
}
