package testkit

// Chunk lays out an IFF chunk without padding: its tag, the size of its pieces, and those as Bytes gives them.
func Chunk(tag string, pieces ...any) []byte {
	body := Bytes(pieces...)
	return Bytes(tag, len(body), body)
}
