// Package gaf reads and writes Total Annihilation's sprites and textures.
package gaf

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a GAF file. Each entry that has frames is a part.
var Format = &format.Format{
	ID:       "ta-gaf",
	Title:    "Total Annihilation sprites and textures (GAF)",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{usageOption, fit.Reduce},
	Probe:    probe,
	Describe: describe,
	Parts:    parts,
	Write:    format.Writers{Encode: encode},
}

var usageOption = format.Option{Key: "usage", Default: "auto", Choices: []string{"auto", "sprite", "texture"},
	Help: "a texture has no transparent colour; auto takes the files in a folder called textures for textures"}

const (
	indexedVersion    = 0x10100
	trueColourVersion = 0x10101

	ticksPerSecond = 30
)

func probe(src *format.Source) format.Match {
	versioned := src.Has(0, "\x00\x01\x01\x00") || src.Has(0, "\x01\x01\x01\x00")
	if !src.Has(8, "\x00\x00\x00\x00") || !versioned && !(src.Has(0, "\x00\x00\x00\x00") && src.HasEnding(".gaf")) {
		return format.Match{}
	}
	if versioned && src.HasEnding(".gaf") {
		return format.Match{Score: format.Likely}
	}
	file, err := Open(src)
	switch {
	case err == nil && len(file.Entries) > 0:
		return format.Match{Score: format.Likely}
	case err != nil:
		return format.NearMiss("%v", err)
	}
	return format.Match{}
}

func describe(src *format.Source) (format.Facts, error) {
	file, err := Open(src)
	facts := format.Facts{"entries": len(file.Entries), "true_color": file.version == trueColourVersion}
	frames := 0
	for _, e := range file.Entries {
		if frames == 0 && len(e.steps) > 0 {
			facts["width"], facts["height"] = e.steps[0].frame.size.X, e.steps[0].frame.size.Y
		}
		frames += len(e.steps)
	}
	facts["frames"] = frames
	return facts, err
}

// shown returns the entries that are parts.
func (f *File) shown() (entries []*Entry) {
	for _, e := range f.Entries {
		if len(e.steps) > 0 {
			entries = append(entries, e)
		}
	}
	return entries
}

func isTexture(src *format.Source, usage string) bool {
	if around := src.Around(); usage == "auto" && len(around) > 0 {
		return strings.EqualFold(around[0].Name(), "textures")
	}
	return usage == "texture"
}

func parts(src *format.Source) (list []format.Part, err error) {
	file, err := Open(src)
	if end, damage := file.end(); err == nil && damage == nil { // the frame's own part reports the damage
		src.EndsAt(end)
	}
	for n, e := range file.shown() {
		list = append(list, format.NewPart(cmp.Or(e.Name, fmt.Sprint("entry ", n)), func() (*media.Picture, error) {
			return file.picture(e, palette.For(src), isTexture(src, src.Option(usageOption)))
		}))
	}
	return list, err
}

func (f *File) picture(e *Entry, colors color.Palette, texture bool) (*media.Picture, error) {
	var losses fault.Losses
	picture := new(media.Picture)
	for n, s := range e.steps {
		img, err := f.image(s.frame, colors, texture)
		if err != nil {
			losses.Add(fmt.Errorf("frame %d: %w", n, err))
		}
		if img != nil {
			offset := image.Point{}.Sub(s.frame.anchor)
			picture.Frames = append(picture.Frames, media.Frame{Image: img, Offset: offset, Duration: f.duration(s)})
		}
	}
	switch len(picture.Frames) {
	case 0:
		return nil, losses.Err()
	case 1:
		picture.Frames[0].Duration = 0
	}
	return picture, losses.Err()
}

func (f *File) duration(s step) time.Duration {
	ticks := max(s.ticks, 1)
	if f.version == trueColourVersion { // whose unit is unknown
		ticks = 2
	}
	return time.Duration(ticks) * time.Second / ticksPerSecond
}

// Frames returns how many frames the entry has.
func (e *Entry) Frames() int { return len(e.steps) }

// Texture decodes one frame of an entry as a model shows it.
func (f *File) Texture(e *Entry, frame int, colors color.Palette) (image.Image, error) {
	return f.image(e.steps[frame].frame, colors, true)
}
