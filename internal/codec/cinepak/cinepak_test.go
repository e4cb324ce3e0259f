package cinepak

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
)

func panics(do func()) (did bool) {
	defer func() { did = recover() != nil }()
	do()
	return false
}

// The check and the drawing count bytes in different ways, and must agree on the last one.
func TestTheCheckPassesExactlyWhatCanBeDrawn(t *testing.T) {
	random, books := rand.NewChaCha8([32]byte{}), new(codebooks)
	data := make([]byte, 1000)
	for n := range 300 {
		random.Read(data)
		kind, columns, rows, size := byte(atomBlocks+n%3), 1+n%41, 1+n%5, 0
		for !holdsBlocks(kind, data[:size], columns*rows) {
			size++
		}
		draw := func(size int) func() {
			return func() { books.draw(kind, data[:size:size], NewDecoder(4*columns, 4*rows).pix, 16*columns) }
		}
		if panics(draw(size)) || !panics(draw(size-1)) {
			t.Fatalf("%d x %d blocks of the kind %#x do not take %d bytes", columns, rows, kind, size)
		}
	}
}

func speckled(width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < len(img.Pix); i += 4 {
		copy(img.Pix[i:], []byte{0, 0, 0, 0xFF})
		if i > len(img.Pix)/2 && random.IntN(2) == 0 {
			copy(img.Pix[i:], []byte{200, 200, 200})
		}
	}
	return img
}

func TestFewPatternsSurviveEncodingExactly(t *testing.T) {
	want, d := speckled(40, 132), NewDecoder(40, 132)
	frame, err := ForConsole(Encode(want))
	if err != nil || d.Decode(frame) != nil || !bytes.Equal(d.Picture().Pix, want.Pix) {
		t.Errorf("the picture differs (%v)", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(speckled(13, 9)))
	f.Fuzz(func(t *testing.T, frame []byte) {
		d := NewDecoder(13, 9)
		if d.Decode(frame) != nil && !bytes.Equal(d.pix, NewDecoder(13, 9).pix) {
			t.Error("a damaged frame changed the picture")
		}
		ForConsole(frame)
	})
}
