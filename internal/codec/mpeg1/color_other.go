//go:build !amd64

package mpeg1

// drawQuickly leaves the whole row to drawRow.
func drawQuickly(out, lumas, blues, reds []byte) int { return 0 }
