package ta_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/tnt"
	"github.com/trowel/trowel/internal/formats/ta/unitscript"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const hole = -1

// indices returns each pixel's palette index, or hole.
func indices(img image.Image) (all []int) {
	p := img.(*image.Paletted)
	for _, index := range p.Pix {
		if _, _, _, alpha := p.Palette[index].RGBA(); alpha == 0 {
			all = append(all, hole)
		} else {
			all = append(all, int(index))
		}
	}
	return all
}

func sprite(t *testing.T, file []byte, settings ...string) *media.Picture {
	t.Helper()
	return decode[*media.Picture](t, gaf.Format, testkit.Source("a.gaf", file, settings...))
}

var (
	raw     = frame{width: 3, height: 1, x: 1, y: -4, pixels: []byte{1, 9, 0}}
	packed  = frame{width: 5, height: 2, packed: 1, pixels: le(uint16(6), "\x03", "\x06\x09", "\x04\x01\x02", uint16(0))}
	layered = frame{width: 3, height: 1, x: 2, y: -4, subframes: []frame{{width: 3, height: 1, x: 2, y: -4, pixels: []byte{5, 6, 7}}, raw}}
	sprites = gafOf(entry{"none", nil}, entry{"walk", []frame{raw, packed, layered}})
)

func TestFramesOfEveryLayout(t *testing.T) {
	frames := sprite(t, sprites).Frames
	testkit.WantEqual(t, "raw", indices(frames[0].Image), 1, hole, 0)
	testkit.WantEqual(t, "packed", indices(frames[1].Image), hole, 9, 9, 1, 2, hole, hole, hole, hole, hole)
	testkit.WantEqual(t, "layered", indices(frames[2].Image), 5, 1, 7)
	testkit.WantEqual(t, "offsets", []image.Point{frames[0].Offset, frames[2].Offset}, image.Pt(-1, 4), image.Pt(-2, 4))
	testkit.WantEqual(t, "duration", []time.Duration{frames[0].Duration}, time.Second/10)
	testkit.WantEqual(t, "as a texture", indices(sprite(t, sprites, "usage=texture").Frames[0].Image), 1, 9, 0)
}

func TestDamagedEntryCostsOnlyItself(t *testing.T) {
	file := gafOf(entry{"bad", []frame{{width: 1, height: 1, subframes: []frame{raw}}}}, entry{"good", []frame{raw}})
	const parent = 20 + 48
	for want, damaged := range map[string][]byte{"cycle": patched(file, parent+24, parent), "outside": patched(file, parent+16, 1<<20)} {
		parts, err := gaf.Format.Parts(testkit.Source("a.gaf", damaged))
		testkit.WantError(t, err, fault.ErrDamaged, `"bad"`, want)
		if len(parts) != 1 || parts[0].Name != "good" {
			t.Errorf("the parts are %v", parts)
		}
	}
	_, err := gaf.Format.Parts(testkit.Source("a.gaf", gafOf(entry{"huge", []frame{{width: 16000, height: 16000}}})))
	testkit.WantError(t, err, fault.ErrLimit, "huge")
}

// Each entry's frame has that of the entry before as its subframe, so the reader meets none of them below the second level.
func TestSubframesThatWereReadBeforeCountAsNested(t *testing.T) {
	var entries []entry
	for n := range 6 {
		entries = append(entries, entry{fmt.Sprint(n), []frame{{width: 1, height: 1, subframes: []frame{dot(red)}}}})
	}
	const firstFrame, subframeOffset, entrySize = 12 + 4*6 + 48, 24, 48 + 28 + 25
	file := gafOf(entries...)
	for n := 1; n < len(entries); n++ {
		file = patched(file, firstFrame+n*entrySize+subframeOffset, firstFrame+(n-1)*entrySize)
	}
	parts, err := gaf.Format.Parts(testkit.Source("a.gaf", file))
	testkit.WantError(t, err, fault.ErrDamaged, "nested more than 4 deep")
	testkit.WantEqual(t, "the entries that are left", []int{len(parts)}, 4)
}

func TestTrueColourPixelsMustMatchTheirChecksum(t *testing.T) {
	var stream bytes.Buffer
	packer := testkit.Must(zlib.NewWriterLevel(&stream, zlib.NoCompression))
	packer.Write([]byte("RGBA"))
	packer.Close()
	file := patched(gafOf(entry{"a", []frame{{width: 1, height: 1, pixels: le(stream.Len(), stream.Bytes())}}}), 0, 0x10101)
	testkit.WantEqual(t, "the pixel", testkit.Pixels(sprite(t, file).Frames[0].Image), []byte("RGBA")...)
	flipped := bytes.Replace(file, []byte("RGBA"), []byte("XGBA"), 1)
	_, err := testkit.Decode[*media.Picture](t, gaf.Format, testkit.Source("a.gaf", flipped))
	testkit.WantError(t, err, fault.ErrDamaged, "checksum")
}

