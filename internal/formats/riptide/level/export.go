package level

import (
	"fmt"
	"image/color"
	"io"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/tiled"
)

const (
	mapSuffix   = ".tmj"
	sheetSuffix = ".tiles.png"

	// exportVersion counts changes to the meaning of names and properties.
	exportVersion = 1
)

// The properties that are read back.
const (
	versionProperty     = "version"
	paletteProperty     = "palette"
	cycleFirstProperty  = "cycle first"
	cycleEndProperty    = "cycle end"
	cycleDelayProperty  = "cycle delay"
	cycleUnreadProperty = "cycle unread"
	solidProperty       = "solid"
	messageProperty     = "message"
)

func writeTiled(src *format.Source, out format.Output) error {
	m, err := mapfile.Read(src)
	if err != nil {
		return err
	}
	sheet := drawSheet(m)
	set := tiled.Tileset{Name: "Tiles", Image: out.Link(sheetSuffix), ImageWidth: sheet.Rect.Dx(), ImageHeight: sheet.Rect.Dy(),
		TileWidth: side, TileHeight: side, Columns: sheetColumns, TileCount: sheetColumns * sheetRows}
	for tile := range mapfile.Tiles {
		solid := tiled.Bool(solidProperty, tile < mapfile.SolidTiles)
		set.Tiles = append(set.Tiles, tiled.Tile{ID: tile, Properties: tiled.Properties{solid}})
	}
	tiles := make([]uint32, len(m.Cells))
	for position, cell := range m.Cells {
		tiles[position] = uint32(cell.Tile) + 1
	}
	document := tiled.New(m.Width, m.Height, tiles, tiledObjects(m, newWardrobe(src)), set)
	document.Properties = mapProperties(m, src.Name())
	if err := out.File(mapSuffix, func(w io.WriteSeeker) error { return document.Write(w) }); err != nil {
		return err
	}
	return out.File(sheetSuffix, func(w io.WriteSeeker) error { return png.Write(w, sheet) })
}

func mapProperties(m *mapfile.Map, fileName string) tiled.Properties {
	var colors []string
	for _, c := range m.Palette() {
		c := c.(color.NRGBA)
		colors = append(colors, fmt.Sprintf("%02X%02X%02X", c.R, c.G, c.B))
	}
	properties := tiled.Properties{
		tiled.Int(versionProperty, exportVersion),
		tiled.Int(cycleFirstProperty, int(m.Cycle.First)), tiled.Int(cycleEndProperty, int(m.Cycle.End)),
		tiled.Int(cycleDelayProperty, int(m.Cycle.Delay)), tiled.Int(cycleUnreadProperty, int(m.Cycle.Unread)),
		tiled.String(paletteProperty, strings.Join(colors, " ")),
	}
	if s, ok := stageOf(fileName); ok {
		properties = append(properties, tiled.String(titleProperty, s.title), tiled.String(musicProperty, s.musicFile()))
	}
	return properties
}

// tiledObjects gives each object the area of its cell. Properties tell an engine what to draw, and where.
func tiledObjects(m *mapfile.Map, sprites wardrobe) (all []tiled.Object) {
	add := func(name, class string, o object, properties ...tiled.Property) {
		if o.even != "" {
			properties = append(properties, tiled.String(spriteProperty, o.sprite()), tiled.Int(frameProperty, o.frame))
		}
		if frame, offset := sprites.dress(o); frame != nil {
			properties = append(properties, tiled.Int(dxProperty, offset.X), tiled.Int(dyProperty, offset.Y))
		}
		corner := m.Corner(o.position)
		all = append(all, tiled.Object{
			Name: name, Type: class, Properties: properties,
			X: float64(corner.X), Y: float64(corner.Y), Width: side, Height: side,
		})
	}
	for _, o := range cellObjects(m) {
		add(o.name, o.field.class, o)
	}
	for _, slot := range slotsInUse(m) {
		if o, _ := slotObject(m, slot); isMessage(slot) {
			add(slotName(slot), markerClass, o, tiled.Int(messageProperty, int(m.Specials[slot+1])))
		} else {
			add(slotName(slot), markerClass, o)
		}
	}
	return all
}
