package script

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
)

// longest is the bytes that a program of any dialect may have, as far as a jump reaches.
const longest = 2 * math.MaxInt16

// An assembler turns text into words in one pass.
type assembler struct {
	*lexer
	language *language
	dialect  *dialect
	words    []int
	depth    int
	labels   map[string]int
	pending  []pendingJump
	// closed says that the last statement is one that may end the program.
	closed   bool
	mentions []mention
}

// A pendingJump is a word that waits for its label.
type pendingJump struct {
	word  int
	label token
}

// assemble takes the dialect that the text's first line names, or else the one given.
func (l *language) assemble(text string, d *dialect) (*assembler, error) {
	a := &assembler{lexer: newLexer(text), language: l, dialect: d, labels: make(map[string]int)}
	a.heading()
	for a.next.text != "" {
		a.statement()
	}
	if !a.closed {
		at := cmp.Or(a.last, a.next)
		a.fail(at, "a %s must close with %s, or the game runs past its end", l.noun, strings.Join(l.last, " or "))
	}
	for _, jump := range a.pending {
		to, exists := a.labels[jump.label.text]
		if !exists {
			a.fail(jump.label, "there is no label %s", jump.label)
		}
		a.land(jump.word, to)
	}
	return a, a.err
}

func (a *assembler) bytes() (data []byte) {
	for _, word := range a.words {
		data = binary.LittleEndian.AppendUint16(data, uint16(word))
	}
	return data
}

func (a *assembler) heading() {
	if !strings.HasPrefix(a.next.text, "aitd-") {
		return
	}
	if id := a.take(); id.text != a.language.id {
		a.failWith(fault.Unsupported, id, "the text is headed %s, and this takes an %s", id, a.language.id)
	}
	if stated := a.number(); stated != version {
		a.failWith(fault.Unsupported, a.last, "the text is of version %d, and this release reads version %d", stated, version)
	}
	if !a.continues() {
		return
	}
	if d := a.language.dialect(a.take().text); d != nil {
		a.dialect = d
	} else {
		a.fail(a.last, "the dialect is one of %s, not %s", strings.Join(a.language.dialectNames(), ", "), a.last)
	}
}

// put adds a word, and returns its index.
func (a *assembler) put(word int) int {
	a.words = append(a.words, word)
	if cache := a.dialect.cache; cache > 0 && 2*len(a.words) > cache {
		a.failWith(fault.DoesNotFit, a.last, "here the %s passes the %d bytes of the game's cache; shorten it", a.language.noun, cache)
	} else if 2*len(a.words) > longest {
		a.failWith(fault.DoesNotFit, a.last, "here the %s passes the %d bytes that it may have", a.language.noun, longest)
	}
	return len(a.words) - 1
}

func (a *assembler) land(word, to int) { a.words[word] = to - word - 1 }

// putOperation stores a code, and the object that it is for.
func (a *assembler) putOperation(o *operation, target int) int {
	if target == noTarget {
		return a.put(o.code)
	}
	at := a.put(o.code | hasTarget)
	a.put(target)
	return at
}

// numbered reads a name such as "v12", or returns false.
func (a *assembler) numbered(prefix string, of noun) (int, bool) {
	digits, has := strings.CutPrefix(a.next.text, prefix)
	n, err := strconv.ParseUint(digits, 10, 16)
	if !has || errors.Is(err, strconv.ErrSyntax) || a.dialect.properties == nil {
		return 0, false
	}
	a.take()
	if err != nil {
		a.fail(a.last, "the number of %s does not fit a word", a.last)
	}
	a.mention(of, int(n))
	return int(n), true
}

func (a *assembler) number() int {
	n, err := strconv.ParseInt(a.next.text, 10, 16)
	if digits, isHex := strings.CutPrefix(a.next.text, "0x"); isHex {
		var bits uint64
		bits, err = strconv.ParseUint(digits, 16, 16)
		n = int64(int16(bits))
	}
	if errors.Is(err, strconv.ErrRange) {
		a.fail(a.next, "%s does not fit a word, which holds -32768 to 32767, or 0x0 to 0xFFFF", a.next)
	} else if err != nil {
		a.miss("a number")
	}
	a.take()
	return int(n)
}

