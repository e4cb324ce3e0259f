//go:build linux && !race

package cli_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// aitdArchive deflates its entries.
func aitdArchive(entries ...[]byte) []byte {
	const deflate = 4
	table, body := testkit.Little(0), []byte{}
	for _, entry := range entries {
		packed := deflated(entry)
		table = testkit.Little(table, 4+4*len(entries)+len(body))
		body = testkit.Little(body, 0, len(packed), len(entry), deflate, packed)
	}
	return append(table, body...)
}

// endlessScore has one voice, of nothing but the longest rests.
func endlessScore() []byte {
	const bank, bankSize = 62, 13
	return testkit.Little("ADLM", 0, bank+bankSize, make([]byte, 40), bank, 0, "\xC0\x01", make([]byte, bankSize),
		strings.Repeat("\x81\xFF\xFF", 3000), "\x80")
}

// aitdFloor has one empty room, and one camera that sees it with so many masks. They all have one shape, of so many corners.
func aitdFloor(masks, corners int) []byte {
	camera := slices.Concat(words(0, 0, 0, 0, 0, 0, 300, 240, 200, 1), words(0, 34, 32, 0, 0, 0), words(0, masks))
	mask, shape := words(0, 2+4*masks), words(1, corners)
	if corners == 0 { // the shape is then the zeros of the first mask, as a later offset would not fit a word
		mask, shape = words(0, 6), nil
		camera = append(camera, words(1, 6, 0, 0, 0, 0)...)
	}
	camera = slices.Concat(camera, bytes.Repeat(mask, masks), shape, make([]byte, 4*corners+2))
	return aitdArchive(testkit.Little(4, words(14, 16, 0, 0, 0, 1, 0, 0, 0)), testkit.Little(4, camera))
}

// aitdBody has one vertex, so many groups, and so many discs.
func aitdBody(groups, discs int) []byte {
	header := words(3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, groups)
	disc := append([]byte{3, 0, 1, 0}, words(50, 0)...)
	return slices.Concat(header, make([]byte, 18*groups), words(discs), bytes.Repeat(disc, discs))
}

// aitdAnimation has so many keys, for one group.
func aitdAnimation(keys int) []byte {
	return slices.Concat(words(keys, 1), make([]byte, 16*keys))
}

// aitdObjects all have body 0, and stand in room 0 of floor 0.
func aitdObjects(count int) []byte {
	return slices.Concat(words(count), make([]byte, 52*count))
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

func TestLimitsOfAloneInTheDark(t *testing.T) {
	const floor = "ETAGE00.PAK"
	animations := files{"LISTANIM.PAK": aitdArchive(slices.Repeat([][]byte{aitdAnimation(32000)}, 40)...)}
	furniture := func(discs int) files {
		return files{"OBJETS.ITD": aitdObjects(1000), "LISTBODY.PAK": aitdArchive(aitdBody(1, discs))}
	}
	backdrops := files{"CAMERA00.PAK": aitdArchive(make([]byte, 64000))}
	wantRefusedInLittle(t,
		try("VARS.ITD", "", convert, "a table of this size").ofSize(256<<10+2),
		try("a.body", append(aitdBody(1, 1), make([]byte, 256<<10)...), convert, "a model of this size"),
		try("a.body", aitdBody(128, 1), convert, "animating the body").beside(files{"a.anim": aitdAnimation(6000)}),
		try("0.body", aitdBody(1, 1), convert+" --set animations=all", "holding all animations").beside(animations),
		try(floor, aitdArchive(make([]byte, 512<<10+1), nil), convert, "a model of this size"),
		try(floor, aitdFloor(16800, 0), convert, "16800 masks and views"),
		try(floor, aitdFloor(0, 1), convert, "furnishing the floor").beside(furniture(300)),
		try(floor, aitdFloor(3, 5000), convert, "showing the cameras' views").beside(furniture(1), backdrops),
		try("hours.adl", endlessScore(), convertAs("aitd-music"), "the song lasts"),
		try("long.adl", "ADLM", convertAs("aitd-music"), "a song of this size").ofSize(4+1<<20),
		try("long.track", "", convertAs("aitd-track"), "a listing of this size").ofSize(1<<20),
	)
}

// No probe takes so large a file for an animation, so only a named format can meet the limit.
func TestALargeAnimationIsNotDescribed(t *testing.T) {
	const keys, groups = 32000, 70
	large := try("a.anim", words(keys, groups), "identify FILE --format aitd-anim", "over a limit: the animation takes")
	wantEndInLittle(t, 0, large.ofSize(4+keys*(8+8*groups)))
}

// Scripts that are too long only cost the pairing, and the body's clips are then a guess.
func TestLimitsOnPairingBodiesWithAnimations(t *testing.T) {
	const says = "the scripts are too long to follow, so clips are guessed"
	game := func(objects, scripts int) files {
		return files{
			"OBJETS.ITD":   aitdObjects(objects), // which all run script 0
			"LISTLIFE.PAK": aitdArchive(slices.Repeat([][]byte{make([]byte, 60_000)}, scripts)...),
			"LISTANIM.PAK": aitdArchive(aitdAnimation(1), aitdAnimation(1)),
		}
	}
	wantEndInLittle(t, 0,
		try("0.body", aitdBody(1, 1), convert, says).beside(game(30_000, 1)),
		try("0.body", aitdBody(1, 1), convert, says).beside(game(1, 500)),
	)
}

func TestLimitsOnEditsOfGames(t *testing.T) {
	triangles := "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + strings.Repeat("f 1 2 3\n", 70_000)
	toScript, toMap, tiles := encodeTo("aitd-script"), encodeTo("riptide-map"), files{"tiles.png": blankPNG(320, 104)}
	wantRefusedInLittle(t,
		try("rows.json", "["+strings.Repeat("{},", 40_000)+"{}]", encodeTo("aitd-table"), "a table has 1 to 32767"),
		try("huge.json", "[", encodeTo("aitd-objects"), "a table's JSON of this size").ofSize(32<<20+1),
		try("blocks.txt", strings.Repeat("case 1 {", 100_000), toScript, "blocks may nest 64 deep"),
		try("expressions.txt", "switch "+strings.Repeat("carried(", 100_000), toScript, "expressions may nest 64 deep"),
		try("labels.txt", numberedLines("a%d:", 70_000), toScript, "more labels"),
		try("long.txt", "aitd-script 1 aitd2\n"+strings.Repeat("move\n", 100_000), toScript, "the 65534 bytes"),
		try("cache.txt", strings.Repeat("walk\n", 100_000), encodeTo("aitd-track"), "the game's cache"),
		try("triangles.obj", triangles, encodeTo("aitd-body"), "decimate"),
		try("huge.tmj", "{", toMap, "a Tiled file of this size").ofSize(4<<20+1).beside(tiles),
		try("crowded.tmj", crowdedMap(50_000), toMap, "50000 objects").beside(tiles),
	)
}
