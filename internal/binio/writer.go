package binio

// A Writer builds a file, or a piece of one, in memory.
type Writer struct {
	order Order
	data  []byte
}

// NewWriter returns an empty Writer.
func NewWriter(order Order) *Writer { return &Writer{order: order} }

// Data returns all that was written.
func (w *Writer) Data() []byte { return w.data }

// Len returns how many bytes were written.
func (w *Writer) Len() int { return len(w.data) }

// U8 writes bytes.
func (w *Writer) U8(values ...uint8) { w.data = append(w.data, values...) }

// U16 writes 16-bit numbers.
func (w *Writer) U16(values ...uint16) {
	for _, v := range values {
		w.number(uint64(v), 2)
	}
}

// U32 writes 32-bit numbers.
func (w *Writer) U32(values ...uint32) {
	for _, v := range values {
		w.number(uint64(v), 4)
	}
}

// U64 writes a 64-bit number.
func (w *Writer) U64(v uint64) { w.number(v, 8) }

// Bytes writes data as it is.
func (w *Writer) Bytes(data []byte) { w.data = append(w.data, data...) }

// String writes the bytes of text, such as a tag.
func (w *Writer) String(text string) { w.data = append(w.data, text...) }

// Padded writes text, cut or filled with zeros to n bytes.
func (w *Writer) Padded(text string, n int) {
	text = text[:min(len(text), n)]
	w.String(text)
	w.Zeros(n - len(text))
}

// Zeros writes n zero bytes.
func (w *Writer) Zeros(n int) { w.data = append(w.data, make([]byte, n)...) }

// Align writes zeros up to the next multiple of n.
func (w *Writer) Align(n int) { w.Zeros(RoundUp(len(w.data), n) - len(w.data)) }

// SetU32 replaces the 32-bit number at an offset, such as a size that was not known yet.
func (w *Writer) SetU32(at int, v uint32) { w.put(w.data[at:at+4], uint64(v)) }

// Chunk writes an IFF or RIFF chunk: the tag, the size of what body writes, and padding to an even length.
func (w *Writer) Chunk(tag string, body func()) {
	w.String(tag)
	at := w.Len()
	w.U32(0)
	body()
	size := w.Len() - at - 4
	w.SetU32(at, uint32(size))
	w.Zeros(size % 2)
}

func (w *Writer) number(v uint64, size int) {
	w.Zeros(size)
	w.put(w.data[len(w.data)-size:], v)
}

func (w *Writer) put(dst []byte, v uint64) {
	for i := range dst {
		if w.order == BigEndian {
			i = len(dst) - 1 - i
		}
		dst[i], v = byte(v), v>>8
	}
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp[T int | int64](n, unit T) T { return (n + unit - 1) / unit * unit }
