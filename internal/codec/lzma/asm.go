//go:build ignore

// This program writes decode_amd64.s, which does what lzma.go and range.go do, under the same names.
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"log"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var (
	d                   Mem // the decoder
	in, out, span, code reg.GPVirtual

	// asides write the code that mostly is not run. It comes last, so that the usual path takes no jumps.
	asides []func()
	labels int
)

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// decoderType is read from the source, so that the fields' offsets stand only there.
var decoderType = func() types.Type {
	lzma, err := importer.ForCompiler(token.NewFileSet(), "source", nil).Import(".")
	if err != nil {
		log.Fatal(err)
	}
	return lzma.Scope().Lookup("decoder").Type()
}()

// field returns where a field of the decoder starts.
func field(names ...string) Mem {
	at, t := d, decoderType
	for _, name := range names {
		fields := slices.Collect(t.Underlying().(*types.Struct).Fields())
		i := slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == name })
		at, t = at.Offset(int(types.SizesFor("gc", "amd64").Offsetsof(fields)[i])), fields[i].Type()
	}
	return at
}

func chancesOf(names ...string) Mem { return field(append([]string{"model"}, names...)...) }
func recent(n int) Mem              { return field("recent").Offset(4 * n) }

func loaded(move func(from, to Op), from Op) reg.GPVirtual {
	r := GP64()
	move(from, r.As32())
	return r
}

func copyOf(r reg.GPVirtual) reg.GPVirtual { return loaded(MOVL, r.As32()) }

// row returns one of several lists of chances, which each have so many.
func row(lists Mem, index reg.GPVirtual, size int) Mem {
	start := GP64()
	IMUL3Q(U32(2*size), index, start)
	ADDQ(lists.Base, start)
	return Mem{Base: start, Disp: lists.Disp}
}

func widen() {
	narrow, wide := newLabel("narrow"), newLabel("wide")
	CMPL(span.As32(), U32(1<<24))
	JB(LabelRef(narrow))
	Label(wide)
	asides = append(asides, func() {
		Label(narrow)
		SHLL(U8(8), span.As32())
		SHLL(U8(8), code.As32())
		ORL(loaded(MOVBLZX, Mem{Base: in}).As32(), code.As32())
		INCQ(in)
		JMP(LabelRef(wide))
	})
}

// adapt stores p, moved towards a bit. zeros is all ones if that bit is 0, and is used up.
func adapt(to Mem, p, zeros reg.GPVirtual) {
	ANDL(U32(2017), zeros.As32())
	NEGL(zeros.As32())
	ADDL(p.As32(), zeros.As32())
	SARL(U8(5), zeros.As32())
	SUBL(zeros.As32(), p.As32())
	MOVW(p.As16(), to)
}

// bit jumps if the next bit is 1.
func bit(chance Mem, ifOne string) {
	widen()
	one, p, bound := newLabel("one"), loaded(MOVWLZX, chance), copyOf(span)
	SHRL(U8(11), bound.As32())
	IMULL(p.As32(), bound.As32())
	CMPL(code.As32(), bound.As32())
	JAE(LabelRef(one))
	MOVL(bound.As32(), span.As32())
	step := loaded(LEAL, Mem{Base: p, Disp: -2017})
	SARL(U8(5), step.As32())
	SUBL(step.As32(), p.As32())
	MOVW(p.As16(), chance)
	asides = append(asides, func() {
		Label(one)
		SUBL(bound.As32(), span.As32())
		SUBL(bound.As32(), code.As32())
		SHRL(U8(5), p.As32())
		SUBW(p.As16(), chance)
		JMP(LabelRef(ifOne))
	})
}

// split takes a bit without a branch. If it is 0, the result is all ones and the carry flag is set.
func split(p reg.GPVirtual) (zeros reg.GPVirtual) {
	rest := copyOf(span)
	SHRL(U8(11), span.As32())
	IMULL(p.As32(), span.As32())
	SUBL(span.As32(), rest.As32())
	old := copyOf(code)
	SUBL(span.As32(), code.As32())
	CMOVLCC(rest.As32(), span.As32())
	CMOVLCS(old.As32(), code.As32())
	SBBL(old.As32(), old.As32())
	return old
}

