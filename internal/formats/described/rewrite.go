package described

import (
	"fmt"
	"slices"

	"go.starlark.net/syntax"
)

// The interpreter limits steps but not memory, and compares no value of ours with its own numbers. So before a description
// is compiled, its operators become calls of the functions in guards.go, under names that no description can spell.
const (
	madeName    = "(made)"    // accounts for a value that has just been built
	plainName   = "(plain)"   // strips a number of its origin
	keyName     = "(key)"     // the same for an index, and accounts for hashing it
	storeName   = "(store)"   // the same, and accounts for a new entry
	methodName  = "(method)"  // guards a method of a string, a list or a dict
	elementName = "(element)" // accounts for one more element of a comprehension
	growName    = "(grow)"    // accounts for the right side of +=
)

func binaryName(op syntax.Token) string { return "(a " + op.String() + " b)" }
func unaryName(op syntax.Token) string  { return "(" + op.String() + "a)" }

var (
	arithmetic = []syntax.Token{syntax.PLUS, syntax.MINUS, syntax.STAR, syntax.SLASH, syntax.SLASHSLASH, syntax.PERCENT,
		syntax.AMP, syntax.PIPE, syntax.CIRCUMFLEX, syntax.LTLT, syntax.GTGT}
	comparisons = []syntax.Token{syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.IN, syntax.NOT_IN}
	signs       = []syntax.Token{syntax.PLUS, syntax.MINUS, syntax.TILDE}
)

// maxNesting keeps a long chain of operators from filling the stack of the compiler.
const maxNesting = 500

type rewriter struct {
	err   error
	depth int
}

func rewrite(file *syntax.File) error {
	var w rewriter
	w.statements(file.Stmts)
	return w.err
}

func (w *rewriter) refuse(at syntax.Position, reason string) {
	if w.err == nil {
		w.err = fmt.Errorf("%s: %s", at, reason)
	}
}

func callOf(name string, at syntax.Position, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: name}, Lparen: at, Args: args, Rparen: at}
}

func (w *rewriter) statements(list []syntax.Stmt) {
	for _, statement := range list {
		switch s := statement.(type) {
		case *syntax.AssignStmt:
			w.assignment(s)
		case *syntax.DefStmt:
			w.arguments(s.Params)
			w.statements(s.Body)
		case *syntax.ExprStmt:
			s.X = w.expr(s.X)
		case *syntax.ForStmt:
			s.Vars, s.X = w.target(s.Vars), w.expr(s.X)
			w.statements(s.Body)
		case *syntax.WhileStmt:
			s.Cond = w.expr(s.Cond)
			w.statements(s.Body)
		case *syntax.IfStmt:
			s.Cond = w.expr(s.Cond)
			w.statements(s.True)
			w.statements(s.False)
		case *syntax.ReturnStmt:
			s.Result = w.expr(s.Result)
		case *syntax.LoadStmt:
			w.refuse(s.Load, "a description cannot load other files")
		}
	}
}

func (w *rewriter) assignment(s *syntax.AssignStmt) {
	s.LHS, s.RHS = w.target(s.LHS), w.expr(s.RHS)
	name, isName := s.LHS.(*syntax.Ident)
	switch {
	case s.Op == syntax.EQ:
	case s.Op == syntax.PLUS_EQ && isName: // it stays, as it extends a list in place
		s.RHS = callOf(growName, s.OpPos, s.RHS, &syntax.Ident{NamePos: name.NamePos, Name: name.Name})
	case isName:
		op := s.Op - syntax.PLUS_EQ + syntax.PLUS
		s.Op, s.RHS = syntax.EQ, callOf(binaryName(op), s.OpPos, &syntax.Ident{NamePos: name.NamePos, Name: name.Name}, s.RHS)
	case s.Op == syntax.STAR_EQ || s.Op == syntax.LTLT_EQ || s.Op == syntax.PERCENT_EQ:
		w.refuse(s.OpPos, fmt.Sprintf("%s works only on a name; spell it out", s.Op))
	default:
		s.RHS = callOf(growName, s.OpPos, s.RHS)
	}
}

