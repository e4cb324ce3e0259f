package pseudo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// deepestIndent keeps the text of any nesting in proportion to its code.
const deepestIndent = 40

// A printer writes one function.
type printer struct {
	*Decompiler
	*ir.Page
	function *Function
	names    map[ir.Var]string
	labels   map[int]*Node
	spelled  map[int]string // the labels
	depth    int
}

// Print adds a function to a page.
func (d *Decompiler) Print(page *ir.Page, f *Function) {
	p := &printer{
		Decompiler: d, Page: page, function: f,
		names: map[ir.Var]string{Unused: "_"}, labels: map[int]*Node{}, spelled: map[int]string{},
	}
	p.heading()
	p.line(f.Address, "{")
	p.depth++
	p.declarations()
	p.nodes(f.Body)
	p.depth--
	last := f.Address
	Walk(f.Body, func(n *Node) { last = n.Address })
	p.line(last, "}")
}

func (p *printer) indent() { p.Put(strings.Repeat("    ", min(p.depth, deepestIndent))) }

func (p *printer) line(at uint32, pieces ...string) {
	p.indent()
	p.Put(pieces...)
	p.End(at, nil)
}

func (p *printer) typeOf(register ir.Var) string {
	if p.isFloat(register) {
		return "float"
	}
	return "int"
}

func (p *printer) heading() {
	f := p.function
	var results, parameters []string
	for _, v := range f.Results {
		results = append(results, p.typeOf(v))
		if len(f.Results) > 1 || v != p.Words[0] && !slices.Contains(p.Floats, v) {
			results[len(results)-1] += " " + p.Names[v]
		}
	}
	result := strings.Join(results, ", ")
	if result == "" {
		result = "void"
	} else if strings.Contains(result, " ") {
		result = "(" + result + ")"
	}
	for i, parameter := range f.Parameters {
		name := fmt.Sprint("a", i+1)
		if v := parameter.Place; v < FirstStackArgument && !slices.Contains(p.Words, v) && !slices.Contains(p.Floats, v) {
			name = p.Names[v]
		}
		parameters = append(parameters, p.typeOf(parameter.Place)+" "+name)
		if parameter.Var != Unused {
			p.names[parameter.Var] = name
		}
	}
	if f.Open {
		parameters = append(parameters, "...")
	} else if parameters == nil {
		parameters = []string{"void"}
	}
	p.line(f.Address, result, " ", p.Name(f.Address), "(", strings.Join(parameters, ", "), ")")
}

// declarations names the variables and labels in the order in which they appear.
func (p *printer) declarations() {
	declared := map[string][]string{}
	inFrame := map[int32]bool{}
	taken := map[uint32]int{}
	name := func(v ir.Var) {
		if p.names[v] != "" {
			return
		}
		origin := p.function.origins[v]
		kind := p.typeOf(origin)
		p.names[v] = fmt.Sprint(map[string]string{"int": "v", "float": "x"}[kind], len(declared[kind])+1)
		if origin == p.Stack {
			p.names[v] = "sp"
		} else {
			declared[kind] = append(declared[kind], p.names[v])
		}
	}
	Walk(p.function.Body, func(n *Node) {
		for _, v := range n.Vars {
			name(v)
		}
		for _, whole := range []*ir.Expr{n.Place, n.Value} {
			whole.Walk(func(e *ir.Expr) {
				if e.Op == ir.Variable {
					name(e.Var())
				} else if e.Op == ir.Frame {
					inFrame[int32(e.Value)] = true
				}
			})
		}
		if n.Kind == Label {
			p.labels[n.Label] = n
			p.spelled[n.Label] = fmt.Sprintf("loc_%x%s", n.Address, strings.Repeat("_", taken[n.Address]))
			taken[n.Address]++
		}
	})
	for _, at := range slices.Sorted(maps.Keys(inFrame)) {
		declared["frame"] = append(declared["frame"], frameName(at))
	}
	const perLine = 10
	for _, kind := range []string{"int", "float", "frame"} {
		for names := range slices.Chunk(declared[kind], perLine) {
			p.line(p.function.Address, kind, " ", strings.Join(names, ", "), ";")
		}
	}
}

