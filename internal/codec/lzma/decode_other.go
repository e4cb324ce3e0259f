//go:build !amd64

package lzma

func (d *decoder) decodeQuickly(dst []byte) int { return 0 }