// word reads the number of a noun. It may be written as an object.
func (a *assembler) word(of noun) int {
	if n, ok := a.numbered("object", object); ok {
		return n
	}
	n := a.number()
	a.mention(of, n)
	return n
}

// target reads the object that a statement is for, if it names one.
func (a *assembler) target() int {
	n, ok := a.numbered("object", object)
	if !ok {
		return noTarget
	}
	a.expect(".")
	return n
}

func (a *assembler) statement() {
	target := a.target()
	name := a.take()
	a.closed = slices.Contains(a.language.last, name.text)
	switch o := a.dialect.instructions.byName(name.text); {
	case target == noTarget && a.accept(":"):
		a.label(name)
		return
	case name.text == "word" && target == noTarget:
		a.put(a.number())
		a.closed = true // bare words are the writer's own affair
	case a.startsTest(name):
		a.chain(name, target)
		a.closed = false
	case o == nil || o.form == compares:
		a.fail(name, "%s is no instruction of a %s in the dialect %s", name, a.language.noun, a.dialect.name)
	default:
		a.putOperation(o, target)
		a.arguments(o)
	}
	if a.continues() && (a.next.text == "," || a.next.isNumber()) {
		a.fail(a.next, "%s has too many arguments", name)
	}
}

func (a *assembler) label(name token) {
	if _, taken := a.labels[name.text]; taken {
		a.fail(name, "the label %s is there twice", name)
	} else if len(a.labels) > longest {
		a.failWith(fault.DoesNotFit, name, "there are more labels than a %s can have words", a.language.noun)
	}
	a.labels[name.text], a.closed = len(a.words), false
}

func (a *assembler) arguments(o *operation) {
	switch o.form {
	case jumps:
		a.destination()
	case matchAny:
		count := a.put(0)
		n := a.list()
		a.words[count] = n
	case pairs:
		count := a.put(0)
		n := a.list()
		a.words[count] = n / 2
		if n%2 != 0 {
			a.miss("the second number of a pair")
		}
	}
	for i, p := range o.parameters {
		if i > 0 && !a.accept(",") {
			a.miss("a comma and argument " + strconv.Itoa(i+1) + " of " + o.name)
		} else if i == 0 && !a.continues() {
			a.miss("an argument")
		}
		a.argument(p, 0)
	}
}

// list stores words for as long as commas join them, and counts them.
func (a *assembler) list() (count int) {
	more := a.continues() && !slices.Contains([]string{"{", "}", "else"}, a.next.text)
	for ; more; more = a.accept(",") {
		a.put(a.word(plain))
		count++
	}
	return count
}

// argument takes how deep it lies in an expression.
func (a *assembler) argument(p parameter, depth int) {
	switch {
	case p.computed:
		a.expression(p.noun, depth)
	case p.noun == variable:
		n, ok := a.numbered("v", variable)
		if !ok {
			a.miss("a variable such as v12")
		}
		a.put(n)
	case p.noun == mover:
		mode := a.words[len(a.words)-1]
		a.put(a.word(moverOf(mode)))
	default:
		a.put(a.word(p.noun))
	}
}

func (a *assembler) expression(of noun, depth int) {
	if n, ok := a.numbered("v", variable); ok {
		a.put(variableCode)
		a.put(n)
		return
	}
	target, isObject := a.numbered("object", object)
	switch {
	case isObject && !a.accept("."):
		a.put(constantCode)
		a.put(target)
	case isObject:
		a.property(target, depth)
	case !a.next.isName():
		a.put(constantCode)
		a.put(a.word(of))
	default:
		a.property(noTarget, depth)
	}
}

func (a *assembler) property(target, depth int) {
	o := a.dialect.properties.byName(a.next.text)
	if o == nil {
		a.miss("a number, a variable or a property")
		return
	}
	a.take()
	if depth >= deepest {
		a.failWith(fault.DoesNotFit, a.last, "expressions may nest %d deep", deepest)
		return
	}
	a.putOperation(o, target)
	sign := "("
	for _, p := range o.parameters {
		a.expect(sign)
		a.argument(p, depth+1)
		sign = ","
	}
	if len(o.parameters) > 0 {
		a.expect(")")
	}
}
