package celpix

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/testkit"
)

func TestARowIsLaidOutAsTheManualSays(t *testing.T) {
	row := []Pixel{Clear, Clear, 5, 5, 5, 5, 5, 5, 5, 1, 2, Clear}
	data := testkit.Must(Layout{Width: 12, Height: 1, Depth: 4, Packed: true}.Pack(row, false))
	// The length, 2 clear, 7 times 5, the literals 1 and 2, the end.
	if want := "\x00\x81\xC6\x54\x11\x20\x00\x00"; string(data) != want {
		t.Errorf("the row is %x, want %x", data, want)
	}
}

// fewestBits tries every way to cut a row into packets.
func fewestBits(row []Pixel, depth int) int {
	if !slices.ContainsFunc(row, func(p Pixel) bool { return p != Clear }) {
		return 0
	}
	best := 1 << 20
	for n := 1; n <= len(row); n++ {
		cost := n * depth
		if same := slices.Min(row[:n]) == slices.Max(row[:n]); same && row[0] == Clear {
			cost = 0
		} else if same {
			cost = depth
		} else if slices.Contains(row[:n], Clear) {
			break
		}
		best = min(best, 8+cost+fewestBits(row[n:], depth))
	}
	return best
}

func randomPixels(random *rand.Rand, count, depth int) []Pixel {
	pixels, change := make([]Pixel, count), 1+random.IntN(4)
	for i := range pixels {
		if pixels[i] = Pixel(random.IntN(1<<depth+1) - 1); i > 0 && random.IntN(change) > 0 {
			pixels[i] = pixels[i-1]
		}
	}
	return pixels
}

func TestNoPackingIsShorter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		l := Layout{Width: 12, Height: 1, Depth: depths[1+random.IntN(6)], Packed: true}
		row := randomPixels(random, l.Width, min(l.Depth, 2))
		if got, want := len(testkit.Must(l.Pack(row, false))), 4*max((l.lengthBits()+fewestBits(row, l.Depth)+31)/32, 2); got != want {
			t.Fatalf("%v takes %d bytes at %d bits, and %d suffice", row, got, l.Depth, want)
		}
	}
}

// readPastLengths reads as 3it does, ending a row only at an end packet or at the width.
func readPastLengths(l Layout, data []byte) (pixels []Pixel) {
	for range l.Height {
		bits := binio.NewBits(data)
		data = data[4*(bits.Read(l.lengthBits())+2):]
		var row []Pixel
		for len(row) < l.Width && bits.Peek(2) != packetEnd {
			kind, count, value := bits.Read(2), bits.Read(6)+1, Clear
			for i := range count {
				if kind == packetLiteral || kind == packetRepeat && i == 0 {
					value = Pixel(bits.Read(l.Depth))
				}
				row = append(row, value)
			}
		}
		pixels = append(append(pixels, row...), slices.Repeat([]Pixel{Clear}, max(l.Width-len(row), 0))...)
	}
	return pixels
}

func TestRowsComeBackWhetherOrNotTheirLengthEndsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for n := range 400 {
		l := Layout{Width: 1 + random.IntN(500), Height: 6, Depth: depths[1+random.IntN(6)], Packed: true}
		pixels := randomPixels(random, l.Width*l.Height, l.Depth)
		for y := range l.Height {
			fill(pixels[(y+1)*l.Width-random.IntN(2):(y+1)*l.Width], Clear)
		}
		data := testkit.Must(l.Pack(pixels, n%2 == 0))
		if !slices.Equal(l.Pixels(data), pixels) || !slices.Equal(readPastLengths(l, data), pixels) {
			t.Fatalf("case %d, %+v, comes back different", n, l)
		}
	}
}
