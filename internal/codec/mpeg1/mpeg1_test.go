package mpeg1

import (
	"bytes"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/trowel/trowel/internal/fault"
)

func TestEveryGreyIsThatOfBT601(t *testing.T) {
	p, dst := NewPicture(1, 1), image.NewNRGBA(image.Rect(0, 0, 1, 1))
	for luma := range 256 {
		p.Y[0], p.Cb[0], p.Cr[0] = byte(luma), 128, 128
		want := byte(min(max(math.Round(float64(luma-16)*255/219), 0), 255))
		if Draw(dst, p); [4]byte(dst.Pix) != [4]byte{want, want, want, 255} {
			t.Errorf("luma %d gives %v, want %d", luma, dst.Pix, want)
		}
	}
}

func TestEveryColorIsTheSameOnEveryProcessor(t *testing.T) {
	var lumas [256]byte
	for i := range lumas {
		lumas[i] = byte(i)
	}
	got, want := make([]byte, 4*256), make([]byte, 4*256)
	for pair := range 1 << 16 { // over all rows, each luma meets each pair of colours
		var blues, reds [128]byte
		for i := range blues {
			blues[i], reds[i] = byte(pair+i), byte(pair>>8+3*i)
		}
		done := drawQuickly(got, lumas[:], blues[:], reds[:])
		if done == 0 {
			t.Skip("this processor has only one way")
		}
		if sharedColors().drawRow(want, lumas[:], blues[:], reds[:]); !bytes.Equal(got, want) {
			t.Fatalf("the row from Cb %d and Cr %d differs", blues[0], reds[0])
		}
	}
}

func TestEveryBlockIsTheSameOnEveryProcessor(t *testing.T) {
	const stride = 11
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 5000 {
		var block [64]int32
		for i := range block[:8*(1+round%8)] {
			block[i] = int32(random.Uint32()) >> (round % 29) // from sums that overflow to those that change little
		}
		rows, replace := uint8(1<<(1+round%8)-1), round%3 == 0
		got := make([]byte, 7*stride+8)
		for i := range got {
			got[i] = byte(random.Uint32())
		}
		want, twin := bytes.Clone(got), block
		if !addColumnsQuickly(got, stride, &block, replace) {
			t.Skip("this processor has only one way")
		}
		if addColumns(want, stride, &twin, rows, replace); !bytes.Equal(got, want) || block != twin {
			t.Fatalf("round %d gives %v, want %v", round, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, header := range []string{"\x00\x0F\xFF\xF8", "\x00\x57\xFF\xF8\x80", "\x00\x9F\xFF\xF8\x88"} { // I, P and B
		f.Add([]byte(Prefix+"\x00"+header+Prefix+"\x01\x0B\x94\xA5\x22\x20"), uint8(15), uint8(15))
	}
	f.Fuzz(func(t *testing.T, packet []byte, width, height uint8) {
		s, _ := ReadSequence([]byte("\x01\x00\x10\x13\xFF\xFF\xE0\x18"))
		s.Width, s.Height = 1+int(width%64), 1+int(height%64)
		picture := func() *image.YCbCr { return NewPicture(s.Width, s.Height) }
		err := Decode(&s, packet, picture(), picture(), picture())
		if err != nil && !errors.Is(err, fault.ErrDamaged) && !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("an error of no kind: %v", err)
		}
	})
}
