package mpeg1

import "golang.org/x/sys/cpu"

//go:generate go run -modfile=../../../tools/go.mod asm.go -out color_amd64.s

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
