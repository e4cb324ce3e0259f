package bos

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// A writer turns statements into source.
type writer struct {
	bytes.Buffer
	program       *cob.Program
	linear, angle float64
	statics       []string
	signals       map[int32]string
	stored        map[string]bool // the names of pieces and scripts, which no macro may have
	defines       map[string]define

	script *script
	role   string
	vars   int // how many of the script's locals are declared so far
	depth  int
}

// A define is a macro that the source uses.
type define struct {
	name, text string
	group      meaning
	value      int32
}

func write(p *cob.Program, scripts []*script, o Options, dropped int) string {
	w := &writer{program: p, linear: o.Linear.factor(), angle: o.Angle.factor(), stored: map[string]bool{}, defines: map[string]define{}}
	w.name(scripts)
	for _, s := range scripts {
		w.writeScript(s)
	}
	body := w.String()
	w.Reset()
	w.put(o.mark(), "\n// A COB keeps the names of pieces and scripts. Those of variables and signals are guesses.\n")
	if dropped > 0 {
		fmt.Fprintf(w, "// %d words that never run, such as a compiler's banner, are left out.\n", dropped)
	}
	w.writeList("piece", p.Pieces)
	w.writeList("static-var", w.statics)
	w.writeDefines()
	return w.String() + body
}

func (w *writer) name(scripts []*script) {
	global := newScope(nil)
	for _, piece := range w.program.Pieces {
		w.stored[piece], global.taken[strings.ToLower(piece)] = true, true
	}
	passed := make([]int, len(scripts))
	for _, s := range scripts {
		w.stored[s.name] = true
		walk(s.body, func(n *node) {
			if n.op == cob.OpStart || n.op == cob.OpCall {
				passed[n.inline[0]] = max(passed[n.inline[0]], len(n.values))
			}
		})
	}
	w.statics, w.signals = nameStatics(w.program.Statics, scripts, global), nameSignals(scripts, global)
	for i, s := range scripts {
		s.nameLocals(passed[i], global)
	}
}

func (w *writer) put(texts ...string) {
	for _, text := range texts {
		w.WriteString(text)
	}
}

func (w *writer) writeList(keyword string, list []string) {
	const width = 100
	if len(list) == 0 {
		return
	}
	line := "\n" + keyword
	for i, name := range list {
		if i > 0 && len(line)+len(name) > width {
			w.put(line, ",")
			line = "\n\t"
		} else if i > 0 {
			line += ", "
		} else {
			line += " "
		}
		line += names.Printable(name)
	}
	w.put(line, ";\n")
}

func (w *writer) writeDefines() {
	all := slices.SortedFunc(maps.Values(w.defines), func(a, b define) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.value, b.value))
	})
	width := 0
	for _, d := range all {
		width = max(width, len(d.name))
	}
	for i, d := range all {
		if i == 0 || d.group != all[i-1].group {
			w.put("\n")
		}
		fmt.Fprintf(w, "#define %-*s %s\n", width, d.name, d.text)
	}
}

func (w *writer) writeScript(s *script) {
	w.script, w.role, w.vars = s, role(s.name), s.parameters
	w.put("\n", s.name, "(", strings.Join(s.locals[:s.parameters], ", "), ")\n{\n")
	body := s.body[s.parameters:]
	last := len(s.body) - 1
	returnsZero := last > 0 && s.body[last].op == cob.OpReturn && s.body[last].values[0].isZero()
	switch {
	case last < 0:
		w.put("\t// It has no code of its own, and so runs the next script.\n")
	case returnsZero && !getsNoReturn(s.body[:last]) && w.role != "aimweapon":
		body = body[:len(body)-1] // the compiler adds it
	}
	w.statements(body)
	w.put("}\n")
}

// getsNoReturn reports whether the compiler might add none to a script that ends with this block.
func getsNoReturn(block []*node) bool {
	if len(block) == 0 {
		return false
	}
	switch last := block[len(block)-1]; {
	case last.hasElse:
		return getsNoReturn(last.otherwise)
	case last.op == cob.OpJumpIfZero:
		return getsNoReturn(last.body)
	default:
		return last.op == opEndless || last.op == cob.OpReturn || last.op == opBareReturn || slices.Contains(last.inline, cob.OpReturn)
	}
}

func (w *writer) indent() {
	const deepest = 32
	for range min(w.depth, deepest) {
		w.WriteByte('\t')
	}
}

func (w *writer) statements(block []*node) {
	w.depth++
	for len(block) > 0 {
		n, size := block[0], 1
		w.indent()
		switch n.op {
		case cob.OpDeclare:
			for size < len(block) && block[size].op == cob.OpDeclare {
				size++
			}
			w.put("var ", strings.Join(w.script.locals[w.vars:w.vars+size], ", "), ";\n")
			w.vars += size
		case opEndless:
			w.put("for (;;)")
			w.braces(n.body)
		case cob.OpJumpIfZero, opWhile:
			w.branch(n)
		default:
			w.command(n)
			w.put(";", foldedFlags(n), "\n")
		}
		block = block[size:]
		if len(block) > 0 && endsParagraph(n, block[0]) {
			w.put("\n")
		}
	}
	w.depth--
}

// endsParagraph sets off declarations, and the key frames of an animation.
func endsParagraph(n, next *node) bool {
	isMotion := next.op == cob.OpMove || next.op == cob.OpTurn || next.op == cob.OpMoveNow || next.op == cob.OpTurnNow
	return n.op == cob.OpDeclare || n.op == cob.OpSleep && isMotion
}

func (w *writer) branch(n *node) {
	if n.op == opWhile {
		w.say("while (%)", as(truth, n.values[0]))
	} else {
		w.say("if (%)", as(truth, n.values[0]))
	}
	w.braces(n.body)
	if !n.hasElse {
		return
	}
	w.indent()
	if len(n.otherwise) == 1 && n.otherwise[0].op == cob.OpJumpIfZero {
		w.put("else ")
		w.branch(n.otherwise[0])
		return
	}
	w.put("else")
	w.braces(n.otherwise)
}

func (w *writer) braces(block []*node) {
	w.put("\n")
	w.indent()
	w.put("{\n")
	w.statements(block)
	w.indent()
	w.put("}\n")
}
