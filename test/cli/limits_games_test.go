//go:build linux && !race

package cli_test

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func aitdWords(values ...int16) []byte { return little(values) }

// aitdArchive deflates its entries.
func aitdArchive(entries ...[]byte) []byte {
	const deflated = 4
	table, body := testkit.Little(0), []byte{}
	for _, entry := range entries {
		var packed bytes.Buffer
		packer := testkit.Must(flate.NewWriter(&packed, flate.BestSpeed))
		packer.Write(entry)
		packer.Close()
		table = testkit.Little(table, 4+4*len(entries)+len(body))
		body = testkit.Little(body, 0, packed.Len(), len(entry), deflated, packed.Bytes())
	}
	return append(table, body...)
}

// aitdFloor has one empty room, and one camera that sees it with so many masks. They all have one shape, of so many corners.
func aitdFloor(masks, corners int) []byte {
	camera := slices.Concat(aitdWords(0, 0, 0, 0, 0, 0, 300, 240, 200, 1), aitdWords(0, 34, 32, 0, 0, 0), aitdWords(0, int16(masks)))
	mask, shape := aitdWords(0, int16(2+4*masks)), aitdWords(1, int16(corners))
	if corners == 0 { // the shape is then the zeros of the first mask, as a later offset would not fit a word
		mask, shape = aitdWords(0, 6), nil
		camera = append(camera, aitdWords(1, 6, 0, 0, 0, 0)...)
	}
	camera = slices.Concat(camera, bytes.Repeat(mask, masks), shape, make([]byte, 4*corners+2))
	return aitdArchive(testkit.Little(4, aitdWords(14, 16, 0, 0, 0, 1, 0, 0, 0)), testkit.Little(4, camera))
}

// aitdBody has one vertex, so many groups, and so many discs.
func aitdBody(groups, discs int) []byte {
	header := aitdWords(3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, int16(groups))
	disc := append([]byte{3, 0, 1, 0}, aitdWords(50, 0)...)
	return slices.Concat(header, make([]byte, 18*groups), aitdWords(int16(discs)), bytes.Repeat(disc, discs))
}

// aitdAnimation has so many keys, for one group.
func aitdAnimation(keys int) []byte {
	return slices.Concat(aitdWords(int16(keys), 1), make([]byte, 16*keys))
}

// aitdObjects all have body 0, and stand in room 0 of floor 0.
func aitdObjects(count int) []byte {
	return slices.Concat(aitdWords(int16(count)), make([]byte, 52*count))
}

func TestLimitsOfAloneInTheDarkHoldInLittleMemoryAndTime(t *testing.T) {
	type files = map[string][]byte
	backdrops := aitdArchive(make([]byte, 64000))
	for name, c := range map[string]struct {
		files               files
		file, setting, says string
	}{
		"a table": {files{"VARS.ITD": make([]byte, 256<<10+2)}, "VARS.ITD", "", "a table of this size"},
		"a body":  {files{"a.body": append(aitdBody(1, 1), make([]byte, 256<<10)...)}, "a.body", "", "a model of this size"},
		"rooms":   {files{"ETAGE00.PAK": aitdArchive(make([]byte, 512<<10+1), nil)}, "ETAGE00.PAK", "", "a model of this size"},
		"clips":   {files{"a.body": aitdBody(128, 1), "a.anim": aitdAnimation(6000)}, "a.body", "", "animating the body"},
		"animations": {
			files{"0.body": aitdBody(1, 1), "LISTANIM.PAK": aitdArchive(slices.Repeat([][]byte{aitdAnimation(32000)}, 40)...)},
			"0.body", "animations=all", "holding all animations",
		},
		"masks": {files{"ETAGE00.PAK": aitdFloor(16800, 0)}, "ETAGE00.PAK", "", "16800 masks and views"},
		"objects": {
			files{"ETAGE00.PAK": aitdFloor(0, 1), "OBJETS.ITD": aitdObjects(1000), "LISTBODY.PAK": aitdArchive(aitdBody(1, 300))},
			"ETAGE00.PAK", "", "furnishing the floor",
		},
		"views": {
			files{
				"ETAGE00.PAK": aitdFloor(3, 5000), "CAMERA00.PAK": backdrops,
				"OBJETS.ITD": aitdObjects(1000), "LISTBODY.PAK": aitdArchive(aitdBody(1, 1)),
			},
			"ETAGE00.PAK", "", "showing the cameras' views",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for name, data := range c.files {
				testkit.Write(t, dir, name, data)
			}
			args := []string{"convert", filepath.Join(dir, c.file), "-o", t.TempDir()}
			if c.setting != "" {
				args = append(args, "--set", c.setting)
			}
			wantRefusedInLittle(t, args, c.file, c.says)
		})
	}
}

// crowdedMap is a Tiled map of Dr. Riptide, all of whose many objects lie off the grid.
func crowdedMap(objects int) string {
	type object = map[string]any
	return string(testkit.Must(json.Marshal(object{
		"orientation": "orthogonal", "width": 40, "height": 20, "tilewidth": 8, "tileheight": 8,
		"properties": []object{{"name": "palette", "value": strings.Repeat("000000 ", 256)}},
		"tilesets":   []object{{"firstgid": 1, "tilewidth": 8, "tileheight": 8, "image": "tiles.png"}},
		"layers": []object{
			{"type": "tilelayer", "data": slices.Repeat([]int{1}, 800)},
			{"type": "objectgroup", "objects": slices.Repeat([]object{{"name": "coin", "x": 1}}, objects)},
		},
	})))
}

func TestLimitsOnEditsOfGamesHoldInLittleMemoryAndTime(t *testing.T) {
	var labels, tiles bytes.Buffer
	for n := range 70_000 {
		fmt.Fprintf(&labels, "a%d:\n", n)
	}
	png.Encode(&tiles, image.NewGray(image.Rect(0, 0, 320, 104)))
	triangles := "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + strings.Repeat("f 1 2 3\n", 70_000)
	for name, c := range map[string]struct {
		content  string
		size     int64 // which a hole makes up, if it is not 0
		to, says string
	}{
		"rows.json":       {"[" + strings.Repeat("{},", 40_000) + "{}]", 0, "aitd-table", "a table has 1 to 32767"},
		"huge.json":       {"[", 32<<20 + 1, "aitd-objects", "a table's JSON of this size"},
		"blocks.txt":      {strings.Repeat("case 1 {", 100_000), 0, "aitd-script", "blocks may nest 64 deep"},
		"expressions.txt": {"switch " + strings.Repeat("carried(", 100_000), 0, "aitd-script", "expressions may nest 64 deep"},
		"labels.txt":      {labels.String(), 0, "aitd-script", "more labels"},
		"long.txt":        {"aitd-script 1 aitd2\n" + strings.Repeat("move\n", 100_000), 0, "aitd-script", "the 65534 bytes"},
		"cache.txt":       {strings.Repeat("walk\n", 100_000), 0, "aitd-track", "the game's cache"},
		"triangles.obj":   {triangles, 0, "aitd-body", "decimate"},
		"huge.tmj":        {"{", 4<<20 + 1, "riptide-map", "a Tiled file of this size"},
		"crowded.tmj":     {crowdedMap(50_000), 0, "riptide-map", "50000 objects"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testkit.Write(t, dir, "tiles.png", tiles.Bytes())
			file := testkit.Write(t, dir, name, []byte(c.content))
			if c.size > 0 {
				testkit.Must(0, os.Truncate(file, c.size))
			}
			wantRefusedInLittle(t, []string{"encode", file, "--to", c.to, "-o", filepath.Join(dir, "out")}, name, c.says)
		})
	}
}
