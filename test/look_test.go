package whole_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func bestGuess(t *testing.T, data []byte) trowel.Guess {
	t.Helper()
	found := testkit.Must(nodeOf(t, data).Probe(t.Context()))
	if len(found.Guesses) == 0 {
		return trowel.Guess{}
	}
	return found.Guesses[0]
}

func leaves(fields []trowel.Field) (all []trowel.Field) {
	for _, f := range fields {
		if len(f.Children) == 0 {
			all = append(all, f)
		}
		all = append(all, leaves(f.Children)...)
	}
	return all
}

func TestInspectShowsFieldsAndGapsAsFarAsTheError(t *testing.T) {
	const rate = "\x40\x0D\xAC\x44\x00\x00\x00\x00\x00\x00"
	file := testkit.Bytes("FORM", 100, "AIFF", "COMM", 20, uint16(1), 4, uint16(8), rate, "??", "SSND", 12, 0, 0, "ab")
	found, err := nodeOf(t, file).Inspect()
	testkit.WantError(t, err, trowel.ErrDamaged, "SSND size")
	var got []string
	for _, f := range leaves(found.Fields) {
		got = append(got, fmt.Sprint(f.Offset, "+", f.Size, " ", f.Name, " ", f.Value))
	}
	for _, want := range []string{"0+4 tag FORM", "22+4 frames 4", "38+2 unexplained <nil>", "56+2 samples <nil>"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
}

func TestInspectExplainsAFileOfEveryFormat(t *testing.T) {
	seen := make(map[string]bool)
	for _, row := range testkit.Rows(t, "*") {
		if seen[row.Format] || row.Format == "unknown" {
			continue
		}
		seen[row.Format] = true
		found, _ := testkit.Must(open(t, row.File).As(row.Format, nil)).Inspect()
		var explained int64
		for _, f := range leaves(found.Fields) {
			if !f.Gap {
				explained += f.Size
			}
		}
		if size := testkit.Must(os.Stat(row.File)).Size(); 2*explained < size {
			t.Errorf("%s has fields for %d of its %d bytes", row.Name, explained, size)
		}
	}
}

func TestProbeFindsTheWidthOfTilesAndGrids(t *testing.T) {
	t.Parallel()
	archive := open(t, testkit.Corpus(t, "riptide/RIPTIDE.DAT")).FS()
	levels := testkit.Must(fs.Glob(archive, "*.M"))
	if len(levels) == 0 {
		t.Fatal("the archive has no maps")
	}
	for _, n := range levels {
		file := testkit.Must(fs.ReadFile(archive, n))
		width, height := int(binary.LittleEndian.Uint16(file)), int(binary.LittleEndian.Uint16(file[2:]))
		grid, tiles := file[4:4+4*width*height], file[4+4*width*height:][:0x8000]
		for what, data := range map[string][]byte{"grid": grid, "map": file} {
			if g := bestGuess(t, data); g.Set["width"] != fmt.Sprint(width) {
				t.Errorf("the %s of map %s is %d wide, and the guess is %s", what, n, width, g.Title)
			}
		}
		if g := bestGuess(t, tiles); g.Set["width"] != "8" || g.Set["tile"] != "8" {
			t.Errorf("the tiles of map %s are guessed as %s", n, g.Title)
		}
	}
}

func TestProbeTellsCodecsApart(t *testing.T) {
	t.Parallel()
	// The clipping file overflows on purpose, ADP4 is tried in mono only, and stereo CBD2 is known to pass for SQS2.
	unfair := regexp.MustCompile("clipping|(adp4|cbd2)-stereo")
	isFair := func(row testkit.Row) bool { return row.Format == "aiff" && !unfair.MatchString(row.Name) }
	for _, row := range testkit.RowsWhere(t, "3do-audio", isFair) {
		facts := testkit.Must(open(t, row.File).Identify()).Facts
		file := readFile(row.File)
		file = file[bytes.Index(file, []byte("SSND")):]
		g := bestGuess(t, file[16:8+binary.BigEndian.Uint32(file[4:])])
		if g.Set["codec"] != facts["codec"] || g.Set["channels"] != fmt.Sprint(facts["channels"]) {
			t.Errorf("%s is %v in %v channels, and the guess is %s %q", row.Name, facts["codec"], facts["channels"], g.Title, g.Evidence)
		}
	}
}

func TestProbeCarvesWhatItsParsersAccept(t *testing.T) {
	var photo bytes.Buffer
	jpeg.Encode(&photo, dot(2), nil)
	want := [][]byte{pngOf(dot(1)), celOf(dot(8)), photo.Bytes(), zipOf("a", []byte("text"))}
	node := nodeOf(t, testkit.Bytes("FORM", 9, "no", bytes.Join(want, []byte("\x89PNG\r\n\x1A\n junk")), "end"))
	guesses := testkit.Must(node.Probe(t.Context())).Guesses
	if len(guesses) == 0 || guesses[0].Kind != "embedded" {
		t.Fatalf("the guesses are %v", guesses)
	}
	if got := members(t, testkit.Must(node.As(guesses[0].Format, guesses[0].Set))); !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d files are carved: %s", len(got), guesses[0].Evidence)
	}
}

