package ppc

import (
	"fmt"
	"strconv"
)

// AppendText implements ir.Decoder.
func (d Decoder) AppendText(dst []byte, at uint32) []byte {
	w := d.word(at)
	f := w.form()
	if f == nil {
		return fmt.Appendf(dst, ".long   0x%08x", uint32(w))
	}
	start := len(dst)
	if f.operands == "J" || f.operands == "j" {
		return w.appendBranch(dst, f)
	}
	name, operands := w.simplified(f)
	dst = append(dst, name...)
	if f.overflows && w&overflowBit != 0 {
		dst = append(dst, 'o')
	}
	if f.records && w.recordBit() {
		dst = append(dst, '.')
	}
	if operands == "" {
		return dst
	}
	dst = pad(dst, start)
	for _, letter := range []byte(operands) {
		if letter != 'c' || w.d() != 0 {
			dst = append(w.appendOperand(dst, letter), ',')
		}
	}
	return dst[:len(dst)-1]
}

func pad(dst []byte, start int) []byte { return append(dst, "        "[min(len(dst)-start, 7):]...) }

var specialNames = map[uint32]string{1: "xer", 8: "lr", 9: "ctr", 18: "dsisr", 19: "dar", 22: "dec", 25: "sdr1", 26: "srr0", 27: "srr1"}

// simplified gives the name and operands by which people know an instruction.
// It adds the letters n, the count of cleared low bits; N, a count of bytes; and f, a field of the floating-point status.
func (w word) simplified(f *form) (name, operands string) {
	name = f.name
	switch {
	case name == "addi" && w.a() == 0:
		return "li", "DI"
	case name == "addis" && w.a() == 0:
		return "lis", "DI"
	case w == 0x60000000:
		return "nop", ""
	case w == 0x7FE00008:
		return "trap", ""
	case name == "or" && w.d() == w.b():
		return "mr", "aS"
	case name == "nor" && w.d() == w.b():
		return "not", "aS"
	case name == "rlwnm" && w.c() == 0 && w.e() == 31:
		return "rotlw", "aSB"
	case name == "rlwinm":
		switch shift, first, last := w.b(), w.c(), w.e(); {
		case first == 0 && last == 31:
			return "rotlwi", "aSh"
		case first == 0 && shift+last == 31:
			return "slwi", "aSh"
		case last == 31 && shift+first == 32:
			return "srwi", "aSb"
		case shift == 0 && last == 31:
			return "clrlwi", "aSb"
		case shift == 0 && first == 0:
			return "clrrwi", "aSn"
		}
	case name == "crxor" && w.d() == w.a() && w.a() == w.b():
		return "crclr", "x"
	case name == "creqv" && w.d() == w.a() && w.a() == w.b():
		return "crset", "x"
	case name == "cror" && w.a() == w.b():
		return "crmove", "xy"
	case name == "crnor" && w.a() == w.b():
		return "crnot", "xy"
	case name == "lswi" || name == "stswi":
		return name, f.operands[:2] + "N"
	case name == "mtfsfi":
		return name, "fi"
	case name == "mtcrf" && w>>12&255 == 255:
		return "mtcr", "S"
	case name == "mfspr" && specialNames[w.spr()] != "":
		return "mf" + specialNames[w.spr()], "D"
	case name == "mtspr" && specialNames[w.spr()] != "":
		return "mt" + specialNames[w.spr()], "S"
	case name == "mftb" && w.spr() == 268:
		return name, "D"
	case name == "mftb" && w.spr() == 269:
		return "mftbu", "D"
	}
	return name, f.operands
}

func number[T int32 | uint32](dst []byte, prefix string, n T) []byte {
	return strconv.AppendInt(append(dst, prefix...), int64(n), 10)
}

func (w word) appendOperand(dst []byte, letter byte) []byte {
	switch letter {
	case 'D', 'S':
		return number(dst, "r", w.d())
	case '0':
		if w.a() == 0 {
			return append(dst, '0')
		}
		fallthrough
	case 'a', 'A':
		return number(dst, "r", w.a())
	case 'B':
		return number(dst, "r", w.b())
	case 'F', 'G':
		return number(dst, "f", w.d())
	case 'X':
		return number(dst, "f", w.a())
	case 'Y':
		return number(dst, "f", w.b())
	case 'Z':
		return number(dst, "f", w.c())
	case 'M':
		return append(w.appendOperand(append(number(dst, "", w.signed()), '('), '0'), ')')
	case 'I':
		return number(dst, "", w.signed())
	case 'C', 'c':
		return number(dst, "cr", w.d()/4)
	case 'K':
		return number(dst, "cr", w.a()/4)
	case 'x':
		return appendBit(dst, w.d())
	case 'y':
		return appendBit(dst, w.a())
	case 'z':
		return appendBit(dst, w.b())
	case 'N':
		return number(dst, "", (w.b()+31)%32+1)
	case 'f':
		return number(dst, "", w.d()/4)
	case 'P':
		return number(dst, "", w.spr())
	case 'n':
		return number(dst, "", 31-w.e())
	}
	field := uint32(operandBits[rune(letter)])
	return number(dst, "", uint32(w)&field/(field&-field))
}

var bitNames, oppositeNames = [4]string{"lt", "gt", "eq", "so"}, [4]string{"ge", "le", "ne", "ns"}

func appendBit(dst []byte, bit uint32) []byte {
	if bit >= 4 {
		dst = append(number(dst, "4*cr", bit/4), '+')
	}
	return append(dst, bitNames[bit%4]...)
}

// The bits of a conditional branch's first operand.
const (
	hinted = 1 << iota
	ifZero
	keepsCounter
	ifTrue
	ignoresBit
	always = ignoresBit | keepsCounter
)

func (w word) options() uint32 {
	if w.opcode() == 18 {
		return always
	}
	return w.d()
}

func (w word) appendBranch(dst []byte, f *form) []byte {
	start := len(dst)
	options := w.options()
	direct := f.operands == "J"
	counts, tests := options&keepsCounter == 0, options&ignoresBit == 0
	pick := func(bit uint32, set, clear string) {
		if options&bit == 0 {
			set = clear
		}
		dst = append(dst, set...)
	}
	dst = append(dst, 'b')
	if counts {
		pick(ifZero, "dz", "dnz")
	}
	if tests && counts {
		pick(ifTrue, "t", "f")
	} else if tests {
		pick(ifTrue, bitNames[w.a()%4], oppositeNames[w.a()%4])
	}
	if !direct {
		dst = append(dst, f.name[2:]...)
	}
	if w.links() {
		dst = append(dst, 'l')
	}
	if direct && w&2 != 0 {
		dst = append(dst, 'a')
	}
	if direct && w.signed() < 0 { // the hint reverses the default, which is to take a branch backwards
		pick(hinted, "-", "")
	} else {
		pick(hinted, "+", "")
	}
	switch {
	case tests && counts:
		dst = appendBit(pad(dst, start), w.a())
	case tests && w.a() >= 4:
		dst = number(pad(dst, start), "cr", w.a()/4)
	case direct:
		return pad(dst, start)
	}
	if direct {
		dst = append(dst, ',')
	}
	return dst
}
