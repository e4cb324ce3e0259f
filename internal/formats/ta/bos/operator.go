package bos

import "github.com/trowel/trowel/internal/formats/ta/cob"

// The levels of C, from the loosest.
const (
	orLevel = iota + 1
	xorLevel
	andLevel
	bitwiseOrLevel
	bitwiseXorLevel
	bitwiseAndLevel
	equalityLevel
	orderLevel
	sumLevel
	productLevel
)

type operator struct {
	text, alias string
	op          int32
	level       int
}

// operators has each pair of signs before the single sign with which it starts.
var operators = []operator{
	{"||", "or", cob.OpOr, orLevel},
	{"&&", "and", cob.OpAnd, andLevel},
	{"XOR", "xor", cob.OpXor, xorLevel},
	{"|", "", cob.OpBitwiseOr, bitwiseOrLevel},
	{"^", "", cob.OpBitwiseXor, bitwiseXorLevel},
	{"&", "", cob.OpBitwiseAnd, bitwiseAndLevel},
	{"==", "", cob.OpEqual, equalityLevel},
	{"!=", "", cob.OpNotEqual, equalityLevel},
	{"<=", "", cob.OpLessOrEqual, orderLevel},
	{">=", "", cob.OpGreaterOrEqual, orderLevel},
	{"<", "", cob.OpLess, orderLevel},
	{">", "", cob.OpGreater, orderLevel},
	{"+", "", cob.OpAdd, sumLevel},
	{"-", "", cob.OpSubtract, sumLevel},
	{"*", "", cob.OpMultiply, productLevel},
	{"/", "", cob.OpDivide, productLevel},
}

// operatorOf returns nil for an instruction that is no binary operator.
func operatorOf(op int32) *operator {
	for i := range operators {
		if operators[i].op == op {
			return &operators[i]
		}
	}
	return nil
}

// A chain holds the operators of an expression whose code is still to come.
type chain []*operator

// dueInC returns how many of them come before the next operator.
func (pending chain) dueInC(next *operator) (n int) {
	for n < len(pending) && pending[len(pending)-1-n].level >= next.level {
		n++
	}
	return n
}

// dueInScriptor is never more than one, so that a - b * c - d means a - (b * c - d). It has && and || on one level.
func (pending chain) dueInScriptor(next *operator) int {
	if len(pending) > 0 && max(pending[len(pending)-1].level, andLevel) >= max(next.level, andLevel) {
		return 1
	}
	return 0
}

// peekOperator returns the binary operator that comes next and its number of tokens, or nil.
func (p *parser) peekOperator() (*operator, int) {
	t := p.peek()
	if t.text == ";" || t.text == ")" { // the usual answer
		return nil, 0
	}
	for i := range operators {
		switch o := &operators[i]; {
		case t.kind == word && p.is(o.alias), t.text == o.text:
			return o, 1
		case t.kind == sign && len(o.text) == 2 && p.isPair(o.text):
			return o, 2
		}
	}
	return nil, 0
}