func TestProbeFindsNothingInNoise(t *testing.T) {
	noise := testkit.Noise(0, 200_000)
	for verdict, data := range map[string][]byte{"empty": nil, "constant": make([]byte, 50_000), "random": noise} {
		found := testkit.Must(nodeOf(t, data).Probe(t.Context()))
		if len(found.Guesses) > 0 || !strings.Contains(found.Verdict, verdict) {
			t.Errorf("%s data gives %+v", verdict, found)
		}
	}
}

func TestRawImageLaysOutTilesInAPalette(t *testing.T) {
	node := testkit.Must(nodeOf(t, []byte("\x00\x00\x00\x3F\x00\x00"+"\x40\x80")).As("raw-image",
		map[string]string{"offset": "6", "width": "2", "tile": "1", "pixels": "1bit", "palette-at": "0"}))
	const black, red = "\x00\x00\x00\xFF", "\xFF\x00\x00\xFF"
	picture := testkit.Must(png.Decode(bytes.NewReader(export(t, node, "png")[0])))
	if got := testkit.Pixels(picture); string(got) != black+red+red+black {
		t.Errorf("the pixels are %x", got)
	}
}

// probeSeeds returns a small file for each kind of guess but cels, which have a target of their own.
func probeSeeds() map[string][]byte {
	picture := pngOf(dot(1))
	wave, ramps := make([]byte, 256), make([]byte, 768)
	for i := range wave {
		wave[i] = byte(128 + 90*math.Sin(float64(i*i)/4000))
	}
	for i := range ramps {
		ramps[i] = byte(i / 3 * (1 + i%3) % 64)
	}
	const voc = "Creative Voice File\x1A\x1A\x00\x0A\x01\x29\x11\x00"
	return map[string][]byte{
		"pixels":   slices.Concat([]byte{8, 6}, bytes.Repeat([]byte{1, 1, 2, 3, 5, 8, 13, 21}, 6)),
		"sound":    wave,
		"palette":  ramps,
		"embedded": slices.Concat([]byte("junk"), picture, celOf(dot(8)), zipOf("a", []byte("text"))),
		"":         testkit.Bytes("..FORM", 4, "AIFF", "RIFF\x04\x00\x00\x00WAVE", voc, "GIF89a", "\xFF\xD8\xFF\xE0"),
	}
}

// FuzzProbe leaves all but the shortest tables to FuzzInfer, since that search would take nine tenths of its time.
func FuzzProbe(f *testing.F) {
	const longestTable = 48
	probe := func(t testing.TB, data []byte) (*trowel.Node, trowel.Findings, error) {
		node := nodeOf(t, data)
		if len(data) > longestTable {
			node = testkit.Must(node.As("raw-image", nil)) // no table is sought in a known picture
		}
		found, err := node.Probe(t.Context())
		return node, found, err
	}
	for kind, seed := range probeSeeds() {
		_, found, _ := probe(f, seed)
		if kind != "" && !slices.ContainsFunc(found.Guesses, func(g trowel.Guess) bool { return g.Kind == kind }) {
			f.Errorf("the seed for %s gives %+v", kind, found.Guesses)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		node, found, err := probe(t, data)
		for _, guess := range found.Guesses {
			inFile := guess.Offset >= 0 && guess.Offset+guess.Size <= int64(len(data))
			if isChance := guess.Confidence > 0 && guess.Confidence <= 1; !inFile || !isChance {
				t.Errorf("a guess is %+v", guess)
			}
			parts, unlisted := testkit.Must(node.As(guess.Format, guess.Set)).Parts()
			err = errors.Join(err, unlisted)
			if len(parts) > 0 {
				_, lost := parts[0].Decode()
				err = errors.Join(err, lost)
			}
		}
		if errors.Is(err, fault.ErrInternal) {
			t.Error(err)
		}
	})
}
