// Package cinepak decodes Cinepak video, in the 3DO's dialect and the usual one.
//
// Everything in a frame is an atom: a type byte and a 24-bit size that counts these four bytes.
package cinepak

import (
	"encoding/binary"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

const (
	frameHeaderSize = 10
	stripHeaderSize = 12
	maxStrips       = 32

	keyStrip   = 0x10
	interStrip = 0x11
)

// A Decoder holds the picture and the codebooks that carry over from frame to frame.
type Decoder struct {
	picture *image.NRGBA // cropped from whole blocks
	pix     []byte
	before  []byte
	books   []codebooks // by strip
}

// NewDecoder starts with a black picture.
func NewDecoder(width, height int) *Decoder {
	blocks := image.NewNRGBA(image.Rect(0, 0, binio.RoundUp(width, 4), binio.RoundUp(height, 4)))
	for i := 3; i < len(blocks.Pix); i += 4 {
		blocks.Pix[i] = 0xFF
	}
	return &Decoder{picture: blocks.SubImage(image.Rect(0, 0, width, height)).(*image.NRGBA), pix: blocks.Pix}
}

// Picture returns the latest picture. The next Decode changes it.
func (d *Decoder) Picture() *image.NRGBA { return d.picture }

// Decode draws a frame over the picture. A damaged frame leaves the picture as it was.
func (d *Decoder) Decode(frame []byte) error {
	d.before = append(d.before[:0], d.pix...)
	number, top := 0, 0
	err := strips(frame, func(strip []byte) error {
		if number == len(d.books) {
			d.books = append(d.books, codebooks{})
		}
		if number > 0 && frame[0]&1 == 0 {
			d.books[number] = d.books[number-1]
		}
		rows := int(binary.BigEndian.Uint16(strip[8:])) - int(binary.BigEndian.Uint16(strip[4:]))
		from := min(top*d.picture.Stride, len(d.pix))
		top += binio.RoundUp(max(rows, 0), 4)
		number++
		return d.books[number-1].decodeStrip(strip[stripHeaderSize:], d.pix[from:min(top*d.picture.Stride, len(d.pix))], d.picture.Stride)
	})
	if err != nil {
		copy(d.pix, d.before)
	}
	return err
}

// strips passes each strip of a frame to visit. The frame's own size is not used: on the 3DO it is wrong.
func strips(frame []byte, visit func(strip []byte) error) error {
	if len(frame) == 0 { // holds the picture
		return nil
	}
	if len(frame) < frameHeaderSize {
		return fault.Damaged("a Cinepak frame of only %d bytes", len(frame))
	}
	left := int(binary.BigEndian.Uint16(frame[8:]))
	if left > maxStrips {
		return fault.Damaged("a Cinepak frame of %d strips", left)
	}
	for rest := frame[frameHeaderSize:]; left > 0; {
		next, err := atom(rest)
		if err != nil {
			return err
		}
		if rest = rest[len(next):]; next[0] != keyStrip && next[0] != interStrip {
			continue
		}
		if left--; len(next) < stripHeaderSize {
			return fault.Damaged("a Cinepak strip of only %d bytes", len(next))
		}
		if err := visit(next); err != nil {
			return err
		}
	}
	return nil
}

// atom returns the atom that data starts with. A size that counts missing padding is accepted.
func atom(data []byte) ([]byte, error) {
	if len(data) < 4 {
		return nil, fault.Damaged("the Cinepak frame ends before its last strip")
	}
	size := int(binary.BigEndian.Uint32(data) & 0xFFFFFF)
	if size < 4 || size > len(data)+3 {
		return nil, fault.Damaged("a Cinepak atom of type %#02x has the size %d, and %d bytes are left", data[0], size, len(data))
	}
	return data[:min(size, len(data))], nil
}

// KeyPeek is how much of a frame's start IsKey needs.
const KeyPeek = 17

// IsKey reports whether decoding can start at a frame.
func IsKey(start []byte) bool {
	first := frameHeaderSize
	if len(start) > first && start[first] == 0xFE { // the 3DO's padding
		first += 6
	}
	return len(start) > first && start[0] == 0 && start[first] == keyStrip
}

// Standard returns a frame as AVI holds it: without the 3DO's padding, and with its true size.
func Standard(frame []byte) ([]byte, error) {
	if len(frame) == 0 {
		return nil, nil
	}
	plain := append(make([]byte, 0, len(frame)), frame[:min(frameHeaderSize, len(frame))]...)
	if err := strips(frame, func(strip []byte) error { plain = append(plain, strip...); return nil }); err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint32(plain, uint32(frame[0])<<24|uint32(len(plain)))
	return plain, nil
}
