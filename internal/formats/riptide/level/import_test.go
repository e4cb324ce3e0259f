package level

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/interchange/tiled"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/tree"
)

func exported(file []byte) testkit.Files {
	return testkit.Must(testkit.Target(Format, "tiled", testkit.Source("a", file)))
}

func editOf(files testkit.Files) []format.Edit {
	var sources []*format.Source
	for suffix, data := range files {
		sources = append(sources, testkit.Source("a"+suffix, data))
	}
	return []format.Edit{testkit.FileEdit(format.WholeFile, sources...)}
}

func imported(original []byte, files testkit.Files, settings ...string) (testkit.Written, error) {
	return testkit.EncodeEdits(Format, testkit.Source("1-1.M", original), editOf(files), settings...)
}

// A draft is an export while it is edited.
type draft struct {
	tiled.Map
	tiles   []uint32
	objects []tiled.Object
}

func (d *draft) named(name string) *tiled.Object {
	return &d.objects[slices.IndexFunc(d.objects, func(o tiled.Object) bool { return o.Name == name })]
}

// add counts positions in rows of 20 cells.
func (d *draft) add(name string, position int) {
	d.objects = append(d.objects, tiled.Object{Name: name, X: float64(position % 20 * 8), Y: float64(position / 20 * 8)})
}

func (d *draft) remove(names ...string) {
	d.objects = slices.DeleteFunc(d.objects, func(o tiled.Object) bool { return slices.Contains(names, o.Name) })
}

func (d *draft) set(name string, value any) {
	d.Properties = slices.Insert(d.Properties, 0, tiled.Property{Name: name, Value: value})
}

func edited(change func(*draft)) testkit.Files {
	files, d := exported(pond()), new(draft)
	json.Unmarshal(files[mapSuffix], &d.Map)
	d.tiles, d.objects = testkit.Must(d.Layers[0].Tiles(800)), d.Layers[1].Objects
	change(d)
	d.Layers[0].Data, d.Layers[1].Objects = testkit.Must(json.Marshal(d.tiles)), d.objects
	files[mapSuffix] = testkit.Must(json.Marshal(d.Map))
	return files
}

func readBack(t *testing.T, files testkit.Files, settings ...string) *mapfile.Map {
	t.Helper()
	written, err := imported(pond(), files, settings...)
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Must(mapfile.Read(testkit.Source("a", written.Data)))
}

func TestAnExportComesBackExactlyHoweverItIsSaved(t *testing.T) {
	files := exported(pond())
	plain := string(files[mapSuffix])
	for _, saved := range []string{
		plain,
		"\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		strings.ReplaceAll(plain, `"type":"item"`, `"class":"item"`),
		strings.Replace(plain, `"image":"`, `"image":"..\\old\\`, 1),
		strings.Replace(plain, `"coin barrel"`, `" Coin  Barrel"`, 1),
	} {
		if files[mapSuffix] = []byte(saved); !bytes.Equal(readBack(t, files).Bytes(), pond()) {
			t.Errorf("the map changes by way of %.200q", saved)
		}
	}
}

func TestEditsArrive(t *testing.T) {
	m := readBack(t, edited(func(d *draft) {
		d.tiles[3] = 8
		d.named("coin").X += 13.5
		d.add("message", 150)
		d.objects[len(d.objects)-1].Properties = tiled.Properties{tiled.String("message", "13")}
		d.Layers = append(d.Layers, tiled.Layer{Type: "group", Visible: true, Layers: []tiled.Layer{
			{Type: tiled.ObjectLayer, OffsetX: 16, Objects: []tiled.Object{{Name: "gem", GID: 4, Y: 16, Width: 8, Height: 8}}},
			{Type: tiled.TileLayer, Visible: true, Data: []byte("[10" + strings.Repeat(",0", 799) + "]")}}})
	}))
	got := []uint16{m.Cells[0].Tile, m.Cells[3].Tile, m.Cells[41].Objects, m.Cells[42].Objects, m.Cells[43].Objects}
	want := []uint16{9, 7, 0, 10 << 10, 1 << 10}
	if !slices.Equal(got, want) || !slices.Equal(m.Specials[30:35], []uint16{240, 2, 290, 13, 0}) {
		t.Errorf("the cells are %v, and the messages %v", got, m.Specials[30:40])
	}
}

