// Package bos compiles and decompiles BOS, the language of Total Annihilation's unit scripts.
package bos

import (
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/formats/ta/stored"
)

// A File is source text.
type File struct {
	Name, Text string
	// Include opens what the file includes, by a path with forward slashes. It may be nil.
	Include func(path string) (*File, error)
}

// A table numbers names in any letter case. Of two equal names, the first is the one that is found.
type table struct {
	names   []string
	numbers map[string]int32
}

func (t *table) find(name string) (int32, bool) {
	n, found := t.numbers[strings.ToLower(name)]
	return n, found
}

func (t *table) add(name string) int32 {
	n := int32(len(t.names))
	if t.numbers == nil {
		t.numbers = map[string]int32{}
	}
	if _, taken := t.find(name); !taken {
		t.numbers[strings.ToLower(name)] = n
	}
	t.names = append(t.names, name)
	return n
}

// A compiler emits code as it parses.
type compiler struct {
	parser
	*remarks
	Options
	linear, angle float64

	code                                     []int32
	starts                                   []int
	pieces, statics, scripts, sounds, locals table
	calls                                    []call
	loop                                     *loop
	reachable                                bool // the end of the code so far can be reached
	endlessUntil                             int  // where the last for (;;) ends
	inDirective                              bool // unknown names are 0
}

// A call is a word of the code that waits for a script's number.
type call struct {
	name token
	at   int
}

func newCompiler(tokens []token, start position, o Options, r *remarks) *compiler {
	return &compiler{parser: newParser(tokens, start, boundsOf(o.Limits)), remarks: r, Options: o,
		linear: o.Linear.factor(), angle: o.Angle.factor(), code: make([]int32, 0, len(tokens))}
}

// Compile returns the program that a file stands for. Errors and warnings start with a file, a line and a column.
func Compile(file *File, o Options) (*cob.Program, error) {
	o, err := o.marked(file)
	if err != nil {
		return nil, err
	}
	o = o.withDefaults()
	r := &remarks{dialect: o.Dialect}
	tokens, err := preprocess(file, o, r)
	if err != nil {
		return nil, err
	}
	c := newCompiler(tokens, position{file, 1, 1}, o, r)
	for c.more() {
		c.declaration()
	}
	c.link()
	if c.err != nil {
		return nil, c.err
	}
	r.tell(o.Warn)
	return c.program(), nil
}

func (c *compiler) program() *cob.Program {
	p := &cob.Program{Pieces: c.pieces.names, Statics: len(c.statics.names), Code: c.code, Sounds: c.sounds.names, Version: c.Version}
	if p.Version == 0 {
		p.Version = usualVersion(p)
	}
	for i, name := range c.scripts.names {
		p.Scripts = append(p.Scripts, cob.Script{Name: name, Start: c.starts[i]})
	}
	return p
}

func usualVersion(p *cob.Program) uint32 {
	if len(p.Sounds) > 0 {
		return cob.SoundVersion
	}
	return cob.PlainVersion
}

func (c *compiler) emit(words ...int32) { c.code = append(c.code, words...) }

func (c *compiler) declaration() {
	switch {
	case c.accept(";"), c.strayCharacter():
	case c.accept("piece"):
		c.declareAll(&c.pieces, "piece")
		c.expect(";")
	case c.accept("static-var"):
		c.declareAll(&c.statics, "variable")
		c.expect(";")
	case c.peek().kind == word && c.ahead(c.hyphenated()).text == "(":
		c.script()
	default:
		c.unexpected(`"piece", "static-var" or a script such as "Create()"`)
	}
}

// declareAll reads names between commas.
func (c *compiler) declareAll(t *table, what string) {
	for more := true; more; more = c.accept(",") {
		c.declare(t, c.name("the name of a "+what), what)
		if t == &c.locals {
			c.emit(cob.OpDeclare)
		}
	}
}

func (c *compiler) declare(t *table, name token, what string) int32 {
	if _, err := stored.Encode(name.text); err != nil {
		c.fail(name.position, "%v", err)
	}
	if len(t.names) == cob.MostNames {
		c.fail(name.position, "there may be only %d %ss", cob.MostNames, what)
	}
	if _, taken := t.find(name.text); taken {
		c.warn(name.position, "there is a %s %v already, and the name stays with the first", what, name)
	}
	return t.add(name.text)
}

func (c *compiler) script() {
	name, start := c.name("the name of a script"), len(c.code)
	c.declare(&c.scripts, name, "script")
	c.starts = append(c.starts, start)
	c.locals, c.reachable = table{}, true
	c.expect("(")
	if !c.is(")") {
		c.declareAll(&c.locals, "variable")
	}
	c.expect(")")
	c.block()
	// Both of the game's compilers look only at the last word, even where a jump leads past it.
	endsInReturn := len(c.code) > start && c.code[len(c.code)-1] == cob.OpReturn
	switch {
	case len(c.code) == start && start > 0 && c.scriptorReturns: // the last word is then the return of the script before
		c.warn(name.position, "Scriptor gives the empty script %v no code, so it runs the next one; write return (0); in it", name)
	case len(c.code) > start && len(c.code) == c.endlessUntil && !c.reachable: // it ends in a loop that nothing leaves
	case !endsInReturn:
		c.emit(cob.OpPush, 0, cob.OpReturn)
	case c.reachable:
		c.warn(name.position, "%v runs on into the next script if its last return is passed over; end it with return (0);", name)
	}
}

func (c *compiler) link() {
	for _, call := range c.calls {
		n, found := c.scripts.find(call.name.text)
		if !found {
			c.fail(call.name.position, "there is no script %v", call.name)
		}
		c.code[call.at] = n
	}
}
