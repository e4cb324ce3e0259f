//go:build ignore

// This program writes groups_amd64.s, which does what decodeGroups in groups.go does.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// repeats has, for each distance up to 16, the shuffle that repeats so many bytes.
func repeats() Mem {
	table := GLOBL("repeats", RODATA|NOPTR)
	for half := range 2 * 16 {
		var places U64
		for i := range 8 {
			places |= U64((half%2*8+i)%(half/2+1)) << (8 * i)
		}
		DATA(8*half, places)
	}
	return table
}

func main() {
	TEXT("decodeUntil", NOSPLIT, "func(out *byte, done, outLimit int, packed *byte, packedLimit int) (newDone, taken int)")
	out, packed := Mem{Base: Load(Param("out"), GP64())}, Mem{Base: Load(Param("packed"), GP64())}
	outLimit, packedLimit := Load(Param("outLimit"), GP64()), Load(Param("packedLimit"), GP64())
	at, next := Load(Param("done"), GP64()), GP64()
	flags, word, match, from, block := GP64(), GP64(), GP64(), GP64(), XMM()
	shuffles, farthest, shuffle := Mem{Base: GP64()}, GP64(), XMM()
	LEAQ(repeats(), shuffles.Base)
	MOVQ(U32(15), farthest)
	XORL(next.As32(), next.As32())

	Label("group")
	Store(at, Return("newDone"))
	Store(next, Return("taken"))
	CMPQ(at, outLimit)
	JGE(LabelRef("stop"))
	CMPQ(next, packedLimit)
	JGE(LabelRef("stop"))
	MOVBLZX(packed.Idx(next, 1), flags.As32())
	ORL(U32(0x100), flags.As32())
	INCQ(next)

	Label("literals")
	TZCNTL(flags.As32(), reg.ECX) // older processors take it for BSF, which gives the same here
	MOVQ(packed.Idx(next, 1), word)
	MOVQ(word, out.Idx(at, 1))
	ADDQ(reg.RCX, at)
	ADDQ(reg.RCX, next)
	INCL(reg.ECX)
	SHRL(reg.CL, flags.As32())
	JZ(LabelRef("group"))

	Comment("A match.")
	MOVWLZX(packed.Idx(next, 1), match.As32())
	ADDQ(U8(2), next)
	MOVL(match.As32(), word.As32())
	SHRL(U8(4), word.As32())
	JZ(LabelRef("stop"))
	gap := reg.RCX // the distance, less 1
	MOVQ(at, gap)
	SUBQ(word, gap)
	ANDQ(U32(4095), gap)
	LEAQ(Mem{Base: at, Disp: -1}, from)
	SUBQ(gap, from)
	JS(LabelRef("stop"))
	Comment("A shuffle repeats the bytes of a near match, so that no match needs a branch.")
	CMPQ(gap, farthest)
	CMOVQHI(farthest, gap)
	SHLQ(U8(4), gap)
	MOVOU(shuffles.Idx(gap, 1), shuffle)
	MOVOU(out.Idx(from, 1), block)
	PSHUFB(shuffle, block)
	MOVOU(block, out.Idx(at, 1))
	MOVBLZX(out.Idx(from, 1).Offset(16), word.As32())
	MOVB(word.As8(), out.Idx(at, 1).Offset(16))
	ANDL(U8(15), match.As32())
	LEAQ(Mem{Base: at, Index: match, Scale: 1, Disp: 2}, at)
	JMP(LabelRef("literals"))

	Label("stop")
	RET()
	Generate()
}
