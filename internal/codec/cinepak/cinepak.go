// Package cinepak decodes and encodes Cinepak video, in the 3DO's dialect and the usual one.
// It is our own so that movies play and convert without ffmpeg.
//
// Everything in a frame is an atom: a type byte and a 24-bit size that counts these four bytes.
package cinepak

import (
	"encoding/binary"
	"image"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

const (
	frameHeaderSize = 10
	stripCountAt    = 8
	stripHeaderSize = 12
	maxStrips       = 32

	keyStrip   = 0x10
	interStrip = 0x11

	// consolePadding is the atom that aligns the strips on the 3DO.
	consolePadding = "\xFE\x00\x00\x06\x00\x00"
)

// A Decoder holds the picture and the codebooks that carry over from frame to frame.
type Decoder struct {
	picture *image.NRGBA // cropped from whole blocks
	pix     []byte
	books   []codebooks // by strip
}

// NewDecoder starts with a black picture.
func NewDecoder(width, height int) *Decoder {
	blocks := image.NewNRGBA(image.Rect(0, 0, binio.RoundUp(width, 4), binio.RoundUp(height, 4)))
	blocks.Pix = slices.Grow(blocks.Pix, runBytes)
	for i := 3; i < len(blocks.Pix); i += 4 {
		blocks.Pix[i] = 0xFF
	}
	return &Decoder{picture: blocks.SubImage(image.Rect(0, 0, width, height)).(*image.NRGBA), pix: blocks.Pix}
}

// Picture returns the latest picture. The next Decode changes it.
func (d *Decoder) Picture() *image.NRGBA { return d.picture }

// Decode draws a frame over the picture. A damaged frame leaves the picture as it was.
func (d *Decoder) Decode(frame []byte) error {
	stride := d.picture.Stride
	// Checking first is far cheaper than keeping a copy of the picture to go back to.
	err := d.eachStrip(frame, func(_ int, atoms, pix []byte) error { return checkStrip(atoms, len(pix)/blockBytes) })
	if err != nil {
		return err
	}
	return d.eachStrip(frame, func(number int, atoms, pix []byte) error {
		if number == len(d.books) {
			d.books = append(d.books, codebooks{})
		}
		books := &d.books[number]
		const keepsOwnBooks = 1
		if number > 0 && frame[0]&keepsOwnBooks == 0 {
			*books = d.books[number-1]
		}
		return eachAtom(atoms, func(kind byte, data []byte) error {
			if isBlocks(kind) {
				books.draw(kind, data, pix, stride)
			} else {
				books.load(kind, data)
			}
			return nil
		})
	})
}

// eachStrip passes each strip's atoms to visit, with the rows of the picture that it covers.
func (d *Decoder) eachStrip(frame []byte, visit func(number int, atoms, pix []byte) error) error {
	number, rest := -1, d.pix
	return strips(frame, func(strip []byte) error {
		top, bottom := binary.BigEndian.Uint16(strip[4:]), binary.BigEndian.Uint16(strip[8:])
		rows := int(bottom) - int(top)
		pix := rest[:min(binio.RoundUp(max(rows, 0), 4)*d.picture.Stride, len(rest))]
		number++
		rest = rest[len(pix):]
		return visit(number, strip[stripHeaderSize:], pix)
	})
}

// strips passes each strip of a frame to visit. The frame's own size is not used: on the 3DO it is wrong.
func strips(frame []byte, visit func(strip []byte) error) error {
	if len(frame) == 0 { // holds the picture
		return nil
	}
	if len(frame) < frameHeaderSize {
		return fault.Damaged("a Cinepak frame of only %d bytes", len(frame))
	}
	left := int(binary.BigEndian.Uint16(frame[stripCountAt:]))
	if left > maxStrips {
		return fault.Damaged("a Cinepak frame of %d strips", left)
	}
	for rest := frame[frameHeaderSize:]; left > 0; {
		next, err := atom(rest)
		if err != nil {
			return err
		}
		rest = rest[len(next):]
		if next[0] != keyStrip && next[0] != interStrip {
			continue
		}
		left--
		if len(next) < stripHeaderSize {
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
	if len(start) > first && start[first] == consolePadding[0] {
		first += len(consolePadding)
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

// ForConsole is the counterpart of Standard. It refuses what the 3DO's decoder cannot play.
func ForConsole(frame []byte) ([]byte, error) {
	const consoleStrips = 2
	if len(frame) < frameHeaderSize {
		return nil, fault.Damaged("a Cinepak frame of only %d bytes", len(frame))
	}
	if count := binary.BigEndian.Uint16(frame[stripCountAt:]); count > consoleStrips {
		return nil, fault.DoesNotFit("a Cinepak frame has %d strips, and the console has room for %d", count, consoleStrips)
	}
	w := binio.NewWriter(binio.BigEndian)
	w.Bytes(frame[:frameHeaderSize])
	w.String(consolePadding)
	err := strips(frame, func(strip []byte) (err error) {
		writeAtom(w, strip[0], func() {
			w.Bytes(strip[4:stripHeaderSize])
			err = eachAtom(strip[stripHeaderSize:], func(kind byte, data []byte) error {
				if !isBlocks(kind) && kind&greyOnly != 0 {
					return fault.DoesNotFit("a Cinepak frame has grey codebooks, which the console does not know")
				}
				writeAtom(w, kind, func() { w.Bytes(data); w.Zeros(-len(data) & 3) })
				return nil
			})
		})
		return err
	})
	// Real frames are this much longer than they say, and FFmpeg needs that to notice the padding.
	w.SetU32(0, uint32(frame[0])<<24|uint32(w.Len()-8))
	return w.Data(), err
}

func writeAtom(w *binio.Writer, kind byte, body func()) {
	start := w.Len()
	w.U32(0)
	body()
	w.SetU32(start, uint32(kind)<<24|uint32(w.Len()-start))
}
