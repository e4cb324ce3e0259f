//go:build !amd64

package mpeg1

func drawQuickly(out, lumas, blues, reds []byte) int { return 0 }