// descend takes a node of a tree to the child for a bit.
func descend(node, zeros reg.GPVirtual) reg.GPVirtual {
	return loaded(LEAL, Mem{Base: zeros, Index: node, Scale: 2, Disp: 1})
}

// tree returns a number of some bits, with a 1 above them.
func tree(chances Mem, bits int) reg.GPVirtual {
	node, p := loaded(MOVL, U32(1)), loaded(MOVWLZX, chances.Offset(2))
	for left := bits; left > 0; left-- {
		widen()
		var next, ifOne reg.GPVirtual
		if left > 1 {
			next, ifOne = loaded(MOVWLZX, chances.Idx(node, 4)), loaded(MOVWLZX, chances.Idx(node, 4).Offset(2))
		}
		zeros := split(p)
		if left > 1 {
			CMOVLCC(ifOne.As32(), next.As32())
		}
		child := descend(node, zeros)
		adapt(chances.Idx(node, 2), p, zeros)
		node, p = child, next
	}
	return node
}

func literalBeside(chances Mem, want reg.GPVirtual) reg.GPVirtual {
	node, agrees := loaded(MOVL, U32(1)), loaded(MOVL, U32(0x100))
	for range 8 {
		widen()
		ADDL(want.As32(), want.As32())
		place := copyOf(want)
		ANDL(agrees.As32(), place.As32())
		ADDL(agrees.As32(), place.As32())
		ADDL(node.As32(), place.As32())
		p := loaded(MOVWLZX, chances.Idx(place, 2))
		zeros := split(p)
		node = descend(node, zeros)
		same := copyOf(want)
		XORL(zeros.As32(), same.As32())
		ANDL(same.As32(), agrees.As32())
		adapt(chances.Idx(place, 2), p, zeros)
	}
	return node
}

// reversed adds to value a number of some bits, from its low bit up. It uses up bits.
func reversed(chances Mem, bits, value reg.GPVirtual) {
	node, weight, again := loaded(MOVL, U32(1)), loaded(MOVL, U32(1)), newLabel("reversed")
	Label(again)
	widen()
	p := loaded(MOVWLZX, chances.Idx(node, 2))
	zeros := split(p)
	with := loaded(LEAL, Mem{Base: value, Index: weight, Scale: 1})
	CMOVLCC(with.As32(), value.As32())
	child := descend(node, zeros)
	adapt(chances.Idx(node, 2), p, zeros)
	MOVL(child.As32(), node.As32())
	ADDL(weight.As32(), weight.As32())
	DECL(bits.As32())
	JNZ(LabelRef(again))
}

// even appends bits to value. It uses up bits.
func even(bits, value reg.GPVirtual) {
	Label("even")
	widen()
	SHRL(U8(1), span.As32())
	old := copyOf(code)
	ADDL(value.As32(), value.As32())
	SUBL(span.As32(), code.As32())
	CMOVLCS(old.As32(), code.As32())
	SBBL(I8(-1), value.As32())
	DECL(bits.As32())
	JNZ(LabelRef("even"))
}

func position(start Mem) reg.GPVirtual {
	p := copyOf(out)
	SUBL(start, p.As32())
	ANDL(U8(3), p.As32())
	return p
}

func length(model string, start, to Mem) {
	mid, high, done := newLabel("mid"), newLabel("high"), newLabel("done")
	store := func(chances Mem, bits, least int) {
		MOVQ(loaded(LEAL, Mem{Base: tree(chances, bits), Disp: least - 1<<bits}), to)
		JMP(LabelRef(done))
	}
	bit(chancesOf(model, "choice"), mid)
	store(row(chancesOf(model, "low"), position(start), 8), 3, 2)
	Label(mid)
	bit(chancesOf(model, "choice").Offset(2), high)
	store(row(chancesOf(model, "mid"), position(start), 8), 3, 10)
	Label(high)
	store(chancesOf(model, "high"), 8, 18)
	Label(done)
}

