//go:build !amd64

package lzma

// decodeQuickly leaves everything to decodeFrom.
func (d *decoder) decodeQuickly(dst []byte) int { return 0 }
