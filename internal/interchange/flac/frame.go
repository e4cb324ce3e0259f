package flac

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// A Shape is what the frames of one stream have in common.
type Shape struct{ Rate, Channels, Bits int }

// A Decoder decodes frames, and refuses those of another shape than its own.
type Decoder struct {
	Shape
	channels [8][]int64 // the difference of two 32-bit channels takes 33 bits
}

// The ways to store two channels as one of them, or their mean, and their difference.
const leftSide, sideRight, midSide = 8, 9, 10

var (
	errCut    = errors.New("a FLAC frame ends too soon")
	errHeader = errors.New("a FLAC frame's header is malformed")
)

func startsFrame(data []byte) bool { return len(data) >= 2 && data[0] == 0xFF && data[1]&0xFE == 0xF8 }

// Next decodes the frame that starts data. The channels are valid until the next call.
func (d *Decoder) Next(data []byte) (channels [][]int64, rest []byte, err error) {
	if !startsFrame(data) {
		return nil, nil, errors.New("no FLAC frame starts where one is due")
	}
	r := binio.NewBits(data)
	channels, err = d.readFrame(&r)
	r.Goto((r.Pos() + 7) &^ 7)
	end := r.Pos() / 8
	switch sum := uint16(r.Read(16)); {
	case r.Overrun():
		return nil, nil, errCut
	case err != nil:
		return nil, nil, err
	case sum != crc16(data[:end]):
		return nil, nil, errors.New("a FLAC frame fails its CRC")
	}
	return channels, data[end+2:], nil
}

func (d *Decoder) readFrame(r *binio.Bits) ([][]int64, error) {
	length, layout, err := d.readHeader(r)
	if err != nil {
		return nil, err
	}
	channels := d.channels[:d.Channels]
	for c := range channels {
		width := d.Bits
		if c == 0 && layout == sideRight || c == 1 && (layout == leftSide || layout == midSide) {
			width++
		}
		channels[c] = slices.Grow(channels[c][:0], length)[:length]
		if err := readSubframe(r, channels[c], width); err != nil {
			return nil, err
		}
	}
	if layout >= leftSide {
		restoreStereo(layout, channels[0], channels[1])
	}
	return channels, nil
}

func (d *Decoder) readHeader(r *binio.Bits) (length, layout int, err error) {
	r.Read(16) // what startsFrame has seen
	lengthCode := int(r.Read(4))
	rateCode := r.Read(4)
	layout = int(r.Read(4))
	bitsCode := r.Read(3)
	reserved := r.Read(1)
	numberSize := max(1, bits.LeadingZeros8(^uint8(r.Peek(8)))) // the frame's number is coded like UTF-8
	r.Goto(r.Pos() + 8*numberSize)
	if lengthCode == 0 || rateCode == 15 || layout > midSide || bitsCode == 3 || reserved != 0 {
		return 0, 0, errHeader
	}
	length = readLength(r, lengthCode)
	shape := Shape{
		Rate:     cmp.Or(readRate(r, rateCode), d.Rate),
		Channels: layout + 1,
		Bits:     [8]int{d.Bits, 8, 12, 0, 16, 20, 24, 32}[bitsCode],
	}
	if layout >= leftSide {
		shape.Channels = 2
	}
	if shape != d.Shape {
		return 0, 0, fmt.Errorf("a FLAC frame has %d channels of %d bits at %d Hz, unlike its stream",
			shape.Channels, shape.Bits, shape.Rate)
	}
	r.Read(8) // a CRC of the header, which the frame's CRC covers too
	return length, layout, nil
}

func readLength(r *binio.Bits, code int) int {
	switch {
	case code == 1:
		return 192
	case code <= 5:
		return 144 << code
	case code <= 7:
		return int(r.Read(8<<(code-6))) + 1
	}
	return 1 << code
}

// readRate returns 0 if the frame leaves the rate to its stream.
func readRate(r *binio.Bits, code uint32) int {
	switch code {
	case 12:
		return 1000 * int(r.Read(8))
	case 13:
		return int(r.Read(16))
	case 14:
		return 10 * int(r.Read(16))
	}
	return [12]int{0, 88200, 176400, 192000, 8000, 16000, 22050, 24000, 32000, 44100, 48000, 96000}[code]
}

func restoreStereo(layout int, left, right []int64) {
	for i, first := range left {
		switch second := right[i]; layout {
		case leftSide:
			right[i] = first - second
		case sideRight:
			left[i] = first + second
		case midSide:
			sum := first<<1 | second&1
			left[i], right[i] = (sum+second)>>1, (sum-second)>>1
		}
	}
}

var crcTable = func() (table [256]uint16) {
	for i := range table {
		sum := uint16(i) << 8
		for range 8 {
			sum = sum<<1 ^ sum>>15*0x8005
		}
		table[i] = sum
	}
	return table
}()

func crc16(data []byte) (sum uint16) {
	for _, b := range data {
		sum = sum<<8 ^ crcTable[byte(sum>>8)^b]
	}
	return sum
}
