package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// version is that of the text's form, which its first line states.
const version = 1

// A line is a part of the text. It stands for one instruction, if any.
type line struct {
	depth int
	// at is the offset that a label before this line would have, or none.
	at   int
	text string
	// notes make the line's comment.
	notes []string
}

// A lister turns a program into text that assembles to the same words.
type lister struct {
	*program
	names    *Names
	lines    []line
	labelled map[int]bool
	// arrivals counts the jumps to each offset.
	arrivals map[int]int
	// switched is what the cases that follow are compared with.
	switched noun
	notes    []string
}

func (p *program) text(names *Names, remarks []string) string {
	l := &lister{program: p, names: names, labelled: make(map[int]bool), arrivals: make(map[int]int), switched: plain}
	for _, in := range p.instructions {
		if in.hasJump() {
			l.arrivals[in.jump]++
		}
	}
	l.block(0, len(p.instructions), 0)
	l.add(0, p.words, "")

	var out strings.Builder
	fmt.Fprintf(&out, "%s %d %s\n", p.id, version, p.dialect.name)
	for _, remark := range remarks {
		out.WriteString("# " + remark + "\n")
	}
	out.WriteString("\n")
	for _, line := range l.lines {
		indent := strings.Repeat("    ", line.depth)
		if line.at != none && l.labelled[line.at] {
			out.WriteString(indent + label(line.at) + ":\n")
		}
		if len(line.notes) > 0 {
			line.text += "  # " + strings.Join(line.notes, "; ")
		}
		if line.text != "" {
			out.WriteString(indent + line.text + "\n")
		}
	}
	return out.String()
}

func label(at int) string { return "at" + strconv.Itoa(2*at) }

func (l *lister) add(depth, at int, text string) {
	l.lines, l.notes = append(l.lines, line{depth, at, text, l.notes}), nil
}

// A branching is a test's blocks, as indices of instructions. The first ends at middle.
// If a jump over a second stands there, end is past middle.
type branching struct{ middle, end int }

// branches finds the blocks of the test at index i, if they lie before limit.
func (l *lister) branches(i, limit int) (b branching, ok bool) {
	test := &l.instructions[i]
	if test.operation == nil || !test.isTest() {
		return b, false
	}
	otherwise, lands := l.index(test.jump)
	if !lands || otherwise <= i || otherwise > limit {
		return b, false
	}
	if over := &l.instructions[otherwise-1]; over.operation != nil && over.form == jumps && over.target == noTarget {
		if end, lands := l.index(over.jump); lands && end >= otherwise && end <= limit {
			return branching{otherwise - 1, end}, true
		}
	}
	return branching{otherwise, otherwise}, true
}

func (l *lister) block(from, to, depth int) {
	for i := from; i < to; {
		if b, ok := l.branches(i, to); ok && depth < deepest {
			l.chain(i, b, depth)
			i = b.end
			continue
		}
		l.add(depth, l.instructions[i].at, l.statement(&l.instructions[i]))
		i++
	}
}

// chain lists a test with its blocks. A test that is all of an else block joins the line of the else.
func (l *lister) chain(i int, b branching, depth int) {
	l.add(depth, l.instructions[i].at, l.test(&l.instructions[i])+" {")
	for {
		switched := l.switched
		l.block(i+1, b.middle, depth+1)
		if b.middle == b.end {
			break
		}
		l.switched = switched // the first block did not run
		l.add(depth+1, l.instructions[b.middle].at, "")
		i = b.middle + 1
		next, ok := branching{}, false
		if i < b.end && l.arrivals[l.instructions[i].at] == 1 { // else it may need a line for its label
			next, ok = l.branches(i, b.end)
		}
		if !ok || next.end != b.end {
			l.add(depth, none, "} else {")
			l.block(i, b.end, depth+1)
			break
		}
		l.add(depth, none, "} else "+l.test(&l.instructions[i])+" {")
		b = next
	}
	l.add(depth, none, "}")
}

func (l *lister) statement(in *instruction) string {
	switch {
	case in.operation == nil:
		l.note("offset " + strconv.Itoa(2*in.at))
		return "word " + strconv.Itoa(in.arguments[0].number)
	case in.isTest():
		return l.test(in) + " else goto " + l.destination(in)
	case in.form == jumps:
		return l.target(in.target) + "goto " + l.destination(in)
	case in.name == "switch":
		l.switched = gives(in.arguments[0])
	case in.name == "trailer":
		l.note("the rest never runs")
	}
	return strings.TrimSpace(l.target(in.target) + in.name + " " + l.arguments(&in.call))
}

// destination is a label, or the stored distance of a jump that lands on no instruction.
func (l *lister) destination(in *instruction) string {
	if _, lands := l.index(in.jump); !lands {
		return strconv.Itoa(in.jump - in.next)
	}
	l.labelled[in.jump] = true
	return label(in.jump)
}

func (l *lister) test(in *instruction) string {
	start := l.target(in.target)
	if in.form == compares {
		left, right := in.arguments[0], in.arguments[1]
		return fmt.Sprintf("%sif %s %s %s", start, l.value(left, gives(right)), in.name, l.value(right, gives(left)))
	}
	values := make([]string, len(in.arguments))
	for i, v := range in.arguments {
		values[i] = l.value(v, l.switched)
	}
	return strings.TrimSpace(start + in.name + " " + strings.Join(values, ", "))
}

func gives(v value) noun {
	if v.property == nil {
		return plain
	}
	return v.property.gives
}

func (l *lister) target(target int) string {
	if target == noTarget {
		return ""
	}
	return l.value(value{number: target}, object) + "."
}

func (l *lister) arguments(c *call) string {
	texts := make([]string, len(c.arguments))
	for i, v := range c.arguments {
		of := plain
		if i < len(c.parameters) {
			of = c.parameters[i].noun
		}
		if of == mover {
			of = moverOf(c.arguments[0].number)
		}
		texts[i] = l.value(v, of)
	}
	return strings.Join(texts, ", ")
}

func (l *lister) value(v value, of noun) string {
	switch {
	case v.isVariable:
		return "v" + strconv.Itoa(int(uint16(v.number)))
	case v.property != nil && len(v.property.arguments) == 0:
		return l.target(v.property.target) + v.property.name
	case v.property != nil:
		return l.target(v.property.target) + v.property.name + "(" + l.arguments(v.property) + ")"
	case v.number < 0:
		return strconv.Itoa(v.number)
	}
	l.note(l.names.explain(of, v.number, l.dialect))
	if of == object {
		return "object" + strconv.Itoa(v.number)
	}
	return strconv.Itoa(v.number)
}

// note adds to the comment of the next line.
func (l *lister) note(text string) {
	const most = 8
	if text != "" && len(l.notes) < most && !slices.Contains(l.notes, text) {
		l.notes = append(l.notes, text)
	}
}
