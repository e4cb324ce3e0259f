package cel

import (
	"io"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/media"
)

// Write stores a still as a cel, and an animation as an ANIM with a CCB a frame, at its first frame's pace.
func Write(out io.Writer, picture *media.Picture) error {
	w := binio.NewWriter(binio.BigEndian)
	if len(picture.Frames) > 1 {
		period := (picture.Frames[0].Duration*60*sixtieth + time.Second/2) / time.Second
		chunks.Write(w, "ANIM", func() { w.U32(0, 0, uint32(len(picture.Frames)), uint32(period), 0, 0) })
	}
	for _, frame := range picture.Frames {
		control, pixels, err := celpix.Encode(frame.Image)
		if err != nil {
			return err
		}
		control.X, control.Y = frame.Offset.X, frame.Offset.Y
		chunks.Write(w, "CCB ", func() {
			w.U32(0)
			control.Write(w)
		})
		chunks.Write(w, "PDAT", func() { w.Bytes(pixels) })
	}
	_, err := out.Write(w.Data())
	return err
}