// target rewrites what is assigned to.
func (w *rewriter) target(expr syntax.Expr) syntax.Expr {
	var several []syntax.Expr
	switch e := expr.(type) {
	case *syntax.IndexExpr:
		e.X, e.Y = w.expr(e.X), callOf(storeName, e.Lbrack, w.expr(e.Y))
	case *syntax.DotExpr:
		e.X = w.expr(e.X)
	case *syntax.ParenExpr:
		e.X = w.target(e.X)
	case *syntax.TupleExpr:
		several = e.List
	case *syntax.ListExpr:
		several = e.List
	}
	for i := range several {
		several[i] = w.target(several[i])
	}
	return expr
}

// arguments rewrites those of a call, or the parameters of a function.
func (w *rewriter) arguments(list []syntax.Expr) {
	for i, argument := range list {
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			named.Y = w.expr(named.Y)
		} else {
			list[i] = w.expr(argument)
		}
	}
}

func (w *rewriter) wrapped(name string, expr syntax.Expr) syntax.Expr {
	if expr == nil {
		return nil
	}
	return callOf(name, startOf(expr), w.expr(expr))
}

func (w *rewriter) expr(expr syntax.Expr) syntax.Expr {
	w.depth++
	defer func() { w.depth-- }()
	if w.depth > maxNesting && expr != nil {
		w.refuse(startOf(expr), fmt.Sprintf("the expression is nested more than %d deep", maxNesting))
		return expr
	}
	switch e := expr.(type) {
	case *syntax.BinaryExpr:
		e.X, e.Y = w.expr(e.X), w.expr(e.Y)
		if e.Op != syntax.AND && e.Op != syntax.OR {
			return callOf(binaryName(e.Op), e.OpPos, e.X, e.Y)
		}
	case *syntax.UnaryExpr:
		e.X = w.expr(e.X)
		if slices.Contains(signs, e.Op) {
			return callOf(unaryName(e.Op), e.OpPos, e.X)
		}
	case *syntax.CallExpr:
		e.Fn = w.expr(e.Fn)
		w.arguments(e.Args)
		for _, argument := range e.Args {
			if spread, ok := argument.(*syntax.UnaryExpr); ok && spread.Op != syntax.NOT {
				spread.X = callOf(madeName, spread.OpPos, spread.X)
			}
		}
	case *syntax.DotExpr:
		e.X = w.expr(e.X)
		if spanMethods()[e.Name.Name] == nil {
			return callOf(methodName, e.Dot, e)
		}
	case *syntax.IndexExpr:
		e.X, e.Y = w.expr(e.X), w.wrapped(keyName, e.Y)
	case *syntax.CondExpr:
		e.Cond, e.True, e.False = w.expr(e.Cond), w.expr(e.True), w.expr(e.False)
	case *syntax.ParenExpr:
		e.X = w.expr(e.X)
	case *syntax.DictEntry:
		e.Key, e.Value = w.wrapped(storeName, e.Key), w.expr(e.Value)
	case *syntax.Ident, *syntax.Literal, nil:
	default:
		return w.builder(expr)
	}
	return expr
}

// startOf spares a chain of operators the descent to its first operand.
func startOf(expr syntax.Expr) syntax.Position {
	if chain, ok := expr.(*syntax.BinaryExpr); ok {
		return chain.OpPos
	}
	return syntax.Start(expr)
}

// builder rewrites an expression that builds a value.
func (w *rewriter) builder(expr syntax.Expr) syntax.Expr {
	at := syntax.Start(expr)
	switch e := expr.(type) {
	case *syntax.SliceExpr:
		e.X, e.Lo, e.Hi, e.Step = w.expr(e.X), w.wrapped(plainName, e.Lo), w.wrapped(plainName, e.Hi), w.wrapped(plainName, e.Step)
	case *syntax.ListExpr:
		w.arguments(e.List)
	case *syntax.TupleExpr:
		w.arguments(e.List)
	case *syntax.DictExpr:
		w.arguments(e.List)
	case *syntax.LambdaExpr:
		w.arguments(e.Params)
		e.Body = w.expr(e.Body)
	case *syntax.Comprehension:
		for _, clause := range e.Clauses {
			if loop, ok := clause.(*syntax.ForClause); ok {
				loop.Vars, loop.X = w.target(loop.Vars), w.expr(loop.X)
			} else if test, ok := clause.(*syntax.IfClause); ok {
				test.Cond = w.expr(test.Cond)
			}
		}
		e.Body = w.expr(e.Body)
		if !e.Curly {
			e.Body = callOf(elementName, at, e.Body)
		}
		return e
	}
	return callOf(madeName, at, expr)
}
