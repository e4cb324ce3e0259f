// Package sprite reads and writes Dr. Riptide's sprites, which the game calls loops.
package sprite

import (
	"bytes"
	"image"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is an .L file.
var Format = &format.Format{
	ID:       "riptide-sprite",
	Title:    "Dr. Riptide sprite",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{paletteOption, MemoryOption, fpsOption, fit.Reduce},
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
	Write:    format.Writers{Encode: format.EncodePicture(encode)},
}

var fpsOption = format.Option{Key: "fps", Help: "frames a second, which the file does not say", Default: "10", Min: 1, Max: 60}

// probe needs the name as well, as a short file of any kind may add up by chance.
func probe(src *format.Source) format.Match {
	head := src.Head()
	if len(head) < 4 || head[0] == 0 || head[1] == 0 || head[2] == 0 || !src.HasEnding(".l") {
		return format.Match{}
	}
	r := src.LittleEndian()
	for range r.U8("frames") {
		size := int64(r.U8("width")) * int64(r.U8("height"))
		r.Check(size > 0, "the frame is empty")
		r.Skip("pixels", size)
	}
	if r.Err() != nil || r.Remaining() > 0 {
		return format.NearMiss("its frames do not end with the file")
	}
	return format.Match{Score: format.Likely}
}

// Frames returns the frames that are whole, without a palette. Index 0 is transparent.
func Frames(src *format.Source) (frames []*image.Paletted, err error) {
	r := src.LittleEndian()
	count := r.U8("frames")
	r.Check(count > 0, "there are none")
	for range count {
		r.Group("frame", func() {
			width, height := int(r.U8("width")), int(r.U8("height"))
			r.Check(width > 0 && height > 0, "the frame has %d x %d pixels", width, height)
			if pixels := r.Bytes("pixels", int64(width*height)); r.Err() == nil {
				frames = append(frames, &image.Paletted{Pix: bytes.Clone(pixels), Stride: width, Rect: image.Rect(0, 0, width, height)})
			}
		})
	}
	if r.Remaining() > 0 {
		return frames, fault.DamagedAt("end", r.Offset(), "%d bytes follow the last of %d frames", r.Remaining(), count)
	}
	return frames, r.Err()
}

func describe(src *format.Source) (format.Facts, error) {
	frames, err := Frames(src)
	if len(frames) == 0 {
		return nil, err
	}
	return format.Facts{"width": frames[0].Rect.Dx(), "height": frames[0].Rect.Dy(), "frames": len(frames)}, err
}

func decode(src *format.Source) (*media.Picture, error) {
	frames, lost := Frames(src)
	if len(frames) == 0 {
		return nil, lost
	}
	palette, err := findPalette(src, src.Option(paletteOption))
	if err != nil {
		return nil, err
	}
	var period time.Duration
	if len(frames) > 1 {
		period = time.Second / time.Duration(src.Int(fpsOption))
	}
	picture := new(media.Picture)
	for _, frame := range frames {
		frame.Palette = palette
		picture.Frames = append(picture.Frames, media.Frame{Image: frame, Duration: period})
	}
	return picture, lost
}
