package script

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/fault"
)

const (
	// hasTarget marks a code that an object's number follows.
	hasTarget = 0x8000
	// The first words of the expressions that ask for no property.
	constantCode = -1
	variableCode = 0
	// none is the number that names nothing.
	none = -1
	// noTarget stands for the script's owner.
	noTarget = -1
	// deepest bounds the nesting of blocks and of expressions.
	deepest = 64
)

// A call is an operation with its arguments.
type call struct {
	*operation
	target    int
	arguments []value
}

// A value is a number, a variable or a property.
type value struct {
	number     int
	isVariable bool
	property   *call
}

func (v value) isNumber() bool { return !v.isVariable && v.property == nil }

// An instruction without an operation is a word that could not be read, which is its one argument.
type instruction struct {
	call
	// at, next and jump count words from the program's start.
	at, next, jump int
}

func (in *instruction) hasJump() bool {
	return in.operation != nil && (in.isTest() || in.form == jumps)
}

// A program is a script or a track.
type program struct {
	*language
	dialect      *dialect
	instructions []instruction
	words        int
}

// index finds the instruction at an offset. The program's end counts as one.
func (p *program) index(at int) (i int, found bool) {
	i, found = slices.BinarySearchFunc(p.instructions, at, func(in instruction, at int) int { return in.at - at })
	return i, found || at == p.words
}

// understood returns the instructions before the first bare word.
func (p *program) understood() []instruction {
	if i := slices.IndexFunc(p.instructions, func(in instruction) bool { return in.operation == nil }); i >= 0 {
		return p.instructions[:i]
	}
	return p.instructions
}

type reader struct {
	*dialect
	data      []byte
	at, depth int
	problem   string
}

// read returns all of a program even with an error: what follows a mistake is bare words.
func (l *language) read(data []byte, d *dialect) (*program, error) {
	p, r := &program{language: l, dialect: d, words: len(data) / 2}, &reader{dialect: d, data: data}
	for r.at < p.words {
		in := r.instruction()
		if r.problem != "" {
			err := fault.DamagedAt("instruction", int64(2*in.at), "%s", r.problem)
			for r.at = in.at; r.at < p.words; {
				at := r.at
				bare := call{target: noTarget, arguments: []value{{number: r.word()}}}
				p.instructions = append(p.instructions, instruction{call: bare, at: at, next: at + 1})
			}
			return p, err
		}
		p.instructions = append(p.instructions, in)
	}
	if len(data)%2 != 0 {
		return p, fault.DamagedAt("instruction", int64(len(data)-1), "the %s ends in half a word", l.noun)
	}
	return p, p.check()
}

func (p *program) check() error {
	for _, in := range p.instructions {
		if _, lands := p.index(in.jump); in.hasJump() && (!lands || in.jump == p.words) {
			return fault.DamagedAt("instruction", int64(2*in.at), "it jumps to offset %d, where no instruction starts", 2*in.jump)
		}
	}
	if n := len(p.instructions); n == 0 || !slices.Contains(p.last, p.instructions[n-1].name) {
		return fault.DamagedAt("instruction", int64(2*p.words), "the %s is cut short, as it does not close with %q", p.noun, p.last[0])
	}
	return nil
}

func (r *reader) fail(format string, args ...any) {
	if r.problem == "" {
		r.problem = fmt.Sprintf(format, args...)
	}
}

func (r *reader) word() int {
	if 2*r.at+2 > len(r.data) {
		r.fail("the file ends within it")
		return 0
	}
	r.at++
	return int(int16(binary.LittleEndian.Uint16(r.data[2*r.at-2:])))
}

func (r *reader) instruction() instruction {
	in := instruction{at: r.at}
	in.call = r.call(r.word(), r.instructions, "instruction")
	if in.operation == nil {
		return in
	}
	if in.form == matchAny || in.form == pairs {
		count := int(uint16(r.word()))
		if in.form == pairs {
			count *= 2
		}
		for ; count > 0 && r.problem == ""; count-- {
			in.arguments = append(in.arguments, value{number: r.word()})
		}
	}
	if in.hasJump() {
		distance := r.word()
		in.jump = r.at + distance
	}
	in.next = r.at
	return in
}

func (r *reader) call(first int, among vocabulary, what string) call {
	code, c := int(uint16(first)), call{target: noTarget}
	if code&hasTarget != 0 && r.properties != nil {
		code, c.target = code&^hasTarget, int(uint16(r.word()))
	}
	if c.operation = among.byCode(code); c.operation == nil {
		r.fail("no %s of the dialect %s is known by the code %d", what, r.name, code)
		return c
	}
	for _, p := range c.parameters {
		if p.computed {
			c.arguments = append(c.arguments, r.expression())
		} else {
			c.arguments = append(c.arguments, value{number: r.word(), isVariable: p.noun == variable})
		}
	}
	return c
}

func (r *reader) expression() value {
	first := r.word()
	if first == constantCode || first == variableCode {
		return value{number: r.word(), isVariable: first == variableCode}
	}
	if r.depth >= deepest {
		r.fail("its expressions nest more than %d deep", deepest)
		return value{}
	}
	r.depth++
	property := r.call(first, r.properties, "property")
	r.depth--
	return value{property: &property}
}
