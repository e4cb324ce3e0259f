// Package ppc reads the instructions of the PowerPC 602.
package ppc

import (
	"strconv"
	"strings"
	"sync"
)

// A word is one instruction.
type word uint32

func (w word) opcode() uint32 { return uint32(w) >> 26 }
func (w word) d() uint32      { return uint32(w) >> 21 & 31 }
func (w word) a() uint32      { return uint32(w) >> 16 & 31 }
func (w word) b() uint32      { return uint32(w) >> 11 & 31 }
func (w word) c() uint32      { return uint32(w) >> 6 & 31 }
func (w word) e() uint32      { return uint32(w) >> 1 & 31 }
func (w word) signed() int32  { return int32(int16(w)) }
func (w word) spr() uint32    { return w.a() | w.b()<<5 }

// The last bit makes a branch a call, and has other instructions compare their result with zero.
func (w word) links() bool     { return w&1 != 0 }
func (w word) recordBit() bool { return w&1 != 0 }

// The letters of operands, by the bits that they take:
//
//	D, S  a register that is written, or read     F, G  the same of a floating-point register
//	a, A  rA written, or read; 0 is rA or zero    X, Y, Z  fA, fB and fC
//	B     rB                                      M  an offset from rA or zero
//	I, U  a signed or unsigned half word          x, y, z  condition bits
//	C, K  condition fields; c omits field 0       t, h, b, e  numbers of five bits
//	P     a special register                      R, m, L, i  a segment, two masks of fields, four bits
//	J, j  all of a branch                         ., o  the record and overflow bits
const (
	fieldD, fieldA, fieldB, fieldC, fieldE = 31 << 21, 31 << 16, 31 << 11, 31 << 6, 31 << 1
	overflowBit                            = 1 << 10
)

var operandBits = map[rune]word{
	'D': fieldD, 'S': fieldD, 'F': fieldD, 'G': fieldD, 'x': fieldD, 't': fieldD,
	'a': fieldA, 'A': fieldA, '0': fieldA, 'X': fieldA, 'y': fieldA,
	'B': fieldB, 'Y': fieldB, 'z': fieldB, 'h': fieldB, 'Z': fieldC, 'b': fieldC, 'e': fieldE,
	'M': fieldA | 0xFFFF, 'I': 0xFFFF, 'U': 0xFFFF, 'C': 7 << 23, 'c': 7 << 23, 'K': 7 << 18,
	'P': fieldA | fieldB, 'R': 15 << 16, 'm': 255 << 12, 'L': 255 << 17, 'i': 15 << 12,
	'J': 1<<26 - 1, 'j': fieldD | fieldA | 1, '.': 1, 'o': overflowBit,
}

