package level

import (
	"bytes"
	"encoding/binary"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/testkit"
)

// pond lays out a map of 40 x 20 cells. The rows from 11 on have tile 1, and the others tile 256. Tile n is all of index n/2 + 1,
// but for 256, which is of 176, the first of a cycle of four. Every colour comes twice in the palette.
func pond() []byte {
	words := []uint16{40, 20}
	objects := map[uint16]uint16{41: 1 << 10, 83: 5<<10 | 1<<8, 441: 0x10, 443: 0x20 | 2<<6, 445: 6}
	for position := range uint16(800) {
		words = append(words, 256-position/440*255, objects[position])
	}
	file := testkit.Must(binary.Append(nil, binary.LittleEndian, words))
	for tile := range 512 {
		file = append(file, bytes.Repeat([]byte{byte(tile/2 + 1 + map[int]int{256: 47}[tile])}, 64)...)
	}
	for entry := range 256 {
		file = append(file, byte(entry%64), byte(entry/64%2*63), 0)
	}
	specials := [50]uint16{0: 121, 1: 138, 7: 999, 12: 200, 13: 0, 15: 5, 30: 240, 31: 2, 34: 137}
	return append(testkit.Must(binary.Append(file, binary.LittleEndian, specials)), 176, 180, 2, 0xEE)
}

func view(file []byte, settings ...string) *image.Paletted {
	return testkit.Must(decode(testkit.Source("a", file, settings...))).Frames[0].Image.(*image.Paletted)
}

func TestTilesOfRealMapsMatchAnotherProgram(t *testing.T) {
	rows := slices.DeleteFunc(testkit.Rows(t, "riptide"), func(row testkit.Row) bool { return row.Format != Format.ID })
	for _, row := range rows {
		_, want, _ := strings.Cut(row.Values["note"].(string), "has pixels5 ")
		if testkit.PictureDigest(view(testkit.Must(os.ReadFile(row.File)), "view=tiles"))["pixels5"] != want {
			t.Errorf("%s differs", row.Name)
		}
	}
	if len(rows) < 4 {
		t.Errorf("there are only %d maps", len(rows))
	}
}

func TestViews(t *testing.T) {
	if solid := view(pond(), "view=solid"); solid.At(0, 87) != black || solid.At(0, 88) != white {
		t.Error("row 11 should be the first that is solid")
	}
	if sheet := view(pond(), "view=sheet"); sheet.Rect.Size() != image.Pt(320, 104) || sheet.ColorIndexAt(16, 8) != 22 {
		t.Error("tile 42 should be the third of the second row")
	}
	marked := view(pond(), "view=solid", "markers=true")
	for at, want := range map[image.Point]any{{8, 24}: green, {144, 24}: yellow, {0, 40}: magenta, {0, 0}: magenta, {0, 48}: cyan} {
		if marked.At(at.X, at.Y) != want {
			t.Errorf("the marker at %v is %v", at, marked.At(at.X, at.Y))
		}
	}
}

func TestColoursMoveUpTheCycle(t *testing.T) {
	var water []byte
	for _, frame := range testkit.Must(decode(testkit.Source("a", pond(), "view=tiles", "cycle=true"))).Frames {
		if water = append(water, frame.Image.(*image.Paletted).Pix[0]); frame.Duration.Milliseconds() != 85 {
			t.Errorf("a frame lasts %v", frame.Duration)
		}
	}
	if !bytes.Equal(water, []byte{176, 179, 178, 177}) {
		t.Errorf("entry 176 shows %v", water)
	}
}

func TestMarkersStandInForMissingSprites(t *testing.T) {
	src := testkit.Source("a", pond())
	img := testkit.Must(decode(src)).Frames[0].Image
	said := strings.Join(src.Warnings(), "")
	if !strings.HasSuffix(said, "BARREL1.L, BARREL2.L, BARREL3.L, COIN.L, DOOR_UD.L, FISH2R.L, SUBL.L, SWITCH.L") {
		t.Errorf("the warning is %q", said)
	}
	if img.At(8, 8) == view(pond(), "view=tiles").At(8, 8) {
		t.Error("the coin has no marker")
	}
}

func TestNearMisses(t *testing.T) {
	for at, want := range map[int]string{0: "bytes", 5: "its tile is 17152", len(pond()) - 105: "over 63"} {
		file := pond()
		file[at] = 67
		_, err := mapfile.Read(testkit.Source("a.m", file))
		if testkit.WantError(t, err, fault.ErrDamaged, want); probe(testkit.Source("a.m", file)).Score > 0 {
			t.Errorf("a map with %q is taken", err)
		}
	}
}

func FuzzMap(f *testing.F) { testkit.Fuzz(f, Format, pond()) }
