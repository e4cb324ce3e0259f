package cels_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/testkit"
)

// discs returns round sprites of 16 shades, each of its own size and hue.
func discs(count int) []specimen { return discsFrom(24, count) }

func discsFrom(smallest, count int) (all []specimen) {
	for n := range count {
		size := smallest + 2*n
		control := testkit.Must(celpix.Plain().Shaped(celpix.Layout{Width: size, Height: size, Depth: 4, Coded: true, Packed: n%3 > 0}))
		var pixels []celpix.Pixel
		for i := range size * size {
			x, y := 2*(i%size)-size, 2*(i/size)-size
			shade := celpix.Pixel((x*x + y*y) * 16 / (size * size))
			if shade > 15 && n%3 > 0 {
				pixels = append(pixels, celpix.Clear)
			} else {
				pixels = append(pixels, min(shade, 15)*7%16)
			}
		}
		c := specimen{control: control, rows: testkit.Must(control.Store(pixels, false)), palette: make([]byte, 32)}
		for shade := range 16 {
			colour := (2*shade+1)<<10 | (7*n+3)%32<<5 | (31 - shade)
			c.palette[shade*7%16*2], c.palette[shade*7%16*2+1] = byte(colour>>8), byte(colour)
		}
		c.shape, c.colours = c.looks()
		all = append(all, c)
	}
	return all
}

func layoutNamed(name string) layout {
	return layouts[slices.IndexFunc(layouts, func(l layout) bool { return l.name == name })]
}

func TestColoursSayWhereTheyComeFrom(t *testing.T) {
	noPalettes := layout{write: each(func(p *pack, _ int, c specimen) { p.put(c.preamble(), c.rows) })}
	for _, c := range []struct {
		layout  layout
		signal  cels.Signal
		colours cels.Colours
	}{
		{layoutNamed("CCBs, pointers from the next word"), cels.WholeCCB, cels.Stated},
		{layoutNamed("flags, palette, preamble, rows"), cels.Preamble, cels.Stated},
		{layoutNamed("table of sizes, numbered palettes"), cels.Table, cels.Guessed},
		{noPalettes, cels.Preamble, cels.NoPalette},
	} {
		want := discs(9)
		file := c.layout.file(want)
		found := find(t, file).Cels
		if len(found) != len(want) {
			t.Fatalf("%s: %d cels are found", c.layout.name, len(found))
		}
		for i, got := range found {
			_, colours := looks(fileOf(got, file))
			right := colours == want[i].colours || c.colours == cels.NoPalette
			if !right || got.Signal != c.signal || got.Colours != c.colours || got.Own > 0 != (c.colours == cels.Stated) {
				t.Errorf("%s: cel %d is by %s, with colours %d from %v", c.layout.name, i, got.Signal, got.Colours, got.Palette)
			}
		}
	}
}

func TestACelOnTheEdgeOfAWindowIsFoundOnce(t *testing.T) {
	pack := layoutNamed("flags, palette, preamble, rows").file(discs(9))
	file := make([]byte, 33<<20)
	for _, at := range []int{31<<20 - 2000, 32<<20 - 2000} {
		copy(file[at:], pack)
	}
	if result := find(t, file); len(result.Cels) != 18 || len(result.Sampled) != 1 {
		t.Errorf("%d cels are found, and it says %q", len(result.Cels), result.Sampled)
	}
}

func TestTheSearchStopsAtItsLimitAndSaysSo(t *testing.T) {
	tile := slices.Concat(words(0x47660020, 0x1D6, 0x00021007), bytes.Repeat([]byte{0x12, 0x34}, 64))
	result := find(t, bytes.Repeat(tile, cels.MaxCels+100))
	if len(result.Cels) != cels.MaxCels || !strings.Contains(strings.Join(result.Sampled, ""), "stopped after") {
		t.Errorf("%d cels are found, and it says %q", len(result.Cels), result.Sampled)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := cels.Find(ended, bytes.NewReader(tile), int64(len(tile)), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
}

// A row may end in the length of the next, which must then not be lengthened to fill the old place.
func TestShorterRowsThatOverlapKeepTheirPixels(t *testing.T) {
	const width, spare = 14, 16
	const overlapping = "\x00\x4D\x12\x34\x56\x78\x9A\xBC" // its last two pixels are the next row's first byte
	const last = "\x00\xCD\x50\x00\x00\x00\x00\x00"
	control := testkit.Must(celpix.Plain().Shaped(celpix.Layout{Width: width, Height: 2, Depth: 4, Coded: true, Packed: true}))
	rows := []byte(overlapping + last)
	edited := testkit.Must(cels.Cel{Range: cels.Range{Size: 16}, Control: control}.File(bytes.NewReader(rows), nil))
	found := cels.Cel{Range: cels.Range{Size: 16 + spare}, Control: control, Overlaps: true}
	refitted, _, err := found.Refit(edited, nil)
	if layout := control.Own(); err != nil || !slices.Equal(layout.Pixels(refitted), layout.Pixels(rows)) {
		t.Errorf("the rows become %x, with %v", refitted, err)
	}
}

func FuzzFind(f *testing.F) {
	small := discsFrom(10, 4)
	for _, l := range layouts {
		seed := l.file(small)
		if strings.Contains(l.name, "bare") || strings.Contains(l.name, "PRE0") { // these need more rows to be believed
			seed = l.file(discsFrom(18, 4))
		}
		if len(find(f, seed).Cels) == 0 {
			f.Errorf("the seed for %q holds no cel", l.name)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, c := range find(t, file).Cels {
			palette := file[c.Palette.Offset:][:c.Palette.Size]
			made := fileOf(c, file)
			rows, _, err := c.Refit(made, palette)
			if int64(len(made)) != c.FileSize(c.Palette.Size) || err != nil || !bytes.Equal(rows, file[c.Offset:][:c.Size]) {
				t.Errorf("%+v does not go back as it was: %v", c, err)
			}
		}
	})
}
