package format

// A Signature lets a file be found inside another, at any offset. A format's probe must then accept it.
type Signature struct {
	Magic string // at least 2 bytes, at the start
	// Length returns how much of src, which starts with the magic, is the file, or 0 if it is none.
	Length func(src *Source) int64
}
