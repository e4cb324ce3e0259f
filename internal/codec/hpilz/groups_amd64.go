package hpilz

import "golang.org/x/sys/cpu"

//go:generate go run -modfile=../../../tools/go.mod asm.go -out groups_amd64.s

// decodeUntil starts no group at or past either limit.
//
//go:noescape
func decodeUntil(out *byte, done, outLimit int, packed *byte, packedLimit int) (newDone, taken int)

func decodeQuickly(out []byte, done int, packed []byte) (newDone, taken int) {
	if len(out) <= reach || len(packed) <= packedReach || !cpu.X86.HasSSSE3 {
		return decodeGroups(out, done, packed)
	}
	return decodeUntil(&out[0], done, len(out)-reach, &packed[0], len(packed)-packedReach)
}
