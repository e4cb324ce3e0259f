package export

import (
	"image"
	"io"
	"math"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/media"
)

var sheetTarget = &Target{
	ID: "sheet", Title: "Sprite sheet: one PNG, and JSON that says where each frame or glyph lies",
	Kinds: []media.Kind{media.KindImage},
	Write: writeSheet,
}

type sheetIndex struct {
	Version int           `json:"version"`
	Image   string        `json:"image"`
	Frames  []sheetFrame  `json:"frames"`
	Regions []sheetRegion `json:"regions,omitempty"`
}

type sheetArea struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

type sheetFrame struct {
	sheetArea
	OffsetX      int     `json:"offset_x"`
	OffsetY      int     `json:"offset_y"`
	Milliseconds float64 `json:"milliseconds"`
}

type sheetRegion struct {
	Name string `json:"name"`
	sheetArea
}

func areaOf(r image.Rectangle) sheetArea { return sheetArea{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// writeSheet lays the frames out in a grid of equal cells that is about square.
func writeSheet(j *Job, m media.Media) error {
	picture := m.(*media.Picture)
	var cell image.Rectangle
	for _, frame := range picture.Frames {
		cell = cell.Union(frame.Image.Bounds())
	}
	count := len(picture.Frames)
	columns := min(int(math.Ceil(math.Sqrt(float64(count*cell.Dy())/float64(cell.Dx())))), count)
	size := image.Pt(columns*cell.Dx(), (count+columns-1)/columns*cell.Dy())
	if err := j.checkCanvas(size, 1); err != nil {
		return err
	}
	sheet := newCanvas(size, picture.Frames, count > 1)
	sheet.clear()
	index := sheetIndex{Version: 1}
	for n, frame := range picture.Frames {
		at := image.Pt(n%columns*cell.Dx(), n/columns*cell.Dy())
		sheet.put(frame.Image, at)
		area := areaOf(frame.Image.Bounds().Add(at))
		milliseconds := format.Rounded(frame.Duration.Seconds() * 1000)
		index.Frames = append(index.Frames, sheetFrame{area, frame.Offset.X, frame.Offset.Y, milliseconds})
	}
	for _, region := range picture.Regions {
		index.Regions = append(index.Regions, sheetRegion{region.Name, areaOf(region.Bounds)})
	}
	if err := j.file(".sheet.png", func(w io.Writer) error { return png.Write(w, sheet.Image) }); err != nil {
		return err
	}
	index.Image = j.Out.Link(".sheet.png")
	return j.json(".sheet.json", index)
}