func TestDataAfterTheEndIsReported(t *testing.T) {
	for _, c := range []struct {
		format *format.Format
		file   []byte
	}{
		{gaf.Format, sprites},
		{gaf.Format, gafOf(entry{"a", []frame{packed}})},
		{gaf.Format, gafOf(entry{"a", []frame{raw}}, entry{"none", nil})},
		{unitscript.COB, busyScript},
	} {
		warnings := func(tail string) []string {
			src := testkit.Source("a", le(c.file, tail))
			testkit.Must(testkit.Must(c.format.Parts(src))[0].Decode())
			return src.Warnings()
		}
		testkit.WantEqual(t, "warnings about a whole file", warnings(""))
		wantWarning(t, warnings("hidden"), fmt.Sprintf("the 6 bytes from offset %d", len(c.file)))
	}
}

func TestGeneratedSpritesSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var want media.Picture
		for range 2 {
			img := image.NewNRGBA(image.Rect(0, 0, 1+random.IntN(300), 1+random.IntN(3)))
			for at := 0; at < len(img.Pix)/4; {
				index, length := random.IntN(330), 1+random.IntN(2)*random.IntN(150)
				for end := min(at+length, len(img.Pix)/4); at < end; at++ {
					if index < 256 {
						img.Set(at%img.Rect.Dx(), at/img.Rect.Dx(), palette.Standard()[index])
					}
				}
			}
			want.Frames = append(want.Frames, media.Frame{Image: img, Offset: image.Pt(random.IntN(99)-50, -7), Duration: time.Second / 5})
		}
		got := sprite(t, testkit.Must(testkit.Encode(gaf.Format, nil, &want)).Data)
		for n, f := range want.Frames {
			g := got.Frames[n]
			if !bytes.Equal(testkit.Pixels(g.Image), testkit.Pixels(f.Image)) || g.Offset != f.Offset || g.Duration != f.Duration {
				t.Fatalf("a frame of %v came back otherwise", f.Image.Bounds())
			}
		}
	}
}

func TestEditKeepsOtherPixelsAndEntries(t *testing.T) {
	blacks := frame{width: 3, height: 1, pixels: []byte{12, 241, 0}}
	file := gafOf(entry{"a", []frame{blacks}}, entry{"b", []frame{layered, packed}})
	edited := image.NewNRGBA(image.Rect(0, 0, 3, 1))
	copy(edited.Pix, "\x00\x00\x00\xFF\x00\x00\x00\xFF\xFF\x00\x00\xFF")
	written := testkit.Must(testkit.Encode(gaf.Format, testkit.Source("a.gaf", file), media.Still(edited))).Data
	testkit.WantEqual(t, "edited", indices(sprite(t, written).Frames[0].Image), 12, 241, red)
	other := testkit.Must(testkit.Must(gaf.Format.Parts(testkit.Source("a.gaf", written)))[1].Decode()).(*media.Picture)
	testkit.WantEqual(t, "the other entry", indices(other.Frames[0].Image), 5, 1, 7)

	edited.Pix[8] = 0xFE
	_, err := testkit.Encode(gaf.Format, testkit.Source("a.gaf", file), media.Still(edited))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "reduce")
	edited.Pix[11] = 0
	_, err = testkit.Encode(gaf.Format, testkit.Source("a.gaf", file), media.Still(edited), "usage=texture")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "usage=sprite")
}

// twoTiles is a map of 4 x 2 cells, whose left tile is the second.
var twoTiles = le(0x2000, 4, 2, 64, 68, 100, 2, 0, 0, 55, 100+2048, 1, 0, 0, 0, 0,
	uint16(1), uint16(0), 10, 11, 12, 13, 20, 21, 22, 23,
	slices.Repeat([]byte{red}, 1024), slices.Repeat([]byte{blue}, 1024), 2, 1, "\x05\x06")

func TestMapViews(t *testing.T) {
	view := func(name string) image.Image {
		return decode[*media.Picture](t, tnt.Format, testkit.Source("a.tnt", twoTiles, "view="+name)).Frames[0].Image
	}
	testkit.WantEqual(t, "the terrain's last row", indices(view("terrain"))[31*64:],
		slices.Concat(slices.Repeat([]int{blue}, 32), slices.Repeat([]int{red}, 32))...)
	testkit.WantEqual(t, "heights", indices(view("height")), 10, 11, 12, 13, 20, 21, 22, 23)
	testkit.WantEqual(t, "minimap", indices(view("minimap")), 5, 6)

	picture, err := testkit.Decode[*media.Picture](t, tnt.Format, testkit.Source("a.tnt", patched(twoTiles, 64, 7)))
	testkit.WantError(t, err, fault.ErrDamaged, "no tile 7")
	testkit.WantEqual(t, "beside a missing tile", indices(picture.Frames[0].Image)[31:33], 0, red)
	_, err = tnt.Format.Describe(testkit.Source("a.tnt", patched(twoTiles, 0, 0x4000)))
	testkit.WantError(t, err, fault.ErrUnsupported, "Kingdoms")
}

func FuzzGAF(f *testing.F)     { testkit.Fuzz(f, gaf.Format, sprites, patched(sprites, 0, 0x10101)) }
func FuzzMap(f *testing.F)     { testkit.Fuzz(f, tnt.Format, twoTiles) }
func FuzzPalette(f *testing.F) { testkit.Fuzz(f, palette.Format, make([]byte, 1024)) }
