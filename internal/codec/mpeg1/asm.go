//go:build ignore

// This program writes quick_amd64.s.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// words returns a constant of eight equal words.
func words(name string, value int) Mem {
	constant := GLOBL(name, RODATA|NOPTR)
	for half := range 2 {
		DATA(8*half, U64(uint64(uint16(value))*0x0001000100010001))
	}
	return constant
}

func copyOf(from Op) reg.VecVirtual {
	to := XMM()
	MOVOU(from, to)
	return to
}

// widened loads eight bytes as words, less their zero.
func widened(from Mem, zero Mem) reg.VecVirtual {
	v := XMM()
	PMOVZXBW(from, v)
	PSUBW(copyOf(zero), v)
	return v
}

// times gives what a colour's table in color.go has. Words are too short for the factor, so it takes two products.
func times(v reg.VecVirtual, name string, factor float64) reg.VecVirtual {
	whole, fraction := math.Modf(4 * factor)
	product, rest := copyOf(words(name+"Whole", int(whole))), copyOf(words(name+"Fraction", int(math.Round(fraction*32768))))
	PMULLW(v, product)
	PMULHRSW(v, rest)
	PADDW(rest, product)
	return product
}

func main() {
	drawSixteens()
	addEightColumns()
	Generate()
}

func drawSixteens() {
	TEXT("drawSixteens", NOSPLIT, "func(out, lumas, blues, reds *byte, count int)")
	out, lumas := Mem{Base: Load(Param("out"), GP64())}, Mem{Base: Load(Param("lumas"), GP64())}
	blues, reds := Mem{Base: Load(Param("blues"), GP64())}, Mem{Base: Load(Param("reds"), GP64())}
	count := Load(Param("count"), GP64())
	grey, black, two := words("grey", 128), words("black", 16), copyOf(words("two", 2))
	// A luma is to be multiplied by 4 × 255 / 219 and rounded down. That is 5 less 25/73.
	five, less := words("five", 5), words("less", -25*65536/73)

	Label("next")
	cb, cr := widened(blues, grey), widened(reds, grey)
	green := times(cb, "greenOfBlue", -0.39176)
	PADDW(times(cr, "greenOfRed", -0.81297), green)
	colors := []reg.VecVirtual{times(cr, "red", 1.59603), green, times(cb, "blue", 2.01723)}

	var light [2]reg.VecVirtual // of the left eight pixels and the right
	for half := range light {
		luma, rest := widened(lumas.Offset(8*half), black), copyOf(less)
		PMULHW(luma, rest)
		PMULLW(copyOf(five), luma)
		PADDW(rest, luma)
		PADDW(two, luma)
		light[half] = luma
	}

	Comment("Each colour serves two pixels, and comes to 16 bytes.")
	for _, left := range colors {
		right := copyOf(left)
		PUNPCKLWL(left, left)
		PUNPCKHWL(right, right)
		for half, sum := range []reg.VecVirtual{left, right} {
			PADDW(light[half], sum)
			PSRAW(U8(2), sum)
		}
		PACKUSWB(right, left)
	}

	Comment("Interleave red, green, blue and alpha.")
	alpha := copyOf(words("opaque", -1))
	for half, interleave := range []func(from, to Op){PUNPCKLBW, PUNPCKHBW} {
		first, blueAlpha := copyOf(colors[0]), copyOf(colors[2])
		interleave(colors[1], first)
		interleave(alpha, blueAlpha)
		second := copyOf(first)
		PUNPCKLWL(blueAlpha, first)
		PUNPCKHWL(blueAlpha, second)
		MOVOU(first, out.Offset(32*half))
		MOVOU(second, out.Offset(32*half+16))
	}
	ADDQ(U8(64), out.Base)
	ADDQ(U8(16), lumas.Base)
	ADDQ(U8(8), blues.Base)
	ADDQ(U8(8), reds.Base)
	DECQ(count)
	JNZ(LabelRef("next"))
	RET()
}

// cosines returns the weight of each row of a block in each of the upper four rows of pixels, from the cN of idct.go.
func cosines() (weights [4][8]Mem) {
	c := [8]int32{16384, 22725, 21407, 19266, 16384, 12873, 8867, 4520} // the first row has the weight c4
	table := GLOBL("cosines", RODATA|NOPTR)
	for y := range weights {
		for row := range weights[y] {
			angle, sign := (2*y+1)*row%32, int32(1)
			if angle > 16 {
				angle = 32 - angle
			}
			if angle > 8 {
				angle, sign = 16-angle, -1
			}
			at := 4 * (8*y + row)
			DATA(at, U32(sign*c[angle]))
			weights[y][row] = table.Offset(at)
		}
	}
	return weights
}

func addEightColumns() {
	const columnShift = 20
	weights := cosines()
	half := ConstData("half", U32(1<<(columnShift-1)))
	TEXT("addEightColumns", NOSPLIT, "func(pix *byte, stride int, block *[64]int32, kept uint64)")
	upper, stride := Mem{Base: Load(Param("pix"), GP64())}, Load(Param("stride"), GP64())
	block, kept := Mem{Base: Load(Param("block"), GP64())}, XMM()
	VMOVQ(Load(Param("kept"), GP64()), kept)
	lower := Mem{Base: GP64()}
	IMUL3Q(U8(7), stride, lower.Base)
	ADDQ(upper.Base, lower.Base)

	addTo := func(pixels Mem, change reg.VecVirtual) {
		old, right := YMM(), XMM()
		VMOVQ(pixels, old.AsX())
		VPAND(kept, old.AsX(), old.AsX())
		VPMOVZXBD(old.AsX(), old)
		VPSRAD(U8(columnShift), change, change)
		VPADDD(old, change, change)
		VEXTRACTI128(U8(1), change, right)
		VPACKSSDW(right, change.AsX(), right)
		VPACKUSWB(right, right, right)
		VMOVQ(right, pixels)
	}
	for y := range weights {
		Comment("A row of pixels and its mirror differ only in the sign of the block's odd rows.")
		even, odd := YMM(), YMM()
		VPBROADCASTD(half, even)
		VPXOR(odd, odd, odd)
		for row, weight := range weights[y] {
			product, sum := YMM(), []reg.VecVirtual{even, odd}[row%2]
			VPBROADCASTD(weight, product)
			VPMULLD(block.Offset(32*row), product, product)
			VPADDD(product, sum, sum)
		}
		mirror := YMM()
		VPSUBD(odd, even, mirror)
		VPADDD(odd, even, even)
		addTo(upper, even)
		addTo(lower, mirror)
		ADDQ(stride, upper.Base)
		SUBQ(stride, lower.Base)
	}

	zeros := YMM()
	VPXOR(zeros, zeros, zeros)
	for row := range 8 {
		VMOVDQU(zeros, block.Offset(32*row))
	}
	VZEROUPPER()
	RET()
}
