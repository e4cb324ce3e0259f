package gaf

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A layout is a file that is being written. Frames that are shared, and pixels that are equal, are written once.
type layout struct {
	*binio.Writer
	file   *File
	frames map[*frame]uint32
	pixels map[string]uint32
	losses fault.Losses
}

func (f *File) bytes() ([]byte, error) {
	w := &layout{Writer: binio.NewWriter(binio.LittleEndian), file: f, frames: map[*frame]uint32{}, pixels: map[string]uint32{}}
	w.U32(f.version, uint32(len(f.Entries)), 0)
	table := w.Len()
	w.Zeros(4 * len(f.Entries))
	for n, e := range f.Entries {
		w.SetU32(table+4*n, uint32(w.Len()))
		w.U16(uint16(len(e.steps)), e.loop)
		w.U32(e.spare)
		w.Padded(e.rawName, nameSize)
		steps := w.Len()
		w.Zeros(stepSize * len(e.steps))
		for i, s := range e.steps {
			w.SetU32(steps+i*stepSize, w.frame(s.frame))
			w.SetU32(steps+i*stepSize+4, s.ticks)
		}
	}
	w.leftover()
	return w.Data(), w.losses.Err()
}

// leftover keeps what follows the original's last frame, as nobody knows what it is good for.
func (w *layout) leftover() {
	src := w.file.src
	if src == nil {
		return
	}
	if end, damage := w.file.end(); damage == nil && end < src.Size() {
		data, err := src.Slice(end, src.Size()-end).Bytes()
		w.losses.Add(err)
		w.Bytes(data)
	}
}

// frame writes a frame, if it is not there yet, and returns its offset.
func (w *layout) frame(f *frame) uint32 {
	if at := w.frames[f]; at != 0 {
		return at
	}
	var content uint32
	if f.layers != nil {
		offsets := make([]uint32, len(f.layers))
		for i, layer := range f.layers {
			offsets[i] = w.frame(layer)
		}
		content = uint32(w.Len())
		w.U32(offsets...)
	} else {
		data, err := w.file.data(f)
		w.losses.Add(err)
		if w.pixels[string(data)] == 0 {
			w.pixels[string(data)] = uint32(w.Len())
			w.Bytes(data)
		}
		content = w.pixels[string(data)]
	}
	w.frames[f] = uint32(w.Len())
	w.U16(uint16(f.size.X), uint16(f.size.Y), uint16(f.anchor.X), uint16(f.anchor.Y))
	w.U8(f.key, f.packing, byte(len(f.layers)), f.blend)
	w.U32(f.spare, content, f.junk)
	return w.frames[f]
}