func TestTilesAndPaletteCanBeEdited(t *testing.T) {
	files := edited(func(d *draft) {
		d.set(paletteProperty, strings.Replace(d.Properties.Value(paletteProperty).(string), "040000", "#0000ff", 1))
	})
	sheet := image.NewNRGBA(image.Rect(0, 0, 320, 104))
	draw.Draw(sheet, sheet.Rect, view(pond(), "view=sheet"), image.Point{}, draw.Src)
	paint := func(pixel ...byte) {
		var file bytes.Buffer
		copy(sheet.Pix, pixel)
		png.Encode(&file, sheet)
		files[sheetSuffix] = file.Bytes()
	}
	paint(0x08, 0, 0)
	m := readBack(t, files)
	if original := testkit.Must(mapfile.Read(testkit.Source("a", pond()))); m.Pixels[0] != 2 ||
		!bytes.Equal(m.Pixels[1:], original.Pixels[1:]) || string(m.VGA[3:6]) != "\x00\x00\x3F" {
		t.Errorf("the first pixels are %v, and colour 1 is %v", m.Pixels[:4], m.VGA[3:6])
	}
	paint(0x0C, 1, 0)
	_, err := imported(pond(), files)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "a.tiles.png", "reduce=nearest")
	if readBack(t, files, "reduce=nearest").Pixels[0]%128 != 3 {
		t.Error("the nearest colour was not taken")
	}
}

func TestWhatTheGameCannotTakeIsRefused(t *testing.T) {
	for want, change := range map[string]func(*draft){
		"takes 200; resize":         func(d *draft) { d.Height = 201 },
		"garbage below 36 x 17":     func(d *draft) { d.Width = 35 },
		"takes 16383":               func(d *draft) { d.Width, d.Height = 128, 128 },
		"infinite":                  func(d *draft) { d.Infinite = true },
		"2 tile sets":               func(d *draft) { d.Tilesets = append(d.Tilesets, d.Tilesets[0]) },
		"first 256 are solid":       func(d *draft) { d.Tilesets[0].Tiles[3].Properties[0].Value = false },
		"column 1, row 2 is empty":  func(d *draft) { d.tiles[81] = 0 },
		"flipped":                   func(d *draft) { d.tiles[0] |= 1 << 31 },
		"tile 512":                  func(d *draft) { d.tiles[0] = 513 },
		"4, 8, 12 or 16":            func(d *draft) { d.set(cycleEndProperty, 181) },
		"from 0 to 255":             func(d *draft) { d.set(cycleDelayProperty, 256) },
		"needs an enemy":            func(d *draft) { d.remove("fish", "pod barrel") },
		"something to collect":      func(d *draft) { d.remove("coin", "coin barrel", "key barrel") },
		`named "start"`:             func(d *draft) { d.remove("start") },
		`named "teleport 2 target"`: func(d *draft) { d.remove("teleport 2 target") },
		"loads sharks only":         func(d *draft) { d.add("shark", 5) },
		"nothing of that name":      func(d *draft) { d.add("whale", 5) },
		"no item 40":                func(d *draft) { d.add("item 40", 5) },
		`has a "coin" already`:      func(d *draft) { d.add("gem", 21) },
		"holds 1 of that name":      func(d *draft) { d.add("exit", 5) },
		"top left cell":             func(d *draft) { d.add("secret exit", 0) },
		"outside the map":           func(d *draft) { d.add("gem", 400) },
		"no message 11":             func(d *draft) { d.named("message").Properties[0].Value = 11 },
		"201 objects": func(d *draft) {
			for n := range 193 {
				d.add("weed", 44+n)
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := imported(pond(), edited(change))
			testkit.WantError(t, err, fault.ErrDoesNotFit, "a.tmj", want)
		})
	}
}

func TestAnObjectNeedsItsSpriteInTheGame(t *testing.T) {
	game := fstest.MapFS{"1-1.M": {Data: pond()}}
	for _, o := range objectsOf(testkit.Must(mapfile.Read(testkit.Source("a", pond())))) {
		game[strings.ToLower(o.sprite())] = &fstest.MapFile{}
	}
	game["SUBR.L"] = &fstest.MapFile{}
	files := edited(func(d *draft) { d.add("clam", 5) })
	write := func() error {
		whole := testkit.Must(tree.New(tree.Config{Formats: []*format.Format{Format}, Limits: fault.DefaultLimits()}))
		defer whole.Close()
		original := testkit.Must(whole.OpenFS(game, ".")).Child("1-1.M").Source()
		_, err := testkit.EncodeEdits(Format, original, editOf(files))
		return err
	}
	testkit.WantError(t, write(), fault.ErrDoesNotFit, "the clam needs CLAM.L")
	game["CLAM.L"] = &fstest.MapFile{}
	if err := write(); err != nil {
		t.Errorf("with the sprite: %v", err)
	}
}

