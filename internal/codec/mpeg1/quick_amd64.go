package mpeg1

import "golang.org/x/sys/cpu"

//go:generate go run -modfile=../../../tools/go.mod asm.go -out quick_amd64.s

// drawSixteens converts count times 16 pixels. It is in assembly because every pixel of a movie passes through here,
// and Go has no vector instructions.
//
//go:noescape
func drawSixteens(out, lumas, blues, reds *byte, count int)

// drawQuickly converts the start of a row, exactly as drawRow would, and returns how many pixels that was.
func drawQuickly(out, lumas, blues, reds []byte) int {
	count := min(len(out)/64, len(lumas)/16, len(blues)/8, len(reds)/8)
	if count == 0 || !cpu.X86.HasSSE41 {
		return 0
	}
	drawSixteens(&out[0], &lumas[0], &blues[0], &reds[0], count)
	return 16 * count
}

// addEightColumns is addColumns on all columns at once. kept is a mask for the eight old pixels of each row.
//
//go:noescape
func addEightColumns(pix *byte, stride int, block *[64]int32, kept uint64)

// addColumnsQuickly does exactly what addColumns would, and reports whether the processor could.
func addColumnsQuickly(pix []byte, stride int, block *[64]int32, replace bool) bool {
	if !cpu.X86.HasAVX2 {
		return false
	}
	kept := ^uint64(0)
	if replace {
		kept = 0
	}
	_ = pix[7*stride+7] // assembly checks no bounds
	addEightColumns(&pix[0], stride, block, kept)
	return true
}
