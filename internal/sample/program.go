package sample

import (
	"io"

	"github.com/trowel/trowel/internal/binio"
)

// ARM instructions. Those that take an offset or a number have zeros for it.
const (
	noOperation = 0xE1A00000
	call        = 0xEB000000
	pushLR      = 0xE92D4000
	popPC       = 0xE8BD8000
	addressToR0 = 0xE28F0000 // add r0, pc, #0
	numberToR1  = 0xE3A01000
	kprintf     = 0xEF01000E
	exit        = 0xEF000011

	nameMark    = 0xFF000000
	headersSize = 0x100
)

// screens are the functions of the program, and the lines that each prints.
var screens = []struct {
	name  string
	lines []string
}{
	{"showTitle", []string{"Welcome to the dig!\n", "Press START to begin.\n"}},
	{"showMenu", []string{"New game", "Continue", "Options"}},
	{"showScore", []string{"You have found %d coins.\n", "GAME OVER"}},
}

// writeProgram writes a 3DO program that prints its texts to the debugger. It holds no addresses, and so needs no relocation.
func writeProgram(out io.Writer) error {
	w := binio.NewWriter(binio.BigEndian)
	w.Zeros(headersSize)
	var functions []int
	for _, screen := range screens {
		functions = append(functions, beginFunction(w, screen.name))
		printLines(w, screen.lines)
	}
	main := beginFunction(w, "main")
	for _, function := range functions {
		w.U32(callFrom(w.Len(), function))
	}
	w.U32(popPC)
	const entryOffset, modeWord, addressingMode = 12, 12, 32
	header := []uint32{noOperation, noOperation, noOperation, callFrom(entryOffset, main), exit, uint32(w.Len()), modeWord: addressingMode}
	for i, word := range header {
		w.SetU32(4*i, word)
	}
	_, err := out.Write(w.Data())
	return err
}

func callFrom(at, target int) uint32 { return call | uint32(target-at-8)>>2&0xFFFFFF }

func writeText(w *binio.Writer, text string) {
	w.String(text + "\x00")
	w.Align(4)
}

// beginFunction puts its name before it, as the console's compiler can.
func beginFunction(w *binio.Writer, name string) (address int) {
	start := w.Len()
	writeText(w, name)
	w.U32(nameMark|uint32(w.Len()-start), pushLR)
	return w.Len() - 4
}

func printLines(w *binio.Writer, lines []string) {
	const coins, bytesALine = 12, 12
	first := w.Len()
	for range lines {
		w.U32(addressToR0, numberToR1|coins, kprintf)
	}
	w.U32(popPC)
	for i, line := range lines {
		at := first + i*bytesALine
		w.SetU32(at, addressToR0|uint32(w.Len()-at-8))
		writeText(w, line)
	}
}