func TestTiledDrawsAndSavesARealMap(t *testing.T) {
	file, dir := testkit.CorpusFile(t, "riptide/maps/1-5.M"), t.TempDir()
	t.Setenv("QT_QPA_PLATFORM", "offscreen")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	files := exported(file)
	testkit.Write(t, dir, "a"+sheetSuffix, files[sheetSuffix])
	path, drawn, saved := testkit.Write(t, dir, "a.tmj", files[mapSuffix]), filepath.Join(dir, "drawn.png"), filepath.Join(dir, "saved.tmj")

	testkit.Run(t, "tmxrasterizer", "--hide-layer", "Objects", path, drawn)
	if img := testkit.Must(png.Decode(bytes.NewReader(testkit.Must(os.ReadFile(drawn))))); !bytes.Equal(testkit.Pixels(img),
		testkit.Pixels(view(file, "view=tiles"))) {
		t.Error("Tiled draws other tiles")
	}

	// Tiled keeps the kind of storage that it finds.
	var d tiled.Map
	json.Unmarshal(files[mapSuffix], &d)
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	binary.Write(packer, binary.LittleEndian, testkit.Must(d.Layers[0].Tiles(d.Width*d.Height)))
	packer.Close()
	compressed := bytes.Replace(files[mapSuffix], d.Layers[0].Data,
		append(testkit.Must(json.Marshal(packed.Bytes())), `,"encoding":"base64","compression":"zlib"`...), 1)
	for _, document := range [][]byte{files[mapSuffix], compressed} {
		testkit.Run(t, "tiled", "--export-map", "json", testkit.Write(t, dir, "a.tmj", document), saved)
		files[mapSuffix] = testkit.Must(os.ReadFile(saved))
		if got, err := imported(file, files); err != nil || !bytes.Equal(got.Data, file) || len(got.Warnings) > 0 {
			t.Errorf("the map changes, with %q: %v", got.Warnings, err)
		}
	}
}

// The map has as many cells and objects as the game takes, and tiles of the longest numbers.
func TestTheLargestMapComesBackFromTiled(t *testing.T) {
	m := testkit.Must(mapfile.Read(testkit.Source("a", pond())))
	m.Width, m.Height = 127, 129
	m.Cells = append(m.Cells, slices.Repeat([]mapfile.Cell{{Tile: mapfile.Tiles - 1}}, m.Width*m.Height-len(m.Cells))...)
	for at := len(m.Cells) - 1; len(objectsOf(m)) < maxObjects; at-- {
		m.Cells[at].Objects = m.Cells[41].Objects // a coin
	}
	files, dir := exported(m.Bytes()), t.TempDir()
	t.Setenv("QT_QPA_PLATFORM", "offscreen")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	testkit.Write(t, dir, "a"+sheetSuffix, files[sheetSuffix])
	saved := filepath.Join(dir, "saved.tmj")
	testkit.Run(t, "tiled", "--export-map", "json", testkit.Write(t, dir, "a.tmj", files[mapSuffix]), saved)

	for _, document := range [][]byte{files[mapSuffix], testkit.Must(os.ReadFile(saved))} {
		files[mapSuffix] = document
		t.Logf("%d bytes of JSON", len(document))
		if got, err := imported(m.Bytes(), files); err != nil || !bytes.Equal(got.Data, m.Bytes()) {
			t.Errorf("the map changes: %v", err)
		}
	}
}

func FuzzTiled(f *testing.F) {
	files := edited(func(d *draft) { d.Tilesets[0].Tiles = nil })
	f.Add(files[mapSuffix])
	f.Fuzz(func(t *testing.T, document []byte) {
		if got, err := imported(pond(), testkit.Files{mapSuffix: document, sheetSuffix: files[sheetSuffix]}); err == nil {
			if _, err := mapfile.Read(testkit.Source("a", got.Data)); err != nil {
				t.Error(err)
			}
		}
	})
}
