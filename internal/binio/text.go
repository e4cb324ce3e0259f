package binio

// IsPrintable reports whether text is all printable ASCII, as a chunk's tag is.
func IsPrintable[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
