//go:build !amd64

package mpeg1

// drawQuickly leaves the whole row to drawRow.
func drawQuickly(out, lumas, blues, reds []byte) int { return 0 }

// addColumnsQuickly leaves the block to addColumns.
func addColumnsQuickly(pix []byte, stride int, block *[64]int32, replace bool) bool { return false }
