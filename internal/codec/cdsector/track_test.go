package cdsector

import (
	"bytes"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestEDCIsThatOfThePlainAlgorithm(t *testing.T) {
	data, table := make([]byte, 2400), crc32.MakeTable(edcPolynomial)
	rand.NewChaCha8([32]byte{}).Read(data)
	for size := range len(data) {
		want := ^crc32.Update(^uint32(0), table, data[1:][:size]) // crc32 inverts on the way in and out
		if got, slow := edc(data[1:][:size]), updateEDC(0, data[1:][:size]); got != want || slow != want {
			t.Fatalf("%d bytes give %08x and %08x, want %08x", size, got, slow, want)
		}
	}
}

// noisyImage returns 40 sectors, each as change has left it.
func noisyImage(l Layout, change func(n int, sector []byte)) []byte {
	image, random := make([]byte, 40*l.Stride), rand.NewChaCha8([32]byte{})
	for n := range 40 {
		sector := image[int64(n)*l.Stride:][:l.Stride]
		random.Read(sector[l.Offset:][:DataSize])
		l.Mend(sector, int64(n))
		change(n, sector)
	}
	return image
}

func TestWhichSectorsAreBad(t *testing.T) {
	for _, l := range []Layout{Mode1, Mode2, {RawSize, 24, DataSize}, {FrameSize, 16, DataSize}} {
		unsum := func(sector []byte) { clear(sector[l.Offset+DataSize:]) }
		for name, c := range map[string]struct {
			seventh, others func([]byte)
			want            []int64
		}{
			"a good dump":           {},
			"a wrong bit":           {seventh: func(s []byte) { s[1000] ^= 1 }, want: []int64{7}},
			"an end that is zeroed": {seventh: func(s []byte) { clear(s[1000:]) }, want: []int64{7}},
			"never computed":        {seventh: unsum, others: unsum},
			"then patched":          {others: unsum},
		} {
			image := noisyImage(l, func(n int, sector []byte) {
				if n == 7 && c.seventh != nil {
					c.seventh(sector)
				} else if n != 7 && c.others != nil {
					c.others(sector)
				}
			})
			track := l.Open(bytes.NewReader(image), int64(len(image)))
			testkit.Must(io.Copy(io.Discard, io.NewSectionReader(track, 0, track.Size())))
			testkit.WantEqual(t, name, track.Bad(0, track.Size()), c.want...)
			if data := testkit.Must(io.ReadAll(track)); data[7*DataSize+1000-l.Offset] != image[7*l.Stride+1000] {
				t.Errorf("%s: the bytes are not those of the image", name)
			}
			if track.Summed() == (name == "never computed") {
				t.Errorf("%s: Summed is %v", name, track.Summed())
			}
		}
	}
}

func TestOneByteOfASectorOfZerosFindsIt(t *testing.T) {
	image := noisyImage(Mode1, func(n int, sector []byte) {
		if n == 7 {
			clear(sector)
		}
	})
	track := Mode1.Open(bytes.NewReader(image), int64(len(image)))
	testkit.Must(track.ReadAt(make([]byte, 1), 7*DataSize+5))
	testkit.WantEqual(t, "the sector's last byte", track.Bad(8*DataSize-1, 1), 7)
	testkit.WantEqual(t, "the sectors before", track.Bad(0, 7*DataSize))
}

func TestASectorInThePlaceOfAnotherIsDamage(t *testing.T) {
	for name, c := range map[string]struct {
		address func(n int) int
		want    []int
	}{
		"a good dump":       {func(n int) int { return n }, nil},
		"a later track":     {func(n int) int { return n + 5000 }, nil},
		"never numbered":    {func(int) int { return 0 }, nil},
		"a repeated sector": {func(n int) int { return n - max(0, 1-(n-20)*(n-20)) }, []int{20}},
		"a missing sector":  {func(n int) int { return n + n/37 }, []int{37, 38, 39}},
	} {
		image := noisyImage(Mode1, func(n int, sector []byte) {
			clear(sector[:len(Sync)])
			Mode1.Mend(sector, int64(c.address(n)))
		})
		track := Mode1.Open(bytes.NewReader(image), int64(len(image)))
		testkit.Must(io.ReadAll(track))
		var damaged []int
		for n := range 40 {
			if track.Damage(int64(n)*DataSize, DataSize) != nil {
				damaged = append(damaged, n)
			}
		}
		testkit.WantEqual(t, name, damaged, c.want...)
	}
}
