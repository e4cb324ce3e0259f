package level

import (
	"image"
	"image/color"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/media"
)

var (
	viewOption = format.Option{Key: "view",
		Help:    "the level with its objects, its tiles only, its solid cells in white, or the sheet of its 512 tiles",
		Default: "level", Choices: []string{"level", "tiles", "solid", "sheet"}}
	markersOption = format.Switch("markers", "label the start, exits, key door, teleports and messages")
	cycleOption   = format.Switch("cycle", "animate the colour cycle")
)

const (
	// sheetColumns is the game's own layout, in which neighbours join into pictures.
	sheetColumns = 40
	sheetRows    = (mapfile.Tiles + sheetColumns - 1) / sheetColumns

	gameStep = time.Second / 35
)

func decode(src *format.Source) (*media.Picture, error) {
	m, err := mapfile.Read(src)
	if err != nil {
		return nil, err
	}
	view := src.Option(viewOption)
	var img *image.Paletted
	switch view {
	case "sheet":
		img = drawSheet(m)
	case "solid":
		img = drawSolid(m)
	default:
		img = drawGrid(m, m.Width, m.Height, func(position int) int { return int(m.Cells[position].Tile) })
	}
	var labels []label
	if view == "level" {
		labels = drawObjects(img, m, src)
	}
	if src.Bool(markersOption) && view != "sheet" {
		labels = slices.DeleteFunc(labels, func(l label) bool { return slices.Contains(landmarks[:], l.text) })
		labels = append(labels, specialLabels(m)...)
	}
	if len(labels) > 0 {
		newPen(img, m.Cycle).draw(labels)
	}
	if !src.Bool(cycleOption) || view == "solid" || m.Cycle.Length() < 2 {
		return media.Still(img), nil
	}
	return animate(img, m.Cycle, src)
}

func drawGrid(m *mapfile.Map, columns, rows int, tileAt func(position int) int) *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, columns*side, rows*side), m.Palette())
	for position := range columns * rows {
		tile, at := tileAt(position), img.PixOffset(position%columns*side, position/columns*side)
		for y := 0; y < side && tile < mapfile.Tiles; y++ {
			copy(img.Pix[at+y*img.Stride:], m.TileRow(tile, y))
		}
	}
	return img
}

func drawSheet(m *mapfile.Map) *image.Paletted {
	return drawGrid(m, sheetColumns, sheetRows, func(position int) int { return position })
}

func drawSolid(m *mapfile.Map) *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, m.Width*side, m.Height*side), color.Palette{black, white})
	for position, cell := range m.Cells {
		if cell.Tile < mapfile.SolidTiles {
			fill(img, cellAt(m.Corner(position)), 1)
		}
	}
	return img
}

// drawObjects returns a label for each object that it could not draw.
func drawObjects(img *image.Paletted, m *mapfile.Map, src *format.Source) (labels []label) {
	objects := objectsOf(m)
	if s, _ := stageOf(src.Name()); s.boss != "" {
		objects = append(objects, object{
			kind:     kind{name: "boss", even: s.boss, place: shifted(s.bossAt.X%side, s.bossAt.Y%side)},
			position: s.bossAt.Y/side*m.Width + s.bossAt.X/side,
		})
	}
	sprites, missing := newWardrobe(src), map[string]bool{}
	for _, o := range objects {
		corner := m.Corner(o.position)
		if frame, offset := sprites.dress(o); frame != nil {
			overlay(img, frame, corner.Add(offset))
			continue
		}
		labels = append(labels, label{text: o.name, at: corner, color: white})
		if o.even == "" {
			src.Warn("the game has no %s, so a marker stands in", o.name)
		} else {
			missing[o.sprite()] = true
		}
	}
	if len(missing) > 0 {
		src.Warn("markers stand in for sprites that are missing or damaged; name the game's archive or folder with --with: %s",
			strings.Join(slices.Sorted(maps.Keys(missing)), ", "))
	}
	return labels
}

func overlay(img, sprite *image.Paletted, at image.Point) {
	area := sprite.Rect.Add(at).Intersect(img.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if index := sprite.ColorIndexAt(x-at.X, y-at.Y); index != 0 {
				img.SetColorIndex(x, y, index)
			}
		}
	}
}

// animate moves pixels down the cycle where the game moves colours up it, so that all frames share a palette.
func animate(img *image.Paletted, cycle mapfile.Cycle, src *format.Source) (*media.Picture, error) {
	picture, budget, length := new(media.Picture), src.PixelBudget(), cycle.Length()
	for step := range length {
		if err := budget.Take(img.Rect.Dx(), img.Rect.Dy()); err != nil {
			return nil, err
		}
		frame := image.NewPaletted(img.Rect, img.Palette)
		for at, index := range img.Pix {
			if index >= cycle.First && index < cycle.End {
				index = cycle.First + uint8((int(index-cycle.First)+length-step)%length)
			}
			frame.Pix[at] = index
		}
		picture.Frames = append(picture.Frames, media.Frame{Image: frame, Duration: gameStep * (time.Duration(cycle.Delay) + 1)})
	}
	return picture, nil
}
