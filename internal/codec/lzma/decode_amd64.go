package lzma

//go:generate go run -modfile=../../../tools/go.mod asm.go -out decode_amd64.s

// decodeUntil starts no symbol at or past either limit.
// It is in assembly because LZMA takes most of the time of reading a CHD, and needs conditional moves that Go does not promise.
//
//go:noescape
func decodeUntil(d *decoder, dst *byte, dstLimit, inLimit int) (done int)

// decodeQuickly starts a block, and goes on while both ends are too far for any symbol to reach.
// It returns how many bytes it decoded, or -1 for damage.
func (d *decoder) decodeQuickly(dst []byte) int {
	const mostWritten, mostRead = 273 + 16, 64
	if len(dst) <= mostWritten || len(d.in) <= mostRead {
		return 0
	}
	return decodeUntil(d, &dst[0], len(dst)-mostWritten, len(d.in)-mostRead)
}