func distance(length Mem) reg.GPVirtual {
	class, most := loaded(MOVL, length), loaded(MOVL, U32(3))
	SUBL(U8(2), class.As32())
	CMPL(class.As32(), most.As32())
	CMOVLHI(most.As32(), class.As32())
	value := tree(row(chancesOf("slot"), class, 64), 6)
	SUBL(U8(64), value.As32())
	CMPL(value.As32(), U8(4))
	JB(LabelRef("distant"))
	slot, bits, chances := copyOf(value), copyOf(value), GP64()
	SHRL(U8(1), bits.As32())
	DECL(bits.As32())
	ANDL(U8(1), value.As32())
	ORL(U8(2), value.As32())
	CMPL(slot.As32(), U8(14))
	JAE(LabelRef("far"))
	MOVL(bits.As32(), reg.ECX)
	SHLL(reg.CL, value.As32())
	first := copyOf(value)
	SUBL(slot.As32(), first.As32())
	LEAQ(chancesOf("nearBits").Idx(first, 2), chances)
	JMP(LabelRef("lowBits"))
	Label("far")
	SUBL(U8(4), bits.As32())
	even(bits, value)
	SHLL(U8(4), value.As32())
	MOVL(U32(4), bits.As32())
	LEAQ(chancesOf("lowBits"), chances)
	Label("lowBits")
	reversed(Mem{Base: chances}, bits, value)
	Label("distant")
	return value
}

// toFront makes a distance the latest, and moves so many others down.
func toFront(distance reg.GPVirtual, others int) {
	for n := others; n > 0; n-- {
		MOVL(loaded(MOVL, recent(n-1)).As32(), recent(n))
	}
	MOVL(distance.As32(), recent(0))
}

// setState takes the first if the state follows a literal.
func setState(afterLiteral, afterMatch uint64) {
	next, other := loaded(MOVL, U32(afterLiteral)), loaded(MOVL, U32(afterMatch))
	CMPB(field("state"), U8(7))
	CMOVLCC(other.As32(), next.As32())
	MOVB(next.As8(), field("state"))
}

func state() reg.GPVirtual { return loaded(MOVBLZX, field("state")) }

// byPosition returns the chance for this state and position.
func byPosition(chances Mem, start Mem) Mem {
	return chances.Idx(loaded(LEAL, Mem{Base: position(start), Index: state(), Scale: 4}), 2)
}

func literal(previous reg.GPVirtual) {
	SHRL(U8(5), previous.As32())
	chances, old := row(chancesOf("literal"), previous, 0x300), state()
	table := GP64()
	LEAQ(NewDataAddr(Symbol{Name: "·stateAfterLiteral"}, 0), table)
	MOVB(loaded(MOVBLZX, Mem{Base: table}.Idx(old, 1)).As8(), field("state"))
	put := func(node reg.GPVirtual) {
		MOVBLZX(node.As8(), previous.As32())
		MOVB(node.As8(), Mem{Base: out})
		INCQ(out)
		JMP(LabelRef("symbol"))
	}
	CMPL(old.As32(), U8(7))
	JAE(LabelRef("beside"))
	put(tree(chances, 8))
	Label("beside")
	back := loaded(MOVL, recent(0))
	NOTQ(back)
	put(literalBeside(chances, loaded(MOVBLZX, Mem{Base: out}.Idx(back, 1))))
}

