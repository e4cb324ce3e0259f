package export

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"strconv"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/media"
)

// Contact takes no single piece of media. It is written for a folder or an archive, from the Thumbnail of each model.
var Contact = &Target{
	ID: "contact", Title: "Contact sheet: a labelled picture of each model in a folder or an archive",
	Options: []format.Option{tileOption, yawOption, pitchOption, shadeOption},
}

// Thumbnail draws a model for the contact sheet.
func (j Job) Thumbnail(model *media.Model) (image.Image, error) {
	j.target = Contact
	return j.portrait(model, tileOption)
}

// TilesPerSheet keeps a contact sheet, and the memory that it takes, within bounds.
const TilesPerSheet = 240

// WriteContact writes one page of a contact sheet. They count from 0.
func (j Job) WriteContact(page int, tiles []render.Tile) error {
	side, err := j.Settings.Value(Contact.ID, tileOption)
	size, _ := strconv.Atoi(side)
	sheet, unfit := render.Sheet(tiles, size)
	if err = cmp.Or(err, unfit); err != nil {
		return err
	}
	suffix := ".contact.png"
	if page > 0 {
		suffix = fmt.Sprintf(".contact-%d.png", page+1)
	}
	return j.file(suffix, func(w io.Writer) error { return png.Write(w, sheet) })
}