// instructions gives, for each opcode and list of operands, names with their extended opcodes.
// Under opcode 0 the numbers are the opcodes themselves.
var instructions = []struct {
	opcode          word
	operands, names string
}{
	{0, "tAI", "twi 3"},
	{0, "DAI", "mulli 7 subfic 8 addic 12 addic. 13 addi 14 addis 15"},
	{0, "cAU", "cmplwi 10"}, {0, "cAI", "cmpwi 11"},
	{0, "J", "bc 16 b 18"}, {17, "", "sc 1"},
	{0, "aShbe.", "rlwimi 20 rlwinm 21"}, {0, "aSBbe.", "rlwnm 23"},
	{0, "aSU", "ori 24 oris 25 xori 26 xoris 27 andi. 28 andis. 29"},
	{0, "DM", "lwz 32 lwzu 33 lbz 34 lbzu 35 lhz 40 lhzu 41 lha 42 lhau 43 lmw 46"},
	{0, "SM", "stw 36 stwu 37 stb 38 stbu 39 sth 44 sthu 45 stmw 47"},
	{0, "FM", "lfs 48 lfsu 49 lfd 50 lfdu 51"}, {0, "GM", "stfs 52 stfsu 53 stfd 54 stfdu 55"},

	{19, "CK", "mcrf 0"}, {19, "j", "bclr 16 bcctr 528"}, {19, "", "rfi 50 isync 150"},
	{19, "xyz", "crnor 33 crandc 129 crxor 193 crnand 225 crand 257 creqv 289 crorc 417 cror 449"},

	{31, "cAB", "cmpw 0 cmplw 32"}, {31, "tAB", "tw 4"},
	{31, "DABo.", "subfc 8 addc 10 subf 40 subfe 136 adde 138 mullw 235 add 266 divwu 459 divw 491"},
	{31, "DAB.", "mulhwu 11 mulhw 75"},
	{31, "DAo.", "neg 104 subfze 200 addze 202 subfme 232 addme 234"},
	{31, "aSB.", "slw 24 and 28 andc 60 nor 124 eqv 284 xor 316 orc 412 or 444 nand 476 srw 536 sraw 792"},
	{31, "aS.", "cntlzw 26 extsh 922 extsb 954"}, {31, "aSh.", "srawi 824"},
	{31, "D0B", "lwarx 20 lwzx 23 lwzux 55 lbzx 87 lbzux 119 lhzx 279 eciwx 310 lhzux 311 lhax 343 lhaux 375 lswx 533 lwbrx 534 lhbrx 790"},
	{31, "S0B", "stwx 151 stwux 183 stbx 215 stbux 247 sthx 407 ecowx 438 sthux 439 stswx 661 stwbrx 662 sthbrx 918"},
	{31, "S0B.", "stwcx 150"}, {31, "D0h", "lswi 597"}, {31, "S0h", "stswi 725"},
	{31, "F0B", "lfsx 535 lfsux 567 lfdx 599 lfdux 631"}, {31, "G0B", "stfsx 663 stfsux 695 stfdx 727 stfdux 759 stfiwx 983"},
	{31, "0B", "dcbst 54 dcbf 86 dcbtst 246 dcbt 278 dcbi 470 icbi 982 dcbz 1014"},
	{31, "D", "mfcr 19 mfmsr 83"}, {31, "S", "mtmsr 146"}, {31, "mS", "mtcrf 144"}, {31, "C", "mcrxr 512"},
	{31, "DP", "mfspr 339 mftb 371"}, {31, "PS", "mtspr 467"},
	{31, "RS", "mtsr 210"}, {31, "DR", "mfsr 595"}, {31, "SB", "mtsrin 242"}, {31, "DB", "mfsrin 659"},
	{31, "B", "tlbie 306 tlbld 978 tlbli 1010"}, {31, "DA", "mfrom 265"},
	{31, "", "tlbia 370 tlbsync 566 esa 596 sync 598 dsa 628 eieio 854"},

	{59, "FXY.", "fdivs 18 fsubs 20 fadds 21"}, {59, "FY.", "fres 24"}, {59, "FXZ.", "fmuls 25"},
	{59, "FXZY.", "fmsubs 28 fmadds 29 fnmsubs 30 fnmadds 31"},
	{63, "FXY.", "fdiv 18 fsub 20 fadd 21"}, {63, "FXZ.", "fmul 25"},
	{63, "FXZY.", "fsel 23 fmsub 28 fmadd 29 fnmsub 30 fnmadd 31"},
	{63, "FY.", "frsp 12 fctiw 14 fctiwz 15 frsqrte 26 fneg 40 fmr 72 fnabs 136 fabs 264"},
	{63, "CXY", "fcmpu 0 fcmpo 32"}, {63, "CK", "mcrfs 64"}, {63, "t.", "mtfsb1 38 mtfsb0 70"},
	{63, "Ci.", "mtfsfi 134"}, {63, "F.", "mffs 583"}, {63, "LY.", "mtfsf 711"},
}

// A form is one instruction of the table. Bits that no operand takes must be as in value, so that data seldom passes.
type form struct {
	name, operands     string
	mask, value        word
	records, overflows bool // it has these bits
	updates            bool // it is a load or store that leaves its address in rA
}

// forms are by opcode and by the last five bits of the extended opcode.
var forms = sync.OnceValue(func() *[64][32][]*form {
	var byOpcode [64][32][]*form
	for _, row := range instructions {
		f := form{operands: strings.TrimRight(row.operands, "o."), mask: ^word(0),
			records: strings.Contains(row.operands, "."), overflows: strings.Contains(row.operands, "o")}
		for _, letter := range row.operands {
			f.mask &^= operandBits[letter]
		}
		for fields := strings.Fields(row.names); len(fields) > 0; fields = fields[2:] {
			number, _ := strconv.Atoi(fields[1])
			f.name, f.value = fields[0], row.opcode<<26|word(number)<<1
			if row.opcode == 0 {
				f.value = word(number) << 26
			}
			named := f
			named.updates = f.accesses() && strings.HasSuffix(strings.TrimSuffix(f.name, "x"), "u")
			for e := range word(32) {
				if list := &byOpcode[f.value.opcode()][e]; e<<1&f.mask == f.value&fieldE {
					*list = append(*list, &named)
				}
			}
		}
	}
	return &byOpcode
})

// form returns nil for a word that is no instruction.
func (w word) form() *form {
	for _, f := range forms()[w.opcode()][w.e()] {
		if w&f.mask == f.value {
			if f.forbids(w) {
				return nil
			}
			return f
		}
	}
	return nil
}

// forbids reports whether the architecture calls a word an invalid form of this instruction.
func (f *form) forbids(w word) bool {
	switch {
	case f.updates:
		return w.a() == 0 || f.operands[0] == 'D' && w.a() == w.d()
	case f.name == "lmw": // it would load its own base
		return w.a() >= w.d()
	}
	return f.name == "stwcx" && !w.recordBit()
}

// accesses reports whether the form is a load or a store.
func (f *form) accesses() bool {
	return len(f.operands) > 1 && (f.operands[1] == 'M' || f.operands[1] == '0')
}

// size returns how many bytes a load or store moves.
func (f *form) size() uint8 {
	switch rest := strings.TrimPrefix(f.name[1:], "t"); {
	case rest[0] == 'b':
		return 1
	case rest[0] == 'h':
		return 2
	case strings.HasPrefix(rest, "fd"):
		return 8
	}
	return 4
}
