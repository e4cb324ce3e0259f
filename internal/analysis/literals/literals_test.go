package literals

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/testkit"
)

func find(t testing.TB, data []byte, characters *charset.Table) []Literal {
	file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	return testkit.Must(InData(t.Context(), file, characters, func(int) error { return nil }))
}

func TestNoiseHasNoStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wave, picture := make([]byte, 200_000), make([]byte, 200_000)
	for i := range wave {
		wave[i] = byte(100 + 25*math.Sin(float64(i)/9) + 4*random.Float64())
		if i%40 < 30 {
			picture[i] = byte('a' + i/900%20 + random.IntN(4))
		}
	}
	for _, e := range []encoding.Encoding{nil, japanese.ShiftJIS, charmap.Windows1252, charmap.Windows1251} {
		for name, data := range map[string][]byte{"noise": testkit.Noise(0, 500_000), "a wave": wave, "a picture": picture} {
			if found := find(t, data, NewCharset(e)); len(found) > 0 {
				t.Errorf("in %v, %s has %d strings, such as %q", e, name, len(found), found[0].Text)
			}
		}
	}
}

func TestStringsAmongNoise(t *testing.T) {
	for _, c := range []struct {
		charset encoding.Encoding
		stored  string
		want    string
	}{
		{nil, "\x00PRESS START\x00", `"PRESS START" 11`},
		{nil, "\x00No\x00Yes\x00Really quit the game?\x00", `"No" 2 "Yes" 3 "Really quit the game?" 21`},
		{nil, "\x00Sword\x00\x00\x00\x00\x00\x00\x00\x09Shield\x00\x00\x00\x00\x00\x00" +
			"\x07Lantern\x00\x00\x00\x00\x00\x03Rope\x00\x00\x00\x00\x00\x00\x00\x00",
			`"Sword" 7 "Shield" 7 "Lantern" 7 "Rope" 7`},
		{nil, "\x01The first line of it\r\nAnd here the second\x01", `"The first line of it" 20 padded "And here the second" 19 padded`},
		{nil, "\x11Counted and ended\x00", `"Counted and ended" 17 padded`},
		{charmap.Windows1252, "\x00Appuyez sur la touche pour démarrer\x00", `"Appuyez sur la touche pour démarrer" 35`},
		{charmap.Windows1251, "\x00Нажмите любую кнопку для начала\x00", `"Нажмите любую кнопку для начала" 31`},
		{unicode.UTF8, "\x00Drücke eine Taste\x00", `"Drücke eine Taste" 18`},
		{japanese.ShiftJIS, "\x00ボタンを押してください\x00", `"ボタンを押してください" 22`},
	} {
		stored := []byte(c.stored)
		if c.charset != nil {
			stored = testkit.Must(c.charset.NewEncoder().Bytes(stored))
		}
		var got []string
		for _, l := range find(t, slices.Concat(testkit.Noise(0, 2000), stored, testkit.Noise(0, 2000)), NewCharset(c.charset)) {
			got = append(got, fmt.Sprintf("%q %d", l.Text, l.Room))
			if l.Padded {
				got = append(got, "padded")
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q gives %s, want %s", c.stored, got, c.want)
		}
	}
}

func TestAStringAcrossTwoChunksIsFoundOnce(t *testing.T) {
	const text = "The treasure lies under the old tree"
	for _, at := range []int{1<<20 - 10, 1<<20 - len(text), 1 << 20} {
		data := make([]byte, 2<<20)
		copy(data[at:], text)
		if found := find(t, data, NewCharset(nil)); len(found) != 1 || found[0].Offset != int64(at) || found[0].Text != text {
			t.Errorf("at %d, it finds %+v", at, found)
		}
	}
}

func TestTooManyStringsAreRefusedEarly(t *testing.T) {
	data, tooMany, checks := bytes.Repeat([]byte("Here is one more line of text\x00"), 200_000), errors.New("too many"), 0
	_, err := InData(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), NewCharset(nil), func(int) error {
		checks++
		return tooMany
	})
	if err != tooMany || checks != 1 {
		t.Errorf("the error is %v, after %d checks", err, checks)
	}
}

func TestAPatternThatRepeatsDoesNotPileUp(t *testing.T) {
	c := chain{needed: 30}
	s := scanner{characters: NewCharset(nil), data: bytes.Repeat([]byte("No\x00"), 3*mostWaiting), found: c.add}
	s.scan(0, len(s.data))
	if len(c.accepted) > 0 || len(c.waiting) == 0 || len(c.waiting) > mostWaiting {
		t.Errorf("%d are accepted, and %d wait", len(c.accepted), len(c.waiting))
	}
}

func FuzzInData(f *testing.F) {
	f.Add([]byte("Really quit the game?\x00Yes\x00\x82\xCD\x82\xA2\x00line one\nline two"))
	characters := NewCharset(japanese.ShiftJIS)
	f.Fuzz(func(t *testing.T, data []byte) {
		var end int64
		for _, l := range find(t, data, characters) {
			stored := data[l.Offset:]
			if l.Offset < end || characters.Match(stored, l.Text) != l.Size || len(bytes.Trim(stored[l.Size:l.Room], "\x00")) > 0 {
				t.Errorf("%+v overlaps another, is not there, or has room that is not blank", l)
			}
			end = l.Offset + int64(l.Room)
		}
	})
}
