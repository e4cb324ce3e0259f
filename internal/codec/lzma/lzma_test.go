package lzma

import (
	"bytes"
	"math/rand/v2"
	"testing"

	module "github.com/ulikunitz/xz/lzma"

	"github.com/trowel/trowel/internal/testkit"
)

const headerSize = 13

// repetitive returns bytes with matches of every length and distance.
func repetitive(r *rand.Rand, size int) (data []byte) {
	alphabet, distances := 1+r.IntN(256), []int{1, 2, 3, 4}
	for len(data) < size {
		if len(data) < 4 || r.IntN(3) > 0 {
			data = append(data, byte(r.IntN(alphabet)))
			continue
		}
		n := r.IntN(4)
		if r.IntN(2) == 0 {
			distances[n] = 1 + r.IntN(min(len(data), 1<<r.IntN(17)))
		}
		for range 1 + r.IntN(1<<r.IntN(9)) {
			data = append(data, data[len(data)-distances[n]])
		}
	}
	return data[:size]
}

func pack(data []byte) []byte {
	var packed bytes.Buffer
	w := testkit.Must(module.WriterConfig{Size: int64(len(data)), DictCap: 1 << 17}.NewWriter(&packed))
	w.Write(data)
	w.Close()
	return packed.Bytes()[headerSize:]
}

func TestAgreesWithTheModule(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		want := repetitive(r, 1+r.IntN(1<<r.IntN(18)))
		packed, got := pack(want), make([]byte, len(want))
		if err := Decode(got, packed); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%d bytes come back wrong: %v", len(want), err)
		}
		if Decode(got, packed[:len(packed)/2]) == nil {
			t.Errorf("half of a block of %d bytes is taken for whole", len(packed))
		}
	}
}

func TestDamageGivesTheSameOnEveryProcessor(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	whole := pack(repetitive(r, 6000))
	for range 2000 {
		packed := bytes.Clone(whole)
		packed[r.IntN(len(packed))] = byte(r.Uint32())
		sameWithoutAssembly(t, packed[:len(packed)-r.IntN(2)*r.IntN(200)], 5000+r.IntN(1001))
	}
}

// sameWithoutAssembly also looks for writes past the end, which no check of bounds would catch there.
func sameWithoutAssembly(t *testing.T, packed []byte, size int) {
	const beyond = 512
	got, want := make([]byte, size+beyond), make([]byte, size)
	plain := decoder{rangeDecoder: newRangeDecoder(packed), model: fresh}
	err, wantErr := Decode(got[:size], packed), plain.decodeFrom(want, 0)
	if err != wantErr || err == nil && !bytes.Equal(got[:size], want) || !bytes.Equal(got[size:], make([]byte, beyond)) {
		t.Fatalf("%d bytes differ: %v, and in Go %v", size, err, wantErr)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(pack(repetitive(rand.New(rand.NewPCG(2, 2)), 900)), uint16(900))
	f.Fuzz(func(t *testing.T, packed []byte, size uint16) {
		sameWithoutAssembly(t, packed, int(size))
		got := make([]byte, size)
		if Decode(got, packed) != nil || size == 0 {
			return
		}
		header := []byte{0x5D, 0, 0, 1, 0, byte(size), byte(size >> 8), 0, 0, 0, 0, 0, 0}
		var want bytes.Buffer
		if r, err := module.NewReader(bytes.NewReader(append(header, packed...))); err == nil {
			want.ReadFrom(r)
		}
		if !bytes.HasPrefix(got, want.Bytes()) {
			t.Errorf("the module gives other bytes")
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	data, r := make([]byte, 18816), rand.New(rand.NewPCG(3, 3))
	for i := range data {
		data[i] = byte(r.NormFloat64() * 20)
	}
	packed := pack(data)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Decode(data, packed)
	}
}