func frameName(offset int32) string {
	if offset < 0 {
		return fmt.Sprintf("local_%x", -int64(offset))
	}
	return fmt.Sprintf("stack_%x", offset)
}

func (p *printer) nodes(nodes []*Node) {
	for i, n := range nodes {
		switch n.Kind {
		case Stop:
		case Label, Case:
			p.depth--
			p.indent()
			p.depth++
			if n.Kind == Label {
				p.Put(p.spelled[n.Label])
			} else if n.Value == nil {
				p.Put("default")
			} else {
				p.Put("case ")
				p.expression(n.Value, lowest, signed)
			}
			p.Put(":")
			if i == len(nodes)-1 {
				p.Put(";")
			}
			p.End(n.Address, nil)
		default:
			p.indent()
			p.node(n)
			p.End(n.Address, nil)
		}
	}
}

// braces writes a body, and leaves the line of its closing brace open.
func (p *printer) braces(at uint32, body []*Node) {
	p.Put(" {")
	p.End(at, nil)
	p.depth++
	p.nodes(body)
	p.depth--
	p.indent()
	p.Put("}")
}

func (p *printer) test(keyword string, value *ir.Expr) {
	p.Put(keyword, " (")
	p.condition(value, lowest)
	p.Put(")")
}

func (p *printer) node(n *Node) {
	switch n.Kind {
	case If:
		p.test("if", n.Value)
		p.braces(n.Address, n.Body)
		if len(n.Else) == 1 && n.Else[0].Kind == If {
			p.Put(" else ")
			p.node(n.Else[0])
		} else if len(n.Else) > 0 {
			p.Put(" else")
			p.braces(n.Else[0].Address, n.Else)
		}
		return
	case While:
		if n.Value == nil {
			p.Put("for (;;)")
		} else {
			p.test("while", n.Value)
		}
		p.braces(n.Address, n.Body)
		return
	case Switch:
		p.test("switch", n.Value)
		p.braces(n.Address, n.Body)
		return
	case DoWhile:
		p.Put("do")
		p.braces(n.Address, n.Body)
		p.test(" while", n.Value)
	case Return:
		p.Put("return")
		if len(n.Value.Args) == 1 {
			p.Put(" ")
			p.expression(n.Value.Args[0], assignment, either)
		} else if len(n.Value.Args) > 1 {
			p.Put(" {")
			p.list(n.Value.Args)
			p.Put("}")
		}
	case Break:
		p.Put("break")
	case Continue:
		p.Put("continue")
	case Goto:
		p.Put("goto ")
		p.Link(p.spelled[n.Label], p.labels[n.Label].Address)
	default:
		p.statement(n.Stmt)
	}
	p.Put(";")
}

func (p *printer) statement(s ir.Stmt) {
	target, value := s.Place, s.Value
	if len(s.Vars) == 1 {
		target = s.Vars[0].Expr()
	} else if len(s.Vars) > 1 {
		var names []string
		for _, v := range s.Vars {
			names = append(names, p.names[v])
		}
		p.Put("{", strings.Join(names, ", "), "} = ")
	}
	if target == nil {
		p.expression(value, lowest, either)
		return
	}
	value = subtraction(withoutCuts(value, target))
	operator := operators[value.Op]
	p.expression(target, unary, either)
	switch {
	case !operator.compounds || !value.Args[0].Equal(target) || !value.Pure():
		p.Put(" = ")
		p.expression(value, assignment, either)
	case (value.Op == ir.Add || value.Op == ir.Sub) && value.Args[1].Is(1) && target.Op == ir.Variable:
		p.Put(operator.sign, operator.sign)
	default:
		p.Put(" ", operator.sign, "= ")
		p.operand(value, 1, assignment)
	}
}

// withoutCuts drops the casts and masks that a narrow store makes by itself.
func withoutCuts(value, target *ir.Expr) *ir.Expr {
	size := target.Type.Size()
	if target.Op != ir.Load || size >= 4 {
		return value
	}
	for value.Op == ir.Extend && value.Type.Size() >= size || value.Op == ir.And && value.Args[1].Is(1<<(8*size)-1) {
		value = value.Args[0]
	}
	return value
}
