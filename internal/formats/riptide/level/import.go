package level

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"image/png"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/interchange/tiled"
	"github.com/trowel/trowel/internal/mediaops/fit"
)

func encode(w *format.Writing, edit format.Edit) error {
	file := edit.File(mapSuffix, ".json", ".tmx")
	if file == nil {
		return edit.Refuse("a Tiled map (.tmj)")
	}
	var original *mapfile.Map
	if w.Original != nil {
		original, _ = mapfile.Read(w.Original) // a damaged one may still be replaced
	}
	m, err := readTiled(w, file.Source, edit, original)
	if err == nil {
		err = checkPlayable(w, m, original)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	return w.Put(m.Bytes())
}

func readJSON(src *format.Source, into any) error {
	const jsonMemory = 256 // bounds the text at 4 MiB, many times what the largest map needs
	if err := src.Limits().CheckMemory("a Tiled file of this size", jsonMemory*src.Size()); err != nil {
		return err
	}
	data, err := src.Bytes()
	if err != nil {
		return err
	}
	return tiled.Unmarshal(data, into)
}

func readTiled(w *format.Writing, src *format.Source, edit format.Edit, original *mapfile.Map) (*mapfile.Map, error) {
	var document tiled.Map
	if err := readJSON(src, &document); err != nil {
		return nil, err
	}
	if err := checkDocument(&document); err != nil {
		return nil, err
	}
	m, layers := &mapfile.Map{Width: document.Width, Height: document.Height}, document.Flat()
	if original != nil {
		m.Specials = original.Specials // for the words that nothing reads
	}
	if err := readProperties(m, document.Properties); err != nil {
		return nil, err
	}
	if original != nil && original.Cycle.First != 0 && document.Properties.Value(cycleFirstProperty) == nil {
		return nil, fault.DoesNotFit("the map has no property %q, so its colour cycle would be lost; "+
			"a value of 0 switches the cycle off", cycleFirstProperty)
	}
	if err := readCells(m, layers, document.Tilesets[0].FirstGID); err != nil {
		return nil, err
	}
	sheet, err := findSheet(src, document.Tilesets[0], edit)
	if err != nil {
		return nil, err
	}
	if err := readSheet(w, m, sheet, original); err != nil {
		return nil, fmt.Errorf("%s: %w", sheet.Name(), err)
	}
	if err := placeObjects(w, m, layers); err != nil {
		return nil, err
	}
	return m, fault.Join(checkStage(w, document.Properties), checkLooks(w, layers, original))
}

func checkDocument(d *tiled.Map) error {
	version, _ := d.Properties.Int(versionProperty)
	switch {
	case d.Orientation == "":
		return fault.Damaged("it is no Tiled map")
	case version > exportVersion:
		return fault.Unsupported("it is of version %d, from a later Trowel", version)
	case d.Infinite:
		return fault.DoesNotFit("the map is infinite; turn that off in Tiled's map properties")
	case d.Orientation != "orthogonal" || d.TileWidth != side || d.TileHeight != side:
		return fault.DoesNotFit("the map is %s with tiles of %d x %d, and must be orthogonal with tiles of %d x %d",
			d.Orientation, d.TileWidth, d.TileHeight, side, side)
	case len(d.Tilesets) != 1:
		return fault.DoesNotFit("the map has %d tile sets, and the game takes one; copy the tiles that you need into its picture",
			len(d.Tilesets))
	}
	return mapfile.CheckSize(d.Width, d.Height)
}

func readProperties(m *mapfile.Map, properties tiled.Properties) error {
	colors, _ := properties.Value(paletteProperty).(string)
	triples, err := hex.DecodeString(strings.Join(strings.Fields(strings.NewReplacer("#", " ", ",", " ").Replace(colors)), ""))
	if err != nil || len(triples) != 3*mapfile.Colors {
		return fault.DoesNotFit("the map needs a property %q of %d colours such as 00AAFF, as convert --to tiled writes it",
			paletteProperty, mapfile.Colors)
	}
	for _, level := range triples {
		m.VGA = append(m.VGA, level>>2)
	}
	fields := []*uint8{&m.Cycle.First, &m.Cycle.End, &m.Cycle.Delay, &m.Cycle.Unread}
	for i, name := range []string{cycleFirstProperty, cycleEndProperty, cycleDelayProperty, cycleUnreadProperty} {
		n, ok := properties.Int(name)
		if given := properties.Value(name); given != nil && (!ok || n < 0 || n > 255) {
			return fault.DoesNotFit("the property %q is %v, and must be a whole number from 0 to 255", name, given)
		}
		*fields[i] = uint8(n)
	}
	return nil
}

// readCells lays tile layers over each other, as Tiled shows them.
func readCells(m *mapfile.Map, layers []tiled.Layer, firstGID uint32) error {
	top := make([]uint32, m.Width*m.Height)
	count, hidden := 0, ""
	for _, layer := range layers {
		if layer.Type != tiled.TileLayer {
			continue
		}
		count++
		if !layer.Visible {
			hidden = layer.Name
		}
		if layer.OffsetX != 0 || layer.OffsetY != 0 {
			return fault.DoesNotFit("layer %q has an offset, which the game cannot do", layer.Name)
		}
		tiles, err := layer.Tiles(len(top))
		if err != nil {
			return err
		}
		for position, gid := range tiles {
			if gid != 0 {
				top[position] = gid
			}
		}
	}
	if count > 1 && hidden != "" {
		return fault.DoesNotFit("the game has one layer of tiles, and of these %d, %q is hidden; show it or remove it", count, hidden)
	}
	for position, gid := range top {
		var wrong string
		switch {
		case gid == 0:
			wrong = "is empty, and the game needs a tile in each; paint it with water"
		case gid&tiled.Turned != 0:
			wrong = "is flipped or rotated, which the game cannot do"
		case gid-firstGID >= mapfile.Tiles:
			wrong = fmt.Sprintf("has tile %d, and the last is %d", int64(gid)-int64(firstGID), mapfile.Tiles-1)
		}
		if wrong != "" {
			return fault.DoesNotFit("the cell at column %d, row %d %s", position%m.Width, position/m.Width, wrong)
		}
		m.Cells = append(m.Cells, mapfile.Cell{Tile: uint16(gid - firstGID)})
	}
	return nil
}

// findSheet returns the picture of a tile set, which may itself stand in another file.
func findSheet(src *format.Source, set tiled.Tileset, edit format.Edit) (*format.Source, error) {
	if set.Source != "" {
		external, err := linked(src, set.Source, edit)
		if err == nil {
			src, err = external, readJSON(external, &set)
		}
		if err != nil {
			return nil, fmt.Errorf("the tile set %s: %w", set.Source, err)
		}
	}
	if set.TileWidth != side || set.TileHeight != side || set.Margin != 0 || set.Spacing != 0 || set.Image == "" {
		return nil, fault.DoesNotFit("the tile set must be one picture of %d x %d tiles, with no margin or spacing", side, side)
	}
	for _, tile := range set.Tiles {
		if solid, given := tile.Properties.Value(solidProperty).(bool); given && solid != (tile.ID < mapfile.SolidTiles) {
			return nil, fault.DoesNotFit("tile %d has %s set to %t, and in the game just the first %d are solid; use another tile",
				tile.ID, solidProperty, solid, mapfile.SolidTiles)
		}
	}
	return linked(src, set.Image, edit)
}

// linked finds a file that another names. Tiled writes the way to it from wherever the map was saved, so the name alone serves too.
func linked(src *format.Source, link string, edit format.Edit) (*format.Source, error) {
	link = path.Clean(strings.ReplaceAll(link, `\`, "/"))
	for _, try := range []string{link, path.Base(link)} {
		if place := src.Beside(try); place != nil {
			return place.Source(), nil
		}
	}
	if file := edit.File(strings.ToLower(path.Base(link))); file != nil {
		return file.Source, nil
	}
	if place := src.Find(path.Base(link)); place != nil {
		return place.Source(), nil
	}
	return nil, fault.Damaged("it needs %s; put that file beside it", link)
}

func readSheet(w *format.Writing, m *mapfile.Map, src *format.Source, original *mapfile.Map) error {
	img, err := decodeSheet(src)
	if err != nil {
		return err
	}
	var hint *image.Paletted
	if original != nil {
		hint = drawSheet(original)
		img = followPalette(img, hint, m)
	}
	indexed, err := fit.ToPalette(w, img, m.Palette(), hint)
	if errors.Is(err, fault.ErrDoesNotFit) {
		return fmt.Errorf("%w, or change the map's property %q", err, paletteProperty)
	} else if err != nil {
		return err
	}
	columns := indexed.Rect.Dx() / side
	for tile := range mapfile.Tiles {
		for y := range side {
			at := indexed.PixOffset(tile%columns*side, tile/columns*side+y)
			m.Pixels = append(m.Pixels, indexed.Pix[at:at+side]...)
		}
	}
	return nil
}

func decodeSheet(src *format.Source) (image.Image, error) {
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("the tile set's picture must be a PNG: %v", err)
	}
	if size.Width != sheetColumns*side || size.Height != sheetRows*side {
		return nil, fault.DoesNotFit("it is %d x %d pixels, and must be %d x %d",
			size.Width, size.Height, sheetColumns*side, sheetRows*side)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Damaged("%v", err)
	}
	return img, nil
}

// followPalette gives pixels that were not painted over the colours of the map's palette, which may have been edited.
func followPalette(img image.Image, original *image.Paletted, m *mapfile.Map) image.Image {
	palette := m.Palette()
	if slices.Equal(palette, original.Palette) {
		return img
	}
	pixels := fit.Pixels(img)
	for at, same := range fit.Unchanged(img, original) {
		if same {
			pixels.Set(at%original.Stride, at/original.Stride, palette[original.Pix[at]])
		}
	}
	return pixels
}