// match reads one, and leaves its distance in recent and its length in size.
func match(start, size Mem) {
	isRep := func(n int) Mem { return chancesOf("isRep").Offset(2*12*n).Idx(state(), 2) }
	bit(isRep(0), "repeat")
	length("length", start, size)
	toFront(distance(size), 3)
	setState(7, 10)
	JMP(LabelRef("copy"))
	Label("repeat")
	bit(isRep(1), "repeat1")
	bit(byPosition(chancesOf("isLongRep"), start), "repeatLength")
	MOVQ(U32(1), size)
	setState(9, 11)
	JMP(LabelRef("copy"))
	for n := 1; n <= 3; n++ {
		Label(fmt.Sprint("repeat", n))
		if n < 3 {
			bit(isRep(n+1), fmt.Sprint("repeat", n+1))
		}
		toFront(loaded(MOVL, recent(n)), n)
		JMP(LabelRef("repeatLength"))
	}
	Label("repeatLength")
	length("repeatLength", start, size)
	setState(8, 11)
	Label("copy")
}

// copyMatch may write up to 15 bytes too many.
func copyMatch(start, size Mem) {
	back, from, end, period := loaded(MOVL, recent(0)), GP64(), GP64(), GP64()
	INCQ(back)
	MOVQ(out, from)
	SUBQ(start, from)
	CMPQ(back, from)
	JA(LabelRef("damaged"))
	MOVQ(back, period)
	NEGQ(back)
	MOVQ(out, end)
	ADDQ(size, end)
	CMPQ(period, U8(16))
	JAE(LabelRef("sixteens"))
	Comment("A near match goes by bytes, until a multiple of its distance is far enough.")
	count := loaded(MOVL, U32(16))
	Label("bytes")
	MOVB(loaded(MOVBLZX, Mem{Base: out}.Idx(back, 1)).As8(), Mem{Base: out})
	INCQ(out)
	CMPQ(out, end)
	JE(LabelRef("copied"))
	DECL(count.As32())
	JNZ(LabelRef("bytes"))
	Label("farther")
	SUBQ(period, back)
	CMPQ(back, I8(-16))
	JG(LabelRef("farther"))
	Label("sixteens")
	block := XMM()
	MOVOU(Mem{Base: out}.Idx(back, 1), block)
	MOVOU(block, Mem{Base: out})
	ADDQ(U8(16), out)
	CMPQ(out, end)
	JB(LabelRef("sixteens"))
	MOVQ(end, out)
	Label("copied")
}

func main() {
	TEXT("decodeUntil", NOSPLIT, "func(d, dst *byte, dstLimit, inLimit int) (done int)")
	d, in, out, span, code = Mem{Base: Load(Param("d"), GP64())}, GP64(), GP64(), GP64(), GP64()
	start, size, outEnd, inEnd := AllocLocal(8), AllocLocal(8), AllocLocal(8), AllocLocal(8)
	ranges := func(name string) Mem { return field("rangeDecoder", name) }
	limit := func(name string, base reg.Register, to Mem) {
		end := Load(Param(name), GP64())
		ADDQ(base, end)
		MOVQ(end, to)
	}
	MOVQ(Load(Param("dst"), out), start)
	limit("dstLimit", out, outEnd)
	MOVQ(ranges("in"), in)
	limit("inLimit", in, inEnd)
	ADDQ(ranges("at"), in)
	MOVL(ranges("span"), span.As32())
	MOVL(ranges("code"), code.As32())
	previous := loaded(MOVL, U32(0))

	Label("symbol")
	CMPQ(out, outEnd)
	JAE(LabelRef("stop"))
	CMPQ(in, inEnd)
	JAE(LabelRef("stop"))
	bit(byPosition(chancesOf("isMatch"), start), "match")
	literal(previous)
	Label("match")
	match(start, size)
	copyMatch(start, size)
	MOVBLZX(Mem{Base: out, Disp: -1}, previous.As32())
	JMP(LabelRef("symbol"))

	Label("damaged")
	MOVQ(start, out)
	DECQ(out)
	Label("stop")
	SUBQ(start, out)
	Store(out, ReturnIndex(0))
	SUBQ(ranges("in"), in)
	MOVQ(in, ranges("at"))
	MOVL(span.As32(), ranges("span"))
	MOVL(code.As32(), ranges("code"))
	RET()
	for _, write := range asides {
		write()
	}
	Generate()
}
