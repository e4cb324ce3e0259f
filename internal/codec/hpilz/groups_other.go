//go:build !amd64

package hpilz

func decodeQuickly(out []byte, done int, packed []byte) (newDone, taken int) {
	return decodeGroups(out, done, packed)
}
