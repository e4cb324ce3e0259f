// Package mpeg1 decodes MPEG-1 video (ISO/IEC 11172-2), a picture at a time.
// It is our own because no Go library for it could be had as a dependency, and movies must play without ffmpeg.
package mpeg1

import (
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// Prefix comes before each start code, and nowhere else in a stream.
const Prefix = "\x00\x00\x01"

// The start codes.
const (
	PictureCode   = 0x00
	LastSliceCode = 0xAF
	SequenceCode  = 0xB3
	ExtensionCode = 0xB5
	GroupCode     = 0xB8
)

// LongestHeader is how many bytes after its start code a header may need.
const LongestHeader = 8 + 2*64

// A Type says which other pictures a picture is predicted from.
type Type uint8

// The types of picture.
const (
	I Type = 1 // none
	P Type = 2 // the I or P picture before it
	B Type = 3 // those before and after it, which are both stored ahead of it
)

// PictureType reads the two bytes after a picture's start code.
func PictureType(header []byte) Type { return Type(header[1] >> 3 & 7) }

// ClosedGroup reads the four bytes after a group's start code, and reports whether its first B pictures can do without the group before.
func ClosedGroup(header []byte) bool { return header[3]&0x40 != 0 }

// A Sequence holds what a sequence header says of the pictures after it.
type Sequence struct {
	Width, Height int
	Period        time.Duration
	intra, inter  [64]uint8 // quantizer weights, in scan order
}

// Codes from 9 on are not in the standard, but early encoders used them.
var rates = [16]float64{1: 24000.0 / 1001, 24, 25, 30000.0 / 1001, 30, 50, 60000.0 / 1001, 60, 15, 5, 10, 12, 15}

// ReadSequence reads the bytes after a sequence's start code.
func ReadSequence(header []byte) (s Sequence, err error) {
	b := binio.NewBits(header)
	s.Width, s.Height = int(b.Read(12)), int(b.Read(12))
	b.Read(4) // the shape of a pixel
	rate := rates[b.Read(4)]
	b.Read(18) // the bit rate
	marker := b.Read(1)
	b.Read(11) // the buffer's size and constraints
	for n, at := range zigzag {
		s.intra[n], s.inter[n] = usualIntraWeights[at], 16
	}
	for _, weights := range []*[64]uint8{&s.intra, &s.inter} {
		if b.Read(1) == 1 {
			for n := range weights {
				weights[n] = uint8(b.Read(8))
			}
		}
	}
	if b.Overrun() || s.Width == 0 || s.Height == 0 || rate == 0 || marker == 0 {
		return s, fault.Damaged("an MPEG sequence header makes no sense")
	}
	s.Period = time.Duration(float64(time.Second) / rate)
	return s, nil
}
