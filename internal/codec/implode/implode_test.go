package implode

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// samples mixes noise, runs, and repeats from near and far.
func samples() [][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	all := [][]byte{{7}, {7, 7}, {7, 7, 7, 7}, make([]byte, 70000)}
	for range 30 {
		data, alphabet := []byte{0}, 2+random.IntN(254)
		for size := random.IntN(12000); len(data) < size; {
			distance, copied := 1+random.IntN(min(len(data), 1<<random.IntN(14))), random.IntN(2) == 0
			for range random.IntN(1 << random.IntN(10)) {
				if data = append(data, byte(random.IntN(alphabet))); copied {
					data[len(data)-1] = data[len(data)-1-distance]
				}
			}
		}
		all = append(all, data)
	}
	return all
}

func roundTrip(t *testing.T, data []byte) {
	stream, _ := Encode(data)
	got := bytes.Repeat([]byte{0xAA}, len(data))
	if err := Decode(got, stream, 0); err != nil || !bytes.Equal(got, data) {
		t.Fatalf("%d bytes do not come back: %v", len(data), err)
	}
}

func TestRoundTrip(t *testing.T) {
	for _, data := range samples() {
		roundTrip(t, data)
	}
}

func TestUnzipExpandsOurStreams(t *testing.T) {
	var file bytes.Buffer
	archive, all := zip.NewWriter(&file), samples()
	for i, data := range all {
		stream, _ := Encode(data)
		testkit.Must(archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), Method: 6, CRC32: crc32.ChecksumIEEE(data),
			CompressedSize64: uint64(len(stream)), UncompressedSize64: uint64(len(data))})).Write(stream)
	}
	archive.Close()
	got := testkit.Run(t, "unzip", "-p", testkit.Write(t, t.TempDir(), "a.zip", file.Bytes()))
	if !bytes.Equal(got, slices.Concat(all...)) {
		t.Error("unzip gives other bytes")
	}
}

func TestMatchesAreOnesThatTheGameTakes(t *testing.T) {
	e, matches := newEncoder(), 0
	for _, data := range samples() {
		for _, s := range e.cheapestSteps(data) {
			if s.length == 1 {
				continue
			}
			if matches++; s.distance < 2 || s.distance > 4096 || s.length > 320 {
				t.Fatalf("a match of %d bytes from %d back", s.length, s.distance)
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d matches", matches)
	}
}

func TestDamageIsTold(t *testing.T) {
	data := bytes.Repeat([]byte("abc"), 50)
	stream, _ := Encode(data)
	badCode := slices.Clone(stream)
	badCode[1]++
	for says, err := range map[string]error{
		"ends after":              Decode(make([]byte, 151), stream, 0),
		"runs on past":            Decode(make([]byte, 149), stream, 0),
		"left over":               Decode(data, append(slices.Clone(stream), 0, 0), 0),
		"inside its table":        Decode(data, stream[:20], 0),
		"no complete prefix code": Decode(data, badCode, 0),
		"64 symbols, not 256":     Decode(data, stream, CodedLiterals),
	} {
		testkit.WantError(t, err, fault.ErrDamaged, says)
	}
}

func FuzzImplode(f *testing.F) {
	stream, _ := Encode([]byte("abcabcabc"))
	f.Add(stream, uint8(0), uint16(9))
	f.Fuzz(func(t *testing.T, data []byte, flags uint8, size uint16) {
		if err := Decode(make([]byte, size), data, Flags(flags)); err != nil {
			testkit.WantError(t, err, fault.ErrDamaged)
		}
		roundTrip(t, data)
	})
}
