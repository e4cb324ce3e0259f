package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, data := range []string{
		"a é\nb\n", "\xEF\xBB\xBFa é\r\nb\r\n", "a é\rb\r\x1A", "\xFF\xFEa\x00 \x00\xE9\x00\n\x00b\x00\n\x00",
	} {
		src := testkit.Source("a", []byte(data))
		if got := testkit.Must(Read(src, charsetOption)).Content; !Looks([]byte(data)) || got != "a é\nb\n" || len(src.Warnings()) > 0 {
			t.Errorf("%q gives %q, with the warnings %q", data, got, src.Warnings())
		}
	}
}

func TestAnotherCharacterSetIsAskedFor(t *testing.T) {
	src := testkit.Source("a", []byte("caf\x8E "))
	if Read(src, charsetOption); len(src.Warnings()) != 1 {
		t.Errorf("the warnings are %q", src.Warnings())
	}
	if got := testkit.Must(Read(testkit.Source("a", []byte("caf\x8E "), "charset=Mac-Roman"), charsetOption)).Content; got != "café " {
		t.Errorf("the text is %q", got)
	}
}

func TestNoByteBecomesAReplacementCharacter(t *testing.T) {
	for data, charset := range map[string]string{
		"caf\x8E": "utf-8", "\uFEFFcaf\x8E": "cp437", "a \x82": "shift-jis", "\xFF\xFEa\x00\x00\xD8": "utf-8",
	} {
		got, err := Decode(testkit.Source("a", []byte(data), "charset="+charset), charsetOption)
		if testkit.WantError(t, err, fault.ErrUnsupported, "--set charset"); strings.ContainsRune(got.Content, '\uFFFD') {
			t.Errorf("%q gives %q", data, got.Content)
		}
	}
}

func TestWindows1252KeepsEveryByte(t *testing.T) {
	var all []byte
	for b := range 256 {
		all = append(all, byte(b))
	}
	decoded, fits := InCharset(string(all), "windows-1252")
	back, err := (windows1252{}).NewEncoder().String(decoded)
	if !fits || back != string(all) || !strings.Contains(decoded, "€\u0081‚") {
		t.Errorf("it gives %q and then %q: %v", decoded, back, err)
	}
}

func TestPrintablePixelsAreNotText(t *testing.T) {
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]byte, 1024)
	for i := range noise {
		noise[i] = byte(' ' + random.IntN(95))
	}
	for sample, want := range map[string]bool{
		strings.Repeat("\tJ", 256): false, strings.Repeat("\nJ", 256): false, strings.Repeat("@AB C@AC", 40): false,
		strings.Repeat("1\x8C1k2 1\xAD", 40): false, string(noise): false, "\xFF\xFE\x20\x00\x01\x00": false,
		strings.Repeat("8\xA5,\x84,\x84,\x84 cq\xA0q\xA0", 40):  false,
		strings.Repeat("XXXXXXXXXXXXXXX\n", 16):                 true,
		strings.Repeat("0, 1, ", 200):                           true,
		strings.Repeat("One long line. ", 90):                   true,
		strings.Repeat("\x82\xB1\x82\xF1\x82\xC9\x81\x41 ", 90): true, strings.Repeat("1\r\n", 90): true,
	} {
		if Looks([]byte(sample)) != want {
			t.Errorf("%.20q is text: %v", sample, !want)
		}
	}
}

func FuzzText(f *testing.F) {
	testkit.Fuzz(f, Format, []byte("caf\x82\r\n\x1A"), []byte("\xFF\xFEa\x00\n\x00"))
}

func TestUTF8ReadInAGamesCharacterSetGivesAWarning(t *testing.T) {
	for data, want := range map[string]int{"café": 1, "caf\xE9": 0, "cafe": 0, "\uFEFFcafé": 0} {
		src := testkit.Source("a", []byte(data))
		if Read(src, Charset("windows-1252")); len(src.Warnings()) != want {
			t.Errorf("%q gives the warnings %q", data, src.Warnings())
		}
	}
}
